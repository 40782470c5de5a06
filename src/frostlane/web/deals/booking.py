"""Turning an agreement into a deal, without ever selling the same room twice.

Every way in does the same inside one transaction: lock the listings, read them afresh, run the rule again, and move the
cargo with a conditional update.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.freight import storage
from frostlane.freight.roads import Roads
from frostlane.web.accounts.models import User
from frostlane.web.deals import fit, pricing, sealing, sides
from frostlane.web.deals.models import Deal, Provider, Side, pairing
from frostlane.web.listings import reference
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import Cargo
from frostlane.web.refusals import Refusal

Editions = tuple[int, int]
"""The editions of the cargo and the provider that the user was looking at."""


def book_now(
    user: User,
    cargo: Cargo,
    provider: Provider,
    *,
    side: str | None = None,
    price_fen: int | None = None,
    override: str = "",
    editions: Editions | None = None,
    once: str | None = None,
) -> Deal:
    """Books at the other side's listed price, which must equal `price_fen` if that is given.

    A dispatcher acts for both sides, and so may name any price. `override` is a dispatcher's reason for putting the
    cargo beside goods that are normally kept apart from it.
    """
    acting = sides.acting(user, cargo.company_id, provider.company_id, side)
    if override and not user.is_dispatcher:
        raise Refusal("forbidden", _("Only a dispatcher can waive the mixing rules."), 403)
    key = sides.once_key(user, once, cargo.pk, provider.kind, provider.pk)
    with transaction.atomic():
        lock(cargo, provider)
        between = Deal.objects.filter(**pairing(cargo, provider))
        if repeated := next((deal for deal in between if not deal.void or (key and deal.once == key)), None):
            return repeated
        require_traders(cargo, provider)
        fit.require_open(cargo, provider)
        require_unchanged(cargo, provider, editions)
        loaded = fit.provider_now(provider)
        listed_fen = pricing.listed_price(cargo.to_domain(), loaded, acting, reference.current().roads)
        price_fen = _agreed_price(user, listed_fen, price_fen)
        return book(user, acting, cargo, provider, loaded, override=override, price_fen=price_fen, once=key)


def _agreed_price(user: User, listed_fen: int | None, named_fen: int | None) -> int:
    price_fen = named_fen if user.is_dispatcher and named_fen is not None else listed_fen
    if price_fen is None:
        raise Refusal("no_listed_price", _("The listing names no price. Make an offer instead."))
    if named_fen not in (None, price_fen):
        raise Refusal("price_changed", _("That is not the listed price. Look at it again."), price_fen=price_fen)
    pricing.require_price(price_fen)
    return price_fen


def require_traders(cargo: Cargo, provider: Provider, *, in_house: bool = False) -> None:
    if cargo.company_id == provider.company_id and not in_house:
        raise Refusal("self_dealing", _("A company cannot deal with itself. Use load planning for your own trucks."))
    if not (cargo.company.verified and provider.company.verified):
        raise Refusal("unverified", _("Both companies must be verified by the operator before they can deal."), 403)


def require_unchanged(cargo: Cargo, provider: Provider, editions: Editions | None) -> None:
    if editions not in (None, (cargo.edition, provider.edition)):
        raise Refusal("edited_meanwhile", _("A listing was changed after you opened it. Check the new terms."))


def book(
    user: User,
    side: Side,
    cargo: Cargo,
    provider: Provider,
    loaded: domain.Truck | domain.Store,
    *,
    override: str = "",
    plan: Sequence[fit.PlannedStop] = (),
    **terms: Any,
) -> Deal:
    """Books one cargo. The caller has locked both listings, checked that they are open, and then read `loaded`."""
    roads, now = reference.current().roads, timezone.now()
    load = fit.waived(cargo.to_domain()) if override else cargo.to_domain()
    if isinstance(loaded, domain.Truck):
        stay, trucks = None, [replace(loaded, stops=_stops_with(load, loaded, plan, roads, now))]
    else:
        quote = storage.quote(load, loaded, roads, now)
        fit.require_fit(quote.violations)
        stay, trucks = quote.stay, []
    deal = sealing.new_deal(cargo, provider, roads, stay, **terms)
    deal.shipper, deal.partner = cargo.company, provider.company
    sealing.seal(user, [sealing.Booking(deal, side, override)], trucks, roads, now)
    sealing.announce([deal])
    return deal


def _stops_with(
    cargo: domain.Cargo, truck: domain.Truck, plan: Sequence[fit.PlannedStop], roads: Roads, now: datetime
) -> tuple[domain.Stop, ...]:
    """The order of the plan that the cargo was offered in, while that holds, and else its cheapest placement."""
    planned = fit.as_planned(truck, [cargo], plan, roads, now)
    if planned and planned.feasible:
        return fit.stops_of(planned)
    found = fit.check(cargo, truck, roads, now)
    fit.require_fit(found.violations)
    assert found.insertion is not None
    return found.insertion.stops
