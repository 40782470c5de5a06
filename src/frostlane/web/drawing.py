"""Routes drawn over city points. There are no borders, and nothing comes from another site."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from frostlane.freight.listings import Place, Truck
from frostlane.freight.places import Gazetteer
from frostlane.web.wording import place_name

WIDTH, HEIGHT, MARGIN = 480, 360, 36
SERIES = 6
_NARROWEST_DEGREES = 2.5
_MOST_CITY_NAMES = 10


@dataclass(frozen=True)
class Route:
    places: Sequence[Place]
    empty_legs: frozenset[int] = frozenset()
    """Which legs, counted from 0, are driven empty. They are dashed."""


def truck_route(truck: Truck) -> Route:
    """From where it is empty, through its stops, to where it is heading."""
    places, empty_legs, aboard = [truck.location], set(), 0
    for stop in truck.stops:
        if not aboard:
            empty_legs.add(len(places) - 1)
        places.append(stop.cargo.origin if stop.action == "pickup" else stop.cargo.destination)
        aboard += 1 if stop.action == "pickup" else -1
    empty_legs.add(len(places) - 1)
    return Route([*places, truck.heading_to] if truck.heading_to else places, frozenset(empty_legs))


class _Frame:
    """A flat projection, true at the middle latitude, that fits the given places."""

    def __init__(self, places: Sequence[Place]) -> None:
        lats, lons = [place.lat for place in places], [place.lon for place in places]
        self.lat, self.lon = (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2
        self.squeeze = max(math.cos(math.radians(self.lat)), 0.1)
        across = max((max(lons) - min(lons)) * self.squeeze, _NARROWEST_DEGREES)
        down = max(max(lats) - min(lats), _NARROWEST_DEGREES)
        self.scale = min((WIDTH - 2 * MARGIN) / across, (HEIGHT - 2 * MARGIN) / down)

    def at(self, place: Place) -> tuple[int, int]:
        x = WIDTH / 2 + (place.lon - self.lon) * self.squeeze * self.scale
        return round(x), round(HEIGHT / 2 - (place.lat - self.lat) * self.scale)


class _Labels:
    """Gives each name the first side of its point where it covers no earlier one."""

    def __init__(self) -> None:
        self._taken: list[tuple[float, float, float]] = []

    def place(self, name: str, x: int, y: int) -> dict[str, Any] | None:
        half = sum(3.6 if letter.isascii() else 6.5 for letter in name) + 3
        middle = min(max(x, half), WIDTH - half)
        for baseline in (y - 10, y + 19):
            clear = all(abs(middle - mx) > half + mh or abs(baseline - my) > 15 for mx, my, mh in self._taken)
            if clear and 12 < baseline < HEIGHT - 2:
                self._taken.append((middle, baseline, half))
                return {"name": name, "x": round(middle), "y": baseline}
        return None


@functools.cache
def _cities() -> list[Place]:
    # A province's capital is its city number 01. Those are named first.
    return sorted(Gazetteer().cities(), key=lambda city: city.code[2:4] not in ("00", "01"))


def _leg(start: tuple[int, int], end: tuple[int, int]) -> str:
    """Bowed to its own right, so that the way out and the way back do not overlap."""
    (x1, y1), (x2, y2) = start, end
    bow_x, bow_y = (x1 + x2) / 2 - (y2 - y1) * 0.1, (y1 + y2) / 2 + (x2 - x1) * 0.1
    top_x, top_y = (x1 + x2) / 4 + bow_x / 2, (y1 + y2) / 4 + bow_y / 2
    # Two halves of one curve: the arrow sits on the joint.
    first, second = f"{(x1 + bow_x) / 2:.0f} {(y1 + bow_y) / 2:.0f}", f"{(x2 + bow_x) / 2:.0f} {(y2 + bow_y) / 2:.0f}"
    return f"M{x1} {y1}Q{first} {top_x:.0f} {top_y:.0f}Q{second} {x2} {y2}"


def route_map(routes: Sequence[Route]) -> SafeString:
    """An SVG map with each route in its own colour."""
    places = list(dict.fromkeys(place for route in routes for place in route.places))
    if not places:
        return SafeString("")
    frame, labels = _Frame(places), _Labels()
    lines = [
        {
            "series": number % SERIES + 1,
            "points": [frame.at(place) for place in route.places],
            "legs": [
                {"path": _leg(start, end), "empty": leg in route.empty_legs}
                for leg, (start, end) in enumerate(pairwise(map(frame.at, route.places)))
                if start != end
            ],
        }
        for number, route in enumerate(routes)
    ]
    names = [label for place in places if (label := labels.place(place_name(place), *frame.at(place)))]
    stops = [frame.at(place) for place in places]
    in_view = [(city, x, y) for city in _cities() for x, y in [frame.at(city)] if 0 < x < WIDTH and 0 < y < HEIGHT]
    apart = (point for point in in_view[: 2 * _MOST_CITY_NAMES] if all(math.dist(point[1:], at) > 24 for at in stops))
    city_names = [label for city, x, y in apart if (label := labels.place(place_name(city), x, y + 4))]
    context = {
        "width": WIDTH,
        "height": HEIGHT,
        "lines": lines,
        "names": names,
        "cities": "".join(f"M{x} {y}h0" for _city, x, y in in_view),
        "city_names": city_names[:_MOST_CITY_NAMES],
        "description": " → ".join(place_name(place) for place in routes[0].places),
    }
    return render_to_string("freight/map.html", context)
