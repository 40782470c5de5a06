"""The first pass over a Spark DataFrame of ratings: its columns, its ids, and anything wrong with it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import IntegralType, NumericType, StringType

from frostlane.cf.ids import Ids, id_column
from frostlane.cf.inputs import LARGEST_VALUE, pick_columns
from frostlane.cf.kernels.rows import Array
from frostlane.errors import InputError

ROLES = ("user", "item")


class Survey(NamedTuple):
    ids: dict[str, Ids]
    counts: dict[str, Array]
    """By role, the number of rows with each id."""
    extremes: Array
    """The lowest and the highest rating."""


def by_role(frame: DataFrame, names: Mapping[str, str | None]) -> tuple[DataFrame, dict[str, str]]:
    """The frame with the columns user, item and perhaps rating and time, and the names that they had."""
    picked = pick_columns(frame.columns, names)
    spare = [f.name for f in frame.schema if f.name not in picked.values() and isinstance(f.dataType, NumericType)]
    if spare and "rating" not in picked:
        raise InputError(f"Is {spare[0]!r} the rating? Name it with rating=, or leave it out if these are likes.")
    frame = frame.toDF(*(next((r for r, n in picked.items() if n == name), "unused") for name in frame.columns))
    return frame.select(*picked), picked


def typed(frame: DataFrame) -> DataFrame:
    """Ids as integers or text, and the rest as numbers. What cannot be read is null."""
    return frame.select(*(_typed(frame, role).alias(role) for role in frame.columns))


def _typed(frame: DataFrame, role: str) -> Column:
    column, kind = frame[role], frame.schema[role].dataType
    if role in ROLES and isinstance(kind, IntegralType):
        return column.cast("long")
    if role in ROLES:
        # A float id is kept as one: `id_column` knows what pandas does to whole numbers.
        return column if isinstance(kind, NumericType) else functions.nullif(column.cast("string"), functions.lit(""))
    if role == "time" and not isinstance(kind, NumericType):
        text = column if isinstance(kind, StringType) else column.cast("string")
        return functions.coalesce(text.try_cast("double"), text.try_cast("timestamp").cast("double"))
    number = column.try_cast("double")
    return functions.when(functions.abs(number) <= LARGEST_VALUE, number)


def survey(frame: DataFrame, *, from_text: bool) -> Survey:
    """`from_text` takes ids for integers if that loses nothing, as reading a file on one machine does."""
    clean = typed(frame)
    rating = clean["rating"] if "rating" in clean.columns else functions.lit(1.0)
    whole = functions.expr(" and ".join(f"{role} is not null" for role in clean.columns))
    sums = clean.groupingSets([["user"], ["item"]], "user", "item").agg(
        functions.grouping("item").alias("of_user"),
        functions.count("*").alias("count"),
        functions.bool_and(whole).alias("whole"),
        functions.min(rating).alias("low"),
        functions.max(rating).alias("high"),
    )
    found = pl.DataFrame(sums.toArrow())
    if found.is_empty():
        raise InputError("There are no ratings.")
    if not found["whole"].all():
        _refuse_unreadable(frame)
    ids, counts = {}, {}
    for role, rows in zip(ROLES, (found.filter(of_user=1), found.filter(of_user=0)), strict=True):
        ids[role], positions = Ids.encode(_ids(rows[role], from_text))
        counts[role] = np.bincount(positions, rows["count"].to_numpy()).astype(np.int64)
    return Survey(ids, counts, np.array([found["low"].min(), found["high"].max()]))


def _ids(column: pl.Series, from_text: bool) -> pl.Series:
    if not from_text:
        return id_column(column)
    if column.str.contains("\ufffd").any():
        raise InputError("On Spark a text file must be in UTF-8, and some ids are not.")
    whole = column.cast(pl.Int64, strict=False)
    return whole if whole.cast(pl.String).eq_missing(column).all() else column


def _refuse_unreadable(frame: DataFrame) -> None:
    for role in frame.columns:
        if row := frame.where(_typed(frame, role).isNull()).first():
            cells = ", ".join(
                f"{name} {str(value)[:60]!r}" for name, value in row.asDict().items() if value is not None
            )
            raise InputError(f"A row's {role} is missing or unreadable: {cells or 'it is empty'}.")


def typical_values(frame: DataFrame, extremes: Array) -> Array:
    """A few ratings that stand for all in telling counts from ratings: the extremes, the median and any fraction."""
    rating = functions.col("rating")
    row = frame.agg(functions.percentile_approx(rating, 0.5), functions.bool_and(rating % 1 == 0)).collect()[0]
    return np.array([*extremes, row[0] if row[1] else 0.5])
