"""Distance and driving time between two points of a network."""

import math

import numpy as np

from frostlane.freight.kernels.layout import NOWHERE, WISH, Network, Record, entry, inlined, inner

EARTH_RADIUS_M = 6_371_008.8


@entry
def arc_m(squared_chord: float) -> float:
    """The great-circle distance between two unit vectors, from the square of their difference."""
    if squared_chord > 0.25:
        return 2 * EARTH_RADIUS_M * math.asin(min(1.0, math.sqrt(squared_chord) / 2))
    # Up to 3,200 km, this much of the arcsine's series is right to a centimetre, at a third of the cost.
    s = squared_chord / 4
    series = 1 + s * (1 / 6 + s * (3 / 40 + s * (15 / 336 + s * (105 / 3456 + s * (945 / 42240)))))
    return EARTH_RADIUS_M * math.sqrt(squared_chord) * series


@inner
def _real_surplus_m(network: Network, origin: Record, destination: Record) -> int:
    """What the operator's table adds to the estimate: by the places themselves if it has them, else by their cities."""
    for start in (origin.anchor, origin.city_anchor):
        for end in (destination.anchor, destination.city_anchor):
            if start == NOWHERE or end == NOWHERE:
                continue
            pair = start << 32 | end
            low, high = 0, len(network.real_pairs) - 1
            while low < high:
                middle = (low + high) // 2
                if network.real_pairs[middle] < pair:
                    low = middle + 1
                else:
                    high = middle
            if network.real_pairs[low] == pair:
                return int(network.real_surplus_m[low])
    return 0


@entry
def estimate(network: Network, a: int | np.int64, b: int | np.int64) -> tuple[int, int]:
    origin, destination = network.points[a], network.points[b]
    chord = (origin.x - destination.x) ** 2 + (origin.y - destination.y) ** 2 + (origin.z - destination.z) ** 2
    metres = int(arc_m(chord) * network.road_factor + 0.5)
    if len(network.real_pairs):
        metres = max(0, metres + _real_surplus_m(network, origin, destination))
    in_town = min(metres, network.town_m)
    return metres, int(in_town * network.town_seconds_per_m + (metres - in_town) * network.seconds_per_m + 0.5)


@inlined
def road(network: Network, a: int, b: int) -> tuple[int, int]:
    """Metres, and seconds of driving without rests."""
    if len(network.table):
        start, end = np.uint32(a), np.uint32(b)  # Unsigned, so that no index is checked for wrapping.
        return network.table[start, end, 0], network.table[start, end, 1]
    return estimate(network, np.int64(a), np.int64(b))


@inlined
def road_to(network: Network, place: int, stop: Record) -> tuple[int, int]:
    """The same to a row of a route, which may be an end that is anywhere, or only a wish."""
    if stop.place == NOWHERE:
        return 0, 0
    metres, seconds = road(network, place, stop.place)
    return metres, 0 if stop.kind == WISH else seconds


@entry
def fill_table(network: Network, table: Record) -> None:
    for a in range(len(table)):
        for b in range(len(table)):
            table[a, b, 0], table[a, b, 1] = estimate(network, a, b)
