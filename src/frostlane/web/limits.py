"""Limits on the size, content and rate of requests. docs/api.md states them."""

import json
import math
import re
import threading
import time
from collections import Counter
from collections.abc import Hashable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest

from frostlane.text import Text
from frostlane.web.refusals import Refusal

MEGABYTE = 1 << 20
UPLOAD_BYTES = 32 * MEGABYTE
JSON_DEPTH = 32
_LARGEST_NUMBER = 10**15
# PostgreSQL cannot store NUL, and no database can store half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Rate:
    """At most `count` in each period, for each caller. Each web process counts for itself, so it costs no query."""

    def __init__(self, count: int, seconds: int) -> None:
        self.count, self.seconds = count, seconds
        self._period = 0.0
        self._spent: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def spend(self, caller: Hashable) -> None:
        if not settings.RATE_LIMITS:
            return
        period, elapsed = divmod(time.monotonic(), self.seconds)
        with self._lock:
            if period != self._period:
                self._period, self._spent = period, Counter()
            self._spent[caller] += 1
            allowed = self._spent[caller] <= self.count
        if not allowed:
            wait = math.ceil(self.seconds - elapsed)
            message = Text("Too many requests. Try again in %(seconds)s seconds.", seconds=wait)
            raise Refusal("rate_limited", message, 429, retry_after=wait)


READS = Rate(30_000, 60)
WRITES = Rate(6_000, 60)
# These hash a password or send mail for someone unknown.
ANONYMOUS_WRITES = Rate(120, 60)
SIGN_UPS = Rate(100, 3600)
PASSWORD_CHECKS = Rate(20, 60)
MAILS_TO_ONE_ADDRESS = Rate(5, 3600)


def address_of(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR"))


def count_request(request: HttpRequest, user_id: int | None) -> None:
    if request.method in ("GET", "HEAD", "OPTIONS"):
        READS.spend(user_id or address_of(request))
    elif user_id:
        WRITES.spend(user_id)
    else:
        ANONYMOUS_WRITES.spend(address_of(request))


def too_large(limit: int) -> Refusal:
    return Refusal("too_large", Text("The request is larger than %(size)s MB.", size=limit // MEGABYTE), 413)


def _check_text(text: str) -> None:
    if _UNSTORABLE.search(text):
        raise Refusal("invalid", Text("The text holds a character that cannot be stored, such as NUL."), 422)


def _check_size(request: HttpRequest) -> None:
    length = request.META.get("CONTENT_LENGTH") or ""
    if not length and "HTTP_TRANSFER_ENCODING" in request.META:
        # Django would read such a body as empty.
        raise Refusal("length_required", Text("Send the request with a Content-Length header."), 411)
    limit = UPLOAD_BYTES if request.content_type == "multipart/form-data" else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if length.isdecimal() and int(length) > limit:
        raise too_large(limit)


def check_request(request: HttpRequest, path_values: dict[str, Any]) -> None:
    """Refuse here what no view could use, so that none has to think of it."""
    _check_size(request)
    if any(isinstance(value, int) and value > _LARGEST_NUMBER for value in path_values.values()):
        raise Http404
    _check_text(request.path_info)
    for parameters in (request.GET, request.POST):
        for name, values in parameters.lists():
            _check_text("".join([name, *values]))


def _check_json(value: object, depth: int) -> None:
    if isinstance(value, str):
        _check_text(value)
    elif isinstance(value, int | float):
        if not abs(value) <= _LARGEST_NUMBER:
            raise Refusal("invalid", Text("A number in the request is too large, or is not a number."), 422)
    elif isinstance(value, dict | list):
        if depth > JSON_DEPTH:
            raise _too_deep()
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_json(part, depth + 1)


def _too_deep() -> Refusal:
    return Refusal("invalid", Text("The JSON is nested more than %(depth)s levels deep.", depth=JSON_DEPTH), 422)


def read_json(body: bytes) -> Any:
    try:
        value = json.loads(body)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise Refusal("bad_request", Text("The body is not JSON: %(cause)s", cause=str(error)), 400) from None
    if not isinstance(value, dict | list):
        raise Refusal("invalid", Text("The body must be a JSON object."), 422)
    _check_json(value, 1)
    return value
