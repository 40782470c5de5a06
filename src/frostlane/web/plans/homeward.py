"""The live loads that could bring one truck home."""

from django.db.models import F
from django.utils import timezone

from frostlane import planning
from frostlane.web.deals.dismissals import hidden_from
from frostlane.web.listings import reference
from frostlane.web.listings.models import Cargo, Location, Truck

MOST_CANDIDATES = 300
_DETOUR_DEGREES = 4


def ways_home(truck: Truck) -> list[planning.WayHome]:
    """On a very large board, chosen from the best-paying loads that start and end roughly along its way."""
    if not truck.is_live:
        return []
    terms, now = truck.to_domain(), timezone.now()
    cargo = Cargo.objects.seeking_truck(max(now, truck.available_from)).exclude(
        pk__in=hidden_from(truck).get("cargo", ())
    )
    cargo = cargo.filter(pickup_from__lt=truck.available_to, weight_kg__lte=truck.payload_kg)
    if truck.temp_min_c is not None:
        cargo = cargo.exclude(temp_max_c__lt=truck.temp_min_c)
    if truck.temp_max_c is not None:
        cargo = cargo.exclude(temp_min_c__gt=truck.temp_max_c)
    if cargo[MOST_CANDIDATES:].exists():
        ends = (terms.location, terms.heading_to or terms.location)
        box = {
            f"{axis}__range": (min(degrees) - _DETOUR_DEGREES, max(degrees) + _DETOUR_DEGREES)
            for axis, degrees in (("lat", [end.lat for end in ends]), ("lon", [end.lon for end in ends]))
        }
        along = Location.objects.filter(**box)
        cargo = cargo.filter(origin__in=along, destination__in=along)
    best_paying = cargo.order_by(F("price_fen").desc(nulls_last=True), "pk").values_list("pk", flat=True)
    rows = Cargo.objects.for_domain().filter(pk__in=list(best_paying[:MOST_CANDIDATES])).order_by("pk")
    return planning.ways_home(terms, [one.to_domain() for one in rows], reference.current().roads, now)
