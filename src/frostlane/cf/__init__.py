"""Collaborative filtering: user kNN, item kNN, Slope One and their kin. Knows nothing of freight."""

from frostlane._compiled import set_threads
from frostlane.cf.checks import DataWarning
from frostlane.cf.knn import ItemKNN, UserKNN
from frostlane.cf.measures import similarity
from frostlane.cf.model import Model, load
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution, Explanation, Recommendation, SimilarUser
from frostlane.cf.slope_one import SlopeOne
from frostlane.errors import InputError

__all__ = [
    "Contribution",
    "DataWarning",
    "Explanation",
    "InputError",
    "ItemKNN",
    "Model",
    "Ratings",
    "Recommendation",
    "SimilarUser",
    "SlopeOne",
    "UserKNN",
    "load",
    "set_threads",
    "similarity",
]
