"""Comparing a panel of rows with all the rows after it, and handing each similarity to both rows of its pair.

Rows are known by their rank, the longest first. So of each pair it is the shorter row whose entries are walked.
"""

from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.bands import band_at, band_of, resume_sums, store_sums
from frostlane.cf.kernels.neighbours import Formula, weigh_sums
from frostlane.cf.kernels.pools import Pools, cut, fetch_pool, offer_to_each, offer_to_one
from frostlane.cf.kernels.rows import Array, Rows, inlined, loop, signed, span
from frostlane.cf.kernels.select import EXACTLY
from frostlane.cf.kernels.sums import Lines, add_products
from frostlane.cf.kernels.vectors import prefetch

# Rows whose sums are weighed together. One at a time, each wrongly guessed branch would wait for the whole chain.
BATCH = 32


class Ranked(NamedTuple):
    positions: Array
    """The row that has each rank."""
    sizes: Array
    """By rank."""
    formula: Formula


class Share(NamedTuple):
    """One thread's rows: the ranks `number`, `number + step` and so on."""

    number: int
    step: int
    own: Pools
    met: Pools
    """What the panel's rows find among them."""


class Strips(NamedTuple):
    """A matrix cut into strips of columns, of which one, laid out dense for a band of rows, fits the cache."""

    columns: Array
    values: Array
    ends: Array
    """By strip and rank, the row's first entry there; and after the last strip, its end."""
    run: int
    """So many products can be added up in a band before it might overflow."""


@inlined
def _own_before(share: Share, rank: int) -> int:
    return (rank - share.number + share.step - 1) // share.step


@inlined
def _rank_of(share: Share, own: int) -> np.uint64:
    return np.uint64(share.number + own * share.step)


@loop
def _hand_out(lines: Array, batch: range, ranks: range, start: int, positions: Array, share: Share) -> None:
    """Offer the weights of a batch of own rows with some ranks of the panel, which begins at `start`, to both."""
    others = positions[ranks.start :]
    for own in batch:
        rank, line = _rank_of(share, own), lines[np.uint64(own - batch.start)]
        # Within the panel, a pair belongs to the turn of its later row.
        count = min(ranks.stop, signed(rank)) - ranks.start
        offer_to_one(share.own, own, others, line, count)
        offer_to_each(share.met, ranks.start - start, positions[rank], line, count)


@loop
def compare_with_lines(
    rows: Rows, ranked: Ranked, start: int, panel: Lines, sums: Array, lines: Array, share: Share
) -> None:
    """For a sparse panel, which is given transposed. `sums` are zeros, and `lines` is room for their weights."""
    ranks = range(start, start + panel.rows.width)
    for own in range(_own_before(share, start + 1), _own_before(share, len(ranked.sizes))):
        rank = _rank_of(share, own)
        fetch_pool(share.own, own)
        add_products(rows, signed(ranked.positions[rank]), panel, sums, True)
        weigh_sums(ranked.formula, sums, ranked.sizes[rank], ranked.sizes[start : ranks.stop], lines[0])
        _hand_out(lines, range(own, own + 1), ranks, start, ranked.positions, share)


@loop
def compare_with_bands(
    strips: Strips, ranked: Ranked, start: int, stop: int, dense: Array, sums: Array, lines: Array, share: Share
) -> None:
    """For a well-filled panel, a band of its rows at a time. `sums` has a band of zeros for each own row."""
    lanes, end, last_strip = dense.shape[1], _own_before(share, len(ranked.sizes)), len(strips.ends) - 2
    for first in range(start, stop, lanes):
        ranks = range(first, min(first + lanes, stop))
        sizes = ranked.sizes[first : ranks.stop]
        for strip in range(last_strip + 1):
            _lay_out(strips, strip, ranks, dense)
            for begin in range(_own_before(share, first + 1), end, BATCH):
                batch = range(begin, min(begin + BATCH, end))
                _add_bands(strips, strip, batch, dense, sums, share)
                if strip == last_strip:
                    for own in batch:
                        fetch_pool(share.own, own)
                        size = ranked.sizes[_rank_of(share, own)]
                        weigh_sums(ranked.formula, sums[np.uint64(own)], size, sizes, lines[np.uint64(own - begin)])
                    _hand_out(lines, batch, ranks, start, ranked.positions, share)


@inlined
def _lay_out(strips: Strips, strip: int, ranks: range, dense: Array) -> None:
    """Put some rows' entries in one strip side by side."""
    cells, origin = dense.reshape(-1), np.uint64(strip * len(dense))
    for cell in range(len(cells)):
        cells[cell] = 0
    for rank in ranks:
        for entry in span(strips.ends[strip, rank], strips.ends[strip + 1, rank]):
            dense[strips.columns[entry] - origin, np.uint64(rank - ranks.start)] = strips.values[entry]


@inlined
def _add_bands(strips: Strips, strip: int, batch: range, dense: Array, sums: Array, share: Share) -> None:
    firsts, stops, lanes, origin = strips.ends[strip], strips.ends[strip + 1], dense.shape[1], strip * len(dense)
    for own in batch:
        # Rows are not stored by rank, so the processor cannot guess which entries come next.
        coming = min(_rank_of(share, own + 2), np.uint64(len(firsts) - 1))
        for entry in range(firsts[coming], min(stops[coming], firsts[coming] + 256), 16):
            prefetch(strips.columns, entry)
            prefetch(strips.values, entry)
            prefetch(strips.values, entry + 8)
        stop = stops[_rank_of(share, own)]
        for first in range(firsts[_rank_of(share, own)], stop, strips.run):
            band = resume_sums(sums, own * lanes)
            for entry in span(first, min(first + strips.run, stop)):
                band = band + band_of(strips.values[entry]) * band_at(dense, (strips.columns[entry] - origin) * lanes)
            store_sums(sums, own * lanes, band)


@loop
def settle(start: int, stop: int, met: Pools, share: Share) -> None:
    """Finish a share's rows of a panel with what they have `met` in every share."""
    for own in range(_own_before(share, start), _own_before(share, stop)):
        for pool in range(signed(_rank_of(share, own)) - start, len(met.counts), len(share.met.counts)):
            offer_to_one(share.own, own, met.positions[pool], met.weights[pool], signed(met.counts[pool]))
        cut(share.own, own, EXACTLY)


@loop
def fill_bytes(values: Array, scale: float, whole: Array) -> bool:
    """Returns whether all fit. It gives up soon after one does not, but not at once, to stay in vector registers."""
    for first in range(0, len(values), 4096):
        some, narrow, fit = values[first : first + 4096], whole[first:], True
        for place in range(len(some)):
            narrow[place] = byte = np.uint8(np.int32(min(max(scale * some[place], 0.0), 255.0)))
            fit &= byte == scale * some[place]
        if not fit:
            return False
    return True
