"""The exact best few of a board, found by judging only those whose ceiling could still place them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frostlane.matching.shelf import Slots

_SAMPLED_EVERY = 32
_LOWEST = float(np.finfo(np.float32).min)


class Contenders(NamedTuple):
    slots: Slots
    scores: NDArray[np.float64]
    floor: float
    """Every other slot scores less."""


def contenders(
    ceilings: NDArray[np.float32], judge: Callable[[Slots], NDArray[Any]], n: int, within: float = 0.0
) -> Contenders:
    """Every slot whose true score is at most `within` below the n-th best, and those scores.

    `judge` gives true scores, which are never above the ceilings; minus infinity in either rules a slot out. Slots are
    judged in bands from the highest ceiling down. A sample sets each band to about four times the size of the last.
    """
    edges = np.sort(ceilings[::_SAMPLED_EVERY])[::-1]
    slots, scores = np.zeros(0, np.int64), np.zeros(0)
    upper, floor, rank = np.inf, _LOWEST, 1 + n // 10
    while upper > floor:
        lower = max(floor, float(edges[rank])) if rank < len(edges) else floor
        band = (ceilings >= np.float32(lower)).nonzero()[0]
        band = band[ceilings[band] < np.float32(upper)]
        if len(band):
            slots, scores = np.concatenate((slots, band)), np.concatenate((scores, judge(band)))
        if len(scores) >= n:
            floor = max(floor, float(np.partition(scores, -n)[-n]) - within)
        upper, rank = lower, rank * 4
    kept = scores >= floor
    return Contenders(slots[kept], scores[kept], floor)
