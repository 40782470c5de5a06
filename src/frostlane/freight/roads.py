"""How far it is by road, and how long it takes to drive."""

import math
from collections.abc import Iterable

import numpy as np

from frostlane.errors import InputError
from frostlane.freight.kernels.layout import NOWHERE, POINT, Network, Records
from frostlane.freight.kernels.roads import arc_m, estimate
from frostlane.freight.listings import Place
from frostlane.freight.rules import Rules
from frostlane.text import Text

LONGEST_ROAD_M = 30_000_000
MUNICIPALITIES = ("11", "12", "31", "50")
_NO_TABLE = np.zeros((0, 0, 2), np.int32)


def unit_vector(place: Place) -> tuple[float, float, float]:
    lat, lon = math.radians(place.lat), math.radians(place.lon)
    return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)


def great_circle_m(a: Place, b: Place) -> float:
    return arc_m(math.dist(unit_vector(a), unit_vector(b)) ** 2)


def _city_code(code: str) -> str:
    return f"{code[:2]}0000" if code.startswith(MUNICIPALITIES) else f"{code[:4]}00"


class Roads:
    """Estimated road distances, with an operator's real ones on top.

    A real distance holds both ways unless the other way is given too. One between two cities also corrects the
    estimate between their districts, by the same amount: the way round a bay is as long from any of them.
    """

    def __init__(self, rules: Rules | None = None, real: Iterable[tuple[Place, Place, int]] = ()) -> None:
        self.rules = rules or Rules()
        self.real = tuple(real)
        self._anchors: dict[tuple[float, float], int] = {}
        self._city_anchors: dict[str, int] = {}
        given: dict[tuple[int, int], int] = {}
        for a, b, distance_m in self.real:
            if not 0 <= distance_m <= LONGEST_ROAD_M:
                raise InputError(Text("The distance from %(a)s to %(b)s is not a plausible one.", a=a.name, b=b.name))
            surplus_m = distance_m - int(great_circle_m(a, b) * self.rules.road_factor + 0.5)
            given[self._add_anchor(a), self._add_anchor(b)] = surplus_m
        both_ways = {(b, a): surplus_m for (a, b), surplus_m in given.items()} | given
        pairs = sorted(pair for pair in both_ways if pair[0] != pair[1])
        self._real_pairs = np.array([a << 32 | b for a, b in pairs], np.int64)
        self._real_surplus_m = np.array([both_ways[pair] for pair in pairs], np.int64)

    def _add_anchor(self, place: Place) -> int:
        anchor = self._anchors.setdefault((place.lat, place.lon), len(self._anchors))
        if place.code.endswith("00"):
            self._city_anchors.setdefault(_city_code(place.code), anchor)
        return anchor

    def point(self, place: Place) -> tuple[float, float, float, int, int]:
        """A place as a `POINT` record."""
        anchor = self._anchors.get((place.lat, place.lon), NOWHERE)
        return *unit_vector(place), anchor, self._city_anchors.get(_city_code(place.code), NOWHERE)

    def network(self, points: Records) -> Network:
        rules = self.rules
        return Network(
            table=_NO_TABLE,
            points=points,
            real_pairs=self._real_pairs,
            real_surplus_m=self._real_surplus_m,
            road_factor=float(rules.road_factor),
            seconds_per_m=3.6 / rules.speed_kmh,
            town_m=1000.0 * rules.town_km,
            town_seconds_per_m=3.6 / min(rules.town_speed_kmh, rules.speed_kmh),
        )

    def distance_m(self, a: Place, b: Place) -> int:
        return self._between(a, b)[0]

    def driving_s(self, a: Place, b: Place) -> int:
        """Without rests, which depend on what the driver has done before."""
        return self._between(a, b)[1]

    def _between(self, a: Place, b: Place) -> tuple[int, int]:
        return estimate(self.network(np.array([self.point(a), self.point(b)], POINT)), 0, 1)
