"""Time, memory and loads placed on a large synthetic market."""

import sys
import time

import psutil

from benchmarks.planner.markets import market
from frostlane.planning import Effort, load_kernels, solve


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(loads: int, trucks: int, seconds: float, seed: int) -> dict[str, object]:
    """The time is that of the whole call, with packing, schedules and reasons. Loading the kernels is apart."""
    problem = market(loads, trucks, seed)
    load_kernels()
    started = time.perf_counter()
    result = solve(problem, Effort(seconds=seconds))
    return {
        "seconds": round(time.perf_counter() - started, 2),
        "peak_mb": _peak_bytes() >> 20,
        "valid": result.feasible,
        "loads": result.loads,
        "trucks": len(result.trips),
        "profit_yuan": result.profit_fen // 100,
        "iterations": result.iterations,
    }
