"""Sums over co-rated pairs: one row of a matrix against all the rows of another, which is given transposed.

Every sum runs over the row's entries in their order, so its bits do not depend on how the rows were cut into blocks.
"""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, span

COUNT, XY, XX, YY, X, Y = range(6)

# From this share of filled cells on, adding a whole line in vector registers beats scattering its entries.
_DENSE_SHARE = 0.25


class Lines(NamedTuple):
    """A sparse matrix whose fullest rows are also kept dense. That at most quadruples their size."""

    rows: Rows
    dense_places: Array
    """Each row's place in `dense`, or -1."""
    dense: Array

    @classmethod
    def of(cls, rows: Rows, *, densify: bool = True) -> "Lines":
        full = np.flatnonzero((rows.lengths() >= _DENSE_SHARE * rows.width) & densify)
        places = np.full(rows.height, -1, np.int32)
        places[full] = np.arange(len(full))
        dense = np.zeros((len(full), rows.width), rows.values.dtype)
        _fill_dense(rows, full, dense)
        return cls(rows, places, dense)


@kernel
def _fill_dense(rows: Rows, full: Array, dense: Array) -> None:
    for place in range(len(full)):
        line = dense[place]
        for entry in entries_of(rows, full[place]):
            line[rows.columns[entry]] = rows.values[entry]


@kernel
def add_products(queries: Rows, row: int, lines: Lines, totals: Array) -> int:
    """Add Σxy to `totals`. Returns the number of products."""
    against, work = lines.rows, 0
    for entry in entries_of(queries, row):
        shared, x = queries.columns[entry], np.float64(queries.values[entry])
        work += against.starts[shared + 1] - against.starts[shared]
        if x == 0:
            continue
        place = lines.dense_places[shared]
        if place >= 0:
            for other in span(0, against.width):
                totals[other] += x * lines.dense[np.uint64(place), other]
        else:
            for match in entries_of(against, shared):
                totals[against.columns[match]] += x * against.values[match]
    return work


@kernel
def add_moments(queries: Rows, row: int, against: Rows, moments: Array, reached: Array) -> int:
    """Add the six sums of each pair to `moments`, which is flat. Lists the rows `reached`, and returns how many."""
    count = np.uint64(0)
    for entry in entries_of(queries, row):
        x = queries.values[entry]
        for match in entries_of(against, queries.columns[entry]):
            other, y = against.columns[match], against.values[match]
            at = np.int64(other) * 6
            reached[count] = other
            count += np.uint64(moments[at + COUNT] == 0)
            moments[at + COUNT] += 1.0
            moments[at + XY] += x * y
            moments[at + XX] += x * x
            moments[at + YY] += y * y
            moments[at + X] += x
            moments[at + Y] += y
    return int(count)


@kernel
def add_differences(queries: Rows, row: int, against: Rows, sums: Array) -> None:
    """Add n to the real parts of `sums` and Σ(x - y) to the imaginary ones, so that both share a cache line."""
    for entry in entries_of(queries, row):
        x = queries.values[entry]
        for match in entries_of(against, queries.columns[entry]):
            sums[against.columns[match]] += complex(1.0, x - against.values[match])
