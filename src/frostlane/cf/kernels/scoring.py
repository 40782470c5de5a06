"""Scores from neighbours, and from Slope One's differences.

A *target* is a row with neighbours: an item for item kNN, a user for user kNN. A *source* is a row of values over the
same rows as the neighbours: one user's ratings for item kNN, one item's for user kNN.
"""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, span
from frostlane.cf.kernels.select import Picks, pick_from_line
from frostlane.cf.kernels.sums import Lines, add_differences, add_products
from frostlane.cf.kernels.top import Lists, beats, clear, replace_worst, sort_heap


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


@kernel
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


@kernel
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


@kernel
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
def all_products(queries: Rows, lines: Lines, table: Array) -> None:
    """Into a table of zeros, each query row's positive Σxy, and NaN for the rest."""
    for row in range(len(table)):
        totals = table[row]
        add_products(queries, row, lines, totals)
        for position in range(len(totals)):
            totals[position] = totals[position] if totals[position] > 0 else np.nan


# The smallest score that counts as evidence.
_ANY = 5e-324
_STRIDE = 64


@kernel
def best_products(queries: Rows, lines: Lines, barred: Rows, allowed: Array, lists: Lists) -> None:
    """For each query row, the columns with the largest positive Σxy."""
    totals = np.zeros(lines.rows.width)
    for row in range(len(lists.scores)):
        work = add_products(queries, row, lines, totals)
        for entry in entries_of(barred, row):
            totals[barred.columns[entry]] = 0
        positions, scores = lists.positions[row], lists.scores[row]
        clear(positions, scores)
        if 4 * work > len(totals):
            _rank_by_scan(totals, allowed, positions, scores)
        else:
            _rank_by_retracing(queries, row, lines.rows, totals, allowed, positions, scores)
        sort_heap(positions, scores)


@kernel
def _rank_by_scan(totals: Array, allowed: Array, positions: Array, scores: Array) -> None:
    worst = _ANY
    for first in range(0, len(totals), _STRIDE):
        stop, promising = min(first + _STRIDE, len(totals)), False
        # Most stretches hold nothing better, and this test of a whole stretch runs in vector registers.
        for position in span(first, stop):
            promising |= totals[position] > worst
        if promising:
            for position in span(first, stop):
                if totals[position] > worst and allowed[position]:
                    replace_worst(positions, scores, len(scores), np.int64(position), totals[position])
                    worst = max(scores[0], _ANY)
    for position in range(len(totals)):
        totals[position] = 0


@kernel
def _rank_by_retracing(
    queries: Rows, row: int, against: Rows, totals: Array, allowed: Array, positions: Array, scores: Array
) -> None:
    worst = _ANY
    for entry in entries_of(queries, row):
        for match in entries_of(against, queries.columns[entry]):
            position = against.columns[match]
            total, totals[position] = totals[position], 0
            if total >= worst and allowed[position] and beats(total, np.int64(position), scores[0], positions[0]):
                replace_worst(positions, scores, len(scores), np.int64(position), total)
                worst = max(scores[0], _ANY)
