"""One entry for each pair of a user and an item, out of rows that may repeat or delete a pair."""

from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.rows import Array, grouped

POLICIES = ("latest", "first", "sum", "mean", "max", "error")


class Entries(NamedTuple):
    """Parallel arrays. A NaN value deletes its pair."""

    users: Array
    items: Array
    values: Array
    times: Array | None
    tallies: Array | None
    """How many rows each mean was taken over, which a later update needs. Only the policy "mean" has them."""

    def take(self, which: Array) -> Entries:
        return Entries._make(None if column is None else column[which] for column in self)


def in_pair_order(entries: Entries, user_count: int, item_count: int) -> Entries:
    """By user, then item; rows of one pair stay in the order given."""
    keys = _keys(entries)
    if (keys[1:] >= keys[:-1]).all():
        return entries
    del keys
    order = grouped(entries.items, item_count)[1]
    return entries.take(order[grouped(entries.users[order], user_count)[1]])


def repeating(entries: Entries) -> Array:
    """Of entries in pair order, which have the same pair as the one before."""
    repeats = np.zeros(len(entries.users), np.bool_)
    repeats[1:] = (entries.items[1:] == entries.items[:-1]) & (entries.users[1:] == entries.users[:-1])
    return repeats


def settled(entries: Entries, policy: str) -> Entries:
    """Entries in pair order, with deletions carried out and each pair's rows made one."""
    repeats, deleting = repeating(entries), np.isnan(entries.values)
    if not repeats.any() and not deleting.any():
        return entries
    if deleting.any():
        entries = entries.take(_after_last(deleting, repeats))
        repeats = repeating(entries)
    firsts = np.flatnonzero(~repeats)
    if len(firsts) == len(repeats):
        return entries
    values, times, tallies = entries.values, entries.times, entries.tallies
    if policy in ("latest", "first", "error"):
        return entries.take(_by_age(times, repeats, firsts, oldest=policy == "first"))
    if tallies is not None:
        totals, tallies = np.add.reduceat(values * tallies, firsts), np.add.reduceat(tallies, firsts)
        values = totals / tallies
    else:
        values = (np.maximum if policy == "max" else np.add).reduceat(values, firsts)
    times = None if times is None else np.maximum.reduceat(times, firsts)
    return Entries(entries.users[firsts], entries.items[firsts], values, times, tallies)


def _keys(entries: Entries) -> Array:
    keys = entries.users.astype(np.int64)
    keys <<= 32
    keys |= entries.items
    return keys


def _after_last(deleting: Array, repeats: Array) -> Array:
    """Which rows come after the last deletion of their pair."""
    rows = np.arange(len(repeats))
    last_deletion = np.maximum.reduceat(np.where(deleting, rows, -1), np.flatnonzero(~repeats))
    surviving: Array = rows > last_deletion[np.cumsum(~repeats) - 1]
    return surviving


def _by_age(times: Array | None, repeats: Array, firsts: Array, *, oldest: bool) -> Array:
    """The oldest or the latest row of each pair: by time, and then by place."""
    extreme = np.minimum if oldest else np.maximum
    rows = np.arange(len(repeats))
    if times is not None:
        at_extreme = times == extreme.reduceat(times, firsts)[np.cumsum(~repeats) - 1]
        rows = np.where(at_extreme, rows, len(rows) if oldest else -1)
    return extreme.reduceat(rows, firsts)
