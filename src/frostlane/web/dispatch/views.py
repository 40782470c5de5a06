"""The home page of recommendations, the inbox and saved lanes."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.models import User
from frostlane.web.dispatch import inbox, lanes, suggesting
from frostlane.web.dispatch.forms import LaneForm
from frostlane.web.dispatch.models import SavedLane
from frostlane.web.dispatch.panels import panels
from frostlane.web.listings.models import KINDS
from frostlane.web.refusals import Refusal

_LISTINGS_PER_PAGE, _MATCHES_EACH = 9, 3
_NEWS_SHOWN = 5


@require_GET
def home(request: SignedIn) -> HttpResponse:
    user = request.user
    kinds = [kind for kind in KINDS if _open_listings(user, kind).exists()]
    chosen = [request.GET["kind"]] if request.GET.get("kind") in kinds else kinds
    each = _LISTINGS_PER_PAGE // max(1, len(chosen))
    number = _page_number(request) if len(chosen) == 1 else 1
    # One more than is shown tells whether there is a next page, without counting a whole board.
    keys = {kind: list(_open_listings(user, kind)[(number - 1) * each : number * each + 1]) for kind in chosen}
    shown = [(kind, pk) for kind in chosen for pk in keys[kind][:each]]
    rows = suggesting.fetch(shown)
    context = {
        "tabs": [(kind, label) for kind, label in SavedLane.Kind.choices if kind in kinds],
        "kind": chosen[0] if len(chosen) == 1 else "",
        "panels": panels([rows[key] for key in shown], _MATCHES_EACH),
        "may_post": _may_post(user),
        "page": number,
        "with_more": [(kind, label) for kind, label in SavedLane.Kind.choices if len(keys.get(kind, ())) > each],
        "news": [entry for entry in inbox.entries(user.notices.all()[: 2 * _NEWS_SHOWN]) if entry.url][:_NEWS_SHOWN],
    }
    return render(request, "dispatch/home.html", context)


def _open_listings(user: User, kind: str) -> QuerySet[Any, int]:
    """A trader's newest first. A dispatcher watches the whole board, and so sees first what runs out soonest."""
    listings = KINDS[kind].objects.live().managed_by(user)
    return (listings.ending_first() if user.is_dispatcher else listings.order_by("-pk")).values_list("pk", flat=True)


def _may_post(user: User) -> list[tuple[str, str]]:
    labels = {"cargo": _("Post cargo"), "trucks": _("Post a truck"), "stores": _("Post cold storage")}
    company = user.company if user.company and user.company.verified else None
    return [pair for pair in labels.items() if user.is_dispatcher or getattr(company, KINDS[pair[0]].role, False)]


def _page_number(request: SignedIn) -> int:
    typed = request.GET.get("page", "")
    return max(1, int(typed)) if typed.isdecimal() and len(typed) < 7 else 1


@require_http_methods(["GET", "POST"])
def notices(request: SignedIn) -> HttpResponse:
    user = request.user
    if request.method == "POST":
        inbox.set_email(user, request.POST.get("email") == "on")
        return redirect("dispatch:inbox")
    page = Paginator(user.notices.all(), 30).get_page(request.GET.get("page"))
    entries = inbox.entries(page)
    if unread := [entry.id for entry in entries if not entry.read]:
        inbox.mark_read(user.notices.filter(pk__in=unread))
    can_mail = settings.EMAIL_ENABLED and bool(user.email)
    context = {"page_obj": page, "entries": entries, "can_mail": can_mail, "wants_email": inbox.wants_email(user)}
    return render(request, "dispatch/inbox.html", context)


@require_GET
def badge(request: SignedIn) -> HttpResponse:
    return render(request, "dispatch/inbox_badge.html")


@require_http_methods(["GET", "POST"])
def saved_lanes(request: SignedIn) -> HttpResponse:
    form = LaneForm(request.POST if request.method == "POST" else None, initial=request.GET.dict())
    if form.is_valid():
        try:
            lanes.save(request.user, **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, refusal.message)
        else:
            messages.success(request, _("Saved. New listings on this lane will come to your inbox."))
            return redirect("dispatch:lanes")
    saved = request.user.lanes.select_related("origin", "destination")
    return render(request, "dispatch/lanes.html", {"form": form, "lanes": saved})


@require_POST
def delete_lane(request: SignedIn, pk: int) -> HttpResponse:
    get_object_or_404(request.user.lanes.all(), pk=pk).delete()
    return redirect("dispatch:lanes")
