"""The route rule for one cargo and one truck, in plain values.

The kernels decide. This module packs their input and gives their answer as values.
"""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from frostlane.errors import InputError
from frostlane.freight import faults
from frostlane.freight.kernels import layout
from frostlane.freight.kernels.insertion import Fit, Miss, best_insertion, nearest_miss
from frostlane.freight.kernels.upkeep import insert_stops
from frostlane.freight.listings import Cargo, Stop, Truck
from frostlane.freight.packing import Atlas, Fleet, check_stops, name_of, pack_cargo
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Violation
from frostlane.freight.schedules import Schedule, place_of
from frostlane.freight.timing import Timing, local_time
from frostlane.text import Text

FAULT_CODES = {
    layout.TEMPERATURE: "temperature",
    layout.WEIGHT: "weight",
    layout.VOLUME: "volume",
    layout.PALLETS: "pallets",
    layout.TIME: "time",
    layout.GOODS: "goods",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Insertion:
    stops: tuple[Stop, ...]
    """All the truck's stops, the two new ones among them."""
    compartment: int
    extra_m: int
    empty_m: int
    """Driven with nothing aboard to reach the pickup."""
    pickup_at: datetime
    delivery_at: datetime
    schedule: Schedule


@dataclass(frozen=True, slots=True)
class Refusal:
    violations: tuple[Violation, ...]
    """The worst of each rule that is broken."""

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(violation.code for violation in self.violations)


def insert(cargo: Cargo, truck: Truck, roads: Roads, now: datetime) -> Insertion | Refusal:
    """The placement of a cargo among a truck's stops that adds the least distance, or why there is none."""
    return insert_each([(cargo, truck)], roads, now)[0]


def insert_each(pairs: Sequence[tuple[Cargo, Truck]], roads: Roads, now: datetime) -> list[Insertion | Refusal]:
    """`insert` for several pairs, each on its own. Packing them together is quicker."""
    return [_verdict(cargo, *placed) for (cargo, _), placed in zip(pairs, _place(pairs, roads, now), strict=True)]


def force(cargo: Cargo, truck: Truck, roads: Roads, now: datetime) -> tuple[Stop, ...]:
    """The truck's stops with the cargo at its best placement or, where it has none, at the one nearest to fitting."""
    return _place([(cargo, truck)], roads, now)[0][1].truck.stops


def schedule(truck: Truck, roads: Roads, now: datetime) -> Schedule:
    """The times and loads of a truck's stops as they stand, with every rule that they break."""
    fleet = Fleet(Atlas(roads))
    fleet.put([0], [truck], now)
    return Timing(truck, fleet, 0).schedule(None)


def extend(truck: Truck, stops: Sequence[Stop], roads: Roads, now: datetime) -> Schedule:
    """The same for a truck's booked stops with others among them. Only what the others break counts as broken."""
    booked = {stop.cargo.id for stop in truck.stops}
    kept = [row for row, stop in enumerate(stops) if stop.cargo.id in booked]
    if [_identity(stops[row]) for row in kept] != [_identity(stop) for stop in truck.stops]:
        raise InputError(Text("The booked stops of truck %(truck)s must stay as they are.", truck=name_of(truck)))
    loaded = replace(truck, stops=tuple(stops))
    check_stops(loaded)
    fleet = Fleet(Atlas(roads))
    fleet.put([0], [truck], now, spare_rows=len(stops) - len(kept))
    pickups = [row for row, stop in enumerate(stops) if stop.action == "pickup" and stop.cargo.id not in booked]
    deliveries = {stop.cargo.id: row for row, stop in enumerate(stops)}
    packed = pack_cargo([stops[row].cargo for row in pickups], fleet.atlas)
    for index, pickup in enumerate(pickups):
        delivery = deliveries[stops[pickup].cargo.id]
        placement = stops[pickup].compartment, bisect.bisect(kept, pickup), bisect.bisect(kept, delivery)
        insert_stops(fleet.atlas.network, fleet.routes, 0, packed, index, placement)
        kept = sorted([*kept, pickup, delivery])
    timed = Timing(loaded, fleet, 0).schedule({stops[row].cargo.id for row in pickups})
    fixed = int(fleet.routes.trucks[0]["fixed"])
    if pickups and pickups[0] < fixed:
        return replace(timed, violations=(faults.under_way(place_of(truck.stops[fixed - 1])), *timed.violations))
    return timed


def with_cargo(stops: tuple[Stop, ...], cargo: Cargo, at: Fit | Miss) -> tuple[Stop, ...]:
    """A truck's stops with a cargo where a kernel placed it."""
    return (
        *stops[: at.pickup_after],
        Stop(cargo, "pickup", at.compartment),
        *stops[at.pickup_after : at.delivery_after],
        Stop(cargo, "delivery", at.compartment),
        *stops[at.delivery_after :],
    )


def _place(pairs: Sequence[tuple[Cargo, Truck]], roads: Roads, now: datetime) -> list[tuple[Fit | Miss, Timing]]:
    """Where each cargo goes, and its truck with it there."""
    fleet = Fleet(Atlas(roads))
    fleet.put(range(len(pairs)), [truck for _, truck in pairs], now, spare_rows=2)
    packed = pack_cargo([cargo for cargo, _ in pairs], fleet.atlas)
    network, routes, placed = fleet.atlas.network, fleet.routes, []
    for slot, (cargo, truck) in enumerate(pairs):
        if any(stop.cargo.id == cargo.id for stop in truck.stops):
            raise InputError(Text("Cargo %(cargo)s is on this truck already.", cargo=cargo.id))
        fit = best_insertion(network, routes, slot, packed[slot], layout.UNLIMITED, 0)
        at = fit if fit.found else nearest_miss(network, routes, slot, packed[slot])
        insert_stops(network, routes, slot, packed, slot, (at.compartment, at.pickup_after, at.delivery_after))
        placed.append((at, Timing(replace(truck, stops=with_cargo(truck.stops, cargo, at)), fleet, slot)))
    return placed


def _verdict(cargo: Cargo, fit: Fit | Miss, timing: Timing) -> Insertion | Refusal:
    if isinstance(fit, Miss):
        return _refusal(fit, timing.violations({cargo.id}))
    return Insertion(
        stops=timing.truck.stops,
        compartment=fit.compartment,
        extra_m=fit.extra_m,
        empty_m=fit.empty_m,
        pickup_at=local_time(fit.pickup_at, cargo.origin),
        delivery_at=local_time(fit.delivery_at, cargo.destination),
        schedule=timing.schedule({cargo.id}),
    )


def _refusal(miss: Miss, found: list[Violation]) -> Refusal:
    worst: dict[str, Violation] = {}
    for violation in sorted(found, key=lambda violation: -violation.amount):
        worst.setdefault(violation.code, violation)
    # No stop is late if the new one seems a short cut past a real distance, which the rule does not trust.
    worst.setdefault("time", faults.late_route(miss.late_s))
    return Refusal(tuple(worst[code] for bit, code in FAULT_CODES.items() if miss.faults & bit))


def _identity(stop: Stop) -> tuple[str, str, int]:
    return stop.cargo.id, stop.action, stop.compartment
