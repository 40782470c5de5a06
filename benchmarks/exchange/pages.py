"""How long each page takes to render on the large market, and in how many queries."""

from typing import Any
from urllib.parse import quote, unquote

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.exchange.in_process import timed
from benchmarks.exchange.market import CARRIERS, SHIPPERS
from frostlane.web.accounts.models import User
from frostlane.web.dispatch import live
from frostlane.web.dispatch.warmup import warm_up
from frostlane.web.listings.models import KINDS

REPEATS = 7
USERS = {"cargo": "user1", "trucks": f"user{SHIPPERS + 1}", "stores": f"user{SHIPPERS + CARRIERS + 1}"}
PAGES = (
    "dispatch:home", "dispatch:inbox", "dispatch:lanes", "deals:list", "plans:list", "imports:upload",
    "insights:dashboard", "insights:partners",
)  # fmt: skip
BOARD_QUERIES = (
    "", f"?near={quote('郑州')}", "?sort=price", "?sort=time", "?sort=size&temp=-30~30", "?q=absent", "?mine=true",
    "new/",
)  # fmt: skip


def _addresses() -> list[tuple[str, str]]:
    found = [(user, reverse(name)) for user in (USERS["cargo"], "dispatcher") for name in PAGES]
    found += [
        (USERS["trucks"], "/"),
        (USERS["trucks"], reverse("listings:assets")),
        (USERS["stores"], "/"),
        ("dispatcher", reverse("insights:recommender")),
    ]
    for kind, user in USERS.items():
        own = KINDS[kind].objects.live().filter(company=User.objects.get(username=user).company).first()
        board = reverse("listings:board", args=[kind])
        paths = [board + query for query in BOARD_QUERIES]
        found += [(user, path) for path in [*paths, *([own.get_absolute_url()] if own else [])]]
    return [*found, (USERS["cargo"], reverse("deals:company", args=[SHIPPERS + 1]))]


def run() -> list[dict[str, Any]]:
    warm_up()
    rows = [timed("Read the board at start", lambda _: live.current(), [None])]
    client = Client(headers={"host": "127.0.0.1"})
    for user, address in _addresses():
        client.force_login(User.objects.get(username=user))
        path = client.get(address, follow=True).wsgi_request.get_full_path()
        with CaptureQueriesContext(connection) as queries:
            status = client.get(path).status_code
        counted = {"user": user, "status": status, "queries": len(queries)}
        rows.append(timed(unquote(path), client.get, [path] * REPEATS) | counted)
    return rows
