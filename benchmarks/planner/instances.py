"""Pickup-and-delivery benchmark files, and a check of answers to them that shares no code with any solver."""

import csv
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Instance:
    """Node 0 is the depot. Travel is both time and distance."""

    name: str
    capacity: int
    vehicles: int
    vehicle_cost: int
    demand: list[int]
    opens: list[int]
    closes: list[int]
    service: list[int]
    shipments: list[tuple[int, int]]
    travel: np.ndarray

    def whole_travel(self, scale: int) -> tuple[int, np.ndarray]:
        """The scale that was needed, and travel in whole numbers: rounded up, so that what is on time stays so."""
        scale = 1 if self.travel.dtype.kind == "i" else scale
        return scale, np.ceil(self.travel * scale).astype(np.int64)


def read(path: Path) -> Instance:
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    if "NODES" in lines:
        header = {key: value for key, _, value in (line.partition(":") for line in lines[: lines.index("NODES")])}
        edges, size = lines.index("EDGES") + 1, int(header["SIZE"])
        nodes = np.loadtxt(lines[lines.index("NODES") + 1 : edges - 1])
        travel = np.loadtxt(lines[edges : edges + size], dtype=np.int64)
        capacity, vehicles, vehicle_cost = int(header["CAPACITY"]), size // 2, 200
    else:
        nodes = np.loadtxt(lines[1:])
        travel = np.linalg.norm(nodes[:, None, 1:3] - nodes[None, :, 1:3], axis=2)
        # Li & Lim rank by vehicles first. No vehicle ever saves this much distance on their maps.
        (vehicles, capacity), vehicle_cost = map(int, lines[0].split()[:2]), 2000
    demand, opens, closes, service, _, delivery = nodes[:, 3:9].astype(int).T.tolist()
    shipments = [(node, other) for node, other in enumerate(delivery) if other]
    return Instance(path.stem, capacity, vehicles, vehicle_cost, demand, opens, closes, service, shipments, travel)


def best_known(folder: Path) -> dict[str, tuple[int, float]]:
    """Vehicles and travel, by instance."""
    path = next(folder.glob("bks.*"))
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter=";" if path.suffix == ".dat" else ",")
    return {row["instance"]: (int(row["vehicles"]), float(row.get("cost") or row["distance"])) for row in rows}


def travel_of(instance: Instance, routes: list[list[int]]) -> float:
    """The travel of an answer. Raises ValueError if it breaks a rule."""
    if sorted(itertools.chain(*routes)) != list(range(1, len(instance.demand))):
        raise ValueError("not every node is visited exactly once")
    where = {node: (number, position) for number, route in enumerate(routes) for position, node in enumerate(route)}
    for pickup, delivery in instance.shipments:
        if where[pickup][0] != where[delivery][0] or where[pickup] > where[delivery]:
            raise ValueError(f"node {delivery} does not follow its pickup")
    total = 0.0
    for route in routes:
        time, load = float(instance.opens[0]), 0
        for before, node in itertools.pairwise([0, *route, 0]):
            total += instance.travel[before, node]
            time = max(time + instance.service[before] + instance.travel[before, node], instance.opens[node])
            load += instance.demand[node]
            if time > instance.closes[node] + 1e-9 or load > instance.capacity:
                raise ValueError(f"late or overloaded at node {node}")
    return float(total)
