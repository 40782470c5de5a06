"""How a failure is shown: as JSON under the API, and otherwise as a message or an error page."""

import logging
import sys

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import DisallowedHost, PermissionDenied, RequestDataTooBig
from django.db import DataError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from frostlane.errors import InputError
from frostlane.web.accounts.access import speak_users_language
from frostlane.web.limits import too_large
from frostlane.web.outages import outage_behind
from frostlane.web.refusals import Refusal

log = logging.getLogger(__name__)


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def _outage(error: BaseException | None) -> Refusal | None:
    match outage_behind(error):
        case "storage_full":
            message = _("The server's disk is full, so this was not saved. Please tell the operator.")
            return Refusal("storage_full", message, 503, retry_after=60)
        case "database_busy":
            message = _("The database is too busy just now. Try again in a moment.")
            return Refusal("database_busy", message, 503, retry_after=1)
        case "database_unavailable":
            message = _("The database is not available. Try again in a minute.")
            return Refusal("database_unavailable", message, 503, retry_after=10)
    return None


def refusal_for(error: BaseException | None) -> Refusal | None:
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
        case RequestDataTooBig():
            return too_large(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        case OverflowError() | DataError():
            log.warning("A value out of range passed its field's own check.", exc_info=error)
            return Refusal("invalid", _("A number or date is out of range, or a text is too long."), 422)
    outage = _outage(error)
    if outage:
        log.error("%s: %s", outage.code, error)
    return outage


def _page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if refusal.status >= 500 or not hasattr(request, "user"):
        # The usual layout needs the database, and middleware that has not run.
        return HttpResponse(render_to_string("accounts/outage.html", {"refusal": refusal}), status=refusal.status)
    origin = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
        messages.error(request, refusal.message)
        return HttpResponseClientRefresh() if "HX-Request" in request.headers else HttpResponseRedirect(origin)
    return render(request, "accounts/error.html", {"refusal": refusal}, status=refusal.status)


def answer(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    response: HttpResponse
    if is_api(request) or request.path_info == "/healthz":
        body = {"code": refusal.code, "message": refusal.message, **refusal.details}
        response = JsonResponse(body, status=refusal.status, json_dumps_params={"ensure_ascii": False})
    else:
        response = _page(request, refusal)
    if "retry_after" in refusal.details:
        response["Retry-After"] = str(refusal.details["retry_after"])
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler for 400, 403 and 404."""
    speak_users_language(request)
    if isinstance(exception, DisallowedHost):
        message = _("This site does not answer to that address. Its operator can set the address in FROSTLANE_URL.")
    else:
        message = _("The request is malformed, or has too many fields.")
    return answer(request, refusal_for(exception) or Refusal("bad_request", message, 400))


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler for 500. It also gets what middleware raises, such as a session that cannot be read."""
    fault = Refusal("server_error", _("Something went wrong in Frostlane. The server's log has the details."), 500)
    return answer(request, refusal_for(sys.exception()) or fault)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("The form has expired, or your browser blocks cookies. Reload the page and try again.")
    return answer(request, Refusal("forbidden", message, 403))


def locked_out(request: HttpRequest, *attempt: object) -> HttpResponse:
    wait = int(settings.AXES_COOLOFF_TIME.total_seconds())
    message = _("Too many wrong passwords. Try again in %(minutes)s minutes.") % {"minutes": wait // 60}
    return answer(request, Refusal("locked_out", message, 429, retry_after=wait))
