"""Pages that hold several forms, each sent by a button named `do`."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from frostlane.web.deals.forms import Action
from frostlane.web.refusals import Refusal


def data_for(request: HttpRequest, form: type[Action]) -> Any:
    return request.POST if request.POST.get("do") == form.prefix else None


def carry_out(request: HttpRequest, forms: Mapping[str, Action]) -> HttpResponse | None:
    """Saves the form that was sent and goes to what came of it. None means: show the page, with any errors."""
    if request.method != "POST":
        return None
    sent = forms.get(request.POST.get("do", ""))
    if sent is None:
        raise Refusal("invalid", _("The form was incomplete. Open the page again."), 422)
    result = sent.attempt()
    return redirect(result) if result else None


def failure(forms: Mapping[str, Action]) -> Action | None:
    return next((form for form in forms.values() if form.is_bound), None)
