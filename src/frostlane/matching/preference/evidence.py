"""The kinds of evidence that a preference is made of, and what each counts for until a site has learned its own.

score = Σ weight · log(1 + evidence / FAINTEST). No weight is negative, so a booking never lowers a score.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from frostlane.matching.preference.kernels import combining
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.kernels.weigh import (
    EVERYONE,
    MEASURE,
    OBJECTIONS,
    OWN,
    SIMILAR_PARTNERS,
    SIMILAR_SHIPPERS,
)
from frostlane.text import Text


@dataclass(frozen=True, slots=True)
class Evidence:
    """A sum over past deals. A deal at one of the three scales counts for a quarter of one here and now."""

    label: Text
    weight: float
    origin_km: float = inf
    destination_km: float = inf
    days: float = 30
    source: int = EVERYONE
    backwards: bool = False


EVIDENCE = (
    Evidence(Text("This very lane"), 0.12, 3, 3),
    Evidence(Text("Lanes between the same cities"), 0.05, 100, 100),
    Evidence(Text("Lanes between the same provinces"), 0.08, 300, 300),
    Evidence(Text("The same origin"), 0.14, origin_km=3),
    Evidence(Text("The same destination"), 0.20, destination_km=25),
    Evidence(Text("The same direction in the last few days"), 0.20, destination_km=150, days=4),
    Evidence(Text("The return lane"), 0.02, 75, 75, backwards=True),
    Evidence(Text("The shipper's own deals"), 0.06, days=14, source=OWN),
    Evidence(Text("The shipper's own deals on nearby lanes"), 0.08, 100, 100, source=OWN),
    Evidence(Text("Deals of similar shippers"), 0.03, days=90, source=SIMILAR_SHIPPERS),
    Evidence(Text("Lanes of similar carriers and stores"), 0.02, 100, 100, days=90, source=SIMILAR_PARTNERS),
)

# Dismissals and bad ratings are obeyed, not learned: preference × exp(−Σ weight · evidence).
_OBJECTIONS = (
    Evidence(Text("Objections to the company"), 0.5, days=90, source=OBJECTIONS),
    Evidence(Text("Objections on this lane"), 1.0, 100, 100, days=90, source=OBJECTIONS),
)
_OBJECTION_WEIGHTS = np.array([objection.weight for objection in _OBJECTIONS])


def without_recency(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [replace(one, days=inf) for one in evidence]


def measures_of(evidence: Sequence[Evidence]) -> Array:
    """The table that the kernels work from. Objections are its last rows."""
    rows = [
        (e.source, e.backwards, e.origin_km**-2, e.destination_km**-2, 1 / e.days) for e in (*evidence, *_OBJECTIONS)
    ]
    return np.array(rows, MEASURE)


def features_of(sums: Array) -> Array:
    """What the weights multiply, from the kernels' sums."""
    return combining.features(sums, len(sums) - len(_OBJECTIONS))


def preference_of(sums: Array, weights: Array) -> Array:
    """Scores on a fixed scale from 0 to 1, on which one fresh deal of every kind is worth about 0.8."""
    return combining.preferences(sums, weights, _OBJECTION_WEIGHTS)
