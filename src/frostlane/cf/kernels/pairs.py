"""The small steps around a prediction. In NumPy each takes several calls, which for a few pairs are all of the time."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array


@kernel
def paired(users: Array, items: Array, user_count: int, item_count: int) -> tuple[Array, Array, int]:
    """Both at one length, and how many pairs have a position of -1; or -1 if a position is too high."""
    count = len(items) if len(users) == 1 else len(users)
    all_users, all_items = np.empty(count, np.int64), np.empty(count, np.int64)
    unknown, too_high = 0, False
    for pair in range(count):
        all_users[pair] = user = users[min(pair, len(users) - 1)]
        all_items[pair] = item = items[min(pair, len(items) - 1)]
        unknown += (user < 0) | (item < 0)
        too_high |= (user >= user_count) | (item >= item_count)
    return all_users, all_items, -1 if too_high else unknown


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


@kernel
def clipped(values: Array, low: float, high: float) -> Array:
    """NaN stays NaN."""
    within = np.empty(len(values))
    for place in range(len(values)):
        within[place] = low if values[place] < low else high if values[place] > high else values[place]
    return within
