"""The one reader of sheets, behind the pages, the API and the commands."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import islice

import polars as pl

from frostlane.freight.places import Gazetteer
from frostlane.freight.rules import Rules
from frostlane.intake import clues
from frostlane.intake.fields import Ambiguous, Choice
from frostlane.intake.fields.typed import BLANKS
from frostlane.intake.header import Column, Header, find_header
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.preview import Entry, Preview, Problem, T
from frostlane.intake.rows import EMPTY, Reading, Row
from frostlane.tables import Limits, Table, read_tables
from frostlane.text import Text

MOST_ROWS = 100_000
MOST_SHEETS = 40
DITTO = ("同上", "〃", "ditto")

_TOTAL = re.compile(r"(?i)(?:本页)?(?:[合总小共累] *计|汇总|(?:grand |sub-?)?totals?|sum)(?:[ :：(（].*|[0-9].*)?")
_FOOTER = re.compile(r"(?i)(?:备注|注意?|说明|制表人?|制单人?|填表人|审核人?|联系人|联系电话|日期|notes?|source) *[:：]|以下空白")


def limits_for(most_rows: int) -> Limits:
    return Limits(
        rows=most_rows,
        spare_rows=most_rows // 10,
        columns=256,
        cells=most_rows * 60,
        file_bytes=(30 << 20) * most_rows // MOST_ROWS,
        unpacked_bytes=(200 << 20) * most_rows // MOST_ROWS,
    )


def read_sheet(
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
    limits = limits_for(most_rows)
    tables = list(islice(read_tables(source, limits=limits, encoding=encoding, sheet=sheet), MOST_SHEETS))
    table = max(tables, key=lambda one: _fit(one, kind, mapping or {})) if len(tables) > 1 else tables[0]
    header = find_header(table, kind.vocabulary, mapping or {})
    other_sheets = [one.sheet for one in tables if one is not table]
    table = _with_dittos_filled(table, header)
    preview: Preview[T] = Preview(table, header, other_sheets=other_sheets)
    preview.sheet_problems = list(_header_problems(header, kind))
    if preview.sheet_problems:
        return preview
    if table.cells.height - header.height > most_rows:
        Limits(rows=most_rows).check_shape(table.cells.height, 1)
    cells, columns = _cells_by_field(table, header), header.fields
    reading = Reading(
        now=now,
        gazetteer=gazetteer or Gazetteer(),
        rules=rules or Rules(),
        columns=columns,
        answers=answers or {},
        inferred=clues.inferred_answers(cells, columns),
        decimal_mark_in_doubt=clues.decimal_mark_in_doubt(cells, columns, table.separator),
    )
    rows = _rows(cells, reading)
    _check_merged_totals(table, columns, rows)
    _check_spilt_cells(table, header, mapping or {}, rows)
    preview.entries = [_entry(row, kind) for row in (_grouped(rows) if kind.has_parts else rows.values())]
    _skip_what_is_no_data(preview, rows)
    if not kind.keeps_repeats:
        _skip_repeats(preview.entries, columns.get(kind.named_by), kind.named_by)
    preview.questions = list(reading.questions.values())
    return preview


def _fit(table: Table, kind: Kind[T], mapping: Mapping[str, str]) -> tuple[bool, bool, int]:
    header = find_header(table, kind.vocabulary, {key: name for key, name in mapping.items() if not key.isupper()})
    named_so = kind.chinese in table.sheet or kind.name in table.sheet.lower()
    return not any(_header_problems(header, kind)), named_so, len(header.fields)


def _header_problems(header: Header, kind: Kind[T]) -> Iterator[Problem]:
    for names in kind.needs:
        if not header.fields.keys() & set(names):
            field = kind.vocabulary.fields[names[0]]
            heading = f"{field.canonical} / {field.chinese}"
            yield Problem(Text("No column holds %(heading)s. Add it, or say which column it is.", heading=heading))
    claims = defaultdict(list)
    for column in header.columns:
        if column.field and column.field.name != "note":
            claims[column.field.name].append(column.label)
    for labels in claims.values():
        if len(labels) > 1:
            listed = ", ".join(labels)
            yield Problem(Text("The columns %(columns)s hold the same field. Leave out all but one.", columns=listed))


def _with_dittos_filled(table: Table, header: Header) -> Table:
    body = table.cells.slice(header.height)
    marked = [letter for letter in table.columns if body[letter].is_in(DITTO).any()]
    own = pl.when(~pl.col(marked).fill_null("").is_in(DITTO)).then(pl.col(marked).fill_null(""))
    filled = body.with_columns(own.forward_fill().replace("", None)) if marked else body
    return replace(table, cells=pl.concat([table.cells.head(header.height), filled]))


def _cells_by_field(table: Table, header: Header) -> pl.DataFrame:
    def cells(name: str, column: Column) -> pl.Expr:
        text = pl.col(column.letter)
        if name == "note":
            notes = [one.letter for one in header.columns if one.field is column.field]
            text = pl.concat_str(notes, separator=" ", ignore_nulls=True)
        if column.field and column.field.holds != "text":
            text = pl.when(~text.str.to_lowercase().is_in(list(BLANKS))).then(text)
        return text.alias(name)

    return table.cells.slice(header.height).select("row", *(cells(*pair) for pair in header.fields.items()))


def _rows(cells: pl.DataFrame, reading: Reading) -> dict[int, Row]:
    names = cells.columns[1:]
    return {
        number: Row(number, {name: text for name, text in zip(names, texts, strict=True) if text}, reading)
        for number, texts in zip(cells["row"].to_list(), cells.drop("row").iter_rows(), strict=True)
    }


def _check_merged_totals(table: Table, columns: dict[str, Column], rows: dict[int, Row]) -> None:
    adding_up = {column.letter: name for name, column in columns.items() if column.field and column.field.adds_up}
    for letter, first, last in table.merged:
        if letter in adding_up and first in rows:
            for number in range(first, min(last, first + len(rows)) + 1):
                if number in rows and adding_up[letter] in rows[number].cells:
                    rows[number].get(adding_up[letter], _once_confirmed, text=f"{letter}{first}:{letter}{last}")


def _once_confirmed(area: str) -> str:
    if ":" not in area:
        return area
    doubt = Ambiguous(
        area,
        "merged",
        Choice("each", "each", Text("Yes, it is each row's own figure")),
        question=Text("A figure is merged over several rows, as in %(area)s. Does each row have all of it?", area=area),
    )
    doubt.text = Text("The cells %(area)s are merged. If the figure is a total, give each row its share.", area=area)
    raise doubt


def _check_spilt_cells(table: Table, header: Header, mapping: Mapping[str, str], rows: dict[int, Row]) -> None:
    """An unquoted comma, as in 6,500, pushes a row's later cells into the wrong columns and its last past the end."""
    last = max(at for at, column in enumerate(header.columns) if column.heading or column.field)
    beyond = [column for column in header.columns[last + 1 :] if column.letter not in mapping]
    if table.separator and beyond:
        cause = Text("This cell has no heading. A comma in an earlier cell may have split it in two.")
        for number in table.cells.slice(header.height).drop_nulls(beyond[0].letter)["row"]:
            rows[number].problems.append(Problem(cause, number, beyond[0]))


