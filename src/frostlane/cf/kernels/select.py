"""The k largest of many similarities, by counting rather than by sorting: counts run in vector registers.

A weight of zero is no weight. Arrays of weights have room for whole stretches, and the last is filled up with zeros.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, inlined, loop, signed, span
from frostlane.cf.kernels.vectors import STRETCH, bit_count, flags_from, larger, move_flagged, trailing_zeros

NO_BOUND = np.float32(-np.inf)
# The bits of infinity. Those of every number, made `_ordered`, lie between `~_TOP` and this.
_TOP = signed(0x7F800000)
# No slack. A plain 0 would have a kernel compiled for that one value.
EXACTLY = signed(0)


@register_jitable  # type: ignore[untyped-decorator]
def in_stretches(size: int) -> int:
    return (size + STRETCH - 1) // STRETCH * STRETCH


class Picks(NamedTuple):
    """One thread's room for a selection. Its result is at the start of `positions` and `weights`."""

    positions: Array
    weights: Array
    spare: Array

    @classmethod
    def of_size(cls, size: int) -> Picks:
        # Loops without branches write one place past the last that they keep.
        room = in_stretches(size + 1)
        return cls(np.empty(room, np.uint32), np.empty(room, np.float32), np.empty(room, np.float32))


@inlined
def _padded(weights: Array, size: int) -> int:
    for place in span(size, in_stretches(size)):
        weights[place] = 0
    return signed(in_stretches(size))


@inlined
def _count_from(weights: Array, size: int, bound: np.float32) -> int:
    """Zeros too. A count of 32 bits fills as many lanes as the weights do."""
    count = np.int32(0)
    for place in span(0, size):
        count = np.int32(count + (weights[place] >= bound))
    return signed(count)


@inlined
def _count_zeros(weights: Array, size: int) -> int:
    count = np.int32(0)
    for place in span(0, size):
        count = np.int32(count + (weights[place] == 0))
    return signed(count)


@kernel(inline="always")
def _ordered(bits: int) -> np.int32:
    """A float's bits as an integer that sorts as the float does, and back again."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@inlined
def _as_float(ordered: int) -> np.float32:
    return np.int32(_ordered(ordered)).view(np.float32)


@inlined
def _extent(weights: Array, size: int, low: int, high: int) -> tuple[int, int]:
    """The least and the greatest of the weights from `low` to `high`, all as ordered integers."""
    bits, least, most = weights.view(np.int32), np.int32(high), np.int32(low)
    for place in span(0, size):
        weight = _ordered(bits[place])
        within = (weight >= np.int32(low)) & (weight <= np.int32(high)) & (weight != 0)
        least, most = min(least, weight if within else np.int32(high)), max(most, weight if within else np.int32(low))
    return signed(least), signed(most)


@loop
def cutoff(weights: Array, size: int, k: int, slack: int) -> tuple[np.float32, int]:
    """A bound that k weights reach, if there are so many, and how many do: at most `k + slack`, but for ties."""
    size = _padded(weights, size)
    zeros = _count_zeros(weights, size)
    reaching, beyond = size - zeros, 0
    if reaching <= k:
        return NO_BOUND, reaching
    low, high = _extent(weights, size, ~_TOP, _TOP)
    while reaching > k + slack and low < high:
        middle = (low + high + 1) >> 1
        count = _count_from(weights, size, _as_float(middle)) - (zeros if _as_float(middle) <= 0 else 0)
        in_a_gap = (count == reaching) | (count == beyond)
        if count >= k:
            low, reaching = middle, count
        else:
            high, beyond = middle - 1, count
        if in_a_gap:
            # Halving alone would take some twenty counts to close in on a tie.
            low, high = _extent(weights, size, low, high)
    return _as_float(low), reaching


@loop
def cut_down(picks: Picks, size: int, k: int, slack: int) -> tuple[int, np.float32]:
    """Cut `size` picks down to the k largest, or up to `slack` more, in their order.

    Of equal weights the lower position wins. Returns how many are left, and a bound that k of them reach.
    """
    positions, weights = picks.positions, picks.weights
    bound, reaching = cutoff(weights, size, k, slack)
    size = in_stretches(size)
    merits, least_merit = weights, bound
    if reaching > k + slack:
        # The same search again, among floats that rank the tied by position and the rest above or below them all.
        merits, bits = picks.spare, picks.spare.view(np.int32)
        for place in span(0, size):
            tied = np.int32(_TOP - 1 - positions[place])
            merit = np.int32(_TOP) if weights[place] > bound else tied
            bits[place] = merit if (weights[place] >= bound) & (weights[place] != 0) else np.int32(0)
        least_merit = cutoff(merits, size, k, slack)[0]
    kept = 0
    for first in range(0, size, STRETCH):
        flags = flags_from(merits, first, least_merit)
        move_flagged(positions, first, flags, kept)
        move_flagged(weights, first, flags, kept)
        kept += bit_count(flags)
    return kept, bound


@inlined
def keep_best(picks: Picks, size: int, k: int) -> int:
    """`cut_down` for picks of which none is zero. Returns how many are left."""
    return cut_down(picks, size, k, EXACTLY)[0] if size > k else size


@loop
def pick_from_line(line: Array, size: int, k: int, picks: Picks) -> int:
    """Pick the k largest weights of a dense line. Their positions are their places in it."""
    whole = _padded(line, size)
    bound = _lower_bound(line, whole, k, picks.spare) if size > k else NO_BOUND
    positions, weights, count = picks.positions, picks.weights, np.uint64(0)
    for first in range(0, whole, STRETCH):
        flags = flags_from(line, first, bound)
        while flags:
            place = np.uint64(first + trailing_zeros(flags))
            positions[count], weights[count] = place, line[place]
            flags &= flags - np.uint64(1)
            count += np.uint64(1)
    return keep_best(picks, signed(count), k)


@loop
def _lower_bound(line: Array, size: int, k: int, maxima: Array) -> np.float32:
    """A bound that k or a few more reach. A long line is dealt out into piles, and the k-th largest maximum will do."""
    piles = in_stretches(2 * k)
    if size < 3 * piles:
        return cutoff(line, size, k, EXACTLY)[0]
    for pile in span(0, piles):
        maxima[pile] = line[pile]
    for first in range(piles, size - piles + 1, piles):
        dealt = line[first : first + piles]
        for pile in span(0, piles):
            maxima[pile] = larger(maxima[pile], dealt[pile])
    return cutoff(maxima, piles, k, k // 8)[0]
