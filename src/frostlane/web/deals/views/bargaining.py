from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST

from frostlane.web.accounts.access import SignedIn
from frostlane.web.deals import dismissals, forms, pricing, proposals, sides, standing, timeline
from frostlane.web.deals.models import Deal, Kind, Offer, Side, pairing
from frostlane.web.deals.views.sending import carry_out, data_for, failure
from frostlane.web.listings.forms.typed import number_text
from frostlane.web.refusals import Refusal

_ANSWERS = (forms.AcceptForm, forms.CounterForm, forms.DeclineForm, forms.WithdrawForm)


@require_http_methods(["GET", "HEAD", "POST"])
def propose(request: SignedIn, cargo_id: int, kind: str, pk: int) -> HttpResponse:
    user = request.user
    cargo, provider = sides.pair_for(user, cargo_id, kind, pk)
    side = sides.acting(user, cargo.company_id, provider.company_id, request.GET.get("side"))
    own, other = (cargo, provider) if side == Side.SHIPPER else (provider, cargo)
    if booked := Deal.objects.standing().filter(**pairing(cargo, provider)).first():
        return redirect(booked)
    try:
        proposal = proposals.look_at(cargo, provider, side)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect(own)
    pair, price = (user, cargo, provider, side), number_text(proposal.listed_fen, 100)
    offered = {
        forms.OfferForm.prefix: forms.OfferForm(data_for(request, forms.OfferForm), *pair),
        forms.BookForm.prefix: forms.BookForm(
            data_for(request, forms.BookForm), *pair, overriding=proposal.needs_override, price=price
        ),
    }
    if done := carry_out(request, offered):
        return done
    context = {
        "cargo": cargo,
        "provider": provider,
        "other": other,
        "standing": standing.of([other.company_id])[other.company_id],
        "proposal": proposal,
        "hint": pricing.hint(cargo, Kind.of(provider)),
        "waiting": Offer.objects.waiting().filter(**pairing(cargo, provider)).first(),
        "failed": failure(offered),
        "forms": {name: form.with_current_terms() for name, form in offered.items()},
    }
    return render(request, "deals/propose.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def offer(request: SignedIn, pk: int) -> HttpResponse:
    user, offer = request.user, sides.offer_for(request.user, pk)
    answers = {form.prefix: form(data_for(request, form), user, offer) for form in _ANSWERS}
    if done := carry_out(request, answers):
        return done
    offer = sides.offer_for(user, pk) if request.method == "POST" else offer
    mine = sides.open_to(user, offer.shipper_id, offer.partner_id)
    other = offer.maker if offer.receiver in mine else offer.recipient
    context = {
        "offer": offer,
        "cargo": offer.cargo,
        "provider": offer.provider,
        "other": other,
        "standing": standing.of([other.pk])[other.pk],
        "may_answer": offer.is_waiting and offer.receiver in mine,
        "may_withdraw": offer.is_waiting and offer.side in mine,
        "side": mine[0],
        "newest": Offer.objects.filter(**pairing(offer.cargo, offer.provider)).latest("pk"),
        "deal": Deal.objects.filter(offer=offer).first(),
        "timeline": timeline.of(offer, user),
        "forms": answers,
        "failed": failure(answers),
    }
    if offer.is_waiting:
        context["hint"] = pricing.hint(offer.cargo, offer.kind)
        try:
            context["proposal"] = proposals.look_at(offer.cargo, offer.provider, mine[0])
        except Refusal as refusal:
            context["obstacle"] = refusal.message
    return render(request, "deals/offer.html", context)


@require_POST
def dismiss(request: SignedIn, cargo_id: int, kind: str, pk: int) -> HttpResponse:
    cargo, provider = sides.pair_for(request.user, cargo_id, kind, pk)
    side = sides.acting(request.user, cargo.company_id, provider.company_id, request.POST.get("side"))
    undoing = "undo" in request.POST
    (dismissals.restore if undoing else dismissals.dismiss)(request.user, cargo, provider, side)
    if "HX-Request" in request.headers:
        if undoing:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(request, "deals/dismissed.html", {"side": side})
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return redirect(back)
    return redirect(cargo if side == Side.SHIPPER else provider)
