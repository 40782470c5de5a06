"""Closing the offers that a booking or an edit has made pointless."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from frostlane.freight.roads import Roads
from frostlane.web.batches import batches
from frostlane.web.deals import fit, journal
from frostlane.web.deals.models import Deal, Event, Offer, column_of
from frostlane.web.listings.models import AnyListing, Cargo
from frostlane.web.listings.twins import twins_of


def close_after_booking(deals: Sequence[Deal], roads: Roads, now: datetime) -> None:
    """Closes other offers for these deals' cargo, and those on their trucks or rooms that no longer fit."""
    providers, kind = list({deal.provider: None for deal in deals}), deals[0].kind
    model = type(providers[0])
    taken = _waiting(Cargo, [deal.cargo_id for deal in deals])
    _close((offer for offer in taken if offer.kind == kind), Event.Cause.TAKEN)
    _close(_waiting(model, set(chain.from_iterable(twins_of(providers).values()))), Event.Cause.NO_ROOM)
    others = list(_waiting(model, [provider.pk for provider in providers]))
    cargo = Cargo.objects.for_domain().in_bulk({offer.cargo_id for offer in others})
    rows = model.objects.for_domain().in_bulk({offer.provider_id for offer in others})
    loaded = {pk: row.to_domain() for pk, row in rows.items()}
    unfit = (
        offer
        for offer in others
        if fit.check(cargo[offer.cargo_id].to_domain(), loaded[offer.provider_id], roads, now).violations
    )
    _close(unfit, Event.Cause.NO_ROOM)


def close_for_changed(listing: AnyListing, **_signal: object) -> None:
    """An offer was made on the listing's old terms, so it cannot be accepted on the new ones."""
    journal.reserve()
    _close(_waiting(type(listing), [listing.pk]), Event.Cause.CHANGED)


def _waiting(model: type[AnyListing], keys: Collection[int]) -> Iterator[Offer]:
    for some in batches(keys):
        rows = Offer.objects.filter(state=Offer.State.OPEN, **{f"{column_of(model)}__in": some})
        yield from (offer for offer in rows.defer("planned_stops").order_by("pk") if offer.is_waiting)


def _close(offers: Iterable[Offer], cause: Event.Cause) -> None:
    if ids := [offer.pk for offer in offers]:
        Offer.objects.become(Offer.State.CLOSED, ids)
        journal.record(*(Event(what=Event.What.CLOSED, offer_id=pk, cause=cause) for pk in ids))
