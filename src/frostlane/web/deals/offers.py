"""Bargaining: offer, counter, accept, decline and withdraw. Two listings have at most one open offer between them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.web.accounts.models import User
from frostlane.web.batches import batches
from frostlane.web.deals import booking, fit, history, journal, pricing, sides, words
from frostlane.web.deals.models import Deal, Event, Kind, Offer, Provider, Side, pairing
from frostlane.web.listings import bulk, reference
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.refusals import Refusal

MOST_ROUNDS = 30
"""Offers between the same two listings. It stops one company from flooding another's inbox."""

_Pair = tuple[int, int | None, int | None]


def make(
    user: User,
    cargo: Cargo,
    provider: Provider,
    price_fen: int,
    *,
    side: str | None = None,
    message: str = "",
    editions: booking.Editions | None = None,
    once: str | None = None,
) -> Offer:
    """Offers a price. A side's new price replaces its own waiting one."""
    acting = sides.acting(user, cargo.company_id, provider.company_id, side)
    key = sides.once_key(user, once, cargo.pk, provider.kind, provider.pk, price_fen)
    with transaction.atomic():
        lock(cargo, provider)
        if key and (repeated := Offer.objects.filter(once=key).first()):
            return repeated
        _require_bookable(cargo, provider)
        booking.require_unchanged(cargo, provider, editions)
        said = words.masked(message, acting, cargo, provider, price_fen)
        return put(user, [draft(acting, cargo, provider, price_fen, message=said, once=key)])[0]


def draft(side: Side, cargo: Cargo, provider: Provider, price_fen: int, **more: Any) -> Offer:
    """An offer that is not saved."""
    pricing.require_price(price_fen)
    wanted_until = cargo.pickup_to if isinstance(provider, Truck) else cargo.store_expires_at
    return Offer(
        kind=Kind.of(provider),
        shipper_id=cargo.company_id,
        partner_id=provider.company_id,
        side=side,
        price_fen=price_fen,
        expires_at=min(wanted_until or provider.expires_at, provider.expires_at),
        **pairing(cargo, provider),
        **more,
    )


def put(user: User, drafts: Sequence[Offer]) -> list[Offer]:
    """Opens offers. The caller holds the lock on all their listings, and has checked that the cargo fits."""
    earlier = _between_their_listings(drafts)
    current = [_replacing(offer, earlier[_pair(offer)]) for offer in drafts]
    if new := [offer for offer in current if offer.pk is None]:
        _open(user, new, Event.What.OFFERED, earlier)
        Offer.objects.become(Offer.State.WITHDRAWN, [offer.previous_id for offer in new if offer.previous_id])
        history.note_signals("offer", new)
    return current


def _replacing(offer: Offer, earlier: list[Offer]) -> Offer:
    """The draft as the successor of its side's waiting offer, or that offer itself if it says the same."""
    waiting = next((one for one in earlier if one.is_waiting), None)
    if waiting and waiting.side != offer.side:
        message = _("The other side's offer is waiting for your answer. Accept, counter or decline it.")
        raise Refusal("offer_waiting", f"{waiting}: {message}", offer_id=waiting.pk)
    if waiting and (waiting.price_fen, waiting.message) == (offer.price_fen, offer.message):
        return waiting
    offer.previous = waiting
    return offer


def counter(user: User, offer: Offer, price_fen: int, message: str = "") -> Offer:
    side = sides.acting(user, offer.shipper_id, offer.partner_id, offer.receiver)
    with transaction.atomic():
        cargo, provider = _lock(offer)
        if repeated := Offer.objects.filter(previous=offer, side=side, price_fen=price_fen).first():
            return repeated
        _require_waiting(offer)
        _require_bookable(cargo, provider)
        said = words.masked(message, side, cargo, provider, price_fen)
        answer = draft(
            side, cargo, provider, price_fen, previous=offer, message=said, planned_stops=offer.planned_stops
        )
        _open(user, [answer], Event.What.COUNTERED, _between_their_listings([answer]))
        offer.become(Offer.State.COUNTERED)
        return answer


