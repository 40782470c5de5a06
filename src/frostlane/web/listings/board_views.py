"""The board of one kind of listing, and what is done to several listings at once."""

from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from frostlane.web.accounts.access import SignedIn
from frostlane.web.listings import filters, reference, services
from frostlane.web.listings.models import KINDS, AnyListing, Cargo
from frostlane.web.parameters import whole_number
from frostlane.web.refusals import Refusal

PER_PAGE = 30
MOST_PAGES = 100
COUNTED_AHEAD = 500


@require_safe
def board(request: SignedIn, kind: str) -> HttpResponse:
    mine = "mine" in request.GET
    expired = mine and request.GET["mine"] == "expired"
    chosen = filters.board(kind, request.user, request.GET, mine=mine, ended=mine)
    found = chosen.qs if chosen.is_valid() else chosen.qs.none()
    number = min(whole_number(request.GET.get("page")) or 1, MOST_PAGES)
    # One pass over a large board gives both the page and the count, and each id that it returns adds to its time.
    counted = min((number - 1) * PER_PAGE + COUNTED_AHEAD, MOST_PAGES * PER_PAGE)
    ids = list((found.expired() if expired else found).values_list("pk", flat=True)[: counted + 1])
    page = Paginator(ids[:counted], PER_PAGE).get_page(number)
    listings = filters.fetch(kind, page)
    copies = services.reposted(listings)
    context = {
        "kind": kind,
        "mine": mine,
        "expired": expired,
        "form": chosen.form,
        "filtered": any(request.GET.get(name) for name in chosen.filters),
        "page_obj": page,
        "more_than_counted": len(ids) > counted,
        "listings": listings,
        "rows": [
            {"listing": listing, "copy": copies.get(listing.pk), "distance_m": distance_m}
            for listing, distance_m in zip(listings, _distances_m(listings), strict=True)
        ],
        "lane_query": _lane_query(request, kind) if chosen.is_valid() else "",
        "may_post": request.user.is_dispatcher or getattr(request.user.company, KINDS[kind].role, False),
    }
    return render(request, "listings/board.html", context)


@require_POST
def several(request: SignedIn, kind: str) -> HttpResponse:
    """Take down or post again those that were ticked. One that is refused does not hold up the rest."""
    ids = [pk for text in request.POST.getlist("listing")[:PER_PAGE] if (pk := whole_number(text))]
    reposting, done = request.POST.get("do") == "repost", 0
    for listing in [services.managed(request.user, kind, pk) for pk in ids]:
        try:
            (services.repost if reposting else services.close)(request.user, listing)
            done += 1
        except Refusal as refusal:
            messages.error(request, f"{listing}: {refusal.message}")
    if done:
        said = _("Posted again: %(count)s. Check the dates.") if reposting else _("Taken off the board: %(count)s.")
        messages.success(request, said % {"count": done})
    elif not ids:
        messages.info(request, _("Tick the listings first."))
    return redirect(reverse("listings:board", args=[kind]) + "?mine=1")


def _distances_m(listings: list[AnyListing]) -> list[int]:
    roads = reference.current().roads
    return [
        roads.distance_m(one.origin.to_domain(), one.destination.to_domain()) if isinstance(one, Cargo) else 0
        for one in listings
    ]


def _lane_query(request: SignedIn, kind: str) -> str:
    """The board's filters as the fields of a saved lane."""
    names = {"near": "origin", "to": "destination", "radius_km": "radius_km", "temp": "temp"}
    lane = {field: request.GET[name] for name, field in names.items() if request.GET.get(name)}
    return urlencode({"kind": kind, **lane}) if "origin" in lane else ""
