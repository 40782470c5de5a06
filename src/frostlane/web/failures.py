"""How a refusal is shown: as JSON under the API, and otherwise as a message or an error page."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from frostlane.errors import InputError
from frostlane.web.refusals import Refusal


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def refusal_for(error: Exception) -> Refusal | None:
    """What to tell the user about an exception, or None if it is a fault in Frostlane."""
    match error:
        case Refusal():
            return error
        case InputError():
            return Refusal("invalid", error.text, 422)
        case Http404():
            return Refusal("not_found", _("There is nothing here, or it belongs to another company."), 404)
        case PermissionDenied():
            return Refusal("forbidden", _("Your account may not do this."), 403)
    return None


def answer(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if is_api(request):
        body = {"code": refusal.code, "message": refusal.message, **refusal.details}
        return JsonResponse(body, status=refusal.status, json_dumps_params={"ensure_ascii": False})
    if request.method == "POST" and refusal.status != 404:
        origin = request.headers.get("Referer", "")
        if url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, refusal.message)
            return HttpResponseClientRefresh() if "HX-Request" in request.headers else HttpResponseRedirect(origin)
    return render(request, "accounts/error.html", {"refusal": refusal}, status=refusal.status)
