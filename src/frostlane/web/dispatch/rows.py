"""Putting the database's listings on a board."""

import gc
from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from frostlane.intake.collector import collector_paused
from frostlane.matching.board import Board
from frostlane.matching.results import Want
from frostlane.web.batches import batches
from frostlane.web.deals.models import Deal
from frostlane.web.listings.models import KINDS, AnyListing, Cargo, Location, Truck

KIND_THAT_WANTS = {Want.LOADS: "trucks", Want.STOCK: "stores", Want.TRUCKS: "cargo", Want.STORES: "cargo"}
WANTS = {kind: [want for want, wanting in KIND_THAT_WANTS.items() if wanting == kind] for kind in KINDS}

_LARGE_BOARD = 10_000
_MOST_LOCATIONS = 50_000

Locations = dict[int, Location]
"""The rows read so far, which never change. Few places recur in many listings."""


def load_all(board: Board, locations: Locations) -> None:
    """The collector is told to look at each new object once. Left alone, it would take a quarter of the time."""
    with collector_paused():
        for kind, model in KINDS.items():
            for keys in batches(sorted(model.objects.live().values_list("pk", flat=True))):
                _read(board, kind, keys, locations)
                gc.collect(generation=0)
    if sum(map(board.count, Want)) > _LARGE_BOARD:
        # Nor should it walk every listing later, in the middle of a request.
        gc.freeze()


def reload(board: Board, kind: str, keys: Collection[int], locations: Locations) -> None:
    """Read these listings again, and take down those that are no longer open.

    The other listings of the same trucks or rooms are read too, since a booking in one takes the others down.
    """
    if len(locations) > _MOST_LOCATIONS:
        locations.clear()
    twins: set[int] = set()
    for some in batches(sorted(keys)):
        if assets := _read(board, kind, some, locations):
            # Not `live()`: SQLite would then walk the index of all open listings.
            unexpired = KINDS[kind].objects.filter(asset__in=assets, expires_at__gt=timezone.now())
            twins.update(unexpired.values_list("pk", flat=True))
    for some in batches(sorted(twins.difference(keys))):
        _read(board, kind, some, locations)


def _read(board: Board, kind: str, keys: list[int], locations: Locations) -> set[str]:
    """Returns the trucks or rooms that these listings name."""
    rows = _rows(kind, keys)
    assets = {row.pk: row.asset for row in rows if kind != Cargo.kind and row.asset}
    if assets:
        taken = set(KINDS[kind].objects.filter(_booked_elsewhere(kind), pk__in=assets).values_list("pk", flat=True))
        rows = [row for row in rows if row.pk not in taken]
    set_places(rows, KINDS[kind].places, locations)
    if kind == Truck.kind:
        set_places([stop.cargo for row in rows for stop in row.stops.all()], Cargo.places, locations)
    values = {row.pk: row.to_domain() for row in rows}
    for want in WANTS[kind]:
        wanting = {row.pk: values[row.pk] for row in rows if _wants(row, want)}
        board.put(want, list(wanting.values()))
        for key in set(keys) - wanting.keys():
            board.remove(want, str(key))
    return set(assets.values())


def set_places(rows: list[Any], ends: tuple[str, ...], known: Locations) -> None:
    for end in ends:
        keys = [getattr(row, f"{end}_id") for row in rows]
        known |= Location.objects.in_bulk({key for key in keys if key and key not in known})
        for row, key in zip(rows, keys, strict=True):
            setattr(row, end, known.get(key))


def _rows(kind: str, keys: list[int]) -> list[Any]:
    """Without their places, which take longer to join than to look up."""
    # By key alone: with `closed_at` in the query, SQLite would walk the index of all open listings.
    rows: Any = KINDS[kind].objects.filter(pk__in=keys).order_by("pk")
    return list(rows.prefetch_related("stops__cargo") if kind == Truck.kind else rows.for_domain().select_related(None))


def _booked_elsewhere(kind: str) -> Exists:
    """Whether a deal is under way on one of a listing's `twins()`. A store's last day is inclusive."""
    column, or_equal = ("truck", "") if kind == Truck.kind else ("store", "e")
    twin = {
        f"{column}__asset": OuterRef("asset"),
        f"{column}__company": OuterRef("company"),
        f"{column}__available_from__lt{or_equal}": OuterRef("available_to"),
        f"{column}__available_to__gt{or_equal}": OuterRef("available_from"),
    }
    return Exists(Deal.objects.under_way().filter(**twin).exclude(**{column: OuterRef("pk")}))


def _wants(row: AnyListing, want: Want) -> bool:
    if isinstance(row, Cargo):
        return row.seeks_truck if want is Want.TRUCKS else row.seeks_store
    return row.is_live
