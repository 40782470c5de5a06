"""Where in a table the ratings are: which row is the header, which rows are data, and which column is which."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import polars as pl

from frostlane.cf.checks import DataWarning
from frostlane.cf.inputs import COLUMN_NAMES, bare_name, pick_columns
from frostlane.cf.reading.cells import Cells
from frostlane.errors import InputError
from frostlane.tables import Table

Column = str | int
Row = Sequence[str | None]

_SAMPLE_ROWS = 1000
_MOST_TITLE_ROWS = 30
_NUMBER = re.compile(r"[+\-−]?[.,]?\d[\d.,' \xa0\u202f]*(e[+-]?\d+)?", re.IGNORECASE)
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|合计|总计|小计|平均)\W*", re.IGNORECASE)
_USUAL_NAMES = {name for names in COLUMN_NAMES.values() for name in names}


@dataclass(frozen=True)
class Sheet:
    cells: pl.DataFrame
    """The number of each `row` of data, and a text column for each role that has one."""
    headings: Mapping[str, str]
    """By role. Empty without a header."""
    header_row: int = 0
    separator: str | None = None
    in_database: bool = False
    letters: Mapping[str, str] = field(default_factory=dict)
    """By role, the column of the file."""

    def column(self, role: str) -> Cells:
        return Cells(self.cells[role], self.cells["row"])


def lay_out(table: Table, named: Mapping[str, Column | None], header: bool | None) -> Sheet:
    sample = table.cells.drop("row").head(_SAMPLE_ROWS).rows()
    first, has_header = _first_row(sample, named, header)
    body = _without_footer(table.cells.slice(first + has_header))
    if has_header:
        body = _under_header(body, table.cells.slice(first, 1))
        names = _distinct(sample[first])
    else:
        # A title may have reached further than the data does.
        while body.width > 1 and body[:, -1].null_count() == body.height:
            body = body[:, :-1]
        names = [str(number) for number in range(1, body.width)]
    picked = pick_roles(names, named) if has_header else _roles_by_place(names, named)
    letters = {role: table.columns[names.index(name)] for role, name in picked.items()}
    if has_header and "rating" not in picked and named["rating"] is None:
        _refuse_spare_numbers(names, picked, sample[first + 1 :])
    cells = body.select("row", **{role: pl.col(letter) for role, letter in letters.items()})
    return Sheet(cells, picked if has_header else {}, table.cells["row"][first], table.separator, letters=letters)


def the_ratings_among(tables: list[Table], named: Mapping[str, Column | None]) -> Table:
    """Of a workbook's sheets, the one whose headings name a user and an item, or else the one that has numbers."""
    asked = {role: {str(named[role]).casefold()} if named[role] else set() for role in ("user", "item")}

    def names_both(row: Row) -> bool:
        words = {word for cell in row if cell for word in (cell.casefold(), bare_name(cell))}
        return all(words & (names or set(COLUMN_NAMES[role])) for role, names in asked.items())

    tops = [table.cells.drop("row").head(_MOST_TITLE_ROWS).rows() for table in tables]
    headed = [any(map(names_both, top)) for top in tops]
    numeric = [any(_filled(row) > 1 and any(map(_is_number, row)) for row in top) for top in tops]
    likely = list(compress(tables, headed)) or list(compress(tables, numeric)) or tables
    if len(likely) > 1:
        sheets = ", ".join(table.sheet for table in likely)
        raise InputError(f"Several sheets could hold the ratings: {sheets}. Name one with sheet=.")
    return likely[0]


def pick_roles(names: Sequence[str], named: Mapping[str, Column | None]) -> dict[str, str]:
    """The heading of the column for each role."""
    chosen, unwanted = _resolved(names, named)
    picked = pick_columns(names, chosen)
    unexplained = [name for name in names if bare_name(name) not in _USUAL_NAMES and name not in chosen.values()]
    # Among three columns an unknown one can only be the rating. Among four, one may be a row number or another item.
    guessed = "rating" not in unwanted and picked.get("rating") in unexplained
    if guessed and len(names) > 3 and "time" not in picked:
        raise InputError(f"Name the columns with user=, item= and rating=. The columns are: {', '.join(names)}.")
    return {role: name for role, name in picked.items() if role not in unwanted}


def names_columns(row: Row, named: Mapping[str, Column | None]) -> bool:
    """Whether a row has at least two headings that are usual or were asked for."""
    asked = {str(name).casefold() for name in named.values() if name is not None and not str(name).isdecimal()}
    return len({cell for cell in row if cell and (bare_name(cell) in _USUAL_NAMES or cell.casefold() in asked)}) > 1


def _resolved(names: Sequence[str], named: Mapping[str, Column | None]) -> tuple[dict[str, str], set[str]]:
    """The headings that the caller meant, and the roles that were declined with "none"."""
    chosen, unwanted = {}, set()
    for role, column in named.items():
        if column is None:
            continue
        text = str(column)
        alike = [name for name in names if name == text] or [n for n in names if n.casefold() == text.casefold()]
        if not alike and text.lower() == "none" and role in ("rating", "time"):
            unwanted.add(role)
        elif not alike and text.isdecimal() and 1 <= int(text) <= len(names):
            chosen[role] = names[int(text) - 1]
        elif len(alike) == 1:
            chosen[role] = alike[0]
        else:
            raise InputError(f"There is no column {text!r} for {role}=. The columns are: {', '.join(names)}.")
    return chosen, unwanted


