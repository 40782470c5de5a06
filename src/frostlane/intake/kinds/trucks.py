"""车源: one truck to a row. Rows that repeat a truck's id are its compartments."""

import re
from collections.abc import Iterator
from datetime import datetime

from frostlane.freight.bodies import body_for_length
from frostlane.freight.listings import CHINA_ZONE, Compartment, Place, TempRange, Truck
from frostlane.intake.fields import (
    Ambiguous,
    Choice,
    parse_count,
    parse_flag,
    parse_length,
    parse_money,
    parse_pallets,
    parse_rate,
    parse_settable_range,
    parse_volume,
    parse_weight,
)
from frostlane.intake.fields.quantities import out_of_range
from frostlane.intake.headings import Field, Vocabulary
from frostlane.intake.kinds import shared, stops, when
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.kinds.shared import scaled
from frostlane.intake.kinds.when import time_cell
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

ASSUMED_DAYS = 3
MOST_PAYLOAD_KG = 100_000
MOST_FEN_PER_KM = 200_00
ANYWHERE = re.compile(r"(?i)全国(?:各地)?|不限|任意|均可|都可以?|随意|any(?:where)?|open")
USUAL_RANGES = ("-25~+15℃", "-18~+15℃", "+0~+15℃")
OF_A_COMPARTMENT = frozenset({"payload", "volume", "pallets", *shared.HAS_TEMPERATURE, "serial", "note"})
AVAILABLE = when.WindowFields("available", "available_from", "available_to", "available_date")
FIELDS = [
    shared.id_field("车源编号 车辆编号 truckid vehicleid"),
    shared.SERIAL,
    Field("plate", "text", "车牌号", "车牌 车号 车牌号码 licenseplate licenceplate registration"),
    *stops.place_fields(
        "location",
        "发车地",
        "发车 空车 所在 始发 起始 出发 当前",
        "位置 当前位置 空车位置 起点 origin from",
        "装货地 城市 city",
    ),
    *stops.place_fields(
        "heading_to", "期望流向", "目的 到达", "流向 期望目的地 意向目的地 去向 终点 destination to heading", "卸货地"
    ),
    stops.ROUTE,
    stops.ZONE,
    Field("must_return", "words", "必须返回", "必须回程 必须到达"),
    Field("length", "number", "车长(米)", "厢长 车厢长度 长度 车长车型 trucklength", suffix="_m"),
    Field("body", "text", "车型", "车辆类型 equipment trucktype"),
    Field(
        "payload",
        "weight",
        "核载(吨)",
        "载重 载重量 核定载重 核定载质量 可载 可载重量 吨位=t maxweight maxload",
        "重量 weight capacity",
        suffix="_t",
        adds_up=True,
    ),
    Field("volume", "number", "容积(方)", "体积 方数 方位 车厢容积 vol cbm cube", suffix="_m3", adds_up=True),
    Field("pallets", "number", "托位", "托数 板数 板位 托盘数 托位数 pallet palletspaces", adds_up=True),
    *shared.TEMPERATURE,
    Field("available", "date", "空车时间", "可用时间 发车时间 可装货时间 装货时间 availability pickup"),
    Field("available_date", "date", "空车日期", "可用日期 发车日期 装货日期", "日期 date"),
    Field("available_from", "date", "可用开始", "可用开始时间 开始时间 可用时间起 freefrom"),
    Field(
        "available_to",
        "date",
        "可用截止",
        "可用截止时间 截止时间 结束时间 可用至 可用时间止 最晚完成 有效期至 availableuntil",
    ),
    Field("drivers", "number", "司机人数", "司机数 驾驶员人数 drivercount"),
    Field(
        "price_per_km",
        "money",
        "每公里运价(元)",
        "每公里 公里价 公里单价 元公里 rateperkm perkm",
        "单价 运价 报价 运费 rate price",
    ),
    Field("fixed_cost", "money", "固定成本(元)", "起步价 出车费"),
    shared.STATUS,
    shared.COMPANY,
    shared.NOTE,
]


def read(row: Row) -> Truck | None:
    _check_parts_agree(row)
    location = stops.read_place(row, "location")
    must_return = bool(row.get("must_return", parse_flag))
    heading_to = _heading_to(row, must_return)
    length = row.measure("length", parse_length)
    if "length" not in row.cells and re.search("[0-9米]", row.cells.get("body", "")):
        length = row.get("body", parse_length)
    compartments = [_compartment(part, None if row.more else length) for part in (row, *row.more)]
    start, end = _availability(row, location.zone if location else CHINA_ZONE)
    drivers = row.get("drivers", _drivers) or 1
    per_km = shared.read_optional(row, "price_per_km", _rate)
    fixed = row.measure("fixed_cost", parse_money, None, None, None)
    name, plate, company = row.text("id"), row.text("plate", 20), row.text("company", 100)
    note = " ".join(dict.fromkeys(filter(None, (part.note() for part in (row, *row.more)))))
    if not (location and start and end and all(compartments)):
        return None
    if row.more:
        _say_compartments(row, sum(one.payload_kg for one in compartments if one))
    return Truck(
        id=name,
        company=company,
        location=location,
        heading_to=heading_to,
        must_return=must_return,
        compartments=tuple(filter(None, compartments)),
        available_from=start,
        available_to=end,
        drivers=drivers,
        price_per_km_fen=per_km,
        fixed_cost_fen=fixed,
        length_cm=length,
        plate=plate,
        note=note,
    )


