"""A truck's stops with their times and loads: what the route rule says about a route."""

from dataclasses import dataclass
from datetime import datetime

from frostlane.freight.listings import Cargo, Compartment, Place, Stop, TempRange, Truck
from frostlane.freight.rules import Caution, Violation


@dataclass(frozen=True, slots=True, kw_only=True)
class Load:
    """What one compartment holds on one leg."""

    cargo_ids: tuple[str, ...]
    weight_kg: int
    volume_l: int
    pallets: int
    temp: TempRange | None
    """The temperatures that suit the compartment and all that is in it. None if there are none."""
    setpoint_c: float | None
    """None when it is empty, or when nothing in it states a temperature."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Visit:
    """One stop. Its times are local to its place."""

    stop: Stop
    place: Place
    distance_m: int
    """Of the leg that leads here."""
    rest_s: int
    """Breaks and rests on that leg."""
    arrives_at: datetime
    starts_at: datetime
    leaves_at: datetime
    loads: tuple[Load, ...]
    """By compartment, on the leg that leaves here."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    visits: tuple[Visit, ...]
    leaves_at: datetime
    """From the truck's own location."""
    finishes_at: datetime
    """The end of the last stop, or the arrival home of a truck that must return."""
    distance_m: int
    """All of it: with `empty_m`, and the way home of a truck that must return."""
    empty_m: int
    rest_s: int
    """All the breaks and rests on the road."""
    violations: tuple[Violation, ...]
    warnings: tuple[Caution, ...]

    @property
    def feasible(self) -> bool:
        return not self.violations


def place_of(stop: Stop) -> Place:
    return stop.cargo.origin if stop.action == "pickup" else stop.cargo.destination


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
