"""Parquet and CSV on any path that Spark reads."""

from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession, functions

from frostlane.cf.inputs import COUNT_NAMES, bare_name
from frostlane.cf.reading.layout import lay_out, pick_roles
from frostlane.errors import InputError
from frostlane.spark.ratings import SparkRatings
from frostlane.spark.session import cause_of
from frostlane.tables import read_table

_SAMPLE_LINES = 1000
_PARQUET_MARK = "PAR1"


def read_ratings(
    session: SparkSession,
    path: str,
    *,
    header: bool | None = None,
    separator: str | None = None,
    comments: bool = False,
    decimal: str | None = None,
    **options: Any,
) -> SparkRatings:
    """A Parquet or UTF-8 text file, or a folder of them. The other options are those of `SparkRatings`.

    The title, header, separator and columns of a text file are found from its first lines, as on one machine.
    """
    named: dict[str, Any] = {role: options.pop(role, None) for role in ("user", "item", "rating", "time")}
    try:
        lines = session.read.text(path)
        sample = [row.value for row in lines.take(_SAMPLE_LINES)]
        is_parquet = bool(sample) and sample[0].startswith(_PARQUET_MARK)
        frame = session.read.parquet(path) if is_parquet else lines
    except (PySparkException, Py4JError) as error:
        raise InputError(f"Spark cannot read {path}: {cause_of(error)}") from error
    if is_parquet:
        picked = pick_roles(frame.columns, named)
        # Without its other columns, a frame whose rating was declined is one of likes.
        frame = frame.select(*(f"`{name}`" for name in picked.values())) if named["rating"] else frame
        options.update(picked)
        return SparkRatings(frame, **options)
    if any("\0" in line for line in sample):
        raise InputError(f"On Spark, ratings must be Parquet or text in UTF-8, and {path} is neither.")
    separator = "\t" if separator in (r"\t", "tab") else separator
    return SparkRatings(_cells(lines, sample, named, header, separator, comments, decimal), from_text=True, **options)


def _cells(
    lines: DataFrame,
    sample: list[str],
    named: dict[str, Any],
    header: bool | None,
    separator: str | None,
    comments: bool,
    decimal: str | None,
) -> DataFrame:
    table = read_table("\n".join(sample).encode(), encoding="utf-8", separator=separator, comments=comments)
    sheet = lay_out(table, named, header)
    if sheet.cells.is_empty():
        raise InputError("There are no ratings: the table has no rows of data.")
    # Each file of a folder may repeat the title and the header, so those are left out wherever they stand.
    line = functions.col("value")
    is_data = ~line.isin(sample[: sheet.cells["row"][0] - 1]) & line.rlike(r'[^\s,;|"]')
    lines = lines.where(is_data & ~line.startswith("#") if comments else is_data)
    if table.separator == " ":
        line = functions.regexp_replace(functions.trim(line), r"\s+", " ")
    places = {role: _place(letter) for role, letter in sheet.letters.items()}
    schema = ", ".join(f"c{place} string" for place in range(max(places.values()) + 1))
    fields = functions.from_csv(line, schema, {"sep": table.separator or ",", "escape": '"'})
    columns = {role: functions.trim(fields[f"c{place}"]) for role, place in places.items()}
    for role in ("user", "item"):
        # pandas writes whole numbers like this once their column has held a blank.
        if sheet.cells[role].str.contains(r"^\d+\.0$").all():
            columns[role] = functions.regexp_replace(columns[role], r"\.0$", "")
    if not sheet.headings and table.separator in (",", "\t"):
        # In Mahout's format the last line for a pair wins, whatever its time.
        columns.pop("time", None)
    if "rating" in columns:
        counted = bare_name(sheet.headings.get("rating", "")) in COUNT_NAMES
        columns["count" if counted else "rating"] = _with_decimal_point(columns.pop("rating"), decimal)
    return lines.select(*(column.alias(name) for name, column in columns.items()))


def _place(letters: str) -> int:
    """Column A is 0, and AA is 26."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _with_decimal_point(text: Column, decimal: str | None) -> Column:
    if decimal == ",":
        return functions.translate(text, ",.", ".")
    # Three digits after a comma may be thousands. They are left unreadable, and so are refused.
    return text if decimal else functions.regexp_replace(text, r",(\d\d?)$", ".$1")


def write_frame(frame: DataFrame, path: str) -> None:
    """Write a folder of CSV files if the path ends in .csv, and otherwise of Parquet. Nothing is overwritten."""
    try:
        if path.lower().rstrip("/").endswith(".csv"):
            frame.write.csv(path, header=True, escape='"')
        else:
            frame.write.parquet(path)
    except (PySparkException, Py4JError) as error:
        raise InputError(f"Spark could not write {path}: {cause_of(error)}") from error
