"""The parts of a score that sketches give, and the ceilings that they put on it: for a listing, or a whole block.

A score is in points, and one point is worth one kilometre driven empty.
"""

import numpy as np
from numpy.typing import NDArray

from frostlane.freight.kernels.layout import inlined, inner
from frostlane.matching.kernels.sketches import (
    HALF,
    ONE,
    ZERO,
    CargoSketch,
    Packed,
    Scale,
    Single,
    Table,
    TruckSketch,
    best_cargo_at,
    best_truck_at,
    cargo_at,
    certain_faults,
    earliest_hours,
    line_km,
    truck_at,
)

FOR_SHIPPER, FOR_CARRIER, NEARNESS = range(3)

FILL_POINTS = np.float32(40)
WAY_HOME_POINTS = np.float32(40)
PRICE_POINTS = np.float32(400)
STANDING_POINTS_PER_H = np.float32(4)
_MOST_APPEAL = FILL_POINTS + WAY_HOME_POINTS + PRICE_POINTS
OUT = np.float32(-np.inf)


@inlined
def fill(truck: TruckSketch, cargo: CargoSketch) -> Single:
    return max(cargo.weight_kg / truck.payload_kg, cargo.volume_l / truck.volume_l, cargo.pallets / truck.pallets)


@inlined
def _fill_points(truck: TruckSketch, cargo: CargoSketch) -> Single:
    return FILL_POINTS * min(ONE, truck.booked_share + fill(truck, cargo))


@inlined
def truck_appeal(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """What a shipper likes about a truck wherever it is: it fits snugly, is cheap, and wants to go that way."""
    saved_km = cargo.direct_km * (ONE - truck.per_km_fen * (ONE / cargo.budget_per_km_fen))
    # A kilometre's worth of money is a point at first, and ever less, so that no rate alone buys the first place.
    price = PRICE_POINTS * saved_km / (PRICE_POINTS + abs(saved_km))
    progress = (truck.home_km - line_km(cargo.destination, truck.home, scale)) * (ONE / max(cargo.direct_km, ONE))
    way_home = WAY_HOME_POINTS * max(-ONE, min(ONE, progress))
    return _fill_points(truck, cargo) + price + (way_home if truck.home_km >= ZERO else ZERO)


@inlined
def least_detour_km(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """At least how far the cargo takes the truck out of its way. For an empty one, the straight line to the pickup."""
    to_pickup, pickup_to_end = line_km(truck.start, cargo.origin, scale), line_km(cargo.origin, truck.end, scale)
    off_route = (to_pickup + pickup_to_end - truck.route_km) * HALF
    # The booked route ends after both new stops, between them, or before both.
    after = to_pickup + line_km(cargo.destination, truck.end, scale) - truck.route_km
    beyond_direct = min(after, after + pickup_to_end - cargo.direct_km, pickup_to_end)
    return max(ZERO, max(off_route, beyond_direct) - scale.shortcut_km)


@inlined
def cargo_appeal(truck: TruckSketch, cargo: CargoSketch) -> Single:
    """What a cargo pays, as the kilometres that the truck can drive for it."""
    return cargo.revenue_fen * (ONE / truck.per_km_fen) + _fill_points(truck, cargo)


@inlined
def least_added_km(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """No route from the truck's start through both stops, and on to its home, is shorter than straight lines."""
    through = line_km(truck.start, cargo.origin, scale) + cargo.line_km
    onward = line_km(cargo.destination, truck.home, scale) - truck.home_km
    return max(ZERO, through + (onward if truck.home_km >= ZERO else ZERO) - truck.route_km - scale.shortcut_km)


@inlined
def least_standing_h(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """At least how long an empty truck waits and rests for the cargo. One with bookings may do so for those anyhow."""
    kept_h = earliest_hours(truck, cargo, scale)[1] - max(truck.free_from_h, scale.now_h)
    driving_h = (line_km(truck.start, cargo.origin, scale) + cargo.direct_km) * scale.hours_per_km
    return max(ZERO, kept_h - driving_h) if truck.booked_share == ZERO else ZERO


@inlined
def _shippers_ceiling(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    ceiling = truck_appeal(truck, cargo, scale) - least_detour_km(truck, cargo, scale)
    return ceiling if certain_faults(truck, cargo, scale) == ZERO else OUT


@inlined
def _carriers_ceiling(truck: TruckSketch, cargo: CargoSketch, scale: Scale, other_points: Single) -> Single:
    ceiling = cargo_appeal(truck, cargo) - least_added_km(truck, cargo, scale) + other_points
    return ceiling if certain_faults(truck, cargo, scale) == ZERO else OUT


@inlined
def _nearness(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """Minus the least distance, if the pair may break just one rule."""
    ceiling = scale.shortcut_km - line_km(truck.start, cargo.origin, scale)
    return ceiling if certain_faults(truck, cargo, scale) <= ONE else OUT


# Each case has a loop of its own, or the compiler would not use vector instructions.
@inner
def of_listings(
    packed: Packed, slot: int, finds_trucks: bool, score: int, table: Table, scale: Scale, out: NDArray[np.float32]
) -> None:
    if finds_trucks:
        cargo = cargo_at(packed.cargo_sketches.T, slot)
        if score == FOR_SHIPPER:
            for i in range(len(out)):
                out[i] = _shippers_ceiling(truck_at(table, i), cargo, scale)
        else:
            for i in range(len(out)):
                out[i] = _nearness(truck_at(table, i), cargo, scale)
        return
    truck = truck_at(packed.truck_sketches.T, slot)
    if score == FOR_CARRIER:
        for i in range(len(out)):
            standing = STANDING_POINTS_PER_H * least_standing_h(truck, cargo_at(table, i), scale)
            out[i] = _carriers_ceiling(truck, cargo_at(table, i), scale, -standing)
    elif score == FOR_SHIPPER:
        for i in range(len(out)):
            out[i] = _shippers_ceiling(truck, cargo_at(table, i), scale)
    else:
        for i in range(len(out)):
            out[i] = _nearness(truck, cargo_at(table, i), scale)


@inner
def of_blocks(
    packed: Packed,
    slot: int,
    finds_trucks: bool,
    score: int,
    lows: Table,
    highs: Table,
    scale: Scale,
    out: NDArray[np.float32],
) -> None:
    """The ceiling of the best listing that each block's ranges allow, and a point more for rounding."""
    if finds_trucks:
        cargo = cargo_at(packed.cargo_sketches.T, slot)
        if score == FOR_SHIPPER:
            for i in range(len(out)):
                out[i] = _shippers_ceiling(best_truck_at(lows, highs, i), cargo, scale) + ONE
        else:
            for i in range(len(out)):
                out[i] = _nearness(best_truck_at(lows, highs, i), cargo, scale) + ONE
        return
    truck = truck_at(packed.truck_sketches.T, slot)
    # The cargo that fits most easily is not the one that fills the truck best, or that lies on its way home.
    if score == FOR_CARRIER:
        for i in range(len(out)):
            out[i] = _carriers_ceiling(truck, best_cargo_at(lows, highs, i), scale, FILL_POINTS) + ONE
    elif score == FOR_SHIPPER:
        for i in range(len(out)):
            best = best_cargo_at(lows, highs, i)
            out[i] = _shippers_ceiling(truck, best, scale) - truck_appeal(truck, best, scale) + _MOST_APPEAL + ONE
    else:
        for i in range(len(out)):
            out[i] = _nearness(truck, best_cargo_at(lows, highs, i), scale) + ONE
