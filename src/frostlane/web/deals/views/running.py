from typing import Any
from zoneinfo import ZoneInfo

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from frostlane.web.accounts.access import SignedIn
from frostlane.web.deals import contacts, forms, proposals, sides, timeline
from frostlane.web.deals.models import Deal, Side
from frostlane.web.deals.views.sending import carry_out, data_for, failure
from frostlane.web.listings.models import Truck

_ACTIONS = (forms.StartForm, forms.FinishForm, forms.CancelForm, forms.IncidentForm, forms.SettleForm, forms.RatingForm)


@require_http_methods(["GET", "HEAD", "POST"])
def detail(request: SignedIn, pk: int) -> HttpResponse:
    user, deal = request.user, sides.deal_for(request.user, pk)
    actions: dict[str, Any] = {form.prefix: form(data_for(request, form), user, deal) for form in _ACTIONS}
    if done := carry_out(request, actions):
        return done
    deal = sides.deal_for(user, pk) if request.method == "POST" else deal
    mine, ratings = sides.open_to(user, deal.shipper_id, deal.partner_id), list(deal.ratings.all())
    given = {rating.side for rating in ratings}
    raters = [side for side in mine if side not in given and deal.company_id_of(side.other) != user.company_id]
    actions["rate"].choose_among(raters)
    visits, cautions = proposals.schedule_of(deal)
    context = _facts(request, deal) | {
        "forms": actions,
        "failed": failure(actions),
        "ships_it": Side.SHIPPER in mine,
        "runs_it": Side.PARTNER in mine,
        "ratings": [(deal.company_of(rating.side), rating) for rating in ratings],
        "to_rate": [deal.company_of(side.other) for side in raters] if deal.can_be_rated else [],
        "pickup": visits[0] if visits else None,
        "delivery": visits[1] if visits else None,
        "setpoint_c": visits[0].loads[visits[0].stop.compartment].setpoint_c if visits else None,
        "cautions": cautions,
    }
    return render(request, "deals/deal.html", context)


@require_safe
def receipt(request: SignedIn, pk: int) -> HttpResponse:
    deal = sides.deal_for(request.user, pk)
    context = _facts(request, deal)
    context["booked_on"] = deal.booked_at.astimezone(ZoneInfo(deal.cargo.origin.zone)).date()
    steps = [entry for entry in context["timeline"] if entry.event.deal_id and entry.event.what != "rated"]
    return render(request, "deals/receipt.html", context | {"steps": steps})


def _facts(request: SignedIn, deal: Deal) -> dict[str, Any]:
    return {
        "deal": deal,
        "cargo": deal.cargo,
        "contacts": contacts.reveal(request.user, deal),
        "timeline": timeline.of(deal, request.user),
    }


@require_http_methods(["GET", "HEAD", "POST"])
def breakdown(request: SignedIn, pk: int) -> HttpResponse:
    truck = get_object_or_404(Truck.objects.managed_by(request.user), pk=pk)
    form = forms.BreakdownForm(request.POST if request.method == "POST" else None, request.user, truck)
    if form.attempt():
        return redirect(truck)
    deals = Deal.objects.under_way().filter(truck=truck).for_page().order_by("pk")
    return render(request, "deals/breakdown.html", {"truck": truck, "form": form, "deals": deals})