def accept(user: User, offer: Offer) -> Deal:
    side = sides.acting(user, offer.shipper_id, offer.partner_id, offer.receiver)
    with transaction.atomic():
        cargo, provider = _lock(offer)
        if offer.state == Offer.State.ACCEPTED:
            return Deal.objects.get(offer=offer)
        _require_waiting(offer)
        booking.require_traders(cargo, provider)
        fit.require_open(cargo, provider)
        terms: dict[str, Any] = {"plan": offer.planned_stops, "offer": offer, "price_fen": offer.price_fen}
        return booking.book(user, side, cargo, provider, fit.provider_now(provider), **terms)


def decline(user: User, offer: Offer, reason: str = "") -> Offer:
    return _end(user, offer, offer.receiver, Offer.State.DECLINED, reason)


def withdraw(user: User, offer: Offer, reason: str = "") -> Offer:
    return _end(user, offer, Side(offer.side), Offer.State.WITHDRAWN, reason)


def _end(user: User, offer: Offer, side: Side, state: Offer.State, reason: str) -> Offer:
    sides.acting(user, offer.shipper_id, offer.partner_id, side)
    with transaction.atomic():
        listings = _lock(offer)
        if offer.state != state:
            _require_waiting(offer)
            said = words.masked(reason, side, *listings)
            journal.record(Event(what=state, offer=offer, side=side, user=user, reason=said))
            offer.become(state)
    return offer


def _lock(offer: Offer) -> tuple[Cargo, Provider]:
    """Whoever changes an offer holds the lock on one of its listings, so with both held it stands still."""
    cargo, provider = offer.cargo, offer.provider
    lock(cargo, provider)
    offer.refresh_from_db(fields=["state"])
    return cargo, provider


def _require_waiting(offer: Offer) -> None:
    if offer.is_expired:
        raise Refusal("expired", _("This offer has expired with its listing."))
    if offer.state == Offer.State.CLOSED:
        cause = offer.events.get(what=Event.What.CLOSED)
        message = _("This offer is closed. %(cause)s") % {"cause": cause.get_cause_display()}
        raise Refusal("offer_closed", message, state=offer.state, cause=cause.cause)
    if offer.state != Offer.State.OPEN:
        message = _("This offer has been answered already: %(state)s.") % {"state": offer.get_state_display()}
        raise Refusal("offer_closed", message, state=offer.state)


def _require_bookable(cargo: Cargo, provider: Provider) -> None:
    booking.require_traders(cargo, provider)
    fit.require_open(cargo, provider)
    now = timezone.now()
    found = fit.check(cargo.to_domain(), fit.provider_now(provider), reference.current().roads, now)
    fit.require_fit(found.violations)


def _pair(offer: Offer) -> _Pair:
    return offer.cargo_id, offer.truck_id, offer.store_id


def _between_their_listings(offers: Sequence[Offer]) -> dict[_Pair, list[Offer]]:
    found = defaultdict(list)
    for some in batches(offer.cargo_id for offer in offers):
        for offer in Offer.objects.filter(cargo__in=some).defer("planned_stops"):
            found[_pair(offer)].append(offer)
    return found


def _open(user: User, new: Sequence[Offer], what: str, earlier: dict[_Pair, list[Offer]]) -> None:
    if any(len(earlier[_pair(offer)]) >= MOST_ROUNDS for offer in new):
        message = _("These two listings have had %(most)s offers, which is the limit.") % {"most": MOST_ROUNDS}
        raise Refusal("too_many_offers", message, 429)
    journal.reserve()
    bulk.insert(Offer, new)
    for some in batches(new):
        rows = Offer.objects.filter(cargo__in=[offer.cargo_id for offer in some]).order_by("pk")
        newest: dict[_Pair, int] = {row[1:]: row[0] for row in rows.values_list("pk", "cargo", "truck", "store")}
        for offer in some:
            offer.pk = newest[_pair(offer)]
    journal.record(*(Event(what=what, offer=offer, side=offer.side, user=user) for offer in new))
