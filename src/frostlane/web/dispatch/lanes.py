"""Saved lanes, and whose lanes a listing is on."""

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from frostlane.freight import listings as domain
from frostlane.freight.kernels.roads import EARTH_RADIUS_M
from frostlane.freight.roads import unit_vector
from frostlane.web.accounts.models import User
from frostlane.web.dispatch.models import SavedLane
from frostlane.web.listings.models import Location
from frostlane.web.refusals import Refusal

MOST_LANES = 50
USUAL_RADIUS_KM, WIDEST_RADIUS_KM = 100, 1000


@transaction.atomic
def save(
    user: User,
    kind: str,
    origin: domain.Place,
    destination: domain.Place | None,
    radius_km: int,
    temp: domain.TempRange,
) -> SavedLane:
    """Saving the same lane again gives the one that is there."""
    if kind == SavedLane.Kind.STORES and destination:
        raise Refusal("invalid", _("A cold store is in one place, so leave the destination empty."), 422)
    if temp.shared_with(temp) is None:
        raise Refusal("invalid", _("The lowest temperature is above the highest."), 422)
    User.objects.select_for_update().get(pk=user.pk)
    fields = {
        "kind": kind,
        "origin": Location.objects.of(origin),
        "destination": Location.objects.of(destination) if destination else None,
        "radius_km": radius_km,
        "temp_min_c": temp.min_c,
        "temp_max_c": temp.max_c,
    }
    if same := user.lanes.filter(**fields).first():
        return same
    if user.lanes.count() >= MOST_LANES:
        raise Refusal("too_many_lanes", _("You have %(most)s saved lanes. Delete one first.") % {"most": MOST_LANES})
    return user.lanes.create(**fields)


class _Areas:
    """Each is a circle around a place and, as in the board's filters, the place itself if it is a province or city."""

    def __init__(self, centres: list[domain.Place], radii_km: list[int]) -> None:
        self._centres = np.array([unit_vector(place) for place in centres]).reshape(-1, 3)
        self._least_cosines = np.cos(np.array(radii_km) * 1000 / EARTH_RADIUS_M) - 1e-12
        self._codes = np.array([int(place.code or -1) for place in centres])

    def holding(self, place: domain.Place) -> NDArray[np.bool_]:
        inside: NDArray[np.bool_] = self._centres @ unit_vector(place) >= self._least_cosines
        if place.code:
            inside |= (self._codes == int(place.code[:2]) * 10_000) | (self._codes == int(place.code[:4]) * 100)
        return inside


class Watchers:
    """The saved lanes for one kind of listing, to be tried on many listings."""

    def __init__(self, kind: str) -> None:
        lanes = SavedLane.objects.filter(kind=kind, user__is_active=True)
        self._lanes = list(lanes.select_related("origin", "destination"))
        radii_km = [lane.radius_km for lane in self._lanes]
        self._origins = _Areas([lane.origin.to_domain() for lane in self._lanes], radii_km)
        self._ends = _Areas([(lane.destination or lane.origin).to_domain() for lane in self._lanes], radii_km)
        self._to_anywhere = np.array([lane.destination is None for lane in self._lanes], bool)

    def of(self, listing: domain.Listing) -> set[int]:
        """The users who watch it. A truck that names no destination may go anywhere."""
        end: domain.Place | None
        if isinstance(listing, domain.Cargo):
            origin, end, temps = listing.origin, listing.destination, [listing.temp]
        elif isinstance(listing, domain.Truck):
            origin, end, temps = listing.location, listing.heading_to, [hold.temp for hold in listing.compartments]
        else:
            origin, end, temps = listing.location, None, [listing.temp]
        near = self._origins.holding(origin)
        if end:
            near &= self._to_anywhere | self._ends.holding(end)
        lanes = (self._lanes[index] for index in np.flatnonzero(near))
        return {lane.user_id for lane in lanes if any(lane.temp.shared_with(temp) for temp in temps)}
