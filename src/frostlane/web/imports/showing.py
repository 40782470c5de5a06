"""A review as the preview page shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl
from django.utils.translation import gettext as _

from frostlane.intake import Entry
from frostlane.intake.headings import Field
from frostlane.tables import Cell
from frostlane.text import Text
from frostlane.web.imports.services import Review
from frostlane.web.wording import reads_chinese

LONGEST_CELL = 60


@dataclass(frozen=True)
class Line:
    number: int
    cells: list[tuple[str, bool]]
    """Each cell's text, and whether it is at fault."""
    remarks: list[Text]


def label(field: Field) -> str:
    unit = {"_t": " (t)", "_m3": " (m³)", "_c": " (°C)", "_m": " (m)", "_km": " (km)"}.get(field.suffix, "")
    return field.chinese if reads_chinese() else field.name.replace("_", " ").capitalize() + unit


def field_choices(review: Review) -> list[tuple[str, str]]:
    """Without units, since a column's own heading or cells give those. A template's fields come first."""
    fields = review.kind.vocabulary.fields
    names = dict.fromkeys([*review.kind.template, *review.kind.written, *fields])
    return [(name, label(fields[name]).split("(")[0].strip()) for name in names]


def as_read(review: Review, entries: Sequence[Entry[Any]]) -> tuple[list[str], list[Line]]:
    """Good rows by field, with what was assumed. Fields that none of them has are left out."""
    kind = review.kind
    rows = [
        (entry, number, cells)
        for entry in entries
        for number, cells in zip(entry.rows, kind.write(entry.value), strict=True)
    ]
    names = [name for name in kind.written if any(cells.get(name) not in (None, "") for *_, cells in rows)]
    lines = [
        Line(
            number,
            [(_shown(cells.get(name)), False) for name in names],
            list(dict.fromkeys(entry.assumptions)) if number == entry.rows[0] else [],
        )
        for entry, number, cells in rows
    ]
    return [label(kind.vocabulary.fields[name]) for name in names], lines


def as_typed(review: Review, entries: Sequence[Entry[Any]]) -> tuple[list[str], list[Line]]:
    """Bad or skipped rows by column, with the reasons."""
    columns = review.preview.header.columns
    by_row = {number: entry for entry in entries for number in entry.rows}
    lines = []
    for number, *cells in review.preview.table.cells.filter(pl.col("row").is_in(list(by_row))).iter_rows():
        entry = by_row[number]
        problems = [] if entry.skipped else [problem for problem in entry.problems if problem.row == number]
        at_fault = {problem.column.letter for problem in problems if problem.column}
        shown = [(_shown(cell), column.letter in at_fault) for column, cell in zip(columns, cells, strict=True)]
        lines.append(Line(number, shown, [entry.skipped] if entry.skipped else [one.in_row() for one in problems]))
    return [column.label for column in columns], lines


def _shown(cell: Cell) -> str:
    if isinstance(cell, bool):
        return _("yes") if cell else _("no")
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M}"
    text = "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"
