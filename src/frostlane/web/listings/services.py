"""Posting, editing, closing and reposting. Pages, the API and imports all come through here."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import Any, cast
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.text import Text
from frostlane.web.accounts.models import Company, User
from frostlane.web.accounts.turns import turn_of
from frostlane.web.batches import batches
from frostlane.web.listings import bulk, changes
from frostlane.web.listings.checks import problem_with, problem_with_terms
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import KINDS, AnyListing, BookedStay, BookedStop, Cargo, Location, Room, Store, Truck
from frostlane.web.listings.promises import keep_promises
from frostlane.web.refusals import Refusal

withdrawn = Signal()
"""Sent with `listing`, inside the transaction, when its terms change or it leaves the board."""

_MODELS: dict[type, Any] = {domain.Cargo: Cargo, domain.Truck: Truck, domain.Store: Store}


def visible(user: User, kind: str, pk: int) -> AnyListing:
    """A listing that is on the board, or that this user's company owns or has a booking with. Otherwise a 404."""
    listing = cast(AnyListing, get_object_or_404(KINDS[kind].objects.for_page(), pk=pk))
    if not (listing.is_live or user.acts_for(listing.company_id) or _is_party(user, listing)):
        raise Http404
    return listing


def managed(user: User, kind: str, pk: int) -> AnyListing:
    """A listing that this user may change. Strangers get a 404."""
    return cast(AnyListing, get_object_or_404(KINDS[kind].objects.managed_by(user).for_page(), pk=pk))


def require_trader(user: User, company: Company) -> None:
    if not user.acts_for(company.pk):
        raise Refusal("forbidden", _("You do not act for this company."), 403)
    if not company.verified:
        raise Refusal("unverified", _("A company can post and deal once the operator has verified it."), 403)


def post(
    user: User,
    company: Company,
    listing: domain.Listing,
    once: str | None = None,
    room_of: Callable[[], Room | None] = lambda: None,
) -> AnyListing:
    """Put a listing on the board. With a `once` key seen before, return the listing that it posted then."""
    if posted := post_many(user, company, [(listing, once)], room_of):
        return posted[0]
    return cast(AnyListing, _MODELS[type(listing)].objects.get(once=_stored_key(company, once)))


def post_many(
    user: User,
    company: Company,
    listings: Sequence[tuple[domain.Listing, str | None]],
    room_of: Callable[[], Room | None] = lambda: None,
) -> list[AnyListing]:
    """Post all or none, and return the new ones. A listing whose key this company has used before is skipped.

    `room_of` is called in the company's turn, where it can keep the room or the truck that is being listed.
    """
    require_trader(user, company)
    now = timezone.now()
    for listing, _key in listings:
        _require_rights(user, company, listing)
        refuse(problem_with(listing, now))
    locations = Location.objects.of_many(place for listing, _key in listings for place in places_of(listing))
    posted: list[AnyListing] = []
    # A double click waits here, and then finds what the first click stored.
    with turn_of(company):
        room, common = room_of(), {"company": company, "posted_by": user, "created_at": now}
        for kind, model in _MODELS.items():
            keyed = {_stored_key(company, key): listing for listing, key in listings if type(listing) is kind}
            for key in _by_key(model, keyed) if any(key for _listing, key in listings) else ():
                del keyed[key]
            rows = [model(once=key, **common, **_columns(listing, locations, room)) for key, listing in keyed.items()]
            bulk.insert(model, rows)
            ids = _by_key(model, keyed)
            for row in rows:
                row.pk = ids[row.once]
            posted += rows
        changes.record("posted", *posted)
    return posted


def known_keys(company: Company, kind: str, keys: Iterable[str]) -> dict[str, int]:
    """The listing that each of these `once` keys has already posted, if any."""
    stored = {_stored_key(company, key): key for key in keys}
    return {stored[key]: pk for key, pk in _by_key(KINDS[kind], stored).items()}


def edit(
    user: User, listing: AnyListing, terms: domain.Listing, edition: int | None = None, room: Room | None = None
) -> AnyListing:
    """Replace a listing's terms. `edition` is the one that the user started from, if a clash should be noticed."""
    require_trader(user, listing.company)
    if isinstance(terms, domain.Cargo) and isinstance(listing, Cargo):
        terms = replace(terms, mixing_override=listing.mixing_override and terms.goods == listing.goods)
    refuse(problem_with_terms(terms, timezone.now()))
    columns = _columns(terms, Location.objects.of_many(places_of(terms)), room)
    with transaction.atomic():
        lock(listing, asset=columns.get("asset", ""))
        if edition is not None and edition != listing.edition:
            raise Refusal("edited_meanwhile", _("Someone else changed this listing meanwhile. Open it again."), 409)
        if listing.closed_at:
            raise Refusal("closed", _("This listing is closed. Post it again instead."), 409)
        before = listing.to_domain()
        if isinstance(listing, Cargo):
            columns |= {"wants_truck": False} if listing.has_truck else {}
            columns |= {"wants_store": False} if listing.has_store else {}
        for name, value in columns.items():
            setattr(listing, name, value)
        keep_promises(listing, before)
        same_terms = replace(listing.to_domain(), note=before.note) == before
        listing.edition += not same_terms
        if not same_terms:
            withdrawn.send(type(listing), listing=listing)
        listing.save()
        changes.record("edited", listing)
    return listing


