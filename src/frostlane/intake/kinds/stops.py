"""Where: the place fields that several kinds of sheet share."""

import re
from collections.abc import Iterator

from frostlane.errors import InputError
from frostlane.freight.listings import Place
from frostlane.freight.places import AmbiguousPlace, Gazetteer, UnknownPlace, english_name, name_with_province
from frostlane.intake.fields import Ambiguous, Choice, parse_zone
from frostlane.intake.fields.numbers import without_exponents
from frostlane.intake.fields.typed import LONGEST_FIELD, tidied
from frostlane.intake.headings import Field
from frostlane.intake.rows import Row
from frostlane.text import Text

ROUTE = Field("route", "words", "线路", "路线 运输线路 运输路线 起止地 起讫地 lane")
ZONE = Field("zone", "words", "时区", "timezone tz")

_ARROW = re.compile(r"\s*(?:[-=—]*[>＞→➔➜⇒]|到|至|发往|\bto\b)\s*")
_DASH = re.compile(r"\s*(?:[-–—－~～/]+|\s)\s*")


def place_fields(name: str, chinese: str, stems: str, also: str, failing_that: str = "") -> list[Field]:
    """A place's own column, and the columns in which it may come in pieces. `stems` are such as 装货 in 装货地."""

    def headings(*endings: str) -> str:
        return " ".join(stem + ending for stem in (*stems.split(), name) for ending in endings)

    stem = stems.split()[0]
    return [
        Field(
            name,
            "words",
            chinese,
            f"{also} {headings('地', '地点', '城市', '市', 'city', 'place', 'location')}",
            f"{failing_that} {headings('地址', 'address')}",
        ),
        Field(f"{name}_province", "words", f"{stem}省份", headings("省", "地省", "地省份")),
        Field(f"{name}_county", "words", f"{stem}区县", headings("区", "县", "县区", "district")),
        Field(f"{name}_lat", "words", f"{stem}纬度", headings("纬度", "地纬度", "latitude")),
        Field(f"{name}_lon", "words", f"{stem}经度", headings("经度", "地经度", "longitude", "lng", "long")),
        Field(f"{name}_zone", "words", f"{stem}时区", headings("时区", "地时区", "timezone", "tz")),
    ]


LANE = [
    *place_fields(
        "origin", "装货地", "装货 始发 起始 出发 发货 提货 起运 装车 pickup", "起点 始发站 from", "发车地 产地"
    ),
    *place_fields("destination", "卸货地", "卸货 目的 到达 收货 送货 到货 delivery", "终点 到站 to dest", "流向"),
    ROUTE,
    ZONE,
]
HAS_ORIGIN = ("origin", "origin_lat", "origin_county", "route")
HAS_DESTINATION = ("destination", "destination_lat", "destination_county", "route")

_PIECES = {
    name: tuple(f"{name}_{piece}" for piece in ("province", "county", "lat", "lon", "zone"))
    for name in ("origin", "destination", "location", "heading_to")
}


def read_place(row: Row, name: str, needed: bool = True, any_zone: bool = False) -> Place | None:
    """With `any_zone`, coordinates outside China that have no zone are in UTC."""
    province, county, lat, lon, zone = _PIECES[name]
    cells = row.cells
    if lat in cells or lon in cells:
        if not (row.need(lat) and row.need(lon)):
            return None
        source, text = lat, f"{_degrees(cells[lat])},{_degrees(cells[lon])}"
    elif name in cells or county in cells:
        source = name if name in cells else county
        text = " ".join(dict.fromkeys(cells[piece] for piece in (province, name, county) if piece in cells))
    elif "route" in cells:
        ends = row.get("route", _split_route, row.reading.gazetteer)
        if ends is None:
            del cells["route"]  # One problem is enough for both ends.
            return None
        source, text = "route", ends[name in ("destination", "heading_to")]
    else:
        if needed and not any(problem.column and problem.column.field is ROUTE for problem in row.problems):
            row.need(name, lat, county, "route")
        return None
    zone_name = row.get(zone if zone in cells else "zone", parse_zone)
    found = row.get(source, _find, row.reading.gazetteer, zone_name, any_zone, text=text)
    if found is None:
        return None
    place, rest, assumption = found
    if rest or (text in row.reading.questions and text not in place.name):
        row.remarks.append(text)
    if assumption:
        row.assume(assumption)
    return place


def _degrees(cell: str) -> str:
    text = cell.replace(",", ".")
    return without_exponents(text) if len(text) <= LONGEST_FIELD else text


def _find(text: str, gazetteer: Gazetteer, zone: str | None, any_zone: bool) -> tuple[Place, str, Text | None]:
    try:
        place, rest = gazetteer.split(text, zone)
    except AmbiguousPlace as doubt:
        labels = {
            place.name: Text(
                "%(english)s (%(chinese)s)", english=english_name(place), chinese=name_with_province(place)
            )
            for place in doubt.candidates
        }
        question = Text("Which place is “%(typed)s”?", typed=text)
        choices = (Choice(name, name, label) for name, label in labels.items())
        raise Ambiguous(text, text, *choices, question=question, message=doubt.text) from None
    except UnknownPlace:
        if zone or not any_zone:
            raise
        return gazetteer.find(text, "UTC"), "", Text("Times at coordinates without a zone are taken as UTC.")
    if place.approximate:
        return place, rest, Text("%(place)s has no exact position, so distances are rough.", place=place.name)
    if rest:
        return place, rest, Text("“%(typed)s” is taken as %(place)s.", typed=text, place=place.name)
    return place, "", None


def _split_route(text: str, gazetteer: Gazetteer) -> tuple[str, str]:
    """The two ends of 郑州→武汉 or 重庆-巴南区-成都."""
    tidied(text)  # Refuses a text too long to search.
    for mark in (_ARROW, _DASH):
        splits = list(_splits(text, mark))
        sound = [ends for ends in splits if all(_is_place(end, gazetteer) for end in ends)]
        if len(sound) == 1 or len(splits) == 1:
            return (sound or splits)[0]
        if sound:
            raise Ambiguous.between(text, *("→".join(ends) for ends in sound))
    raise InputError(Text("“%(typed)s” is not a route with two ends. Write it like 郑州→武汉.", typed=text))


def _splits(text: str, mark: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    for found in mark.finditer(text):
        if found.start() and found.end() < len(text):
            yield text[: found.start()], text[found.end() :]


def _is_place(text: str, gazetteer: Gazetteer) -> bool:
    try:
        gazetteer.find(text)
    except InputError as error:
        return isinstance(error, AmbiguousPlace)
    return True
