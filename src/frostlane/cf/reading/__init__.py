"""Ratings from a file or a database table."""

import io
import os
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from frostlane.cf.checks import DataWarning, check_choice
from frostlane.cf.crosstabs import has_gaps, refuse_crosstab
from frostlane.cf.inputs import COUNT_NAMES, bare_name, name_rows
from frostlane.cf.ratings import Ratings
from frostlane.cf.reading import cells
from frostlane.cf.reading.layout import Column, Sheet, lay_out, names_columns, the_ratings_among
from frostlane.errors import InputError
from frostlane.tables import Table, read_tables
lazy from frostlane.cf.reading.database import fetch

File = str | os.PathLike[str] | bytes
Source = File | io.IOBase
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)
BLANKS = ("error", "skip", "delete")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a source. Whatever is left None is worked out from its content, or asked for if that is unsafe."""

    user: Column | None = None
    """A column's heading, or its number from 1. Likewise `item`, `rating` and `time`, the last two also "none"."""
    item: Column | None = None
    rating: Column | None = None
    time: Column | None = None
    header: bool | None = None
    """Whether a row of headings comes before the data."""
    comments: bool | None = None
    """Whether lines that start with `#` are comments."""
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    """The decimal mark, "." or ","."""
    date_format: str | None = None
    """As for `strptime`, such as "%d/%m/%Y"."""
    blanks: str | None = None
    """A row without a rating is an "error", one to "skip", or, as in Mahout's files, an order to "delete" the pair."""
    table: str = "taste_preferences"
    """In a database: a table or view, perhaps as `schema.name`."""

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if self.blanks is not None:
            check_choice("blanks", self.blanks, BLANKS)

    @property
    def columns(self) -> dict[str, Column | None]:
        return {"user": self.user, "item": self.item, "rating": self.rating, "time": self.time}


def read_ratings(
    source: Source,
    *,
    scale: tuple[float, float] | None = None,
    kind: str | None = None,
    repeats: str | None = None,
    **options: Any,
) -> Ratings:
    """Read delimited text (also in gzip or zip), Excel, Parquet, or a table given by a database URL.

    `scale`, `kind` and `repeats` are as for `Ratings`, and the other options are the fields of `Reading`.
    """
    reading = Reading(**options)
    sheet = _sheet_of(source, reading)
    rows = _rows_of(sheet, reading)
    by_place = reading.item is None and not name_rows(sheet.headings)
    if by_place and (sheet.headings or has_gaps(*rows.get_columns()[2:])):
        refuse_crosstab(*rows)
    del sheet
    blanks = "delete" if any(rows.null_count().row(0)) else "error"
    return Ratings(rows, scale=scale, kind=kind, repeats=repeats, blanks=blanks)


def read_rows(source: Source, **options: Any) -> pl.DataFrame:
    """The rows as they stand, in order: user, item and, if present, rating (or count) and time.

    A null rating deletes its pair, so the frame can be given to `Model.update`.
    """
    reading = Reading(**options)
    return _rows_of(_sheet_of(source, reading), reading)


def _rows_of(sheet: Sheet, reading: Reading) -> pl.DataFrame:
    if sheet.cells.is_empty():
        raise InputError("There are no ratings: the table has no rows of data.")
    rows = pl.DataFrame({role: cells.ids(sheet.column(role)) for role in ("user", "item")})
    values = _values(sheet, reading)
    if "time" in sheet.cells and (times := _times(sheet, reading, rows, values)) is not None:
        rows = rows.with_columns(time=times)
    if values is None:
        return rows
    counted = bare_name(sheet.headings.get("rating", "")) in COUNT_NAMES
    rows = rows.insert_column(2, values.alias("count" if counted else "rating"))
    return rows.drop_nulls() if reading.blanks == "skip" else rows


def _sheet_of(source: Source, reading: Reading) -> Sheet:
    if isinstance(source, io.IOBase):
        if isinstance(content := source.read(), str):
            return _sheet_of_file(content.encode(), replace(reading, encoding="utf-8"))
        return _sheet_of_file(content, reading)
    if not isinstance(source, str | bytes | os.PathLike):
        raise InputError(f"A {type(source).__name__} is no file or database. For data in memory, use Ratings(data).")
    if isinstance(source, str) and (url := re.match(r"([\w+]{2,})://", source)):
        if url[1].lower() in ("http", "https", "ftp"):
            raise InputError("Ratings are not fetched from the web. Download the file, and give its path.")
        return fetch(source, reading.table, reading.columns)
    # A file with comments is parsed twice, and a pipe can be read only once.
    with suppress(OSError):
        if not isinstance(source, bytes) and Path(source).is_fifo():
            source = Path(source).read_bytes()
    try:
        return _sheet_of_file(source, reading)
    except InputError as error:
        if not isinstance(source, bytes) and _JSON_NAME.search(str(source)) and Path(source).is_file():
            raise InputError("JSON is not read. Convert it to CSV or Parquet, or load it as a frame.") from error
        raise


