"""The search for a ranker: tune EASE, then see whether neighbours or popularity add to it or replace it."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from frostlane.cf.auto.choice import Choice, pairs_within
from frostlane.cf.blend import Blend
from frostlane.cf.ease import EASE
from frostlane.cf.kernels.rows import Array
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
_POOL_LENGTH = 50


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
    pool = _Pool((model.clone().fit(fold.train) for model in models), test)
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
    weights: Array = alone[0]
    best_gains = gains_of(weights)
    for other in alone[1:]:
        if _is_better(gains := gains_of(other), best_gains, 1):
            weights, best_gains = other, gains
    for other in alone[weights == 0] if blending else ():
        trials = [(weights + weight * other, gains_of(weights + weight * other)) for weight in _WEIGHTS]
        trial, gains = max(trials, key=lambda pair: pair[1].mean())
        # Each further model slows every query, so it must also add a hundredth.
        if _is_better(gains, best_gains, 1.5) and gains.mean() > 1.01 * best_gains.mean():
            weights, best_gains = trial, gains
    return weights


class _Pool:
    """Each model's best few items for each user, so that a blend is cheap to try. Scores further down count as 0."""

    def __init__(self, models: Iterable[Model], test: RankingTest) -> None:
        self._test = test
        lists = [
            model._top(test.profiles, model._wanted(test.profiles, _POOL_LENGTH, "evidence", None, None, False))
            for model in models
        ]
        listed = np.concatenate([each.positions for each in lists], 1)
        order = listed.argsort(1)
        is_new = np.diff(np.take_along_axis(listed, order, 1), axis=1, prepend=-2) != 0
        slots = np.empty_like(listed)
        np.put_along_axis(slots, order, is_new.cumsum(1) - 1, 1)
        self._items = np.full((len(test), slots.max() + 1), -1)
        np.put_along_axis(self._items, slots, listed, 1)
        self._scores = np.zeros((len(lists), *self._items.shape), np.float32)
        for table, own_slots, each in zip(self._scores, np.hsplit(slots, len(lists)), lists, strict=True):
            scores = np.where(each.positions >= 0, each.scores, 0)
            np.put_along_axis(table, own_slots, scores / np.where(scores[:, :1] > 0, scores[:, :1], 1), 1)

    def gains(self, weights: Array) -> Array:
        # A trace of the last model, popularity, stands in for the fill-ins.
        totals = np.einsum("m,mui->ui", weights, self._scores) + 1e-9 * self._scores[-1]
        order = np.argsort(-totals, 1, kind="stable")[:, :_LIST_LENGTH]
        return _gains(self._test, np.take_along_axis(self._items, order, 1))