def _roles_by_place(numbers: Sequence[str], named: Mapping[str, Column | None]) -> dict[str, str]:
    if len(numbers) < 2:
        raise InputError("Ratings need a column of users and one of items, and only one was found. Try separator=.")
    chosen, unwanted = _resolved(numbers, named)
    if len(set(chosen.values())) < len(chosen):
        raise InputError("One column cannot have two roles.")
    if len(numbers) > 4:
        if not {"user", "item", "rating"} <= chosen.keys() | unwanted:
            raise InputError(f"There are {len(numbers)} columns and no header. Number them with user=, item=, rating=.")
        return chosen
    free = [number for number in numbers if number not in chosen.values()]
    picked = dict(zip((role for role in COLUMN_NAMES if role not in chosen), free, strict=False)) | chosen
    return {role: number for role, number in picked.items() if role not in unwanted}


def _first_row(sample: Sequence[Row], named: Mapping[str, Column | None], header: bool | None) -> tuple[int, bool]:
    """The first row below any title, and whether it is a header."""
    top = sample[:_MOST_TITLE_ROWS]
    if header is not False:
        for index, row in enumerate(top):
            if names_columns(row, named):
                return index, True
            if _filled(row) > 1 and all(_is_number(cell) for cell in row if cell):
                break
    width = Counter(map(_filled, reversed(sample))).most_common(1)[0][0]
    # pandas leaves the heading of its row numbers empty.
    full = next((at for at, row in enumerate(top) if _filled(row) + (not row[0] and width > 2) >= width), 0)
    if header or (header is None and _is_header(sample[full], sample[full + 1 :])):
        return full, True
    return next((index for index, row in enumerate(top) if not _is_remark(row)), 0), False


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    """For a row of unknown words: headings are no numbers, do not come again as values, and stand above numbers."""
    others = [other for other in below if other != row]
    columns = list(zip(*others, strict=True))
    if not others or any(map(_is_number, row)):
        return False
    if any(cell and cell in column for cell, column in zip(row, columns, strict=True)):
        return False
    if any(cell and _mostly_numbers(column) for cell, column in zip(row, columns, strict=True)):
        return True
    if _filled(row) < 2 or any(re.search(r"\d", cell or "") for cell in row):
        return False
    words = ", ".join(cell for cell in row if cell)
    raise InputError(f"Is the first row ({words}) a header or data? Say which with header=.")


def _without_footer(body: pl.DataFrame) -> pl.DataFrame:
    for _ in range(min(_MOST_TITLE_ROWS, body.height - 1)):
        number, *last = body.row(-1)
        words = [cell for cell in last if cell]
        if not _is_remark(last) and not (_TOTAL.fullmatch(words[0]) and len(words) < _filled(body.row(0)[1:])):
            break
        warnings.warn(f"Row {number} ({words[0][:40]!r}) is taken for a footer and left out.", DataWarning, 7)
        body = body.head(-1)
    return body


def _under_header(body: pl.DataFrame, header: pl.DataFrame) -> pl.DataFrame:
    """The data without the copies of the header that joined files have, once sure that no row has spilt over."""
    headings = {letter: cell for letter, cell in header.drop("row").row(0, named=True).items() if cell}
    for letter in body.columns[body.columns.index(list(headings)[-1]) + 1 :]:
        cells = Cells(body[letter], body["row"])
        cells.refuse(cells.texts.is_not_null(), "has more cells than the header. Does a value hold the separator?")
    copies = body.select(pl.all_horizontal(pl.col(letter).eq_missing(cell) for letter, cell in headings.items()))
    return body.filter(~copies.to_series()) if copies.to_series().any() else body


def _refuse_spare_numbers(names: list[str], picked: Mapping[str, str], rows: Sequence[Row]) -> None:
    for name, column in zip(names, zip(*rows, strict=True), strict=False):
        if name not in picked.values() and bare_name(name) not in _USUAL_NAMES and _mostly_numbers(column):
            raise InputError(f'Is {name!r} the rating? Name it with rating=, or give rating="none" for likes.')


def _distinct(header: Row) -> list[str]:
    """A name for each column up to the last heading. One without a heading of its own goes by its number."""
    names: list[str] = []
    for number, cell in enumerate(header[: max(index for index, cell in enumerate(header) if cell) + 1], 1):
        name = " ".join(cell.split()) if cell else str(number)
        # The mark is lost on `bare_name`, so two columns that both look like the rating are still asked about.
        while name in names:
            name += "'"
        names.append(name)
    return names


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _is_number(cell: str | None) -> bool:
    return bool(cell and _NUMBER.fullmatch(cell))


def _is_remark(row: Row) -> bool:
    return _filled(row) == 1 and not any(map(_is_number, row))


def _mostly_numbers(column: Row) -> bool:
    return 2 * sum(map(_is_number, column)) > _filled(column)
