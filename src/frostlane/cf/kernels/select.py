"""The k largest of many similarities, by counting rather than by sorting: counts run in vector registers."""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, loop, span
from frostlane.cf.kernels.vectors import STRETCH, flags_from, trailing_zeros

_SMALLEST = np.finfo(np.float32).tiny


class Picks(NamedTuple):
    """One thread's room for a selection. Its result is at the start of `positions` and `weights`."""

    positions: Array
    weights: Array
    spare: Array

    @classmethod
    def of_size(cls, size: int) -> "Picks":
        # Loops without branches write one place past the last that they keep.
        return cls(np.empty(size + 1, np.uint32), np.empty(size + 1, np.float32), np.empty(size + 1, np.float32))


@loop
def _count_from(weights: Array, size: int, bound: np.float32) -> int:
    count = np.int32(0)
    for place in span(0, size):
        count = np.int32(count + (weights[place] >= bound))
    return int(count)


@loop
def _extent(weights: Array, size: int) -> tuple[np.float32, np.float32]:
    # Through integers, whose least and greatest the compiler finds in vector registers.
    bits = weights.view(np.int32)
    low = high = _ordered(bits[0])
    for place in span(0, size):
        low, high = min(low, _ordered(bits[place])), max(high, _ordered(bits[place]))
    return np.int32(_ordered(low)).view(np.float32), np.int32(_ordered(high)).view(np.float32)


@kernel(inline="always")
def _ordered(bits: np.int32) -> np.int32:
    """A float's bits as an integer that sorts as the float does, and back again."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@loop
def _cutoff(weights: Array, size: int, k: int, slack: int) -> tuple[np.float32, int]:
    """A bound that at least k of `size` weights reach, and how many do: at most `k + slack`, unless ties prevent it."""
    low, high = _extent(weights, size)
    reaching = _count_from(weights, size, high)
    if reaching >= k:
        return high, reaching
    reaching = size
    while reaching > k + slack:
        middle = np.float32(0.5) * (low + high)
        if not low < middle < high:
            break
        count = _count_from(weights, size, middle)
        if count >= k:
            low, reaching = middle, count
        else:
            high = middle
    return low, reaching


@loop
def keep_best(picks: Picks, size: int, k: int) -> int:
    """Cut the first `size` picks down to the k largest, in their order. Of equal weights the lower position wins."""
    if size <= k:
        return size
    positions, weights = picks.positions, picks.weights
    bound, reaching = _cutoff(weights, size, k, 0)
    last_tied = _last_tied(picks, size, bound, reaching - k) if reaching > k else np.uint32(0xFFFFFFFF)
    kept = np.uint64(0)
    for place in span(0, size):
        position, weight = positions[place], weights[place]
        positions[kept], weights[kept] = position, weight
        kept += np.uint64((weight > bound) | ((weight == bound) & (position <= last_tied)))
    return int(kept)


@loop
def _last_tied(picks: Picks, size: int, bound: np.float32, surplus: int) -> np.uint32:
    """The highest position that stays, when `surplus` of those whose weight is `bound` must go."""
    tied, count = picks.spare.view(np.uint32), np.uint64(0)
    for place in span(0, size):
        tied[count] = picks.positions[place]
        count += np.uint64(picks.weights[place] == bound)
    low, high = tied[0], tied[0]
    for place in span(0, count):
        low, high = min(low, tied[place]), max(high, tied[place])
    while low < high:
        middle, above = np.uint32(low + (high - low) // np.uint32(2)), np.int32(0)
        for place in span(0, count):
            above = np.int32(above + (tied[place] > middle))
        if above == surplus:
            return middle
        low, high = (np.uint32(middle + 1), high) if above > surplus else (low, middle)
    return np.uint32(low)


@loop
def pick_from_line(line: Array, size: int, k: int, picks: Picks) -> int:
    """Pick the k largest non-zero weights of a dense line. Their positions are their places in it."""
    bound = _lower_bound(line, size, k, picks.spare)
    positions, weights, count = picks.positions, picks.weights, np.uint64(0)
    stretches = size - size % STRETCH if bound > 0 else 0
    for first in range(0, stretches, STRETCH):
        flags = flags_from(line, first, bound)
        while flags:
            positions[count] = first + trailing_zeros(flags)
            flags &= flags - np.uint64(1)
            count += np.uint64(1)
    for place in span(stretches, size):
        positions[count] = place
        count += np.uint64((line[place] >= bound) & (line[place] != 0))
    for place in span(0, count):
        weights[place] = line[positions[place]]
    return keep_best(picks, int(count), k)


@kernel(_nrt=False, fastmath={"nnan", "nsz"})
def _lower_bound(line: Array, size: int, k: int, maxima: Array) -> np.float32:
    """A bound that k or a few more reach. A long line is dealt out into piles, and the k-th largest maximum will do."""
    piles = (2 * k + 63) // 64 * 64
    if size < 3 * piles:
        return _positive_cutoff(line, size, k, 0)
    for pile in span(0, piles):
        maxima[pile] = line[pile]
    for first in range(piles, size - piles + 1, piles):
        dealt = line[first : first + piles]
        for pile in span(0, piles):
            maxima[pile] = max(maxima[pile], dealt[pile])
    return _positive_cutoff(maxima, piles, k, k // 8)


@loop
def _positive_cutoff(weights: Array, size: int, k: int, slack: int) -> np.float32:
    """No bound, unless more than k are positive. Halving its way down to a bound of zero would take 150 counts."""
    if size <= k or _count_from(weights, size, _SMALLEST) <= k:
        return np.float32(-np.inf)
    return max(_cutoff(weights, size, k, slack)[0], _SMALLEST)
