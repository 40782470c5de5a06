"""Pages for a company's fleet and cold rooms."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.turns import turn_of
from frostlane.web.listings import assets
from frostlane.web.listings.forms import RoomForm, VehicleForm
from frostlane.web.listings.forms.stores import room_texts
from frostlane.web.listings.forms.trucks import body_texts
from frostlane.web.listings.forms.typed import place_text
from frostlane.web.listings.models import Room, Vehicle


@require_safe
def overview(request: SignedIn) -> HttpResponse:
    company = assets.own_company(request.user)
    context = {"vehicles": company.vehicles.select_related("home"), "rooms": company.rooms.select_related("location")}
    return render(request, "listings/assets.html", context)


def change(request: SignedIn, what: str, pk: int | None = None) -> HttpResponse:
    company = assets.own_company(request.user)
    old = get_object_or_404(getattr(company, what), pk=pk) if pk else None
    form = (VehicleForm if what == "vehicles" else RoomForm)(
        request.POST or None, request.user, company, initial=_texts(old)
    )
    if old:
        # The plate or name is what ties its listings together, so it stays.
        form.fields["plate" if what == "vehicles" else "room"].disabled = True
    if form.is_valid():
        with turn_of(company):
            assets.keep(company, form.terms, form.cleaned_data.get("room", ""))
        messages.success(request, _("Saved. Listings that are already on the board keep their own terms."))
        return redirect("listings:assets")
    return render(request, "listings/form.html", {"form": form, "kind": what})


@require_POST
def remove(request: SignedIn, what: str, pk: int) -> HttpResponse:
    assets.forget(request.user, what, pk)
    return redirect("listings:assets")


def _texts(kept: Vehicle | Room | None) -> dict[str, Any]:
    if isinstance(kept, Vehicle):
        return body_texts(kept) | {"home": place_text(kept.home.to_domain() if kept.home else None)}
    return room_texts(kept) | {"room": kept.name} if kept else {}
