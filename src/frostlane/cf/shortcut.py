"""The commonest query, one plain list from item neighbours, in one call of a kernel.

The ranking itself takes a few microseconds, so the general path's checks and small arrays would be most of the time.
Anything unusual, such as an unknown id or a bad value, is left to that path.
"""

import struct
from collections.abc import Iterable
from functools import partial
from itertools import repeat
from operator import itemgetter
from typing import Any

import numpy as np

from frostlane.cf.kernels.products import Factor, best_for_history
from frostlane.cf.kernels.rows import Array
from frostlane.cf.kernels.support import Support
from frostlane.cf.kernels.top import Lists, fill_list, length_of
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Recommendation

_LONGEST = 1000
_LARGEST_TABLED_ID = 2_000_000
_NO_PLACES, _EVERY_ITEM = np.empty(0, np.uint32), np.empty(0, np.bool_)
_RECOMMENDATIONS, _FROM_THE_MODEL = repeat(Recommendation), repeat("model")


class Shortcut:
    def __init__(self, ratings: Ratings, factor: Factor, support: Support) -> None:
        self.ratings, self.factor = ratings, factor
        self._users, self._items = ratings.users.by_id, ratings.items.by_id
        self._ids = ratings.items.as_array
        self.places = _places_by_id(self._ids)
        rule, (lines, *popular) = np.array([*support, *ratings.limits], np.float64), factor
        self.arguments: tuple[Any, ...] = (rule, *lines.rows[:3], *lines[1:], *popular)
        # A caller takes a room out while it works, so that no two threads share one.
        self._rooms: list[_Room] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_rooms": []}

    def recommend(self, user: Any, history: Any, n: int, fill: bool | None) -> list[Recommendation] | None:
        if type(n) is not int or not 0 < n <= _LONGEST:
            return None
        try:
            room = self._rooms.pop()
        except IndexError:
            room = _Room(self)
        try:
            if room.n != n:
                room.resize(n)
            if history is None:
                own = room.for_user(row := self._users[user])
            elif user is None and type(history) is dict and history:
                room.ends[1] = count = len(history)
                items = history if len(self.places) else self._positions(history)
                struct.pack_into(f"{count}I", room.items, 0, *items)
                struct.pack_into(f"{count}d", room.values, 0, *history.values())
                own = room.for_visitor(row := 0)
            else:
                return None
            if own < 0:
                return None
            sources: Iterable[str] = _FROM_THE_MODEL if own == n else ["model"] * own
            if own < n and (fill is None or fill):
                sources = [*sources, *["popular"] * (room.fill(self.ratings, row, history is None) - own)]
            fields = zip(self._ids[room.positions].tolist(), room.scores.tolist(), sources)  # noqa: B905
            # A named tuple's own constructor is written in Python, and would take as long as the ranking.
            return list(map(tuple.__new__, _RECOMMENDATIONS, fields, strict=False))
        except KeyError, TypeError, OverflowError, struct.error:
            return None
        finally:
            self._rooms.append(room)

    def _positions(self, history: dict[Any, Any]) -> Any:
        found = itemgetter(*history)(self._items)
        return found if len(history) > 1 else [found]


class _Room:
    """The arrays that one call works in, and the kernel with those filled in."""

    def __init__(self, shortcut: Shortcut) -> None:
        width = len(shortcut.ratings.items)
        ends, items, values = np.zeros(2, np.int64), np.empty(width, np.uint32), np.empty(width)
        self.ends, self.items, self.values = ends.data, items.data, values.data
        self._totals, spare = shortcut.factor.blank_totals()
        arguments: list[Any] = [*shortcut.arguments, self._totals, spare, ends, np.empty(width)]
        self._rank = partial(best_for_history, *arguments)
        self._users = _NO_PLACES, *shortcut.ratings.by_user[:3]
        self._visitor = shortcut.places, ends, items, values
        self.n = 0

    def resize(self, n: int) -> None:
        lists = Lists.empty(1, n)
        self.for_user, self.for_visitor = (partial(self._rank, *lists, *who) for who in (self._users, self._visitor))
        self.positions, self.scores, self.n = lists.positions[0], lists.scores[0], n

    def fill(self, ratings: Ratings, row: int, of_user: bool) -> int:
        """Complete the list with popular items, and return its length."""
        _, starts, items, _ = self._users if of_user else self._visitor
        seen = items[starts[row] : starts[row + 1]]
        fill_list(self.positions, self.scores, ratings.most_popular, seen, _EVERY_ITEM, self._totals, 0.0)
        return length_of(self.positions)


def _places_by_id(ids: Array) -> Array:
    """Small whole numbers are looked up in the kernel. An unknown one, or the last, has a place past all items."""
    if ids.dtype != np.int64 or ids[0] < 0 or ids[-1] > _LARGEST_TABLED_ID:
        return _NO_PLACES
    places = np.full(ids[-1] + 2, len(ids), np.uint32)
    places[ids] = np.arange(len(ids))
    return places
