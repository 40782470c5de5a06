"""python -m benchmarks.learning [--sets ...] [--works ...]

Times reading, EASE, Auto and evaluate on synthetic ratings, each in a fresh process after a warm-up on a small set.
Results are kept under --results, so a run that is stopped goes on where it was.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

from benchmarks.engine.sets import GENERATED, generate
from frostlane.cf import EASE, Auto, ItemKNN, Ratings, evaluate

SETS = {"generated-100k": (1_000, 2_000, 100_000)} | GENERATED
WORKS: dict[str, Callable[[Ratings], object]] = {
    "read": len,
    "ease": lambda ratings: EASE().fit(ratings).recommend_all(10),
    "auto-ranking": lambda ratings: Auto("ranking").fit(ratings).recommend_all(10),
    "auto-prediction": lambda ratings: Auto("prediction").fit(ratings),
    "evaluate": lambda ratings: evaluate(ItemKNN(), ratings, split="random"),
}


def write_set(shape: tuple[int, int, int], path: Path) -> None:
    if not path.exists():
        pl.DataFrame(dict(zip(("user", "item", "rating"), generate(*shape), strict=True))).write_csv(path)


def measure(work: str, path: Path) -> dict[str, float]:
    WORKS[work](Ratings.read(path.with_name("warm-up.csv")))
    started = time.perf_counter()
    ratings = Ratings.read(path)
    if work != "read":
        started = time.perf_counter()
        WORKS[work](ratings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": time.perf_counter() - started, "peak_mb": peak / 2**20}


def cell(name: str, work: str, folder: Path) -> str:
    result = folder / f"{name}_{work}.json"
    if not result.exists():
        write_set(SETS[name], data := folder / f"{name}.csv")
        command = [sys.executable, "-m", "benchmarks.learning", "--measure", work, str(data)]
        result.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return "{seconds:.2f} s, {peak_mb:,.0f} MB".format(**json.loads(result.read_bytes()))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--works", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--results", type=Path, default=Path("build/learning-benchmark"))
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.measure[0], Path(options.measure[1]))))
        return
    options.results.mkdir(parents=True, exist_ok=True)
    write_set((200, 300, 6_000), options.results / "warm-up.csv")
    print(f"| | {' | '.join(options.sets)} |\n|{'---|' * (len(options.sets) + 1)}")
    for work in options.works:
        print(f"| {work} | {' | '.join(cell(name, work, options.results) for name in options.sets)} |", flush=True)


if __name__ == "__main__":
    main()