def _sheet_of_file(source: File, reading: Reading) -> Sheet:
    def read(comments: bool) -> Table:
        separator = "\t" if reading.separator in (r"\t", "tab") else reading.separator
        tables = read_tables(
            source, encoding=reading.encoding, separator=separator, comments=comments, sheet=reading.sheet
        )
        return the_ratings_among(list(tables), reading.columns)

    if reading.comments is not None:
        return lay_out(read(reading.comments), reading.columns, reading.header)
    table = read(False)
    marked = table.cells.filter(pl.nth(1).str.starts_with("#"))
    if marked.is_empty() or table.separator is None:
        return lay_out(table, reading.columns, reading.header)
    return _sheet_with_marks(table, marked, read(True), reading)


def _sheet_with_marks(whole: Table, marked: pl.DataFrame, unmarked: Table, reading: Reading) -> Sheet:
    """A `#` may start a comment, a heading or an id. Only Mahout's format, which has no header, settles which."""
    sheet = lay_out(unmarked, reading.columns, reading.header)
    if sheet.headings:
        width = unmarked.cells.drop("row").select(pl.sum_horizontal(pl.all().is_not_null()).median()).item()
        like_data = marked.filter(
            pl.col("row") > sheet.header_row,
            pl.nth(1).str.contains(r"^#\S+$"),
            pl.sum_horizontal(pl.exclude("row").is_not_null()) >= width,
        )
        if like_data.height:
            row, first = like_data.row(0)[:2]
            raise InputError(f"Row {row} starts with {first!r}. Is it a comment or data? Say which with comments=.")
        return sheet
    above = marked.filter(pl.col("row") < sheet.cells["row"][0]).tail(1)
    headings = above.with_columns(pl.nth(1).str.strip_chars_start("# "))
    body = whole.cells.filter(pl.col("row").is_in(sheet.cells["row"].implode()))
    if (
        whole.separator == " "
        or reading.header is False
        or not any(names_columns(row[1:], {}) for row in headings.rows())
    ):
        return sheet
    return lay_out(Table(pl.concat([headings, body]), whole.separator), reading.columns, True)


def _values(sheet: Sheet, reading: Reading) -> pl.Series | None:
    if "rating" not in sheet.cells:
        return None
    column = sheet.column("rating")
    # Mahout leaves the value out throughout for likes that have a time.
    if column.texts.null_count() == len(column.texts) and (not sheet.headings or sheet.in_database):
        return None
    values = cells.numbers(column, reading.decimal, sheet.separator, lenient=reading.blanks == "skip")
    if not sheet.headings and reading.rating is None and "time" not in sheet.cells and (values > 1e8).all():
        raise InputError("The third column looks like a time. Say which it is with time=3 or rating=3.")
    if values.has_nulls() and reading.blanks not in ("skip", "delete"):
        if sheet.headings or reading.blanks == "error":
            column.refuse(values.is_null(), 'has no rating. Fill it in, or leave such rows out with blanks="skip"')
        message = f"{values.null_count():,} rows have no rating; as in Mahout, each deletes its pair."
        warnings.warn(message, DataWarning, 5)
    return values


def _times(sheet: Sheet, reading: Reading, pairs: pl.DataFrame, values: pl.Series | None) -> pl.Series | None:
    column = sheet.column("time")
    try:
        times = cells.times(column, sheet.headings.get("time", ""), reading.date_format)
        missing = times.is_null() if values is None else times.is_null() & values.is_not_null()
        column.refuse(missing, 'has no time. Fill it in, or do without times with time="none"')
    except InputError as error:
        # Unless a pair repeats, no recommendation depends on the times, so a column that was only guessed can go.
        if reading.time is not None or reading.date_format or not sheet.headings or _has_repeats(pairs):
            raise
        warnings.warn(f"The times are left out. {error}", DataWarning, 5)
        return None
    times = times.fill_null(strategy="max")
    if not sheet.headings and sheet.separator in (",", "\t") and _has_repeats(pairs):
        # In Mahout's format the last line for a pair wins, whatever its time.
        return pairs.select(pl.lit(times).last().over("user", "item")).to_series()
    return times


def _has_repeats(pairs: pl.DataFrame) -> bool:
    return pairs.n_unique() < pairs.height
