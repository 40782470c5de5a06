"""Slope One's predictions for all of some targets and sources, as two tables: those, and the co-ratings behind them."""

from collections.abc import Callable

import numpy as np

from frostlane.cf.kernels.bands import BAND
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import Pairs
from frostlane.cf.kernels.slopes import add_band_differences, band_slopes, differences, slopes
from frostlane.cf.kernels.sums import aligned_zeros

# Adding a rating to a band's sums takes about as long as adding this many co-rated pairs one by one.
_PAIRS_PER_BAND = 3


def slope_table(targets: Rows, selves: Array, against: Rows, sources: Rows, weighted: bool) -> Array:
    shape = targets.height, sources.height
    # A band's sums are dense, which pays only if there are targets to fill it and entries to read it.
    if 4 * targets.height < BAND or len(sources.values) < 2 * against.width:
        return slopes(targets, selves, against, Pairs.every(*shape), sources, weighted).reshape(2, *shape)

    def add_sums(first: int, stop: int, sums: Array) -> None:
        band = targets.window(first, stop)
        pairs = int(band.reach(against).sum())
        if pairs + BAND * against.width < _PAIRS_PER_BAND * min(pairs, len(against.values)):
            # Few raters have more than one of these targets, so most of a band's lanes would be idle.
            table = differences(band, against).T
            sums[:, 0, : band.height], sums[:, 1, : band.height] = table.real, table.imag
        else:
            add_band_differences(band, against, sums)
        known = np.flatnonzero(selves[first:stop] >= 0)
        sums[selves[first + known], :, known] = 0

    return in_bands(targets.height, add_sums, sources, weighted)


def in_bands(count: int, add_sums: Callable[[int, int, Array], None], sources: Rows, weighted: bool) -> Array:
    """`slope_table`, given a function that puts the sums of the targets `first:stop` into a table of zeros."""
    results = np.empty((2, count, sources.height))
    for first in range(0, count, BAND):
        stop, sums = min(first + BAND, count), aligned_zeros(sources.width * 2 * BAND).reshape(-1, 2, BAND)
        add_sums(first, stop, sums)
        predictions, overlaps = results[0, first:stop], results[1, first:stop]
        band_slopes(sums, sources, predictions, overlaps)
        if not weighted:
            # Each pair of items then counts as one co-rating with their mean difference.
            sums /= np.maximum(sums[:, :1], 1)
            band_slopes(sums, sources, predictions, np.empty_like(overlaps))
    return results
