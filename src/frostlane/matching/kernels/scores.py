"""How good a truck and a cargo are for each other, by the route rule. No score is above its ceiling."""

import numpy as np
from numpy.typing import NDArray

from frostlane.cf.kernels.rows import signed
from frostlane.freight.kernels.insertion import Fit, best_insertion, nearest_miss
from frostlane.freight.kernels.layout import UNLIMITED, Network, Record, Records, entry, inlined, inner, record_type
from frostlane.freight.kernels.roads import road, road_to
from frostlane.matching.kernels.ceilings import (
    FOR_SHIPPER,
    NEARNESS,
    OUT,
    STANDING_POINTS_PER_H,
    cargo_appeal,
    fill,
    least_added_km,
    least_detour_km,
    least_standing_h,
    truck_appeal,
)
from frostlane.matching.kernels.fetching import fetch
from frostlane.matching.kernels.sketches import ZERO, Packed, Scale, cargo_at, truck_at

TIGHT_POINTS, TIGHT_S = 20.0, 3600
WAITING_POINTS_PER_H, MOST_WAITING_POINTS = 1.0, 24.0

# What `judge` finds out about the listing in `slot`. A near miss has only its score.
TRIP = record_type(
    f8="fill",
    i8="direct_m extra_m empty_m homeward_m standing_s spare_s pickup_at delivery_at",
    float64="score",
    int64="slot",
)


@inlined
def _timing_points(network: Network, before: Record, cargo: Record, fit: Fit) -> float:
    """Against a truck that only just makes the pickup, and one that would wait so long that it may take other work."""
    arrives_at = before.leaves_at + road(network, before.place, cargo.origin)[1]
    tight = TIGHT_POINTS * max(0.0, 1 - (cargo.pickup_to - min(arrives_at, fit.pickup_at)) / TIGHT_S)
    waiting = min(MOST_WAITING_POINTS, WAITING_POINTS_PER_H * max(0, cargo.pickup_from - arrives_at) / 3600)
    return float(tight + waiting)


@inlined
def _fetch(packed: Packed, finds_trucks: bool, trips: Records) -> None:
    routes = packed.routes
    if finds_trucks:
        for trip in trips:
            fetch(routes.trucks, trip.slot, 1)
            fetch(packed.homes, trip.slot, 1)
        for trip in trips:
            fetch(packed.truck_sketches, trip.slot, 1)
            fetch(routes.stops, routes.trucks[trip.slot].first_stop, 2)
            fetch(routes.rooms, routes.trucks[trip.slot].first_room, 1)
    else:
        for trip in trips:
            fetch(packed.cargo_sketches, trip.slot, 1)
            fetch(packed.cargo, trip.slot, 1)


@inlined
def _weigh(packed: Packed, slot: int, cargo_slot: int, score: int, scale: Scale, trip: Record) -> float:
    network, routes, load = packed.network, packed.routes, packed.cargo[cargo_slot]
    fit = best_insertion(network, routes, slot, load, signed(UNLIMITED), signed(0))
    if not fit.found:
        return float(OUT)
    route, home = routes.trucks[slot], packed.homes[slot]
    stops = routes.stops[route.first_stop :]
    last_booked = stops[route.last - 1]
    truck, cargo = truck_at(packed.truck_sketches.T, slot), cargo_at(packed.cargo_sketches.T, cargo_slot)
    trip.extra_m, trip.empty_m, trip.fill = fit.extra_m, fit.empty_m, fill(truck, cargo)
    trip.pickup_at, trip.delivery_at = fit.pickup_at, fit.delivery_at
    trip.spare_s = load.pickup_to - fit.pickup_at if fit.pickup_at > load.pickup_from else UNLIMITED
    trip.direct_m, trip.homeward_m = road(network, load.origin, load.destination)[0], 0
    if truck.home_km >= ZERO and fit.delivery_after == route.last - 1:
        trip.homeward_m = road(network, last_booked.place, home)[0] - road(network, load.destination, home)[0]
    # The time that the truck is kept beyond its booked work and is not driving: waiting, loading and rests.
    kept_s, driven_m = fit.delivery_at - last_booked.leaves_at, fit.extra_m
    if fit.delivery_after == route.last - 1:
        driven_m -= road_to(network, load.destination, stops[route.last])[0] - last_booked.leg_m
    trip.standing_s = max(0, kept_s - int(driven_m * network.seconds_per_m))

    if score == FOR_SHIPPER:
        detour_km = max((fit.extra_m - trip.direct_m) / 1000, least_detour_km(truck, cargo, scale))
        timing = _timing_points(network, stops[fit.pickup_after], load, fit)
        return float(truck_appeal(truck, cargo, scale) - detour_km - timing)
    added_km = max((fit.extra_m - trip.homeward_m) / 1000, least_added_km(truck, cargo, scale))
    standing_h = max(trip.standing_s / 3600, least_standing_h(truck, cargo, scale))
    return float(cargo_appeal(truck, cargo) - added_km - STANDING_POINTS_PER_H * standing_h)


@inlined
def _nearness(packed: Packed, slot: int, cargo_slot: int) -> float:
    """Minus the kilometres from the truck to the pickup, if the pair breaks exactly one rule."""
    routes, load = packed.routes, packed.cargo[cargo_slot]
    faults = nearest_miss(packed.network, routes, slot, load).faults
    start = routes.stops[routes.trucks[slot].first_stop].place
    just_one = faults != 0 and faults & (faults - 1) == 0
    return -road(packed.network, start, load.origin)[0] / 1000 if just_one else float(OUT)


@inner
def judge(packed: Packed, slot: int, finds_trucks: bool, score: int, scale: Scale, trips: Records) -> None:
    """Fill in each `TRIP` from its slot and the asker's. The score is `OUT` where the rule refuses the pair."""
    _fetch(packed, finds_trucks, trips)
    for trip in trips:
        truck, cargo = (trip.slot, slot) if finds_trucks else (slot, trip.slot)
        trip.score = (
            _nearness(packed, truck, cargo) if score == NEARNESS else _weigh(packed, truck, cargo, score, scale, trip)
        )


@entry
def road_km(network: Network, ends: NDArray[np.int64], km: NDArray[np.float64]) -> None:
    for k in range(len(km)):
        km[k] = road(network, ends[0, k], ends[1, k])[0] / 1000
