"""The k nearest of many rows at once, whose similarities come a few at a time."""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, inlined, loop, signed, span
from frostlane.cf.kernels.select import NO_BOUND, Picks, cut_down, in_stretches
from frostlane.cf.kernels.vectors import STRETCH, bit_count, flags_from, prefetch, trailing_zeros


class Pools(NamedTuple):
    """For each of some rows, the candidates for its k nearest. A pool that fills up is cut down to about k."""

    k: int
    positions: Array
    weights: Array
    counts: Array
    bounds: Array
    """A weight that k of the row's neighbours are known to reach. A stretch can be read from any of them."""
    spare: Array

    @classmethod
    def blank(cls, count: int, k: int) -> Pools:
        # After a cut there must be room for a whole stretch.
        room = in_stretches(max(2 * k, k + k // 8 + STRETCH + 1))
        positions, weights = np.empty((count, room), np.uint32), np.empty((count, room), np.float32)
        bounds = np.full(count + STRETCH, NO_BOUND)
        return cls(k, positions, weights, np.zeros(count, np.uint32), bounds, np.empty(room, np.float32))

    def split(self, parts: int) -> list[Pools]:
        """Equal parts, each for one thread to fill."""
        size = len(self.counts) // parts
        return [self._window(part * size, (part + 1) * size) for part in range(parts)]

    def _window(self, first: int, stop: int) -> Pools:
        some = self.positions[first:stop], self.weights[first:stop], self.counts[first:stop]
        return Pools(self.k, *some, self.bounds[first:], np.empty_like(self.spare))


@loop
def cut(pools: Pools, pool: int, slack: int) -> None:
    picks = Picks(pools.positions[pool], pools.weights[pool], pools.spare)
    pools.counts[pool], bound = cut_down(picks, signed(pools.counts[pool]), pools.k, slack)
    pools.bounds[pool] = max(bound, pools.bounds[pool])


@inlined
def fetch_pool(pools: Pools, pool: int) -> None:
    """Start to load the place where its next candidate goes."""
    place = pool * len(pools.spare) + pools.counts[np.uint64(pool)]
    prefetch(pools.positions, place)
    prefetch(pools.weights, place)


@inlined
def _first_flags(count: int) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(max(0, STRETCH - count))


@inlined
def offer_to_one(pools: Pools, pool: int, positions: Array, weights: Array, count: int) -> None:
    """Offer one pool so many candidates."""
    at = np.uint64(pool)
    for first in range(0, count, STRETCH):
        flags = flags_from(weights, first, pools.bounds[at]) & _first_flags(count - first)
        if pools.counts[at] + bit_count(flags) >= len(pools.spare):
            cut(pools, pool, pools.k // 8)
        filled = np.uint64(pools.counts[at])
        while flags:
            place = np.uint64(first + trailing_zeros(flags))
            pools.positions[at, filled], pools.weights[at, filled] = positions[place], weights[place]
            flags &= flags - np.uint64(1)
            filled += np.uint64(1)
        pools.counts[at] = filled


@inlined
def offer_to_each(pools: Pools, first_pool: int, position: int, weights: Array, count: int) -> None:
    """Offer one candidate to so many pools, with a weight for each."""
    bounds = pools.bounds[np.uint64(first_pool) :]
    for first in range(0, count, STRETCH):
        flags = flags_from(weights, first, bounds) & _first_flags(count - first)
        while flags:
            place = np.uint64(first + trailing_zeros(flags))
            at = np.uint64(first_pool) + place
            filled = pools.counts[at]
            pools.positions[at, filled], pools.weights[at, filled] = position, weights[place]
            pools.counts[at] = filled + 1
            if filled + 1 == len(pools.spare):
                cut(pools, signed(at), pools.k // 8)
            flags &= flags - np.uint64(1)


@kernel
def pour(pools: Pools, which: Array, first_row: int, found: Rows) -> None:
    """Fill rows from `first_row` on, each from its pool and by position: the order of arrival depends on threads."""
    ranks = np.empty(len(pools.spare), np.int32)
    for row in range(len(which)):
        pool, first = which[row], found.starts[first_row + row]
        positions, count = pools.positions[pool], signed(pools.counts[pool])
        for stretch in range(0, count, STRETCH):
            _count_earlier(positions, count, np.uint64(stretch), ranks)
        for place in span(0, count):
            entry = np.uint64(first + ranks[place])
            found.columns[entry], found.values[entry] = positions[place], pools.weights[pool, place]


@inlined
def _count_earlier(positions: Array, count: int, first: np.uint64, ranks: Array) -> None:
    """For each position in a stretch, how many of all are lower."""
    for lane in span(0, STRETCH):
        ranks[first + lane] = 0
    for other in span(0, count):
        position = positions[other]
        for lane in span(0, STRETCH):
            ranks[first + lane] += positions[first + lane] > position
