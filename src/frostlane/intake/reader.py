"""The one reader of sheets, behind the pages, the API and the commands."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import islice

import polars as pl

from frostlane.freight.places import Gazetteer
from frostlane.freight.rules import Rules
from frostlane.intake import clues, screening
from frostlane.intake.collector import collector_paused
from frostlane.intake.fields.typed import BLANKS
from frostlane.intake.header import Column, Header, find_header
from frostlane.intake.headings import NUMERIC
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.preview import Entry, Preview, Problem
from frostlane.intake.rows import Reading, Row
from frostlane.tables import Limits, Table, read_tables
from frostlane.tables.styles import Style
from frostlane.text import Text

MOST_ROWS = 100_000
MOST_SHEETS = 40
DITTO = ("同上", "〃", "ditto")
JOINED_BY = {"note": " ", "status": "\n"}
"""The fields that a sheet may have in several columns."""


def limits_for(most_rows: int) -> Limits:
    scale = max(1, most_rows // MOST_ROWS)
    return Limits(
        rows=most_rows,
        spare_rows=most_rows // 10,
        columns=256,
        cells=most_rows * 60,
        file_bytes=(30 << 20) * scale,
        unpacked_bytes=(200 << 20) * scale,
    )


def open_sheet[T](
    source: str | os.PathLike[str] | bytes,
    kind: Kind[T],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    mapping: Mapping[str, str] | None = None,
    most_rows: int = MOST_ROWS,
) -> Preview[T]:
    """The quick half of `read_sheet`: the table and its columns, with no row read yet."""
    limits = limits_for(most_rows)
    tables = list(islice(read_tables(source, limits=limits, encoding=encoding, sheet=sheet), MOST_SHEETS))
    table = max(tables, key=lambda one: _fit(one, kind, mapping or {})) if len(tables) > 1 else tables[0]
    header = find_header(table, kind.vocabulary, mapping or {})
    Limits(rows=most_rows).check_shape(table.cells.height - header.height, 1)
    return Preview(
        _with_dittos_filled(_with_shown_units(table, header), header),
        header,
        sheet_problems=list(_header_problems(header, kind)),
        other_sheets=[one.sheet for one in tables if one is not table],
    )


def read_sheet[T](
    source: str | os.PathLike[str] | bytes,
    kind: Kind[T],
    *,
    now: datetime,
    gazetteer: Gazetteer | None = None,
    rules: Rules | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    mapping: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    most_rows: int = MOST_ROWS,
) -> Preview[T]:
    """Read and check every row. Only a file that cannot be read at all raises `InputError`.

    `mapping` takes a column's letter or heading to a field's name, and `answers` a question's topic to its answer.
    Of a workbook, the sheet whose headings fit `kind` best is read, unless `sheet` names one.
    """
    preview = open_sheet(source, kind, encoding=encoding, sheet=sheet, mapping=mapping, most_rows=most_rows)
    if preview.sheet_problems:
        return preview
    table, header = preview.table, preview.header
    cells, columns = _cells_by_field(table, header), header.fields
    reading = Reading(
        now=now,
        gazetteer=gazetteer or Gazetteer(),
        rules=rules or Rules(),
        columns=columns,
        answers=answers or {},
        inferred=clues.inferred_answers(cells, columns),
        decimal_mark_in_doubt=clues.decimal_mark_in_doubt(cells, columns, table.separator),
        all_midnight=clues.all_midnight(cells, columns),
    )
    rows = screening.with_status_checked(_rows(cells, reading), kind.is_past)
    rows = screening.with_layout_checked(rows, table, header, mapping or {})
    in_parts = kind.has_parts and "id" in columns and cells["id"].drop_nulls().is_duplicated().any()
    with collector_paused():
        preview.entries = [_entry(row, kind) for row in (_grouped(rows) if in_parts else rows)]
    preview.questions = list(reading.questions.values())
    screening.skip_what_is_no_data(preview)
    if not kind.is_past:
        screening.skip_repeats(preview, kind.named_by)
    return preview


def _fit[T](table: Table, kind: Kind[T], mapping: Mapping[str, str]) -> tuple[bool, bool, int]:
    header = find_header(table, kind.vocabulary, {key: name for key, name in mapping.items() if not key.isupper()})
    named_so = kind.chinese in table.sheet or kind.name in table.sheet.lower()
    return not any(_header_problems(header, kind)), named_so, len(header.fields)


def _header_problems[T](header: Header, kind: Kind[T]) -> Iterator[Problem]:
    for names in kind.needs:
        if not header.fields.keys() & set(names):
            field = kind.vocabulary.fields[names[0]]
            heading = f"{field.canonical} / {field.chinese}"
            yield Problem(Text("No column holds %(heading)s. Add it, or say which column it is.", heading=heading))
    claims = defaultdict(list)
    for column in header.columns:
        if column.field and column.field.name not in JOINED_BY:
            claims[column.field.name].append(column.label)
    for labels in claims.values():
        if len(labels) > 1:
            listed = ", ".join(labels)
            yield Problem(Text("The columns %(columns)s hold the same field. Leave out all but one.", columns=listed))


def _with_shown_units(table: Table, header: Header) -> Table:
    """A cell that shows 380元/吨 or $900 may hold only the number, with the rest in its format."""
    numeric = {column.letter for column in header.columns if column.field and column.field.holds in NUMERIC}
    styles: dict[str, dict[int, Style]] = defaultdict(dict)
    for style, letter, rows in table.styled:
        if letter in numeric and (style.before or style.after):
            styles[letter] |= dict.fromkeys(rows, style)
    for letter, first, last in table.merged:
        if first in styles.get(letter, ()):
            styles[letter] |= dict.fromkeys(range(first, last + 1), styles[letter][first])

    def shown(letter: str, by_row: dict[int, Style]) -> pl.Expr:
        text, number, rows = pl.col(letter), pl.col(letter).cast(pl.Float64, strict=False), list(by_row)
        before = pl.col("row").replace_strict(rows, [style.before for style in by_row.values()], default="")
        after = pl.col("row").replace_strict(rows, [style.after for style in by_row.values()], default="")
        return pl.when(number > 0).then(before + text + after).when(number < 0).then(text + after).otherwise(text)

    cells = table.cells.with_columns(shown(letter, by_row).alias(letter) for letter, by_row in styles.items())
    return replace(table, cells=cells)


def _with_dittos_filled(table: Table, header: Header) -> Table:
    body = table.cells.slice(header.height)
    marked = [letter for letter in table.columns if body[letter].is_in(DITTO).any()]
    own = pl.when(~pl.col(marked).fill_null("").is_in(DITTO)).then(pl.col(marked).fill_null(""))
    filled = body.with_columns(own.forward_fill().replace("", None)) if marked else body
    return replace(table, cells=pl.concat([table.cells.head(header.height), filled]))


def _cells_by_field(table: Table, header: Header) -> pl.DataFrame:
    def cells(name: str, column: Column) -> pl.Expr:
        text = pl.col(column.letter)
        if name in JOINED_BY:
            letters = [one.letter for one in header.columns if one.field is column.field]
            text = pl.concat_str(letters, separator=JOINED_BY[name], ignore_nulls=True)
        if column.field and column.field.holds != "text":
            text = pl.when(~text.str.to_lowercase().is_in(list(BLANKS))).then(text)
        return text.alias(name)

    return table.cells.slice(header.height).select("row", *(cells(*pair) for pair in header.fields.items()))


def _rows(cells: pl.DataFrame, reading: Reading) -> Iterator[Row]:
    names = cells.columns[1:]
    for number, *texts in cells.iter_rows():
        yield Row(number, {name: text for name, text in zip(names, texts, strict=True) if text}, reading)


def _grouped(rows: Iterable[Row]) -> Iterator[Row]:
    firsts: dict[str | int, Row] = {}
    for row in rows:
        first = firsts.setdefault(row.number if row.skipped else row.cells.get("id", row.number), row)
        if first is not row:
            first.more.append(row)
    return iter(firsts.values())


def _entry[T](row: Row, kind: Kind[T]) -> Entry[T]:
    if row.skipped:
        return Entry([row.number], None, [], [], skipped=row.skipped)
    value = kind.read(row)
    numbers = [row.number]
    for part in row.more:
        numbers.append(part.number)
        row.problems += part.problems
        row.assumptions += part.assumptions
    serial = row.cells.get("serial", "").removesuffix(".0")
    return Entry(numbers, None if row.problems else value, row.problems, row.assumptions, serial)
