"""New, changed and deleted ratings, merged into a set of ratings without sorting it again."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frostlane._compiled import in_threads
from frostlane.cf.ids import Ids
from frostlane.cf.inputs import Columns, columns_of
from frostlane.cf.kernels.rows import Array, Rows, spliced, starts_of
from frostlane.cf.ratings import Ratings, as_entries, count_repeats
from frostlane.cf.repeats import Entries, in_pair_order, repeating, settled
from frostlane.errors import InputError


class Moves(NamedTuple):
    """What an update did to the users, or to the items."""

    places: Array
    """The new position of each old one, or -1 where its last rating went."""
    touched: Array
    """The new positions of those whose ratings changed."""


class Change(NamedTuple):
    ratings: Ratings
    """The ratings after the change."""
    users: Moves
    items: Moves


def changed(ratings: Ratings, more: Any, remove: Any) -> Change:
    """What reading the old rows and then the new ones would give. Removals come first."""
    gone, new = (columns_of(data.to_frame() if isinstance(data, Ratings) else data, {}) for data in (remove, more))
    if new.values is None and len(new.users) and ratings.kind == "ratings":
        raise InputError(
            "The model was fitted on ratings, so new rows need one: (user, item, rating). Pairs to drop go in remove=."
        )
    users, items = ratings.users.including(new.users), ratings.items.including(new.items)
    grown = _relabelled(ratings, users, items)
    edits = _joined(_deletions(grown, gone), _additions(grown, new))
    edits = in_pair_order(edits, len(users), len(items))
    merged = _merged(grown, edits)
    # An id goes with its last rating, as it would in a refit.
    users = users.where(_still_used(merged.by_user, edits.users))
    items = items.where(_still_used(merged.by_item, edits.items))
    return Change(
        _relabelled(merged, users, items),
        _moves(ratings.users, users, grown.users.series.gather(edits.users)),
        _moves(ratings.items, items, grown.items.series.gather(edits.items)),
    )


def _additions(ratings: Ratings, new: Columns) -> Entries:
    like = float(ratings.by_user.values[0]) if ratings.kind == "likes" else 1.0
    users, items = ratings.users.positions(new.users), ratings.items.positions(new.items)
    return _timed_like(ratings, as_entries(new, users, items, ratings.declared, like))


def _deletions(ratings: Ratings, gone: Columns) -> Entries:
    users, items = ratings.users.positions(gone.users), ratings.items.positions(gone.items)
    entries = as_entries(gone._replace(values=np.full(len(users), np.nan)), users, items, ratings.declared)
    return _timed_like(ratings, entries.take((users >= 0) & (items >= 0)))


def _timed_like(ratings: Ratings, entries: Entries) -> Entries:
    """Rows without a time count as the latest, and times are dropped where the old ratings have none."""
    if ratings.times is None:
        return entries._replace(times=None)
    if entries.times is None:
        return entries._replace(times=np.full(len(entries.users), ratings.times.max() if len(entries.users) else 0.0))
    return entries


def _joined(first: Entries, second: Entries) -> Entries:
    return Entries._make(None if a is None else np.concatenate([a, b]) for a, b in zip(first, second, strict=True))


def _merged(ratings: Ratings, edits: Entries) -> Ratings:
    pairs = edits.take(~repeating(edits))
    places, found = ratings.by_user.locate(pairs.users, pairs.items)
    old = pairs.take(found)
    stored = (ratings.by_user.values, ratings.times, ratings.tallies)
    old = Entries._make([old.users, old.items, *(None if part is None else part[places[found]] for part in stored)])
    both = in_pair_order(_joined(old, edits), len(ratings.users), len(ratings.items))
    count_repeats(both, ratings.users, ratings.items, ratings.declared)
    new = settled(both, ratings.declared.policy)

    sides = (
        (ratings.by_user, old, new, ratings.times, ratings.tallies),
        (ratings.by_item, _turned(old, ratings), _turned(new, ratings), None, None),
    )
    (by_user, (times, tallies)), (by_item, _) = in_threads(lambda side: _spliced(*side), sides)
    merged = Ratings.assemble(ratings.users, ratings.items, by_user, ratings.declared, times, tallies)
    merged.by_item = by_item
    return merged


def _turned(entries: Entries, ratings: Ratings) -> Entries:
    swapped = entries._replace(users=entries.items, items=entries.users)
    return in_pair_order(swapped, len(ratings.items), len(ratings.users))


def _spliced(
    rows: Rows, old: Entries, new: Entries, times: Array | None, tallies: Array | None
) -> tuple[Rows, list[Array | None]]:
    """`rows` with the entries `old` taken out and `new` put in, and likewise the arrays that run beside it."""
    leaving, arriving = rows.locate(old.users, old.items)[0], rows.locate(new.users, new.items)[0]
    arriving += np.arange(len(arriving)) - np.searchsorted(leaving, arriving)

    def splice(stored: Array, added: Array) -> Array:
        return spliced(stored, leaving, arriving, added.astype(stored.dtype))

    growth = np.bincount(new.users, minlength=rows.height) - np.bincount(old.users, minlength=rows.height)
    columns, values = splice(rows.columns, new.items), splice(rows.values, new.values)
    beside = [None if a is None or b is None else splice(a, b) for a, b in ((times, new.times), (tallies, new.tallies))]
    return Rows(rows.starts + starts_of(growth), columns, values, rows.width), beside


def _relabelled(ratings: Ratings, users: Ids, items: Ids) -> Ratings:
    """The same ratings under other tables of ids, which hold every id that has a rating."""
    if users is ratings.users and items is ratings.items:
        return ratings
    user_places, item_places = users.positions(ratings.users.series), items.positions(ratings.items.series)
    if _keep_order(user_places) and _keep_order(item_places):
        by_user = moved(ratings.by_user, user_places, item_places, len(users), len(items))
        result = Ratings.assemble(users, items, by_user, ratings.declared, ratings.times, ratings.tallies)
        result.by_item = moved(ratings.by_item, item_places, user_places, len(items), len(users))
        return result
    # The first id that is no number turns the order of all from numeric to alphabetical.
    old = ratings.by_user
    entries = Entries(user_places[old.owners()], item_places[old.columns], old.values, ratings.times, ratings.tallies)
    entries = in_pair_order(entries, len(users), len(items))
    by_user = Rows.from_entries(*entries[:3], (len(users), len(items)))
    return Ratings.assemble(users, items, by_user, ratings.declared, entries.times, entries.tallies)


def _keep_order(places: Array) -> bool:
    return bool((np.diff(places[places >= 0]) > 0).all())


def moved(rows: Rows, row_places: Array, column_places: Array, height: int, width: int) -> Rows:
    lengths = np.zeros(height, np.int64)
    lengths[row_places[row_places >= 0]] = rows.lengths()[row_places >= 0]
    in_place = np.array_equal(column_places, np.arange(len(column_places)))
    columns = rows.columns if in_place else column_places.astype(np.uint32).take(rows.columns)
    return Rows(starts_of(lengths), columns, rows.values, width)


def _still_used(rows: Rows, edited: Array) -> Array:
    used = np.ones(rows.height, np.bool_)
    used[edited] = rows.lengths()[edited] > 0
    return used


def _moves(before: Ids, after: Ids, edited: pl.Series) -> Moves:
    touched = np.unique(after.positions(edited))
    return Moves(np.arange(len(before)) if after is before else after.positions(before.series), touched[touched >= 0])
