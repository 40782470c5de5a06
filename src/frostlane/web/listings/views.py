"""Pages to browse, read, post and change listings."""

from functools import cached_property
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from frostlane.freight import listings as domain
from frostlane.freight.goods import identify
from frostlane.web import drawing
from frostlane.web.accounts.access import SignedIn
from frostlane.web.listings import assets, capacity, filters, reference, services
from frostlane.web.listings.forms import FORMS, TypedForm
from frostlane.web.listings.forms.stores import room_texts
from frostlane.web.listings.forms.trucks import body_texts
from frostlane.web.listings.forms.typed import place_text
from frostlane.web.listings.models import KINDS, AnyListing, Room, Vehicle
from frostlane.web.refusals import Refusal

PER_PAGE = 30
MOST_COUNTED = 3000


class _Pages(Paginator):  # type: ignore[type-arg]
    @cached_property
    def count(self) -> int:
        # Nobody pages further than this, and counting a whole large board takes longer than showing it.
        return int(self.object_list.order_by()[:MOST_COUNTED].count())  # type: ignore[attr-defined]


@require_safe
def board(request: SignedIn, kind: str) -> HttpResponse:
    mine = "mine" in request.GET
    chosen = filters.board(kind, request.user, request.GET, mine=mine, ended=mine)
    found = chosen.qs if chosen.is_valid() else chosen.qs.none()
    page = _Pages(found.values_list("pk", flat=True), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "kind": kind,
        "mine": mine,
        "form": chosen.form,
        "filtered": any(request.GET.get(name) for name in chosen.filters),
        "page_obj": page,
        "more_than_counted": page.paginator.count == MOST_COUNTED,
        "listings": filters.fetch(kind, page),
        "lane_query": _lane_query(request, kind) if chosen.is_valid() else "",
        "may_post": _may_post(request, kind),
    }
    return render(request, "listings/board.html", context)


@require_safe
def detail(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    listing = services.visible(request.user, kind, pk)
    context = {"listing": listing, "kind": kind, "mine": request.user.acts_for(listing.company_id)}
    return render(request, f"listings/{kind}.html", context | _particulars(listing.to_domain()))


def _particulars(listing: domain.Listing) -> dict[str, Any]:
    match listing:
        case domain.Cargo():
            return {
                "map": drawing.route_map([drawing.Route([listing.origin, listing.destination])]),
                "distance_m": reference.current().roads.distance_m(listing.origin, listing.destination),
                "unchecked": identify(listing.goods) is None,
            }
        case domain.Truck():
            route = drawing.truck_route(listing)
            return {"map": drawing.route_map([route]), "legs": capacity.legs(listing) if listing.stops else []}
        case domain.Store():
            return {
                "map": drawing.route_map([drawing.Route([listing.location])]),
                "spells": capacity.spells(listing, timezone.now()) if listing.stays else [],
                "closed_days": [WEEKDAYS_ABBR[day] for day in sorted(listing.closed_weekdays)],
            }


def new(request: SignedIn, kind: str) -> HttpResponse:
    form = FORMS[kind](request.POST or None, request.user, initial={"once": uuid4().hex, **_prefilled(request, kind)})
    if listing := _saved(request, form):
        messages.success(request, _("Posted. The best matches are below, and their owners will hear of it."))
        return redirect(listing)
    kept = {"trucks": Vehicle.objects, "stores": Room.objects}.get(kind)
    choices = kept.filter(company=request.user.company_id or 0)[:40] if kept else ()
    return render(request, "listings/form.html", {"form": form, "kind": kind, "kept": choices})


def edit(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    listing = services.managed(request.user, kind, pk)
    initial = {"edition": listing.edition, **_texts(listing, listing.to_domain())}
    form = FORMS[kind](request.POST or None, request.user, listing.company, initial=initial)
    if _saved(request, form, listing):
        messages.success(request, _("Saved."))
        return redirect(listing)
    return render(request, "listings/form.html", {"form": form, "kind": kind, "listing": listing})


@require_POST
def close(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    listing = services.managed(request.user, kind, pk)
    services.close(request.user, listing)
    messages.success(request, _("Taken off the board. Deals already agreed still stand."))
    return redirect(listing)


@require_POST
def repost(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    copy = services.repost(request.user, services.managed(request.user, kind, pk))
    messages.success(request, _("Posted again. Check the dates."))
    return redirect(copy)


def _saved(request: SignedIn, form: TypedForm, listing: AnyListing | None = None) -> AnyListing | None:
    """Post or edit from a submitted form. A refusal goes onto the form, which keeps what was typed."""
    if not form.is_valid():
        return None
    company, terms, data = form.owner or assets.own_company(request.user), form.terms, form.cleaned_data
    try:
        return assets.save(request.user, company, terms, data.get("room", ""), listing, data["once"], data["edition"])
    except Refusal as refusal:
        form.add_error(None, refusal.message)
        return None


def _lane_query(request: SignedIn, kind: str) -> str:
    """The board's filters as the fields of a saved lane."""
    names = {"near": "origin", "to": "destination", "radius_km": "radius_km", "temp": "temp"}
    lane = {field: request.GET[name] for name, field in names.items() if request.GET.get(name)}
    return urlencode({"kind": kind, **lane}) if "origin" in lane and request.user.company_id else ""


def _may_post(request: SignedIn, kind: str) -> bool:
    return request.user.is_dispatcher or getattr(request.user.company, KINDS[kind].role, False)


def _texts(listing: AnyListing, terms: domain.Listing) -> dict[str, Any]:
    room = getattr(listing, "room", None)
    return {**FORMS[listing.kind].texts(terms), "reference": listing.reference, "room": room.name if room else ""}


def _prefilled(request: SignedIn, kind: str) -> dict[str, Any]:
    """A new listing may start as a copy of an old one, or from a kept truck or room."""
    like, kept = (request.GET.get(name, "")[:15] for name in ("like", "kept"))
    if like.isdecimal():
        listing = services.managed(request.user, kind, int(like))
        texts = _texts(listing, services.moved_ahead(listing.to_domain(), timezone.now()))
        return texts | {"reference": "", "company": listing.company.name}
    if kept.isdecimal() and kind == "trucks":
        vehicle = get_object_or_404(assets.own_company(request.user).vehicles, pk=kept)
        return body_texts(vehicle) | {"heading_to": place_text(vehicle.home.to_domain() if vehicle.home else None)}
    if kept.isdecimal() and kind == "stores":
        room = get_object_or_404(assets.own_company(request.user).rooms, pk=kept)
        return room_texts(room) | {"room": room.name}
    return {}
