"""A benchmark instance as a model for the product's own search and route rule."""

from collections.abc import Callable

import numpy as np

from benchmarks.planner.instances import Instance
from frostlane.freight.kernels import layout
from frostlane.freight.kernels.upkeep import lay_out
from frostlane.freight.roads import Roads
from frostlane.planning.market import Model
from frostlane.planning.search import Effort, search

SCALE = 100_000


def _cargo(instance: Instance, scale: int) -> np.ndarray:
    opens, closes, service = (scale * np.array(times) for times in (instance.opens, instance.closes, instance.service))
    pickups, deliveries = np.array(instance.shipments).T
    cargo = np.zeros(len(pickups), layout.CARGO)
    cargo["origin"], cargo["destination"] = pickups, deliveries
    cargo["pickup_from"], cargo["pickup_to"], cargo["pickup_s"] = opens[pickups], closes[pickups], service[pickups]
    cargo["deliver_from"], cargo["deliver_by"] = opens[deliveries], closes[deliveries]
    cargo["delivery_s"], cargo["weight_kg"] = service[deliveries], np.array(instance.demand)[pickups]
    return cargo


def _empty_routes(instance: Instance, scale: int, rows: int) -> layout.Routes:
    trucks = np.zeros(instance.vehicles, layout.TRUCK)
    first = trucks["first_stop"] = trucks["first_room"] = rows * np.arange(instance.vehicles)
    trucks["last"] = trucks["compartments"] = 1
    for limit in ("break_after_s", "break_s", "rest_after_s", "rest_s"):
        trucks[limit] = layout.UNLIMITED
    stops, rooms = np.zeros(rows * len(trucks), layout.STOP), np.zeros(rows * len(trucks), layout.ROOM)
    stops["opens"][first], rooms["weight_kg"][first] = scale * instance.opens[0], instance.capacity
    stops["kind"][first + 1] = layout.END
    stops["due"][first + 1] = stops["closes"][first + 1] = scale * instance.closes[0]
    return layout.Routes(trucks, stops, rooms)


def build(instance: Instance) -> Model:
    scale, travel = instance.whole_travel(SCALE)
    network = Roads().network(np.zeros(0, layout.POINT))._replace(table=np.dstack([travel, travel]).astype(np.int32))
    cargo = _cargo(instance, scale)
    shortest_service = min(instance.service[1:])
    rows = 3 + min(2 * len(cargo), instance.closes[0] // shortest_service + 1 if shortest_service else 2 * len(cargo))
    routes = _empty_routes(instance, scale, rows)
    lay_out(network, routes, np.arange(instance.vehicles), cargo, 0)
    return Model(
        network=network,
        routes=routes,
        rows=np.full(instance.vehicles, rows),
        per_m=np.full(instance.vehicles, 1 / scale),
        fixed=np.full(instance.vehicles, float(instance.vehicle_cost)),
        cargo=cargo,
        prices=np.full(len(cargo), np.nan),
        pins=np.full(len(cargo), -1),
    )


def nodes(routes: layout.Routes) -> list[list[int]]:
    rows = zip(routes.trucks["first_stop"], routes.trucks["last"], strict=True)
    return [routes.stops["place"][first + 1 : first + last].tolist() for first, last in rows if last > 1]


def model(instance: Instance) -> Callable[[float], list[list[int]]]:
    """As with the peers, building the model is not timed. Nor is loading the compiled kernels."""
    built = build(instance)
    search(built, Effort(iterations=1, chains=1))
    return lambda seconds: nodes(search(built, Effort(seconds=seconds, chains=1)).routes)
