"""Faults of a sheet's layout, and rows that are no data: what cannot be seen from one cell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress
from typing import Any

import polars as pl

from frostlane.intake.fields import Ambiguous, Choice, is_blank
from frostlane.intake.header import Column, Header
from frostlane.intake.preview import Entry, Preview, Problem
from frostlane.intake.rows import EMPTY, Row
from frostlane.tables import Table
from frostlane.text import Text

TOTAL = re.compile(r"(?i)(?:本页)?(?:[合总小共累] *计|汇总|(?:grand |sub-?)?totals?|sum)(?:[ :：(（].*|[0-9].*)?")
_FOOTER = re.compile(
    r"(?i)(?:备注|注意?|说明|制表人?|制单人?|填表人|审核人?|联系人|联系电话|日期|notes?|source) *[:：]|以下空白"
)
_CALLED_OFF = re.compile(r"(?i)已?(?:取消|作废|撤销|撤单)|cancell?ed|void(?:ed)?")
_OVER = re.compile(
    r"(?i)已(?:完成|完结|成交|[派发装]车|发货|送达|签收|下架|关闭)|完成|运输中|在途"
    r"|booked|covered|in transit|delivered|completed|closed"
)


def with_layout_checked(rows: Iterable[Row], table: Table, header: Header, mapping: Mapping[str, str]) -> Iterator[Row]:
    merged, spilt = _merged_figures(table, header), _spilt_cells(table, header, mapping)
    struck = {number for style, _column, numbers in table.styled if style.struck for number in numbers}
    for row in rows:
        for topic, marked in (("hidden", table.hidden), ("struck", struck)):
            if row.number in marked and not row.skipped:
                row.skipped = row.get("", _left_out, text=topic)
        for name, area in merged.get(row.number, {}).items():
            if name in row.cells and not row.skipped:
                row.get(name, _confirmed, text=area)
        if row.number in spilt:
            cause = Text("This cell has no heading. A comma in an earlier cell may have split it in two.")
            row.problems.append(Problem(cause, row.number, spilt[row.number]))
        yield row


def with_status_checked(rows: Iterable[Row], is_past: bool) -> Iterator[Row]:
    """A ledger also holds what was cancelled and what is done, and only a history wants the latter."""
    for row in rows:
        for status in row.cells.get("status", "").splitlines():
            if _CALLED_OFF.fullmatch(status) or (not is_past and _OVER.fullmatch(status)):
                row.skipped = Text("Its status is “%(status)s”.", status=status)
        yield row


def _left_out(mark: str) -> Text | None:
    """People hide or strike out a row that is done with, but a filter may also just have been left on."""
    if mark == "read":
        return None
    topic, _, answer = mark.partition(" ")
    why = Text("The row is hidden in the sheet.") if topic == "hidden" else Text("The row has struck-through cells.")
    if answer:
        return why
    choices = Choice("skip", f"{topic} skip", Text("Leave them out")), Choice("read", "read", Text("Read them too"))
    raise Ambiguous(
        mark, f"{topic}-rows", *choices, question=Text("%(why)s What about such rows?", why=why), message=why
    )


def _merged_figures(table: Table, header: Header) -> dict[int, dict[str, str]]:
    """By row, the fields whose figure is merged over several rows, and may be their total."""
    adding_up = {column.letter: name for name, column in header.fields.items() if column.field and column.field.adds_up}
    merged: dict[int, dict[str, str]] = defaultdict(dict)
    for letter, first, last in table.merged:
        for number in range(first, last + 1) if letter in adding_up else ():
            merged[number][adding_up[letter]] = f"{letter}{first}:{letter}{last}"
    return merged


def _confirmed(area: str) -> None:
    if area != "each":
        asked = Text("A figure is merged over several rows, as in %(area)s. Does each row have all of it?", area=area)
        why = Text("The cells %(area)s are merged. If the figure is a total, give each row its share.", area=area)
        each = Choice("each", "each", Text("Yes, it is each row's own figure"))
        raise Ambiguous(area, "merged", each, question=asked, message=why)


def _spilt_cells(table: Table, header: Header, mapping: Mapping[str, str]) -> dict[int, Column]:
    """An unquoted comma, as in 6,500, pushes a row's later cells into the wrong columns and its last past the end."""
    last = max(at for at, column in enumerate(header.columns) if column.heading or column.field)
    beyond = header.columns[last + 1 : last + 2]
    if not table.separator or not beyond or beyond[0].letter in mapping:
        return {}
    return dict.fromkeys(table.cells.slice(header.height).drop_nulls(beyond[0].letter)["row"], beyond[0])


def skip_what_is_no_data(preview: Preview[Any]) -> None:
    """Only a row that fails is looked at, so a firm called Total keeps its deals."""
    bad, cells, header = (
        {entry.rows[0]: entry for entry in preview.of_state("bad")},
        preview.table.cells,
        preview.header,
    )
    above = cells.slice(max(0, header.height - 2), min(2, header.height)).drop("row")
    is_read = [column.field is not None and column.field.name != "serial" for column in header.columns]
    for number, *row in cells.filter(pl.col("row").is_in(list(bad))).iter_rows():
        entry, texts = bad[number], [cell for cell in row if cell]
        if any(problem.text == EMPTY for problem in entry.problems) and any(map(TOTAL.fullmatch, texts)):
            entry.skipped = Text("A totals row.")
        elif texts and all(cell is None or cell in over.to_list() for cell, over in zip(row, above, strict=True)):
            entry.skipped = Text("The headings again.")
        elif all(is_blank(cell or "") for cell in compress(row, is_read)) or (
            len(texts) <= 4 and _FOOTER.match(texts[0])
        ):
            entry.skipped = Text("Not a row of data: “%(text)s”.", text=" ".join(texts)[:30])
    for question in preview.questions:
        question.rows = [number for number in question.rows if not (number in bad and bad[number].skipped)]
    preview.questions = [question for question in preview.questions if question.rows]


def skip_repeats(preview: Preview[Any], named_by: str) -> None:
    seen: dict[object, Entry[Any]] = {}
    for entry in preview.of_state("good"):
        first = seen.setdefault(getattr(entry.value, named_by) or (entry.value, entry.serial), entry)
        if first is entry:
            continue
        if first.value == entry.value:
            entry.skipped = Text("The same as row %(row)s. To keep both, give each its own id.", row=first.rows[0])
        else:
            cause = Text("Row %(row)s has the same name or number, with other details.", row=first.rows[0])
            entry.problems.append(Problem(cause, entry.rows[0], preview.header.fields.get(named_by)))
