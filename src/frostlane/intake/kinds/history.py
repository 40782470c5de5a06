"""Past deals, from which preference is learned. Repeated rows are separate trips."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from frostlane.freight.listings import CHINA_ZONE, PastDeal
from frostlane.intake.fields import parse_flag, parse_money, parse_stars, parse_zone
from frostlane.intake.fields.quantities import unreadable
from frostlane.intake.headings import Field, Vocabulary
from frostlane.intake.kinds import shared, stops, when
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

Signal = Literal["booking", "offer", "dismissal"]
SIGNALS: dict[str, Signal] = {
    **{"booking": "booking", "offer": "offer", "dismissal": "dismissal"},
    **{"成交": "booking", "报价": "offer", "不感兴趣": "dismissal"},
}
FIELDS = [
    Field(
        "booked_at",
        "date",
        "成交时间",
        "成交日期 下单时间 下单日期 订单日期 booked bookingdate bookedon",
        "日期 时间 装货时间 装货日期 发货日期 date time timestamp",
    ),
    Field("shipper", "text", "货主", "货主名称 发货方 托运人 托运方 客户 客户名称 customer"),
    Field("carrier", "text", "承运商", "承运方 承运人 承运商名称 车队 物流公司 运输公司 车主 transporter haulier"),
    Field("store", "text", "冷库", "冷库名称 仓库 仓储方 coldstore warehouse"),
    *stops.LANE,
    Field("stars", "number", "评分", "星级 承运商评分 对承运商评分 carrierrating rating score", "货主评分 评价"),
    Field("stars_for_shipper", "number", "对货主评分"),
    Field("on_time", "words", "是否准时", "准时 准点 是否准点 按时到达"),
    Field("price", "money", "运费(元)", "成交价 价格 rate freight", "金额 amount"),
    Field("signal", "words", "信号"),
    shared.STATUS,
]


def read(row: Row) -> PastDeal | None:
    origin = stops.read_place(row, "origin", needed=False, any_zone=True)
    destination = stops.read_place(row, "destination", needed=False, any_zone=True)
    zone = origin.zone if origin else row.get("zone", parse_zone) or CHINA_ZONE
    # A date without a year lies in the past twelve months.
    earliest = row.reading.now.date() - timedelta(363)
    booked = row.get("booked_at", row.reading.window, zone, earliest) if row.need("booked_at") else None
    if "carrier" in row.cells and "store" in row.cells:
        row.fail("store", Text("A row is a deal with a carrier or with a cold store. Give each its own row."))
    side = row.first("carrier", "store")
    # In a company's own records, its side of each deal goes without saying.
    if side is None and ({"carrier", "store"} & row.reading.columns.keys() or "shipper" not in row.cells):
        row.need("carrier", "store")
    if "shipper" in row.reading.columns:
        row.need("shipper")
    shipper, partner = row.text("shipper", 100), row.text(side, 100) if side else ""
    stars, stars_for_shipper = row.get("stars", parse_stars), row.get("stars_for_shipper", parse_stars)
    on_time, signal = row.get("on_time", parse_flag), row.get("signal", _signal) or "booking"
    price = row.measure("price", parse_money, None, None, None)
    if booked is None:
        return None
    return PastDeal(
        booked_at=booked[0],
        shipper=shipper,
        partner=partner,
        kind="store" if side == "store" else "carrier",
        origin=origin,
        destination=destination,
        signal=signal,
        stars=stars,
        stars_for_shipper=stars_for_shipper,
        on_time=on_time,
        price_fen=price,
    )


def _signal(text: str) -> Signal:
    if text.lower() not in SIGNALS:
        raise unreadable(text, Text("a kind of signal"), ", ".join(SIGNALS))
    return SIGNALS[text.lower()]


def write(deal: PastDeal) -> Iterator[dict[str, Cell]]:
    yield {
        "booked_at": when.time_cell(deal.booked_at, deal.origin.zone if deal.origin else CHINA_ZONE),
        "shipper": deal.shipper,
        deal.kind: deal.partner,
        "origin": deal.origin.name if deal.origin else None,
        "destination": deal.destination.name if deal.destination else None,
        "stars": deal.stars,
        "stars_for_shipper": deal.stars_for_shipper,
        "on_time": deal.on_time,
        "price": shared.scaled(deal.price_fen, 100),
        "signal": None if deal.signal == "booking" else deal.signal,
    }


_TEMPLATE = ("booked_at", "shipper", "carrier", "store", "origin", "destination", "stars", "on_time", "price")
HISTORY = Kind(
    name="history",
    chinese="历史成交",
    title=Text("Past deals"),
    vocabulary=Vocabulary(FIELDS),
    needs=(("booked_at",), ("shipper",), ("carrier", "store")),
    read=read,
    write=write,
    written=(*_TEMPLATE, "stars_for_shipper", "signal"),
    template=_TEMPLATE,
    is_past=True,
)
OWN_HISTORY = replace(HISTORY, needs=(("booked_at",), ("carrier", "store", "shipper")))
"""One company's records, which need not name the company itself."""
