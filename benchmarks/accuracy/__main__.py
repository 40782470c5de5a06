"""python -m benchmarks.accuracy DATA_DIR --peers PYTHON

PYTHON is an interpreter that has scikit-surprise, implicit and pandas. The peers' answers are kept under --work, so a
run that is stopped goes on where it was. Frostlane's are worked out afresh. The exit code is 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path
from statistics import mean

from benchmarks.accuracy.trial import Trial
from frostlane.cf import EASE, Auto, Baseline, ItemKNN, Model, Popular, SlopeOne, UserKNN

# Each set's file, and the least test rating that is relevant. Play counts are all relevant, and are not predicted.
SETS = {
    "ml-latest-small": ("ratings.csv", 4),
    "anime": ("anime_ratings.dat", 8),
    "jester": ("ratings.csv.gz", 5),
    "movietweetings": ("ratings.dat", 8),
    "filmtrust": ("ratings.txt", 3.5),
    "lastfm": ("user_artists.dat", None),
}
SURPRISE = {"KNNBaseline": "KNNBaseline-item", "SVD": "SVD-default", "SlopeOne": "SlopeOne-default"}
IMPLICIT = ("Cosine", "BM25", "ALS")
LIKE_SURPRISE = {
    "KNNBasic": {"similarity": "msd", "center": "none"},
    "KNNWithMeans": {"similarity": "msd", "center": "mean"},
    "KNNWithZScore": {"similarity": "msd", "center": "zscore"},
    "KNNBaseline": {"similarity": "baseline-pearson", "center": "baseline"},
}
SIDES_COMPARED = {"ml-latest-small": ("user",), "filmtrust": ("user", "item")}

Row = dict[str, object]


def prediction_row(trial: Trial, auto: Model) -> Row:
    peers = {f"Surprise {name}": trial.of_peer(f"surprise-{case}") for name, case in SURPRISE.items()}
    ours = {type(model).__name__: trial.rmse(model.fit(trial.train)) for model in (Baseline(), ItemKNN(), SlopeOne())}
    return compared(peers, ours, trial.rmse(auto), min)


def ranking_row(trial: Trial, auto: Model) -> Row:
    """Each peer is tried on two inputs, and gets the better of its results on the test data."""
    inputs = ("all", "liked" if trial.train.kind == "ratings" else "values")
    tried = {name: [trial.of_peer(f"implicit-{name}-{given}") for given in inputs] for name in IMPLICIT}
    peers = {f"implicit {name}": max(filter(None, scores), default=None) for name, scores in tried.items()}
    ours = {type(model).__name__: trial.ndcg(model.fit(trial.train)) for model in (Popular(), ItemKNN(), EASE())}
    return compared(peers, ours, trial.ndcg(auto), max)


def compared(peers: dict[str, float | None], ours: dict[str, float], auto: float, best_of) -> Row:
    best = best_of(filter(None, peers.values()), default=None)
    return peers | ours | {"Auto": auto, "change": best and auto / best - 1}


def agreement_rows(trial: Trial, sides: tuple[str, ...]) -> list[Row]:
    rows = []
    for side in sides:
        for name, settings in LIKE_SURPRISE.items():
            ours = trial.rmse((UserKNN if side == "user" else ItemKNN)(k=40, **settings).fit(trial.train))
            theirs = trial.of_peer(f"surprise-{name}-{side}")
            gap = theirs and abs(ours - theirs)
            rows.append({"class": name, "between": f"{side}s", "Surprise": theirs, "Frostlane": ours, "gap": gap})
    return rows


def print_table(title: str, rows: list[Row]) -> None:
    def cell(name: str, value: object) -> str:
        if isinstance(value, float):
            return f"{value:+.1%}" if name == "change" else f"{value:.4f}"
        return "–" if value is None else str(value)

    if rows:
        lines = [list(rows[0]), ["---"] * len(rows[0]), *([cell(*pair) for pair in row.items()] for row in rows)]
        print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


def targets(predicting: list[Row], ranking: list[Row], agreeing: list[Row]) -> list[Row]:
    rmse, ndcg, gaps = (
        [row[name] for row in rows if row[name] is not None]
        for rows, name in ((predicting, "change"), (ranking, "change"), (agreeing, "gap"))
    )
    checks = [
        ("RMSE no worse on every set", rmse, max, "+.1%", lambda figure: figure <= 0),
        ("RMSE 1% lower on average", rmse, mean, "+.1%", lambda figure: figure <= -0.01),
        ("nDCG@10 no worse on every set", ndcg, min, "+.1%", lambda figure: figure >= 0),
        ("nDCG@10 15% higher on average", ndcg, mean, "+.1%", lambda figure: figure >= 0.15),
        ("RMSE within 0.003 when configured alike", gaps, max, ".4f", lambda figure: figure <= 0.003),
    ]
    return [
        {"target": target, "measured": format(summary(figures), form), "met": "yes" if met(summary(figures)) else "NO"}
        for target, figures, summary, form, met in checks
        if figures
    ]


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--work", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    options = parser.parse_args()

    predicting, ranking, agreeing = [], [], []
    for name in options.sets:
        file, relevant = SETS[name]
        trial = Trial(options.data_dir / name / file, relevant, options.work / name, options.peers)
        auto = Auto().fit(trial.train)
        print(*(f"{name}: {choice}" for choice in auto.choices.values()), sep="\n", file=sys.stderr)
        if relevant is not None:
            predicting.append({"set": name} | prediction_row(trial, auto))
        ranking.append({"set": name} | ranking_row(trial, auto))
        agreeing += [{"set": name} | row for row in agreement_rows(trial, SIDES_COMPARED.get(name, ()))]
    verdicts = targets(predicting, ranking, agreeing)
    print_table("RMSE; the change is Auto's against the best peer", predicting)
    print_table("nDCG@10", ranking)
    print_table("RMSE when configured like Surprise", agreeing)
    print_table("Targets", verdicts)
    return int(any(row["met"] == "NO" for row in verdicts))


if __name__ == "__main__":
    sys.exit(main())
