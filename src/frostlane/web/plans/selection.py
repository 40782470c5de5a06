"""Which listings a user may plan with, and what a plan may know of them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.planning import Problem
from frostlane.planning.problem import MOST_CARGO, MOST_TRUCKS
from frostlane.web.deals.fit import booked_elsewhere
from frostlane.web.listings import reference
from frostlane.web.listings.models import BookedStop, Cargo, Truck
from frostlane.web.listings.twins import twins_of
from frostlane.web.refusals import Refusal

_MANY = 3000


@dataclass(frozen=True)
class Selection:
    problem: Problem
    editions: dict[str, dict[str, int]]


def plannable_trucks(company_id: int | None) -> QuerySet[Truck]:
    """A plan shows a truck's booked stops, so others' trucks that carry a third party's cargo are left out."""
    trucks = Truck.objects.live()
    if company_id is None:
        return trucks
    foreign = BookedStop.objects.filter(truck=OuterRef("pk")).exclude(cargo__company=company_id)
    return trucks.filter(~Exists(foreign) | Q(company=company_id))


def owned_by(listings: QuerySet[Any], company_id: int) -> QuerySet[Any]:
    """The company's own, by the quicker way for its size."""
    if not listings.model.objects.filter(company=company_id, expires_at__gt=timezone.now())[_MANY:].exists():
        return listings.filter(company=company_id)
    # Plus zero, or the database would go by the company's index and read each row. The board's index covers them.
    by_owner: QuerySet[Any] = listings.alias(owner=F("company") + 0)
    return by_owner.filter(owner=company_id)


def select(
    company_id: int | None, cargo_ids: Collection[int], truck_ids: Collection[int], pins: Mapping[str, str]
) -> Selection:
    """The problem for those of these listings that are open now, as this company (None: a dispatcher) may see them."""
    if len(cargo_ids) > MOST_CARGO or len(truck_ids) > MOST_TRUCKS:
        limits = {"cargo": MOST_CARGO, "trucks": MOST_TRUCKS}
        raise Refusal("invalid", _("One plan takes at most %(cargo)s loads and %(trucks)s trucks.") % limits, 422)
    cargo = _rows(Cargo.objects.seeking_truck(), cargo_ids)
    trucks = _one_listing_each(_rows(plannable_trucks(company_id), truck_ids))
    if not cargo or not trucks:
        raise Refusal("invalid", _("Choose at least one open cargo and one open truck."), 422)
    hires = company_id is not None and any(truck.company_id != company_id for truck in trucks)
    if hires and any(one.company_id != company_id for one in cargo):
        raise Refusal("forbidden", _("Plan either with your own trucks or with your own cargo."), 403)
    editions = {
        "cargo": {str(row.pk): row.edition for row in cargo},
        "trucks": {str(row.pk): row.edition for row in trucks},
    }
    roads = reference.current().roads
    problem = Problem(
        # To a shipper the price is a cost, not revenue. Without one, a load is carried whenever it can be.
        cargo=tuple(replace(row.to_domain(), note="", price_fen=None if hires else row.price_fen) for row in cargo),
        trucks=tuple(_as_seen(row, company_id) for row in trucks),
        now=timezone.now(),
        rules=roads.rules,
        real_distances=roads.real,
        pins={load: truck for load, truck in pins.items() if load in editions["cargo"] and truck in editions["trucks"]},
    )
    return Selection(problem, editions)


def _rows(listings: Any, ids: Collection[int]) -> list[Any]:
    found = listings.for_domain().in_bulk(ids)
    return [found[pk] for pk in sorted(found)]


def _one_listing_each(trucks: list[Truck]) -> list[Truck]:
    """Of overlapping listings of one truck, only one can be booked: the one with bookings, or else the first."""
    twins, kept = twins_of(trucks), set[int]()
    taken = booked_elsewhere(Truck, twins)
    for truck in trucks:
        if truck.pk not in taken and kept.isdisjoint(twins[truck.pk]):
            kept.add(truck.pk)
    return [truck for truck in trucks if truck.pk in kept]


def _as_seen(row: Truck, company_id: int | None) -> domain.Truck:
    truck = row.to_domain()
    stops = tuple(replace(stop, cargo=replace(stop.cargo, note="")) for stop in truck.stops)
    truck = replace(truck, note="", stops=stops)
    return truck if company_id in (None, row.company_id) else replace(truck, plate="", fixed_cost_fen=None)
