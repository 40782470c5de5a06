"""The trucks and the cargo that wants one, packed for the route rule."""

import itertools
import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frostlane.freight import costs
from frostlane.freight.growing import grown
from frostlane.freight.kernels.layout import CARGO, Records
from frostlane.freight.kernels.roads import EARTH_RADIUS_M, estimate
from frostlane.freight.listings import Cargo, Truck
from frostlane.freight.packing import Atlas, Fleet, home_of, pack_cargo
from frostlane.freight.roads import Roads, great_circle_m, unit_vector
from frostlane.freight.schedules import place_of
from frostlane.freight.timing import local_time
from frostlane.matching import prices
from frostlane.matching.kernels import sketches
from frostlane.matching.kernels.blocks import LANES
from frostlane.matching.kernels.ceilings import FOR_CARRIER, FOR_SHIPPER, NEARNESS
from frostlane.matching.kernels.search import Barred, Question, Room, search
from frostlane.matching.kernels.sketches import CargoSketch, Packed, Scale, TruckSketch
from frostlane.matching.results import Trip, Want
from frostlane.matching.shelf import Slots, SortedShelf
from frostlane.matching.stock import lanes_of

_ROUNDING_KM = 0.05
_UNSTATED = 1e30

# Roughly the points that a unit of each field is worth, which decides what shares a block. No result depends on it.
_EARTH_KM = (EARTH_RADIUS_M / 1000,) * 3
_TRUCK_WEIGHTS: dict[str, Any] = {
    "start": _EARTH_KM,
    "end": _EARTH_KM,
    "route_km": 1,
    "payload_kg": 0.1,
    "per_km_fen": 0.5,
}
_CARGO_WEIGHTS: dict[str, Any] = {
    "origin": _EARTH_KM,
    "destination": _EARTH_KM,
    "line_km": 1,
    "weight_kg": 0.2,
    "revenue_fen": 0.003,
}


class Contenders(NamedTuple):
    slots: Slots
    scores: NDArray[np.float64]
    trips: Records
    """Good until the next search."""
    floor: float
    """Every other listing scores less."""


def _shortcut_km(roads: Roads) -> float:
    """The most by which one road is shorter than its estimate."""
    saved_m = (great_circle_m(a, b) * roads.rules.road_factor - real_m for a, b, real_m in roads.real)
    return max(0.0, max(saved_m, default=0.0)) / 1000 + _ROUNDING_KM


