"""From what a person typed to a place. A text that could mean several places is an error, never a guess."""

import functools
import re
import unicodedata
import zoneinfo
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from frostlane.errors import InputError
from frostlane.freight.addresses import is_chinese, read_address
from frostlane.freight.divisions import COUNTY, Division, chinese_names, divisions, full_name
from frostlane.freight.listings import CHINA_ZONE, Place
from frostlane.freight.pinyin import english_label, latin_names, latin_words
from frostlane.text import Text

LONGEST_TEXT = 200
_XINJIANG_ZONE = "Asia/Urumqi"
_DEGREES = r"([-+]?\d{1,3}(?:\.\d+)?)\s*°?\s*"
_COORDINATES = re.compile(rf"[(\[]?\s*{_DEGREES}([NS])?\s*[,;、\s]\s*{_DEGREES}([EW])?[)\]]?", re.IGNORECASE)
_WITH_ZONE = re.compile(r"(.*[^\s,;@])[\s,;@]+([A-Za-z]+(?:/[\w+-]+)+|UTC)")
_KM_PER_DEGREE = 111.2


class UnknownPlace(InputError):
    """The text names no place that is known."""


class AmbiguousPlace(InputError):
    """The text could mean any of `candidates`, and only its writer knows which."""

    def __init__(self, typed: str, candidates: Iterable[Place]) -> None:
        self.candidates = tuple(candidates)
        names = " / ".join(
            name_with_province(p) if is_chinese(typed) else f"{english_name(p)} ({p.name})" for p in self.candidates
        )
        super().__init__(
            Text("“%(typed)s” is not clear. Write the city or province too: %(names)s?", typed=typed, names=names)
        )


class Gazetteer:
    """Chinese divisions down to the county, coordinates anywhere, and an operator's own places, which come first."""

    def __init__(self, extra: Iterable[Place] = ()) -> None:
        self._own = {_key(place.name): place for place in extra}
        self._remembered = functools.lru_cache(maxsize=65_536)(self._split)

    def find(self, text: str, zone: str | None = None) -> Place:
        """The place that `text` means. `zone` is the time zone of coordinates, and is needed outside China."""
        return self._remembered(text, zone)[0]

    def split(self, text: str, zone: str | None = None) -> tuple[Place, str]:
        """As `find`, with the market or street that followed the division."""
        return self._remembered(text, zone)

    def complete(self, prefix: str, limit: int = 10) -> list[Place]:
        """Places that a half-typed text may be going to name: the operator's own, then the largest divisions."""
        key = _key(prefix[:LONGEST_TEXT])
        if not key:
            return []
        own = [place for name, place in self._own.items() if key in name]
        found = [self._place(division) for division in _completions(key)[:limit]]
        return list(dict.fromkeys(own + found))[:limit]

    def cities(self) -> list[Place]:
        """The prefectures and municipalities that have a position, to draw as the background of a map."""
        cities = (d for d in divisions().values() if d.level != COUNTY and d.has_position and not d.is_wide)
        return [self._place(city) for city in cities]

    def _place(self, division: Division) -> Place:
        place = _place_of(division)
        return self._own.get(place.name, place)

    def _split(self, typed: str, zone: str | None) -> tuple[Place, str]:
        if len(typed) > LONGEST_TEXT:
            raise UnknownPlace(Text("A place can have at most %(limit)s characters.", limit=LONGEST_TEXT))
        text = unicodedata.normalize("NFKC", typed).replace("−", "-").strip()
        if own := self._own.get(_key(text)):
            return own, ""
        if (zoned := _WITH_ZONE.fullmatch(text)) and (zoned[2].lower() in _zones() or _COORDINATES.fullmatch(zoned[1])):
            text, zone = zoned.groups()
        zone = _checked_zone(zone) if zone else None
        if coordinates := _COORDINATES.fullmatch(text):
            return _point(text, *_signed(coordinates), zone), ""
        reading = read_address(text)
        if not reading.divisions:
            raise UnknownPlace(
                Text(
                    "“%(typed)s” is not a place that we know. Give one city or county, or latitude,longitude.",
                    typed=text,
                )
            )
        if len(reading.divisions) > 1 or not reading.sure:
            raise AmbiguousPlace(text, map(self._place, reading.divisions))
        place = self._place(reading.divisions[0])
        if zone == _XINJIANG_ZONE and place.code.startswith("65"):
            place = replace(place, name=f"{place.name} {zone}", zone=zone)
        return place, reading.rest


