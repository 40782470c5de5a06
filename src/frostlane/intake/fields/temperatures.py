"""Temperatures. A dash may be a sign or a range, and a sign is easily lost, so this asks more than the others do."""

import re
from typing import NamedTuple

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.intake.fields.numbers import NUMBER, in_figures
from frostlane.intake.fields.quantities import no_amount, out_of_range
from frostlane.intake.fields.typed import Ambiguous, tidied
from frostlane.text import Text

COLDEST_C, WARMEST_C = -200, 60
COLDEST_USUAL_C = -25
FROZEN, CHILLED = TempRange(None, -18), TempRange(0, 10)
CLASSES = {
    **dict.fromkeys(["冷冻", "冻品", "冻货", "速冻", "frozen", "freezer"], FROZEN),
    **dict.fromkeys(["冷藏", "保鲜", "冷鲜", "chilled", "chiller", "refrigerated"], CHILLED),
    **dict.fromkeys(["医药", "pharma"], TempRange(2, 8)),
    **dict.fromkeys(["常温", "ambient"], TempRange(10, 30)),
}

_CLASS = re.compile("|".join(CLASSES))
_VAGUE_CLASS = "恒温|中温|高温|超?低温|深冷|变温|双温|多温"
_FILLER = re.compile(rf"{_CLASS.pattern}|{_VAGUE_CLASS}|温度|[库车]|左右|之间|保持|可调|约|between|[():]")
_FAHRENHEIT = re.compile(r"华氏度?|fahrenheit|(?<![a-z])f(?![a-z])")
_CELSIUS = re.compile(r"摄氏度?|celsius|(?<![a-z])c(?![a-z])")
_DEGREES = re.compile(r"°|度|deg(?:rees?)?")
_SIGNED = rf"[-+]?{NUMBER}"
_RANGE = re.compile(rf"({_SIGNED})(~|-)({_SIGNED})")
_AROUND = re.compile(rf"({_SIGNED})(?:±|\+/?-)({NUMBER})")
_AT_MOST = re.compile(
    rf"(?:[≤≦<]=?|不高于|不超过|低于|最高|below|under|max\.?)({_SIGNED})|({_SIGNED})(?:[及或]?以下|or(?:below|colder|less)|max)"
)
_AT_LEAST = re.compile(
    rf"(?:[≥≧>]=?|不低于|高于|最低|above|over|min\.?)({_SIGNED})|({_SIGNED})(?:[及或]?以上|or(?:above|warmer|more)|min)"
)


class _Figures(NamedTuple):
    """The ends of a range as they were typed, with their signs. An open end is empty."""

    low: str
    high: str
    joined_by_dash: bool = False


def parse_temperature(text: str, usual: TempRange | None = None, unit: str = "") -> TempRange:
    """A range in °C. `usual` is the goods' own range, which shows up a lost sign; `unit` may say Fahrenheit."""
    typed = tidied(text)
    signed = re.sub("零上|正(?!负)", "+", re.sub("零下|负|minus ?", "-", typed.replace("正负", "±")))
    if classes := _classes_alone(typed):
        return _of_classes(text, classes, usual)
    if re.fullmatch(r"[0-9]+,[0-9]+\D*", typed):
        raise Ambiguous.between(text, typed.replace(",", "."), typed.replace(",", "~"))
    figures = _figures(text, _plain(in_figures(signed)))
    if _FAHRENHEIT.search(typed) or (_FAHRENHEIT.search(unit) and not _CELSIUS.search(typed)):
        if _CELSIUS.search(typed):
            raise InputError(Text("“%(typed)s” is in both °C and °F. Give one of them.", typed=text))
        if figures.joined_by_dash and figures.high.startswith("-") and not figures.low.startswith("-"):
            raise Ambiguous.between(text, *(f"{figures.low}~{sign}{figures.high[1:]}°F" for sign in "+-"))
        return _checked(text, *(round((float(end) - 32) / 1.8, 1) + 0.0 if end else None for end in figures[:2]))
    usual = FROZEN if [CLASSES[name] for name in _CLASS.findall(typed)] == [FROZEN] else usual
    if "零下" in typed and _is_frozen(usual) and figures.high[:1].isdigit() and figures.low.startswith("-"):
        figures = _Figures(figures.low, f"-{figures.high}")  # In 零下18到22度 one word serves both figures.
    found = _checked(text, *(float(end) + 0.0 if end else None for end in figures[:2]))
    figures = figures._replace(joined_by_dash=figures.joined_by_dash or "零下" in typed)
    celsius = bool(_CELSIUS.search(f"{typed} {unit}"))
    if other := _other_wording(typed, found, usual, celsius) or _other_reading(figures, found, usual, celsius):
        raise Ambiguous.between(text, other, spelled(found))
    return found


def parse_settable_range(text: str, unit: str = "") -> TempRange:
    """A truck's or a room's range. It may span several classes, and 冷冻 does not go down without end."""
    classes = _classes_alone(tidied(text))
    if not classes:
        return parse_temperature(text, None, unit)
    lows = (COLDEST_USUAL_C if one.min_c is None else one.min_c for one in classes)
    return TempRange(min(lows), max(one.max_c or 0 for one in classes))


def joined_bounds(low: str, high: str) -> str:
    """The ends from two cells as one text, for `parse_temperature`."""
    low, high = (_with_leading_sign(tidied(end)).replace(",", ".") for end in (low, high))
    return f"{low}~{high}" if low and high else f"≥{low}" if low else f"≤{high}"


