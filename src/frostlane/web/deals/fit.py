"""Whether a cargo can be booked onto a truck or into a cold store now. Booking asks this again under the lock."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.utils.translation import gettext as _

from frostlane.errors import InputError
from frostlane.freight import listings as domain
from frostlane.freight import route, storage
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Violation
from frostlane.freight.schedules import Schedule
from frostlane.web.batches import batches
from frostlane.web.deals.models import Deal, Provider, column_of
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.listings.twins import twins_of
from frostlane.web.refusals import Refusal

PlannedStop = tuple[int, str, int]
"""A cargo's id, "pickup" or "delivery", and the compartment."""


@dataclass(frozen=True, slots=True)
class Fit:
    """A truck's answer is `insertion` and a store's is `quote`."""

    violations: tuple[Violation, ...]
    insertion: route.Insertion | None = None
    quote: storage.Quote | None = None


def truck_now(truck: Truck) -> domain.Truck:
    """The truck with the stops that the database holds at this moment."""
    return Truck.objects.for_domain().get(pk=truck.pk).to_domain()


def provider_now(provider: Provider) -> domain.Truck | domain.Store:
    return type(provider).objects.for_domain().get(pk=provider.pk).to_domain()


def check(cargo: domain.Cargo, provider: domain.Truck | domain.Store, roads: Roads, now: datetime) -> Fit:
    if isinstance(provider, domain.Store):
        quote = storage.quote(cargo, provider, roads, now)
        return Fit(quote.violations, quote=quote)
    answer = route.insert(cargo, provider, roads, now)
    return Fit(answer.violations) if isinstance(answer, route.Refusal) else Fit((), insertion=answer)


def waived(cargo: domain.Cargo) -> domain.Cargo:
    """The cargo as a dispatcher's override sees it. The flag is not stored, so it covers no later neighbour."""
    return replace(cargo, mixing_override=True)


def as_planned(
    truck: domain.Truck, new: Iterable[domain.Cargo], plan: Sequence[PlannedStop], roads: Roads, now: datetime
) -> Schedule | None:
    """The truck's stops and those of the new cargo in the plan's order, or None if the plan no longer suits the truck.

    The plan's stops for any other cargo are left out.
    """
    booked: dict[tuple[str, str], domain.Stop] = {(stop.cargo.id, stop.action): stop for stop in truck.stops}
    adding = {cargo.id: cargo for cargo in new}
    stops = []
    for cargo_id, action, compartment in plan:
        if stop := booked.get((str(cargo_id), action)):
            stops.append(stop)
        elif cargo := adding.get(str(cargo_id)):
            stops.append(domain.Stop(cargo, "pickup" if action == "pickup" else "delivery", compartment))
    if len(stops) != len(booked) + 2 * len(adding):
        return None
    try:
        return route.extend(truck, stops, roads, now)
    except InputError:
        return None


def stops_of(schedule: Schedule) -> tuple[domain.Stop, ...]:
    return tuple(visit.stop for visit in schedule.visits)


def require_open(cargo: Cargo, provider: Provider) -> None:
    require_on_board(cargo, provider)
    if booked_elsewhere(type(provider), twins_of([provider])):
        raise in_another_listing()


def require_on_board(cargo: Cargo, provider: Provider) -> None:
    """Refuses listings that have left the board, even if a page that still shows them is open somewhere."""
    on_truck = isinstance(provider, Truck)
    if cargo.has_truck if on_truck else cargo.has_store:
        raise taken()
    if not (cargo.wants_truck if on_truck else cargo.wants_store):
        message = _("This cargo needs no truck.") if on_truck else _("This cargo needs no cold store.")
        raise Refusal("not_wanted", message)
    if cargo.closed_at or provider.closed_at:
        raise Refusal("closed", _("One of the two listings has been withdrawn."))
    if not (cargo.seeks_truck if on_truck else cargo.seeks_store) or not provider.is_live:
        raise Refusal("expired", _("One of the two listings has expired. Its owner can post it again."))


def booked_elsewhere(model: type[Provider], twins: Mapping[int, Sequence[int]]) -> set[int]:
    """Those of some listings, each given with its twins, that have a twin with a deal under way."""
    column, busy = column_of(model), set[int]()
    for some in batches({twin for its_twins in twins.values() for twin in its_twins}):
        busy.update(Deal.objects.under_way().filter(**{f"{column}__in": some}).values_list(column, flat=True))
    return {pk for pk, its_twins in twins.items() if not busy.isdisjoint(its_twins)}


def require_fit(violations: Sequence[Violation]) -> None:
    if violations:
        reasons = " ".join(violation.text.render(_) for violation in violations)
        codes = list(dict.fromkeys(violation.code for violation in violations))
        raise Refusal("does_not_fit", _("It does not fit. %(reasons)s") % {"reasons": reasons}, reasons=codes)


def in_another_listing() -> Refusal:
    return Refusal("booked_elsewhere", _("This truck or room is booked at that time through another listing."))


def taken() -> Refusal:
    return Refusal("taken", _("This cargo has already been booked."))
