"""Evidence as a plain product: of histories with items' neighbours, or of users' neighbours with their ratings."""

import numpy as np

from frostlane.cf.kernels.rows import Array, Rows, entries_of, loop, span
from frostlane.cf.kernels.sums import Lines, add_products
from frostlane.cf.kernels.support import fill_support
from frostlane.cf.kernels.top import Lists, beats, clear, replace_worst, sort_heap
from frostlane.cf.kernels.vectors import STRETCH, flags_from, trailing_zeros

# The smallest score that counts as evidence.
_ANY = 1e-300


def blank_totals(width: int) -> Array:
    """In whole stretches, so that a scan needs no odd end. The kernels leave it blank again."""
    return np.zeros(-(-width // STRETCH) * STRETCH)


@loop
def all_products(queries: Rows, lines: Lines, table: Array) -> None:
    """Into a table of zeros, each query row's positive Σxy, and NaN for the rest."""
    for row in range(len(table)):
        totals = table[row]
        add_products(queries, row, lines, totals)
        for position in range(len(totals)):
            totals[position] = totals[position] if totals[position] > 0 else np.nan


@loop
def best_products(queries: Rows, lines: Lines, barred: Rows, allowed: Array, totals: Array, lists: Lists) -> None:
    """For each query row, the columns with the largest positive Σxy. An empty mask allows every column."""
    for row in range(len(lists.scores)):
        work = add_products(queries, row, lines, totals)
        for entry in entries_of(barred, row):
            totals[barred.columns[entry]] = 0
        positions, scores = lists.positions[row], lists.scores[row]
        clear(positions, scores)
        if 12 * work > len(totals):
            _rank_by_scan(totals, allowed, positions, scores)
        else:
            _rank_by_retracing(queries, row, lines.rows, totals, allowed, positions, scores)
        sort_heap(positions, scores)


@loop
def best_for_history(
    items: Array,
    values: Array,
    first: int,
    stop: int,
    rule: tuple[int, float, float, float, float],
    lines: tuple[Array, Array, Array, Array, Array],
    room: tuple[Array, Array, Array],
    positions: Array,
    scores: Array,
) -> bool:
    """`best_products` for the history `first:stop`. False if a value is out of range or the list falls short.

    `rule` is a `Support` and the range. The arguments are plain tuples, which are quicker to pass than named ones.
    """
    code, least, origin, low, high = rule
    starts, supports, totals = room
    for entry in span(first, stop):
        if not low <= values[entry] <= high:
            return False
    fill_support(values[first:stop], code, least, origin, supports)
    starts[1] = stop - first
    history = Rows(starts, items[first:stop], supports, len(lines[3]))
    table = Lines(Rows(lines[0], lines[1], lines[2], len(lines[3])), lines[3], lines[4])
    best_products(history, table, history, items.view(np.bool_)[:0], totals, Lists(positions, scores))
    return bool(positions[0, -1] >= 0)


@loop
def _rank_by_scan(totals: Array, allowed: Array, positions: Array, scores: Array) -> None:
    worst = _ANY
    for first in range(0, len(totals), STRETCH):
        flags = flags_from(totals, first, worst)
        while flags:
            position = first + np.int64(trailing_zeros(flags))
            flags &= flags - np.uint64(1)
            if totals[position] > worst and (len(allowed) == 0 or allowed[position]):
                replace_worst(positions, scores, len(scores), position, totals[position])
                worst = max(scores[0], _ANY)
        for step in span(0, STRETCH):
            totals[np.uint64(first) + step] = 0


@loop
def _rank_by_retracing(
    queries: Rows, row: int, against: Rows, totals: Array, allowed: Array, positions: Array, scores: Array
) -> None:
    worst = _ANY
    for entry in entries_of(queries, row):
        for match in entries_of(against, queries.columns[entry]):
            position = against.columns[match]
            total, totals[position] = totals[position], 0
            if total < worst or not (len(allowed) == 0 or allowed[position]):
                continue
            if beats(total, np.int64(position), scores[0], positions[0]):
                replace_worst(positions, scores, len(scores), np.int64(position), total)
                worst = max(scores[0], _ANY)
