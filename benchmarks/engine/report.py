"""The results as Markdown tables and a chart, with a check that both sides computed the same."""

import json
import statistics
from pathlib import Path

import numpy as np

from benchmarks.engine.sets import left_out

PREDICTIONS = {
    "item-knn": ("Item kNN, Pearson", "surprise"),
    "user-knn": ("User kNN, Pearson", "surprise"),
    "slope-one": ("Slope One", "surprise"),
    "item-knn-cosine": ("Item kNN, adjusted cosine", "lenskit"),
    "user-knn-cosine": ("User kNN, adjusted cosine", "lenskit"),
}
NAMES = {"surprise": "Surprise", "lenskit": "LensKit"}
ALONE = {
    "lists": "Top-100 neighbours and all lists",
    "item-knn-lists": "`ItemKNN()`: fit and all lists",
    "user-knn-lists": "`UserKNN()`: fit and all lists",
    "slope-one-lists": "`SlopeOne()`: fit and all lists",
}
OPERATIONS = {
    "Ratings": "`Ratings` from a frame",
    "fit": "`ItemKNN(keep=100).fit`",
    "update": "Its `update` with 10 ratings",
}


def duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.0009995 else (1e6, "µs")
    return f"{seconds * size:.3g} {unit}"


def table(header: str, rows: list[list[str]]) -> None:
    lines = [header.split(","), ["---"] * (header.count(",") + 1), *rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n")


class Results:
    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder, self.names = folder, names
        self.speedups: dict[str, list[float]] = {}

    def record(self, *case: str) -> dict | None:
        path = self.folder / f"{'_'.join(case)}.json"
        return json.loads(path.read_text()) if path.exists() else None

    def answers(self, *case: str) -> dict[str, np.ndarray]:
        return dict(np.load(self.folder / f"{'_'.join(case)}.npz"))

    def ratio(self, label: str, theirs: float, ours: float) -> str:
        self.speedups.setdefault(label, []).append(theirs / ours)
        return f"{theirs / ours:.{int(theirs / ours < 10)}f}×"

    def predictions(self) -> None:
        ran = [(name, work) for work in PREDICTIONS for name in self.names if self.record(name, work, "frostlane")]
        rows = [self.prediction_row(*case) for case in ran]
        table("Work,Data,Frostlane,Peer,Speed-up,Peak MB: ours / peer,RMSE: ours / peer", rows)

    def prediction_row(self, name: str, work: str) -> list[str]:
        (label, peer), data = PREDICTIONS[work], self.answers(name)
        records = {library: found for library in ("frostlane", peer) if (found := self.record(name, work, library))}
        ours, *theirs = (record["seconds"]["total"] for record in records.values())
        if theirs:
            versus = [duration(theirs[0]), self.ratio(f"{label}\nagainst {NAMES[peer]}", theirs[0], ours)]
        else:
            versus = [left_out(name, work, peer) or "was not run", ""]
        errors = [self.answers(name, work, side)["predictions"] - data["values"][data["held_out"]] for side in records]
        scored = ~np.isnan(errors[-1])
        return [
            *(label, name, duration(ours), f"{NAMES[peer]} {versus[0]}", versus[1]),
            " / ".join(f"{record['megabytes'] or 0:,.0f}" for record in records.values()),
            " / ".join(f"{np.sqrt(np.mean(error[scored] ** 2)):.4f}" for error in errors),
        ]

    def lists(self) -> None:
        batches, singles = [], []
        for name in self.names:
            records = {peer: self.record(name, "lists", peer) for peer in ("implicit", "similaripy", "sparse_dot_topn")}
            if not (record := self.record(name, "lists", "frostlane")) or not all(records.values()):
                continue
            ours, row, single = record["seconds"], [name], [name]
            for part, label in (("neighbours", "Top-100 neighbours"), ("total", "Neighbours and all lists")):
                best, peer = min((r["seconds"][part], peer) for peer, r in records.items() if part in r["seconds"])
                ratio = self.ratio(f"{label}\nagainst the fastest peer", best, ours[part])
                row += [duration(ours[part]), f"{peer} {duration(best)}", ratio]
            mine, theirs = (self.answers(name, "lists", library) for library in ("frostlane", peer))
            same = [np.isclose(mine[part], theirs[part], rtol=1e-3, atol=1e-4).mean() for part in mine]
            batches.append([*row, " / ".join(f"{share:.1%}" for share in same)])
            for part in ("user", "visitor"):
                other = records["implicit"]["seconds"][part]
                ratio = self.ratio(f"One {part}'s top 10\nagainst implicit", other, ours[part])
                single += [duration(ours[part]), duration(other), ratio]
            singles.append(single)
        table(
            "Data,Neighbours,Fastest peer,Speed-up,With all lists,Fastest peer,Speed-up,Agree: items / users", batches
        )
        table("Data,A user,implicit,Speed-up,A visitor,implicit,Speed-up", singles)

    def growth(self) -> None:
        rows = []
        labels = {work: f"{label}: fit and predict" for work, (label, _) in PREDICTIONS.items()} | ALONE
        for work in (*labels, "operations"):
            small, large = (self.record(name, work, "frostlane") for name in ("generated-1m", "generated-10m"))
            for part in (small["seconds"] if work == "operations" else ["total"]) if small else ():
                times = [duration(side["seconds"][part]) if side else "not run" for side in (small, large)]
                memory = f"{large['megabytes'] or 0:,.0f}" if large and work in labels else ""
                rows.append([labels.get(work) or OPERATIONS.get(part, f"Its `{part}`"), *times, memory])
        table("Work,1M ratings,10M ratings,Peak MB at 10M", rows)


def draw(speedups: dict[str, list[float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for place, ratios in enumerate(speedups.values()):
        axes.plot(ratios, [place] * len(ratios), "o", color="#1668a8", alpha=0.7)
    axes.axvline(1, color="0.3")
    axes.set_yticks(range(len(speedups)), list(speedups), fontsize=8)
    axes.set(xscale="log", xlabel="Times as fast as the peer; one dot for each data set")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.grid(axis="x", which="both", alpha=0.25)
    figure.savefig(path, dpi=110)


def report(folder: Path, names: list[str], chart: Path | None) -> None:
    results = Results(folder, names)
    results.predictions()
    results.lists()
    results.growth()
    for label, ratios in results.speedups.items():
        print(f"{' '.join(label.split())}: geometric mean {statistics.geometric_mean(ratios):.1f}×")
    if chart:
        draw(results.speedups, chart)
