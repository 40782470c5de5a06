"""Every row's nearest neighbours at once, for rows of which most pairs share something.

Each pair is summed only once, in the order of its columns, so the result has the bits of a search row by row.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.blocks import cuts
from frostlane.cf.kernels.bands import BAND, BYTE_BAND
from frostlane.cf.kernels.neighbours import COSINE, Formula, Queries
from frostlane.cf.kernels.panels import (
    BATCH,
    Ranked,
    Share,
    Strips,
    compare_with_bands,
    compare_with_lines,
    fill_bytes,
    settle,
)
from frostlane.cf.kernels.pools import Pools, pour
from frostlane.cf.kernels.rows import Array, Rows, starts_of
from frostlane.cf.kernels.select import in_stretches
from frostlane.cf.kernels.sums import Lines, aligned_zeros

PANEL_ROWS = 1024
# Each thread lays out the bands for itself, and needs enough rows of its own to repay that.
_ENTRIES_FOR_A_SHARE = 15_000
# A row that is filled this far is quicker to compare with in a band, of so many lanes, than by its entries.
_LEAST_FILL = {BAND: 0.05, BYTE_BAND: 0.005}
# A band's strip is to stay in the second-level cache, but not at the price of fewer entries in a row than this.
_STRIP_BYTES = 1 << 19
_LEAST_STRIP_ENTRIES = 16
# What panels cost beyond a search row by row, in products: to start at all, and for each neighbour that is kept.
_PRODUCTS_TO_START = 4_000_000
_PRODUCTS_TO_KEEP = 80

Panel = tuple[int, int, Callable[[Share], None]]
"""The ranks that it starts and stops at, and what compares it with a share of the rows."""


def panels_pay(turned: Rows, formula: Formula, k: int) -> bool:
    """For the rows that are the columns of `turned`.

    Only Σxy has the same bits from either side, so measures that need more sums cannot share a pair.
    """
    height, k = turned.width, min(k, turned.width)
    if formula.needs_moments or 4 * k > PANEL_ROWS:
        return False
    return bool(np.square(turned.lengths()).sum() >= _PRODUCTS_TO_START + _PRODUCTS_TO_KEEP * k * height + height**2)


def nearest_in_panels(queries: Queries, formula: Formula, k: int, panel_rows: int = PANEL_ROWS) -> Rows:
    """Each thread keeps the pools of its own rows, and has its own for the panel's, so none waits for another."""
    height, threads = queries.rows.height, min(thread_count(), 1 + len(queries.rows.values) // _ENTRIES_FOR_A_SHARE)
    positions = np.argsort(-queries.rows.lengths(), kind="stable").astype(np.uint32)
    each, width = -(-height // threads), min(panel_rows, height)
    own, met = (Pools.blank(threads * count, int(min(k, height))) for count in (each, width))
    parts = zip(own.split(threads), met.split(threads), strict=True)
    shares = [Share(number, threads, *part) for number, part in enumerate(parts)]
    pools = np.arange(height) % threads * each + np.arange(height) // threads
    for start, stop, compare in _panels(queries.rows, Ranked(positions, queries.sizes[positions], formula), width):
        for share in shares:
            share.met.counts[:], share.met.bounds[: stop - start] = 0, own.bounds[pools[start:stop]]
        in_threads(compare, shares)
        in_threads(partial(settle, start, stop, met), shares)
    by_row = np.empty_like(pools)
    by_row[positions] = pools
    return _as_rows(own, by_row)


def _as_rows(pools: Pools, by_row: Array) -> Rows:
    counts = pools.counts[by_row]
    found = Rows.blank(len(counts), int(counts.sum()), len(counts))._replace(starts=starts_of(counts))
    in_threads(lambda cut: pour(pools, by_row[slice(*cut)], cut[0], found), cuts(16 * counts))
    return found


def _panels(rows: Rows, ranked: Ranked, width: int) -> Iterator[Panel]:
    values, sizes = _narrowed(rows, ranked)
    lanes = BYTE_BAND if values.dtype == np.uint8 else BAND
    filled = int(np.count_nonzero(rows.lengths() >= _LEAST_FILL[lanes] * rows.width))
    filled = min(rows.height, -(-filled // lanes) * lanes)
    if filled:
        spans = list(pairwise([*range(0, filled, width), filled]))
        yield from _in_bands(rows.with_values(values), ranked._replace(sizes=sizes), lanes, spans)
    yield from _in_lines(rows, ranked, list(pairwise([*range(filled, rows.height, width), rows.height])))


def _in_bands(rows: Rows, ranked: Ranked, lanes: int, spans: list[tuple[int, int]]) -> Iterator[Panel]:
    to_fit = -(-rows.width * lanes * rows.values.itemsize // _STRIP_BYTES)
    count = max(1, min(to_fit, len(rows.values) // (rows.height * _LEAST_STRIP_ENTRIES)))
    columns = -(-rows.width // count)
    ends, _ = rows.locate(np.tile(ranked.positions, count + 1), np.repeat(np.arange(count + 1) * columns, rows.height))
    run = (2**16 - 1) // int(rows.values.max(initial=1)) ** 2 if lanes == BYTE_BAND else columns
    strips = Strips(rows.columns, rows.values, ends.reshape(count + 1, -1), run)

    def compare(start: int, stop: int, share: Share) -> None:
        dense = aligned_zeros((columns, lanes), rows.values.dtype)
        sums = aligned_zeros((len(share.own.counts), lanes), np.int32 if lanes == BYTE_BAND else np.float64)
        lines = aligned_zeros((BATCH, in_stretches(lanes)), np.float32)
        compare_with_bands(strips, ranked, start, stop, dense, sums, lines, share)

    return ((*span, partial(compare, *span)) for span in spans)


def _in_lines(rows: Rows, ranked: Ranked, spans: list[tuple[int, int]]) -> Iterator[Panel]:
    def turned(span: tuple[int, int]) -> Lines:
        return Lines.of(rows.take(ranked.positions[slice(*span)]).transposed())

    def compare(start: int, panel: Lines, share: Share) -> None:
        sums, lines = aligned_zeros(panel.rows.width), aligned_zeros((1, in_stretches(panel.rows.width)), np.float32)
        compare_with_lines(rows, ranked, start, panel, sums, lines, share)

    for first in range(0, len(spans), thread_count()):
        some = spans[first : first + thread_count()]
        for (start, stop), panel in zip(some, in_threads(turned, some), strict=True):
            yield start, stop, partial(compare, start, panel)


def _narrowed(rows: Rows, ranked: Ranked) -> tuple[Array, Array]:
    """The values as bytes, if that loses nothing and their sums fit 32 bits, and the sizes that go with them.

    Half stars are doubled, which changes no bit of a cosine.
    """
    whole, longest = np.empty(len(rows.values), np.uint8), int(rows.lengths().max())
    for scale in (1.0, 2.0) if ranked.formula.code == COSINE else (1.0,):
        if fill_bytes(rows.values, scale, whole) and int(whole.max(initial=0)) ** 2 * longest < 2**31:
            return whole, ranked.sizes / scale
    return rows.values, ranked.sizes
