"""How good a truck and a cargo are for each other, in points. One point is worth one kilometre driven empty.

Each side has its own score. `scan_*` puts a ceiling on it for a whole board from the sketches alone, and `weigh`
asks the route rule about a few pairs and gives their true scores, which are never above their ceilings.
"""

import numpy as np
from numpy.typing import NDArray

from frostlane.freight.kernels.insertion import Fit, best_insertion, nearest_miss
from frostlane.freight.kernels.layout import UNLIMITED, Network, Record, Records, Routes, entry, inlined
from frostlane.freight.kernels.roads import road, road_to
from frostlane.matching.kernels.sketches import (
    HALF,
    ONE,
    ZERO,
    CargoSketch,
    Scale,
    Single,
    Table,
    TruckSketch,
    cargo_at,
    certain_faults,
    earliest_hours,
    line_km,
    truck_at,
)

FILL_POINTS = np.float32(40)
WAY_HOME_POINTS = np.float32(40)
PRICE_POINTS = np.float32(400)
TIGHT_POINTS, TIGHT_S = 20.0, 3600
WAITING_POINTS_PER_H, MOST_WAITING_POINTS = 1.0, 24.0
STANDING_POINTS_PER_H = np.float32(4)
OUT = np.float32(-np.inf)

# What `weigh` finds out about a pair.
TRIP = np.dtype(
    [(name, "f8") for name in ("for_shipper", "for_carrier", "fill")]
    + [
        (name, "i8")
        for name in (
            "direct_m",
            "extra_m",
            "empty_m",
            "homeward_m",
            "standing_s",
            "spare_s",
            "pickup_at",
            "delivery_at",
        )
    ]
)


@inlined
def _fill(truck: TruckSketch, cargo: CargoSketch) -> Single:
    return max(cargo.weight_kg / truck.payload_kg, cargo.volume_l / truck.volume_l, cargo.pallets / truck.pallets)


@inlined
def _fill_points(truck: TruckSketch, cargo: CargoSketch) -> Single:
    return FILL_POINTS * min(ONE, truck.booked_share + _fill(truck, cargo))


