"""Bringing a table of nearest neighbours up to date after a change."""

import numpy as np

from frostlane.cf.changes import Change, moved
from frostlane.cf.kernels.neighbours import patch_nearest
from frostlane.cf.kernels.rows import Array, Rows, stacked
from frostlane.cf.kernels.select import Picks
from frostlane.cf.measures import Space
from frostlane.cf.weighting import TERM_WEIGHTINGS

# Past this share of the work of a new table, patching saves nothing.
_MOST_WORK = 0.3
_MOST_CELLS = 20_000_000


def updated_table(table: Rows, k: int, before: Space, after: Space, change: Change) -> Rows:
    """The table that a search of `after` would give. Only similarities with a row that changed can differ."""
    places = (change.users if after.of_users else change.items).places
    altered = _altered_rows(before, after, change)
    if altered is None or not _worth_patching(after, altered, places):
        return after.nearest_of_all(k)
    count = len(after.work)
    unaltered = np.ones(count + 1, np.bool_)
    unaltered[altered] = False
    survivors = table if (places >= 0).all() else table.take(np.flatnonzero(places >= 0))
    old = moved(survivors, places[places >= 0], np.arange(0), count, count)
    others = after.as_others(densify=False)
    # Similarity is symmetric, so the altered rows' own neighbours tell every other row about them.
    fresh = after.nearest_to(altered, None, others).transposed()
    fresh = Rows(fresh.starts, altered.astype(np.uint32)[fresh.columns], fresh.values, count)

    patched = Rows.blank(count, len(old.values) + len(fresh.values), count)
    usable = np.where(unaltered[places], places, -1)
    doubtful = patch_nearest(old, usable, fresh, min(k, 2**31), Picks.of_size(count + len(altered)), patched)
    doubtful[altered] = True
    again = np.flatnonzero(doubtful)
    return _with_rows(patched, again, after.nearest_to(again, k, others))


def _altered_rows(before: Space, after: Space, change: Change) -> Array | None:
    """The rows whose prepared values changed, or None if the measure has a term that moves them all."""
    measure = after.measure
    if measure != before.measure or measure.name == "baseline-pearson" or measure.weighting in TERM_WEIGHTINGS:
        return None
    if measure.name == "log-likelihood" and before.formula != after.formula:
        return None
    if after.of_users:
        return change.users.touched
    if measure.name == "adjusted-cosine":
        # A user's mean is in every one of that user's ratings.
        return np.union1d(change.items.touched, after.ratings.by_user.take(change.users.touched).columns)
    return change.items.touched


def _worth_patching(space: Space, altered: Array, places: Array) -> bool:
    in_order = (np.diff(places[places >= 0]) > 0).all()
    small = space.work[altered].sum() <= _MOST_WORK * space.work.sum() and space.room[altered].sum() <= _MOST_CELLS
    return bool(in_order and small)


def _with_rows(table: Rows, positions: Array, rows: Rows) -> Rows:
    pieces, start = [], 0
    for index, position in enumerate(positions.tolist()):
        pieces += [table.window(start, position), rows.window(index, index + 1)]
        start = position + 1
    return stacked([*pieces, table.window(start, table.height)])
