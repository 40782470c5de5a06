"""Excel workbooks. Each sheet is read only when it is asked for."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

import fastexcel
import polars as pl
import xlrd

from frostlane.errors import InputError
from frostlane.tables.table import Area, Limits, Table, letter, numbered, position, stripped
from frostlane.text import Text

WORKBOOK = "xl/workbook.xml"
MAX_SHEET_CELLS = 50_000_000
"""The parser holds a sheet's whole rectangle in memory, however few cells have a value."""

CELL = r"<(?:\w+:)?c"
REFERENCE = r"""\br\s*=\s*["']([A-Za-z]+)(\d+)"""
FILLED_CELL = CELL + r"(?:\s[^>]*[^/])?>"
ERROR_CELL = CELL + r'\s[^>]*\bt="e"[^>]*>(?s:.*?)</(?:\w+:)?c>'
MERGED_CELLS = r'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})"'


def read_xlsx(parts: dict[str, bytes], limits: Limits, wanted: str | None) -> Iterator[Table]:
    """`parts` are the archive's files, already unpacked within the limits."""
    workbook = fastexcel.read_excel(_repacked(parts))
    sheets = _visible_sheets(parts)
    for name in _chosen(sheets, wanted):
        xml = pl.Series([parts[sheets[name]]]).cast(pl.String)
        _check_extent(xml, limits)
        _check_shared_text(xml, parts.get("xl/sharedStrings.xml", b""), limits)
        sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width and sheet.height:
            grid = sheet.to_polars()
            grid.columns = [letter(column.absolute_index) for column in sheet.available_columns()]
            areas = _matches(xml, MERGED_CELLS).str.extract_groups(MERGED_CELLS).struct.unnest().iter_rows()
            merged = [Area(column, int(first), int(last)) for column, first, last in areas]
            yield _table(_with_errors(grid, xml), name, merged)


def read_xls(data: bytes, limits: Limits, wanted: str | None) -> Iterator[Table]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for name in _chosen([sheet.name for sheet in book.sheets() if not sheet.visibility], wanted):
        sheet = book.sheet_by_name(name)
        limits.check_shape(sheet.nrows, sheet.ncols)
        rows = [[_xls_text(cell, book.datemode) for cell in row] for row in sheet.get_rows()]
        limits.check_unpacked(sum(len(text) for row in rows for text in row))
        columns = {letter(at): [row[at] if at < len(row) else "" for row in rows] for at in range(sheet.ncols)}
        merged = [Area(letter(left), top + 1, bottom) for top, bottom, left, _right in sheet.merged_cells]
        yield _table(pl.DataFrame(columns), name, merged)


def _xls_text(cell: "xlrd.sheet.Cell", datemode: int) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER:
            return f"{cell.value:.15g}"
        case xlrd.XL_CELL_DATE:
            return f"{xlrd.xldate_as_datetime(cell.value, datemode):%Y-%m-%d %H:%M:%S}"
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
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links if link.attrib["Type"].endswith("worksheet")}
    sheets = {}
    for sheet in ElementTree.fromstring(parts[WORKBOOK]).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        if link in targets and sheet.get("state", "visible") == "visible":
            sheets[sheet.attrib["name"]] = posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")
    return sheets


def _matches(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode().drop_nulls()


def _check_extent(xml: pl.Series, limits: Limits) -> None:
    """Refuse a sheet by where its cells lie, before the parser makes room for them."""
    cells = _matches(xml, FILLED_CELL)
    # Stripping digits, not capturing groups, keeps a million cells to a fraction of a second.
    references = _matches(xml, CELL + r'\s+r="[A-Z]+\d+"(?:[^>]*[^/])?>').str.split('"').list.get(1)
    if len(references) < len(cells):
        references = cells.str.extract(REFERENCE, 0).str.extract(r"\w+$", 0).drop_nulls().str.to_uppercase()
    columns = references.str.strip_chars_end("0123456789").unique()
    width = max((position(column[:4]) + 1 for column in columns), default=0)
    height = _largest(references.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    if len(references) < len(cells):  # Such a cell lies just after the one before it.
        rows = xml.str.split("row>").explode()
        width += _largest(rows.str.count_matches(CELL + r"[\s/>]"))
        height = max(height, _largest(_matches(xml, r"<(?:\w+:)?row\s[^>]*").str.extract(r"\br\s*=\s*.(\d+)")))
        limits.check_shape(max(height, len(rows) - 1), width)
    limits.check_shape(height, width)
    Limits(cells=MAX_SHEET_CELLS).check_shape(height, width)


def _largest(numbers: pl.Series) -> int:
    return int(numbers.cast(pl.Float64).clip(0, 1e18).to_frame().max().item() or 0)


def _check_shared_text(xml: pl.Series, shared: bytes, limits: Limits) -> None:
    """A long text is stored once however many cells show it, so it can unpack a second time."""
    lengths = pl.Series([shared]).cast(pl.String).str.split("si><").explode().str.len_bytes()
    if _largest(lengths) * xml.str.count_matches("v>", literal=True).item() // 2 > limits.unpacked_bytes:
        sizes = _matches(pl.Series([shared]).cast(pl.String), r"(?s)<(?:\w+:)?si\b.*?</(?:\w+:)?si>").str.len_bytes()
        used = _matches(xml, r"""t\s*=\s*["']s["'][^>]*>\s*<(?:\w+:)?v>\d+""").str.extract(r"\d+$", 0).cast(pl.UInt32)
        limits.check_unpacked(int(sizes.cast(pl.Int64).gather(used).sum()))


def _with_errors(grid: pl.DataFrame, xml: pl.Series) -> pl.DataFrame:
    """Put back `#REF!` and its like, which the parser gives as empty cells and so as "not stated"."""
    if not xml.str.contains('t="e"', literal=True).item():
        return grid
    errors: dict[str, dict[int, str]] = {}
    for cell in _matches(xml, ERROR_CELL):
        where, shown = re.search(REFERENCE, cell), re.search(r"v>(#[^<]*)<", cell)
        if where and where[1] in grid.columns and 0 < int(where[2]) <= grid.height:
            errors.setdefault(where[1], {})[int(where[2]) - 1] = shown[1] if shown else "#N/A"
    return grid.with_columns(grid[name].scatter(list(found), list(found.values())) for name, found in errors.items())


def _table(grid: pl.DataFrame, name: str, merged: list[Area]) -> Table:
    grid = stripped(grid)
    tall = [area for area in merged if area.column in grid.columns and 0 < area.first_row < area.last_row]
    sources: dict[str, list[int]] = {}
    for column, first, last in tall:
        if column not in sources:
            sources[column] = list(range(grid.height))
        last = min(last, grid.height)
        sources[column][first:last] = [first - 1] * (last - first)
    grid = grid.with_columns(grid[column].gather(source) for column, source in sources.items())
    return Table(numbered(grid), sheet=name, merged=tuple(tall))