def name_with_province(place: Place) -> str:
    """Tells a place from its namesakes: 辽宁省朝阳市. `find` reads it back."""
    division = divisions().get(place.code)
    if division is None or place.name != full_name(division):
        return place.name
    return division.province.name + place.name.removeprefix(division.province.name)


def english_name(place: Place) -> str:
    """A place's name for an English reader. Coordinates and an operator's own places keep theirs."""
    division = divisions().get(place.code)
    if division is None or not place.name.startswith(full_name(division)):
        return place.name
    suffix = place.name.removeprefix(full_name(division))
    return english_label(division) + suffix if suffix.isascii() else place.name


def _key(text: str) -> str:
    return re.sub(r"[\s·,，]+", "", unicodedata.normalize("NFKC", text).casefold())


@functools.cache
def _place_of(division: Division) -> Place:
    approximate = division.is_wide or not division.has_position
    return Place(full_name(division), division.lat, division.lon, CHINA_ZONE, division.code, approximate)


def _completions(prefix: str) -> list[Division]:
    names, start = (chinese_names(), prefix) if is_chinese(prefix) else (latin_names(), "".join(latin_words(prefix)))
    if not start:
        return []
    found = [division for name, namesakes in names.items() if name.startswith(start) for division in namesakes]
    found.sort(key=lambda division: (division.level, division.code))
    # "山东寿" goes on inside 山东, and "潍坊" offers its counties.
    for cut in range(len(start), 1, -1):
        if outer := read_address(start[:cut]).divisions:
            inner = (d for name, ds in names.items() if name.startswith(start[cut:]) for d in ds if d.lies_in(outer[0]))
            found += [*(outer if cut == len(start) else ()), *sorted(inner, key=lambda d: (d.level, d.code))]
    return list(dict.fromkeys(found))


@functools.cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}


def _checked_zone(zone: str) -> str:
    if zone == CHINA_ZONE:
        return zone
    if known := _zones().get(zone.strip().lower()):
        return known
    raise UnknownPlace(Text("“%(zone)s” is not a time zone. Write one like America/Chicago.", zone=zone[:LONGEST_TEXT]))


def _signed(coordinates: re.Match[str]) -> tuple[float, float]:
    lat, north_south, lon, east_west = coordinates.groups("")
    return (-1 if north_south.upper() == "S" else 1) * float(lat), (-1 if east_west.upper() == "W" else 1) * float(lon)


def _point(typed: str, lat: float, lon: float, zone: str | None) -> Place:
    # Chinese map services copy longitude first. Read as a latitude, it would be in the Arctic or off the globe.
    if lat > 73 and zone in (None, CHINA_ZONE, _XINJIANG_ZONE) and _in_china(round(lon, 1), round(lat, 1)):
        lat, lon = lon, lat
    if abs(lat) > 90 or abs(lon) > 180:
        raise UnknownPlace(Text("“%(typed)s” is not on the globe. Write latitude first, then longitude.", typed=typed))
    lat, lon = round(lat, 6) + 0.0, round(lon, 6) + 0.0
    name = ",".join(f"{degrees:.6f}".rstrip("0").rstrip(".") for degrees in (lat, lon))
    if zone in (None, CHINA_ZONE) and _in_china(round(lat, 1), round(lon, 1)):
        return Place(name, lat, lon)
    if zone is None:
        raise UnknownPlace(
            Text("“%(typed)s” seems to be outside China. Add its time zone, like America/Chicago.", typed=typed)
        )
    return Place(f"{name} {zone}", lat, lon, zone)


@functools.cache
def _seats() -> np.ndarray:
    return np.array([(d.lat, d.lon) for d in divisions().values() if d.has_position]).T


@functools.lru_cache(maxsize=131_072)
def _in_china(lat: float, lon: float) -> bool:
    """Whether a county seat is near. The table has no borders, so a point just across one passes too."""
    lats, lons = _seats()
    nearest_km = _KM_PER_DEGREE * np.hypot(lats - lat, (lons - lon) * np.cos(np.radians(lat))).min()
    thinly_settled_west = 31 < lat < 42.5 and 80 < lon < 105
    return bool(nearest_km < (300 if thinly_settled_west else 100))