def close(user: User, listing: AnyListing) -> None:
    """Take a listing off the board. What is already booked with it stands."""
    if not user.acts_for(listing.company_id):
        raise Http404
    _close(listing)


@receiver(post_save, sender=Company)
def _close_when_unverified(instance: Company, created: bool, raw: bool, **_signal: object) -> None:
    if not (instance.verified or created or raw):
        for listing in chain.from_iterable(model.objects.live().filter(company=instance) for model in KINDS.values()):
            transaction.on_commit(partial(_close, cast(AnyListing, listing)))


def _close(listing: AnyListing) -> None:
    with transaction.atomic():
        lock(listing)
        if listing.closed_at is None:
            listing.closed_at = timezone.now()
            listing.save(update_fields=["closed_at"])
            withdrawn.send(type(listing), listing=listing)
            changes.record("closed", listing)


def repost(user: User, listing: AnyListing) -> AnyListing:
    """Post the same again on the next day when its hours are still ahead. A second click returns the same copy."""
    if listing.is_live:
        raise Refusal("still_open", _("This listing is still on the board."), 409)
    terms = replace(moved_ahead(listing.to_domain(), timezone.now()), id=listing.reference)
    return post(user, listing.company, terms, _repost_key(listing), lambda: getattr(listing, "room", None))


def reposted(listings: Sequence[AnyListing]) -> dict[int, int]:
    """Of these listings of one kind, those that have been posted again, each with its copy."""
    ended = {_stored_key(one.company, _repost_key(one)): one.pk for one in listings if not one.is_live}
    return {ended[key]: pk for key, pk in _by_key(type(listings[0]), ended).items()} if ended else {}


def _repost_key(listing: AnyListing) -> str:
    return f"repost {listing.kind} {listing.pk}"


def moved_ahead(listing: domain.Listing, now: datetime) -> domain.Listing:
    """A copy without bookings, moved by whole days so that it is ahead. Local clock times stay as they were."""
    match listing:
        case domain.Cargo():
            ends = listing.pickup_to if listing.storage_only else listing.pickup_from
            shift = _days_until_ahead(ends, now)
            names = ("pickup_from", "pickup_to", "deliver_from", "deliver_by", "store_from", "store_to")
            moved = {name: value + shift for name in names if (value := getattr(listing, name))}
            return replace(listing, mixing_override=False, **moved)
        case domain.Truck():
            shift = _days_until_ahead(listing.available_from, now)
            first, last = listing.available_from + shift, listing.available_to + shift
            return replace(listing, stops=(), available_from=first, available_to=last)
        case domain.Store():
            today = now.astimezone(ZoneInfo(listing.location.zone)).date()
            shift = today - listing.available_from if listing.available_to < today else timedelta(0)
            first_day, last_day = listing.available_from + shift, listing.available_to + shift
            return replace(listing, stays=(), available_from=first_day, available_to=last_day)


def _days_until_ahead(moment: datetime, now: datetime) -> timedelta:
    # Both in one zone, so that Python subtracts clock times and a change to daylight saving moves nothing.
    return timedelta(days=max(0, (now.astimezone(moment.tzinfo) - moment).days + 1))


def _is_party(user: User, listing: AnyListing) -> bool:
    if user.company_id is None:
        return False
    if isinstance(listing, Cargo):
        partners = Q(stops__truck__company=user.company_id) | Q(stays__store__company=user.company_id)
        return Cargo.objects.filter(partners, pk=listing.pk).exists()
    booked = (
        BookedStop.objects.filter(truck=listing)
        if isinstance(listing, Truck)
        else BookedStay.objects.filter(store=listing)
    )
    return booked.filter(cargo__company=user.company_id).exists()


def _require_rights(user: User, company: Company, listing: domain.Listing) -> None:
    if isinstance(listing, domain.Cargo) and listing.mixing_override and not user.is_dispatcher:
        raise Refusal("forbidden", _("Only a dispatcher can waive the mixing rules."), 403)
    require_role(company, _MODELS[type(listing)].kind)


def require_role(company: Company, kind: str) -> None:
    if not getattr(company, KINDS[kind].role):
        message = _("This company is not set up to post this kind of listing. Change that in its settings.")
        raise Refusal("wrong_role", message, 403)


def refuse(problem: Text | None) -> None:
    if problem:
        raise Refusal("invalid", problem.render(_), 422)


def places_of(listing: domain.Listing) -> list[domain.Place]:
    return [place for name in _MODELS[type(listing)].places if (place := getattr(listing, name))]


def _columns(listing: domain.Listing, locations: dict[domain.Place, Location], room: Room | None) -> dict[str, Any]:
    in_room = {"room": room, "asset": f"room:{room.company_id}:{room.name}"} if room else {}
    own: dict[str, Any] = _MODELS[type(listing)].columns(listing, locations)
    return {"reference": listing.id, "note": listing.note, **own, **in_room}


def _stored_key(company: Company, key: str | None) -> str:
    return hashlib.sha256(ascii((company.pk, key)).encode()).hexdigest()[:32] if key else uuid4().hex


def _by_key(model: Any, keys: Iterable[str]) -> dict[str, int]:
    found = (model.objects.filter(once__in=batch).values_list("once", "pk") for batch in batches(keys))
    return dict(chain.from_iterable(found))
