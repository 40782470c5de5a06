"""Predicting the stars that one company would give another, with whichever algorithm errs least on this site."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from frostlane.cf import Blend, ItemKNN, Ratings, SlopeOne, UserKNN
from frostlane.cf.measures import MEASURES
from frostlane.cf.model import Model
from frostlane.errors import InputError
from frostlane.matching.preference.history import Side
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.kernels.stars import put_own_first
from frostlane.text import Text

STAR_ALGORITHMS = ("best", "user-knn", "item-knn", "slope-one", "blend")
SIMILARITIES = tuple(MEASURES)
NEIGHBOURHOODS = ("per-target", "fixed")
MOST_NEIGHBOURS = 500

_FEWEST_RATINGS_TO_COMPARE = 30
_UNTIL_COMPARED = "item-knn"
# Neighbours are found when fitting, so that a page does not wait for similarities.
_NEIGHBOURS_KEPT = 200
_FOLDS = 5
_MOST_HELD_OUT = 5000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The operator's choice of star predictor. The last three apply to `user-knn` and `item-knn`."""

    star_algorithm: str = "best"
    """`best` is the one with the lowest held-out error. `blend` is user and item kNN on three Pearson neighbours."""
    similarity: str = "pearson"
    neighbours: int = 40
    neighbourhood: str = "per-target"

    def __post_init__(self) -> None:
        choices = {"star_algorithm": STAR_ALGORITHMS, "similarity": SIMILARITIES, "neighbourhood": NEIGHBOURHOODS}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(Text("%(name)s must be one of: %(choices)s.", name=name, choices=", ".join(allowed)))
        if not 1 <= self.neighbours <= MOST_NEIGHBOURS:
            raise InputError(Text("The number of neighbours must be from 1 to %(most)s.", most=MOST_NEIGHBOURS))

    def predictors(self) -> dict[str, Model]:
        keep = max(self.neighbours, _NEIGHBOURS_KEPT)
        user_knn, item_knn = (
            knn(self.similarity, self.neighbours, neighbourhood=self.neighbourhood, keep=keep)
            for knn in (UserKNN, ItemKNN)
        )
        blend = Blend([knn("pearson", 3, neighbourhood="fixed", keep=3) for knn in (UserKNN, ItemKNN)])
        return {"user-knn": user_knn, "item-knn": item_knn, "slope-one": SlopeOne(), "blend": blend}


@dataclass(frozen=True, slots=True)
class StarError:
    algorithm: str
    rmse: float
    mae: float


@dataclass(frozen=True, slots=True)
class StarReport:
    in_use: str
    ratings: int
    """How many pairs of companies have a rating."""
    held_out: int
    errors: tuple[StarError, ...]
    """Each predictor's, and that of the plain `average`. Empty while there are too few ratings to tell."""


class Stars:
    """One model for the stars that shippers give, and one for the stars that they get."""

    def __init__(self, settings: Settings, report: StarReport, models: dict[Side, Model]) -> None:
        self.settings, self.report, self.models = settings, report, models
        self._positions = {rater: _positions_of_the_rated(model.ratings) for rater, model in models.items()}
        for model in models.values():
            # A model prepares itself at its first prediction, and no page should wait for that.
            model.predict_positions(np.zeros(1, np.int64), np.zeros(1, np.int64))

    @classmethod
    def fit(cls, deals: pl.DataFrame, settings: Settings) -> Stars:
        tables = _ratings_by_rater(deals)
        count = sum(map(len, tables.values()))
        held_out, errors = _compare(list(tables.values()), settings) if count >= _FEWEST_RATINGS_TO_COMPARE else (0, ())
        in_use = settings.star_algorithm
        if in_use == "best":
            rivals = [error for error in errors if error.algorithm in STAR_ALGORITHMS]
            in_use = min(rivals, key=lambda error: error.rmse).algorithm if rivals else _UNTIL_COMPARED
        models = {rater: settings.predictors()[in_use].fit(ratings) for rater, ratings in tables.items()}
        return cls(settings, StarReport(in_use, count, held_out, errors), models)

    def predict(self, rater: Side, asker: int, companies: Array) -> Array:
        """The asker's own average where it has rated a company, otherwise a prediction; NaN if nobody has."""
        if rater not in self.models:
            return np.full(len(companies), np.nan)
        model, items = self.models[rater], self._positions[rater].take(companies, mode="clip")
        ratings, user = model.ratings, model.ratings.users.position(asker)
        stars = model.predict_positions(np.full(len(items), user), items)
        put_own_first(ratings.by_user, user, items, stars)
        return stars


def _positions_of_the_rated(ratings: Ratings) -> Array:
    """By company number, with a last -1 that stands for all higher numbers."""
    companies = ratings.items.series.to_numpy()
    positions = np.full(companies.max() + 2, -1)
    positions[companies] = np.arange(len(companies))
    return positions


def _ratings_by_rater(deals: pl.DataFrame) -> dict[Side, Ratings]:
    """However often one company rates another, the pair is one rating: their mean."""
    tables: dict[Side, Ratings] = {}
    sides: dict[Side, tuple[str, str]] = {"shipper": ("partner", "stars"), "partner": ("shipper", "stars_for_shipper")}
    for rater, (rated, stars) in sides.items():
        given = deals.select(user=rater, item=rated, rating=stars).drop_nulls()
        if len(given):
            tables[rater] = Ratings(given.group_by("user", "item").mean(), scale=(1, 5), kind="ratings")
    return tables


def _compare(tables: list[Ratings], settings: Settings) -> tuple[int, tuple[StarError, ...]]:
    """Cross-validate, over as many of five seeded folds as it takes to hold out enough ratings."""
    misses: dict[str, list[Array]] = {}
    for ratings in (table for table in tables if len(table) >= _FOLDS):
        shuffled = np.random.default_rng(0).permutation(len(ratings))
        size = min(len(ratings) // _FOLDS, _MOST_HELD_OUT)
        for fold in range(min(_FOLDS, _MOST_HELD_OUT // size)):
            test = shuffled[fold * size : (fold + 1) * size]
            train = ratings.take(np.delete(shuffled, slice(fold * size, (fold + 1) * size)))
            users, items, truth = (
                ratings.by_user.owners()[test],
                ratings.by_user.columns[test],
                ratings.by_user.values[test],
            )
            for name, model in settings.predictors().items():
                misses.setdefault(name, []).append(model.fit(train).predict_positions(users, items) - truth)
            misses.setdefault("average", []).append(train.mean - truth)
    joined = {name: np.concatenate(parts) for name, parts in misses.items()}
    errors = (
        StarError(name, float(np.sqrt(np.mean(miss**2))), float(np.abs(miss).mean())) for name, miss in joined.items()
    )
    return len(joined["average"]), tuple(errors)
