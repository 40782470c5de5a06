"""Writing bookings down, one or a whole plan's, in a number of queries that does not follow their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from frostlane.freight import listings as domain
from frostlane.freight.roads import Roads
from frostlane.web.accounts.models import User
from frostlane.web.batches import batches
from frostlane.web.deals import capacity, fit, history, journal, overrides, pricing, rivals
from frostlane.web.deals.models import Deal, Event, Kind, Offer, Provider, Record, Side, pairing
from frostlane.web.listings import bulk, changes
from frostlane.web.listings.models import BookedStay, Cargo


@dataclass(frozen=True)
class Booking:
    deal: Deal
    """Not saved yet."""
    side: Side
    override: str = ""
    """A dispatcher's reason for waiving the mixing rules."""


def new_deal(cargo: Cargo, provider: Provider, roads: Roads, stay: domain.Stay | None = None, **terms: Any) -> Deal:
    """An unsaved deal with the figures that later reports need."""
    if stay:
        terms |= {"pallets": stay.pallets, "first_day": stay.first_day, "last_day": stay.last_day}
    else:
        terms["distance_m"] = roads.distance_m(cargo.origin.to_domain(), cargo.destination.to_domain())
    return Deal(
        kind=Kind.of(provider),
        shipper_id=cargo.company_id,
        partner_id=provider.company_id,
        lane=pricing.lane_of(cargo, Kind.of(provider)),
        weight_kg=cargo.weight_kg,
        **pairing(cargo, provider),
        **terms,
    )


def wanting(kind: str) -> str:
    """The cargo's flag that says that it still looks for a deal of this kind."""
    return "wants_store" if kind == Kind.STORE else "wants_truck"


def seal(user: User, bookings: Sequence[Booking], trucks: Sequence[domain.Truck], roads: Roads, now: datetime) -> None:
    """Makes deals of one kind. `trucks` are theirs, with the new stops among the old.

    The caller holds the lock on every listing, has run the rule under it, and ends with `announce`.
    """
    deals = [booking.deal for booking in bookings]
    store(deals, trucks, roads)
    for deal in deals:
        if deal.offer:
            deal.offer.become(Offer.State.ACCEPTED)
    journal.record(*(Event(what=Event.What.BOOKED, deal=one.deal, side=one.side, user=user) for one in bookings))
    bulk.insert(Record, [history.record_of(deal) for deal in deals if not deal.in_house])
    for one in bookings:
        if one.override or one.deal.cargo.mixing_override:
            overrides.record(one.deal, user if one.override else one.deal.cargo.posted_by, one.override, roads, now)
    rivals.close_after_booking(deals, roads, now)


def store(deals: Sequence[Deal], trucks: Sequence[domain.Truck], roads: Roads) -> None:
    """Takes the cargo off the board, and saves the deals with their stops or stays."""
    _take_off_the_board(deals)
    revision = journal.reserve()
    shares = capacity.set_stops(trucks, roads, revision)
    for deal in deals:
        deal.revision = revision
        for name, value in ({} if deal.is_storage else shares[deal.cargo_id]).items():
            setattr(deal, name, value)
    bulk.insert(Deal, deals)
    bulk.insert(BookedStay, [capacity.stay_row(deal) for deal in deals if deal.is_storage])
    written = Deal.objects.filter(revision=revision).values_list("cargo", "kind", "pk")
    ids = {(cargo_id, kind): pk for cargo_id, kind, pk in written}
    for deal in deals:
        deal.pk = ids[deal.cargo_id, deal.kind]


def announce(deals: Sequence[Deal]) -> None:
    changes.record("booked", *(listing for deal in deals for listing in (deal.cargo, deal.provider)))


def _take_off_the_board(deals: Sequence[Deal]) -> None:
    for kind in Kind:
        flag = wanting(kind)
        for some in batches(deal.cargo for deal in deals if deal.kind == kind):
            open_still = Cargo.objects.filter(pk__in=[cargo.pk for cargo in some], **{flag: True})
            if open_still.update(**{flag: False}) != len(some):
                raise fit.taken()
            for cargo in some:
                setattr(cargo, flag, False)
