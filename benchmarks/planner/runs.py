"""Runs solvers on a folder of instances, and keeps each checked result so that a run can be resumed."""

import json
import subprocess
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.planner.instances import read, travel_of

PEERS = ("pyvroom", "pyvrp", "ortools")
OURS = "frostlane"
SPRINT = "frostlane-tenth"
"""Frostlane, given a tenth of the time that the best peer took."""


@dataclass(frozen=True)
class Run:
    instance: str
    solver: str
    seconds: float
    vehicles: int
    travel: float | None
    """None if the answer broke a rule."""
    vehicle_cost: int

    @property
    def cost(self) -> float:
        return float("inf") if self.travel is None else self.travel + self.vehicle_cost * self.vehicles


def load(results: Path) -> dict[tuple[str, str], Run]:
    lines = results.read_text(encoding="utf-8").splitlines() if results.exists() else []
    return {(run.instance, run.solver): run for run in (Run(**json.loads(line)) for line in lines)}


def best_peer(runs: dict[tuple[str, str], Run], instance: str) -> Run | None:
    found = [runs[instance, peer] for peer in PEERS if (instance, peer) in runs]
    return min(found, key=lambda run: (run.cost, run.seconds), default=None)


def waiting(files: list[Path], solver: str, results: Path, seconds: float) -> Iterator[tuple[Path, str, float]]:
    """What a solver has still to run, and for how long."""
    runs = load(results)
    for file in files:
        if (file.stem, solver) in runs:
            continue
        if solver != SPRINT:
            yield file, solver, seconds
        elif peer := best_peer(runs, file.stem):
            yield file, solver, peer.seconds / 10


def measure(file: Path, solver: str, seconds: float, peer_python: str, results: Path) -> Run:
    instance = read(file)
    if solver in PEERS:
        command = [peer_python, "-m", "benchmarks.planner.peers", solver, str(file), str(seconds)]
        answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        routes, took = answer["routes"], answer["seconds"]
    else:
        from benchmarks.planner.ours import model

        solve = model(instance)
        started = time.perf_counter()
        routes = solve(seconds)
        took = time.perf_counter() - started
    try:
        travel = travel_of(instance, routes)
    except ValueError:
        travel = None
    run = Run(instance.name, solver, took, len(routes), travel, instance.vehicle_cost)
    with results.open("a", encoding="utf-8") as out:
        print(json.dumps(asdict(run)), file=out)
    return run
