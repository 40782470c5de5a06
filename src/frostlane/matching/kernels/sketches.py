"""Trucks and cargo reduced to a few 32-bit figures, so that many can be scanned at once with vector instructions.

A table has one row for each field and one column for each listing. Positions are unit vectors, and times are hours from
the board's epoch. A sketch can rule a pair out and can put a ceiling on its score; only the route rule lets it in.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frostlane.freight.kernels.layout import Network, Records, Routes, inlined

type Table = NDArray[np.float32]
type Single = Any
type Vector = tuple[Single, ...]
"""A point, or a box as its lowest corner followed by its highest."""

# Typed constants, since a bare literal would widen a whole loop to 64 bits.
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
# More than a 32-bit time can be off by, two centuries from the epoch.
_SLACK_H = np.float32(0.25)
_FARTHEST_KM = np.float32(1e9)


class TruckSketch(NamedTuple):
    start: Vector
    end: Vector
    """Where its booked route ends."""
    home: Vector
    route_km: Single
    home_km: Single
    """From the end of its route to where it wishes to go, or negative if it has no such wish."""
    free_from_h: Single
    free_to_h: Single
    min_c: Single
    max_c: Single
    payload_kg: Single
    volume_l: Single
    pallets: Single
    booked_share: Single
    per_km_fen: Single
    rests_per_h: Single
    """Daily rests for each hour of driving."""
    rest_h: Single


class CargoSketch(NamedTuple):
    origin: Vector
    destination: Vector
    direct_km: Single
    line_km: Single
    """From its origin straight to its destination, as `line_km` measures it."""
    pickup_from_h: Single
    pickup_to_h: Single
    min_c: Single
    max_c: Single
    weight_kg: Single
    volume_l: Single
    pallets: Single
    revenue_fen: Single
    budget_per_km_fen: Single
    deliver_by_h: Single


class Scale(NamedTuple):
    """How a straight line bounds a road, and what time it is."""

    km_per_unit: Single
    shortcut_km: Single
    """The most by which roads can be shorter than their estimates: the operator's real ones, and rounding."""
    hours_per_km: Single
    now_h: Single


class Packed(NamedTuple):
    """All that the rule and the scores read, by slot."""

    network: Network
    routes: Routes
    homes: NDArray[np.int32]
    cargo: Records
    truck_sketches: NDArray[np.float32]
    cargo_sketches: NDArray[np.float32]


NO_TRUCK = TruckSketch._make([(0, 0, 0)] * 3 + [0] * 13)
NO_CARGO = CargoSketch._make([(0, 0, 0)] * 2 + [0] * 12)


def flattened(sketch: TruckSketch | CargoSketch) -> tuple[float, ...]:
    if isinstance(sketch, TruckSketch):
        return *sketch.start, *sketch.end, *sketch.home, *sketch[3:]
    return *sketch.origin, *sketch.destination, *sketch[2:]


# The compiler drops the loads of fields that a loop does not use.
@inlined
def truck_at(t: Table, i: int) -> TruckSketch:
    start, end, home = (t[0, i], t[1, i], t[2, i]), (t[3, i], t[4, i], t[5, i]), (t[6, i], t[7, i], t[8, i])
    return TruckSketch(
        start, end, home, t[9, i], t[10, i], t[11, i], t[12, i], t[13, i], t[14, i],
        t[15, i], t[16, i], t[17, i], t[18, i], t[19, i], t[20, i], t[21, i],
    )  # fmt: skip


@inlined
def cargo_at(t: Table, i: int) -> CargoSketch:
    origin, destination = (t[0, i], t[1, i], t[2, i]), (t[3, i], t[4, i], t[5, i])
    return CargoSketch(
        origin, destination, t[6, i], t[7, i], t[8, i], t[9, i], t[10, i],
        t[11, i], t[12, i], t[13, i], t[14, i], t[15, i], t[16, i], t[17, i],
    )  # fmt: skip


