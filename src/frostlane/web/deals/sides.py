"""Who may see an offer or a deal, and for which side a user acts."""

import hashlib

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from frostlane.web.accounts.models import User
from frostlane.web.deals.models import Deal, Offer, Side
from frostlane.web.refusals import Refusal


def deal_for(user: User, pk: int) -> Deal:
    """A stranger gets a 404, and so does not learn that the deal exists."""
    return get_object_or_404(Deal.objects.involving(user).for_page(), pk=pk)


def offer_for(user: User, pk: int) -> Offer:
    return get_object_or_404(Offer.objects.involving(user).for_page(), pk=pk)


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
