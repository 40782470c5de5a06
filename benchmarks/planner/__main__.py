"""The planner beside pyvroom, PyVRP and OR-Tools."""

import argparse
import itertools
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.planner import instances, runs


def solve(options: argparse.Namespace) -> None:
    from benchmarks.planner.ours import model

    print(json.dumps(model(instances.read(options.file))(options.seconds)))


def run(options: argparse.Namespace) -> None:
    files = sorted(file for file in options.folder.glob(f"{options.only}.txt") if file.stem != "how_to_read")
    with ProcessPoolExecutor(options.jobs) as pool:
        # Solver by solver, since the short run of Frostlane takes its time from the peers' results.
        for solver in options.solvers:
            cases = itertools.islice(runs.waiting(files, solver, options.results, options.seconds), options.at_most)
            for job in [pool.submit(runs.measure, *case, options.peer_python, options.results) for case in cases]:
                print(job.result(), file=sys.stderr)


def report(options: argparse.Namespace) -> None:
    from benchmarks.planner.tables import table

    print(table(instances.best_known(options.folder), runs.load(options.results)))


def market(options: argparse.Namespace) -> None:
    from benchmarks.planner.scale import measure

    print(json.dumps(measure(options.loads, options.trucks, options.seconds, options.seed)))


def pages(options: argparse.Namespace) -> None:
    from frostlane.web import launch

    launch.configure(options.folder)
    launch.migrate()
    from benchmarks.planner.pages import measure

    measure(options.loads)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.planner", description=__doc__)
    commands = parser.add_subparsers(required=True)
    helps = {
        solve: "Print Frostlane's routes for one file, found on one thread, as lists of nodes.",
        run: "Run solvers on a folder of instances. Cases already in the results file are skipped.",
        report: "Print the results as a table.",
        market: "Plan a synthetic cold-chain market on every core, and print time, memory and loads placed.",
        pages: "Time choosing, editing, exporting and booking a large plan on the site.",
    }
    parsers = {}
    for command, text in helps.items():
        parsers[command] = commands.add_parser(command.__name__, help=text, description=text)
        parsers[command].set_defaults(command=command)
    for command in (solve, run, market):
        parsers[command].add_argument("--seconds", type=float, default=10.0)
    for command in (run, report):
        parsers[command].add_argument("folder", type=Path, help="instances, with their bks.dat or bks.csv")
        parsers[command].add_argument("--results", type=Path, default=Path("planner-results.jsonl"))
    parsers[pages].add_argument("folder", type=Path, help="for a throwaway site")
    parsers[solve].add_argument("file", type=Path)
    everyone = [*runs.PEERS, runs.OURS, runs.SPRINT]
    parsers[run].add_argument("--solvers", nargs="+", choices=everyone, default=everyone)
    parsers[run].add_argument("--peer-python", default=sys.executable, help="a Python with pyvroom, pyvrp and ortools")
    parsers[run].add_argument("--only", default="*", help="a pattern for instance names")
    parsers[run].add_argument("--at-most", type=int, help="cases for each solver")
    parsers[run].add_argument("--jobs", type=int, default=1, help="cases at a time")
    for command in (market, pages):
        parsers[command].add_argument("--loads", type=int, default=1000)
    parsers[market].add_argument("--trucks", type=int, default=300)
    parsers[market].add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
