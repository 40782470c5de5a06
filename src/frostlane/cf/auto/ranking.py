"""The search for a ranker: tune EASE, then see whether neighbours or popularity add to it or replace it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.algorithm import Profiles
from frostlane.cf.auto.choice import Choice, pairs_within
from frostlane.cf.blend import Blend, evidence_and_peaks
from frostlane.cf.ease import EASE
from frostlane.cf.kernels.rows import Array
from frostlane.cf.kernels.top import Lists, best_of_rows
from frostlane.cf.knn import ItemKNN, UserKNN
from frostlane.cf.metrics import RankingTest, relevant_from
from frostlane.cf.model import Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.splits import Fold
from frostlane.cf.yardsticks import Popular

_LIST_LENGTH = 10
_FEWEST_USERS, _MOST_USERS = 30, 3000
_REGULARIZATIONS = (7, 20, 60, 200, 600, 2000, 6000, 20_000, 60_000)
_WEIGHTS = (0.15, 0.4, 1.0)
# Inverting takes n³ operations. Allowing so many for each rating keeps the time in step with the size of the data.
_OPERATIONS_PER_RATING = 200_000
_MOST_TUNING_ITEMS = 1500
_MOST_NEIGHBOUR_PAIRS = 2e9
# A blend scores every item for every user, which a single model need not.
_MOST_BLEND_CELLS = 1e9
_POOL_LENGTH = 30
_BLOCK_CELLS = 1 << 19


def choose_ranker(ratings: Ratings, fold: Fold | None, relevant: float | None, memory_mb: float, seed: int) -> Choice:
    affordable = max(500, round((_OPERATIONS_PER_RATING * len(ratings)) ** (1 / 3)))
    side = min(affordable, math.isqrt(int(memory_mb * 2**18)))
    ease = EASE(relevant=relevant, damping=0.25, max_items=_most_items(ratings, side))
    ease = ease.clone(memory_mb=max(memory_mb, ease.memory_mb))
    threshold = relevant_from(ratings, relevant)
    test = fold and RankingTest(fold, _LIST_LENGTH, threshold, _MOST_USERS, seed)
    if fold is None or test is None or len(test) < _FEWEST_USERS:
        return Choice("ranking", ease, "ndcg")

    small = ease.clone(max_items=_most_items(ratings, min(side // 2, _MOST_TUNING_ITEMS)))
    tuned = _tuned(small, fold.train, lambda model: _gains(test, test.lists(model)))
    popular = Popular(threshold if ratings.kind == "ratings" else None)
    models = [tuned.clone(max_items=ease.max_items), *_neighbour_models(fold.train), popular]
    fitted = [model.clone().fit(fold.train) for model in models]
    pool = _Pool(fitted, test)
    blending = len(ratings.users) * len(ratings.items) <= _MOST_BLEND_CELLS
    weights = _weights(pool.gains, len(models), blending)
    parts = [(model, float(weight)) for model, weight in zip(models, weights, strict=True) if weight]
    chosen = Blend(*zip(*parts, strict=True)) if len(parts) > 1 else parts[0][0]
    scores = (float(pool.gains(each).mean()) for each in (weights, np.eye(len(models))[-1]))
    return Choice("ranking", chosen, "ndcg", *scores)


def _most_items(ratings: Ratings, side: int) -> int | None:
    return None if min(len(ratings.users), len(ratings.items)) <= side else side


def _gains(test: RankingTest, lists: Array) -> Array:
    return test.ndcg(test.hits(lists))


def _is_better(gains: Array, than: Array, errors: float) -> bool:
    """Whether the users' mean gain exceeds so many standard errors. A smaller one may be the luck of the split."""
    differences = gains - than
    return bool(differences.mean() > errors * differences.std() / math.sqrt(len(differences)))


def _tuned(best: EASE, train: Ratings, gains_of: Callable[[Model], Array]) -> EASE:
    """One setting at a time, walking away from its default for as long as that helps."""
    best_gains = gains_of(best.clone().fit(train))
    ladders: dict[str, tuple[Any, ...]] = {"lukewarm": (0, 0.25, 0.5, 1)} if train.kind == "ratings" else {}
    for name, ladder in (ladders | {"regularization": _REGULARIZATIONS}).items():
        start = ladder.index(getattr(best, name))
        for steps in (ladder[:start][::-1], ladder[start + 1 :]):
            for value in steps:
                trial = best.clone(**{name: value})
                gains = gains_of(trial.clone().fit(train))
                if gains.mean() <= best_gains.mean():
                    break
                best, best_gains = trial, gains
            if getattr(best, name) != ladder[start]:
                break
    return best


def _neighbour_models(train: Ratings) -> list[Model]:
    """They reach the long tail that EASE may have had to leave out."""
    work = ((ItemKNN(k=100, shrinkage=10), train.by_user), (UserKNN(k=100), train.by_item))
    return [model for model, rows in work if pairs_within(rows) <= _MOST_NEIGHBOUR_PAIRS]


def _weights(gains_of: Callable[[Array], Array], count: int, blending: bool) -> Array:
    """Start from the first model unless another is better, and add each of the rest if that clearly helps."""
    alone = np.eye(count)
    weights, best_gains = alone[0], gains_of(alone[0])
    for other in alone[1:]:
        if _is_better(gains := gains_of(other), best_gains, 1):
            weights, best_gains = other, gains
    for other in alone[weights == 0] if blending else ():
        trials = [(weights + weight * other, gains_of(weights + weight * other)) for weight in _WEIGHTS]
        trial, gains = max(trials, key=lambda pair: pair[1].mean())
        if _is_better(gains, best_gains, 1.5):
            weights, best_gains = trial, gains
    return weights


class _Pool:
    """Each model's scores for the few items that any of them ranks high, so that a blend is cheap to try."""

    def __init__(self, models: list[Model], test: RankingTest) -> None:
        self._test, self._models = test, models
        self._everything = np.ones(len(models[0].ratings.items), np.bool_)
        step = max(1, _BLOCK_CELLS // len(self._everything))
        blocks = in_threads(self._block, (test.profiles.window(at, at + step) for at in range(0, len(test), step)))
        self._items, self._scores = (np.concatenate(parts) for parts in zip(*blocks, strict=True))

    def _block(self, profiles: Profiles) -> tuple[Array, Array]:
        """The pooled items by user, and their scaled scores by user, item and model."""
        tables, pooled = [], []
        for model in self._models:
            table, highest = evidence_and_peaks(model, profiles)
            lists = Lists.empty(len(table), _POOL_LENGTH)
            best_of_rows(table, profiles.rows, self._everything, lists)
            tables.append((table, highest))
            pooled.append(lists.positions)
        items = np.sort(np.concatenate(pooled, 1))
        items[:, 1:][items[:, 1:] == items[:, :-1]] = -1
        scores = np.stack([np.take_along_axis(table, items, 1) / highest[:, None] for table, highest in tables], 2)
        scores[items < 0] = np.nan
        return items, np.nan_to_num(scores)

    def gains(self, weights: Array) -> Array:
        # A trace of the last model, popularity, stands in for the fill-ins.
        totals = np.einsum("uim,m->ui", self._scores, weights) + 1e-9 * self._scores[:, :, -1]
        order = np.argsort(-totals, 1, kind="stable")[:, :_LIST_LENGTH]
        return _gains(self._test, np.take_along_axis(self._items, order, 1))
