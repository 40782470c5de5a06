"""The options that `match` and `plan` share: the listings' files, and the operator's own data to read them with."""

import dataclasses
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from frostlane.cli.output import note
from frostlane.cli.sheets import Reader
from frostlane.errors import InputError
lazy from frostlane.freight.goods import Goods, use_goods
lazy from frostlane.freight.places import Gazetteer
lazy from frostlane.freight.roads import Roads
lazy from frostlane.freight.rules import LIMITS, Rules
lazy from frostlane.intake import DISTANCES, PLACES
lazy from frostlane.tables import read_table


def _file(name: str, help: str) -> Any:
    return typer.Option(name, metavar="FILE", help=help)


CargoFile = Annotated[Path, _file("--cargo", "The cargo, as CSV or Excel.")]
TrucksFile = Annotated[Path | None, _file("--trucks", "The trucks.")]
StoresFile = Annotated[Path | None, _file("--stores", "The cold stores.")]
HistoryFile = Annotated[Path | None, _file("--history", "Past deals, from which preference is learned.")]
PlacesFile = Annotated[Path | None, _file("--places", "Your own places, with their coordinates.")]
DistancesFile = Annotated[Path | None, _file("--distances", "Real road distances, which replace the estimates.")]
GoodsFile = Annotated[Path | None, _file("--goods", "Your own goods; docs/matching.md has the columns.")]
Presets = Annotated[
    list[str] | None, typer.Option("--preset", metavar="NAME=NUMBER", help="Change a preset, such as stop_minutes=45.")
]

_GOODS_COLUMNS = ("chinese", "english", "min_c", "max_c", "traits", "family")


def prepare(
    reader: Reader, places: Path | None, distances: Path | None, goods: Path | None, presets: list[str] | None
) -> Roads:
    """Put the operator's data in force. Call it before the listings are read, since they may name these places."""
    rules = reader.rules = _rules(presets or [])
    use_goods(_read_goods(goods, reader.encoding) if goods else [])
    if places:
        reader.gazetteer = Gazetteer(reader.read(places, PLACES))
    return Roads(rules, reader.read(distances, DISTANCES) if distances else ())


def note_expired(kind: str, ids: list[str], now: datetime) -> None:
    named = ", ".join(ids[:10]) + (f" and {len(ids) - 10} more" if len(ids) > 10 else "")
    note(f"Expired by {now:%Y-%m-%d %H:%M %Z} ({kind}): {named}. --now sets the clock.")


def _rules(presets: list[str]) -> Rules:
    rules = Rules()
    for preset in presets:
        name, _, value = (part.strip() for part in preset.partition("="))
        if name not in LIMITS:
            raise InputError(f"There is no preset “{name}”. The presets are: {', '.join(LIMITS)}.")
        kind = type(getattr(rules, name))
        try:
            number = kind(value)
        except ValueError:
            raise InputError(f"The preset {name} takes a {'whole ' * (kind is int)}number, not “{value}”.") from None
        rules = dataclasses.replace(rules, **{name: number})
    return rules


def _read_goods(path: Path, encoding: str | None) -> list[Goods]:
    rows = [(row, [cell or "" for cell in cells]) for row, *cells in read_table(path, encoding=encoding).cells.rows()]
    start = next((n for n, (_, cells) in enumerate(rows) if {"chinese", "english"} & set(map(str.lower, cells))), None)
    if start is None:
        raise InputError(f"{path}: a table of goods needs a heading row with these: {', '.join(_GOODS_COLUMNS)}.")
    headings = ["_".join(cell.lower().split()) for cell in rows[start][1]]
    if unknown := [heading for heading in headings if heading and heading not in _GOODS_COLUMNS]:
        note(f"{path.name}: ignored the columns {', '.join(unknown)}. It may have: {', '.join(_GOODS_COLUMNS)}.")
    goods = []
    for row, cells in rows[start + 1 :]:
        if cells[0].lower() in ("total", "合计"):
            continue
        try:
            goods.append(Goods.from_row(dict.fromkeys(_GOODS_COLUMNS, "") | dict(zip(headings, cells, strict=True))))
        except InputError as error:
            raise InputError(f"{path}: row {row}: {error}") from None
    return goods
