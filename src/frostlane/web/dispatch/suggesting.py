"""A listing's matches, as pages, the API and the worker all get them."""

from collections.abc import Iterable
from typing import Any

from django.db import connection

from frostlane.matching.board import Board
from frostlane.matching.results import Want
from frostlane.web.deals.models import Dismissal, Side
from frostlane.web.dispatch import live
from frostlane.web.dispatch.rows import WANTS
from frostlane.web.listings.models import KINDS, AnyListing

Key = tuple[str, int]
"""A listing's kind and primary key."""

_TABLE = Dismissal._meta.db_table
_COLUMNS = {Want.TRUCKS: "cargo_id", Want.STORES: "cargo_id", Want.LOADS: "truck_id", Want.STOCK: "store_id"}


def side_of(want: Want) -> Side:
    return Side.SHIPPER if want.of_shipper else Side.PARTNER


def board_for(kind: str, pk: int) -> tuple[Board, dict[Want, set[str]]]:
    """The board, and what this listing has dismissed. Few have dismissed anything, and the rest cost one query."""
    column = _COLUMNS[WANTS[kind][0]]
    board, has_any = live.follower().board_and(f"EXISTS (SELECT 1 FROM {_TABLE} WHERE {column} = %s)", pk)
    return board, {want: dismissed(want, pk, by=want) if has_any else set() for want in WANTS[kind]}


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
    """The listings that this one's side, or the other side, will not pair it with. Plain SQL, as it runs often."""
    own, other = _COLUMNS[want], _COLUMNS[want.opposite]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {other} FROM {_TABLE} WHERE {own} = %s AND side = %s", [pk, side_of(by).value])
        return {str(key) for (key,) in cursor.fetchall()}
