"""From sums of evidence to one preference for each candidate."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.matching.preference.kernels.chains import Array

FAINTEST = 1e-4
NOTHING_KNOWN = 0.25
"""The preference for a company of which nothing is known. Evidence raises it, and objections lower it."""


@kernel
def features(sums: Array, kinds: int) -> Array:
    """What the weights multiply, for the first rows of `sums`."""
    logs = np.zeros((kinds, sums.shape[1]), np.float32)
    for row in range(kinds):
        for n, total in enumerate(sums[row]):
            if total:
                logs[row, n] = np.log(total * np.float32(1 / FAINTEST) + np.float32(1))
    return logs


@kernel
def preferences(sums: Array, weights: Array, objection_weights: Array) -> Array:
    """The rows of `sums` are those of the two sets of weights in turn."""
    logs, scores = features(sums, len(weights)), np.empty(sums.shape[1])
    fresh = weights.sum() * np.log1p(1 / FAINTEST)
    for n in range(len(scores)):
        strength = objections = 0.0
        for row, weight in enumerate(weights):
            strength += weight * logs[row, n]
        for row, weight in enumerate(objection_weights):
            objections += weight * sums[len(weights) + row, n]
        raised = NOTHING_KNOWN + (1 - NOTHING_KNOWN) * np.tanh(strength / fresh)
        scores[n] = raised * np.exp(-objections) if objections else raised
    return scores
