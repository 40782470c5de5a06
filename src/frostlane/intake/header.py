"""Find a table's headings under any titles, and map its columns to fields."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from frostlane.errors import InputError
from frostlane.intake.fields.quantities import WEIGHT
from frostlane.intake.headings import Field, Meaning, Vocabulary, heading_key, is_unit
from frostlane.tables import Table
from frostlane.text import Text

SEARCHED_ROWS = 30


@dataclass(frozen=True, slots=True)
class Column:
    letter: str
    heading: str
    field: Field | None = None
    unit: str = ""
    sure: bool = True
    """False for a heading such as 日期, which stands in for its field only because no other column names it."""
    sample: str = ""
    """Its first cell below the headings."""

    @property
    def label(self) -> str:
        return f"{self.letter} {self.heading}".strip()


@dataclass(frozen=True, slots=True)
class Header:
    columns: tuple[Column, ...]
    height: int
    """How many of the table's rows lie above the data."""

    @property
    def fields(self) -> dict[str, Column]:
        return {column.field.name: column for column in self.columns if column.field}


def find_header(table: Table, vocabulary: Vocabulary, mapping: Mapping[str, str]) -> Header:
    """`mapping` takes a column's letter or heading to a field's name, or to "" for a column that is to be left out."""
    for name in mapping.values():
        if name and name not in vocabulary.fields:
            names = ", ".join(vocabulary.fields)
            raise InputError(Text("There is no field “%(name)s”. Fields: %(known)s.", name=name, known=names))
    top = [[cell or "" for cell in row[1:]] for row in table.cells.head(SEARCHED_ROWS).iter_rows()]
    by_heading = {heading_key(heading): name for heading, name in mapping.items() if heading_key(heading)}

    def meaning(heading: str) -> Meaning | None:
        name = by_heading.get(heading_key(heading))
        return vocabulary.meaning(heading) if name is None else vocabulary.as_field(heading, name) if name else None

    def known(headings: list[str]) -> int:
        return len({found.field.name for found in map(meaning, headings) if found})

    height, headings = max(_candidates(top, vocabulary), key=lambda candidate: known(candidate[1]))
    if known(headings) < 2:  # Nothing is recognised, so offer the first full row for mapping by hand.
        height, headings = max(enumerate(top, 1), key=lambda candidate: len(set(candidate[1]) - {""}))
    if height < len(top) and _are_units(top[height]):
        headings = [
            f"{name}({unit.strip('()（）')})" if is_unit(unit) else name
            for name, unit in zip(headings, top[height], strict=True)
        ]
        height += 1
    chosen = {
        letter: vocabulary.as_field(heading, mapping[letter]) if mapping[letter] else None
        for letter, heading in zip(table.columns, headings, strict=True)
        if letter in mapping
    }
    found = {letter: meaning(heading) for letter, heading in zip(table.columns, headings, strict=True)}
    columns = _without_other_units(_columns(dict(zip(table.columns, headings, strict=True)), found, chosen))
    columns = [_with_unit_from_title(column, top[: height - 1]) for column in columns]
    body = table.cells.slice(height)
    samples = (body[column.letter].drop_nulls().first() or "" for column in columns)
    return Header(tuple(replace(one, sample=str(cell)) for one, cell in zip(columns, samples, strict=True)), height)


def _candidates(top: list[list[str]], vocabulary: Vocabulary) -> Iterator[tuple[int, list[str]]]:
    """Each row as the headings, alone and under a row of group names such as 装货 over 地点 and 时间."""
    for at, row in enumerate(top):
        yield at + 1, row
        if at:
            yield at + 1, list(_stacked(top[at - 1], row, vocabulary))


def _stacked(upper: list[str], lower: list[str], vocabulary: Vocabulary) -> Iterator[str]:
    group = ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group  # A name that is merged across columns is in the first of them.
        both = f"{group} {below}"
        yield above if not below else both if below != group and vocabulary.meaning(both) else below


def _without_other_units(columns: list[Column]) -> list[Column]:
    """Of several columns headed 单位 or 币种, only the one that follows the weight or the price is about it."""
    following = {after.letter: one.field.name for one, after in pairwise(columns) if one.field}

    def is_of_another(column: Column) -> bool:
        rivals = [one for one in columns if one.field is column.field]
        if not column.field or not column.field.unit_of or len(rivals) == 1:
            return False
        own = [one for one in rivals if following.get(one.letter) == column.field.unit_of]
        return column not in own and bool(own or not column.sure)

    return [Column(column.letter, column.heading) if is_of_another(column) else column for column in columns]


def _with_unit_from_title(column: Column, titles: list[list[str]]) -> Column:
    """A line such as 单位：公斤、万元 above the headings serves the columns that have no unit of their own."""
    holds = column.field.holds if column.field and not column.unit else ""
    if holds not in ("weight", "money"):
        return column
    for listed in re.findall(r"(?:单位|units?) ?[:：]([^\t]*)", "\t".join(map("\t".join, titles)).lower()):
        for unit in filter(is_unit, re.split(r"[\s,，、;；()（）]", listed)):
            if unit.lstrip("万") in WEIGHT.units if holds == "weight" else "元" in unit:
                return replace(column, unit=unit)
    return column


def _are_units(row: list[str]) -> bool:
    cells = [cell for cell in row if cell and cell not in ("-", "/", "单位", "unit", "units")]
    return bool(cells) and 2 * sum(map(is_unit, cells)) > len(cells) and not any(cell[0].isdigit() for cell in cells)


def _columns(
    headings: dict[str, str], found: dict[str, Meaning | None], chosen: dict[str, Meaning | None]
) -> list[Column]:
    """A person's choice of column outranks a sure heading, which outranks one that is only a stand-in."""
    meanings = {letter: one for letter, one in (found | chosen).items() if one}
    ranks = {letter: (letter in chosen, one.sure) for letter, one in meanings.items()}
    best: dict[str, tuple[bool, bool]] = {}
    for letter, one in meanings.items():
        best[one.field.name] = max(best.get(one.field.name, ranks[letter]), ranks[letter])
    kept = {letter: one for letter, one in meanings.items() if ranks[letter] == best[one.field.name]}
    return [Column(letter, heading, *kept.get(letter, ())) for letter, heading in headings.items()]
