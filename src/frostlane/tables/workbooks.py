"""Excel workbooks. Each sheet is read only when it is asked for."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, Literal
from xml.etree import ElementTree

import fastexcel
import polars as pl
import xlrd

from frostlane.errors import InputError
from frostlane.tables import sheet_xml
from frostlane.tables.styles import Style, style_of, xlsx_styles
from frostlane.tables.table import Area, Limits, Styled, Table, letter, numbered, stripped
from frostlane.text import Text

WORKBOOK, LINKS, STYLES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
LAST_DAY_NUMBER = 2_900_000


def read_xlsx(parts: dict[str, bytes], limits: Limits, wanted: str | None) -> Iterator[Table]:
    """`parts` are the archive's files, already unpacked within the limits."""
    # These are parsed into trees, which take about ten times the room.
    limits.check_unpacked(10 * sum(len(parts.get(name, b"")) for name in (WORKBOOK, LINKS, STYLES)))
    workbook = fastexcel.read_excel(_repacked(parts))
    sheets, styles = _visible_sheets(parts), xlsx_styles(parts.get(STYLES, b"<none/>"))
    epoch = date(1904, 1, 1) if re.search(rb'date1904="(?:1|true)"', parts[WORKBOOK]) else date(1899, 12, 30)
    for name in _chosen(sheets, wanted):
        xml = pl.Series([parts[sheets[name]]]).cast(pl.String)
        sheet_xml.check_extent(xml, limits)
        sheet_xml.check_shared_text(xml, parts.get("xl/sharedStrings.xml", b""), limits)
        sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        limits.check_shape(sheet.height, sheet.width)
        if sheet.width and sheet.height:
            grid = sheet.to_polars()
            grid.columns = [letter(column.absolute_index) for column in sheet.available_columns()]
            styled = sheet_xml.styled_cells(xml, styles)
            grid = sheet_xml.with_lost_cells(sheet_xml.with_whole_days(grid, styled, epoch), xml)
            yield _table(grid, name, sheet_xml.merged_areas(xml), styled, sheet_xml.hidden_rows(xml))


def read_xls(data: bytes, limits: Limits, wanted: str | None) -> Iterator[Table]:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    codes = {number: one.format_str or "" for number, one in book.format_map.items()}
    struck = {at for at, font in enumerate(book.font_list) if font.struck_out}
    styles = [style_of(one.format_key, codes.get(one.format_key, ""), one.font_index in struck) for one in book.xf_list]
    for name in _chosen(book.sheet_names(), wanted):
        sheet = book.sheet_by_name(name)
        book.unload_sheet(name)
        if sheet.visibility:
            continue
        limits.check_shape(sheet.nrows, sheet.ncols)
        rows = [[_xls_text(cell, book.datemode, styles) for cell in row] for row in sheet.get_rows()]
        limits.check_unpacked(sum(len(text) for row in rows for text in row))
        columns = {letter(at): [row[at] if at < len(row) else "" for row in rows] for at in range(sheet.ncols)}
        merged = [Area(letter(left), top + 1, bottom) for top, bottom, left, _right in sheet.merged_cells]
        hidden = frozenset(at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden)
        yield _table(pl.DataFrame(columns), name, merged, _xls_styled(sheet, styles), hidden)


def _xls_styled(sheet: Any, styles: list[Style]) -> list[Styled]:
    rows: dict[tuple[Style, str], list[int]] = {}
    for number, row in enumerate(sheet.get_rows(), 1):
        for at, cell in enumerate(row):
            if cell.value != "" and any(style := styles[cell.xf_index]):
                rows.setdefault((style, letter(at)), []).append(number)
    return [Styled(*key, some) for key, some in rows.items()]


def _xls_text(cell: Any, datemode: Literal[0, 1], styles: list[Style]) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_DATE if 0 <= cell.value < LAST_DAY_NUMBER:
            moment = f"{xlrd.xldate_as_datetime(cell.value, datemode):%Y-%m-%d %H:%M:%S}"
            return moment.removesuffix(" 00:00:00") if styles[cell.xf_index].whole_day else moment
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return f"{cell.value:.15g}"
        case xlrd.XL_CELL_BOOLEAN:
            return "true" if cell.value else "false"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
    return str(cell.value)


def _chosen(names: Iterable[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return list(names)
    if wanted not in names:
        raise InputError(Text("There is no sheet “%(name)s”. Sheets: %(names)s.", name=wanted, names=", ".join(names)))
    return [wanted]


def _repacked(parts: dict[str, bytes]) -> bytes:
    """An uncompressed archive, so that the parser sees only bytes that have been counted and checked."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _visible_sheets(parts: dict[str, bytes]) -> dict[str, str]:
    """Each visible worksheet's name, and its file in the archive."""
    links = ElementTree.fromstring(parts[LINKS])
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links if link.attrib["Type"].endswith("worksheet")}
    sheets = {}
    for sheet in ElementTree.fromstring(parts[WORKBOOK]).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        if link in targets and sheet.get("state", "visible") == "visible":
            sheets[sheet.attrib["name"]] = posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")
    return sheets


def _table(grid: pl.DataFrame, name: str, merged: list[Area], styled: list[Styled], hidden: frozenset[int]) -> Table:
    # A time of day comes dated with the day from which Excel counts.
    grid = stripped(grid.select(pl.all().str.replace("^(?:1899-12-3[01]|1904-01-01) ", "")))
    clipped = (area._replace(last_row=min(area.last_row, grid.height)) for area in merged)
    tall = [area for area in clipped if area.column in grid.columns and 0 < area.first_row < area.last_row]
    if sum(area.last_row - area.first_row for area in tall) > grid.height * grid.width:
        raise ValueError("merged cells overlap")
    sources: dict[str, list[int]] = {}
    for column, first, last in tall:
        if column not in sources:
            sources[column] = list(range(grid.height))
        sources[column][first:last] = [first - 1] * (last - first)
    grid = grid.with_columns(grid[column].gather(source) for column, source in sources.items())
    return Table(numbered(grid), sheet=name, merged=tuple(tall), styled=tuple(styled), hidden=hidden)
