"""The small steps around a prediction. In NumPy each takes several calls, which for a few pairs are all of the time."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array


@kernel
def pair_up(users: Array, items: Array, user_count: int, item_count: int, pairs: Array) -> int:
    """Fill the rows of `pairs`: users and items at one length, and then those of the pairs with no position of -1.

    Returns how many such known pairs there are, or -1 if a position is too high.
    """
    known, too_high = 0, False
    for pair in range(pairs.shape[1]):
        pairs[0, pair] = pairs[2, known] = user = users[min(pair, len(users) - 1)]
        pairs[1, pair] = pairs[3, known] = item = items[min(pair, len(items) - 1)]
        known += (user >= 0) & (item >= 0)
        too_high |= (user >= user_count) | (item >= item_count)
    return -1 if too_high else known


@kernel
def spread_out(estimates: Array, pairs: Array, predictions: Array) -> int:
    """Give the known `pairs` their estimates, and the rest NaN. The pairs left with NaN replace the known ones.

    Returns how many those are.
    """
    known = missing = 0
    for pair in range(len(predictions)):
        user, item = pairs[0, pair], pairs[1, pair]
        is_known = (user >= 0) & (item >= 0)
        predictions[pair] = estimates[known] if is_known else np.nan
        pairs[2, missing], pairs[3, missing] = user, item
        known, missing = known + is_known, missing + np.isnan(predictions[pair])
    return missing


@kernel
def complete(predictions: Array, stand_ins: Array, low: float, high: float) -> None:
    """Put the stand-ins where there is NaN, for as long as they last, and clip all. NaN that is left stays NaN."""
    used = 0
    for pair in range(len(predictions)):
        value = predictions[pair]
        if np.isnan(value) and used < len(stand_ins):
            value, used = stand_ins[used], used + 1
        predictions[pair] = low if value < low else high if value > high else value


@kernel
def by_target(targets: Array, sources: Array, order: Array, work: Array) -> tuple[Array, Array, Array, int]:
    """Given the order that sorts the targets: the distinct ones, their bounds among the sources, and their work."""
    asked, bounds = np.empty(len(order), np.int64), np.empty(len(order) + 1, np.int64)
    ordered, count, total = np.empty(len(order), np.int64), 0, 0
    for place in range(len(order)):
        target, ordered[place] = targets[order[place]], sources[order[place]]
        if count == 0 or target != asked[count - 1]:
            asked[count], bounds[count] = target, place
            count, total = count + 1, total + work[target]
    bounds[count] = len(order)
    return asked[:count], bounds[: count + 1], ordered, total


@kernel
def summed_offsets(mean: float, of_users: Array, of_items: Array, users: Array, items: Array) -> Array:
    """A position of -1 has no offset."""
    sums = np.empty(len(users))
    for pair in range(len(sums)):
        user, item = users[pair], items[pair]
        sums[pair] = mean + (of_users[user] if user >= 0 else 0.0) + (of_items[item] if item >= 0 else 0.0)
    return sums
