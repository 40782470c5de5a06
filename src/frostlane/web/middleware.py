"""What every request passes through."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import resolve_url
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from frostlane.web import limits
from frostlane.web.accounts.access import speak_users_language
from frostlane.web.failures import answer, is_api, refusal_for
from frostlane.web.refusals import Refusal

View = Callable[..., HttpResponseBase]

_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class SafeHeaders(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", _POLICY)
        # Pages are one company's business: no proxy may keep them. Unlike no-store, this lets Back keep a form.
        response.setdefault("Cache-Control", "private, no-cache")
        return response


class Guard(MiddlewareMixin):
    """Checks a request against the limits before anything reads its body, and answers what a view refuses."""

    def process_view(self, request: HttpRequest, view: View, args: Any, kwargs: dict[str, Any]) -> HttpResponse | None:
        try:
            if not is_api(request):
                speak_users_language(request)
                limits.count_request(request, request.user.pk)
            limits.check_request(request, kwargs)
        except Exception as error:
            if response := self.process_exception(request, error):
                return response
            raise
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = refusal_for(error)
        return answer(request, refusal) if refusal else None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code != 405:
            return response
        explained = answer(request, Refusal("method_not_allowed", _("This address cannot be used that way."), 405))
        explained["Allow"] = response["Allow"]
        return explained


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a signed-in user unless its view is `login_not_required`. The API checks tokens itself."""

    def process_view(self, request: HttpRequest, *view: Any, **more: Any) -> HttpResponseBase | None:
        redirect = None if is_api(request) else super().process_view(request, *view, **more)
        if redirect and "HX-Request" in request.headers:
            # Otherwise the sign-in page would be drawn inside the panel that asked.
            return HttpResponseClientRedirect(resolve_url(settings.LOGIN_URL))
        return redirect
