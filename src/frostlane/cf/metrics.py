"""How good a model's predictions and lists are, on ratings that it has not seen."""

import math

import numpy as np

from frostlane.cf.algorithm import Profiles
from frostlane.cf.checks import check_number
from frostlane.cf.ids import Ids
from frostlane.cf.kernels.rows import Array
from frostlane.cf.model import Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.splits import Fold

PREDICTION_METRICS = ("rmse", "mae", "coverage")
RANKING_METRICS = ("precision", "recall", "ndcg", "map", "catalogue")
LOWER_IS_BETTER = ("rmse", "mae")


def relevant_from(ratings: Ratings, relevant: float | None = None) -> float:
    """The least value that is worth recommending: as given, or else any like or count, and the scale's top quarter."""
    if relevant is not None:
        check_number("relevant", relevant)
        return float(relevant)
    if ratings.kind != "ratings":
        return -math.inf
    low, high = ratings.scale
    threshold, values = low + 0.75 * (high - low), ratings.by_user.values
    # A few outliers can stretch the scale until its top quarter is all but empty.
    return threshold if (values >= threshold).mean() >= 0.1 else float(np.quantile(values, 0.9, method="higher"))


class PredictionTest:
    """Every test pair counts, with the model's fallback where it has no estimate."""

    def __init__(self, fold: Fold) -> None:
        rows = fold.test.by_user
        self.users = _positions(fold.test.users, fold.train.users)[rows.owners()]
        self.items = _positions(fold.test.items, fold.train.items)[rows.columns]
        self.truth = rows.values

    def measure(self, model: Model) -> dict[str, float]:
        predictions = model.predict_positions(self.users, self.items, fallback=False)
        missing = np.isnan(predictions)
        predictions[missing] = model._fallback(self.users[missing], self.items[missing]).clip(*model.ratings.scale)
        errors = np.abs(predictions - self.truth)
        return {"rmse": math.sqrt(np.square(errors).mean()), "mae": errors.mean(), "coverage": 1 - missing.mean()}


class RankingTest:
    """Each user with a relevant test rating gets a list out of all the items that they have not rated in training."""

    def __init__(self, fold: Fold, n: int, relevant: float, most_users: int | None = None, seed: int = 0) -> None:
        train, test = fold
        liked = test.by_user.where(test.by_user.values >= relevant)
        users = np.flatnonzero(liked.lengths())
        if most_users is not None and len(users) > most_users:
            users = np.sort(np.random.default_rng(seed).choice(users, most_users, replace=False))
        self.n = n
        self.profiles = _profiles(train, _positions(test.users, train.users)[users])
        self._liked = liked.take(users)
        self._test_items = _positions(train.items, test.items)

    def __len__(self) -> int:
        return self._liked.height

    def lists(self, model: Model, rank_by: str = "evidence") -> Array:
        """The positions of the items that `recommend` would give each user, padded with -1."""
        wanted = model._wanted(self.profiles, self.n, rank_by, None, None, False)
        lists = model._top(self.profiles, wanted)
        model._fill(lists, wanted, None)
        return lists.positions

    def hits(self, lists: Array) -> Array:
        items = np.where(lists >= 0, self._test_items[lists], -1).ravel()
        found = self._liked.locate(np.repeat(np.arange(len(lists)), lists.shape[1]), items)[1]
        return found.reshape(lists.shape)

    def ndcg(self, hits: Array) -> Array:
        """For each user."""
        ideal_hits = np.minimum(self._liked.lengths(), self.n)
        discounts = 1 / np.log2(np.arange(max(hits.shape[1], ideal_hits.max())) + 2)
        scores: Array = (hits * discounts[: hits.shape[1]]).sum(1) / discounts.cumsum()[ideal_hits - 1]
        return scores

    def measure(self, model: Model, rank_by: str = "evidence") -> dict[str, float]:
        lists = self.lists(model, rank_by)
        hits, liked = self.hits(lists), self._liked.lengths()
        precisions = hits.cumsum(1) / np.arange(1, hits.shape[1] + 1)
        return {
            "precision": hits.sum(1).mean() / self.n,
            "recall": (hits.sum(1) / liked).mean(),
            "ndcg": self.ndcg(hits).mean(),
            "map": ((precisions * hits).sum(1) / np.minimum(liked, self.n)).mean(),
            "catalogue": np.count_nonzero(np.bincount(lists[lists >= 0])) / len(model.ratings.items),
        }


def _profiles(train: Ratings, users: Array) -> Profiles:
    """A user who is only in the test data, at position -1, has an empty history."""
    rows = train.by_user.take(np.maximum(users, 0))
    return Profiles(users, rows.where(np.repeat(users >= 0, rows.lengths())))


def _positions(ids: Ids, among: Ids) -> Array:
    return np.arange(len(ids)) if ids is among else among.positions(ids.series)