@inlined
def best_truck_at(lows: Table, highs: Table, i: int) -> TruckSketch:
    """A truck that suits any shipper at least as well as each one within these ranges. Its places are boxes."""
    low, high = truck_at(lows, i), truck_at(highs, i)
    # So far from home that any cargo takes it that way, wherever its home is.
    home_km = _FARTHEST_KM if high.home_km >= ZERO else high.home_km
    return TruckSketch(
        start=low.start + high.start, end=low.end + high.end, home=low.start,
        route_km=high.route_km, home_km=home_km,
        free_from_h=low.free_from_h, free_to_h=high.free_to_h, min_c=low.min_c, max_c=high.max_c,
        payload_kg=high.payload_kg, volume_l=high.volume_l, pallets=high.pallets, booked_share=ONE,
        per_km_fen=low.per_km_fen, rests_per_h=low.rests_per_h, rest_h=low.rest_h,
    )  # fmt: skip


@inlined
def best_cargo_at(lows: Table, highs: Table, i: int) -> CargoSketch:
    """A cargo that fits any truck as easily as each one within these ranges, and pays as well. Its places are boxes."""
    low, high = cargo_at(lows, i), cargo_at(highs, i)
    return CargoSketch(
        origin=low.origin + high.origin, destination=low.destination + high.destination,
        direct_km=high.direct_km, line_km=low.line_km, pickup_from_h=low.pickup_from_h, pickup_to_h=high.pickup_to_h,
        min_c=low.min_c, max_c=high.max_c, weight_kg=low.weight_kg, volume_l=low.volume_l, pallets=low.pallets,
        revenue_fen=high.revenue_fen, budget_per_km_fen=high.budget_per_km_fen, deliver_by_h=high.deliver_by_h,
    )  # fmt: skip


@inlined
def line_km(a: Vector, b: Vector, scale: Scale) -> Single:
    """Never more than the estimated road, since a chord is shorter than its arc. To a box, it is the least."""
    if len(a) == len(b) == 3:
        x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    else:
        x, y = max(a[0] - b[-3], b[0] - a[-3], ZERO), max(a[1] - b[-2], b[1] - a[-2], ZERO)
        z = max(a[2] - b[-1], b[2] - a[-1], ZERO)
    return math.sqrt(x * x + y * y + z * z) * scale.km_per_unit


@inlined
def _least_hours(truck: TruckSketch, km: Single, scale: Scale) -> Single:
    driving_h = max(ZERO, (km - scale.shortcut_km) * scale.hours_per_km)
    return driving_h + truck.rest_h * np.floor(driving_h * truck.rests_per_h)


@inlined
def earliest_hours(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> tuple[Single, Single]:
    """Before when the truck cannot be at the pickup, and at the delivery."""
    arrives_h = truck.free_from_h + _least_hours(truck, line_km(truck.start, cargo.origin, scale), scale) - _SLACK_H
    loads_h = max(arrives_h, cargo.pickup_from_h - _SLACK_H)
    return arrives_h, loads_h + _least_hours(truck, cargo.line_km, scale)


@inlined
def certain_faults(truck: TruckSketch, cargo: CargoSketch, scale: Scale) -> Single:
    """How many rules the pair breaks wherever the cargo is placed. An expired listing counts two."""
    arrives_h, delivers_h = earliest_hours(truck, cargo, scale)
    late = (arrives_h > cargo.pickup_to_h) | (delivers_h > min(cargo.deliver_by_h, truck.free_to_h))
    gone = (truck.free_to_h + _SLACK_H < scale.now_h) | (cargo.pickup_to_h + _SLACK_H < scale.now_h)
    return (
        (ONE if (truck.min_c > cargo.max_c) | (cargo.min_c > truck.max_c) else ZERO)
        + (ONE if cargo.weight_kg > truck.payload_kg else ZERO)
        + (ONE if cargo.volume_l > truck.volume_l else ZERO)
        + (ONE if cargo.pallets > truck.pallets else ZERO)
        + (ONE if late else ZERO)
        + (ONE + ONE if gone else ZERO)
    )
