"""Users' and items' ids, and their positions in the matrix.

`196` and `"196"` are one id; `"007"` is another than `7`. Positions follow the ids' sort order, so that a tie broken
by position goes to the id that sorts first.
"""

import numbers
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np
import polars as pl

from frostlane.cf.kernels.rows import Array
from frostlane.errors import InputError

type Id = int | str

# Below this many, a dictionary look-up for each id is quicker than a call into Polars.
_FEW = 200
_NUMBER = re.compile("0|-?[1-9][0-9]{0,18}")


class Ids:
    """The distinct ids of the users, or of the items: all integers or all text, in order."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    @classmethod
    def encode(cls, column: pl.Series) -> tuple[Ids, Array]:
        """The distinct ids of an `id_column`, and the position of each of its rows."""
        if column.dtype == pl.String or column.is_empty():
            ids = cls(_in_order(column.unique()))
            return ids, ids.positions(column).astype(np.uint32)
        values = column.to_numpy()
        low, high = int(values.min()), int(values.max())
        if not _lie_close(low, high, len(values)):
            ids = cls(column.unique().sort())
            return ids, ids.positions(column).astype(np.uint32)
        steps = values - low
        present = np.zeros(high - low + 1, np.bool_)
        present[steps] = True
        places = np.cumsum(present, dtype=np.uint32) - np.uint32(1)
        return cls(pl.Series(np.flatnonzero(present) + low, dtype=pl.Int64)), places[steps]

    def __len__(self) -> int:
        return len(self.series)

    def __iter__(self) -> Iterator[Id]:
        return iter(self.as_list)

    def __getitem__(self, position: int) -> Id:
        id: Id = self.as_array.item(position)
        return id

    def __contains__(self, id: object) -> bool:
        return self.position(id) >= 0

    def __repr__(self) -> str:
        return f"<{len(self):,} ids: {', '.join(map(repr, self.series.head(3)))}{', …' * (len(self) > 3)}>"

    @property
    def as_list(self) -> list[Id]:
        return self.series.to_list()

    @cached_property
    def as_array(self) -> Array:
        """Unlike a long list, this gives the garbage collector nothing to go through in the middle of a query."""
        return self.series.to_numpy()

    @cached_property
    def by_id(self) -> dict[Id, int]:
        """Positions, by ids in their own type."""
        return dict(zip(self.as_list, range(len(self)), strict=True))

    def position(self, id: object) -> int:
        """The position of an id, or -1."""
        if isinstance(id, int | str) and id in self.by_id:
            return self.by_id[id]
        if id is None:
            return -1
        text = _as_text(id)
        return self.by_id.get(int(text) if self._are_numbers and _NUMBER.fullmatch(text) else text, -1)

    @cached_property
    def _are_numbers(self) -> bool:
        return self.series.dtype != pl.String

    def positions(self, ids: Iterable[Any]) -> Array:
        """The position of each id, or -1."""
        if isinstance(ids, list | tuple | set | dict) and len(ids) < _FEW:
            return np.array([self.position(id) for id in ids], np.int64)
        column = self._in_own_type(id_column(ids))
        if column.is_empty() or self.series.is_empty():
            return np.full(len(column), -1, np.int64)
        if self._are_numbers and not column.has_nulls():
            own, asked = self.as_array, column.to_numpy()
            if _lie_close(low := int(own[0]), high := int(own[-1]), len(own) + len(asked)):
                table = np.full(high - low + 2, -1)
                table[own - low] = np.arange(len(own))
                # Without its sign, a step below the lowest id lies past the highest, where the table has -1.
                steps: Array = np.minimum((asked - low).view(np.uint64), np.uint64(len(table) - 1))
                return table[steps.view(np.int64)]
        places = pl.int_range(len(self), eager=True)
        return column.replace_strict(self.series, places, default=-1, return_dtype=pl.Int64).to_numpy(writable=True)

    def including(self, column: pl.Series) -> Ids:
        """These ids and those of an `id_column`. They stay integers unless a new one is not."""
        new = column.filter(pl.Series(self.positions(column) < 0)).unique()
        if new.is_empty():
            return self
        if not (alike := self._in_own_type(new)).has_nulls():
            return Ids(_in_order(pl.concat([self.series, alike])))
        return Ids(_in_order(pl.concat([self.series.cast(pl.String), new])))

    def where(self, kept: Array) -> Ids:
        return self if kept.all() else Ids(_in_order(self.series.filter(pl.Series(kept))))

    def _in_own_type(self, column: pl.Series) -> pl.Series:
        """Null where an id cannot be one of this type."""
        converted = column.cast(self.series.dtype, strict=False)
        if column.dtype == pl.String and converted.dtype != pl.String:
            return pl.select(pl.when(converted.cast(pl.String) == column).then(converted)).to_series()
        return converted


def _lie_close(low: int, high: int, count: int) -> bool:
    """Such ids, as most are, index a table and need no hashing."""
    return high - low <= 4 * count + 1000


def id_column(ids: Iterable[Any]) -> pl.Series:
    """Ids from any collection, as Int64 or String. A missing one is null."""
    column = _as_series(ids)
    if column.dtype.is_float():
        # pandas turns whole numbers into floats at the least excuse.
        column = column.fill_nan(None)
        if not ((column == column.floor()) & (column.abs() <= 2**53)).all():
            return _id_by_id(column)
    if column.dtype.is_numeric():
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() else column.cast(pl.String)
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return column.cast(pl.String)
    return _id_by_id(column)


def _as_series(ids: Iterable[Any]) -> pl.Series:
    if isinstance(ids, pl.Series):
        return ids
    if hasattr(ids, "__array__"):
        array = np.asarray(ids)
        if array.ndim != 1:
            raise InputError(f"Ids must come as a flat list, not as an array of shape {array.shape}.")
        if array.dtype.kind in "iuf":
            return pl.Series(array)
        ids = array.tolist()
    values = list(ids)
    try:
        return pl.Series(values, dtype=pl.String if values and isinstance(values[0], str) else _integers(values))
    except TypeError, OverflowError:
        return _id_by_id(values)


def _integers(values: list[Any]) -> pl.DataType:
    if not set(map(type, values)) <= {int, np.int64, np.int32}:
        raise TypeError
    return pl.Int64()


def _id_by_id(ids: Iterable[Any]) -> pl.Series:
    values = [None if id is None or id != id else id for id in ids]
    texts = pl.Series([None if id is None else _as_text(id) for id in values], dtype=pl.String)
    whole = texts.cast(pl.Int64, strict=False)
    all_whole = whole.null_count() == texts.null_count() and not any(isinstance(id, str) for id in values)
    return whole if all_whole else texts


def _as_text(id: object) -> str:
    if isinstance(id, str):
        return id
    if type(id) is int or isinstance(id, UUID):
        return str(id)
    if isinstance(id, numbers.Integral) or (isinstance(id, float | np.floating) and id.is_integer()):
        return str(int(id))
    if isinstance(id, float | np.floating):
        return str(id)
    raise InputError(f"An id must be a whole number or text, not {id!r}.")


def _in_order(ids: pl.Series) -> pl.Series:
    if ids.dtype == pl.String and not (as_numbers := ids.cast(pl.Int128, strict=False)).has_nulls():
        return pl.DataFrame({"number": as_numbers, "id": ids}).sort("number", "id")["id"]
    return ids.sort()
