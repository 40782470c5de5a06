"""货源: one load to a row."""

from collections.abc import Iterator
from datetime import date, datetime

from frostlane.freight.goods import identify
from frostlane.freight.listings import CHINA_ZONE, Cargo, TempRange
from frostlane.intake.fields import parse_flag, parse_pallets, parse_volume, parse_weight
from frostlane.intake.fields.money import (
    LEAST_LIKELY_FEN,
    parse_load_price,
    parse_money,
    parse_unit_price,
    require_yuan,
)
from frostlane.intake.headings import Field, Vocabulary
from frostlane.intake.kinds import shared, stops, when
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.kinds.shared import scaled
from frostlane.intake.kinds.when import time_cell
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

FLAGS = ("whole_truck", "halal", "sealed", "storage_only")
PICKUP = when.WindowFields("pickup", "pickup_from", "pickup_to", "pickup_date")
DELIVERY = when.WindowFields("delivery", "deliver_from", "deliver_by", "delivery_date")
FIELDS = [
    shared.id_field("货源编号 货单号 订单号 运单号 订单编号 cargoid loadid orderid orderno loadno"),
    shared.SERIAL,
    *stops.LANE,
    Field(
        "goods",
        "text",
        "货物名称",
        "品名 货物 货名 货品 货品名称 商品 商品名称 产品名称 commodity product",
        "货物类型 品类 cargo item",
    ),
    Field(
        "weight",
        "weight",
        "重量(吨)",
        "毛重 货重 总重 总重量 货物重量 吨位=t 吨数=t grossweight wt tonnes=t tons=t kg=kg lbs=lb",
        "净重 netweight",
        suffix="_t",
        adds_up=True,
    ),
    shared.WEIGHT_UNIT,
    Field("volume", "number", "体积(方)", "方数 方量 总体积 货物体积 立方 vol cbm cube", suffix="_m3", adds_up=True),
    Field("pallets", "number", "托数", "板数 托盘 托盘数 托盘数量 托位 pallet palletcount plts skids", adds_up=True),
    *shared.TEMPERATURE,
    Field("pickup", "date", "装货时间", "装车时间 提货时间 发货时间 用车时间 pickuptime pickupwindow loadingtime"),
    Field("pickup_date", "date", "装货日期", "装车日期 提货日期 发货日期 shipdate loadingdate", "日期 date"),
    Field(
        "pickup_from", "date", "最早装货", "最早装货时间 装货开始 装货开始时间 装货时间起 earliestpickup pickupstart"
    ),
    Field(
        "pickup_to",
        "date",
        "最晚装货",
        "最晚装货时间 装货截止 装货结束 装货截止时间 装货结束时间 装货时间止 latestpickup pickupend",
    ),
    Field(
        "delivery",
        "date",
        "要求到达",
        "要求到达时间 要求送达 到达时间 送达时间 卸货时间 到货时间 deliverytime deliverywindow",
    ),
    Field("delivery_date", "date", "到达日期", "送达日期 卸货日期 到货日期 要求到达日期"),
    Field("deliver_from", "date", "最早送达", "最早到达 最早卸货 deliveryfrom earliestdelivery"),
    Field(
        "deliver_by", "date", "最晚送达", "最晚到达 最迟到达 最晚卸货 deliveryby deliverto latestdelivery deadline due"
    ),
    Field(
        "price", "money", "运费(元)", "总运费 价格 报价 总价 期望运费 rate freight", "金额 费用 amount", adds_up=True
    ),
    Field("unit_price", "money", "单价", "运价 运费单价"),
    Field("currency", "words", "币种", "货币", unit_of="price"),
    Field("store_from", "date", "入库日期", "入库 入库时间 storagefrom"),
    Field("store_to", "date", "出库日期", "出库 出库时间 storageto"),
    Field("whole_truck", "words", "整车", "是否整车 包车 是否包车 整车零担 ftl fulltruck"),
    Field("halal", "words", "清真", "是否清真"),
    Field("sealed", "words", "密封包装", "密封 是否密封"),
    Field("storage_only", "words", "仅需仓储", "仅仓储 只找库"),
    shared.STATUS,
    shared.COMPANY,
    shared.NOTE,
]


def read(row: Row) -> Cargo | None:
    flags = {name: bool(row.get(name, parse_flag)) for name in FLAGS}
    origin = stops.read_place(row, "origin", needed=not flags["storage_only"])
    destination = stops.read_place(row, "destination")
    origin = destination if flags["storage_only"] else origin
    goods = row.text("goods", 100) if row.need("goods") else ""
    weight = row.get("weight", parse_weight, shared.weight_unit(row, "weight")) if row.need("weight") else None
    volume = shared.read_optional(row, "volume", parse_volume)
    pallets = shared.read_optional(row, "pallets", parse_pallets)
    temp = _temperature(row, goods)
    far_zone = destination.zone if destination else CHINA_ZONE
    store_from, store_to = _storage(row, far_zone, flags["storage_only"])
    pickup_from, pickup_to = _pickup(row, origin.zone if origin else CHINA_ZONE, flags["storage_only"], store_from)
    deliver_from, deliver_by = _delivery(row, far_zone, pickup_from)
    has_bad_size = weight is None or ("volume" in row.cells and not volume) or ("pallets" in row.cells and not pallets)
    price = _price(row, *((1, 1, 1) if has_bad_size else (weight, volume, pallets)))
    name, company, note = row.text("id"), row.text("company", 100), row.note()
    if not (origin and destination and weight and temp and pickup_from and pickup_to):
        return None
    return Cargo(
        id=name,
        company=company,
        origin=origin,
        destination=destination,
        goods=goods,
        weight_kg=weight,
        volume_l=volume,
        pallets=pallets,
        temp=temp,
        pickup_from=pickup_from,
        pickup_to=pickup_to,
        deliver_from=deliver_from,
        deliver_by=deliver_by,
        price_fen=price,
        store_from=store_from,
        store_to=store_to,
        note=note,
        **flags,
    )


