"""Rows to files that open properly in Excel, with users' text kept as text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, datetime

lazy import xlsxwriter

Cell = str | int | float | date | datetime | None
"""A time is a local one, without a zone, as a spreadsheet holds it."""

DEFUSED = r"'*\s*[=+\-@＝＋－＠]"
"""The start of text that gets an apostrophe in CSV. Text that has one already gets another, so reading can undo it."""
WIDTH_SAMPLE_ROWS = 200

_needs_defusing = re.compile(DEFUSED).match


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Chinese Excel reads GBK."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig")


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if _needs_defusing(cell) else cell
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds" if cell.second else "minutes")
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "") -> bytes:
    """One sheet with a fixed header row, and real numbers and dates."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as book:
        sheet = book.add_worksheet(title or None)
        bold = book.add_format({"bold": True, "bg_color": "#E8F0F7"})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        minute = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        widths = [_width(name) for name in header]
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, str):
                    sheet.write_string(number, column, _plain(cell))
                elif isinstance(cell, date):
                    sheet.write_datetime(number, column, cell, minute if isinstance(cell, datetime) else day)
                else:
                    sheet.write_number(number, column, cell)
                if number <= WIDTH_SAMPLE_ROWS:
                    widths[column] = max(widths[column], _width(str(cell)))
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width, 48) + 2)
        sheet.freeze_panes(1, 0)
    return buffer.getvalue()


def _plain(text: str) -> str:
    """XlsxWriter copies text of the form `<r>…</r>` into the file as markup. A trailing space prevents that."""
    return f"{text} " if text.endswith("</r>") else text


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
