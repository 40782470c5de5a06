"""The trucks and the cargo that wants one, packed for the route rule."""

import itertools
from collections.abc import Callable, Sequence
from datetime import datetime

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
from frostlane.matching.kernels import scores, sketches
from frostlane.matching.kernels.sketches import CargoSketch, Scale, TruckSketch
from frostlane.matching.results import Trip, Want
from frostlane.matching.search import Contenders, contenders
from frostlane.matching.shelf import Shelf, Slots

Allowed = Callable[[Slots], NDArray[np.bool_]]

_ROUNDING_KM = 0.05
_UNSTATED = 1e30


def _shortcut_km(roads: Roads) -> float:
    """The most by which one road is shorter than its estimate."""
    saved_m = (great_circle_m(a, b) * roads.rules.road_factor - real_m for a, b, real_m in roads.real)
    return max(0.0, max(saved_m, default=0.0)) / 1000 + _ROUNDING_KM


class Transport:
    def __init__(self, roads: Roads, now: datetime) -> None:
        self.trucks: Shelf[Truck] = Shelf(sketches.TRUCK_FIELDS)
        self.cargo: Shelf[Cargo] = Shelf(sketches.CARGO_FIELDS)
        self._atlas = Atlas(roads)
        self._fleet = Fleet(self._atlas)
        self._packed_cargo: Records = np.zeros(0, CARGO)
        self._homes = np.zeros(0, np.int32)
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
        columns = [sketches.flattened(self._truck_sketch(truck)) for truck in trucks]
        slots = self.trucks.put(trucks, columns, companies, [truck.available_to.timestamp() for truck in trucks])
        self._fleet.put(slots, trucks, self._now)
        self._homes = grown(self._homes, self.trucks.size)
        self._homes[slots] = [self._atlas.index(home_of(truck)) for truck in trucks]

    def put_cargo(self, cargo: Sequence[Cargo], companies: list[int]) -> None:
        packed = pack_cargo(cargo, self._atlas)
        network = self._atlas.network
        direct_m = [estimate(network, a, b)[0] for a, b in packed[["origin", "destination"]].tolist()]
        columns = [sketches.flattened(self._cargo_sketch(*pair)) for pair in zip(cargo, direct_m, strict=True)]
        slots = self.cargo.put(cargo, columns, companies, [one.pickup_to.timestamp() for one in cargo])
        self._packed_cargo = grown(self._packed_cargo, self.cargo.size)
        self._packed_cargo[slots] = packed

    def remove_truck(self, truck_id: str) -> None:
        if (slot := self.trucks.remove(truck_id)) is not None:
            self._fleet.drop(slot)

    def best(self, want: Want, slot: int, allowed: Allowed, n: int, within: float) -> Contenders:
        """The listings that fit and score at most `within` below the n-th best, and their scores."""
        scan, side = (scores.scan_trucks, "for_shipper") if want is Want.TRUCKS else (scores.scan_cargo, "for_carrier")
        return self._search(want, slot, allowed, n, within, scan, side)

    def suited(self, truck_slot: int, allowed: Allowed, n: int) -> Contenders:
        """The n cargo whose shippers would score this truck highest, and any that tie with them."""
        return self._search(Want.LOADS, truck_slot, allowed, n, 0, scores.scan_suited, "for_shipper")

    def trips(self, want: Want, slot: int, found: Slots) -> list[Trip]:
        cargo = self.cargo.listings
        loads = [cargo[slot]] * len(found) if want is Want.TRUCKS else [cargo[other] for other in found.tolist()]
        return [
            Trip._make((*row[2:-2], local_time(row[-2], load.origin), local_time(row[-1], load.destination)))
            for row, load in zip(self._weigh(want, slot, found).tolist(), loads, strict=True)
        ]

    def nearest_misses(self, want: Want, slot: int, allowed: Allowed, n: int) -> Contenders:
        """The n nearest listings that break exactly one rule, and any as near, with minus their kilometres."""
        ceilings = self._ceilings(want)
        scores.scan_near(self.trucks.table, self.cargo.table, slot, want is Want.TRUCKS, self._scale, ceilings)

        def judge(band: Slots) -> Records:
            nearness, pairs = np.empty(len(band)), _pairs(want, slot, band)
            scores.weigh_misses(self._atlas.network, self._fleet.routes, self._packed_cargo, pairs, nearness)
            return np.where(allowed(band), nearness, -np.inf)

        return contenders(ceilings, judge, n)

    def lanes(self, slots: Slots) -> NDArray[np.float64]:
        """The origin and destination of each cargo, in degrees."""
        ends = self.cargo.table[:6, slots].astype(np.float64).reshape(2, 3, -1)
        lat, lon = np.arctan2(ends[:, 2], np.hypot(ends[:, 0], ends[:, 1])), np.arctan2(ends[:, 1], ends[:, 0])
        lanes: NDArray[np.float64] = np.degrees(np.stack((lat[0], lon[0], lat[1], lon[1]), axis=1))
        return lanes

    def _search(
        self, want: Want, slot: int, allowed: Allowed, n: int, within: float, scan: Callable[..., None], side: str
    ) -> Contenders:
        ceilings = self._ceilings(want)
        scan(self.trucks.table, self.cargo.table, slot, self._scale, ceilings)

        def judge(band: Slots) -> Records:
            return np.where(allowed(band), self._weigh(want, slot, band)[side], -np.inf)

        return contenders(ceilings, judge, n, within)

    def _ceilings(self, want: Want) -> NDArray[np.float32]:
        return np.empty(self.trucks.size if want is Want.TRUCKS else self.cargo.size, np.float32)

    def _weigh(self, want: Want, slot: int, others: Slots) -> Records:
        trips = np.empty(len(others), scores.TRIP)
        tables, pairs = (self.trucks.table, self.cargo.table), _pairs(want, slot, others)
        network, routes = self._atlas.network, self._fleet.routes
        scores.weigh(network, routes, self._packed_cargo, self._homes, tables, pairs, self._scale, trips)
        return trips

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
        return CargoSketch(
            origin=unit_vector(cargo.origin),
            destination=unit_vector(cargo.destination),
            direct_km=direct_m / 1000,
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


def _pairs(want: Want, slot: int, others: Slots) -> Slots:
    """Truck slots above cargo slots."""
    pairs = np.empty((2, len(others)), np.int64)
    pairs[0], pairs[1] = (others, slot) if want is Want.TRUCKS else (slot, others)
    return pairs
