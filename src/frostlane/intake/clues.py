"""What a sheet as a whole shows about cells that are unclear by themselves."""

import contextlib
import re

import polars as pl

from frostlane.errors import InputError
from frostlane.intake.fields.days import order_shown_by
from frostlane.intake.fields.quantities import is_bare_number, is_many_tonnes
from frostlane.intake.header import Column
from frostlane.intake.headings import NUMERIC
from frostlane.intake.screening import TOTAL

MIDNIGHT = r"[ T]0?0:00(?::00(?:\.0+)?)?$"


def inferred_answers(cells: pl.DataFrame, columns: dict[str, Column]) -> dict[str, str]:
    """Answers that need no asking. They are shown as assumptions, and can be changed."""
    answers = {}
    dates = _distinct(cells, columns, "date")
    in_figures = dates.filter(dates.str.contains(r"^[0-9]{1,2}[-/.]"))
    orders = {order_shown_by(text) for text in in_figures} - {None}
    in_chinese = not all(column.heading.isascii() for column in columns.values())
    if not orders and in_chinese and not in_figures.str.contains(r"^[0-9]+[-/.][0-9]+[/.][0-9]|^[0-9]+-[0-9]+-").any():
        orders = {"month-first"}  # Nobody writes 5/1 for 1月5日. With a year at the end, it came from elsewhere.
    if len(orders) == 1:
        answers["dates"] = str(orders.pop())
    is_total = pl.any_horizontal(pl.col(pl.String).str.contains(f"^(?:{TOTAL.pattern})$").fill_null(False))
    bare = {name: column for name, column in columns.items() if not column.unit}
    weights = _distinct(cells.filter(~is_total), bare, "weight")
    if all(map(_may_be_tonnes, weights)):
        answers["small-weight-unit"] = "t"
    return answers


def decimal_mark_in_doubt(cells: pl.DataFrame, columns: dict[str, Column], separator: str | None) -> bool:
    """Semicolons, or a number such as 3,5, come from a country where 1,234 is just over one."""
    numbers = _distinct(cells, columns, *NUMERIC)
    return separator == ";" or numbers.str.contains(r"[0-9],(?:[0-9]{1,2}|[0-9]{4,})(?:[^0-9,]|$)").any()


def all_midnight(cells: pl.DataFrame, columns: dict[str, Column]) -> frozenset[str]:
    dated = (name for name, column in columns.items() if column.field and column.field.holds == "date")
    return frozenset(name for name in dated if cells[name].str.contains(f"[-/][0-9]+{MIDNIGHT}").all())


def _distinct(cells: pl.DataFrame, columns: dict[str, Column], *holds: str) -> pl.Series:
    chosen = [cells[name] for name, column in columns.items() if column.field and column.field.holds in holds]
    return pl.concat([pl.Series(dtype=pl.String), *chosen]).drop_nulls().unique()


def _may_be_tonnes(text: str) -> bool:
    with contextlib.suppress(InputError):
        if is_bare_number(text):
            return not is_many_tonnes(text)
    return not re.search("(?i)kg|斤|克|lb|磅", text)
