"""Scores from neighbours, and from Slope One's differences.

A *target* is a row with neighbours: an item for item kNN, a user for user kNN. A *source* is a row of values over the
same rows as the neighbours: one user's ratings for item kNN, one item's for user kNN.
"""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, loop, span
from frostlane.cf.kernels.select import Picks, pick_from_line
from frostlane.cf.kernels.sums import add_differences


class Pairs(NamedTuple):
    """Target t is scored for `sources[firsts[t]:stops[t]]`. Results follow one another in that order."""

    firsts: Array
    stops: Array
    sources: Array

    @classmethod
    def every(cls, targets: int, sources: int) -> "Pairs":
        return cls(np.zeros(targets, np.int64), np.full(targets, sources), np.arange(sources))

    def count(self) -> int:  # type: ignore[override]
        return int((self.stops - self.firsts).sum())


class Tally(NamedTuple):
    k: int
    least: int
    """Fewer contributors than this give NaN."""
    as_mean: bool
    """Σ s·v / Σ|s|; or else Σ s·v, where that is positive."""


@loop
def contributors(line: Array, sources: Rows, source: int, k: int, gathered: Array, picks: Picks) -> int:
    """Pick the entries of a source that are the k nearest by `line`. Positions count from the source's first entry."""
    first = np.uint64(sources.starts[source])
    size = sources.starts[source + 1] - sources.starts[source]
    for place in span(0, size):
        gathered[place] = line[sources.columns[first + place]]
    return pick_from_line(gathered, size, k, picks)


@kernel
def weigh_pairs(neighbours: Rows, pairs: Pairs, sources: Rows, tally: Tally, picks: Picks, scores: Array) -> None:
    line, gathered = np.zeros(neighbours.width, np.float32), np.empty(neighbours.width, np.float32)
    done = 0
    for target in range(len(pairs.firsts)):
        for entry in entries_of(neighbours, target):
            line[neighbours.columns[entry]] = neighbours.values[entry]
        for pair in span(pairs.firsts[target], pairs.stops[target]):
            source = pairs.sources[pair]
            count = contributors(line, sources, source, tally.k, gathered, picks)
            first, total, weight = np.uint64(sources.starts[source]), 0.0, 0.0
            for place in span(0, count):
                total += picks.weights[place] * sources.values[first + picks.positions[place]]
                weight += abs(picks.weights[place])
            if count < tally.least:
                scores[done] = np.nan
            else:
                scores[done] = total / weight if tally.as_mean else total if total > 0 else np.nan
            done += 1
        for entry in entries_of(neighbours, target):
            line[neighbours.columns[entry]] = 0


@loop
def slope_of(sums: Array, sources: Rows, source: int, weighted: bool) -> tuple[float, float]:
    """One target's prediction from its `add_differences`, and the number of co-ratings behind it."""
    total = overlap = terms = 0.0
    for entry in entries_of(sources, source):
        n, difference = sums[sources.columns[entry]].real, sums[sources.columns[entry]].imag
        term = difference + n * sources.values[entry]
        overlap += n
        if weighted:
            total += term
        else:
            total += term / max(n, 1.0)
            terms += min(n, 1.0)
    return total / (overlap if weighted else terms), overlap


@kernel
def slope_pairs(
    targets: Rows, selves: Array, against: Rows, pairs: Pairs, sources: Rows, weighted: bool, results: Array
) -> None:
    """Slope One's prediction for each pair into `results[0]`, and the co-ratings behind it into `results[1]`."""
    sums, done = np.zeros(against.width, np.complex128), 0
    for target in range(len(selves)):
        add_differences(targets, target, against, sums)
        if selves[target] >= 0:
            sums[selves[target]] = 0
        for pair in span(pairs.firsts[target], pairs.stops[target]):
            results[0, done], results[1, done] = slope_of(sums, sources, pairs.sources[pair], weighted)
            done += 1
        _reset(targets, target, against, sums)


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
