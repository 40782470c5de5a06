"""Who may see an offer or a deal, and for which side a user acts."""

import hashlib
from typing import cast

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from frostlane.web.accounts.models import Company, User
from frostlane.web.deals.models import Deal, Offer, Provider, Side
from frostlane.web.listings.models import Cargo, Store, Truck
from frostlane.web.refusals import Refusal


def deal_for(user: User, pk: int) -> Deal:
    """A stranger gets a 404, and so does not learn that the deal exists."""
    return get_object_or_404(Deal.objects.involving(user).for_page(), pk=pk)


def offer_for(user: User, pk: int) -> Offer:
    return get_object_or_404(Offer.objects.involving(user).for_page(), pk=pk)


def pair_for(user: User, cargo_id: int, kind: str, provider_id: int) -> tuple[Cargo, Provider]:
    """Two listings of which the user acts for at least one. Show the other only while it is on the board."""
    cargo = get_object_or_404(Cargo.objects.select_related("company", *Cargo.places), pk=cargo_id)
    model = Truck if kind == Truck.kind else Store
    provider = cast(Provider, get_object_or_404(model.objects.select_related("company", *model.places), pk=provider_id))
    if not open_to(user, cargo.company_id, provider.company_id):
        raise Http404
    return cargo, provider


def company_for(user: User, pk: int) -> Company:
    company = get_object_or_404(Company, pk=pk)
    if not (company.verified or user.acts_for(pk)):
        raise Http404
    return company


def open_to(user: User, shipper_id: int, partner_id: int) -> list[Side]:
    """The sides that the user may act for, their own company's first."""
    companies = {Side.SHIPPER: shipper_id, Side.PARTNER: partner_id}
    sides = [side for side, company_id in companies.items() if user.acts_for(company_id)]
    return sorted(sides, key=lambda side: companies[side] != user.company_id)


def acting(user: User, shipper_id: int, partner_id: int, wanted: str | None = None) -> Side:
    """The side that the user acts for: the one asked for, or else their own. A dispatcher's default is the shipper."""
    for side in open_to(user, shipper_id, partner_id):
        if not wanted or side == wanted:
            return side
    raise Refusal("wrong_side", _("Only the other side can do this."), 403)


def once_key(user: User, once: str | None, *scope: object) -> str | None:
    """A caller's retry key, tied to the user and to what they asked for, so that it can fetch nobody else's row."""
    return hashlib.sha256(repr((user.pk, once, *scope)).encode()).hexdigest() if once else None
