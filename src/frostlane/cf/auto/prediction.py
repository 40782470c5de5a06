"""The search for a predictor: tune the baseline, then blend it with factors and neighbours by least squares."""

import math

import numpy as np

from frostlane.cf.auto.choice import Choice, pairs_within
from frostlane.cf.blend import Blend
from frostlane.cf.factors import Factors
from frostlane.cf.kernels.rows import Array
from frostlane.cf.knn import ItemKNN, UserKNN
from frostlane.cf.metrics import PredictionTest
from frostlane.cf.model import Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.slope_one import SlopeOne
from frostlane.cf.splits import Fold
from frostlane.cf.yardsticks import Baseline

_FEWEST_PAIRS = 100
_DAMPINGS = (1.5, 4, 10, 25)
_MOST_MODELS = 5
# A model's work may be so many times the ratings, or else a few seconds' worth.
_MOST_PAIRS_PER_RATING, _AFFORDABLE_PAIRS = 1000, 1e9


def choose_predictor(fold: Fold | None) -> Choice:
    if fold is None or len(fold.test) < _FEWEST_PAIRS:
        return Choice("prediction", Blend([Baseline(), ItemKNN()]), "rmse")
    test = PredictionTest(fold)

    def errors_of(model: Model) -> Array:
        errors: Array = model.clone().fit(fold.train).predict_positions(test.users, test.items) - test.truth
        return errors

    baseline = Baseline()
    for name in ("item_damping", "user_damping"):
        trials = [baseline.clone(**{name: damping}) for damping in _DAMPINGS]
        baseline = min(trials, key=lambda trial: _rmse(errors_of(trial)))
    models = [baseline, Baseline(), Factors(8, 15), Factors(), *_neighbour_models(fold.train)]
    errors = np.array([errors_of(model) for model in models])
    used, weights = _selected(errors)
    chosen = Blend([models[index] for index in used], weights.tolist()) if len(used) > 1 else models[used[0]]
    return Choice("prediction", chosen, "rmse", _rmse(_blended(errors[used], weights)), _rmse(errors[1]))


def _neighbour_models(train: Ratings) -> list[Model]:
    """Few close neighbours and many loose ones err differently, which is what a blend gains from."""
    affordable = max(_AFFORDABLE_PAIRS, _MOST_PAIRS_PER_RATING * len(train))
    models: list[Model] = []
    if pairs_within(train.by_user) <= affordable:
        models += [ItemKNN("baseline-pearson", k=k) for k in (15, 50)]
        models += [ItemKNN("cosine", k=15), ItemKNN("adjusted-cosine", k=30, center="mean"), SlopeOne()]
    if pairs_within(train.by_item) <= affordable:
        models += [UserKNN("baseline-pearson", k=50), UserKNN("adjusted-cosine", k=30, center="zscore")]
    return models


def _selected(errors: Array) -> tuple[list[int], Array]:
    """Add the model that helps most, for as long as its gain is clear and worth another model's time."""
    used, weights = [int(np.square(errors).sum(1).argmin())], np.ones(1)
    while len(used) < min(_MOST_MODELS, len(errors)):
        trials = [[*used, other] for other in range(len(errors)) if other not in used]
        best = min(trials, key=lambda trial: _rmse(_blended(errors[trial], _weights(errors[trial]))))
        before = np.square(_blended(errors[used], weights))
        gains = before - np.square(_blended(errors[best], _weights(errors[best])))
        if gains.mean() <= max(gains.std() / math.sqrt(len(gains)), 0.001 * before.mean()):
            break
        used, weights = best, _weights(errors[best])
    return used, weights


def _weights(errors: Array) -> Array:
    """Those that add up to 1 and give the least squared error. The ridge keeps near twins from cancelling out."""
    products = np.einsum("ap,bp->ab", errors, errors)
    ridge = (10 * products.trace() / errors.size or 1) * np.eye(len(errors))
    solution = np.linalg.solve(products + ridge, np.ones(len(errors)))
    # Rounded, so that the choice can be read, and does not turn on the last digit of a sum.
    weights: Array = (solution / solution.sum()).round(2)
    return weights


def _blended(errors: Array, weights: Array) -> Array:
    blended: Array = np.einsum("m,mp->p", weights / weights.sum(), errors)
    return blended


def _rmse(errors: Array) -> float:
    return math.sqrt(np.square(errors).mean())
