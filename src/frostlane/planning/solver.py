"""From a problem to its best plan."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from frostlane.freight.kernels import layout
from frostlane.freight.kernels.roads import fill_table
from frostlane.freight.listings import Cargo, Compartment, Place, TempRange, Truck
from frostlane.freight.packing import Atlas, Fleet, pack_cargo
from frostlane.planning.chain import Chain
from frostlane.planning.evaluation import evaluate
from frostlane.planning.market import Model, prepare, rates
from frostlane.planning.problem import Plan, PlannedStop, Problem, Route
from frostlane.planning.result import Result
from frostlane.planning.search import Effort, search

# Beyond this many places a table of distances no longer fits the processor's cache, and estimating afresh is quicker.
_MOST_PLACES_IN_TABLE = 1500
_MOST_ROWS = 200_000


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float
    plan: Plan
    """The best so far."""
    loads: int


def solve(
    problem: Problem,
    effort: Effort | None = None,
    progress: Callable[[Progress], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Result:
    """The plan with the most revenue less cost that the search finds.

    `progress` is told, and `stop` asked, on the calling thread: under a time limit, about five times a second. If
    `stop` says so, or on Ctrl-C, the best plan so far is returned, marked `interrupted`.
    """
    load_kernels()
    started = time.perf_counter()
    cargo = problem.to_carry
    ids = [one.id for one in cargo]
    ids += [stop.cargo.id for truck in problem.trucks for stop in truck.stops if stop.action == "pickup"]

    def watch(fraction: float, routes: layout.Routes) -> bool:
        if progress:
            plan = _read_plan(problem, routes, ids)
            stops = sum(routes.trucks["last"].tolist()) - sum(1 + len(truck.stops) for truck in problem.trucks)
            progress(Progress(fraction, plan, stops // 2))
        return bool(stop and stop())

    found = search(_model(problem), effort or Effort(), watch, started)
    result = evaluate(problem, _read_plan(problem, found.routes, ids))
    return replace(result, iterations=found.iterations, interrupted=found.interrupted)


@functools.cache
def load_kernels() -> None:
    """Compile the planner or load it from the cache, so that this is not taken from a search's time."""
    now, place = datetime.now(UTC), Place("", 0, 0)
    cargo = Cargo(
        id="", origin=place, destination=place, goods="", weight_kg=1, temp=TempRange(), pickup_from=now, pickup_to=now
    )
    truck = Truck(
        id="",
        location=place,
        compartments=(Compartment(payload_kg=1, temp=TempRange()),),
        available_from=now,
        available_to=now + timedelta(days=1),
    )
    problem = Problem(cargo=(cargo, replace(cargo, id="too heavy", weight_kg=2)), trucks=(truck,), now=now)
    model = _model(problem)
    search(model, Effort(iterations=0, chains=2))
    chain = Chain(*prepare(model), model.routes, np.random.SeedSequence(0))
    chain.open_auction()
    chain.advance(0, 1)
    chain.finish()
    evaluate(problem, Plan())


def _spare_rows(problem: Problem) -> int:
    """Two for each cargo, or as many stops as the longest-available truck has time for, within a bound on memory."""
    longest = max((truck.available_to - truck.available_from for truck in problem.trucks), default=timedelta())
    time_for = 2 + max(0, longest // timedelta(minutes=problem.rules.stop_minutes or 0.01))
    return min(2 * len(problem.cargo), time_for, _MOST_ROWS // max(1, len(problem.trucks)))


def _model(problem: Problem) -> Model:
    atlas, trucks, cargo = Atlas(problem.roads()), problem.trucks, problem.to_carry
    fleet, spare_rows = Fleet(atlas), _spare_rows(problem)
    booked = fleet.put(range(len(trucks)), trucks, problem.now, spare_rows)
    packed = np.concatenate([pack_cargo(cargo, atlas), booked], dtype=layout.CARGO)
    fleet.routes.stops["cargo"] += len(cargo)
    network = atlas.network
    if len(atlas) <= _MOST_PLACES_IN_TABLE:
        table = np.empty((len(atlas), len(atlas), 2), np.int32)
        fill_table(network, table)
        network = network._replace(table=table)
    slots = {truck.id: slot for slot, truck in enumerate(trucks)}
    per_m, fixed = rates(trucks, problem.rules)
    return Model(
        network=network,
        routes=fleet.routes,
        rows=np.array([len(truck.stops) + 2 + spare_rows for truck in trucks]),
        per_m=per_m,
        fixed=fixed,
        cargo=packed,
        prices=np.array([one.price_fen for one in cargo], float),
        pins=np.array([slots[problem.pins[one.id]] if one.id in problem.pins else -1 for one in cargo], np.int64),
    )


def _read_plan(problem: Problem, routes: layout.Routes, ids: list[str]) -> Plan:
    found = []
    for truck, (first, last) in zip(problem.trucks, routes.trucks[["first_stop", "last"]].tolist(), strict=True):
        if last - 1 > len(truck.stops):
            rows = routes.stops[["cargo", "kind", "compartment"]][first + 1 : first + last].tolist()
            stops = (
                PlannedStop(ids[at], "pickup" if kind == layout.PICKUP else "delivery", hold) for at, kind, hold in rows
            )
            found.append(Route(truck.id, tuple(stops)))
    return Plan(tuple(found))
