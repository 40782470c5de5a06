"""Pages to read, post and change listings."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from frostlane.freight import listings as domain
from frostlane.freight import route
from frostlane.freight.goods import identify
from frostlane.web import drawing
from frostlane.web.accounts.access import SignedIn
from frostlane.web.listings import assets, capacity, prefill, reference, services
from frostlane.web.listings.forms import FORMS, TypedForm
from frostlane.web.listings.models import AnyListing, Room, Vehicle
from frostlane.web.listings.stop_table import StopTable
from frostlane.web.refusals import Refusal


@require_safe
def detail(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    try:
        listing = services.visible(request.user, kind, pk)
    except Http404:
        message = _("This listing is not on the board. It may have been booked, taken down or expired.")
        raise Refusal("not_found", message, 404) from None
    mine, terms = request.user.acts_for(listing.company_id), listing.to_domain()
    context = {"listing": listing, "kind": kind, "mine": mine, **_particulars(terms)}
    if mine and isinstance(terms, domain.Truck) and any(not stop.done_at for stop in terms.stops):
        schedule = route.schedule(terms, reference.current().roads, timezone.now())
        notes = {stop.cargo.id: stop.cargo.note for stop in terms.stops}
        context |= {"schedule": schedule, "stops": StopTable(notes).rows(terms, schedule)}
    return render(request, f"listings/{kind}.html", context)


def _particulars(listing: domain.Listing) -> dict[str, Any]:
    match listing:
        case domain.Cargo():
            return {
                "map": drawing.route_map([drawing.Route([listing.origin, listing.destination])]),
                "distance_m": reference.current().roads.distance_m(listing.origin, listing.destination),
                "unchecked": identify(listing.goods) is None,
            }
        case domain.Truck():
            drawn = drawing.truck_route(listing)
            return {"map": drawing.route_map([drawn]), "legs": capacity.legs(listing) if listing.stops else []}
        case domain.Store():
            return {
                "map": drawing.route_map([drawing.Route([listing.location])]),
                "spells": capacity.spells(listing, timezone.now()) if listing.stays else [],
                "closed_days": [WEEKDAYS_ABBR[day] for day in sorted(listing.closed_weekdays)],
            }


def new(request: SignedIn, kind: str) -> HttpResponse:
    initial, other = {"once": uuid4().hex, **prefill.of_request(request, kind)}, prefill.to_suit(request)
    form = FORMS[kind](request.POST or None, request.user, initial=initial)
    if listing := _saved(request, form):
        if other:
            messages.success(request, _("Posted. Now you can deal with this listing."))
            return redirect(other)
        messages.success(request, _("Posted. The best matches are below, and their owners will hear of it."))
        return redirect(listing)
    kept = {"trucks": Vehicle.objects, "stores": Room.objects}.get(kind)
    choices = kept.filter(company=request.user.company_id or 0)[:40] if kept else ()
    return render(request, "listings/form.html", {"form": form, "kind": kind, "kept": choices, "other": other})


def edit(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    listing = services.managed(request.user, kind, pk)
    initial = {"edition": listing.edition, **prefill.of_listing(listing, listing.to_domain())}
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
