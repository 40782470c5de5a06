"""Slope One's sums and predictions: for one target at a time, or for a band of targets at once.

Both ways add the same terms in the same order, so they give the same bits.
"""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.bands import BAND, band_at, band_of, store_band
from frostlane.cf.kernels.rows import Array, Rows, entries_of, loop, span
from frostlane.cf.kernels.scoring import Pairs, pair_count
from frostlane.cf.kernels.sums import CACHED_RATINGS, fetch_line
from frostlane.cf.kernels.vectors import add_quadratics


@loop
def _add_differences(queries: Rows, row: int, against: Rows, sums: Array) -> None:
    """Add n to the real parts of `sums` and Σ(x - y) to the imaginary ones, in one vector operation."""
    parts = sums.view(np.float64)
    for entry in entries_of(queries, row):
        if len(against.values) > CACHED_RATINGS:
            fetch_line(queries, row, entry, against)
        x = queries.values[entry]
        for match in entries_of(against, queries.columns[entry]):
            add_quadratics(parts, against.columns[match] * 2, against.values[match], (1.0, x), (0.0, -1.0), (0.0, 0.0))


@kernel
def differences(targets: Rows, against: Rows) -> Array:
    """The table of each target's `_add_differences`."""
    sums = np.zeros((len(targets.starts) - 1, against.width), np.complex128)
    for target in range(len(sums)):
        _add_differences(targets, target, against, sums[target])
    return sums


@kernel
def slopes(targets: Rows, selves: Array, against: Rows, pairs: Pairs, sources: Rows, weighted: bool) -> Array:
    """Two rows: each pair's prediction, and the number of co-ratings behind it."""
    results = np.empty((2, pair_count(pairs)))
    sums, done = np.zeros(against.width, np.complex128), 0
    for target in range(len(selves)):
        _add_differences(targets, target, against, sums)
        if selves[target] >= 0:
            sums[selves[target]] = 0
        for pair in span(pairs.firsts[target], pairs.stops[target]):
            results[0, done], results[1, done] = _slope_of(sums, sources, pairs.sources[pair], weighted)
            done += 1
        _reset(targets, target, against, sums)
    return results


@loop
def _slope_of(sums: Array, sources: Rows, source: int, weighted: bool) -> tuple[float, float]:
    total = overlap = terms = 0.0
    for entry in entries_of(sources, source):
        n, difference = sums[sources.columns[entry]].real, sums[sources.columns[entry]].imag
        overlap += n
        if weighted:
            total += difference + n * sources.values[entry]
        else:
            total += difference / max(n, 1.0) + min(n, 1.0) * sources.values[entry]
            terms += min(n, 1.0)
    return total / (overlap if weighted else terms), overlap


@loop
def _reset(queries: Rows, row: int, against: Rows, sums: Array) -> None:
    work = 0
    for entry in entries_of(queries, row):
        work += against.starts[queries.columns[entry] + 1] - against.starts[queries.columns[entry]]
    if 4 * work > len(sums):
        for other in range(len(sums)):
            sums[other] = 0
        return
    for entry in entries_of(queries, row):
        for match in entries_of(against, queries.columns[entry]):
            sums[against.columns[match]] = 0


@kernel
def add_band_differences(targets: Rows, against: Rows, sums: Array) -> None:
    """For up to `BAND` targets, add n to `sums[other, 0, target]` and Σ(x - y) to `sums[other, 1, target]`."""
    given = np.zeros((targets.width, 2, BAND))
    rated = np.zeros(targets.width, np.bool_)
    for target in range(len(targets.starts) - 1):
        for entry in entries_of(targets, target):
            shared = targets.columns[entry]
            rated[shared], given[shared, 0, target], given[shared, 1, target] = True, 1.0, targets.values[entry]
    for shared in range(targets.width):
        if rated[shared]:
            ones, xs = band_at(given, shared * 2 * BAND), band_at(given, shared * 2 * BAND + BAND)
            for match in entries_of(against, shared):
                at, ys = against.columns[match] * 2 * BAND, band_of(against.values[match])
                store_band(sums, at, band_at(sums, at) + ones)
                store_band(sums, at + BAND, band_at(sums, at + BAND) + (xs - ones * ys))


@kernel
def band_slopes(sums: Array, sources: Rows, means: Array, weights: Array) -> None:
    """From `add_band_differences`, the weighted predictions and their weights, as tables of targets by sources."""
    lanes = np.empty(2 * BAND)
    for source in range(len(sources.starts) - 1):
        total = overlap = band_of(0.0)
        for entry in entries_of(sources, source):
            at = sources.columns[entry] * 2 * BAND
            n, difference = band_at(sums, at), band_at(sums, at + BAND)
            total, overlap = total + (difference + n * band_of(sources.values[entry])), overlap + n
        store_band(lanes, 0, total / overlap)
        store_band(lanes, BAND, overlap)
        for target in range(len(means)):
            means[target, source], weights[target, source] = lanes[target], lanes[BAND + target]
