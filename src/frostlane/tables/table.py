"""A table as it was read, and the limits within which it is read."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from frostlane.errors import InputError
from frostlane.tables.styles import Style
from frostlane.text import Text


class Area(NamedTuple):
    """A block of merged cells: row numbers from 1, and the letter of its leftmost column."""

    column: str
    first_row: int
    last_row: int


class Styled(NamedTuple):
    """The cells of one column that have one style."""

    style: Style
    column: str
    rows: list[int]


@dataclass(frozen=True, slots=True)
class Table:
    cells: pl.DataFrame
    """The file's own row number in `row`, then text columns named by letter as in a spreadsheet.

    No row is a header. Cells are stripped, empty cells are null, and empty rows are left out.
    """
    separator: str | None = None
    sheet: str = ""
    merged: tuple[Area, ...] = ()
    """Cells merged over several rows. Each of those rows has been given the value."""
    styled: tuple[Styled, ...] = ()
    """Cells whose formatting means something."""
    hidden: frozenset[int] = frozenset()
    """Rows that are hidden, by hand or by a filter."""

    @property
    def columns(self) -> list[str]:
        return self.cells.columns[1:]


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """What a caller is prepared to read. The defaults suit a file that the user of a command chose."""

    rows: int = 2**32 - 2
    spare_rows: int = 0
    """Allowed on top of `rows`, for titles, headings and empty rows."""
    columns: int = 1024
    cells: int = 2**33
    """Rows times columns, empty cells included, since those take memory too."""
    file_bytes: int = 64 << 30
    unpacked_bytes: int = 16 << 30

    def check_file(self, size: int) -> None:
        if size > self.file_bytes:
            raise InputError(Text("The file is over the limit of %(limit)s MB. Split it.", limit=self.file_bytes >> 20))

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            limit = self.unpacked_bytes >> 20
            raise InputError(Text("The file unpacks to more than the limit of %(limit)s MB. Split it.", limit=limit))

    def check_shape(self, rows: int, columns: int) -> None:
        if rows > self.rows + self.spare_rows:
            raise InputError(Text("The file has more rows than the limit of %(limit)s. Split it.", limit=self.rows))
        if columns > self.columns:
            raise InputError(Text("The file has more columns than the limit of %(limit)s.", limit=self.columns))
        if rows * columns > self.cells:
            raise InputError(Text("The file has more cells than the limit of %(limit)s. Split it.", limit=self.cells))


def letter(index: int) -> str:
    """The spreadsheet name of a column, counted from 0."""
    higher, last = divmod(index, 26)
    return (letter(higher - 1) if higher else "") + chr(ord("A") + last)


def position(letters: str) -> int:
    """The inverse of `letter`."""
    return sum((ord(char) - ord("A") + 1) * 26**power for power, char in enumerate(reversed(letters.upper()))) - 1


def stripped(grid: pl.DataFrame) -> pl.DataFrame:
    # Fixed-width exports pad with NUL, and web pages leave zero-width spaces and byte-order marks.
    return grid.select(pl.all().str.strip_chars(" \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff").replace("", None))


def numbered(grid: pl.DataFrame) -> pl.DataFrame:
    """Number a whole grid's rows, then drop the empty ones and the empty columns at either edge."""
    used = [index for index, column in enumerate(grid.iter_columns()) if column.null_count() < grid.height]
    if not used:
        return pl.DataFrame(schema={"row": pl.UInt32})
    names = grid.columns[used[0] : used[-1] + 1]
    cells = grid.select(names).with_row_index("row", offset=1)
    return cells.filter(pl.any_horizontal(pl.col(names).is_not_null()))
