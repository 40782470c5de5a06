"""Scores from neighbours.

A *target* is a row with neighbours: an item for item kNN, a user for user kNN. A *source* is a row of values over the
same rows as the neighbours: one user's ratings for item kNN, one item's for user kNN.
"""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, loop, span
from frostlane.cf.kernels.select import Picks, in_stretches, pick_from_line


class Pairs(NamedTuple):
    """Target t is scored for `sources[firsts[t]:stops[t]]`. Results follow one another in that order."""

    firsts: Array
    stops: Array
    sources: Array

    @classmethod
    def every(cls, targets: int, sources: int) -> Pairs:
        return cls(np.zeros(targets, np.int64), np.full(targets, sources), np.arange(sources))


@loop
def pair_count(pairs: Pairs) -> int:
    count = 0
    for target in range(len(pairs.firsts)):
        count += pairs.stops[target] - pairs.firsts[target]
    return count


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
def weigh(neighbours: Rows, targets: Array, pairs: Pairs, sources: Rows, tally: Tally) -> Array:
    """`targets` says which row of `neighbours` each has."""
    width, scores = neighbours.width, np.empty(pair_count(pairs))
    line, room = np.zeros(width, np.float32), in_stretches(width + 1)
    picks = Picks(np.empty(room, np.uint32), np.empty(room, np.float32), np.empty(room, np.float32))
    gathered = np.empty(room, np.float32)
    done = 0
    for target in range(len(pairs.firsts)):
        for entry in entries_of(neighbours, targets[target]):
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
        for entry in entries_of(neighbours, targets[target]):
            line[neighbours.columns[entry]] = 0
    return scores
