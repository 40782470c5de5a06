"""Similarities from sums, and each row's nearest neighbours among a block of other rows."""

from typing import Any, NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, inlined, loop, signed, span
from frostlane.cf.kernels.select import EXACTLY, Picks, cut_down, in_stretches, keep_best, pick_from_line
from frostlane.cf.kernels.sums import (
    CACHED_RATINGS,
    COUNT,
    LANES,
    LISTED,
    XX,
    XY,
    YY,
    Lines,
    X,
    Y,
    add_moments,
    add_products,
    aligned_zeros,
    blank_moments,
)

COSINE, JACCARD, LOG_LIKELIHOOD, PEARSON, CORATED, BASELINE_PEARSON, MSD, EUCLIDEAN = range(8)

# What is left of a sum that should be zero is rounding, and must not make a neighbour.
_ROUNDING = 1e-12


class Formula(NamedTuple):
    code: int
    shrinkage: float
    min_overlap: int
    least: float
    """The lowest similarity that makes a neighbour. Zero never does."""
    population: float
    """How many columns hold any rating."""

    @property
    def needs_moments(self) -> bool:
        """Otherwise Σxy is enough."""
        return self.code > LOG_LIKELIHOOD or (self.code == COSINE and (self.shrinkage > 0 or self.min_overlap > 1))


class Queries(NamedTuple):
    rows: Rows
    sizes: Array
    """For a cosine, one over each row's norm; for the measures on sets, its length."""
    selves: Array
    """Where each row is among the others, or -1. No row is its own neighbour."""


class Others(NamedTuple):
    lines: Lines
    """The rows to compare with, transposed."""
    sizes: Array


