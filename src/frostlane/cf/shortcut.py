"""The commonest query, one plain list from item neighbours, in one call of a kernel.

The ranking itself takes a few microseconds, so the general path's checks and small arrays would be most of the time.
Anything unusual, such as an unknown id, a bad value or a list that needs filling, is left to that path.
"""

import struct
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from frostlane.cf.kernels.products import best_for_history, blank_totals
from frostlane.cf.kernels.rows import Array
from frostlane.cf.kernels.sums import Lines
from frostlane.cf.kernels.support import Support
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Recommendation

_LONGEST = 1000
_recommendation = partial(tuple.__new__, Recommendation)


class _Room(NamedTuple):
    n: int
    items: Array
    values: Array
    scratch: tuple[Array, Array, Array]
    positions: Array
    scores: Array


class Shortcut:
    def __init__(self, ratings: Ratings, lines: Lines, support: Support) -> None:
        self._users, self._items, self._ids = ratings.users.by_id, ratings.items.by_id, ratings.items.as_list
        self._starts, self._by_user = ratings.by_user.starts.tolist(), ratings.by_user
        self._rule = (*support, *ratings.limits)
        self._lines = (*lines.rows[:3], lines.dense_places, lines.dense)
        # A caller takes a room out while it works, so that no two threads share one.
        self._rooms: list[_Room] = []

    def __call__(self, user: Any, history: Any, n: int) -> list[Recommendation] | None:
        if type(n) is not int or not 0 < n <= _LONGEST:
            return None
        room = self._room(n)
        _, items, values, scratch, positions, scores = room
        try:
            if history is None:
                position = self._users[user]
                first, stop = self._starts[position], self._starts[position + 1]
                items, values = self._by_user.columns, self._by_user.values
            elif user is None and type(history) is dict:
                first, stop = 0, len(history)
                struct.pack_into(f"{stop}I", items.data, 0, *map(self._items.__getitem__, history))
                struct.pack_into(f"{stop}d", values.data, 0, *history.values())
            else:
                return None
            if not best_for_history(items, values, first, stop, self._rule, self._lines, scratch, positions, scores):
                return None
            ids = map(self._ids.__getitem__, positions.tolist()[0])
            return list(map(_recommendation, zip(ids, scores.tolist()[0], repeat("model"))))
        except (KeyError, TypeError, struct.error):
            return None
        finally:
            self._rooms.append(room)

    def _room(self, n: int) -> _Room:
        try:
            room = self._rooms.pop()
        except IndexError:
            width = len(self._ids)
            scratch = np.zeros(2, np.int64), np.empty(width), blank_totals(width)
            room = _Room(0, np.empty(width, np.uint32), np.empty(width), scratch, np.empty(0), np.empty(0))
        return (
            room if room.n == n else room._replace(n=n, positions=np.empty((1, n), np.int64), scores=np.empty((1, n)))
        )
