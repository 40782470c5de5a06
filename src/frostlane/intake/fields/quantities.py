"""Weights, volumes, lengths and counts."""

import functools
import re
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal

from frostlane.errors import InputError
from frostlane.intake.fields.numbers import NUMBER, check_decimal_mark, in_figures
from frostlane.intake.fields.typed import Ambiguous, Choice, tidied
from frostlane.text import Text


@dataclass(frozen=True, slots=True)
class Measure:
    name: Text
    examples: str
    units: dict[str, Decimal]
    """Each spelling of a unit, in the smallest unit that is stored."""
    most: int
    bounds: str
    rounding: str = ROUND_HALF_UP


def _units(sizes: dict[str, str]) -> dict[str, Decimal]:
    return {name: Decimal(size) for size, names in sizes.items() for name in names.split()}


WEIGHT = Measure(
    Text("a weight"),
    "18t, 8000kg, 3万斤",
    _units(
        {
            "1000": "t 吨 噸 公吨 ton tons tonne tonnes mt",
            "1": "kg kgs 公斤 千克 kilo kilos kilogram kilograms",
            "0.5": "斤 市斤 jin",
            "0.45359237": "lb lbs 磅 pound pounds",
        }
    ),
    1_000_000,
    "1 kg ~ 1000 t",
)
VOLUME = Measure(
    Text("a volume"),
    "45, 45方, 45m³",
    _units(
        {
            "1000": "m3 m^3 方 立方 立方米 立 cbm cubicmetres cubicmeters",
            "1": "l 升 litres liters",
            "28.316846592": "cuft ft3 cf cft cubicfeet",
        }
    ),
    10_000_000,
    "0.001 ~ 10000 m³",
)
PALLETS = Measure(
    Text("a number of pallets"),
    "12, 12板, 12托",
    _units({"1": "托 板 托盘 托位 板位 个 个托 个托盘 个托位 卡板 栈板 p plt plts pallet pallets skid skids"}),
    1_000_000,
    "1 ~ 1000000",
    ROUND_CEILING,  # Half a pallet takes a whole place.
)
LENGTH = Measure(
    Text("a truck's length"),
    "9.6, 9米6, 53ft",
    _units({"100": "m 米 metres meters", "1": "cm 厘米", "0.1": "mm 毫米", "30.48": "ft ' feet foot 英尺 尺"}),
    3_000,
    "0.01 ~ 30 m",
)
DISTANCE = Measure(
    Text("a distance"),
    "520, 520km",
    _units({"1000": "km 公里 千米", "1": "m 米", "1609.344": "mi mile miles 英里"}),
    20_000_000,
    "0.001 ~ 20000 km",
)
COUNT = Measure(Text("a whole number"), "1, 2", _units({"1": "个 人 名 位"}), 1_000_000, "1 ~ 1000000")

_ROUGHLY = re.compile(r"^(?:大?约为?|大概|共|about|approx\.?|ca\.|[~≈+])|(?:左右|上下|以内|整)$")
_IDLE_SPACE = re.compile(r"(?<![0-9]) | (?![0-9])")
_UNIT = r"[^0-9.~\-到至]*"
_AMOUNT = re.compile(rf"(?:({NUMBER})({_UNIT})[~\-到至])?({NUMBER})({_UNIT})([0-9]{{1,2}})?\.?")
_AS_A_DATE = re.compile(r"20[0-9]{2}[-/][0-9]+[-/][0-9]+(?: 0?0:00:00)?|[0-9]+月[0-9]+日|[0-9]+-[A-Z][a-z]{2}")
_BODY_WORD = re.compile(r"冷藏|冷冻|冷链|[单双多]温|保温|厢式|箱式|半挂|高栏|货?车|挂|\breefer\b|\btrailer\b|\btruck\b")


def parse_weight(text: str, unit: str = "t") -> int:
    """Kilograms. `unit` is that of a bare number; if it is empty, a bare number is asked about."""
    if not unit and is_bare_number(text):
        raise Ambiguous(
            text,
            "weight-unit" if is_many_tonnes(text) else "small-weight-unit",
            Choice("t", f"{text} t", Text("Tonnes")),
            Choice("kg", f"{text} kg", Text("Kilograms")),
            Choice("jin", f"{text} 斤", Text("Jin (0.5 kg)")),
            Choice("lb", f"{text} lb", Text("Pounds")),
            question=Text("In which unit are weights like “%(typed)s”?", typed=text),
        )
    return _measured(text, WEIGHT, unit)


def parse_room_weight(text: str, unit: str = "t") -> int:
    """What a cold room holds, in kilograms."""
    return _measured(text, replace(WEIGHT, most=500_000_000, bounds="1 kg ~ 500000 t"), unit)


