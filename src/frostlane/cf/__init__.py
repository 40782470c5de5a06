"""Collaborative filtering: user kNN, item kNN, Slope One and their kin. Knows nothing of freight."""

from frostlane._compiled import set_threads
from frostlane.cf.auto import Auto
from frostlane.cf.blend import Blend
from frostlane.cf.checks import DataWarning
from frostlane.cf.ease import EASE
from frostlane.cf.evaluation import evaluate
from frostlane.cf.factors import Factors
from frostlane.cf.knn import ItemKNN, UserKNN
from frostlane.cf.measures import similarity
from frostlane.cf.model import Model, load
from frostlane.cf.plotting import plot
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution, Explanation, Recommendation, SimilarUser
from frostlane.cf.slope_one import SlopeOne
from frostlane.cf.splits import split_ratings
from frostlane.cf.tuning import tune
from frostlane.cf.yardsticks import Baseline, Popular
from frostlane.errors import InputError

__all__ = [
    "EASE",
    "Auto",
    "Baseline",
    "Blend",
    "Contribution",
    "DataWarning",
    "Explanation",
    "Factors",
    "InputError",
    "ItemKNN",
    "Model",
    "Popular",
    "Ratings",
    "Recommendation",
    "SimilarUser",
    "SlopeOne",
    "UserKNN",
    "evaluate",
    "load",
    "plot",
    "set_threads",
    "similarity",
    "split_ratings",
    "tune",
]
