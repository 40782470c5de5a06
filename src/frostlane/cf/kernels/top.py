"""The n best of a stream of scores. Of equal scores the lower position wins, which is the id that sorts first."""

from typing import Any, NamedTuple

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, first_from, inlined, loop, span

# So many scores are put in order sooner by comparing each with all, in vector registers, than by a heap.
FEW = 32


class Lists(NamedTuple):
    """One ranked list a row, best first, padded with position -1."""

    positions: Array
    scores: Array

    @classmethod
    def empty(cls, count: int, length: int) -> Lists:
        return cls(np.empty((count, length), np.int64), np.empty((count, length)))


@loop
def clear(positions: Array, scores: Array) -> None:
    """Start a heap whose root is its worst entry. It is full from the start, of entries that anything beats."""
    for place in range(len(scores)):
        positions[place], scores[place] = -1, -np.inf


@kernel(inline="always")
def beats(score: float, position: Any, other_score: float, other_position: int) -> bool:
    return bool((score > other_score) | ((score == other_score) & (position < other_position)))


@loop
def replace_worst(positions: Array, scores: Array, size: int, position: Any, score: float) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += beats(scores[child], positions[child], scores[child + 1], positions[child + 1])
        if not beats(score, position, scores[child], positions[child]):
            break
        positions[place], scores[place] = positions[child], scores[child]
        place = child
    positions[place], scores[place] = position, score


@inlined
def offer(positions: Array, scores: Array, position: int, score: float) -> None:
    if beats(score, position, scores[0], positions[0]):
        replace_worst(positions, scores, len(scores), position, score)


@inlined
def place_by_counting(few_positions: Array, few_scores: Array, count: int, positions: Array, scores: Array) -> None:
    """Fill a cleared list from `count` candidates, in arrays with room for `FEW`."""
    for other in span(count, FEW):
        few_scores[other] = -np.inf
    for candidate in span(0, count):
        score, position, place = few_scores[candidate], few_positions[candidate], 0
        for other in span(0, FEW):
            place += beats(few_scores[other], few_positions[other], score, position)
        if place < len(scores):
            positions[place], scores[place] = position, score


@loop
def sort_heap(positions: Array, scores: Array) -> None:
    for last in range(len(scores) - 1, 0, -1):
        position, score = positions[last], scores[last]
        positions[last], scores[last] = positions[0], scores[0]
        replace_worst(positions, scores, last, position, score)


@loop
def best_of_rows(table: Array, barred: Rows, allowed: Array, lists: Lists) -> None:
    """Rank each row of a dense table, which is overwritten. NaN is no score."""
    for row in range(len(table)):
        line, positions, scores = table[row], lists.positions[row], lists.scores[row]
        for entry in entries_of(barred, row):
            line[barred.columns[entry]] = np.nan
        clear(positions, scores)
        for position in range(len(line)):
            if line[position] > scores[0] and allowed[position]:
                replace_worst(positions, scores, len(scores), position, line[position])
        sort_heap(positions, scores)


@loop
def length_of(positions: Array) -> int:
    length = len(positions)
    while length and positions[length - 1] < 0:
        length -= 1
    return length


@loop
def fill_list(
    positions: Array, scores: Array, ranking: Array, barred: Array, allowed: Array, marks: Array, ceiling: float
) -> int:
    """Complete a list from `ranking`, scored no higher than `ceiling`, and return its length as it was.

    An empty mask allows every position. `marks` has a zero for each position, and is left so.
    """
    own = length_of(positions)
    if own == len(positions):
        return own
    _mark(positions[:own], barred, marks, 1)
    length, score = own, min(ceiling, scores[own - 1]) if own else ceiling
    for position in ranking:
        if not marks[position] and (len(allowed) == 0 or allowed[position]):
            positions[length], scores[length] = position, score
            length += 1
            if length == len(positions):
                break
    _mark(positions[:own], barred, marks, 0)
    return own


@loop
def _mark(listed: Array, barred: Array, marks: Array, mark: float) -> None:
    for position in listed:
        marks[position] = mark
    for position in barred:
        marks[position] = mark


@kernel
def fill_up(lists: Lists, ranking: Array, barred: Rows, allowed: Array, ceiling: float) -> Array:
    """`fill_list` for each row."""
    lengths, marks = np.empty(len(lists.positions), np.int64), np.zeros(barred.width)
    for row in range(len(lengths)):
        seen = barred.columns[barred.starts[row] : barred.starts[row + 1]]
        lengths[row] = fill_list(lists.positions[row], lists.scores[row], ranking, seen, allowed, marks, ceiling)
    return lengths


@kernel
def offer_columns(table: Array, first: int, barred: Rows, allowed: Array, lists: Lists) -> None:
    """Offer heaps the positions from `first` on. The table has a row for each position and a column for each heap."""
    worst = lists.scores[:, 0].copy()
    for position in range(first, first + len(table)):
        line = table[position - first]
        for row in range(len(line) if allowed[position] else 0):
            if line[row] > worst[row]:
                entry = first_from(barred.columns, barred.starts[row], barred.starts[row + 1], position)
                if entry == barred.starts[row + 1] or barred.columns[entry] != position:
                    replace_worst(lists.positions[row], lists.scores[row], lists.scores.shape[1], position, line[row])
                    worst[row] = lists.scores[row, 0]


@loop
def sort_heaps(lists: Lists) -> None:
    for row in range(len(lists.scores)):
        sort_heap(lists.positions[row], lists.scores[row])
