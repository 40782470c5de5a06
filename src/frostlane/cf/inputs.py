"""Ratings as callers hold them in memory, brought to four columns."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl
lazy import narwhals

from frostlane.cf.crosstabs import has_gaps, refuse_crosstab
from frostlane.cf.ids import id_column
from frostlane.cf.kernels.rows import Array
from frostlane.errors import InputError

# Squares of larger numbers, summed, would overflow the single precision in which scores are kept.
LARGEST_VALUE = 1e15
# A dict with more keys is one of users, even if some of them are called "user" and "book".
_MOST_COLUMNS = 20

COUNT_NAMES = ("count", "counts", "plays", "playcount", "clicks", "views", "quantity", "次数")
COLUMN_NAMES = {
    "user": ("user", "u", "uid", "customer", "member", "visitor", "reviewer", "shopper", "buyer", "用户", "用户编号"),
    "item": (
        "item",
        "i",
        "iid",
        "movie",
        "product",
        "artist",
        "book",
        "anime",
        "song",
        "track",
        *("isbn", "sku", "asin", "film", "joke", "物品", "商品", "电影", "商品编号", "物品编号"),
    ),
    "rating": (
        "rating",
        "r",
        "score",
        "stars",
        "preference",
        "value",
        "weight",
        *("feedback", "rate", "grade", "评分", "打分", "分数"),
        *COUNT_NAMES,
    ),
    "time": ("time", "timestamp", "ts", "date", "datetime", "createdat", "ratedat", "时间", "日期"),
}


class Columns(NamedTuple):
    """One row for each row of the input. A blank rating is NaN."""

    users: pl.Series
    items: pl.Series
    values: Array | None = None
    times: Array | None = None
    counted: bool = False
    """Whether the column of values has a name that means a count."""
    shape: tuple[int, int] | None = None
    """Of a matrix, all of whose positions are ids, whether they hold ratings or not."""
    by_place: bool = False
    """Whether a frame's columns of items and ratings were taken for those from their places alone."""


def columns_of(data: Any, names: Mapping[str, str | None]) -> Columns:
    """`names` picks a frame's columns by role: user, item, rating, time."""
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError(f"Ratings takes data that is in memory. For a file, use Ratings.read({data!r}).")
    if _is_frame(data):
        return _from_named(_frame_columns(data), names)
    if isinstance(data, Mapping) and _holds_columns(data):
        raise InputError("The keys of this dict are headings, not users. Make a frame of it: polars.DataFrame(data).")
    if chosen := [role for role, name in names.items() if name is not None]:
        raise InputError(f"{chosen[0]}= names a column of a data frame, and this is a {type(data).__name__}.")
    if hasattr(data, "tocoo"):
        if (matrix := data.tocoo()).ndim != 2:
            raise InputError(f"A sparse matrix must be users by items, not of shape {matrix.shape}.")
        return _checked(matrix.row, matrix.col, matrix.data)._replace(shape=matrix.shape)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        if not 2 <= data.shape[1] <= 4:
            raise InputError(
                f"An array holds (user, item[, rating[, time]]) rows, and this one has {data.shape[1]} columns. "
                "For a matrix of users by items, with 0 for unrated, give scipy.sparse.csr_array(data)."
            )
        return _checked(*np.asarray(data).T)
    if isinstance(data, Mapping):
        return _from_rows(list(_flattened(data)))
    if isinstance(data, Iterable):
        return _from_rows(list(data))
    raise InputError(f"Ratings come as rows, a dict, a data frame or a sparse matrix, not as {type(data).__name__}.")


def check_are_rows(data: Any, columns: Columns) -> None:
    """Refuse a narrow table of users by items, which `columns_of` has taken for rows."""
    is_list = isinstance(data, list) and bool(data) and isinstance(data[0], list)
    if not (is_list or isinstance(data, np.ndarray) or (_is_frame(data) and columns.by_place)):
        return
    others = [pl.Series(column) for column in (columns.values, columns.times) if column is not None]
    # A pandas pivot table has a name for its columns.
    pivoted = not isinstance(data, pl.LazyFrame) and getattr(getattr(data, "columns", None), "name", None) is not None
    if not is_list or has_gaps(*others):
        refuse_crosstab(columns.users, columns.items, *others, labelled=pivoted)


def name_rows(headings: Mapping[str, str]) -> bool:
    """Whether the headings, by role, rule out a table of users by items, in which they would be items' names."""
    return any(bare_name(headings.get(role, "")) in COLUMN_NAMES[role] for role in ("item", "rating"))


def _holds_columns(data: Mapping[Any, Any]) -> bool:
    """`{"user": [...], "item": [...]}` also has the shape of two users' likes. Single letters may well be users."""
    if len(data) > _MOST_COLUMNS or any(isinstance(column, Mapping) for column in data.values()):
        return False
    return _names_user_and_item(key for key in map(str, data) if len(key) > 1)


