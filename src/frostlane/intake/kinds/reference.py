"""An operator's own places, and real road distances."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from frostlane.freight.listings import Place
from frostlane.intake.fields import parse_distance
from frostlane.intake.headings import Field, Vocabulary
from frostlane.intake.kinds import stops
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text


class RoadDistance(NamedTuple):
    origin: Place
    destination: Place
    distance_m: int

    @property
    def ends(self) -> tuple[Place, Place]:
        return self.origin, self.destination


def read_place(row: Row) -> Place | None:
    name = row.text("name", 100) if row.need("name") else ""
    position = stops.read_place(row, "location")
    code = row.text("code")
    if code and not (len(code) == 6 and code.isascii() and code.isdigit()):
        row.fail("code", Text("A division code has six digits."))
    return replace(position, name=name, code=code or position.code, approximate=False) if position else None


def write_place(place: Place) -> Iterator[dict[str, Cell]]:
    yield {
        "name": place.name,
        "location_lat": place.lat,
        "location_lon": place.lon,
        "zone": place.zone,
        "code": place.code,
    }


def read_distance(row: Row) -> RoadDistance | None:
    origin, destination = stops.read_place(row, "origin"), stops.read_place(row, "destination")
    distance = row.measure("distance", parse_distance) if row.need("distance") else None
    if origin and origin == destination:
        row.fail("destination", Text("Both ends are the same place."))
    return RoadDistance(origin, destination, distance) if origin and destination and distance else None


def write_distance(road: RoadDistance) -> Iterator[dict[str, Cell]]:
    yield {"origin": road.origin.name, "destination": road.destination.name, "distance": road.distance_m / 1000}


_PLACE = ("name", "location_lat", "location_lon", "zone", "code")
PLACES = Kind(
    name="places",
    chinese="地点",
    title=Text("Places"),
    vocabulary=Vocabulary(
        [
            Field("name", "text", "名称", "地名 地点 地点名称 place placename"),
            Field("location_lat", "words", "纬度", "lat latitude"),
            Field("location_lon", "words", "经度", "lon lng long longitude"),
            Field("location", "words", "坐标", "经纬度 位置 所在地 coordinates position"),
            stops.ZONE,
            Field("code", "text", "区划代码", "行政区划代码 adcode"),
        ]
    ),
    needs=(("name",), ("location_lat", "location")),
    read=read_place,
    write=write_place,
    written=_PLACE,
    template=_PLACE,
    named_by="name",
)
DISTANCES = Kind(
    name="distances",
    chinese="里程",
    title=Text("Road distances"),
    vocabulary=Vocabulary(
        [*stops.LANE, Field("distance", "number", "里程(公里)", "距离 公里数 公路里程 km miles=mi", suffix="_km")]
    ),
    needs=(stops.HAS_ORIGIN, stops.HAS_DESTINATION, ("distance",)),
    read=read_distance,
    write=write_distance,
    written=("origin", "destination", "distance"),
    template=("origin", "destination", "distance"),
    named_by="ends",
)