def _check_parts_agree(row: Row) -> None:
    for part in row.more:
        for name in [name for name in part.cells if name not in OF_A_COMPARTMENT]:
            if row.cells.setdefault(name, part.cells[name]) != part.cells[name]:
                part.fail(name, Text("Row %(row)s has the same name or number, with other details.", row=row.number))


def _say_compartments(row: Row, payload_kg: int) -> None:
    """With the total, by which a row that was repeated by mistake shows."""
    rows, tonnes = ", ".join(str(part.number) for part in (row, *row.more)), f"{payload_kg / 1000:g}"
    row.assume(
        Text(
            "Rows %(rows)s have one id, so they are compartments of one truck of %(tonnes)s t.",
            rows=rows,
            tonnes=tonnes,
        )
    )


def _heading_to(row: Row, must_return: bool) -> Place | None:
    if ANYWHERE.fullmatch(row.cells.get("heading_to", "")):
        del row.cells["heading_to"]
    known = len(row.problems)
    place = stops.read_place(row, "heading_to", needed=must_return)
    unknown = len(row.problems) == known + 1 and not row.problems[-1].topic and "heading_to" in row.cells
    if unknown and not must_return:  # A wish such as 江浙沪 is no reason to turn a truck away.
        row.problems.pop()
        wish = row.text("heading_to")
        row.remarks.append(wish)
        row.assume(Text("“%(typed)s” is not one place, so it is kept as a note.", typed=wish))
    return place


def _compartment(row: Row, length_cm: int | None) -> Compartment | None:
    payload = row.get("payload", _payload, row.unit("payload"))
    volume = shared.read_optional(row, "volume", parse_volume)
    pallets = shared.read_optional(row, "pallets", parse_pallets)
    body = body_for_length(length_cm) if length_cm and "payload" not in row.cells else None
    if body:
        payload, volume, pallets = body.payload_kg, volume or body.volume_l, pallets or body.pallets
        sizes = f"{payload / 1000:g} t, {volume / 1000:g} m³"
        row.assume(Text("No payload is given: a %(length)s truck takes %(sizes)s.", length=str(body), sizes=sizes))
    else:
        row.need("payload")
    stated = row.first(*shared.HAS_TEMPERATURE)
    temp = shared.read_settable_range(row) if stated else row.get("temp", _unstated_range, text="truck-temperature")
    return Compartment(payload_kg=payload, volume_l=volume, pallets=pallets, temp=temp) if payload and temp else None


def _unstated_range(text: str) -> TempRange:
    if text != "truck-temperature":
        return parse_settable_range(text)
    question = Text("Within which range can trucks that state no temperature be set?")
    choices = (Choice(one, one, one) for one in USUAL_RANGES)
    raise Ambiguous(text, text, *choices, question=question, message=Text("No temperature is given."))


def _availability(row: Row, zone: str) -> tuple[datetime | None, datetime | None]:
    row.need("available", "available_from", "available_date")
    start, end = when.read_window(row, AVAILABLE, zone)
    # 空车时间 within one day says when the truck comes free, not when it must be finished.
    if start and "available_to" not in row.cells and (end is None or end.date() == start.date()):
        end = when.end_of_day(start, ASSUMED_DAYS)
        row.assume(Text("No end is given: it is on offer until %(day)s.", day=str(end.date())))
    return start, end


def _payload(text: str, unit: str) -> int:
    if (payload := parse_weight(text, unit)) > MOST_PAYLOAD_KG:
        raise out_of_range(text, "1 kg ~ 100 t")
    return payload


def _rate(text: str, unit: str = "") -> int | None:
    if ((rate := parse_rate(text, "km", unit)) or 0) > MOST_FEN_PER_KM:
        raise out_of_range(text, "¥0 ~ ¥200/km")
    return rate


def _drivers(text: str) -> int:
    if (count := {"单驾": 1, "双驾": 2, "solo": 1, "team": 2}.get(text.lower()) or parse_count(text)) > 4:
        raise out_of_range(text, "1 ~ 4")
    return count


def write(truck: Truck) -> Iterator[dict[str, Cell]]:
    for compartment in truck.compartments:
        yield {
            "id": truck.id,
            "plate": truck.plate,
            "location": truck.location.name,
            "heading_to": truck.heading_to.name if truck.heading_to else None,
            "must_return": truck.must_return or None,
            "length": scaled(truck.length_cm, 100),
            "payload": scaled(compartment.payload_kg, 1000),
            "volume": scaled(compartment.volume_l, 1000),
            "pallets": compartment.pallets,
            **shared.temperature_cells(compartment.temp),
            "available_from": time_cell(truck.available_from, truck.location.zone),
            "available_to": time_cell(truck.available_to, truck.location.zone),
            "drivers": truck.drivers,
            "price_per_km": shared.price_cell(truck.price_per_km_fen),
            "fixed_cost": scaled(truck.fixed_cost_fen, 100),
            "company": truck.company,
            "note": truck.note,
        }


_WHAT = ("id", "plate", "location", "heading_to", "length", "payload", "volume", "pallets")
TRUCKS = Kind(
    name="trucks",
    chinese="车源",
    title=Text("Trucks"),
    vocabulary=Vocabulary(FIELDS),
    needs=(
        ("location", "location_lat", "location_county", "route"),
        ("payload", "length", "body"),
        ("available", "available_from", "available_date"),
    ),
    read=read,
    write=write,
    written=(
        *(*_WHAT, "temp_min", "temp_max", "available_from", "available_to", "must_return", "drivers"),
        *("price_per_km", "fixed_cost", "company", "note"),
    ),
    template=(*_WHAT, "temp", "available", "available_to", "drivers", "price_per_km", "note"),
    has_parts=True,
)