def _grouped(rows: dict[int, Row]) -> Iterator[Row]:
    firsts: dict[str | int, Row] = {}
    for row in rows.values():
        first = firsts.setdefault(row.cells.get("id", row.number), row)
        if first is not row:
            first.more.append(row)
    return iter(firsts.values())


def _entry(row: Row, kind: Kind[T]) -> Entry[T]:
    value = kind.read(row)
    numbers = [row.number]
    for part in row.more:
        numbers.append(part.number)
        row.problems += part.problems
        row.assumptions += part.assumptions
    return Entry(numbers, None if row.problems else value, row.problems, row.assumptions, row.cells.get("serial", ""))


def _skip_what_is_no_data(preview: Preview[T], rows: dict[int, Row]) -> None:
    """Only a row that fails is looked at, so a firm called Total keeps its deals."""
    bad = {entry.rows[0]: entry for entry in preview.of_state("bad")}
    headings = {column.heading for column in preview.header.columns} | set(
        preview.table.cells.row(preview.header.height - 1)
    )
    for number, *cells in preview.table.cells.filter(pl.col("row").is_in(list(bad))).iter_rows():
        texts = [cell for cell in cells if cell]
        has_gaps = any(problem.text == EMPTY for problem in bad[number].problems)
        if has_gaps and any(map(_TOTAL.fullmatch, texts)):
            bad[number].skipped = Text("A totals row.")
        elif headings.issuperset(texts):
            bad[number].skipped = Text("The headings again.")
        elif (len(texts) <= 4 and _FOOTER.match(texts[0])) or rows[number].cells.keys() <= {"serial"}:
            bad[number].skipped = Text("Not a row of data: “%(text)s”.", text=texts[0][:30])
    skipped = {number for number, entry in bad.items() if entry.skipped}
    questions = rows[next(iter(skipped))].reading.questions if skipped else {}
    for topic, question in list(questions.items()):
        question.rows = [number for number in question.rows if number not in skipped]
        if not question.rows:
            del questions[topic]


def _skip_repeats(entries: list[Entry[T]], id_column: Column | None, named_by: str) -> None:
    seen: dict[object, Entry[T]] = {}
    for entry in entries:
        if entry.value is None:
            continue
        name = getattr(entry.value, named_by)
        first = seen.setdefault(name or (entry.value, entry.serial), entry)
        if first is entry:
            continue
        if first.value != entry.value:
            cause = Text("Row %(row)s has the same name or number, with other details.", row=first.rows[0])
            entry.problems.append(Problem(cause, entry.rows[0], id_column))
        else:
            entry.skipped = Text("The same as row %(row)s. To keep both, give each its own id.", row=first.rows[0])
