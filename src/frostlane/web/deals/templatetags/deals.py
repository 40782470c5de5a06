from typing import Any

from django import template
from django.template import Context

from frostlane.web.deals import pricing, proposals
from frostlane.web.deals.models import Deal, Kind
from frostlane.web.listings.models import AnyListing, Cargo, Truck

register = template.Library()

_MOST_SHOWN = 20
_MOST_PAIRINGS = 6
_TONES = {"booked": "info", "picked_up": "info", "stored": "info", "delivered": "good", "released": "good",
          "accepted": "good", "incident": "bad", "open": "warn"}  # fmt: skip


@register.filter
def tone(state: str) -> str:
    return _TONES.get(state, "")


@register.filter
def stars(count: int) -> str:
    return "★" * count + "☆" * (5 - count)


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


@register.simple_tag(takes_context=True)
def dealings(context: Context, listing: AnyListing) -> dict[str, Any]:
    """The reader's offers and deals with a listing, and how they could make one."""
    user, live = context["request"].user, listing.is_live
    offers = list(listing.offers.waiting().involving(user).for_page().order_by("-pk")[:_MOST_SHOWN])
    ids = list(listing.deals.involving(user).order_by("-pk").values_list("pk", flat=True)[:_MOST_SHOWN])
    deals = list(Deal.objects.for_page().filter(pk__in=ids).order_by("-pk"))
    outside = live and user.company_id is not None and user.company_id != listing.company_id
    pairings = proposals.own_listings_for(listing, user)[:_MOST_PAIRINGS] if outside else []
    has_fit = any(not pairing.fit.violations for pairing in pairings)
    found: dict[str, Any] = {
        "offers": offers,
        "deals": deals,
        "pairings": pairings,
        "could_post": _could_post(listing, user.company) if outside and not has_fit else "",
        "can_break_down": isinstance(listing, Truck)
        and user.acts_for(listing.company_id)
        and any(not deal.finished_at for deal in deals),
    }
    if isinstance(listing, Cargo):
        found["transport_hint"] = pricing.hint(listing, Kind.CARRIER) if listing.seeks_truck else None
        found["storage_hint"] = pricing.hint(listing, Kind.STORE) if listing.seeks_store else None
    return found


def _could_post(listing: AnyListing, company: Any) -> str:
    """The kind of listing that the company needs in order to deal with this one."""
    if not isinstance(listing, Cargo):
        return "cargo" if company.ships else ""
    if listing.seeks_truck and company.carries:
        return "trucks"
    return "stores" if listing.seeks_store and company.stores else ""
