"""库源: one cold room to a row."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from frostlane.freight.listings import CHINA_ZONE, Store
from frostlane.intake.fields import Ambiguous, Choice, parse_clock, parse_pallets, parse_rate, parse_weekdays
from frostlane.intake.fields.quantities import is_bare_number, parse_room_weight
from frostlane.intake.fields.times import parse_hours
from frostlane.intake.headings import Field, Vocabulary
from frostlane.intake.kinds import shared, stops, when
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

ASSUMED_DAYS = 90
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
FIELDS = [
    shared.id_field("库源编号 冷库编号 库号 库房编号 库间 storeid roomid room"),
    shared.SERIAL,
    *stops.place_fields(
        "location",
        "所在地",
        "所在 冷库 仓库",
        "位置 地点 城市 冷库位置 仓库位置 city place",
        "地址 地区 所在地区 address",
    ),
    stops.ZONE,
    *shared.TEMPERATURE,
    Field(
        "pallets",
        "number",
        "托位",
        "托数 板数 板位 托位数 托盘数 托盘位 可用托位 空余托位 剩余托位 库位 pallet palletspaces freepallets",
        "库容 容量 可用库容 剩余库容 capacity",
        adds_up=True,
    ),
    Field(
        "available_from",
        "date",
        "可用开始",
        "开始日期 起始日期 起租日期 可用日期 可用时间 可入库日期 入库日期 from available",
    ),
    Field(
        "available_to",
        "date",
        "可用截止",
        "截止日期 结束日期 到期日期 可用至 有效期至 出库日期 to until availableuntil",
    ),
    Field(
        "price_per_pallet_day",
        "money",
        "仓储费(元/托/天)",
        "元托天 元板天 租金 仓租 仓储单价 rent",
        "价格 单价 报价 price rate",
    ),
    Field("handling_per_pallet", "money", "装卸费(元/托)", "操作费 出入库费 进出库费 处置费 handling"),
    Field("dock_hours", "words", "作业时间", "营业时间 工作时间 月台时间 hours openinghours"),
    Field("dock_opens", "words", "开门时间", "opens"),
    Field("dock_closes", "words", "关门时间", "closes"),
    Field("closed_weekdays", "words", "休息日", "闭库日 closed closedon closeddays"),
    shared.STATUS,
    shared.COMPANY,
    shared.NOTE,
]


def read(row: Row) -> Store | None:
    location = stops.read_place(row, "location")
    temp = shared.read_settable_range(row) if row.need(*shared.HAS_TEMPERATURE) else None
    pallets = _pallets(row) if row.need("pallets") else None
    first, last = _availability(row, location.zone if location else CHINA_ZONE)
    rent = shared.read_optional(row, "price_per_pallet_day", parse_rate, "pallet_day")
    handling = row.measure("handling_per_pallet", parse_rate, "pallet")
    opens, closes = _dock(row)
    closed = row.get("closed_weekdays", parse_weekdays) or frozenset()
    name, company, note = row.text("id"), row.text("company", 100), row.note()
    if not (location and temp and pallets):
        return None
    return Store(
        id=name,
        company=company,
        location=location,
        temp=temp,
        pallets=pallets,
        available_from=first,
        available_to=last,
        price_per_pallet_day_fen=rent,
        handling_per_pallet_fen=handling,
        dock_opens=opens,
        dock_closes=closes,
        closed_weekdays=closed,
        note=note,
    )


def _pallets(row: Row) -> int | None:
    column, pallet_kg = row.reading.columns["pallets"], row.reading.rules.pallet_kg
    unit = column.unit or ("托" if column.sure else "")
    pallets, assumption = row.get("pallets", _capacity, unit, pallet_kg) or (None, None)
    if assumption:
        row.assume(assumption)
    return pallets


def _capacity(text: str, unit: str, pallet_kg: int) -> tuple[int, Text | None]:
    """Rooms are often let by the tonne, so a bare number under 库容 may be either."""
    is_bare = is_bare_number(text)
    if is_bare and not unit:
        choices = Choice("pallet", f"{text}托", Text("Pallet places")), Choice("t", f"{text}吨", Text("Tonnes"))
        question = Text("In which unit are capacities like “%(typed)s”?", typed=text)
        raise Ambiguous(text, "capacity-unit", *choices, question=question)
    if not re.search(r"(?i)(?:吨|(?<![a-z])t(?:on(?:ne)?s?)?)$", unit if is_bare else text):
        return parse_pallets(text, unit), None
    count = max(1, parse_room_weight(text, unit) // pallet_kg)
    return count, Text("%(typed)s is taken as %(count)s pallets of %(kg)s kg.", typed=text, count=count, kg=pallet_kg)


def _availability(row: Row, zone: str) -> tuple[date, date]:
    first, last = when.read_days(row, "available_from", "available_to", zone)
    today = row.reading.now.astimezone(ZoneInfo(zone)).date()
    if "available_from" not in row.cells:
        row.assume(Text("No start is given: it is free from today."))
    if last is None:
        last = max(first or today, today) + timedelta(ASSUMED_DAYS)
        row.assume(Text("No end is given: it is on offer until %(day)s.", day=str(last)))
    return first or min(today, last), last


def _dock(row: Row) -> tuple[time | None, time | None]:
    if row.first("dock_opens", "dock_closes") and row.need("dock_opens") and row.need("dock_closes"):
        return row.get("dock_opens", parse_clock), row.get("dock_closes", parse_clock)
    opens, closes = row.get("dock_hours", parse_hours) or (None, None)
    if opens is not None and opens == closes:
        row.fail("dock_hours", Text("Give both ends of the hours, like 8:00-18:00."))
    return opens, closes


def write(store: Store) -> Iterator[dict[str, Cell]]:
    yield {
        "id": store.id,
        "location": store.location.name,
        **shared.temperature_cells(store.temp),
        "pallets": store.pallets,
        "available_from": store.available_from,
        "available_to": store.available_to,
        "price_per_pallet_day": shared.price_cell(store.price_per_pallet_day_fen),
        "handling_per_pallet": shared.scaled(store.handling_per_pallet_fen, 100),
        "dock_opens": f"{store.dock_opens:%H:%M}" if store.dock_opens else None,
        "dock_closes": f"{store.dock_closes:%H:%M}" if store.dock_closes else None,
        "closed_weekdays": " ".join(WEEKDAYS[day] for day in sorted(store.closed_weekdays)),
        "company": store.company,
        "note": store.note,
    }


_TERMS = ("pallets", "available_from", "available_to", "price_per_pallet_day", "handling_per_pallet")
STORES = Kind(
    name="stores",
    chinese="库源",
    title=Text("Cold stores"),
    vocabulary=Vocabulary(FIELDS),
    needs=(("location", "location_lat", "location_county"), shared.HAS_TEMPERATURE, ("pallets",)),
    read=read,
    write=write,
    written=(
        *("id", "location", "temp_min", "temp_max", *_TERMS),
        *("dock_opens", "dock_closes", "closed_weekdays", "company", "note"),
    ),
    template=("id", "location", "temp", *_TERMS, "dock_hours", "closed_weekdays", "note"),
)