def parse_volume(text: str, unit: str = "m3") -> int:
    """Litres."""
    return _measured(text, VOLUME, unit)


def parse_pallets(text: str, unit: str = "托") -> int:
    return _measured(text, PALLETS, unit)


def parse_length(text: str, unit: str = "m") -> int:
    """A truck's length in centimetres."""
    return _measured(_BODY_WORD.sub("", text.lower()) or text, LENGTH, unit)


def parse_distance(text: str, unit: str = "km") -> int:
    """Metres."""
    return _measured(text, DISTANCE, unit)


def parse_count(text: str) -> int:
    count = _measured(text, COUNT, "个")
    if count != _amount(text, COUNT, "个"):
        raise unreadable(text, COUNT.name, COUNT.examples)
    return count


def parse_stars(text: str) -> float:
    """A rating from 1 to 5."""
    typed = tidied(text).replace(" ", "").replace("\ufe0f", "")
    if drawn := re.fullmatch("([★⭐]+)☆*", typed):
        typed = str(len(drawn[1]))
    found = re.fullmatch(rf"({NUMBER})(?:颗?星|分|stars?|/5)?", in_figures(typed))
    if not found or not 1 <= float(found[1]) <= 5:
        raise unreadable(text, Text("a rating from 1 to 5"), "4, 4.5")
    return float(found[1])


def is_bare_number(text: str) -> bool:
    """Whether the text is a number or a range of numbers, without a unit."""
    found = _AMOUNT.fullmatch(_squeezed(text))
    return bool(found and not found[2] and not found[4])


def is_many_tonnes(bare_number: str) -> bool:
    """Whether a bare number, as tonnes, would be more than any truck carries."""
    return _amount(bare_number, WEIGHT, "t") > 60_000


def unreadable(text: str, what: Text, examples: str) -> InputError:
    return InputError(
        Text("“%(typed)s” is not %(what)s. Write it like: %(examples)s.", typed=text, what=what, examples=examples)
    )


def no_amount(text: str, what: Text, examples: str) -> InputError:
    if _AS_A_DATE.fullmatch(text):
        return InputError(Text("“%(typed)s” is a date. Excel makes one of a range such as 2-8: type 2~8.", typed=text))
    return unreadable(text, what, examples)


def unknown_unit(unit: str, what: Text) -> InputError:
    return InputError(
        Text("The heading's “%(unit)s” is not a unit of %(what)s. Correct the heading.", unit=unit, what=what)
    )


def out_of_range(text: str, bounds: str) -> InputError:
    return InputError(
        Text("“%(typed)s” is outside %(bounds)s. Check the figure and its unit.", typed=text, bounds=bounds)
    )


@functools.lru_cache(maxsize=65_536)
def _squeezed(text: str) -> str:
    # A space between two figures stays, so that "1 2" is not twelve.
    return _ROUGHLY.sub("", _IDLE_SPACE.sub("", in_figures(re.sub("^半", "0.5", tidied(text)))))


def _measured(text: str, measure: Measure, unit: str) -> int:
    amount = _amount(text, measure, unit).to_integral_value(measure.rounding)
    if not 1 <= amount <= measure.most:
        raise out_of_range(text, measure.bounds)
    return int(amount)


def _amount(text: str, measure: Measure, bare_unit: str) -> Decimal:
    """The amount in the measure's smallest unit. Of a range, it is the top."""
    found = _AMOUNT.fullmatch(_squeezed(text))
    if not found:
        raise no_amount(text, measure.name, measure.examples)
    low, low_unit, number, unit, decimals = found.groups("")
    if unit.endswith("半") and not decimals:  # 两吨半
        unit, decimals = unit[:-1], "5"
    if unit + decimals in measure.units:  # m3
        unit, decimals = unit + decimals, ""
    if decimals and (unit not in ("吨", "米", "m", "t") or "." in number):  # 9米6 is 9.6 m, but 9公斤6 is nothing.
        raise unreadable(text, measure.name, measure.examples)
    size = _size(unit or bare_unit.replace(" ", ""), measure)
    if size is None:
        raise unreadable(text, measure.name, measure.examples) if unit else unknown_unit(bare_unit, measure.name)
    if size <= 1:  # Nobody states thousandths of a kilogram or of a pallet, so 8.000 may be eight thousand.
        check_decimal_mark(text, ".")
    top = Decimal(f"{number}.{decimals}" if decimals else number) * size
    if low and Decimal(low) * measure.units.get(low_unit, size) > top:
        raise unreadable(text, measure.name, measure.examples)
    return top


def _size(unit: str, measure: Measure) -> Decimal | None:
    if unit.startswith("万") and unit[1:] in measure.units:  # Only a heading says 万斤; in a cell 万 joins the number.
        return measure.units[unit[1:]] * 10_000
    return measure.units.get(unit)
