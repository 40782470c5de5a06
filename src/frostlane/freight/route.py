"""The route rule for one cargo and one truck, in plain values.

The kernels decide. This module packs their input and puts their answer into words.
"""

import bisect
import functools
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from frostlane.errors import InputError
from frostlane.freight import cautions, faults
from frostlane.freight.kernels import layout
from frostlane.freight.kernels.insertion import Fit, Miss, best_insertion, nearest_miss
from frostlane.freight.kernels.upkeep import insert_stops
from frostlane.freight.listings import Cargo, Compartment, Place, Stop, TempRange, Truck
from frostlane.freight.packing import Atlas, Fleet, check_stops, home_of, name_of, pack_cargo, seconds
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Violation
from frostlane.freight.schedules import Load, Schedule, Visit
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
    fit, loaded, fleet = _place(cargo, truck, roads, now)
    if isinstance(fit, Miss):
        return _refusal(fit, _violations(loaded, fleet, _visits(loaded, fleet), {cargo.id}))
    return Insertion(
        stops=loaded.stops,
        compartment=fit.compartment,
        extra_m=fit.extra_m,
        empty_m=fit.empty_m,
        pickup_at=local_time(fit.pickup_at, cargo.origin),
        delivery_at=local_time(fit.delivery_at, cargo.destination),
        schedule=_schedule(loaded, fleet, {cargo.id}),
    )


def force(cargo: Cargo, truck: Truck, roads: Roads, now: datetime) -> tuple[Stop, ...]:
    """The truck's stops with the cargo at its best placement or, where it has none, at the one nearest to fitting."""
    return _place(cargo, truck, roads, now)[1].stops


def schedule(truck: Truck, roads: Roads, now: datetime) -> Schedule:
    """The times and loads of a truck's stops as they stand, with every rule that they break."""
    fleet = Fleet(Atlas(roads))
    fleet.put([0], [truck], now)
    return _schedule(truck, fleet, None)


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
    timed = _schedule(loaded, fleet, {stops[row].cargo.id for row in pickups})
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


def loads_after(truck: Truck) -> list[tuple[Load, ...]]:
    """What each compartment holds at the start, and then on leaving each stop."""
    held: list[dict[str, Cargo]] = [{} for _ in truck.compartments]
    loads = [_load(compartment, []) for compartment in truck.compartments]
    legs = [tuple(loads)]
    for stop in truck.stops:
        if stop.action == "pickup":
            held[stop.compartment][stop.cargo.id] = stop.cargo
        else:
            del held[stop.compartment][stop.cargo.id]
        loads[stop.compartment] = _load(truck.compartments[stop.compartment], list(held[stop.compartment].values()))
        legs.append(tuple(loads))
    return legs


def local_time(unix_s: int, place: Place) -> datetime:
    """Not by `fromtimestamp`, which on Windows fails for far dates."""
    zone, epoch = _clock_in(place.zone)
    return zone.fromutc(epoch + timedelta(0, unix_s))


@functools.cache
def _clock_in(name: str) -> tuple[ZoneInfo, datetime]:
    zone = ZoneInfo(name)
    return zone, datetime(1970, 1, 1, tzinfo=zone)


def place_of(stop: Stop) -> Place:
    return stop.cargo.origin if stop.action == "pickup" else stop.cargo.destination


def _place(cargo: Cargo, truck: Truck, roads: Roads, now: datetime) -> tuple[Fit | Miss, Truck, Fleet]:
    """Where the cargo goes, and the truck with it there: as a value, and as a fleet of one."""
    if any(stop.cargo.id == cargo.id for stop in truck.stops):
        raise InputError(Text("Cargo %(cargo)s is on this truck already.", cargo=cargo.id))
    fleet = Fleet(Atlas(roads))
    fleet.put([0], [truck], now, spare_rows=2)
    packed = pack_cargo([cargo], fleet.atlas)
    network, routes = fleet.atlas.network, fleet.routes
    fit = best_insertion(network, routes, 0, packed[0], layout.UNLIMITED, 0)
    at = fit if fit.found else nearest_miss(network, routes, 0, packed[0])
    insert_stops(network, routes, 0, packed, 0, (at.compartment, at.pickup_after, at.delivery_after))
    return at, replace(truck, stops=with_cargo(truck.stops, cargo, at)), fleet


def _refusal(miss: Miss, found: list[Violation]) -> Refusal:
    worst: dict[str, Violation] = {}
    for violation in sorted(found, key=lambda violation: -violation.amount):
        worst.setdefault(violation.code, violation)
    # No stop is late if the new one seems a short cut past a real distance, which the rule does not trust.
    worst.setdefault("time", faults.late_route(miss.late_s))
    return Refusal(tuple(worst[code] for bit, code in FAULT_CODES.items() if miss.faults & bit))


