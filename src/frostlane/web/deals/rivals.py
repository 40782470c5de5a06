"""Closing the offers that a booking or an edit has made pointless."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import QuerySet

from frostlane.freight.roads import Roads
from frostlane.web.deals import fit, journal
from frostlane.web.deals.models import Event, Kind, Offer, Provider
from frostlane.web.listings.models import AnyListing, Cargo, Truck


def close_after_booking(booked: Sequence[Cargo], provider: Provider, roads: Roads, now: datetime) -> None:
    """Closes other offers for these cargoes, and those on the same truck or room that no longer fit."""
    _close(_open(cargo__in=booked, kind=Kind.of(provider)), Event.Cause.TAKEN)
    column = _column(provider)
    if provider.asset:
        _close(_open(**{f"{column}__in": list(provider.twins())}), Event.Cause.NO_ROOM)
    if others := list(_open(**{column: provider}).select_related("cargo__origin", "cargo__destination")):
        loaded = fit.provider_now(provider)
        unfit = (offer for offer in others if fit.check(offer.cargo.to_domain(), loaded, roads, now).violations)
        _close(unfit, Event.Cause.NO_ROOM)


def close_for_changed(listing: AnyListing, **_signal: object) -> None:
    """An offer was made on the listing's old terms, so it cannot be accepted on the new ones."""
    journal.reserve()
    _close(_open(**{_column(listing): listing}), Event.Cause.CHANGED)


def _column(listing: AnyListing) -> str:
    return "cargo" if isinstance(listing, Cargo) else "truck" if isinstance(listing, Truck) else "store"


def _open(**lookups: object) -> QuerySet[Offer]:
    return Offer.objects.filter(state=Offer.State.OPEN, **lookups)


def _close(offers: Iterable[Offer], cause: Event.Cause) -> None:
    if ids := [offer.pk for offer in offers if offer.is_waiting]:
        Offer.objects.filter(pk__in=ids).update(state=Offer.State.CLOSED)
        journal.record(*(Event(what=Event.What.CLOSED, offer_id=pk, cause=cause) for pk in ids))
