"""Booking or offering a whole load plan at once, in the planner's own stop order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.freight.roads import Roads
from frostlane.web.accounts.models import User
from frostlane.web.deals import booking, capacity, fit, offers, overrides, pricing, rivals, sides
from frostlane.web.deals.models import Deal, Offer, Side
from frostlane.web.listings import changes, reference
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.refusals import Refusal


@dataclass(frozen=True)
class PlannedRoute:
    truck: Truck
    stops: Sequence[fit.PlannedStop]
    """The truck's whole route, with the stops that are already booked."""
    prices: Mapping[int, int] = field(default_factory=dict)
    """Fen by cargo id. A load that is left out goes at the other side's listed price, or else at one's own."""


@dataclass
class Placed:
    deals: list[Deal] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)


@dataclass(frozen=True)
class _Load:
    cargo: Cargo
    side: Side
    price_fen: int
    books: bool
    once: str | None


def place(user: User, routes: Sequence[PlannedRoute], *, book: bool = True, once: str | None = None) -> Placed:
    """Books each new load that the user may commit to, and offers the others. If any is refused, nothing is done."""
    wanted = [{cargo_id for cargo_id, _action, _compartment in route.stops} for route in routes]
    cargo = Cargo.objects.for_page().in_bulk(set().union(*wanted))
    if sum(map(len, wanted)) != len(cargo) or len({route.truck.pk for route in routes}) != len(routes):
        raise _outdated()
    keys = {pk: sides.once_key(user, once, "plan", pk) for pk in cargo}
    placed = Placed()
    with transaction.atomic():
        lock(*(route.truck for route in routes), *cargo.values())
        if once and (repeated := _placed_before([key for key in keys.values() if key])):
            return repeated
        roads, now = reference.current().roads, timezone.now()
        for route, cargo_ids in zip(routes, wanted, strict=True):
            truck = fit.truck_now(route.truck)
            new = sorted(cargo_ids - {int(stop.cargo.id) for stop in truck.stops})
            if loads := [_load(user, cargo[pk], route, truck, roads, book, keys[pk]) for pk in new]:
                _place_route(user, route, truck, loads, placed, roads, now)
        changes.record("booked", *(listing for deal in placed.deals for listing in (deal.cargo, deal.provider)))
    return placed


def _placed_before(keys: list[str]) -> Placed | None:
    deals = Deal.objects.in_bulk(keys, field_name="once")
    made = Offer.objects.in_bulk(keys, field_name="once")
    return Placed(list(deals.values()), list(made.values())) if deals or made else None


def _load(
    user: User, cargo: Cargo, route: PlannedRoute, loaded: domain.Truck, roads: Roads, book: bool, once: str | None
) -> _Load:
    truck = route.truck
    side = sides.acting(user, cargo.company_id, truck.company_id)
    booking.require_traders(cargo, truck, in_house=True)
    try:
        fit.require_open(cargo, truck)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{cargo}: {refusal.message}", cargo_id=cargo.pk) from refusal
    if cargo.company_id == truck.company_id:
        return _Load(cargo, side, 0, True, once)
    listed_fen, own_fen = (pricing.listed_price(cargo.to_domain(), loaded, one, roads) for one in (side, side.other))
    # A dispatcher speaks for both sides, and takes the cargo's price first, as the planner did.
    usual_fen = (cargo.price_fen or listed_fen or own_fen) if user.is_dispatcher else (listed_fen or own_fen)
    price_fen = route.prices.get(cargo.pk) or usual_fen
    if price_fen is None:
        message = _("%(cargo)s has no price. Give it one in the plan.") % {"cargo": cargo}
        raise Refusal("no_listed_price", message, cargo_id=cargo.pk)
    pricing.require_price(price_fen)
    return _Load(cargo, side, price_fen, book and (user.is_dispatcher or price_fen == listed_fen), once)


def _place_route(
    user: User,
    route: PlannedRoute,
    truck: domain.Truck,
    loads: list[_Load],
    placed: Placed,
    roads: Roads,
    now: datetime,
) -> None:
    stops = _checked(route, truck, loads, roads, now)
    if booked := [load for load in loads if load.books]:
        if len(booked) < len(loads):
            stops = _checked(route, truck, booked, roads, now)
        for load in booked:
            deal = booking.new_deal(load.cargo, route.truck, roads, price_fen=load.price_fen, once=load.once)
            placed.deals.append(booking.seal(user, load.side, deal))
        capacity.set_stops(truck, stops, roads, placed.deals[-1].revision)
        for deal in placed.deals[-len(booked) :]:
            if deal.cargo.mixing_override:
                overrides.record(deal, deal.cargo.posted_by, "", roads, now)
        rivals.close_after_booking([load.cargo for load in booked], route.truck, roads, now)
    for load in loads:
        if not load.books:
            more = {"planned_stops": list(route.stops), "once": load.once}
            placed.offers.append(offers.put(user, load.side, load.cargo, route.truck, load.price_fen, **more))


def _checked(
    route: PlannedRoute, truck: domain.Truck, loads: list[_Load], roads: Roads, now: datetime
) -> list[domain.Stop]:
    planned = fit.as_planned(truck, [load.cargo.to_domain() for load in loads], route.stops, roads, now)
    if planned is None:
        raise _outdated()
    fit.require_fit(planned.violations)
    return fit.stops_of(planned)


def _outdated() -> Refusal:
    return Refusal("plan_outdated", _("A truck's bookings have changed since this plan was made. Plan again."))
