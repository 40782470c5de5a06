"""For one truck, the few loads that best pay for its way home."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from frostlane.freight import costs, route
from frostlane.freight.kernels.insertion import best_insertion
from frostlane.freight.kernels.layout import UNLIMITED, Records
from frostlane.freight.listings import Cargo, Stop, Truck
from frostlane.freight.packing import Atlas, Fleet, pack_cargo
from frostlane.freight.roads import Roads
from frostlane.freight.schedules import Schedule
from frostlane.planning.market import extra_distances

BEAM = 200
"""How many sets of loads of each size are tried with one load more."""


@dataclass(frozen=True, slots=True, kw_only=True)
class WayHome:
    """Its money is reckoned against driving on, and then home, with no new cargo."""

    cargo: tuple[Cargo, ...]
    """In the order of loading."""
    stops: tuple[Stop, ...]
    schedule: Schedule
    revenue_fen: int
    estimated: bool
    """A load has no price, and is counted at the truck's own rate for the part of its payload that it takes."""
    cost_fen: int
    """Of the extra distance, of using the truck, and of the extra rests."""
    extra_m: int
    empty_m: int
    """All that is driven empty, the last leg home included."""
    rest_s: int
    home_at: datetime

    @property
    def margin_fen(self) -> int:
        return self.revenue_fen - self.cost_fen


@dataclass(frozen=True, slots=True)
class _Choice:
    margin_fen: float
    loads: frozenset[int]
    stops: tuple[Stop, ...]


def ways_home(
    truck: Truck, cargo: Sequence[Cargo], roads: Roads, now: datetime, n: int = 3, most_loads: int = 3
) -> list[WayHome]:
    """The `n` best sets of up to `most_loads` loads that beat going home empty, best first.

    Home is `heading_to`. A truck that has none gets the best-paying loads, wherever they end.
    """
    booked = {stop.cargo.id for stop in truck.stops}
    cargo = [one for one in cargo if not one.storage_only and one.id not in booked]
    atlas = Atlas(roads)
    packed = pack_cargo(cargo, atlas)
    fits = np.flatnonzero(np.isfinite(_extra_m(truck, [truck.stops], packed, atlas, now)[1][:, 0]))
    cargo, packed = [cargo[index] for index in fits], packed[fits]
    worth = [_worth_fen(one, truck, roads) for one in cargo]
    beam = [_Choice(-costs.opening_fen(truck, roads.rules), frozenset(), truck.stops)]
    margins: dict[frozenset[int], _Choice] = {}
    for _ in range(most_loads):
        beam = _grow(beam, truck, cargo, packed, np.array(worth, float), atlas, now)
        margins |= {choice.loads: choice for choice in beam}
    # A load that lowers the margin of the others is no part of a good way home.
    sound = [
        choice
        for loads, choice in margins.items()
        if all(margins.get(loads - {load}, choice).margin_fen <= choice.margin_fen for load in loads)
    ]
    # Rests are costed only for the front runners, since that takes a whole schedule.
    sound.sort(key=lambda choice: -choice.margin_fen)
    empty = _all_the_way(truck, truck.stops, roads, now)
    ways = [_way(truck, choice.stops, empty, roads, now) for choice in sound[: 4 * n + 8]]
    return sorted((way for way in ways if way.margin_fen > 0), key=lambda way: (-way.margin_fen, way.home_at))[:n]


def _worth_fen(cargo: Cargo, truck: Truck, roads: Roads) -> int:
    if cargo.price_fen is not None:
        return cargo.price_fen
    part = 1 if cargo.whole_truck else cargo.weight_kg / max(1, truck.payload_kg)
    return round(part * costs.distance_cost_fen(truck, roads.distance_m(cargo.origin, cargo.destination)))


def _extra_m(
    truck: Truck, routes: list[tuple[Stop, ...]], packed: Records, atlas: Atlas, now: datetime
) -> tuple[Fleet, Records]:
    fleet = Fleet(atlas, homeward=True)
    fleet.put(range(len(routes)), [replace(truck, stops=stops) for stops in routes], now)
    return fleet, extra_distances(atlas.network, fleet.routes, len(routes), packed)


def _grow(
    beam: list[_Choice], truck: Truck, cargo: list[Cargo], packed: Records, worth: Records, atlas: Atlas, now: datetime
) -> list[_Choice]:
    """The best choices that have one load more."""
    fleet, extra_m = _extra_m(truck, [choice.stops for choice in beam], packed, atlas, now)
    for slot, choice in enumerate(beam):
        extra_m[list(choice.loads), slot] = np.inf
    indices, slots = np.nonzero(np.isfinite(extra_m))
    margins = np.array([choice.margin_fen for choice in beam])[slots] + worth[indices]
    margins -= costs.per_km_fen(truck) / 1000 * extra_m[indices, slots]
    grown: dict[frozenset[int], _Choice] = {}
    for at in np.argsort(-margins, kind="stable"):
        index, slot = int(indices[at]), int(slots[at])
        loads = beam[slot].loads | {index}
        if loads not in grown:
            fit = best_insertion(atlas.network, fleet.routes, slot, packed[index], UNLIMITED, 0)
            grown[loads] = _Choice(margins[at], loads, route.with_cargo(beam[slot].stops, cargo[index], fit))
            if len(grown) == BEAM:
                break
    return list(grown.values())


def _all_the_way(truck: Truck, stops: tuple[Stop, ...], roads: Roads, now: datetime) -> Schedule:
    returns = truck.must_return or truck.heading_to is not None
    return route.schedule(replace(truck, stops=stops, must_return=returns), roads, now)


def _way(truck: Truck, stops: tuple[Stop, ...], empty: Schedule, roads: Roads, now: datetime) -> WayHome:
    booked = {stop.cargo.id for stop in truck.stops}
    cargo = tuple(stop.cargo for stop in stops if stop.action == "pickup" and stop.cargo.id not in booked)
    whole = _all_the_way(truck, stops, roads, now)
    extra_m = whole.distance_m - empty.distance_m
    rest_cost_fen = max(0, whole.rest_s - empty.rest_s) * roads.rules.rest_cost_per_hour_fen // 3600
    return WayHome(
        cargo=cargo,
        stops=stops,
        schedule=route.extend(truck, stops, roads, now),
        revenue_fen=sum(_worth_fen(one, truck, roads) for one in cargo),
        estimated=any(one.price_fen is None for one in cargo),
        cost_fen=costs.added_cost_fen(truck, extra_m, roads.rules) + rest_cost_fen,
        extra_m=extra_m,
        empty_m=whole.empty_m,
        rest_s=whole.rest_s,
        home_at=whole.finishes_at,
    )