def _usual(goods: str) -> TempRange | None:
    known = identify(goods)
    return known.temp if known else None


def _temperature(row: Row, goods: str) -> TempRange | None:
    usual = _usual(goods)
    if row.first(*shared.HAS_TEMPERATURE):
        return shared.read_temperature(row, usual)
    if usual:
        row.assume(Text("No temperature is given: %(temp)s is usual for %(goods)s.", temp=str(usual), goods=goods))
    elif goods:
        row.fail("temp", Text("No temperature is given, and none is known for “%(goods)s”.", goods=goods))
    return usual


def _price(row: Row, *size: int | None) -> int | None:
    # The canonical column is in yuan, and only a fraction such as 1.2 suggests otherwise.
    in_yuan = row.cells.get("price", "").isdecimal() and row.reading.columns["price"].heading.lower() == "price"
    price = shared.read_optional(row, "price", parse_money if in_yuan else parse_load_price, *size)
    if "price" not in row.cells:
        price = shared.read_optional(row, "unit_price", parse_unit_price, *size)
    if price is not None:
        row.get("currency", require_yuan)
    return price


def _storage(row: Row, zone: str, needed: bool) -> tuple[date | None, date | None]:
    if not (needed or "store_from" in row.cells or "store_to" in row.cells):
        return None, None
    first, last = when.read_days(row, "store_from", "store_to", zone)
    row.need("store_from")
    if last is None:
        row.need("store_to")
    return first, last


def _pickup(
    row: Row, zone: str, storage_only: bool, store_from: date | None
) -> tuple[datetime | None, datetime | None]:
    if storage_only and not row.first(*PICKUP):
        return row.reading.window(str(store_from), zone) if store_from else (None, None)
    row.need(*PICKUP)
    start, end = when.read_window(row, PICKUP, zone)
    if start and not end:
        row.assume(Text("Loading may start until the end of that day."))
    elif end and not start:
        row.assume(Text("Loading may start from the beginning of that day."))
    return start or (end and when.start_of_day(end)), end or (start and when.end_of_day(start))


def _delivery(row: Row, zone: str, pickup_from: datetime | None) -> tuple[datetime | None, datetime | None]:
    start, end = when.read_window(row, DELIVERY, zone, pickup_from)
    if "deliver_from" in row.cells:
        end = end if row.first("deliver_by", "delivery") else None
    elif start and end and (start == end or start == when.start_of_day(start)):
        start = None  # One time, or a bare day, is a deadline: earlier is welcome.
    if end and pickup_from and end < pickup_from:
        row.fail(row.first("deliver_by", "delivery") or "delivery_date", Text("It is due before it is loaded."))
    return start, end


def write(cargo: Cargo) -> Iterator[dict[str, Cell]]:
    yield {
        "id": cargo.id,
        "origin": cargo.origin.name,
        "destination": cargo.destination.name,
        "goods": cargo.goods,
        "weight": scaled(cargo.weight_kg, 1000),
        "volume": scaled(cargo.volume_l, 1000),
        "pallets": cargo.pallets,
        **shared.temperature_cells(cargo.temp, _usual(cargo.goods)),
        "pickup_from": time_cell(cargo.pickup_from, cargo.origin.zone),
        "pickup_to": time_cell(cargo.pickup_to, cargo.origin.zone),
        "deliver_from": time_cell(cargo.deliver_from, cargo.destination.zone),
        "deliver_by": time_cell(cargo.deliver_by, cargo.destination.zone),
        "price": shared.price_cell(cargo.price_fen, LEAST_LIKELY_FEN),
        "store_from": cargo.store_from,
        "store_to": cargo.store_to,
        **{flag: getattr(cargo, flag) or None for flag in FLAGS},
        "company": cargo.company,
        "note": cargo.note,
    }


_WHAT = ("id", "origin", "destination", "goods", "weight", "volume", "pallets")
CARGO = Kind(
    name="cargo",
    chinese="货源",
    title=Text("Cargo"),
    vocabulary=Vocabulary(FIELDS),
    needs=(
        (*stops.HAS_ORIGIN, "storage_only"),
        stops.HAS_DESTINATION,
        ("goods",),
        ("weight",),
        (*PICKUP, "storage_only"),
    ),
    read=read,
    write=write,
    written=(
        *(*_WHAT, "temp_min", "temp_max", "pickup_from", "pickup_to", "deliver_from", "deliver_by", "price"),
        *("store_from", "store_to", *FLAGS, "company", "note"),
    ),
    template=(*_WHAT, "temp", "pickup", "delivery", "price", "store_from", "store_to", *FLAGS[:3], "note"),
)
