"""The fields that all listings have: names, sizes and temperatures."""

import functools
import re
from collections.abc import Callable, Hashable

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.intake.fields import Ambiguous, parse_settable_range, parse_temperature
from frostlane.intake.fields.quantities import WEIGHT
from frostlane.intake.fields.temperatures import is_class_name, joined_bounds
from frostlane.intake.headings import Field
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

SERIAL = Field("serial", "text", "序号", "行号 no sn line")
COMPANY = Field(
    "company", "text", "公司", "公司名称 企业 企业名称 单位名称", "货主 客户 客户名称 承运商 shipper carrier customer"
)
NOTE = Field("note", "text", "备注", "说明 备注说明 其他要求 特殊要求 notes remark remarks comment comments")
STATUS = Field("status", "words", "状态", "订单状态 运单状态 货源状态 车源状态 orderstatus loadstatus")
WEIGHT_UNIT = Field("weight_unit", "words", "重量单位", "", "单位 计量单位 unit units uom", unit_of="weight")
TEMPERATURE = [
    Field(
        "temp",
        "number",
        "温度要求",
        "温度 温度区间 温度范围 温控 温控要求 温控范围 运输温度 可调温度 库温 "
        "temperature temprange temperaturerange setpoint",
        "温区 温层 温度类型 库型 冷库类型",
    ),
    Field(
        "temp_min",
        "number",
        "最低温度(℃)",
        "最低温 温度下限 温度最低 下限 mintemp temperaturemin mintemperature",
        suffix="_c",
    ),
    Field(
        "temp_max",
        "number",
        "最高温度(℃)",
        "最高温 温度上限 温度最高 上限 maxtemp temperaturemax maxtemperature",
        suffix="_c",
    ),
]
HAS_TEMPERATURE = ("temp", "temp_min", "temp_max")


def id_field(also: str) -> Field:
    return Field("id", "text", "编号", f"编码 单号 ref reference {also}")


def read_temperature(row: Row, usual: TempRange | None = None) -> TempRange | None:
    return _read_range(row, parse_temperature, usual)


def read_settable_range(row: Row) -> TempRange | None:
    return _read_range(row, parse_settable_range)


def _read_range(row: Row, parse: Callable[..., TempRange], *usual: TempRange | None) -> TempRange | None:
    if bound := row.first("temp_min", "temp_max"):
        text = row.get(bound, _joined, row.cells.get("temp_min", ""), row.cells.get("temp_max", ""))
        return row.get(bound, parse, *usual, row.unit(bound), text=text) if text else None
    temp = row.get("temp", parse, *usual, row.unit("temp"))
    if temp and row.get("temp", is_class_name):
        row.assume(Text("“%(typed)s” is taken as %(temp)s.", typed=row.cells["temp"], temp=str(temp)))
    return temp


def _joined(_cell: str, low: str, high: str) -> str:
    text = joined_bounds(low, high)
    figures = re.fullmatch(r"([-+]?[0-9]+(?:\.[0-9]+)?)~([-+]?[0-9]+(?:\.[0-9]+)?)", text)
    # 25 over 18 is -25 to -18 without its signs, or a slip. Either way the two are not to be swapped unasked.
    if figures and float(figures[1]) > float(figures[2]) and not (low.isdigit() and float(figures[2]) >= 18):
        raise InputError(Text("The lowest temperature, %(low)s, is above the highest, %(high)s.", low=low, high=high))
    return text


@functools.lru_cache(maxsize=4096)
def temperature_cells(temp: TempRange, usual: TempRange | None = None) -> dict[str, Cell]:
    """Numbers, or text with a plus sign where a reader would ask whether a minus was lost."""
    ends = {"temp_min": temp.min_c, "temp_max": temp.max_c}
    try:
        if (temp.max_c is None or temp.max_c >= 0) and temp != TempRange():
            parse_temperature(joined_bounds(*("" if end is None else f"{end:g}" for end in ends.values())), usual, "c")
    except Ambiguous:
        return {name: None if end is None else f"{end:+g}" for name, end in ends.items()}
    return {**ends}


def weight_unit(row: Row, name: str) -> str:
    """That of the heading or else of the row's own unit cell, unless that is one of boxes or the like."""
    own = row.cells.get("weight_unit", "").lower()
    return row.unit(name) or (own if own in WEIGHT.units else "")


def read_optional(row: Row, name: str, parse: Callable[..., int | None], *arguments: Hashable) -> int | None:
    """A size or a price that need not be stated. Systems that export every column put 0 for that."""
    if name in row.cells and not row.cells[name].strip("0."):
        del row.cells[name]
        row.assume(Text("0 under %(column)s is taken as not stated.", column=row.reading.columns[name].label))
    return row.measure(name, parse, *arguments)


def price_cell(fen: int | None, least_fen: int = 1) -> Cell:
    """A price that a reader would doubt, being under `least_fen`, is written out with its sign."""
    return f"¥{fen / 100:g}" if fen is not None and fen < least_fen else scaled(fen, 100)


def scaled(amount: int | None, per_unit: int) -> float | None:
    return None if amount is None else amount / per_unit