class Workspace(NamedTuple):
    """One thread's room. `sums` is all zero between rows."""

    sums: Array
    touched: Array
    """Those of the sums that a row reached, if they are few."""
    sizes: Array
    """Of the others that those belong to."""
    line: Array
    picks: Picks

    @classmethod
    def of_size(cls, width: int, formula: Formula) -> Workspace:
        return cls(
            blank_moments(width) if formula.needs_moments else aligned_zeros(width),
            np.empty(width // 2),
            np.empty(width // 2),
            np.empty(in_stretches(width), np.float32),
            Picks.of_size(width),
        )


@loop
def _deviance(observed: float, row_total: float, column_total: float, total: float) -> float:
    return observed * np.log(observed * total / (row_total * column_total)) if observed > 0 else 0.0


@loop
def _of_sets(formula: Formula, n: float, size: float, other_size: float) -> float:
    if n < formula.min_overlap:
        return np.nan
    if formula.code == JACCARD:
        similarity = n / (size + other_size - n)
    else:
        a, b, total = min(size, other_size), max(size, other_size), formula.population
        g = 2 * (
            _deviance(n, a, b, total)
            + _deviance(a - n, a, total - b, total)
            + _deviance(b - n, total - a, b, total)
            + _deviance(total - a - b + n, total - a, total - b, total)
        )
        similarity = 1 - 1 / (1 + max(g, 0.0))
    return similarity * (n / (n + formula.shrinkage))


@kernel(inline="always")
def _cosine(product: float, size: float, other_size: float) -> float:
    # Bracketed so that a against b has the bits of b against a.
    return product * (size * other_size)


@loop
def of_product(formula: Formula, product: float, size: float, other_size: float) -> float:
    if formula.code == COSINE:
        return _cosine(product, size, other_size)
    return _of_sets(formula, product, size, other_size)


@loop
def of_moments(formula: Formula, moments: Array, other: Any, size: float, other_size: float) -> float:
    at, code = other * LANES, formula.code
    n, xy, xx, yy = moments[at + COUNT], moments[at + XY], moments[at + XX], moments[at + YY]
    if n < formula.min_overlap:
        return np.nan
    if code == COSINE:
        similarity = _cosine(xy, size, other_size)
    elif code == PEARSON:
        x, y = moments[at + X], moments[at + Y]
        spread_x, spread_y = n * xx - x * x, n * yy - y * y
        if spread_x <= _ROUNDING * n * xx or spread_y <= _ROUNDING * n * yy:
            return np.nan
        similarity = (n * xy - x * y) / np.sqrt(spread_x * spread_y)
    elif code in (MSD, EUCLIDEAN):
        mean_square = max(xx + yy - 2 * xy, 0.0) / n
        similarity = 1 / (1 + (mean_square if code == MSD else np.sqrt(mean_square)))
    else:
        similarity = xy / np.sqrt(xx * yy)
        if code == BASELINE_PEARSON:
            similarity *= (n - 1) / (n - 1 + 100)
    return float(similarity * (n / (n + formula.shrinkage)))


@kernel(inline="always")
def _as_weight(similarity: float, least: np.float32) -> np.float32:
    """Zero for no neighbour. Rounding to single precision lets similarities that are equal on paper tie."""
    weight = np.float32(similarity)
    return weight if (weight >= least) & (abs(similarity) > _ROUNDING) else np.float32(0)


@inlined
def weigh_sums(formula: Formula, sums: Array, size: float, sizes: Array, line: Array) -> None:
    """Turn one row's Σxy with others of these `sizes` into a line of weights, and blank the sums."""
    least = np.float32(formula.least)
    if formula.code == COSINE:
        for other in range(len(sizes)):
            line[other] = _as_weight(_cosine(sums[other], size, sizes[other]), least)
            sums[other] = 0
    else:
        for other in range(len(sizes)):
            line[other] = _as_weight(_of_sets(formula, sums[other], size, sizes[other]), least)
            sums[other] = 0


@inlined
def _retrace(queries: Rows, row: int, others: Others, room: Workspace) -> int:
    """Move out the few sums that were touched, by walking the same entries again. A repeated one comes as zero."""
    against, sums, count = others.lines.rows, room.sums, np.uint64(0)
    for entry in entries_of(queries, row):
        for match in entries_of(against, queries.columns[entry]):
            other = against.columns[match]
            room.picks.positions[count], room.touched[count], room.sizes[count] = (
                other,
                sums[other],
                others.sizes[other],
            )
            sums[other] = 0
            count += np.uint64(1)
    return signed(count)


@inlined
def _append(picks: Picks, count: int, found: Rows, row: int) -> None:
    first = np.uint64(found.starts[row])
    for place in span(0, count):
        found.columns[first + place], found.values[first + place] = picks.positions[place], picks.weights[place]
    found.starts[row + 1] = found.starts[row] + count


@loop
def nearest_by_products(
    queries: Queries, others: Others, formula: Formula, k: int, room: Workspace, found: Rows
) -> None:
    lines = others.lines
    uncached = len(lines.rows.values) > max(CACHED_RATINGS, 2 * lines.dense.size)
    for row in range(len(queries.selves)):
        work = add_products(queries.rows, row, lines, room.sums, uncached)
        if queries.selves[row] >= 0:
            room.sums[queries.selves[row]] = 0
        if 2 * work > len(others.sizes):
            weigh_sums(formula, room.sums, queries.sizes[row], others.sizes, room.line)
            count = pick_from_line(room.line, len(others.sizes), k, room.picks)
        else:
            count = _retrace(queries.rows, row, others, room)
            weigh_sums(formula, room.touched, queries.sizes[row], room.sizes[:count], room.picks.weights)
            count = cut_down(room.picks, count, k, EXACTLY)[0]
        _append(room.picks, count, found, row)


@loop
def nearest_by_moments(
    queries: Queries, others: Others, formula: Formula, k: int, room: Workspace, found: Rows
) -> None:
    moments, positions, weights = room.sums, room.picks.positions, room.picks.weights
    least = np.float32(formula.least)
    for row in range(len(queries.selves)):
        count, work = np.uint64(0), add_moments(queries.rows, row, others.lines.rows, moments)
        for place in span(0, _list_reached(queries.rows, row, others.lines.rows, work, room)):
            other = signed(positions[place])
            weight = _as_weight(of_moments(formula, moments, other, queries.sizes[row], others.sizes[other]), least)
            for lane in span(0, LANES):
                moments[np.uint64(other * LANES) + lane] = 0
            positions[count], weights[count] = other, weight
            count += np.uint64((weight != 0) & (other != queries.selves[row]))
        _append(room.picks, keep_best(room.picks, signed(count), k), found, row)


@loop
def _list_reached(queries: Rows, row: int, against: Rows, work: int, room: Workspace) -> int:
    """List the others that share a column with a row: by a scan of all, or if they are few by retracing."""
    reached, count = room.picks.positions, np.uint64(0)
    if 2 * work > against.width:
        for other in range(against.width):
            reached[count] = other
            count += np.uint64(room.sums[other * LANES + COUNT] != 0)
        return signed(count)
    for entry in entries_of(queries, row):
        for match in entries_of(against, queries.columns[entry]):
            reached[count] = against.columns[match]
            count += np.uint64(room.sums[against.columns[match] * LANES + LISTED] == 0)
            room.sums[against.columns[match] * LANES + LISTED] = 1
    return signed(count)


@loop
def merge_nearest(left: Rows, right: Rows, k: int, picks: Picks, found: Rows) -> None:
    """Row by row, the k nearest of two tables that share no neighbour."""
    for row in range(len(left.starts) - 1):
        count = np.uint64(0)
        for table in (left, right):
            for entry in entries_of(table, row):
                picks.positions[count], picks.weights[count] = table.columns[entry], table.values[entry]
                count += np.uint64(1)
        _append(picks, keep_best(picks, signed(count), k), found, row)


@kernel
def patch_nearest(old: Rows, places: Array, changed: Rows, k: int, picks: Picks, found: Rows) -> Array:
    """Renumber each row's old neighbours by `places`, dropping those at -1, and merge in the `changed` ones.

    Returns the rows that may now lack a neighbour that was not stored: of a full row, all that is known is that the
    rest were no nearer than its last.
    """
    doubtful = np.zeros(len(old.starts) - 1, np.bool_)
    for row in range(len(doubtful)):
        count, last_weight, last = np.uint64(0), np.float32(np.inf), signed(-1)
        for entry in entries_of(old, row):
            place, weight = places[old.columns[entry]], old.values[entry]
            picks.positions[count], picks.weights[count] = place, weight
            count += np.uint64(place >= 0)
            if weight <= last_weight:
                last_weight, last = weight, max(last, place) if weight == last_weight else place
        full = old.starts[row + 1] - old.starts[row] == k
        for entry in entries_of(changed, row):
            place, weight = changed.columns[entry], changed.values[entry]
            picks.positions[count], picks.weights[count] = place, weight
            count += np.uint64(not full or weight > last_weight or (weight == last_weight and place < last))
        doubtful[row] = full and count < k
        _append(picks, keep_best(picks, signed(count), k), found, row)
    return doubtful
