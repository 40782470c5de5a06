"""Results as Markdown."""

from statistics import mean

from benchmarks.planner.runs import OURS, PEERS, SPRINT, Run, best_peer

Known = dict[str, tuple[int, float]]
Runs = dict[tuple[str, str], Run]


def _gap(run: Run, known: Known) -> float:
    vehicles, travel = known[run.instance]
    return 100 * (run.cost / (travel + run.vehicle_cost * vehicles) - 1)


def _cell(run: Run | None) -> str:
    if run is None:
        return "–"
    return "invalid" if run.travel is None else f"{run.vehicles} / {run.travel:.0f}"


def _summary(solver: str, runs: Runs, known: Known, names: list[str]) -> str:
    own = [runs[name, solver] for name in names if (name, solver) in runs]
    valid = [run for run in own if run.travel is not None]
    if not valid:
        return f"| {solver} | 0 of {len(own)} | | | | |"
    extra = sum(run.vehicles - known[run.instance][0] for run in valid)
    travel = mean(100 * (run.travel / known[run.instance][1] - 1) for run in valid)
    gap, seconds = mean(_gap(run, known) for run in valid), mean(run.seconds for run in own)
    return f"| {solver} | {len(valid)} of {len(own)} | {gap:.2f}% | {extra:+d} | {travel:+.2f}% | {seconds:.2f} |"


def _against_best_peer(solver: str, runs: Runs, names: list[str]) -> str:
    pairs = [(runs[name, solver], peer) for name in names if (name, solver) in runs and (peer := best_peer(runs, name))]
    lost = [ours.instance for ours, peer in pairs if ours.cost > peer.cost + 1e-6]
    won = sum(ours.cost < peer.cost - 1e-6 for ours, peer in pairs)
    tied = len(pairs) - won - len(lost)
    return f"{solver} against the best peer on each instance: won {won}, tied {tied}, lost {len(lost)} {lost or ''}"


def table(known: Known, runs: Runs) -> str:
    names = sorted(name for name in known if any(instance == name for instance, _ in runs))
    solvers = (OURS, SPRINT, *PEERS)
    lines = [f"| Vehicles / travel | best known | {' | '.join(solvers)} |", "|---" * (2 + len(solvers)) + "|"]
    for name in names:
        cells = " | ".join(_cell(runs.get((name, solver))) for solver in solvers)
        lines.append(f"| {name} | {known[name][0]} / {known[name][1]:.0f} | {cells} |")
    lines += ["", "| Solver | Valid | Mean gap | Extra vehicles | Mean extra travel | Mean seconds |", "|---" * 6 + "|"]
    lines += [_summary(solver, runs, known, names) for solver in solvers]
    return "\n".join([*lines, "", *(_against_best_peer(solver, runs, names) for solver in (OURS, SPRINT))])
