"""Prices, in fen."""

import functools
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from frostlane.errors import InputError
from frostlane.intake.fields.numbers import NUMBER, check_decimal_mark, in_figures
from frostlane.intake.fields.quantities import PALLETS, VOLUME, WEIGHT, out_of_range, unknown_unit, unreadable
from frostlane.intake.fields.typed import Ambiguous, Choice, tidied
from frostlane.text import Text

Per = Literal["km", "pallet", "pallet_day"]
MOST_FEN = 10_000_000 * 100
LEAST_LIKELY_FEN = 20 * 100
"""Nobody moves a load for less."""

_UNSTATED = re.compile(
    r"(?:价格|运费)?(?:面议|电议|电联|面谈|详谈|待定|待议|议价|可议|协商)|negotiable|tb[acd]|poa|call"
)
_FOREIGN = re.compile(r"[$€£₹]|usd|eur|gbp|hkd|inr|cad|aud|jpy|美金|[美欧港日]元|港币")
_YUAN = re.compile(r"¥|rmb|cny|yuan|人民币|元|块钱?|^大?约|左右|不?含税|包车|整$|(?<![0-9]) | (?![0-9])")
_PER = re.compile(r"每|\bper\b|(?<=[0-9元块])一(?=[吨方托板车趟天斤]|公[里斤])|[·*]")
_PRICE = re.compile(rf"({NUMBER})(万?)((?:/[^/]+)*)")
_WHOLE_LOAD = frozenset({"车", "整车", "趟", "单", "票", "load", "trip", "truck"})
_RATE_UNITS: dict[Per, tuple[str, str]] = {
    "km": ("km|公里|千米", "5.5, 5.5元/公里"),
    "pallet": ("pallet", "30, 30元/托"),
    "pallet_day": ("pallet/?day|day/pallet|pallet|day", "3.5, 3.5元/托/天"),
}


def parse_money(
    text: str, weight_kg: int | None = None, volume_l: int | None = None, pallets: int | None = None, unit: str = ""
) -> int | None:
    """The price of a whole load, or None for 面议. A price by the tonne, cubic metre or pallet is multiplied out.

    `unit` is that of a bare number, as a heading gives it: 万元, 元/吨.
    """
    price = _price(text, unit)
    if price is None:
        return None
    yuan, per = price
    if not per or per in _WHOLE_LOAD:
        return _fen(text, yuan)
    for measure, amount in ((WEIGHT, weight_kg), (VOLUME, volume_l), (PALLETS, pallets)):
        if per in measure.units:
            if amount is None:
                raise InputError(Text("“%(typed)s” needs %(what)s to multiply by.", typed=text, what=measure.name))
            return _fen(text, yuan * amount / measure.units[per])
    raise _no_price(text)


def parse_load_price(
    text: str, weight_kg: int | None = None, volume_l: int | None = None, pallets: int | None = None, unit: str = ""
) -> int | None:
    """As `parse_money`, for a sheet, which may keep its prices in 万元 or by the kilogram without saying so."""
    price = _price(text, unit)
    if price and not price[1] and price[0] * 100 < LEAST_LIKELY_FEN and re.fullmatch(NUMBER, text):
        raise Ambiguous(
            text,
            "small-price",
            Choice("wan", f"{text}万", Text("Ten thousand yuan")),
            Choice("kg", f"{text}元/kg", Text("Yuan a kilogram")),
            Choice("jin", f"{text}元/斤", Text("Yuan a jin")),
            Choice("yuan", f"{text}元", Text("Yuan")),
            question=Text("In which unit are prices as small as “%(typed)s”?", typed=text),
        )
    return parse_money(text, weight_kg, volume_l, pallets, unit)


def require_yuan(currency: str) -> None:
    if re.sub(r"[-/() ]|chinese|renminbi", "", _YUAN.sub("", tidied(currency))):
        raise _not_yuan(currency)


def parse_unit_price(
    text: str, weight_kg: int | None = None, volume_l: int | None = None, pallets: int | None = None, unit: str = ""
) -> int | None:
    """As `parse_money`, under a heading such as 单价, where a bare number does not say what it is the price of."""
    price = _price(text, unit)
    if price and not price[1]:
        raise Ambiguous(
            text,
            "price-unit",
            Choice("load", f"{text}/车", Text("The whole load")),
            Choice("t", f"{text}/吨", Text("One tonne")),
            Choice("m3", f"{text}/方", Text("One cubic metre")),
            Choice("pallet", f"{text}/托", Text("One pallet")),
            question=Text("What are prices like “%(typed)s” for?", typed=text),
        )
    return parse_money(text, weight_kg, volume_l, pallets, unit)


def parse_rate(text: str, per: Per, unit: str = "") -> int | None:
    """Fen for one kilometre, pallet or pallet-day, or None for 面议."""
    price = _price(text, unit)
    if price is None:
        return None
    yuan, typed_per = price
    typed_per = re.sub("天|日|days?", "day", re.sub("托[盘位]?|板位?|pallets?|plt", "pallet", typed_per))
    allowed, examples = _RATE_UNITS[per]
    if typed_per and not re.fullmatch(allowed, typed_per):
        raise unreadable(f"{text} {unit}".strip(), Text("a price in the unit of this field"), examples)
    return _fen(text, yuan)


@functools.lru_cache(maxsize=4096)
def _price(typed: str, unit: str) -> tuple[Decimal, str] | None:
    """Yuan, and what they are for."""
    text = tidied(typed)
    if _UNSTATED.fullmatch(text):
        return None
    text = re.sub(r"^每([^0-9 ]+?) ?([0-9].*)", r"\2/\1", text)  # 每吨380
    if _FOREIGN.search(text + unit):
        raise _not_yuan(f"{typed} {unit}".strip())
    if "万" not in unit:  # A fen is the smallest coin, so 6.500 may be six and a half thousand.
        check_decimal_mark(typed, ".")
    plain = re.sub(r"(?<=[0-9])块(?=[0-9])", ".", in_figures(_PER.sub("/", text)))
    found = _PRICE.fullmatch(_YUAN.sub("", plain))
    heading = _PRICE.fullmatch("1" + _YUAN.sub("", _PER.sub("/", unit)))
    if not found or not heading:
        raise _no_price(typed) if heading else unknown_unit(unit, Text("a price"))
    in_ten_thousands = found[2] or (heading[2] and not re.search("[万千元块wk¥]", text))
    return Decimal(found[1]) * (10_000 if in_ten_thousands else 1), (found[3] or heading[3]).lstrip("/")


def _not_yuan(text: str) -> InputError:
    return InputError(Text("Prices are in yuan. Convert “%(typed)s”.", typed=text))


def _no_price(text: str) -> InputError:
    return unreadable(text, Text("a price"), "8500, 1万2, 380/吨, 面议")


def _fen(text: str, yuan: Decimal) -> int:
    fen = (yuan * 100).to_integral_value(ROUND_HALF_UP)
    if fen > MOST_FEN:
        raise out_of_range(text, "¥0 ~ ¥10000000")
    return int(fen)