def _names_user_and_item(header: Iterable[str]) -> bool:
    names = set(map(bare_name, header))
    return all(names.intersection(COLUMN_NAMES[role]) for role in ("user", "item"))


def pick_columns(header: Sequence[str], names: Mapping[str, str | None]) -> dict[str, str]:
    """The column for each role: the one named, or one with a usual name, or else the one in the usual place."""
    listing = ", ".join(header)
    picked = {role: name for role, name in names.items() if name is not None}
    for role, name in picked.items():
        if name not in header:
            raise InputError(f"There is no column {name!r} for {role}=. The columns are: {listing}.")
    if len(set(picked.values())) < len(picked):
        raise InputError("One column cannot have two roles.")
    for role, usual in COLUMN_NAMES.items():
        found = [name for name in header if bare_name(name) in usual and name not in picked.values()]
        if role not in picked and len(found) > 1:
            raise InputError(f"Both {found[0]!r} and {found[1]!r} could be the {role}. Name one with {role}=.")
        if role not in picked and found:
            picked[role] = found[0]
    places = dict(zip(COLUMN_NAMES, header, strict=False))
    if 2 <= len(header) <= 4 and all(places.get(role) == name for role, name in picked.items()):
        # A fourth column of another name is as likely a title or a comment as a time.
        return picked | dict(list(places.items())[:3])
    if "user" not in picked or "item" not in picked:
        raise InputError(f"Name the columns with user=, item= and rating=. The columns are: {listing}.")
    return picked


def bare_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).removesuffix("id") if name.lower() not in ("uid", "iid") else name.lower()


def _is_frame(data: Any) -> bool:
    # Asking a lazy frame for its columns would run its query.
    return isinstance(data, pl.LazyFrame) or hasattr(data, "columns")


def _frame_columns(data: Any) -> dict[str, Any]:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return {column.name: column for column in data.lazy().collect()}
    try:
        frame = narwhals.from_native(data, eager_only=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"This {type(data).__name__} cannot be read as a data frame: {error}") from error
    return {str(column.name): column for column in frame.iter_columns()}


def _from_named(columns: Mapping[str, Any], names: Mapping[str, str | None]) -> Columns:
    declined = {role for role in ("rating", "time") if names.get(role) == "none" and "none" not in columns}
    named = {role: str(name) for role, name in names.items() if name is not None and role not in declined}
    picked = {role: name for role, name in pick_columns(list(columns), named).items() if role not in declined}
    if "rating" not in picked.keys() | declined:
        spare = [name for name, column in columns.items() if name not in picked.values() and column.dtype.is_numeric()]
        if spare:
            raise InputError(f'Is {spare[0]!r} the rating? Name it with rating=, or give rating="none" for likes.')
    chosen = [_plain(columns[picked[role]]) if role in picked else None for role in COLUMN_NAMES]
    by_place = "item" not in named and not name_rows(picked)
    return _checked(*chosen)._replace(counted=bare_name(picked.get("rating", "")) in COUNT_NAMES, by_place=by_place)


def _plain(column: Any) -> Any:
    """A Narwhals column as something that Polars takes without PyArrow."""
    if isinstance(column, pl.Series):
        return column
    if column.null_count():
        return [None if null else value for value, null in zip(column.to_list(), column.is_null(), strict=True)]
    return column.to_numpy()


def _flattened(histories: Mapping[Any, Any]) -> Iterator[tuple[Any, ...]]:
    for user, history in histories.items():
        for entry in history_entries(history):
            yield (user, *entry)


def history_entries(history: Any) -> list[tuple[Any, ...]]:
    """`{item: rating}`, `[(item, rating)]`, `[item]`, a frame or a sparse row, as tuples that start with the item."""
    if type(history) is dict:
        return list(history.items())
    if _is_frame(history):
        return _frame_entries(history)
    if hasattr(history, "tocoo"):
        if (row := history.tocoo()).shape[:-1] not in ((), (1,)):
            raise InputError(f"A sparse history is one row of the matrix, not of shape {row.shape}.")
        return list(zip(row.col.tolist(), row.data.tolist(), strict=True))
    # A pandas Series maps items to ratings, unless it is a frame's column of items, whose index is only row numbers.
    if hasattr(history, "items") and bare_name(str(getattr(history, "name", ""))) not in COLUMN_NAMES["item"]:
        return list(history.items())
    if isinstance(history, np.ndarray):
        history = history.tolist()
    if isinstance(history, str | bytes) or not isinstance(history, Iterable):
        raise InputError(f"A history is {{item: rating}}, [(item, rating)] or [item], not {history!r}.")
    return [tuple(entry) if isinstance(entry, tuple | list) else (entry,) for entry in history]


