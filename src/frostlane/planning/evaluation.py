"""What a plan means, whether the search made it or a dispatcher edited it."""

from collections.abc import Iterator
from dataclasses import replace

from frostlane.freight import costs, route
from frostlane.freight.listings import Stop, Truck
from frostlane.freight.packing import home_of
from frostlane.freight.roads import Roads
from frostlane.freight.schedules import Schedule
from frostlane.planning.problem import Plan, Problem, Route, require_each_once, stops_by_truck
from frostlane.planning.reasons import explain
from frostlane.planning.result import Footprint, LeftOut, Outline, Result, Share, Trip


def evaluate(problem: Problem, plan: Plan) -> Result:
    """Times, loads, costs and broken rules of each trip, and why the other cargo is not on one."""
    result = outline(problem, plan)
    trips = tuple(trip for trip in result.trips if isinstance(trip, Trip))
    return Result(plan=plan, trips=trips, unplanned=explain(problem, plan, [left.cargo for left in result.unplanned]))


def outline(problem: Problem, plan: Plan, earlier: Outline | None = None) -> Outline:
    """As `evaluate`, but the cargo that is left out has no reasons yet.

    Trips that are the same as in an `earlier` outline for this problem are taken from it, so an edit takes little time.
    The others are each a whole `Trip`.
    """
    require_each_once(plan)
    changed = {one.truck for one in plan.changes_from(earlier.plan if earlier else Plan())}
    known = {trip.truck: trip for trip in earlier.trips if trip.truck not in changed} if earlier else {}
    roads, routes = problem.roads(), stops_by_truck(problem, (one for one in plan.routes if one.truck in changed))
    trips = tuple(
        known.get(truck.id) or _trip(truck, routes[truck.id], roads, problem)
        for truck in problem.trucks
        if truck.id in known or truck.id in routes
    )
    planned = {stop.cargo for one in plan.routes for stop in one.stops}
    unplanned = tuple(LeftOut(one.id, ()) for one in problem.cargo if one.id not in planned)
    return Outline(plan=plan, trips=trips, unplanned=unplanned)


def move(problem: Problem, plan: Plan, cargo_id: str, truck_id: str | None) -> Plan:
    """The plan with a cargo on another truck, or with None on no truck.

    It goes where it adds the least distance. Where it fits nowhere it goes in all the same, and `evaluate` then says
    what that breaks.
    """
    cargo = problem.cargo_by_id(cargo_id)
    require_each_once(plan)
    carriers = {one.truck for one in plan.routes for stop in one.stops if stop.cargo == cargo_id}
    routes = stops_by_truck(problem, (one for one in plan.routes if one.truck in carriers or one.truck == truck_id))
    changed = {id: tuple(stop for stop in routes[id] if stop.cargo.id != cargo_id) for id in carriers}
    if truck_id is not None:
        truck = problem.truck_by_id(truck_id)
        loaded = replace(truck, stops=(routes | changed).get(truck_id, truck.stops))
        changed[truck_id] = route.force(cargo, loaded, problem.roads(), problem.now)
    after = {one.truck: one for one in plan.routes} | {id: Route.of(id, stops) for id, stops in changed.items()}
    used = (truck for truck in problem.trucks if truck.id in after and len(after[truck.id].stops) > len(truck.stops))
    return Plan(tuple(after[truck.id] for truck in used))


def _footprint(truck: Truck, distance_m: int, roads: Roads) -> Footprint:
    return Footprint(
        distance_m, costs.trip_cost_fen(truck, distance_m, roads.rules), costs.co2e_g(truck, distance_m, roads.rules)
    )


def _trip(truck: Truck, stops: tuple[Stop, ...], roads: Roads, problem: Problem) -> Trip:
    schedule = route.extend(truck, stops, roads, problem.now)
    total = _footprint(truck, schedule.distance_m, roads)
    anyway_m = route.schedule(truck, roads, problem.now).distance_m if truck.stops or truck.must_return else 0
    booked = {stop.cargo.id for stop in truck.stops}
    cargo = [stop.cargo for stop in stops if stop.action == "pickup"]
    fractions = costs.shares(cargo, roads)
    parts = map(
        Footprint,
        *(costs.split(whole, fractions) for whole in (total.distance_m, total.cost_fen, total.co2e_g)),
        strict=True,
    )
    shares = zip(cargo, fractions, parts, _alone(truck, schedule, roads), strict=True)
    return Trip(
        truck=truck.id,
        feasible=schedule.feasible,
        schedule=schedule,
        total=total,
        shares=tuple(
            Share(cargo=one.id, booked=one.id in booked, fraction=fraction, part=part, alone=alone)
            for one, fraction, part, alone in shares
        ),
        revenue_fen=sum(one.price_fen or 0 for one in cargo if one.id not in booked),
        added_cost_fen=costs.added_cost_fen(truck, schedule.distance_m - anyway_m, roads.rules),
    )


def _alone(truck: Truck, schedule: Schedule, roads: Roads) -> Iterator[Footprint]:
    """For each load in the order of loading, the baseline of its saving."""
    empty_at = truck.location
    for visit in schedule.visits:
        cargo = visit.stop.cargo
        if visit.stop.action == "pickup":
            places = [empty_at, cargo.origin, cargo.destination, *([home_of(truck)] if truck.must_return else [])]
            yield _footprint(truck, sum(map(roads.distance_m, places, places[1:], strict=False)), roads)
        elif not any(load.cargo_ids for load in visit.loads):
            empty_at = visit.place
