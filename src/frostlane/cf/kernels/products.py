"""Evidence as a plain product: of histories with items' neighbours, or of users' neighbours with their ratings."""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.bands import BAND, band_at, band_of, store_band
from frostlane.cf.kernels.rows import Array, Rows, entries_of, inlined, loop, signed, span
from frostlane.cf.kernels.select import in_stretches
from frostlane.cf.kernels.sums import LEAD, Lines, add_products, aligned_zeros, fetch_line
from frostlane.cf.kernels.support import fill_support
from frostlane.cf.kernels.top import FEW, Lists, clear, length_of, offer, place_by_counting, sort_heap
from frostlane.cf.kernels.vectors import STRETCH, bit_count, flags_from, larger, prefetch, trailing_zeros

# The smallest score that counts as evidence.
_ANY = 1e-300
# The upper half of a larger double might read as NaN.
_HUGE = 1e300
# A column that is filled to this share takes at most four times the room when it is dense.
_POPULAR_SHARE = 0.125
_ROWS_TO_TELL = 512
# Scanning this many totals takes as long as finding one again from the entry that added to it.
_SCANNED_PER_RETRACED = 8
# So many columns and weights stay in the cache from one query of a batch to the next.
_CACHED_NUMBERS = 1_000_000


class Factor(NamedTuple):
    """The right side of the product. Where a few popular items hold most of its entries, their columns are dense."""

    lines: Lines
    """All but the popular columns."""
    popular: Array
    dense: Array
    """Rows by popular columns, in whole bands."""

    @classmethod
    def of(cls, rows: Rows) -> Factor:
        # Which columns are dense changes no result, so some of the rows are enough to tell.
        some = rows.take(np.arange(0, rows.height, 1 + rows.height // _ROWS_TO_TELL))
        counts = some.column_lengths()
        is_popular = counts >= _POPULAR_SHARE * some.height
        if rows.values.dtype != np.float32 or counts[is_popular].sum() <= 0.75 * len(some.values):
            lines = Lines.of(rows)
            return cls(lines, np.empty(0, np.uint32), np.empty((rows.height, 0), lines.dense.dtype))
        popular, in_popular = np.flatnonzero(is_popular).astype(np.uint32), is_popular[rows.columns]
        part, places, width = rows.where(in_popular), is_popular.cumsum() - 1, -(-len(popular) // BAND) * BAND
        dense = aligned_zeros((rows.height, width), np.float32)
        dense[part.owners(), places[part.columns]] = part.values
        return cls(Lines.of(rows.where(~in_popular)), popular, dense)

    def blank_totals(self) -> tuple[Array, Array]:
        """Room for the totals, in whole stretches so that a scan needs no odd end, and room to work in."""
        width = in_stretches(self.lines.rows.width)
        return aligned_zeros(width), aligned_zeros(4 * STRETCH + 2 * width // _SCANNED_PER_RETRACED)


@inlined
def _uncached(factor: Factor, queries: int) -> bool:
    """A query on its own comes at any time, and finds little of its rows in the cache."""
    return queries == 1 or 2 * len(factor.lines.rows.values) + factor.dense.size > _CACHED_NUMBERS


@inlined
def _add_row(queries: Rows, row: int, factor: Factor, totals: Array, spare: Array, uncached: bool) -> int:
    """Σxy into `totals`, which are zero. Returns the number of products outside the popular columns."""
    count, width, against = len(factor.popular), factor.dense.shape[1], factor.lines.rows
    if uncached:
        for entry in entries_of(queries, row):
            prefetch(against.starts, queries.columns[entry])
            for first in range(0, width, BAND):
                prefetch(factor.dense, queries.columns[entry] * width + first)
        for entry in range(queries.starts[row], min(queries.starts[row] + LEAD, queries.starts[row + 1])):
            fetch_line(queries, row, entry - LEAD, against)
    for first in range(0, count, BAND):
        sums = band_of(0.0)
        for entry in entries_of(queries, row):
            sums = sums + band_of(queries.values[entry]) * band_at(factor.dense, queries.columns[entry] * width + first)
        store_band(spare, 0, sums)
        for place in span(first, min(first + BAND, count)):
            totals[factor.popular[place]] = spare[place - np.uint64(first)]
    return add_products(queries, row, factor.lines, totals, uncached) if len(against.values) else 0


@kernel
def all_products(queries: Rows, factor: Factor, table: Array) -> None:
    """Into a table of zeros, each query row's positive Σxy, and NaN for the rest."""
    spare = np.empty(BAND)
    for row in range(len(table)):
        totals = table[row]
        _add_row(queries, row, factor, totals, spare, _uncached(factor, len(table)))
        for position in range(len(totals)):
            totals[position] = totals[position] if totals[position] > 0 else np.nan


@loop
def best_products(
    queries: Rows, factor: Factor, barred: Rows, allowed: Array, room: tuple[Array, Array], lists: Lists
) -> None:
    """For each query row, the columns with the largest positive Σxy. An empty mask allows every column.

    `room` is from `blank_totals`, and its totals are left blank.
    """
    totals, spare = room
    for row in range(len(lists.scores)):
        work = _add_row(queries, row, factor, totals, spare, _uncached(factor, len(lists.scores)))
        for entry in entries_of(barred, row):
            totals[barred.columns[entry]] = 0
        if _SCANNED_PER_RETRACED * work > len(totals) or len(factor.popular):
            for position in range(len(allowed)):
                totals[position] = totals[position] if allowed[position] else 0.0
            found, columns = totals, barred.columns[:0]
        else:
            found, columns = _retraced(queries, row, factor.lines.rows, work, totals, allowed, spare[2 * STRETCH :])
        _rank(found, columns, lists.positions[row], lists.scores[row], spare)


@loop
def best_for_history(
    rule: Array,
    line_starts: Array,
    line_columns: Array,
    line_values: Array,
    dense_places: Array,
    dense_lines: Array,
    popular: Array,
    dense_columns: Array,
    totals: Array,
    spare: Array,
    ends: Array,
    supports: Array,
    positions: Array,
    scores: Array,
    places: Array,
    starts: Array,
    items: Array,
    values: Array,
    row: int,
) -> int:
    """`best_products` for one row of histories. Returns the length of the list, or -1 for bad input.

    The arguments are bare arrays, since each tuple would add a tenth to the call: a `Support` with the range of the
    values, a `Factor`, room to work in, the list, and the histories. Unless `places` is empty, `items`
    holds ids, which are replaced by their places.
    """
    first, stop, width = starts[row], starts[row + 1], len(dense_places)
    for entry in span(first, stop):
        if len(places):
            items[entry] = places[min(items[entry], len(places) - 1)]
        if items[entry] >= width or not rule[3] <= values[entry] <= rule[4]:
            return -1
    fill_support(values[first:stop], int(rule[0]), rule[1], rule[2], supports)
    ends[1], everything = stop - first, items.view(np.bool_)[:0]
    history = Rows(ends, items[first:stop], supports, width)
    lines = Lines(Rows(line_starts, line_columns, line_values, width), dense_places, dense_lines)
    factor, lists = Factor(lines, popular, dense_columns), Lists(positions, scores)
    best_products(history, factor, history, everything, (totals, spare), lists)
    return length_of(positions[0])


@loop
def _reached_by(totals: Array, n: int, spare: Array) -> tuple[float, np.uint64]:
    """A score that n totals reach, which spares the heap most of its work, and flags for the piles that hold them.

    The totals are dealt out into 64 piles, and the n-th largest of their maxima will do.
    """
    if n > STRETCH:
        return _ANY, ~np.uint64(0)
    maxima = spare[:STRETCH]
    for pile in span(0, STRETCH):
        maxima[pile] = 0
    for first in range(0, len(totals), STRETCH):
        for pile in span(0, STRETCH):
            maxima[pile] = larger(maxima[pile], totals[np.uint64(first) + pile])
    # The upper half of a positive double sorts as the double does, even when it is read as a float.
    coarse, halves = spare[STRETCH:].view(np.float32), spare[STRETCH:].view(np.uint32)
    for pile in span(0, STRETCH):
        halves[pile] = np.float64(min(maxima[pile], _HUGE)).view(np.uint64) >> np.uint64(32)
    # Quickselect, with a bit for each pile whose maximum may still be a better bound.
    bound = np.float32(0)
    undecided = piles = flags_from(coarse, 0, bound)
    while undecided:
        pivot = coarse[trailing_zeros(undecided)]
        reaching = flags_from(coarse, 0, pivot)
        enough = bit_count(reaching) >= n
        bound, piles = (pivot, reaching) if enough else (bound, piles)
        undecided &= (undecided - np.uint64(1)) & (reaching if enough else ~reaching)
    return max(np.uint64(np.uint64(np.float32(bound).view(np.uint32)) << np.uint64(32)).view(np.float64), _ANY), piles


@inlined
def _rank(totals: Array, columns: Array, positions: Array, scores: Array, spare: Array) -> None:
    """List the largest of `totals`, and blank them. Each belongs to its own place, unless `columns` are given."""
    bound, piles = _reached_by(totals, len(scores), spare)
    few_scores, few_positions, count = spare[:STRETCH], spare[STRETCH:].view(np.int64), signed(0)
    clear(positions, scores)
    for first in range(0, len(totals), STRETCH):
        flags, left = np.uint64(0), piles
        while left:
            pile = np.uint64(trailing_zeros(left))
            flags |= np.uint64(totals[np.uint64(first) + pile] >= bound) << pile
            left &= left - np.uint64(1)
        while flags:
            place = np.uint64(first + trailing_zeros(flags))
            flags &= flags - np.uint64(1)
            position = signed(columns[place]) if len(columns) else signed(place)
            if count < FEW:
                few_positions[count], few_scores[count] = position, totals[place]
            else:
                offer(positions, scores, position, totals[place])
                bound = max(scores[0], bound)
            count += 1
        for step in span(0, STRETCH):
            totals[np.uint64(first) + step] = 0
    if count <= FEW:
        place_by_counting(few_positions, few_scores, count, positions, scores)
    else:
        for early in span(0, FEW):
            offer(positions, scores, few_positions[early], few_scores[early])
        sort_heap(positions, scores)


@inlined
def _retraced(
    queries: Rows, row: int, against: Rows, work: int, totals: Array, allowed: Array, spare: Array
) -> tuple[Array, Array]:
    """Move the few totals that were touched into `spare`, in whole stretches, and return them with their columns.

    One that was touched again comes again, as zero.
    """
    found, columns, count = spare[: work + STRETCH], spare[work + STRETCH :].view(np.uint32), np.uint64(0)
    for entry in entries_of(queries, row):
        for match in entries_of(against, queries.columns[entry]):
            column = against.columns[match]
            found[count], columns[count] = totals[column] if len(allowed) == 0 or allowed[column] else 0.0, column
            totals[column] = 0
            count += np.uint64(1)
    for step in span(0, STRETCH):
        found[count + step] = 0
    return found[: in_stretches(signed(count))], columns
