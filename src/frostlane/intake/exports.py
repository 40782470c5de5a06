"""Sheets to hand out: exports that read back unchanged, templates, and the rows that are left to fix."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

import polars as pl

from frostlane.intake.header import Column
from frostlane.intake.headings import heading_key
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.preview import Preview
from frostlane.tables import Cell, write_csv, write_xlsx
from frostlane.text import Text

FileFormat = Literal["xlsx", "csv"]


def write_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], format: FileFormat, title: str = "") -> bytes:
    return write_xlsx(header, rows, title) if format == "xlsx" else write_csv(header, rows)


def export_listings[T](values: Iterable[T], kind: Kind[T], format: FileFormat, language: str = "en") -> bytes:
    """English headings are the canonical ones."""
    yes_no = ("否", "是") if language.startswith("zh") else ("no", "yes")
    rows = (
        [yes_no[cell] if isinstance(cell, bool) else cell for cell in map(cells.get, kind.written)]
        for value in values
        for cells in kind.write(value)
    )
    return write_table(_headings(kind, kind.written, language), rows, format, _title(kind, language))


def canonical_rows[T](values: Iterable[T], kind: Kind[T]) -> Iterator[dict[str, Cell]]:
    names = {name: kind.vocabulary.fields[name].canonical for name in kind.written}
    for value in values:
        for cells in kind.write(value):
            yield {canonical: cells.get(name) for name, canonical in names.items()}


def template(kind: Kind[Any], format: FileFormat, language: str = "en") -> bytes:
    """Headings alone: an example row that someone forgot to delete would be posted."""
    return write_table(_headings(kind, kind.template, language), [], format, _title(kind, language))


def bad_rows(preview: Preview[Any], format: FileFormat, translate: Callable[[str], str] = str) -> bytes:
    """The bad rows as they were typed, each with its causes, under the sheet's own headings."""
    causes: dict[int, list[str]] = {}
    for entry in preview.of_state("bad"):
        causes |= {number: [] for number in entry.rows}
        for problem in entry.problems:
            causes[problem.row or entry.rows[0]].append(problem.located().render(translate))
    rows = preview.table.cells.filter(pl.col("row").is_in(list(causes))).iter_rows()
    header = [Text("Problem").render(translate), *map(_with_unit, preview.header.columns)]
    return write_table(header, (["\n".join(causes[number]), *cells] for number, *cells in rows), format)


def _with_unit(column: Column) -> str:
    """The unit may have come from a title, which is not written again."""
    has_it = heading_key(column.unit) in heading_key(column.heading)
    return column.heading if has_it else f"{column.heading}({column.unit})"


def _headings(kind: Kind[Any], names: Iterable[str], language: str) -> list[str]:
    return [kind.vocabulary.fields[name].heading(language) for name in names]


def _title(kind: Kind[Any], language: str) -> str:
    return kind.chinese if language.startswith("zh") else kind.name
