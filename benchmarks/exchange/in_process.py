"""Searches of the board with no server, beside a plain Python loop over the same rule."""

import gc
import random
import statistics
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from benchmarks.exchange.market import Market
from frostlane.freight.kernels.insertion import best_insertion
from frostlane.freight.kernels.layout import UNLIMITED
from frostlane.freight.packing import Atlas, Fleet, pack_cargo
from frostlane.matching import figures
from frostlane.matching.board import Board
from frostlane.matching.preference import Preference
from frostlane.matching.results import Want
from frostlane.web.dispatch.warmup import warm_up

SEARCHES = 500


def timed(name: str, work: Callable[[Any], object], subjects: Sequence[Any]) -> dict[str, Any]:
    times = []
    for subject in subjects:
        started = time.perf_counter()
        work(subject)
        times.append(1000 * (time.perf_counter() - started))
    return {"case": name, "median_ms": statistics.median(times), "p99_ms": sorted(times)[len(times) * 99 // 100]}


def fitted(market: Market, deals: int) -> Preference:
    degrees = {axis: pl.Series([getattr(place, axis) for place in market.places]) for axis in ("lat", "lon")}
    frame = market.deals(deals)
    ends = {f"{end}_{axis}": degrees[axis].gather(frame[end]) for end in ("origin", "destination") for axis in degrees}
    return Preference.fit(frame.with_columns(booked_at=pl.from_epoch("at").dt.replace_time_zone("UTC"), **ends))


def run(size: int, deals: int) -> list[dict[str, Any]]:
    warm_up()
    market = Market(datetime.now(UTC))
    cargo, trucks, stores = market.listings(size)
    board = Board(market.now)
    rows = [
        timed(f"Train on {deals:,} deals", lambda count: board.use(fitted(market, count)), [deals]),
        timed("Fill the board", board.add, [[*cargo, *trucks, *stores]]),
    ]
    gc.freeze()
    pick = random.Random(1)
    wanting = {
        Want.TRUCKS: ("trucks for a cargo", cargo),
        Want.LOADS: ("cargo for a truck", trucks),
        Want.STORES: ("stores for a cargo", [one for one in cargo if one.store_from]),
        Want.STOCK: ("cargo for a store", stores),
    }
    for want, (name, listings) in wanting.items():
        rows += _searches(board, want, name, [one.id for one in pick.choices(listings, k=SEARCHES)])
    rows.append(timed("Replace one truck", lambda truck: board.put(Want.LOADS, [truck]), pick.sample(trucks, 200)))
    return [*rows, _plain_loop(board, cargo[:5], trucks)]


def _searches(board: Board, want: Want, name: str, askers: list[str]) -> list[dict[str, Any]]:
    def with_reasons(asker: str) -> object:
        return figures.of_matches(board.matches(want, asker), board)

    return [
        timed(f"Top 20 {name}", lambda asker: board.matches(want, asker), askers),
        timed("  with their reasons in words", with_reasons, askers),
        timed("  10 near misses", lambda asker: board.near_misses(want, asker), askers[:100]),
    ]


def _plain_loop(board: Board, cargo: list[Any], trucks: list[Any]) -> dict[str, Any]:
    """The loop at its quickest: the compiled rule on trucks packed beforehand, and no ranking."""
    fleet = Fleet(Atlas(board.roads))
    fleet.put(range(len(trucks)), trucks, board.now)
    packed = pack_cargo(cargo, fleet.atlas)
    network, routes, fitting = fleet.atlas.network, fleet.routes, {}

    def loop(index: int) -> None:
        load = packed[index]
        fitting[index] = {
            truck.id
            for slot, truck in enumerate(trucks)
            if best_insertion(network, routes, slot, load, UNLIMITED, 0).found
        }

    row = timed("Python loop over the rule, trucks for a cargo", loop, range(len(cargo)))
    for index, one in enumerate(cargo):
        if fitting[index] != {match.listing.id for match in board.matches(Want.TRUCKS, one.id, n=len(trucks))}:
            raise AssertionError(f"The board and the loop disagree on cargo {one.id}.")
    return row
