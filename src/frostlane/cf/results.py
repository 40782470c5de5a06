"""What queries return."""

from typing import NamedTuple

from frostlane.cf.ids import Id


class Recommendation(NamedTuple):
    item: Id
    score: float
    source: str = "model"
    """Either "model", or "popular" for a fill-in after the evidence ran out."""


class SimilarUser(NamedTuple):
    user: Id
    score: float


class Contribution(NamedTuple):
    """One term of a score."""

    kind: str
    """An "item" that the user rated, a neighbouring "user", or a term such as "centre", "clip" or "fallback"."""
    id: Id | None
    value: float
    weight: float | None = None
    """The similarity, or whatever weighs this term in the algorithm."""
    rating: float | None = None


class Explanation(NamedTuple):
    """A score and the contributions that add up to it, the largest first."""

    score: float
    contributions: list[Contribution]
