"""Sums over co-rated pairs: one row of a matrix against all the rows of another, which is given transposed.

Every sum runs over the row's entries in their order, so its bits do not depend on how the rows were cut into blocks.
"""

from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.rows import Array, Rows, entries_of, loop, span
from frostlane.cf.kernels.vectors import add_quadratics

COUNT, XY, XX, YY, X, Y, LISTED = range(7)
LANES = 8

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


@loop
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


def blank_moments(width: int) -> Array:
    """Zeros in which the sums of each pair fill one cache line."""
    spacious = np.zeros((width + 1) * LANES)
    first = -spacious.ctypes.data % (LANES * 8) // 8
    return spacious[first : first + width * LANES]


@loop
def add_moments(queries: Rows, row: int, against: Rows, moments: Array) -> int:
    """Add the six sums of each pair to `moments`, in one vector operation. Returns the number of pairs."""
    work = 0
    for entry in entries_of(queries, row):
        shared, x = queries.columns[entry], queries.values[entry]
        work += against.starts[shared + 1] - against.starts[shared]
        constant = (1.0, 0.0, x * x, 0.0, x, 0.0, 0.0, 0.0)
        linear = (0.0, x, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0)
        square = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
        for match in entries_of(against, shared):
            add_quadratics(moments, against.columns[match] * LANES, against.values[match], constant, linear, square)
    return work


@loop
def add_differences(queries: Rows, row: int, against: Rows, sums: Array) -> None:
    """Add n to the real parts of `sums` and Σ(x - y) to the imaginary ones, so that both share a cache line."""
    for entry in entries_of(queries, row):
        x = queries.values[entry]
        for match in entries_of(against, queries.columns[entry]):
            sums[against.columns[match]] += complex(1.0, x - against.values[match])
