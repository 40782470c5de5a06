"""An edit may not break what is already booked with a listing."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.freight import route, storage
from frostlane.freight.rules import Violation
from frostlane.web.listings import reference
from frostlane.web.listings.models import AnyListing, BookedStay, BookedStop, Cargo, Store, Truck
from frostlane.web.listings.twins import twins_of
from frostlane.web.refusals import Refusal

_TRANSPORT_TERMS = ("origin", "pickup_from", "pickup_to", "deliver_from", "deliver_by", "price_fen", "storage_only")
_STORAGE_TERMS = ("store_from", "store_to")


def keep_promises(edited: AnyListing, before: domain.Listing) -> None:
    """Refuse the edit, which is not saved yet, if it breaks a booking. The caller holds the lock."""
    match edited, before:
        case Cargo(), domain.Cargo():
            _keep_cargo_terms(edited, before)
        case Truck(), domain.Truck(stops=stops) if stops:
            _keep_stops(edited, before)
        case Store(), domain.Store(stays=stays) if stays:
            _keep_stays(edited, before)


def _keep_cargo_terms(edited: Cargo, before: domain.Cargo) -> None:
    on_truck, in_store = edited.stops.exists(), edited.stays.exists()
    if not on_truck and not in_store:
        return
    free = ("note", *(() if on_truck else _TRANSPORT_TERMS), *(() if in_store else _STORAGE_TERMS))
    unchanged: dict[str, Any] = {name: getattr(before, name) for name in free}
    if replace(edited.to_domain(), **unchanged) != before:
        raise _refusal(_("The other side agreed to this cargo as it is. Cancel the deal first to change it."))


def _keep_stops(edited: Truck, before: domain.Truck) -> None:
    after = edited.to_domain()
    if max(stop.compartment for stop in after.stops) >= len(after.compartments):
        raise _refusal(_("A compartment that holds a booking cannot be removed."))
    if BookedStop.objects.filter(truck__in=twins_of([edited])[edited.pk]).exists():
        raise _refusal(_("This truck has bookings in another listing at that time."))
    if Truck.objects.filter(pk=edited.pk).exclude(asset="").exists() and not edited.asset:
        raise _refusal(_("A truck with bookings keeps its plate."))
    roads, now = reference.current().roads, timezone.now()
    _refuse_new(route.schedule(after, roads, now).violations, route.schedule(before, roads, now).violations)


def _keep_stays(edited: Store, before: domain.Store) -> None:
    after = edited.to_domain()
    if after.location != before.location:
        raise _refusal(_("A cold store with bookings cannot move."))
    if BookedStay.objects.filter(store__in=twins_of([edited])[edited.pk]).exists():
        raise _refusal(_("This room has bookings in another listing on those days."))
    _refuse_new(storage.broken_promises(after), storage.broken_promises(before))


def _refuse_new(after: Iterable[Violation], before: Iterable[Violation]) -> None:
    """A truck that is already late may be edited, but not into being later."""
    known = {violation.code: violation.amount for violation in before}
    for violation in after:
        if violation.code not in known or violation.amount > known[violation.code]:
            raise _refusal(_("This change would break a booking: %(reason)s") % {"reason": violation.text.render(_)})


def _refusal(message: str) -> Refusal:
    return Refusal("breaks_booking", message, 409)
