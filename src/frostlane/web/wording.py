"""Quantities, places and goods as the current reader should see them."""

import functools
from datetime import datetime, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from frostlane.freight.divisions import divisions, full_name
from frostlane.freight.goods import identify
from frostlane.freight.listings import CHINA_ZONE, Place
from frostlane.freight.places import english_name

UNKNOWN = "–"


class HasPlace(Protocol):
    def to_domain(self) -> Place: ...


def reads_chinese() -> bool:
    return (get_language() or "").startswith("zh")


def as_place(where: Place | HasPlace) -> Place:
    return where if isinstance(where, Place) else where.to_domain()


def long_place_name(where: Place | HasPlace) -> str:
    return as_place(where).name if reads_chinese() else english_name(as_place(where))


def place_name(where: Place | HasPlace | None) -> str:
    """Short enough for a table: 寿光市 or Shouguang. A district keeps its city, as many share a name."""
    if where is None:
        return UNKNOWN
    return _short_name(as_place(where), reads_chinese())


@functools.lru_cache(maxsize=16_384)
def _short_name(place: Place, in_chinese: bool) -> str:
    division = divisions().get(place.code)
    if division is None or place.name != full_name(division):
        # The zone in the name of coordinates is shown with each time.
        return (place.name if in_chinese else english_name(place)).removesuffix(f" {place.zone}")
    city = divisions().get(place.code[:4] + "00")
    if not in_chinese:
        parts = english_name(place).split(", ")
        return ", ".join(parts[:2]) if division.name.endswith("区") and city != division else parts[0]
    if not division.name.endswith("区") or city == division:
        return division.name
    return city.name + division.name if city and city.name in place.name else place.name


def goods_name(typed: str) -> str:
    """As the shipper typed it, with its meaning added for a reader of the other language."""
    goods = identify(typed) if typed.isascii() == reads_chinese() else None
    if goods is None:
        return typed
    return f"{typed} ({goods.chinese_name if reads_chinese() else goods.name})"


def figure(value: float, decimals: int) -> str:
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def tonnes(weight_kg: float | None) -> str:
    if weight_kg is not None and 1 <= weight_kg < 100:  # A box of vaccine.
        return _("%(figure)s kg") % {"figure": figure(weight_kg, 0)}
    return UNKNOWN if weight_kg is None else _("%(figure)s t") % {"figure": figure(weight_kg / 1000, 3)}


def cubic(volume_l: float | None) -> str:
    return UNKNOWN if volume_l is None else _("%(figure)s m³") % {"figure": figure(volume_l / 1000, 2)}


def metres(length_cm: int | None) -> str:
    return UNKNOWN if length_cm is None else _("%(figure)s m") % {"figure": figure(length_cm / 100, 2)}


def km(distance_m: float | None) -> str:
    return UNKNOWN if distance_m is None else _("%(figure)s km") % {"figure": figure(distance_m / 1000, 0)}


def co2e(mass_g: float) -> str:
    return (
        tonnes(round(mass_g / 10_000) * 10)
        if abs(mass_g) >= 1e6
        else _("%(figure)s kg") % {"figure": figure(mass_g / 1000, 0)}
    )


def yuan(price_fen: float | None) -> str:
    if price_fen is None:
        return UNKNOWN
    fen = round(price_fen)
    return f"{'−' if fen < 0 else ''}¥{abs(fen) / 100:,.{2 if fen % 100 else 0}f}"


def whole_yuan(estimate_fen: float) -> str:
    return yuan(round(estimate_fen, -2))


def per_km(price_fen: int, distance_m: int) -> str:
    return yuan(round(price_fen * 1000 / distance_m, -1))


def age(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return _("Just now")
    return _("%(age)s ago") % {"age": timesince(moment, depth=1)}


def minutes(count: float | None) -> str:
    if count is None:
        return UNKNOWN
    hours, rest = divmod(round(count), 60)
    parts = [_("%(hours)s h") % {"hours": hours}] if hours else []
    return " ".join([*parts, _("%(minutes)s min") % {"minutes": rest}] if rest or not hours else parts)


def local(moment: datetime | None, where: Place | HasPlace, until: datetime | None = None) -> str:
    """A time, or a window, on the clock of the place where it happens. Any clock but Beijing's is named."""
    if moment is None:
        return UNKNOWN
    zone = as_place(where).zone
    start = moment.astimezone(ZoneInfo(zone))
    text = f"{start:%m-%d %H:%M}"
    if until and until != moment:
        end = until.astimezone(start.tzinfo)
        text += f"–{end:%H:%M}" if end.date() == start.date() else f" – {end:%m-%d %H:%M}"
        if text.endswith(" 00:00–23:59"):
            text = _("%(day)s all day") % {"day": f"{start:%m-%d}"}
    return text if zone == CHINA_ZONE else f"{text} {_clock_name(start)}"


def _clock_name(moment: datetime) -> str:
    """With its offset, since Chicago's CST reads as China's."""
    name, offset = moment.tzname() or "", f"{moment:%z}"
    utc = f"UTC{offset[0]}{int(offset[1:3])}" + ("" if offset[3:] == "00" else f":{offset[3:5]}")
    return f"{name} ({utc})" if name.isalpha() and name != "UTC" else utc