def spelled(temp: TempRange) -> str:
    """The range written so that it has only one reading."""
    low, high = (None if end is None else f"{end:+g}" for end in (temp.min_c, temp.max_c))
    return (f"≤{high}" if low is None else f"≥{low}" if high is None else low if low == high else f"{low}~{high}") + "℃"


def is_class_name(text: str) -> bool:
    return bool(_classes_alone(tidied(text)))


def _classes_alone(typed: str) -> list[TempRange]:
    """The classes that the text names, if it says nothing else."""
    names = _CLASS.findall(typed)
    return [CLASSES[name] for name in names] if names and not _plain(typed).strip("/、,+~&") else []


def _with_leading_sign(text: str) -> str:
    """Accountants write −18 as (18), and some exports as 18-."""
    found = re.fullmatch(r"\(([0-9.,]+)\)|([0-9.,]+)-", text)
    return f"-{found[1] or found[2]}" if found else text


def _plain(text: str) -> str:
    text = _DEGREES.sub("", _CELSIUS.sub("", _FAHRENHEIT.sub("", _FILLER.sub("", _with_leading_sign(text)))))
    text = re.sub(r"(?<=[0-9]) +(?=[0-9])", "_", text.strip())  # "2 8" must not become 28.
    return re.sub(r"~+|到|至|to|and|\.\.+|(?<=[0-9])/", "~", text.replace(" ", ""))


def _figures(text: str, plain: str) -> _Figures:
    if re.fullmatch(_SIGNED, plain):
        return _Figures(plain, plain)
    if found := _AROUND.fullmatch(plain):
        sign = "+" if found[1].startswith(("+", "-")) else ""
        middle, margin = float(found[1]), float(found[2])
        return _Figures(f"{middle - margin:{sign}g}", f"{middle + margin:{sign}g}")
    if found := _RANGE.fullmatch(plain):
        return _Figures(found[1], found[3], found[2] == "-")
    if found := _AT_MOST.fullmatch(plain):
        return _Figures("", found[1] or found[2])
    if found := _AT_LEAST.fullmatch(plain):
        return _Figures(found[1] or found[2], "")
    if re.search(_VAGUE_CLASS, text) and not plain:
        raise InputError(Text("“%(typed)s” means different ranges to different firms. Give the degrees.", typed=text))
    raise no_amount(text, Text("a temperature"), "2~8℃, ≤-18, 5±2, 34F")


def _checked(text: str, low: float | None, high: float | None) -> TempRange:
    if any(end is not None and not COLDEST_C <= end <= WARMEST_C for end in (low, high)):
        raise out_of_range(text, f"{COLDEST_C} ~ {WARMEST_C} °C")
    return TempRange(high, low) if low is not None and high is not None and low > high else TempRange(low, high)


def _is_frozen(usual: TempRange | None) -> bool:
    return usual is not None and usual.max_c is not None and usual.max_c < -5


def _other_wording(typed: str, found: TempRange, usual: TempRange | None, celsius: bool) -> str | None:
    """As `_other_reading`, where the words and not the signs raise the doubt."""
    low, high = found.min_c, found.max_c
    if low is None:
        return None
    if "以上" in typed and low < 0 and ("零下" in typed or _is_frozen(usual)):  # Often said for "colder still".
        return spelled(TempRange(None, low))
    if typed.count("零下") == 1 and not re.search("零上|[+正±]", typed) and high and 0 < -low < high:  # 零下2到5度
        return spelled(TempRange(-high, low))
    chilled = usual is not None and usual.max_c is not None and 0 <= usual.max_c <= 8
    if chilled and low >= 24 and not celsius and not re.search("[+度]", typed):  # Fresh meat goes at 28 in America.
        return spelled(found).replace("℃", "°F")
    return None


def _other_reading(figures: _Figures, found: TempRange, usual: TempRange | None, celsius: bool) -> str | None:
    """What the writer may have meant instead, if that is likely enough to ask."""
    low, high, joined_by_dash = figures
    ends = [end for end in (low, high) if end]
    least = min(map(float, ends))
    if not any(end.startswith(("+", "-")) for end in ends):
        if not celsius and (least > 30 or (_is_frozen(usual) and not any(map(float, ends)))):
            return spelled(found).replace("℃", "°F")
        if (_is_frozen(usual) and any(map(float, ends))) or (usual is None and least >= 18):
            colder, warmer = sorted(-float(end) + 0.0 for end in (low or high, high or low))
            return spelled(TempRange(colder if low else None, warmer if high else None))
        if low and high and float(low) > float(high):  # 25~15
            return spelled(TempRange(-float(low), float(high)))
    elif low.startswith("-") and high[:1].isdigit() and 0 < float(high) != -float(low):
        if _is_frozen(usual) or (joined_by_dash and least < -5):  # -18-22
            return spelled(TempRange(*sorted([least, -float(high)])))
    elif joined_by_dash and high.startswith("-") and low[:1].isdigit():  # 2--8
        return spelled(TempRange(*sorted([float(low), -float(high)])))
    return None


def _of_classes(text: str, classes: list[TempRange], usual: TempRange | None) -> TempRange:
    """A class is only a default, so the goods' own needs narrow it."""
    if len(set(classes)) > 1:
        raise InputError(Text("“%(typed)s” is more than one range. Post the goods of each apart.", typed=text))
    named = classes[0]
    if usual is None:
        return named
    shared = named.shared_with(usual)
    if named == FROZEN:
        return TempRange(None, shared.max_c) if shared else named
    if shared is None or shared.min_c == shared.max_c:
        raise Ambiguous(
            text, f"{text}{spelled(usual)}", *Ambiguous.between(text, spelled(usual), spelled(named)).choices
        )
    return shared