def _frame_entries(frame: Any) -> list[tuple[Any, ...]]:
    """One person's rows, whose columns are found as those of any ratings are. The user's may be left out."""
    columns = _frame_columns(frame)
    if not any(bare_name(name) in COLUMN_NAMES["user"] for name in columns) and columns:
        columns = {"user": pl.zeros(len(next(iter(columns.values()))), pl.Int64, eager=True)} | columns
    found = _from_named(columns, {"time": "none"})
    if found.users.n_unique() > 1:
        raise InputError(f"A history is one person's, and this frame has {found.users.n_unique():,} users.")
    return list(zip(found.items, *([] if found.values is None else [found.values]), strict=True))


def _from_rows(rows: list[Any]) -> Columns:
    if not rows:
        return _checked([], [])
    if not set(map(type, rows)) <= {tuple, list}:
        if all(isinstance(row, Mapping) for row in rows):
            return _from_records(rows)
        fields: tuple[str, ...] = getattr(rows[0], "_fields", ())
        # pandas puts the row's number first, as `Index`, in `itertuples()`.
        if (fields[:1] == ("Index",) or _names_user_and_item(fields)) and len(set(map(type, rows))) == 1:
            first = 1 if fields[0] == "Index" else 0
            return _from_records([dict(zip(fields[first:], row[first:], strict=True)) for row in rows])
        for number, row in enumerate(rows, 1):
            if isinstance(row, str | bytes | Mapping | set) or not hasattr(row, "__len__"):
                raise InputError(f"Row {number} must be (user, item[, rating[, time]]), not {row!r}.")
    width = len(rows[0])
    if not 2 <= width <= 4:
        raise InputError(f"A row is (user, item[, rating[, time]]), but row 1 has {width} fields.")
    if set(map(len, rows)) != {width}:
        number, row = next((number, row) for number, row in enumerate(rows, 1) if len(row) != width)
        raise InputError(f"Row {number} has {len(row)} fields, and row 1 has {width}: {row!r}.")
    return _checked(*[[row[field] for row in rows] for field in range(width)])


def _from_records(rows: Sequence[Mapping[Any, Any]]) -> Columns:
    keys = {str(key): key for key in rows[0]}
    picked = pick_columns(list(keys), {})
    if "rating" not in picked:
        spare = [name for name, key in keys.items() if name not in picked.values() and isinstance(rows[0][key], Real)]
        if spare:
            raise InputError(f'Is {spare[0]!r} the rating? Call it "rating", or leave it out if these are likes.')
    columns = [[row.get(keys[picked[role]]) for row in rows] if role in picked else None for role in COLUMN_NAMES]
    return _checked(*columns)._replace(counted=bare_name(picked.get("rating", "")) in COUNT_NAMES)


def _checked(users: Any, items: Any, values: Any = None, times: Any = None) -> Columns:
    return Columns(
        _ids(users, "user"),
        _ids(items, "item"),
        None if values is None else _values(values),
        None if times is None else _seconds(times),
    )


def _ids(ids: Any, role: str) -> pl.Series:
    column = id_column(ids)
    if column.has_nulls() or (column.dtype == pl.String and (column == "").any()):
        blank = column.cast(pl.String).fill_null("") == ""
        raise InputError(f"Row {blank.arg_true()[0] + 1} has no {role}.")
    return column


def _values(column: Any) -> Array:
    try:
        values = np.array(column.cast(pl.Float64) if isinstance(column, pl.Series) else column, np.float64)
    except TypeError, ValueError, OverflowError, pl.exceptions.PolarsError:
        values = np.array([_value(value, number) for number, value in enumerate(column, 1)])
    if values.ndim != 1:
        raise InputError(f"The rating in row 1 is not a number: {column[0]!r}.")
    if (absurd := np.abs(values) > LARGEST_VALUE).any():
        row = int(absurd.argmax())
        raise InputError(f"The rating in row {row + 1} is {values[row]:g}; the limit is ±{LARGEST_VALUE:g}.")
    return values


def _value(value: Any, row: int) -> float:
    try:
        return np.nan if value is None or value == "" else float(value)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"The rating in row {row} is not a number: {value!r}.") from None


def _seconds(times: Any) -> Array:
    """Numbers stay as they are; dates and times become seconds since 1970."""
    if isinstance(times, np.ndarray) and times.dtype.kind in "MO":
        times = times.astype("datetime64[us]") if times.dtype.kind == "M" else times.tolist()
    try:
        column = pl.Series(times, strict=False)
        if column.dtype == pl.String:
            numbers = column.cast(pl.Float64, strict=False)
            column = column.str.to_datetime(time_zone="UTC", strict=False) if numbers.is_null().all() else numbers
        if column.dtype.is_temporal():
            column = column.dt.epoch("us") / 1e6
        seconds = column.cast(pl.Float64).to_numpy(writable=True)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Times must be numbers, dates or ISO 8601 text; the first is {times[0]!r}.") from error
    if not (finite := np.isfinite(seconds)).all():
        row = int(finite.argmin())
        raise InputError(f"The time in row {row + 1} is missing or unreadable: {times[row]!r}.")
    return seconds
