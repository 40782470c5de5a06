"""Booking or offering a whole load plan at once, in the planner's own stop order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.freight.roads import Roads
from frostlane.intake.collector import collector_paused
from frostlane.web.accounts.models import User
from frostlane.web.deals import booking, fit, offers, pricing, sealing, sides
from frostlane.web.deals.models import Deal, Offer, Side
from frostlane.web.listings import reference
from frostlane.web.listings.locking import hold
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.listings.twins import twins_of
from frostlane.web.refusals import Refusal


@dataclass(frozen=True)
class PlannedRoute:
    truck_id: int
    stops: Sequence[fit.PlannedStop]
    """The truck's whole route, with the stops that are already booked."""


@dataclass
class Placed:
    deals: list[Deal] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)


@collector_paused()
def place(user: User, routes: Sequence[PlannedRoute], prices: Mapping[int, int], *, book: bool = True) -> Placed:
    """Books each new load that the user may commit to, and offers the others. If any is refused, nothing is done.

    `prices` are fen by cargo id, for every new load. One on its own company's truck goes at no price.
    """
    wanted = [{cargo_id for cargo_id, _action, _compartment in route.stops} for route in routes]
    truck_ids, cargo_ids = {route.truck_id for route in routes}, set[int]().union(*wanted)
    with transaction.atomic():
        hold(Truck, truck_ids)
        hold(Cargo, cargo_ids)
        trucks, cargo = Truck.objects.for_page().in_bulk(truck_ids), Cargo.objects.for_page().in_bulk(cargo_ids)
        if len(trucks) != len(routes) or len(cargo) != sum(map(len, wanted)):
            raise _outdated()
        _require_one_listing_each(list(trucks.values()))
        draft = _Draft(user, prices, book, reference.current().roads, timezone.now())
        for route, ids in zip(routes, wanted, strict=True):
            draft.add(route, trucks[route.truck_id], [cargo[pk] for pk in sorted(ids)])
        return draft.save()


@dataclass
class _Draft:
    """The deals and offers of a plan, each checked and none written yet."""

    user: User
    prices: Mapping[int, int]
    book: bool
    roads: Roads
    now: datetime
    bookings: list[sealing.Booking] = field(default_factory=list)
    loaded: list[domain.Truck] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)

    def add(self, route: PlannedRoute, row: Truck, cargo: Sequence[Cargo]) -> None:
        truck, aboard = row.to_domain(), {stop.cargo_id for stop in row.stops.all()}
        new = {one: one.to_domain() for one in cargo if one.pk not in aboard}
        # A load that the plan found aboard has been cancelled since, and is not to be booked again unasked.
        if any(one.pk not in self.prices for one in new):
            raise _outdated()
        booked = []
        for one, load in new.items():
            with _about(one, cargo_id=one.pk):
                side, price_fen = sides.acting(self.user, one.company_id, row.company_id), self._price(one, row)
            if one.company_id == row.company_id or self._may_book(load, truck, side, price_fen):
                deal = sealing.new_deal(one, row, self.roads, price_fen=price_fen)
                self.bookings.append(sealing.Booking(deal, side))
                booked.append(load)
            else:
                self.offers.append(offers.draft(side, one, row, price_fen, planned_stops=list(route.stops)))
        with _about(row, truck_id=row.pk):
            if len(booked) < len(new):
                self._checked(route, truck, list(new.values()))
            if booked:
                self.loaded.append(self._checked(route, truck, booked))

    def save(self) -> Placed:
        deals = [one.deal for one in self.bookings]
        if deals:
            sealing.seal(self.user, self.bookings, self.loaded, self.roads, self.now)
        made = offers.put(self.user, self.offers)
        sealing.announce(deals)
        return Placed(deals, made)

    def _price(self, cargo: Cargo, truck: Truck) -> int:
        booking.require_traders(cargo, truck, in_house=True)
        fit.require_on_board(cargo, truck)
        if cargo.company_id == truck.company_id:
            return 0
        pricing.require_price(self.prices[cargo.pk])
        return self.prices[cargo.pk]

    def _may_book(self, cargo: domain.Cargo, truck: domain.Truck, side: Side, price_fen: int) -> bool:
        """A dispatcher speaks for both sides. Anyone else can only take up the other side's listed price."""
        return self.book and (
            self.user.is_dispatcher or price_fen == pricing.listed_price(cargo, truck, side, self.roads)
        )

    def _checked(self, route: PlannedRoute, truck: domain.Truck, loads: list[domain.Cargo]) -> domain.Truck:
        planned = fit.as_planned(truck, loads, route.stops, self.roads, self.now)
        if planned is None:
            raise _outdated()
        fit.require_fit(planned.violations)
        return replace(truck, stops=fit.stops_of(planned))


@contextmanager
def _about(listing: Cargo | Truck, **details: int) -> Iterator[None]:
    """A plan has hundreds of listings, so a refusal says which one it is about."""
    try:
        yield
    except Refusal as refusal:
        message = f"#{listing.pk} {listing}: {refusal.message}"
        raise Refusal(refusal.code, message, refusal.status, **refusal.details, **details) from refusal


def _require_one_listing_each(trucks: list[Truck]) -> None:
    twins = twins_of(trucks)
    elsewhere = fit.booked_elsewhere(Truck, twins)
    for truck in trucks:
        if truck.pk in elsewhere or any(twin in twins for twin in twins[truck.pk]):
            with _about(truck, truck_id=truck.pk):
                raise fit.in_another_listing()


def _outdated() -> Refusal:
    return Refusal("plan_outdated", _("A truck's bookings have changed since this plan was made. Plan again."))
