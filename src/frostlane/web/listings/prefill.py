"""What a posting form starts with, so that nothing that the site knows is typed twice."""

from dataclasses import replace
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.shortcuts import get_object_or_404
from django.utils import timezone

from frostlane.freight import listings as domain
from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.models import User
from frostlane.web.listings import assets, services
from frostlane.web.listings.forms import FORMS
from frostlane.web.listings.forms.stores import room_texts
from frostlane.web.listings.forms.trucks import body_texts
from frostlane.web.listings.forms.typed import place_text, temp_text, time_text
from frostlane.web.listings.models import KINDS, AnyListing
from frostlane.web.parameters import whole_number

Texts = dict[str, Any]

_OPEN_ENDED_TRIP = timedelta(days=3)


def of_listing(listing: AnyListing, terms: domain.Listing) -> Texts:
    room = getattr(listing, "room", None)
    return {**FORMS[listing.kind].texts(terms), "reference": listing.reference, "room": room.name if room else ""}


def of_request(request: SignedIn, kind: str) -> Texts:
    """`like` copies a listing, `store` seeks a store for a cargo, `kept` is a truck or room, and `suit` is below."""
    like, store, kept = (whole_number(request.GET.get(name)) for name in ("like", "store", "kept"))
    if like:
        listing = services.managed(request.user, kind, like)
        texts = of_listing(listing, services.moved_ahead(listing.to_domain(), timezone.now()))
        return texts | {"reference": "", "company": listing.company.name}
    if store and kind == "cargo":
        return _for_storage(services.managed(request.user, kind, store))
    other = to_suit(request)
    return (_suiting(other.to_domain(), kind) if other else {}) | (_kept(request.user, kind, kept) if kept else {})


def to_suit(request: SignedIn) -> AnyListing | None:
    """The open listing, such as `cargo-12`, that the user posts one of their own to deal with."""
    kind, _dash, pk = request.GET.get("suit", "").partition("-")
    found: Any = (
        KINDS[kind].objects.live().for_page().filter(pk=whole_number(pk) or 0).first() if kind in KINDS else None
    )
    return found  # type: ignore[no-any-return]


def _for_storage(listing: AnyListing) -> Texts:
    """The same goods, where they were going, from today."""
    cargo = listing.to_domain()
    assert isinstance(cargo, domain.Cargo)
    today = timezone.now().astimezone(ZoneInfo(cargo.destination.zone)).date()
    waiting = replace(cargo, storage_only=True, store_from=today, store_to=None, price_fen=None, whole_truck=False)
    return of_listing(listing, replace(waiting, deliver_from=None, deliver_by=None)) | {"company": listing.company.name}


def _suiting(other: domain.Listing, kind: str) -> Texts:
    match other, kind:
        case domain.Cargo() as cargo, "trucks":
            until = (cargo.deliver_by or cargo.pickup_to + _OPEN_ENDED_TRIP).astimezone(cargo.pickup_from.tzinfo)
            times = {"available_from": time_text(cargo.pickup_from), "available_to": time_text(until)}
            return {"location": place_text(cargo.origin), **times}
        case domain.Cargo() as cargo, "stores":
            days = {"available_from": cargo.store_from, "available_to": cargo.store_to}
            return {"location": place_text(cargo.destination), **days}
        case domain.Truck() as truck, "cargo":
            return {"origin": place_text(truck.location), "destination": place_text(truck.heading_to)}
        case domain.Store() as store, "cargo":
            return {"destination": place_text(store.location), "temp": temp_text(store.temp), "storage_only": True}
    return {}


def _kept(user: User, kind: str, pk: int) -> Texts:
    if kind == "trucks":
        vehicle = get_object_or_404(assets.own_company(user).vehicles, pk=pk)
        return body_texts(vehicle) | {"heading_to": place_text(vehicle.home.to_domain() if vehicle.home else None)}
    if kind == "stores":
        room = get_object_or_404(assets.own_company(user).rooms, pk=pk)
        return room_texts(room) | {"room": room.name}
    return {}
