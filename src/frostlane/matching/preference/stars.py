"""Predicting the stars that one company would give another, with whichever algorithm errs least on this site."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from frostlane.errors import InputError
from frostlane.matching.preference.history import Side
from frostlane.matching.preference.kernels.chains import Array
from frostlane.text import Text

STAR_ALGORITHMS = ("best", "user-knn", "item-knn", "slope-one", "blend")
SIMILARITIES = ("cosine", "pearson", "adjusted-cosine")
NEIGHBOURHOODS = ("per-target", "fixed")
MOST_NEIGHBOURS = 500

_FEWEST_RATINGS_TO_COMPARE = 30
_UNTIL_COMPARED = "item-knn"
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
    def __init__(self, settings: Settings) -> None:
        self.settings, self.report = settings, StarReport(_UNTIL_COMPARED, 0, 0, ())

    @classmethod
    def fit(cls, deals: pl.DataFrame, settings: Settings) -> "Stars":
        return cls(settings)

    def predict(self, rater: Side, asker: int, companies: Array) -> Array:
        return np.full(len(companies), np.nan)
