"""The JSON API: each app's router, behind bearer tokens."""

import functools
import importlib.util
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.parser import Parser
from ninja.renderers import JSONRenderer
from ninja.security import HttpBearer

from frostlane.web import limits
from frostlane.web.accounts.models import ApiToken, User
from frostlane.web.bad_values import described
from frostlane.web.failures import answer, refusal_for
from frostlane.web.refusals import Refusal, invalid_fields

_DESCRIPTION = """Units are in the names: `_kg`, `_l`, `_m`, `_c` (°C), and `_fen` (a hundredth of a yuan).

Send `Authorization: Bearer TOKEN`, with a token from your settings page. Lists are paged with `limit` and `offset`.
A refusal has a stable `code`, and a `message` in the language of `Accept-Language` (`en` or `zh-Hans`)."""
_REFUSAL = {
    "type": "object",
    "required": ["code", "message"],
    "properties": {"code": {"type": "string", "example": "not_found"}, "message": {"type": "string"}},
}


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = ApiToken.objects.user_of(token.strip())
        if user:
            limits.count_request(request, user.pk)
            request.user = user
        return user


class CheckedJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return limits.read_json(request.body)


class ReadableJson(JSONRenderer):
    json_dumps_params = {"ensure_ascii": False}


class Api(NinjaAPI):
    @functools.cached_property
    def _described(self) -> OpenAPISchema:
        schema = super().get_openapi_schema()
        schema["components"]["schemas"]["Refusal"] = _REFUSAL
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
        for operations in schema["paths"].values():
            for operation in operations.values():
                operation["responses"]["default"] = {"description": "Refused", "content": content}
        return schema

    def get_openapi_schema(self, **where: Any) -> OpenAPISchema:
        """Built once, since anyone may ask for it."""
        return self._described


api = Api(
    title="Frostlane",
    version="1",
    description=_DESCRIPTION,
    urls_namespace="api",
    auth=Bearer(),
    parser=CheckedJson(),
    renderer=ReadableJson(),
    # Swagger's validator is a service on another site.
    docs=Swagger({"validatorUrl": None}),
)
for app in settings.FROSTLANE_APPS:
    if importlib.util.find_spec(module := f"frostlane.web.{app}.api"):
        api.add_router("", f"{module}.router")


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    def field(location: tuple[object, ...]) -> str:
        # ninja starts with where the value was, and for a body goes on to the name of the function's parameter.
        return ".".join(map(str, location[2 if location[0] == "body" else 1 :]))

    return answer(request, invalid_fields([(field(each["loc"]), described(each)) for each in error.errors]))


@api.exception_handler(AuthenticationError)
def unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return answer(request, Refusal("unauthorized", _("Send a valid token as Authorization: Bearer TOKEN."), 401))


@api.exception_handler(HttpError)
def bad_request(request: HttpRequest, error: HttpError) -> HttpResponse:
    # ninja wraps whatever the parser raises.
    cause = refusal_for(error.__cause__)
    return answer(request, cause or Refusal("bad_request", error.message, error.status_code))


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    raise error  # The middleware answers it as it does for pages.
