"""How commands print: results on stdout in the chosen format, notes and progress on stderr."""

import codecs
import errno
import io
import math
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer
lazy import polars as pl
lazy from pydantic_core import to_json

from frostlane.errors import InputError
from frostlane.progress import progress as progress


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the results.")]

_ROWS_PER_WRITE = 100_000
# Line breaks would tear a table, and escape or direction codes would let a cell redraw the terminal.
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
# What a spreadsheet would run as a formula, and the signed numbers that start the same way but are harmless.
_FORMULA = r"^[=+\-@\t\r]"
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?$"


def print_rows(
    rows: Sequence[Mapping[str, Any]] | pl.DataFrame, format: Format, columns: Sequence[str] | None = None
) -> None:
    """Print flat rows. `columns` picks and orders them, and gives an empty list its header."""
    if isinstance(rows, Sequence):
        names = list(columns or dict.fromkeys(name for row in rows for name in row))
        if format is Format.JSON:
            print_json([{name: row.get(name) for name in names} for row in rows])
            return
        frame = _as_frame(rows, names)
    else:
        frame = rows.select(columns) if columns else rows
    _write({Format.TABLE: _as_table, Format.JSON: _as_json, Format.CSV: _as_csv}[format](frame), format)


def print_json(value: Any) -> None:
    """Print nested data. Times come out in ISO 8601, NaN as null, and anything else foreign to JSON as its `str`."""
    _write([to_json(value, indent=2, inf_nan_mode="null", fallback=_plain).decode(), "\n"], Format.JSON)


def print_text(text: object = "") -> None:
    """Print one line of a result meant for people, such as a heading above a table."""
    _write([re.sub(_CONTROL, " ", str(text)), "\n"], Format.TABLE)


def note(text: object) -> None:
    """Tell the user something that is not part of the result."""
    print(re.sub(_CONTROL, " ", str(text)), file=sys.stderr)


def _write(pieces: Iterable[str], format: Format) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stdout on Windows has a legacy code page. Data must arrive whole, and a table must not crash.
        if format is not Format.TABLE and codecs.lookup(sys.stdout.encoding).name != "utf-8":
            sys.stdout.reconfigure(encoding="utf-8")
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more at exit, so that needs a place to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # The reader, such as `head`, has all it wants. Windows calls a closed pipe an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            raise typer.Exit from None
        raise InputError(f"Cannot write the results: {error.strerror}.") from error


def _plain(value: Any) -> Any:
    """What stands in for a value that JSON and Polars do not know."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _as_frame(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> pl.DataFrame:
    def cell(value: Any) -> Any:
        if not isinstance(value, str | int | float | list | tuple | None):
            value = _plain(value)
        if isinstance(value, list | tuple):
            return "; ".join(str(cell(part)) for part in value)
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return pl.DataFrame({name: [cell(row.get(name)) for row in rows] for name in names}, strict=False)


def _as_json(frame: pl.DataFrame) -> Iterator[str]:
    yield "["
    for index, part in enumerate(frame.iter_slices(_ROWS_PER_WRITE)):
        yield ",\n" if index else "\n"
        yield part.write_ndjson().rstrip("\n").replace("\n", ",\n")
    yield "\n]\n" if frame.height else "]\n"


def _as_csv(frame: pl.DataFrame) -> Iterator[str]:
    text = pl.col(pl.String)
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    frame = frame.with_columns(pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text))
    yield frame.clear().write_csv()
    for part in frame.iter_slices(_ROWS_PER_WRITE):
        yield part.write_csv(include_header=False)


def _as_table(frame: pl.DataFrame) -> Iterator[str]:
    if frame.width:
        columns = pl.DataFrame([_aligned(column) for column in frame])
        for part in columns.iter_slices(_ROWS_PER_WRITE):
            lines = part.select(pl.concat_str(pl.all(), separator="  ").str.strip_chars_end(" ").str.join("\n"))
            yield lines.item() + "\n"


def _aligned(column: pl.Series) -> pl.Series:
    """The heading and cells of a column as text of one width on screen: numbers to the right, words to the left."""
    cells = _with_common_decimals(column) if column.dtype.is_float() else column.cast(pl.String)
    cells = pl.concat([pl.Series(column.name, [column.name]), cells.fill_null("")]).str.replace_all(_CONTROL, " ")
    lengths = cells.str.len_chars().cast(pl.Int64)
    beyond_ascii = cells.filter(cells.str.len_bytes() != lengths).unique()
    extra = cells.replace_strict({cell: _extra_width(cell) for cell in beyond_ascii}, default=0, return_dtype=pl.Int64)
    padded_lengths = -extra + (lengths + extra).max()
    return cells.str.pad_start(padded_lengths) if column.dtype.is_numeric() else cells.str.pad_end(padded_lengths)


def _with_common_decimals(column: pl.Series) -> pl.Series:
    rounded = column.cast(pl.Float64).fill_nan(None).round(4)
    decimals = next(places for places in range(5) if (rounded.round(places) == rounded).all())
    return rounded.cast(pl.Decimal(scale=decimals), strict=False).cast(pl.String).fill_null(rounded.cast(pl.String))


def _extra_width(text: str) -> int:
    """How many more screen columns than characters: a Chinese character takes two, and an accent mark none."""
    return sum((unicodedata.east_asian_width(each) in "WF") - bool(unicodedata.combining(each)) for each in text)
