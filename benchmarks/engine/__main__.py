"""The engine's speed beside its peers: `python -m benchmarks.engine --data FOLDER --peers PYTHON`.

The peers live in their own environment (scikit-surprise, implicit, similaripy, sparse_dot_topn, pandas), and LensKit
optionally in another. Each result is kept in --results, so a run that is stopped goes on where it was.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.engine.sets import GENERATED, REAL, left_out, prepare

PEERS = {
    "item-knn": ["surprise"],
    "user-knn": ["surprise"],
    "slope-one": ["surprise"],
    "item-knn-cosine": ["lenskit"],
    "user-knn-cosine": ["lenskit"],
    "lists": ["implicit", "similaripy", "sparse_dot_topn"],
    "item-knn-lists": [],
    "user-knn-lists": [],
    "slope-one-lists": [],
    "operations": [],
}


def cases(names: list[str]) -> Iterator[tuple[str, str, str]]:
    for name in names:
        for work, peers in PEERS.items():
            # Play counts are no ratings to predict, and work without a peer is timed at two sizes only.
            if (name != "lastfm" or work == "lists") and (peers or name in ("generated-1m", "generated-10m")):
                libraries = ["frostlane", *(peer for peer in peers if not left_out(name, work, peer))]
                yield from ((name, work, library) for library in libraries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of real data sets; without it, only generated ones")
    parser.add_argument("--peers", help="the Python that has Surprise, implicit, similaripy and sparse_dot_topn")
    parser.add_argument("--lenskit", help="the Python that has LensKit")
    parser.add_argument("--results", type=Path, default=Path("build/engine-benchmark"))
    parser.add_argument("--only", default="", help="a regular expression over SET/WORK/LIBRARY")
    parser.add_argument("--again", action="store_true", help="measure again what already has a result")
    parser.add_argument("--threads", default="2")
    parser.add_argument("--chart", type=Path, help="where to draw the speed-ups")
    parser.add_argument("--no-report", action="store_true")
    options = parser.parse_args()

    options.results.mkdir(parents=True, exist_ok=True)
    settings = ("FROSTLANE_THREADS", "OMP_NUM_THREADS", "LK_NUM_THREADS", "POLARS_MAX_THREADS")
    environment = os.environ | dict.fromkeys(settings, options.threads)
    pythons = {"frostlane": sys.executable, "lenskit": options.lenskit}
    names = [*(REAL if options.data else ()), *GENERATED]
    for name, work, library in cases(names):
        case, result = f"{name}/{work}/{library}", options.results / f"{name}_{work}_{library}"
        python, done = pythons.get(library, options.peers), result.with_suffix(".json").exists()
        if python and re.search(options.only, case) and (options.again or not done):
            source = prepare(name, options.data, options.results)
            worker = Path(__file__).with_name("worker.py")
            subprocess.run([python, worker, library, work, source, result], env=environment, check=True)
            print(case, result.with_suffix(".json").read_text(), file=sys.stderr)
    if not options.no_report:
        from benchmarks.engine.report import report

        report(options.results, names, options.chart)


if __name__ == "__main__":
    main()
