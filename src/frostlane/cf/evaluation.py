"""Several models side by side, on ratings that they have not seen."""

import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from frostlane.cf.checks import DataWarning, check_choice, check_count
from frostlane.cf.describing import describe
from frostlane.cf.metrics import PREDICTION_METRICS, RANKING_METRICS, PredictionTest, RankingTest, relevant_from
from frostlane.cf.model import RANKINGS, Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.splits import Fold, split_ratings
from frostlane.cf.yardsticks import Baseline, Popular
from frostlane.errors import InputError
from frostlane.progress import progress as progress_bar


def evaluate(
    models: Model | Iterable[Model] | Mapping[str, Model],
    ratings: Any,
    *,
    split: str | None = None,
    folds: int = 5,
    test_share: float = 0.2,
    test: Any = None,
    metrics: str | Sequence[str] | None = None,
    n: int = 10,
    relevant: float | None = None,
    rank_by: str = "evidence",
    yardsticks: bool = True,
    seed: int = 0,
    progress: bool | None = False,
) -> pl.DataFrame:
    """One row for each model: its name, each metric's mean over the folds, and the seconds that a fold took.

    - `split`, `folds`, `test_share`, `seed`: as for `split_ratings`, with "k-fold" the default. Or give `test` ratings.
    - `metrics`: of rmse, mae and coverage (the share of pairs with an estimate), and of precision, recall, ndcg, map
      and catalogue (the share of items in any list) for lists of `n`. By default all that suit the kind of data.
    - `relevant`: the least test rating that makes a hit. By default, where the top quarter of the scale starts.
    - `yardsticks`: whether to add `Baseline` and `Popular`.
    - `progress`: whether to show a bar on stderr; None shows one on a terminal.

    The models given are left as they are: copies are fitted.
    """
    check_count("n", n)
    check_choice("rank_by", rank_by, RANKINGS)
    ratings = Ratings.of(ratings)
    named, wanted = _named(models, ratings, yardsticks), _metrics(metrics, ratings)
    threshold = relevant_from(ratings, relevant)
    if test is None:
        split = split or "k-fold"
        each_fold: Iterable[Fold] = split_ratings(ratings, split, folds=folds, test_share=test_share, seed=seed)
    elif split is None:
        each_fold = [_given_fold(ratings, test)]
    else:
        raise InputError("Give either split= or test=, not both.")

    rows: list[dict[str, Any]] = []
    with progress_bar("Evaluating", shown=progress) as report:
        for fold in each_fold:
            predicting = PredictionTest(fold) if set(wanted) & set(PREDICTION_METRICS) else None
            ranking = _ranking_test(fold, n, threshold) if set(wanted) & set(RANKING_METRICS) else None
            for name, model in named.items():
                report(len(rows), len(named) * (folds if split == "k-fold" else 1))
                started = time.perf_counter()
                fitted = model.clone().fit(fold.train)
                figures = predicting.measure(fitted) if predicting else {}
                figures |= ranking.measure(fitted, rank_by) if ranking else {}
                rows.append({"model": name, **figures, "seconds": time.perf_counter() - started})
    table = pl.DataFrame(rows, schema={"model": pl.String} | dict.fromkeys([*wanted, "seconds"], pl.Float64))
    table = table.group_by("model", maintain_order=True).mean()
    if any(table.null_count().row(0)):
        raise InputError(f"No test rating reaches {threshold:g}, so no list can be judged. Lower relevant=.")
    return table


def _named(models: Any, ratings: Ratings, yardsticks: bool) -> dict[str, Model]:
    listed = list(
        models.values() if isinstance(models, Mapping) else models if isinstance(models, Iterable) else [models]
    )
    if not listed or not all(isinstance(model, Model) for model in listed):
        raise InputError(f"Give a model such as ItemKNN(), a list of them, or a dict of them by name; not {models!r}.")
    named = dict(zip(map(str, models) if isinstance(models, Mapping) else map(describe, listed), listed, strict=True))
    if yardsticks:
        for yardstick in (Baseline(), Popular()) if ratings.kind == "ratings" else (Popular(),):
            named.setdefault(describe(yardstick), yardstick)
    return named


def _metrics(metrics: str | Sequence[str] | None, ratings: Ratings) -> list[str]:
    if not metrics:
        return [*(PREDICTION_METRICS if ratings.kind == "ratings" else ()), *RANKING_METRICS]
    wanted = list(dict.fromkeys([metrics] if isinstance(metrics, str) else metrics))
    for metric in wanted:
        check_choice("A metric", metric, PREDICTION_METRICS + RANKING_METRICS)
    return wanted


def _given_fold(train: Ratings, test: Any) -> Fold:
    test = Ratings.of(test)
    if train.kind == "ratings" and test.kind == "likes" and (test.by_user.values == 1).all():
        raise InputError("The training data has ratings, and the test data has only likes.")
    fold = Fold(train, test)
    pairs = PredictionTest(fold)
    known = (pairs.users >= 0) & (pairs.items >= 0)
    if not known.any():
        raise InputError("No test pair has a user and an item from the training data. Are the columns the same?")
    if seen := np.count_nonzero(train.by_user.locate(pairs.users[known], pairs.items[known])[1]):
        warnings.warn(f"{seen:,} of {len(test):,} test pairs are in the training data too.", DataWarning, 3)
    return fold


def _ranking_test(fold: Fold, n: int, relevant: float) -> RankingTest | None:
    return RankingTest(fold, n, relevant) if (fold.test.by_user.values >= relevant).any() else None
