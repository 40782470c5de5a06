from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from frostlane.web.accounts.access import SignedIn
from frostlane.web.deals import lists, sides, standing
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.listings.models import KINDS
from frostlane.web.parameters import whole_number

PER_PAGE = 40
_GLANCE = 12


@require_safe
def overview(request: SignedIn) -> HttpResponse:
    """What needs attention or, with `show`, one list in full."""
    user, show = request.user, request.GET.get("show", "")
    full = {
        "deals": Deal.objects.all(),
        "under_way": Deal.objects.under_way(),
        "offers": Offer.objects.all(),
        "waiting": Offer.objects.waiting(),
    }
    if show in full:
        return render(request, "deals/list.html", {"show": show, **_page(request, full[show])})
    offers, deals = (lists.Newest(full[name], user)[: _GLANCE + 1] for name in ("waiting", "under_way"))
    context = {
        "offers": offers[:_GLANCE],
        "more_offers": len(offers) > _GLANCE,
        "deals": deals[:_GLANCE],
        "more_deals": len(deals) > _GLANCE,
        "to_rate": lists.to_rate(user, _GLANCE),
    }
    return render(request, "deals/overview.html", context)


def _page(request: SignedIn, rows: Any) -> dict[str, Any]:
    rows, words = _before(request, rows), request.GET.get("q", "")[:100].strip()
    if not words:
        return _cut(lists.Newest(rows, request.user)[: PER_PAGE + 1])
    found, floor = lists.search(rows, request.user, words, PER_PAGE + 1)
    page = _cut(found)
    return page | {"words": words, "older": page["older"] or (floor and floor + 1)}


def _before(request: SignedIn, rows: Any) -> Any:
    """Pages go by id and not by offset, so the last costs as little as the first."""
    before = whole_number(request.GET.get("before"))
    return rows if before is None else rows.filter(pk__lt=before)


def _cut(found: list[Any]) -> dict[str, Any]:
    return {"rows": found[:PER_PAGE], "older": found[PER_PAGE - 1].pk if len(found) > PER_PAGE else None}


@require_safe
def company(request: SignedIn, pk: int) -> HttpResponse:
    shown = sides.company_for(request.user, pk)
    live = (model.objects.live().filter(company=shown).select_related(*model.places) for model in KINDS.values())
    context = {
        "company": shown,
        "standing": standing.of([pk])[pk],
        "most_weight": standing.MAX_WEIGHT,
        "listings": [listing for rows in live for listing in rows.ending_first()[:_GLANCE]],
        **_cut(list(_before(request, standing.reviews(pk))[: PER_PAGE + 1])),
    }
    return render(request, "deals/company.html", context)
