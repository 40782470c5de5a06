"""The sparse matrix that every kernel takes, and the loops that rearrange it."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from frostlane._compiled import in_threads, kernel, thread_count

type Array = NDArray[Any]

# For kernels that allocate nothing. Counting references to their arrays would cost more than a short call's work.
loop = kernel(_nrt=False)
# For the steps of such a kernel's inner loop, where passing the arrays would.
inlined = kernel(_nrt=False, forceinline=True)

# In a kernel, `int` leaves an unsigned number as it is, and what takes it would be compiled once more.
signed = cast(Callable[[Any], int], np.int64)

# Fewer entries than this are moved sooner than another thread wakes up.
_ENTRIES_FOR_A_THREAD = 40_000


class Rows(NamedTuple):
    """Compressed sparse rows. Row r holds the entries `starts[r]:starts[r + 1]`; a stored 0 is a value."""

    starts: Array
    """int64, from 0."""
    columns: Array
    """uint32, so that kernels index with no test for a negative position. Ascending, but in tables of neighbours."""
    values: Array
    width: int

    @classmethod
    def from_entries(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Rows:
        """From entries that are already in row order."""
        starts = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int64, copy=False)
        return cls(starts, columns.astype(np.uint32, copy=False), values, shape[1])

    @classmethod
    def single(cls, columns: Array, values: Array, width: int) -> Rows:
        return cls(np.array([0, len(columns)], np.int64), columns.astype(np.uint32, copy=False), values, width)

    @classmethod
    def blank(cls, height: int, room: int, width: int) -> Rows:
        """For a kernel to fill with at most `room` neighbours."""
        return cls(np.zeros(height + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.float32), width)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def lengths(self) -> Array:
        lengths: Array = self.starts[1:] - self.starts[:-1]
        return lengths

    def column_lengths(self) -> Array:
        counts = np.zeros(self.width, np.int64)
        _count(self.columns, counts)
        return counts

    def owners(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(self.height, dtype=np.uint32), self.lengths())

    def with_values(self, values: Array) -> Rows:
        return Rows(self.starts, self.columns, values, self.width)

    def window(self, first: int, stop: int) -> Rows:
        """The rows `first:stop`, sharing their entries with this matrix."""
        starts = self.starts[first : stop + 1]
        begin, end = starts[0], starts[-1]
        return Rows(starts - begin, self.columns[begin:end], self.values[begin:end], self.width)

    def take(self, rows: Array) -> Rows:
        if len(rows) == 1:
            return self.window(int(rows[0]), int(rows[0]) + 1)
        return Rows(*_taken(self.starts, self.columns, self.values, rows.astype(np.int64)), self.width)

    def in_order(self) -> Rows:
        """With each row's columns ascending."""
        if self.height > 1:
            return self.transposed().transposed()
        order = self.columns.argsort()
        return Rows(self.starts, self.columns[order], self.values[order], self.width)

    def where(self, kept: Array) -> Rows:
        """The entries that a mask keeps, in a matrix of the same shape."""
        entries = np.flatnonzero(kept)
        starts = np.searchsorted(entries, self.starts).astype(np.int64, copy=False)
        return Rows(starts, self.columns[entries], self.values[entries], self.width)

    def sums(self) -> Array:
        return _row_sums(self, False)

    def squares(self) -> Array:
        return _row_sums(self, True)

    def means(self) -> Array:
        """Zero for an empty row."""
        means: Array = self.sums() / np.maximum(self.lengths(), 1)
        return means

    def reach(self, against: Rows) -> Array:
        """For each row, the number of entries in the rows of `against` that its columns name."""
        return _reach(self.starts, self.columns, against.starts)

    def locate(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """For each pair, the entry where it is or would be inserted, and whether it is there."""
        return _locate(self, rows.astype(np.int64), columns.astype(np.int64))

    def transposed(self) -> Rows:
        # Each part of the rows has its own place in every column, which pays only if the columns are long.
        entries = len(self.columns)
        parts = max(1, min(thread_count(), entries // max(_ENTRIES_FOR_A_THREAD, 4 * self.width)))
        firsts = [0, *(int(self.starts.searchsorted(entries * part // parts)) for part in range(1, parts)), self.height]
        places, ends = np.zeros((parts, self.width + 1), np.int64), self.starts[firsts]
        columns, values = np.empty_like(self.columns), np.empty_like(self.values)
        in_threads(lambda part: _count(self.columns[ends[part] : ends[part + 1]], places[part, 1:]), range(parts))
        _add_up(places)
        in_threads(
            lambda part: _turn(self, firsts[part], firsts[part + 1], places[part, 1:], columns, values), range(parts)
        )
        return Rows(places[-1].copy(), columns, values, self.height)

    def to_dense(self) -> Array:
        table = np.zeros((self.height, self.width), self.values.dtype)
        table[self.owners(), self.columns] = self.values
        return table

    def to_scipy(self) -> csr_array[Any, Any]:
        return csr_array((self.values, self.columns.view(np.int32), self.starts), shape=(self.height, self.width))


def starts_of(lengths: Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def stacked(blocks: list[Rows], home: Rows | None = None) -> Rows:
    """If the blocks lie in order in the entries of `home`, and fill most of them, they close up where they are."""
    if len(blocks) == 1:
        return blocks[0]
    starts = starts_of(np.concatenate([block.lengths() for block in blocks]))
    in_place = home is not None and 2 * starts[-1] > len(home.values)

    def joined(field: str) -> Array:
        parts: list[Array] = [getattr(block, field) for block in blocks]
        if not in_place:
            return np.concatenate(parts)
        whole: Array = getattr(home, field)
        filled = 0
        for part in parts:
            whole[filled : filled + len(part)] = part
            filled += len(part)
        return whole[:filled]

    columns, values = in_threads(joined, ("columns", "values"))
    return Rows(starts, columns, values, blocks[0].width)


@kernel(inline="always")
def span(first: Any, stop: Any) -> range:
    """An unsigned range: indexing by it needs no test for a negative position, which would keep loops scalar."""
    return range(np.uint64(first), np.uint64(stop))


@kernel(inline="always")
def entries_of(rows: Rows, row: Any) -> range:
    return range(np.uint64(rows.starts[row]), np.uint64(rows.starts[np.int64(row) + 1]))


@loop
def first_from(columns: Array, first: int, stop: int, column: int) -> int:
    """The first entry of `first:stop` whose column is at least `column`."""
    while first < stop:
        middle = (first + stop) >> 1
        if columns[middle] < column:
            first = middle + 1
        else:
            stop = middle
    return first


@kernel
def _locate(matrix: Rows, rows: Array, columns: Array) -> tuple[Array, Array]:
    places, found = np.empty(len(rows), np.int64), np.empty(len(rows), np.bool_)
    for pair in range(len(rows)):
        stop = matrix.starts[rows[pair] + 1]
        place = first_from(matrix.columns, matrix.starts[rows[pair]], stop, columns[pair])
        places[pair] = place
        found[pair] = place < stop and matrix.columns[place] == columns[pair]
    return places, found


@kernel
def _row_sums(rows: Rows, squared: bool) -> Array:
    sums = np.empty(len(rows.starts) - 1)
    for row in range(len(sums)):
        total = 0.0
        for entry in entries_of(rows, row):
            total += rows.values[entry] * (rows.values[entry] if squared else 1.0)
        sums[row] = total
    return sums


@kernel
def _reach(starts: Array, columns: Array, other_starts: Array) -> Array:
    counts = np.empty(len(starts) - 1, np.int64)
    for row in range(len(counts)):
        count = 0
        for entry in span(starts[row], starts[row + 1]):
            count += other_starts[columns[entry] + 1] - other_starts[columns[entry]]
        counts[row] = count
    return counts


@kernel
def _taken(starts: Array, columns: Array, values: Array, rows: Array) -> tuple[Array, Array, Array]:
    ends = np.zeros(len(rows) + 1, np.int64)
    for place in range(len(rows)):
        ends[place + 1] = ends[place] + starts[rows[place] + 1] - starts[rows[place]]
    some_columns, some_values = np.empty(ends[-1], np.uint32), np.empty(ends[-1], values.dtype)
    for place in range(len(rows)):
        source, target = np.uint64(starts[rows[place]]), np.uint64(ends[place])
        for step in span(0, ends[place + 1] - ends[place]):
            some_columns[target + step], some_values[target + step] = columns[source + step], values[source + step]
    return ends, some_columns, some_values


@loop
def _count(keys: Array, counts: Array) -> None:
    for key in keys:
        counts[key] += 1


@loop
def _add_up(counts: Array) -> None:
    """Turn counts, by part and key, into first places. Placing the entries moves each on to the start of the next."""
    total = 0
    for key in range(counts.shape[1]):
        for part in range(len(counts)):
            counts[part, key], total = total, total + counts[part, key]


@loop
def _turn(rows: Rows, first: int, stop: int, next_free: Array, columns: Array, values: Array) -> None:
    for row in range(first, stop):
        for entry in entries_of(rows, row):
            column = rows.columns[entry]
            place = np.uint64(next_free[column])
            next_free[column] += 1
            columns[place], values[place] = row, rows.values[entry]


@loop
def _group(keys: Array, starts: Array, order: Array) -> None:
    next_free = starts[0, 1:]
    _count(keys, next_free)
    _add_up(starts)
    for entry in range(len(keys)):
        order[next_free[keys[entry]]] = entry
        next_free[keys[entry]] += 1


def grouped(keys: Array, key_count: int) -> tuple[Array, Array]:
    """A stable counting sort: where each key's group starts, and the order that sorts the keys."""
    starts, order = np.zeros((1, key_count + 1), np.int64), np.empty(len(keys), np.int64)
    _group(np.require(keys, np.uint32, ["C", "W"]), starts, order)
    return starts[0], order


def spliced(stored: Array, leaving: Array, arriving: Array, added: Array) -> Array:
    """`stored` without its places `leaving`, and with `added` at the places `arriving` of the result."""
    result = np.empty(len(stored) - len(leaving) + len(added), stored.dtype)
    _splice(stored, leaving, arriving, added, result)
    return result


@loop
def _splice(stored: Array, leaving: Array, arriving: Array, added: Array, result: Array) -> None:
    read = written = left = arrived = 0
    while written < len(result):
        until_leaving = (leaving[left] if left < len(leaving) else len(stored)) - read
        until_arriving = (arriving[arrived] if arrived < len(arriving) else len(result)) - written
        run = min(until_leaving, until_arriving)
        source, target = stored[read : read + run], result[written : written + run]
        for place in range(run):
            target[place] = source[place]
        read, written = read + run, written + run
        if run < until_arriving:
            read, left = read + 1, left + 1
        elif arrived < len(arriving):
            result[written] = added[arrived]
            written, arrived = written + 1, arrived + 1
