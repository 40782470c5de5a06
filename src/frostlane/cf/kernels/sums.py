"""Sums over co-rated pairs: one row of a matrix against all the rows of another, which is given transposed.

Every sum runs over the row's entries in their order, so its bits do not depend on how the rows were cut into blocks.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, inlined, loop, span
from frostlane.cf.kernels.vectors import add_quadratics, prefetch

COUNT, XY, XX, YY, X, Y, LISTED = range(7)
LANES = 8
_CACHE_LINE = 64

# From this share of filled cells on, adding a whole line in vector registers beats scattering its entries.
_DENSE_SHARE = 0.25
# How many lines ahead of the sums their entries are fetched.
LEAD = 4
# Below this many ratings the whole matrix stays in the processor's cache.
CACHED_RATINGS = 4_000_000


class Lines(NamedTuple):
    """A sparse matrix whose fullest rows are also kept dense. That at most quadruples their size."""

    rows: Rows
    dense_places: Array
    """Each row's place in `dense`, or -1."""
    dense: Array

    @classmethod
    def of(cls, rows: Rows, *, densify: bool = True) -> Lines:
        if densify and rows.values.dtype == np.float64 and _fit_single_precision(rows.values):
            # Stars and likes lose nothing by this, and the sums are bound by how fast they can be read.
            rows = rows.with_values(rows.values.astype(np.float32))
        full = np.flatnonzero((rows.lengths() >= _DENSE_SHARE * rows.width) & densify)
        places = np.full(rows.height, -1, np.int32)
        places[full] = np.arange(len(full))
        dense = np.zeros((len(full), rows.width), rows.values.dtype)
        _fill_dense(rows, full, dense)
        return cls(rows, places, dense)


@loop
def _fit_single_precision(values: Array) -> bool:
    for value in values:  # noqa: SIM110
        if np.float32(value) != value:
            return False
    return True


@loop
def _fill_dense(rows: Rows, full: Array, dense: Array) -> None:
    for place in range(len(full)):
        line = dense[place]
        for entry in entries_of(rows, full[place]):
            line[rows.columns[entry]] = rows.values[entry]


@kernel(inline="always")
def fetch_line(queries: Rows, row: int, entry: Any, against: Rows) -> None:
    """Start to load the line that a later entry names. The processor cannot guess which, and would wait for it."""
    shared = queries.columns[min(np.int64(entry) + LEAD, queries.starts[row + 1] - 1)]
    first = against.starts[shared]
    for match in range(first, min(first + 128, against.starts[shared + 1]), 16):
        prefetch(against.columns, match)
        prefetch(against.values, match)


@inlined
def _add_dense_lead(queries: Rows, row: int, lines: Lines, totals: Array) -> int:
    """Add a row's lines four at a time, in their order, for as long as all four are dense. Returns where it stopped."""
    columns, places, at = queries.columns, lines.dense_places, queries.starts[row]
    while len(lines.dense) and at + 4 <= queries.starts[row + 1]:
        a, b, c, d = places[columns[at]], places[columns[at + 1]], places[columns[at + 2]], places[columns[at + 3]]
        if min(a, b, c, d) < 0:
            break
        w, x = np.float64(queries.values[at]), np.float64(queries.values[at + 1])
        y, z = np.float64(queries.values[at + 2]), np.float64(queries.values[at + 3])
        p, q, r, s = lines.dense[a], lines.dense[b], lines.dense[c], lines.dense[d]
        for other in span(0, len(p)):
            totals[other] = totals[other] + w * p[other] + x * q[other] + y * r[other] + z * s[other]
        at += 4
    return int(at)


@inlined
def add_products(queries: Rows, row: int, lines: Lines, totals: Array, uncached: bool) -> int:
    """Add Σxy to `totals`. Returns at least the number of products. `uncached` lines are fetched ahead."""
    against, rest = lines.rows, _add_dense_lead(queries, row, lines, totals)
    work = int(rest - queries.starts[row]) * against.width
    for entry in span(rest, queries.starts[row + 1]):
        if uncached:
            fetch_line(queries, row, entry, against)
        shared, x = queries.columns[entry], np.float64(queries.values[entry])
        work += against.starts[shared + 1] - against.starts[shared]
        if x == 0:
            continue
        place = lines.dense_places[shared] if len(lines.dense) else -1
        if place >= 0:
            for other in span(0, against.width):
                totals[other] += x * lines.dense[np.uint64(place), other]
        else:
            for match in entries_of(against, shared):
                totals[against.columns[match]] += x * against.values[match]
    return work


def aligned_zeros(shape: int | tuple[int, int], dtype: DTypeLike = np.float64) -> Array:
    """They start on a cache line, so that no vector of them lies across two."""
    count = shape if isinstance(shape, int) else shape[0] * shape[1]
    spacious = np.zeros(count * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, spacious, -spacious.ctypes.data % _CACHE_LINE)


def blank_moments(width: int) -> Array:
    """The sums of each pair fill one cache line."""
    return aligned_zeros(width * LANES)


@loop
def add_moments(queries: Rows, row: int, against: Rows, moments: Array) -> int:
    """Add the six sums of each pair to `moments`, in one vector operation. Returns the number of pairs."""
    work = 0
    for entry in entries_of(queries, row):
        if len(against.values) > CACHED_RATINGS:
            fetch_line(queries, row, entry, against)
        shared, x = queries.columns[entry], queries.values[entry]
        work += against.starts[shared + 1] - against.starts[shared]
        constant = (1.0, 0.0, x * x, 0.0, x, 0.0, 0.0, 0.0)
        linear = (0.0, x, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0)
        square = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
        for match in entries_of(against, shared):
            add_quadratics(moments, against.columns[match] * LANES, against.values[match], constant, linear, square)
    return work