@inlined
def _truck_appeal(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """What a shipper likes about a truck wherever it is: it fits snugly, is cheap, and wants to go that way."""
    saved_km = cargo.direct_km * (ONE - truck.per_km_fen * (ONE / cargo.budget_per_km_fen))
    # A kilometre's worth of money is a point at first, and ever less, so that no rate alone buys the first place.
    price = PRICE_POINTS * saved_km / (PRICE_POINTS + abs(saved_km))
    progress = (truck.home_km - line_km(cargo.destination, truck.home, scale)) * (ONE / max(cargo.direct_km, ONE))
    way_home = WAY_HOME_POINTS * max(-ONE, min(ONE, progress))
    return _fill_points(truck, cargo) + price + (way_home if truck.home_km >= ZERO else ZERO)


@inlined
def _least_detour_km(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """At least how far the cargo takes the truck out of its way. For an empty one, the straight line to the pickup."""
    to_pickup, pickup_to_end = line_km(truck.start, cargo.origin, scale), line_km(cargo.origin, truck.end, scale)
    off_route = (to_pickup + pickup_to_end - truck.route_km) * HALF
    # The booked route ends after both new stops, between them, or before both.
    after = to_pickup + line_km(cargo.destination, truck.end, scale) - truck.route_km
    beyond_direct = min(after, after + pickup_to_end - cargo.direct_km, pickup_to_end)
    return max(ZERO, max(off_route, beyond_direct) - scale.shortcut_km)


@inlined
def _cargo_appeal(truck: TruckSketch, cargo: CargoSketch) -> Single:
    """What a cargo pays, as the kilometres that the truck can drive for it."""
    return cargo.revenue_fen * (ONE / truck.per_km_fen) + _fill_points(truck, cargo)


@inlined
def _least_added_km(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """No route from the truck's start through both stops, and on to its home, is shorter than straight lines."""
    through = line_km(truck.start, cargo.origin, scale) + line_km(cargo.origin, cargo.destination, scale)
    onward = line_km(cargo.destination, truck.home, scale) - truck.home_km
    return max(ZERO, through + (onward if truck.home_km >= ZERO else ZERO) - truck.route_km - scale.shortcut_km)


@inlined
def _least_standing_h(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """At least how long an empty truck waits and rests for the cargo. One with bookings may do so for those anyhow."""
    kept_h = earliest_hours(truck, cargo, scale)[1] - max(truck.free_from_h, scale.now_h)
    driving_h = (line_km(truck.start, cargo.origin, scale) + cargo.direct_km) * scale.hours_per_km
    return max(ZERO, kept_h - driving_h) if truck.booked_share == ZERO else ZERO


@inlined
def _shippers_ceiling(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    ceiling = _truck_appeal(truck, cargo, scale) - _least_detour_km(truck, cargo, scale)
    return ceiling if certain_faults(truck, cargo, scale) == ZERO else OUT


@entry
def scan_trucks(trucks: Table, all_cargo: Table, slot: int, scale: Scale, ceilings: NDArray[np.float32]) -> None:
    cargo = cargo_at(all_cargo, slot)
    for i in range(len(ceilings)):
        ceilings[i] = _shippers_ceiling(truck_at(trucks, i), cargo, scale)


@entry
def scan_suited(trucks: Table, all_cargo: Table, slot: int, scale: Scale, ceilings: NDArray[np.float32]) -> None:
    """One truck, as the shipper of each cargo sees it."""
    truck = truck_at(trucks, slot)
    for i in range(len(ceilings)):
        ceilings[i] = _shippers_ceiling(truck, cargo_at(all_cargo, i), scale)


@entry
def scan_cargo(trucks: Table, all_cargo: Table, slot: int, scale: Scale, ceilings: NDArray[np.float32]) -> None:
    truck = truck_at(trucks, slot)
    for i in range(len(ceilings)):
        cargo = cargo_at(all_cargo, i)
        standing = STANDING_POINTS_PER_H * _least_standing_h(truck, cargo, scale)
        ceiling = _cargo_appeal(truck, cargo) - _least_added_km(truck, cargo, scale) - standing
        ceilings[i] = ceiling if certain_faults(truck, cargo, scale) == ZERO else OUT


@inlined
def _nearness(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    ceiling = scale.shortcut_km - line_km(truck.start, cargo.origin, scale)
    return ceiling if certain_faults(truck, cargo, scale) <= ONE else OUT


@entry
def scan_near(
    trucks: Table, all_cargo: Table, slot: int, for_cargo: bool, scale: Scale, ceilings: NDArray[np.float32]
) -> None:
    """Minus the least distance of each listing that may break just one rule."""
    if for_cargo:
        cargo = cargo_at(all_cargo, slot)
        for i in range(len(ceilings)):
            ceilings[i] = _nearness(truck_at(trucks, i), cargo, scale)
    else:
        truck = truck_at(trucks, slot)
        for i in range(len(ceilings)):
            ceilings[i] = _nearness(truck, cargo_at(all_cargo, i), scale)


@inlined
def _timing_points(network: Network, before: Record, cargo: Record, fit: Fit) -> float:
    """Against a truck that only just makes the pickup, and one that would wait so long that it may take other work."""
    arrives_at = before.leaves_at + road(network, before.place, cargo.origin)[1]
    tight = TIGHT_POINTS * max(0.0, 1 - (cargo.pickup_to - min(arrives_at, fit.pickup_at)) / TIGHT_S)
    waiting = min(MOST_WAITING_POINTS, WAITING_POINTS_PER_H * max(0, cargo.pickup_from - arrives_at) / 3600)
    return float(tight + waiting)


@inlined
def _fetch(routes: Routes, packed_cargo: Records, tables: tuple[Table, Table], pairs: Records, trips: Records) -> None:
    """Read each pair's memory, for no result. In a loop this short, the cache misses overlap."""
    for k in range(len(trips)):
        route, packed = routes.trucks[pairs[0, k]], packed_cargo[pairs[1, k]]
        stops, room = routes.stops[route.first_stop :], routes.rooms[route.first_room]
        trips[k].extra_m = stops[0].leaves_at + stops[1].latest + stops[1].place + route.rest_s + room.traits
        trips[k].empty_m = packed.pickup_from + packed.shuns
    for side in range(2):
        for field in tables[side]:
            for k in range(len(trips)):
                trips[k].fill += field[pairs[side, k]]


@entry
def weigh(
    network: Network,
    routes: Routes,
    packed_cargo: Records,
    homes: NDArray[np.int32],
    tables: tuple[Table, Table],
    pairs: NDArray[np.int64],
    scale: Scale,
    trips: Records,
) -> None:
    """Fill in a `TRIP` for each (truck slot, cargo slot). Both scores are `OUT` where the rule refuses the pair."""
    _fetch(routes, packed_cargo, tables, pairs, trips)
    for k in range(len(trips)):
        slot, trip, packed = pairs[0, k], trips[k], packed_cargo[pairs[1, k]]
        fit = best_insertion(network, routes, slot, packed, UNLIMITED, 0)
        if not fit.found:
            trip.for_shipper = trip.for_carrier = OUT
            continue
        route = routes.trucks[slot]
        stops = routes.stops[route.first_stop :]
        last_booked = stops[route.last - 1]
        truck, cargo = truck_at(tables[0], slot), cargo_at(tables[1], pairs[1, k])
        trip.extra_m, trip.empty_m, trip.fill = fit.extra_m, fit.empty_m, _fill(truck, cargo)
        trip.pickup_at, trip.delivery_at = fit.pickup_at, fit.delivery_at
        trip.spare_s = packed.pickup_to - fit.pickup_at if fit.pickup_at > packed.pickup_from else UNLIMITED
        trip.direct_m, trip.homeward_m = road(network, packed.origin, packed.destination)[0], 0
        if truck.home_km >= ZERO and fit.delivery_after == route.last - 1:
            still_to_go_m = road(network, packed.destination, homes[slot])[0]
            trip.homeward_m = road(network, last_booked.place, homes[slot])[0] - still_to_go_m
        # The time that the truck is kept beyond its booked work and is not driving: waiting, loading and rests.
        kept_s, driven_m = fit.delivery_at - last_booked.leaves_at, fit.extra_m
        if fit.delivery_after == route.last - 1:
            driven_m -= road_to(network, packed.destination, stops[route.last])[0] - last_booked.leg_m
        trip.standing_s = max(0, kept_s - int(driven_m * network.seconds_per_m))

        detour_km = max((fit.extra_m - trip.direct_m) / 1000, _least_detour_km(truck, cargo, scale))
        timing = _timing_points(network, stops[fit.pickup_after], packed, fit)
        trip.for_shipper = _truck_appeal(truck, cargo, scale) - detour_km - timing
        added_km = max((fit.extra_m - trip.homeward_m) / 1000, _least_added_km(truck, cargo, scale))
        standing_h = max(trip.standing_s / 3600, _least_standing_h(truck, cargo, scale))
        trip.for_carrier = _cargo_appeal(truck, cargo) - added_km - STANDING_POINTS_PER_H * standing_h


@entry
def weigh_misses(
    network: Network, routes: Routes, packed_cargo: Records, pairs: NDArray[np.int64], nearness: NDArray[np.float64]
) -> None:
    """Minus the kilometres from the truck to the pickup, for each pair that breaks exactly one rule."""
    for k in range(len(nearness)):
        slot, packed = pairs[0, k], packed_cargo[pairs[1, k]]
        faults = nearest_miss(network, routes, slot, packed).faults
        start = routes.stops[routes.trucks[slot].first_stop].place
        just_one = faults != 0 and faults & (faults - 1) == 0
        nearness[k] = -road(network, start, packed.origin)[0] / 1000 if just_one else OUT


@entry
def road_km(network: Network, ends: NDArray[np.int64], km: NDArray[np.float64]) -> None:
    for k in range(len(km)):
        km[k] = road(network, ends[0, k], ends[1, k])[0] / 1000
