"""The fields that all listings have: names, sizes, temperatures and windows."""

import functools
import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.intake.fields import Ambiguous, parse_temperature
from frostlane.intake.fields.temperatures import is_class_name, joined_bounds
from frostlane.intake.fields.times import has_no_day
from frostlane.intake.headings import Field
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

SERIAL = Field("serial", "text", "序号", "行号 no sn line")
COMPANY = Field("company", "text", "公司", "公司名称 企业 企业名称 单位名称", "货主 客户 客户名称 承运商 shipper carrier customer")
NOTE = Field("note", "text", "备注", "说明 备注说明 其他要求 特殊要求 notes remark remarks comment comments")
TEMPERATURE = [
    Field(
        "temp",
        "number",
        "温度要求",
        "温度 温度区间 温度范围 温控 温控要求 温控范围 运输温度 可调温度 库温 temperature temprange temperaturerange setpoint",
        "温区 温层 温度类型 库型 冷库类型",
    ),
    Field(
        "temp_min", "number", "最低温度(℃)", "最低温 温度下限 温度最低 下限 mintemp temperaturemin mintemperature", suffix="_c"
    ),
    Field(
        "temp_max", "number", "最高温度(℃)", "最高温 温度上限 温度最高 上限 maxtemp temperaturemax maxtemperature", suffix="_c"
    ),
]
HAS_TEMPERATURE = ("temp", "temp_min", "temp_max")
COLDEST_USUAL_C = -25
SMALL_HOURS_END = time(5)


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


def read_window(
    row: Row, whole: str, zone: str, opens: str, closes: str, day: str
) -> tuple[datetime | None, datetime | None]:
    """The ends of a window that is given in one cell or two, perhaps with its day in another. Either may be missing."""
    start = end = None
    if name := row.first(whole, opens, day):
        text = _on_day(row, name, row.cells.get(day, ""))
        start, end = row.get(name, row.reading.window, zone, text=text) or (None, None)
        end = None if name == opens and start == end else end
        if start and row.reading.now.astimezone(start.tzinfo).time() < SMALL_HOURS_END and "明" in text:
            row.assume(Text("It is past midnight, so “%(typed)s” is on %(day)s.", typed=text, day=str(start.date())))
    if closes in row.cells:
        text = _on_day(row, closes, str(start.date()) if start else row.cells.get(day, ""))
        end = row.get(closes, row.reading.deadline, zone, text=text)
        if start and end and end < start:
            row.fail(closes, Text("It ends before it starts."))
    return start, end


def _on_day(row: Row, name: str, day: str) -> str:
    text = row.cells[name]
    return f"{day.removesuffix(' 00:00:00')} {text}" if day and row.get(name, has_no_day) else text


def read_days(row: Row, first: str, last: str, zone: str) -> tuple[date | None, date | None]:
    """A span of whole days. A last day without a year is the first such day from the start on."""
    start, end = row.get(first, row.reading.window, zone) or (None, None)
    until = row.get(last, row.reading.window, zone, start.date() if start else None)
    if start and until and until[1].date() < start.date():
        row.fail(last, Text("It ends before it starts."))
    spans_days = start and end and end.date() > start.date()
    return start.date() if start else None, until[1].date() if until else end.date() if end and spans_days else None


def start_of_day(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0)


def end_of_day(moment: datetime, days_later: int = 0) -> datetime:
    return (moment + timedelta(days_later)).replace(hour=23, minute=59, second=0)


def time_cell(moment: datetime | None, zone: str) -> Cell:
    """The stop's local time. An hour that the clocks show twice needs its offset."""
    if moment is None:
        return None
    local = moment.astimezone(ZoneInfo(zone)).replace(microsecond=0)
    twice = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()
    return local.isoformat() if twice else local.replace(tzinfo=None)


def scaled(amount: int | None, per_unit: int) -> float | None:
    return None if amount is None else amount / per_unit
