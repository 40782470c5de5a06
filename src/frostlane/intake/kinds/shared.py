"""The fields that all listings have: names, sizes and temperatures."""

import functools
import re
from collections.abc import Callable

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.intake.fields import Ambiguous, parse_temperature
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
COLDEST_USUAL_C = -25


def id_field(also: str) -> Field:
    return Field("id", "text", "编号", f"编码 单号 ref reference {also}")


def read_temperature(row: Row, usual: TempRange | None = None) -> TempRange | None:
    if bound := row.first("temp_min", "temp_max"):
        ends = row.cells.get("temp_min", ""), row.cells.get("temp_max", "")
        text = row.get(bound, _joined, *ends)
        return row.get(bound, parse_temperature, usual, row.unit(bound), text=text) if text else None
    temp = row.get("temp", parse_temperature, usual, row.unit("temp"))
    if temp and row.get("temp", is_class_name):
        row.assume(Text("“%(typed)s” is taken as %(temp)s.", typed=row.cells["temp"], temp=str(temp)))
    return temp


def read_settable_range(row: Row) -> TempRange | None:
    """A truck's or a room's range. One that is called 冷冻 does not go down without end."""
    temp = read_temperature(row)
    if temp and temp.min_c is None and not row.first("temp_min", "temp_max") and row.get("temp", is_class_name):
        temp = TempRange(COLDEST_USUAL_C, temp.max_c)
        row.assumptions[-1] = Text("“%(typed)s” is taken as %(temp)s.", typed=row.cells["temp"], temp=str(temp))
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


def read_size(row: Row, name: str, parse: Callable[..., int]) -> int | None:
    """A volume or pallets that need not be stated. Systems that export every column put 0 for that."""
    if name in row.cells and not row.cells[name].strip("0."):
        del row.cells[name]
        row.assume(Text("0 under %(column)s is taken as not stated.", column=row.reading.columns[name].label))
    return row.measure(name, parse)


def scaled(amount: int | None, per_unit: int) -> float | None:
    return None if amount is None else amount / per_unit
