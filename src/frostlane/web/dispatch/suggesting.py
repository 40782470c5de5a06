"""A listing's matches, as pages, the API and the worker all get them."""

from collections.abc import Iterable
from typing import Any

from django.db import connection

from frostlane.matching.board import Board
from frostlane.matching.results import Match, NearMiss, Want
from frostlane.web.deals.models import Dismissal, Side
from frostlane.web.listings.models import KINDS, AnyListing

Key = tuple[str, int]
"""A listing's kind and primary key."""

_COLUMNS = {Want.TRUCKS: "cargo_id", Want.STORES: "cargo_id", Want.LOADS: "truck_id", Want.STOCK: "store_id"}


def side_of(want: Want) -> Side:
    return Side.SHIPPER if want.of_shipper else Side.PARTNER


def matches(board: Board, want: Want, pk: int, n: int) -> list[Match]:
    return board.matches(want, str(pk), n, dismissed(want, pk, by=want)) if board.get(want, str(pk)) else []


def near_misses(board: Board, want: Want, pk: int, n: int = 10) -> list[NearMiss]:
    return board.near_misses(want, str(pk), n, dismissed(want, pk, by=want)) if board.get(want, str(pk)) else []


def fetch(keys: Iterable[Key]) -> dict[Key, AnyListing]:
    """The rows to show, in one query for each kind."""
    wanted = set(keys)
    found: dict[Key, Any] = {}
    for kind, model in KINDS.items():
        if pks := [pk for its_kind, pk in wanted if its_kind == kind]:
            rows = model.objects.filter(pk__in=pks).select_related("company", *model.places)
            found |= {(kind, row.pk): row for row in rows}
    return found


def dismissed(want: Want, pk: int, *, by: Want) -> set[str]:
    """The listings that this one's side, or the other side, will not pair it with. Plain SQL: every search runs it."""
    own, other, table = _COLUMNS[want], _COLUMNS[want.opposite], Dismissal._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {other} FROM {table} WHERE {own} = %s AND side = %s", [pk, side_of(by).value])
        return {str(key) for (key,) in cursor.fetchall()}