class Transport:
    def __init__(self, roads: Roads, now: datetime) -> None:
        self.trucks: SortedShelf[Truck] = SortedShelf(sketches.flattened(sketches.NO_TRUCK._replace(**_TRUCK_WEIGHTS)))
        self.cargo: SortedShelf[Cargo] = SortedShelf(sketches.flattened(sketches.NO_CARGO._replace(**_CARGO_WEIGHTS)))
        self._atlas = Atlas(roads)
        self._fleet = Fleet(self._atlas)
        self._packed_cargo: Records = np.zeros(0, CARGO)
        self._homes = np.zeros(0, np.int32)
        self._lanes = np.zeros((0, 4))
        self._room = Room.of_size(0)
        self._epoch_s = now.timestamp()
        self._now = now
        self._scale = Scale(
            km_per_unit=np.float32(EARTH_RADIUS_M / 1000 * roads.rules.road_factor),
            # Enough for the way to a pickup, on to the delivery and home.
            shortcut_km=np.float32(3 * _shortcut_km(roads)),
            hours_per_km=np.float32(1 / roads.rules.speed_kmh),
            now_h=np.float32(0),
        )

    def advance(self, now: datetime) -> None:
        self._now = now
        self._scale = self._scale._replace(now_h=np.float32(self._hours(now)))
        self._fleet.advance(now)

    def put_trucks(self, trucks: Sequence[Truck], companies: list[int]) -> None:
        rows = [sketches.flattened(self._truck_sketch(truck)) for truck in trucks]
        slots = self.trucks.put(trucks, rows, companies, [truck.available_to.timestamp() for truck in trucks])
        self._fleet.put(slots, trucks, self._now)
        self._homes = grown(self._homes, self.trucks.size)
        self._homes[slots] = [self._atlas.index(home_of(truck)) for truck in trucks]

    def put_cargo(self, cargo: Sequence[Cargo], companies: list[int]) -> None:
        packed = pack_cargo(cargo, self._atlas)
        network = self._atlas.network
        direct_m = [estimate(network, a, b)[0] for a, b in packed[["origin", "destination"]].tolist()]
        rows = [sketches.flattened(self._cargo_sketch(*pair)) for pair in zip(cargo, direct_m, strict=True)]
        slots = self.cargo.put(cargo, rows, companies, [one.pickup_to.timestamp() for one in cargo])
        self._packed_cargo, self._lanes = (grown(each, self.cargo.size) for each in (self._packed_cargo, self._lanes))
        self._packed_cargo[slots], self._lanes[slots] = packed, lanes_of(cargo)

    def remove_truck(self, truck_id: str) -> None:
        if (slot := self.trucks.remove(truck_id)) is not None:
            self._fleet.drop(slot)

    def best(self, want: Want, slot: int, barred: Barred, n: int, within: float) -> Contenders:
        """The listings that fit and score at most `within` below the n-th best."""
        return self._search(want, slot, barred, FOR_SHIPPER if want.of_shipper else FOR_CARRIER, n, within)

    def suited(self, truck_slot: int, barred: Barred, n: int) -> Contenders:
        """The n cargo whose shippers would score this truck highest, and any that tie with them."""
        return self._search(Want.LOADS, truck_slot, barred, FOR_SHIPPER, n)

    def nearest_misses(self, want: Want, slot: int, barred: Barred, n: int) -> Contenders:
        """The n nearest listings that break exactly one rule, and any as near, with minus their kilometres."""
        return self._search(want, slot, barred, NEARNESS, n)

    def trips(self, want: Want, slot: int, found: Records) -> list[Trip]:
        cargo, trips = self.cargo.listings, []
        for *figures, pickup_s, delivery_s, _score, other in found.tolist():
            load = cargo[slot if want.of_shipper else other]
            figures += local_time(pickup_s, load.origin), local_time(delivery_s, load.destination)
            trips.append(Trip._make(figures))
        return trips

    def lanes(self, slots: Slots) -> NDArray[np.float64]:
        """The origin and destination of each cargo, in degrees."""
        return self._lanes.take(slots, axis=0)

    def _search(self, want: Want, slot: int, barred: Barred, score: int, n: int, within: float = 0.0) -> Contenders:
        shelf, tables = self.trucks if want.of_shipper else self.cargo, (self.trucks.sketches, self.cargo.sketches)
        packed = Packed(self._atlas.network, self._fleet.routes, self._homes, self._packed_cargo, *tables)
        question = Question(slot, want.of_shipper, score, min(n, shelf.size + 1), within)
        if len(self._room.trips) < (needed := max(shelf.size, shelf.block_count) + LANES):
            self._room = Room.of_size(2 * needed)
        count, floor = search(packed, self._scale, shelf.blocks, shelf.block_count, question, barred, self._room)
        trips = self._room.trips[:count]
        return Contenders(trips["slot"].copy(), trips["score"].copy(), trips, floor)

    def _hours(self, moment: datetime) -> float:
        return (moment.timestamp() - self._epoch_s) / 3600

    def _metres(self, places: list[int]) -> int:
        network = self._atlas.network
        return sum(estimate(network, a, b)[0] for a, b in itertools.pairwise(places))

    def _truck_sketch(self, truck: Truck) -> TruckSketch:
        route = [truck.location, *map(place_of, truck.stops), *([home_of(truck)] if truck.must_return else [])]
        wish = None if truck.must_return else truck.heading_to
        holds = truck.compartments
        lows, highs = zip(*(hold.temp.bounds_c for hold in holds), strict=True)
        payload_kg = max(1, truck.payload_kg)
        weights = (stop.cargo.weight_kg * (1 if stop.action == "pickup" else -1) for stop in truck.stops)
        rests = self._atlas.roads.rules.rests_in(truck.location.zone) if truck.drivers < 2 else None
        index = self._atlas.index
        return TruckSketch(
            start=unit_vector(route[0]),
            end=unit_vector(route[-1]),
            home=unit_vector(wish or route[-1]),
            route_km=self._metres([index(place) for place in route]) / 1000,
            home_km=self._metres([index(route[-1]), index(wish)]) / 1000 if wish else -1,
            # A truck that is under way may have been quicker than any estimate.
            free_from_h=-_UNSTATED if any(stop.done_at for stop in truck.stops) else self._hours(truck.available_from),
            free_to_h=self._hours(truck.available_to),
            min_c=min(lows),
            max_c=max(highs),
            payload_kg=payload_kg,
            volume_l=max(1, sum(_UNSTATED if hold.volume_l is None else hold.volume_l for hold in holds)),
            pallets=max(1, sum(_UNSTATED if hold.pallets is None else hold.pallets for hold in holds)),
            booked_share=max(itertools.accumulate(weights), default=0) / payload_kg,
            per_km_fen=max(1, costs.per_km_fen(truck)),
            rests_per_h=60 / rests.rest_after_minutes if rests else 0,
            rest_h=rests.rest_minutes / 60 if rests else 0,
        )

    def _cargo_sketch(self, cargo: Cargo, direct_m: int) -> CargoSketch:
        min_c, max_c = cargo.temp.bounds_c
        origin, destination = unit_vector(cargo.origin), unit_vector(cargo.destination)
        return CargoSketch(
            origin=origin,
            destination=destination,
            direct_km=direct_m / 1000,
            line_km=math.dist(origin, destination) * float(self._scale.km_per_unit),
            pickup_from_h=self._hours(cargo.pickup_from),
            pickup_to_h=self._hours(cargo.pickup_to),
            min_c=min_c,
            max_c=max_c,
            weight_kg=cargo.weight_kg,
            volume_l=cargo.volume_l or 0,
            pallets=cargo.pallets or 0,
            revenue_fen=prices.revenue_fen(cargo, direct_m),
            budget_per_km_fen=prices.budget_per_km_fen(cargo, direct_m),
            deliver_by_h=self._hours(cargo.deliver_by) if cargo.deliver_by else _UNSTATED,
        )
