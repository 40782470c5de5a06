"""A search over a grid of settings."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

from frostlane.cf.describing import describe
from frostlane.cf.ease import EASE
from frostlane.cf.evaluation import evaluate
from frostlane.cf.metrics import LOWER_IS_BETTER, PREDICTION_METRICS
from frostlane.cf.model import Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.yardsticks import Popular
from frostlane.errors import InputError

MOST_COMBINATIONS = 10_000

_Grid = Mapping[str, list[Any]]
_KNN_FOR_PREDICTION: _Grid = {
    "similarity": ["cosine", "pearson", "adjusted-cosine", "baseline-pearson"],
    "k": [20, 40, 80],
}
_KNN_FOR_RANKING: _Grid = {"k": [20, 40, 100, 200], "shrinkage": [1, 10, 100]}
_USUAL_GRIDS: dict[str, _Grid] = {
    "SlopeOne": {"variant": ["weighted", "plain", "item-means"]},
    "EASE": {"regularization": [20, 60, 200, 600, 2000], "damping": [0, 0.25]},
    "Factors": {"factors": [8, 16, 32], "regularization": [10, 20, 40]},
    "Baseline": {"user_damping": [1, 5, 15], "item_damping": [1, 3, 10, 25]},
}


class Tuning(NamedTuple):
    model: Model
    """The best one, fitted on all the ratings."""
    settings: dict[str, Any]
    """Its place in the grid."""
    table: pl.DataFrame
    """As from `evaluate`, best first."""


def tune(
    model: Model,
    ratings: Any,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    metric: str | None = None,
    **options: Any,
) -> Tuning:
    """Try every combination in `grid`, `{setting: [values]}`, on the same folds. The `options` are `evaluate`'s.

    `metric` decides. It is rmse by default, and ndcg for likes, counts and models that only rank.
    """
    if not isinstance(model, Model):
        raise InputError(f"Give a model to tune, such as ItemKNN(); not {model!r}.")
    ratings = Ratings.of(ratings)
    metric = metric or ("rmse" if ratings.kind == "ratings" and not isinstance(model, EASE | Popular) else "ndcg")
    combinations = _combinations(model, grid or _usual_grid(model, metric))
    trials = {describe(model.clone(**settings)): settings for settings in combinations}
    others = options.pop("metrics", None) or ()
    metrics = [metric, *([others] if isinstance(others, str) else others)]
    table = evaluate([model.clone(**settings) for settings in trials.values()], ratings, metrics=metrics, **options)
    table = table.sort(metric, descending=metric not in LOWER_IS_BETTER, maintain_order=True)
    best = next(trials[name] for name in table["model"] if name in trials)
    return Tuning(model.clone(**best).fit(ratings), best, table)


def _usual_grid(model: Model, metric: str) -> _Grid:
    """Without the settings that the model was given, which the caller has thereby fixed."""
    name, settings = type(model).__name__, model.settings()
    if "similarity" in settings:
        grid = _KNN_FOR_PREDICTION if metric in PREDICTION_METRICS else _KNN_FOR_RANKING
    else:
        grid = _USUAL_GRIDS.get(name, {})
    if free := {key: values for key, values in grid.items() if settings[key] == getattr(type(model), key)}:
        return free
    raise InputError(f"Say what to try for {name} with grid=. Its settings are: {', '.join(settings)}.")


def _combinations(model: Model, grid: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if not isinstance(grid, Mapping):
        raise InputError(f'The grid is one dict of settings, such as {{"k": [10, 40]}}; not {grid!r}.')
    choices = {}
    for name, values in grid.items():
        if name not in model.settings():
            raise InputError(f"{type(model).__name__} has no setting {name!r}. It has: {', '.join(model.settings())}.")
        choices[name] = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
        if not choices[name]:
            raise InputError(f"The grid needs a list of values for {name}, not {values!r}.")
    if (count := math.prod(map(len, choices.values()))) > MOST_COMBINATIONS:
        raise InputError(f"The grid has {count:,} combinations; the limit is {MOST_COMBINATIONS:,}.")
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
