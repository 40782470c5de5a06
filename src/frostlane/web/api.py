"""The JSON API: each app's router, behind bearer tokens."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer

from frostlane.web.accounts.models import ApiToken, User
from frostlane.web.failures import answer
from frostlane.web.refusals import Refusal


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = ApiToken.objects.user_of(token)
        if user:
            request.user = user
        return user


api = NinjaAPI(title="Frostlane", version="1", urls_namespace="api", auth=Bearer())
for app in settings.FROSTLANE_APPS:
    api.add_router("", f"frostlane.web.{app}.api.router")


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    fields = [{"field": ".".join(map(str, each["loc"])), "message": each["msg"]} for each in error.errors]
    message = "; ".join(f"{each['field']}: {each['message']}" for each in fields)
    return answer(request, Refusal("invalid", message, 422, fields=fields))


@api.exception_handler(AuthenticationError)
def unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return answer(request, Refusal("unauthorized", _("Send a valid token as Authorization: Bearer TOKEN."), 401))


@api.exception_handler(HttpError)
def bad_request(request: HttpRequest, error: HttpError) -> HttpResponse:
    return answer(request, Refusal("bad_request", error.message, error.status_code))


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    raise error  # The middleware answers it as it does for pages.
