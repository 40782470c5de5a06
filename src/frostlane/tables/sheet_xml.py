"""What the xlsx parser does not tell, read from a sheet's XML: extent, merged cells, hidden rows, styles and errors.

The XML is held as a one-string Polars series, whose regular expressions scan it in linear time.
"""

import re
from datetime import date

import polars as pl

from frostlane.tables.styles import Style
from frostlane.tables.table import Area, Limits, Styled, position

MAX_SHEET_CELLS = 50_000_000
"""The parser holds a sheet's whole rectangle in memory, however few cells have a value."""

CELL = r"<(?:\w+:)?c"
REFERENCE = r"""\br\s*=\s*["']([A-Za-z]+)([0-9]+)"""
FILLED_CELL = CELL + r"(?:\s[^>]*[^/])?>"
USUAL_CELL = CELL + r'\s+r="{}"(?:[^>]*[^/])?>'
ERROR_CELL = CELL + r'\s[^>]*\bt="e"[^>]*>(?s:.*?)</(?:\w+:)?c>'
UNCALCULATED_CELL = r"<c\s[^>]*><f[^>]*>[^<]*</f>(?:<v\s*/>|<v></v>)?</c>"
MERGED_CELLS = r'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})"'
HIDDEN_ROW = r'<(?:\w+:)?row\s[^>]*\bhidden="(?:1|true)"[^>]*>'
RANGE_AS_FORMULA = r"<f>(-[0-9.]+(?:[-/]-?|\+)[0-9.]+)</f>"


def merged_areas(xml: pl.Series) -> list[Area]:
    areas = _matches(xml, MERGED_CELLS).str.extract_groups(MERGED_CELLS).struct.unnest()
    return [Area(column, int(first), int(last)) for column, first, last in areas.iter_rows()]


def hidden_rows(xml: pl.Series) -> frozenset[int]:
    return frozenset(_matches(xml, HIDDEN_ROW).str.extract(r'\br="([0-9]{1,9})"').drop_nulls().cast(pl.Int64))


def styled_cells(xml: pl.Series, styles: list[Style]) -> list[Styled]:
    numbers = [str(at) for at, style in enumerate(styles) if any(style)]
    if not numbers:
        return []
    tags = _matches(xml, rf'{CELL}\s[^>]*\bs="(?:{"|".join(numbers)})"(?:[^>]*[^/])?>')
    cells = tags.str.extract_groups(REFERENCE).struct.rename_fields(["column", "row"]).struct.unnest()
    cells = cells.with_columns(pl.col("row").cast(pl.Int64), style=tags.str.extract(r'\bs="([0-9]+)"')).drop_nulls()
    rows: dict[tuple[Style, str], list[int]] = {}
    for number, column, some in cells.group_by("style", "column", maintain_order=True).agg("row").iter_rows():
        rows.setdefault((styles[int(number)], column), []).extend(some)
    return [Styled(*key, some) for key, some in rows.items()]


def with_whole_days(grid: pl.DataFrame, styled: list[Styled], epoch: date) -> pl.DataFrame:
    """Give cells that are formatted as a day without a time, also where the parser took them for numbers."""
    for style, name, rows in styled:
        if style.whole_day and name in grid.columns:
            number = pl.col(name).str.extract("^[3-7][0-9]{4}$", 0).cast(pl.Int32)
            day = (pl.lit(epoch) + pl.duration(days=number)).cast(pl.String)
            shown = day.fill_null(pl.col(name).str.strip_suffix(" 00:00:00"))
            formatted = pl.int_range(1, pl.len() + 1).is_in(rows)
            grid = grid.with_columns(pl.when(formatted).then(shown).otherwise(name).alias(name))
    return grid


def _matches(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode().drop_nulls()


def check_extent(xml: pl.Series, limits: Limits) -> None:
    """Refuse a sheet by where its cells lie, before the parser makes room for them."""
    usual = xml.str.count_matches(USUAL_CELL.format(r"[A-Z]+[0-9]+")).item()
    if usual == xml.str.count_matches(FILLED_CELL).item():
        # A sheet within A1:Z99999 is small enough to parse first, so only the cells beyond are looked at.
        cells, width, height = _matches(xml, USUAL_CELL.format("(?:[A-Z]{2,}[0-9]+|[A-Z][0-9]{6,})")), 0, 0
    else:  # A cell that does not say where it is lies just after the one before it.
        cells, rows = _matches(xml, FILLED_CELL), _matches(xml, r"<(?:\w+:)?row(?:\s[^>]*)?>")
        width = _largest(xml.str.split("row>").explode().str.count_matches(CELL + r"[\s/>]"))
        height = max(len(rows), _largest(rows.str.extract(r"\br\s*=\s*.([0-9]+)")))
    where = cells.str.extract_groups(REFERENCE).struct.unnest().drop_nulls()
    width += max((position(column[:4]) + 1 for column in where["1"].unique()), default=0)
    height = max(height, _largest(where["2"]))
    limits.check_shape(height, width)
    Limits(cells=MAX_SHEET_CELLS).check_shape(height, width)


def _largest(numbers: pl.Series) -> int:
    return int(numbers.cast(pl.Float64).clip(0, 1e18).to_frame().max().item() or 0)


def check_shared_text(xml: pl.Series, shared: bytes, limits: Limits) -> None:
    """A long text is stored once however many cells show it, so it can unpack a second time."""
    lengths = pl.Series([shared]).cast(pl.String).str.split("si><").explode().str.len_bytes()
    if _largest(lengths) * xml.str.count_matches("v>", literal=True).item() // 2 > limits.unpacked_bytes:
        sizes = _matches(pl.Series([shared]).cast(pl.String), r"(?s)<(?:\w+:)?si\b.*?</(?:\w+:)?si>").str.len_bytes()
        used = _matches(xml, r"""t\s*=\s*["']s["'][^>]*>\s*<(?:\w+:)?v>\d+""").str.extract(r"\d+$", 0).cast(pl.UInt32)
        limits.check_unpacked(int(sizes.cast(pl.Int64).gather(used).sum()))


def with_lost_cells(grid: pl.DataFrame, xml: pl.Series) -> pl.DataFrame:
    """Put back what the parser's values hide.

    It gives `#REF!` and a formula that was never calculated as empty, so as "not stated". And Excel takes the typed
    range -18-22 for a sum, whose value is -40.
    """
    lost: dict[str, dict[int, str]] = {}
    for pattern in (ERROR_CELL, UNCALCULATED_CELL, r"<c\s[^>]*>" + RANGE_AS_FORMULA):
        for cell in _matches(xml, pattern):
            where, shown = re.search(REFERENCE, cell), re.search(rf"{RANGE_AS_FORMULA}|v>(#[^<]*)<", cell)
            if where and where[1] in grid.columns and 0 < int(where[2]) <= grid.height and 't="str"' not in cell:
                lost.setdefault(where[1], {})[int(where[2]) - 1] = shown[1] or shown[2] if shown else "#UNCALCULATED!"
    return grid.with_columns(grid[name].scatter(list(found), list(found.values())) for name, found in lost.items())
