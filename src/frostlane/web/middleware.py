"""What every request passes through."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from frostlane.web.failures import answer, is_api, refusal_for

Handler = Callable[[HttpRequest], HttpResponse]

_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(respond: Handler) -> Handler:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        return response

    return with_policy


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a signed-in user unless its view is `login_not_required`. The API checks tokens itself."""

    def process_view(self, request: HttpRequest, *view: Any, **more: Any) -> HttpResponseBase | None:
        return None if is_api(request) else super().process_view(request, *view, **more)


class AnswerRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = refusal_for(error)
        return answer(request, refusal) if refusal else None