def _identity(stop: Stop) -> tuple[str, str, int]:
    return stop.cargo.id, stop.action, stop.compartment


def _rows(truck: Truck, fleet: Fleet) -> dict[str, list[int]]:
    rows = fleet.routes.stops[: len(truck.stops) + 2]
    return {name: rows[name].tolist() for name in ("due", "closes", "arrives_at", "leaves_at", "leg_m", "leg_s")}


def _rest_s(rows: dict[str, list[int]], row: int) -> int:
    return rows["arrives_at"][row] - rows["leaves_at"][row - 1] - rows["leg_s"][row - 1]


def _schedule(truck: Truck, fleet: Fleet, added: Set[str] | None) -> Schedule:
    rows, visits = _rows(truck, fleet), _visits(truck, fleet)
    loaded_legs = [False, *(any(load.cargo_ids for load in visit.loads) for visit in visits)]
    ends_at = home_of(truck) if truck.must_return or not visits else visits[-1].place
    return Schedule(
        visits=visits,
        leaves_at=local_time(rows["leaves_at"][0], truck.location),
        finishes_at=local_time(rows["arrives_at"][-1], ends_at),
        distance_m=sum(rows["leg_m"][:-1]),
        empty_m=sum(leg_m for leg_m, loaded in zip(rows["leg_m"], loaded_legs, strict=False) if not loaded),
        rest_s=sum(visit.rest_s for visit in visits) + _rest_s(rows, len(visits) + 1),
        violations=tuple(_violations(truck, fleet, visits, added)),
        warnings=tuple(cautions.for_route(truck, visits, fleet.atlas.roads.rules)),
    )


def _visits(truck: Truck, fleet: Fleet) -> tuple[Visit, ...]:
    rows = _rows(truck, fleet)
    service_s = 60 * fleet.atlas.roads.rules.stop_minutes
    visits = []
    for row, (stop, loads) in enumerate(zip(truck.stops, loads_after(truck)[1:], strict=True), 1):
        place, arrives_at = place_of(stop), rows["arrives_at"][row]
        leaves_at = seconds(stop.done_at) if stop.done_at else rows["leaves_at"][row]
        visit = Visit(
            stop=stop,
            place=place,
            distance_m=rows["leg_m"][row - 1],
            rest_s=0 if stop.done_at else _rest_s(rows, row),
            arrives_at=local_time(arrives_at, place),
            starts_at=local_time(leaves_at - service_s, place),
            leaves_at=local_time(leaves_at, place),
            loads=loads,
        )
        visits.append(visit)
    return tuple(visits)


def _load(compartment: Compartment, cargo: list[Cargo]) -> Load:
    wanted: TempRange | None = TempRange()
    for one in cargo:
        wanted = wanted and wanted.shared_with(one.temp)
    temp = wanted and wanted.shared_with(compartment.temp)
    return Load(
        cargo_ids=tuple(one.id for one in cargo),
        weight_kg=sum(one.weight_kg for one in cargo),
        volume_l=sum(one.volume_l or 0 for one in cargo),
        pallets=sum(one.pallets or 0 for one in cargo),
        temp=temp,
        setpoint_c=_setpoint_c(temp) if temp and wanted != TempRange() else None,
    )


def _setpoint_c(temp: TempRange) -> float | None:
    """The middle of the range, but at most two degrees under its top, since colder than needed only costs fuel."""
    if temp.max_c is None:
        return temp.min_c
    if temp.min_c is None:
        return temp.max_c - 2
    middle = max((temp.min_c + temp.max_c) / 2, temp.max_c - 2)
    return min(max(round(middle * 2) / 2, temp.min_c), temp.max_c)


def _violations(truck: Truck, fleet: Fleet, visits: tuple[Visit, ...], added: Set[str] | None) -> list[Violation]:
    """Every rule that the stops break or, given the cargo that was added, those that are its doing."""
    rows = _rows(truck, fleet)
    limits = rows["due" if added is None else "closes"]
    found = list(faults.of_loads(truck, visits, added))
    for visit, limit in zip(visits, limits[1:], strict=False):
        if not visit.stop.done_at and (late_s := seconds(visit.starts_at) - limit) > 0:
            found.append(faults.late_stop(visit, late_s))
    unfinished = truck.must_return or (visits and not visits[-1].stop.done_at)
    if unfinished and (late_s := rows["arrives_at"][-1] - limits[-1]) > 0:
        found.append(faults.late_finish(truck, late_s))
    return found
