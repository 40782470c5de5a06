"""What is to be planned, and a plan for it. A plan is only names in order: `evaluate` says what it means."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from frostlane.errors import InputError
from frostlane.freight.listings import Cargo, Place, Stop, Truck
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Rules
from frostlane.text import Text

MOST_CARGO = 5000
MOST_TRUCKS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    cargo: tuple[Cargo, ...]
    """Open cargo. What is booked already comes with its truck."""
    trucks: tuple[Truck, ...]
    now: datetime
    rules: Rules = field(default_factory=Rules)
    real_distances: tuple[tuple[Place, Place, int], ...] = ()
    pins: Mapping[str, str] = field(default_factory=dict)
    """Cargo id to truck id. A pinned cargo goes on that truck or none, ahead of all others and even at a loss."""

    def __post_init__(self) -> None:
        if len(self.cargo) > MOST_CARGO or len(self.trucks) > MOST_TRUCKS:
            text = Text(
                "One plan takes at most %(cargo)s loads and %(trucks)s trucks.", cargo=MOST_CARGO, trucks=MOST_TRUCKS
            )
            raise InputError(text)
        if self.now.tzinfo is None:
            raise InputError(Text("The time of planning needs a time zone."))
        booked = (stop.cargo.id for truck in self.trucks for stop in truck.stops if stop.action == "pickup")
        if twice := repeated([*(one.id for one in self.cargo), *booked]):
            raise InputError(Text("Cargo %(cargo)s is there twice, or is booked already.", cargo=twice[0]))
        if twice := repeated(truck.id for truck in self.trucks):
            raise InputError(Text("Truck %(truck)s is there twice.", truck=twice[0]))
        for cargo_id in set(self.pins).difference(one.id for one in self.to_carry):
            self.cargo_by_id(cargo_id)
        for truck_id in set(self.pins.values()).difference(truck.id for truck in self.trucks):
            self.truck_by_id(truck_id)

    @property
    def to_carry(self) -> tuple[Cargo, ...]:
        """Without the cargo that wants only a cold store."""
        return tuple(one for one in self.cargo if not one.storage_only)

    def roads(self) -> Roads:
        return Roads(self.rules, self.real_distances)

    def cargo_by_id(self, id: str) -> Cargo:
        for one in self.cargo:
            if one.id == id and not one.storage_only:
                return one
        raise InputError(Text("There is no open cargo %(cargo)s in this plan.", cargo=id))

    def truck_by_id(self, id: str) -> Truck:
        for truck in self.trucks:
            if truck.id == id:
                return truck
        raise InputError(Text("There is no truck %(truck)s in this plan.", truck=id))

    def pinned(self, cargo_id: str, truck_id: str | None) -> Problem:
        """The same problem with a cargo pinned to a truck or, given None, free again."""
        others = {id: truck for id, truck in self.pins.items() if id != cargo_id}
        return replace(self, pins=others if truck_id is None else others | {cargo_id: truck_id})


def repeated(ids: Iterable[str]) -> list[str]:
    return [id for id, count in Counter(ids).items() if count > 1]


@dataclass(frozen=True, slots=True)
class PlannedStop:
    cargo: str
    action: Literal["pickup", "delivery"]
    compartment: int = 0


@dataclass(frozen=True, slots=True)
class Route:
    truck: str
    stops: tuple[PlannedStop, ...]
    """All of them, the booked ones too."""

    @classmethod
    def of(cls, truck_id: str, stops: Iterable[Stop]) -> Route:
        return cls(truck_id, tuple(PlannedStop(stop.cargo.id, stop.action, stop.compartment) for stop in stops))


@dataclass(frozen=True, slots=True)
class Plan:
    routes: tuple[Route, ...] = ()
    """Of the trucks that get any open cargo."""

    def changes_from(self, earlier: Plan) -> tuple[Route, ...]:
        """The routes that differ. A truck that is no longer used has one without stops."""
        before, after = ({route.truck: route for route in plan.routes} for plan in (earlier, self))
        emptied = (Route(truck, ()) for truck in before if truck not in after)
        return *emptied, *(route for truck, route in after.items() if route != before.get(truck))

    def with_changes(self, changes: Iterable[Route]) -> Plan:
        routes = {route.truck: route for route in (*self.routes, *changes)}
        return Plan(tuple(route for route in routes.values() if route.stops))


def require_each_once(plan: Plan) -> None:
    if twice := repeated(one.truck for one in plan.routes):
        raise InputError(Text("Truck %(truck)s is there twice.", truck=twice[0]))
    if twice := repeated(stop.cargo for one in plan.routes for stop in one.stops if stop.action == "pickup"):
        raise InputError(Text("Cargo %(cargo)s is there twice, or is booked already.", cargo=twice[0]))


def stops_by_truck(problem: Problem, named: Iterable[Route]) -> dict[str, tuple[Stop, ...]]:
    """The stops that some routes name, for each truck to which they add any."""
    open_cargo, trucks = {one.id: one for one in problem.to_carry}, {one.id: one for one in problem.trucks}
    routes = {}
    for one in named:
        truck = trucks.get(one.truck) or problem.truck_by_id(one.truck)
        booked = {(stop.cargo.id, stop.action): stop for stop in truck.stops}
        stops = tuple(
            booked.get((stop.cargo, stop.action))
            or Stop(open_cargo.get(stop.cargo) or problem.cargo_by_id(stop.cargo), stop.action, stop.compartment)
            for stop in one.stops
        )
        if stops != truck.stops:
            routes[one.truck] = stops
    return routes
