"""The other solvers, run by a Python that has them: `python -m benchmarks.planner.peers SOLVER FILE SECONDS`.

Each gets the same model: whole matrices rather than callbacks, the cost per vehicle, and one thread. Building the
model is not timed.
"""

import json
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.planner.instances import Instance, read

Routes = list[list[int]]
SCALE = 1000


def _fleet_size(instance: Instance) -> int:
    """Spare vehicles only slow these solvers down, and no best known answer needs more than this."""
    return min(instance.vehicles, len(instance.shipments) // 2)


def vroom_model(instance: Instance) -> Callable[[float], Routes]:
    import vroom

    scale, travel = instance.whole_travel(SCALE)

    def window(node: int) -> vroom.TimeWindow:
        return vroom.TimeWindow(scale * instance.opens[node], scale * instance.closes[node])

    def step(node: int) -> vroom.ShipmentStep:
        return vroom.ShipmentStep(
            node, node, default_service=scale * instance.service[node], time_windows=[window(node)]
        )

    model = vroom.Input()
    model.set_durations_matrix("car", travel.astype(np.uint32))
    costs = vroom.VehicleCosts(fixed=scale * instance.vehicle_cost)
    for number in range(_fleet_size(instance)):
        model.add_vehicle(vroom.Vehicle(number, 0, 0, capacity=[instance.capacity], time_window=window(0), costs=costs))
    for pickup, delivery in instance.shipments:
        model.add_shipment(step(pickup), step(delivery), amount=vroom.Amount([instance.demand[pickup]]))

    def solve(seconds: float) -> Routes:
        steps = model.solve(exploration_level=5, nb_threads=1, timeout=timedelta(seconds=seconds)).routes
        stops = steps[steps["type"].isin(["pickup", "delivery"])]
        return [route["location_index"].tolist() for _, route in stops.groupby("vehicle_id")]

    return solve


def pyvrp_model(instance: Instance) -> Callable[[float], Routes]:
    import pyvrp
    from pyvrp.stop import MaxRuntime

    scale, travel = instance.whole_travel(SCALE)

    def timing(node: int) -> tuple[int, int, int]:
        return scale * instance.opens[node], scale * instance.closes[node], scale * instance.service[node]

    fleet = pyvrp.VehicleType(
        _fleet_size(instance),
        [scale * instance.capacity],
        fixed_cost=scale * instance.vehicle_cost,
        tw_late=timing(0)[1],
    )
    data = pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0) for _ in instance.demand],
        clients=[],
        depots=[pyvrp.Depot(0)],
        vehicle_types=[fleet],
        distance_matrices=[travel],
        duration_matrices=[travel],
        # Load is scaled like time, so that the solver's penalties for the two start out alike.
        shipments=[
            pyvrp.Shipment(p, d, *timing(p), *timing(d), [scale * instance.demand[p]]) for p, d in instance.shipments
        ],
    )

    def solve(seconds: float) -> Routes:
        best = pyvrp.solve(data, MaxRuntime(seconds), seed=1, collect_stats=False).best
        return [
            [instance.shipments[step.idx][step.is_delivery()] for step in route if step.is_shipment()]
            for route in best.routes()
        ]

    return solve


def ortools_model(instance: Instance) -> Callable[[float], Routes]:
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    scale, travel = instance.whole_travel(SCALE)
    vehicles, horizon = _fleet_size(instance), scale * instance.closes[0]
    nodes = pywrapcp.RoutingIndexManager(len(instance.demand), vehicles, 0)
    model = pywrapcp.RoutingModel(nodes)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(travel.tolist()))
    model.SetFixedCostOfAllVehicles(scale * instance.vehicle_cost)
    model.AddDimension(model.RegisterUnaryTransitVector(instance.demand), 0, instance.capacity, True, "load")
    elapsed = travel + scale * np.array(instance.service)[:, None]
    model.AddDimension(model.RegisterTransitMatrix(elapsed.tolist()), horizon, horizon, False, "time")
    clock = model.GetDimensionOrDie("time")
    for shipment in instance.shipments:
        pickup, delivery = (nodes.NodeToIndex(node) for node in shipment)
        for node, index in zip(shipment, (pickup, delivery), strict=True):
            clock.CumulVar(index).SetRange(scale * instance.opens[node], scale * instance.closes[node])
        model.AddPickupAndDelivery(pickup, delivery)
        model.solver().Add(model.VehicleVar(pickup) == model.VehicleVar(delivery))
        model.solver().Add(clock.CumulVar(pickup) <= clock.CumulVar(delivery))

    def solve(seconds: float) -> Routes:
        settings = pywrapcp.DefaultRoutingSearchParameters()
        settings.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PARALLEL_CHEAPEST_INSERTION
        settings.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
        settings.time_limit.FromMilliseconds(int(1000 * seconds))
        answer = model.SolveWithParameters(settings)
        routes: Routes = [[] for _ in range(vehicles if answer else 0)]
        for vehicle, route in enumerate(routes):
            index = model.Start(vehicle)
            while not model.IsEnd(index := answer.Value(model.NextVar(index))):
                route.append(nodes.IndexToNode(index))
        return [route for route in routes if route]

    return solve


MODELS = {"pyvroom": vroom_model, "pyvrp": pyvrp_model, "ortools": ortools_model}

if __name__ == "__main__":
    solver = MODELS[sys.argv[1]](read(Path(sys.argv[2])))
    started = time.perf_counter()
    found = solver(float(sys.argv[3]))
    print(json.dumps({"seconds": time.perf_counter() - started, "routes": found}))
