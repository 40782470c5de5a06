"""Text files: CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import charset_normalizer
import polars as pl

from frostlane.errors import InputError
from frostlane.tables.table import Limits, Table, letter, numbered, stripped
from frostlane.tables.writing import DEFUSED
from frostlane.text import Text

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
# A tie goes to the earlier: a comma is the likeliest to be part of a value, as in `1;2;3,5`.
SEPARATORS = ("\t", "::", ";", "|", ",", "，")
STAND_IN = "\x1f"
"""Replaces a separator of several bytes, which Polars does not take."""
SAMPLE_BYTES = 1 << 15
BATCH_ROWS = 100_000


def read_delimited(data: bytes, limits: Limits, encoding: str | None, separator: str | None, comments: bool) -> Table:
    data = _unix_lines(_as_utf8(data, encoding))
    # Lines that are no data are emptied, not removed, so that row numbers hold.
    if declared := re.match(rb'"?sep=(.)"?(?=\n)', data, re.IGNORECASE):
        data, separator = data[declared.end() :], separator or declared[1].decode()
    if comments and b"#" in data:
        data = re.sub(rb"\n#[^\n]*", b"\n", b"\n" + data)[1:]
    if data.startswith(b"```"):
        data = re.sub(rb"(?m)^```\w*$", b"", data)
    separator = separator or _find_separator(data)
    data, mark = _with_one_byte_separator(data, separator)
    grid = _parse(data, mark, limits)
    if not data.isascii() or any(char in data for char in {b" ", b"\t", b'"', b"\0"} - {mark.encode()}):
        grid = stripped(grid)
    if mark == STAND_IN and b'"' in data:
        grid = grid.select(pl.all().str.replace_all(STAND_IN, separator, literal=True))
    if b"'" in data:
        grid = grid.select(pl.all().str.replace(f"^'({DEFUSED})", "${1}"))
    return Table(numbered(grid), separator)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding is None:
        # A table of codes and signs looks garbled to the library, so it may reject none for that, nor rank UTF-8 down.
        readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0)
        found = next((reading for reading in readings if reading.encoding == "utf_8"), readings.best())
        if found is None:
            raise InputError(Text("The file is not a table in a known format or encoding. Save it as xlsx or CSV."))
        if found.encoding != "utf_8" and len(readings) > 1 and _is_toss_up(found, readings[1]):
            raise InputError(Text("The file could be in GBK or in Windows-1252. Save it as xlsx or as CSV UTF-8."))
        encoding = found.encoding
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError, UnicodeError:
        raise InputError(Text("The file cannot be read in the encoding “%(name)s”.", name=encoding)) from None


def _is_toss_up(best: charset_normalizer.CharsetMatch, next_best: charset_normalizer.CharsetMatch) -> bool:
    """A few characters are too little to go by: the library takes 黄瓜 for »Æ¹Ï, and Léon for L閛n."""
    same_letters = str(best).encode("ascii", "ignore") == str(next_best).encode("ascii", "ignore")
    return same_letters if best.encoding == "cp1252" else not same_letters and best.chaos == next_best.chaos


def _unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _sample(data: bytes) -> list[str]:
    """The first lines that hold anything, with quoted text blanked out."""
    text = re.sub(r'"[^"]*"', "_", data.lstrip()[:SAMPLE_BYTES].decode(errors="ignore"))
    return [line for line in text.split("\n") if line.strip()]


def _find_separator(data: bytes) -> str:
    lines = _sample(data)

    def evidence(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        usual, agreeing = counts.most_common(1)[0] if counts else (0, 0)
        return (counts.total() + agreeing) * min(usual, 2)

    best = max(SEPARATORS, key=evidence)
    separated = sum(best in line for line in lines)
    spaced = sum(len(line.split()) > 1 for line in lines)
    return " " if spaced > 2 * separated else best if separated else ","


def _with_one_byte_separator(data: bytes, separator: str) -> tuple[bytes, str]:
    if separator == " ":
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" "), " "
    if len(separator.encode()) > 1:
        return data.replace(separator.encode(), STAND_IN.encode()), STAND_IN
    return data, separator


def _parse(data: bytes, separator: str, limits: Limits) -> pl.DataFrame:
    width = max((line.count(separator) + 1 for line in _sample(data)), default=1)
    quoted = b'"' in data
    limits.check_shape(0 if quoted else data.count(b"\n"), width)
    if quoted and not _follows_rfc_4180(data, separator):
        return _parse_loosely(data, separator, limits)
    try:
        grid = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            schema={letter(index): pl.String for index in range(width)},
            missing_columns="insert",
            n_rows=min(limits.rows + limits.spare_rows, limits.cells // width) + 1 if quoted else None,
        )
    except pl.exceptions.ComputeError:  # A later row is wider than the sample.
        return _parse_loosely(data, separator, limits)
    limits.check_shape(*grid.shape)
    return grid


def _follows_rfc_4180(data: bytes, separator: str) -> bool:
    """Polars leaves undefined what it does with any other use of quotes."""
    mark = f"\\x{ord(separator):02x}"
    field = f'(?:"(?:[^"]|"")*"|[^"{mark}\\n]*)'
    return bool(pl.Series([data]).cast(pl.String).str.contains(f"\\A(?:{field}[{mark}\\n])*{field}\\z").item())


def _parse_loosely(data: bytes, separator: str, limits: Limits) -> pl.DataFrame:
    """Read as a spreadsheet does: an inch mark, a space before a quote and a row of any width are all allowed."""
    text = re.sub(f'" +(?=[{re.escape(separator)}\\n])', '"', data.decode()) if separator != " " else data.decode()
    records = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    batches, height, width = [], 0, 1
    try:
        while batch := list(islice(records, BATCH_ROWS)):
            height, width = height + len(batch), max(width, *map(len, batch))
            limits.check_shape(height, width)
            rows = pl.DataFrame({"fields": batch}, schema={"fields": pl.List(pl.String)})
            fields = {letter(index): pl.col("fields").list.get(index, null_on_oob=True) for index in range(width)}
            batches.append(rows.select(**fields))
    except csv.Error:
        line = records.line_num
        raise InputError(
            Text("A quotation mark on or before line %(line)s is not closed where its cell ends.", line=line)
        ) from None
    return stripped(pl.concat(batches, how="diagonal"))
