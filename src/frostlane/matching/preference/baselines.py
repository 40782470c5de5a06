"""The rules of thumb that the preference model has to beat. Each counts earlier bookings."""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np

from frostlane.matching.preference.history import History
from frostlane.matching.preference.kernels.chains import Array
from frostlane.text import Text

BASELINES = {
    "popularity": Text("The most booked"),
    "own_history": Text("The shipper's own history, then the most booked"),
    "lane": Text("This lane, then own history, then the most booked"),
    "rounded_lane": Text("The same, with lanes rounded to whole degrees"),
}


class Baselines:
    def __init__(self, history: History) -> None:
        self._history = history
        self._counted = 0
        self._popularity = np.zeros(history.records["partner"].max() + 1, np.int64)
        self._counts: defaultdict[Hashable, Counter[int]] = defaultdict(Counter)
        # Adding zero turns −0.0 into 0.0, which has other bytes.
        self._rounded = np.round(history.lanes) + 0.0

    def catch_up(self, morning: int) -> Array:
        """Count the bookings before this position in the history, and return the partners that they know."""
        bookings = self._history.bookings
        stop = int(np.searchsorted(bookings, morning))
        new = bookings[self._counted : stop]
        partners = self._history.records["partner"][new]
        np.add.at(self._popularity, partners, 1)
        for position, partner in zip(new.tolist(), partners.tolist(), strict=True):
            for key in self._keys(position):
                self._counts[key][partner] += 1
        self._counted = stop
        return np.flatnonzero(self._popularity)

    def have_worked_together(self, position: int) -> bool:
        return int(self._history.records["partner"][position]) in self._counts[self._keys(position)[0]]

    def scores(self, position: int, partners: Array) -> list[Array]:
        """Each baseline's scores for one booking, in the order of `BASELINES`."""
        own, lane, rounded_lane = (self._dense(self._counts[key])[partners] for key in self._keys(position))
        popularity = self._popularity[partners]
        # Each level is worth more than the highest count, so the next one only breaks its ties.
        level = int(popularity.max(initial=0)) + 1
        then = own * level + popularity
        return [popularity, then, lane * level**2 + then, rounded_lane * level**2 + then]

    def _keys(self, position: int) -> tuple[Hashable, ...]:
        shipper = int(self._history.records["shipper"][position])
        return shipper, self._history.lanes[position].tobytes(), b"~" + self._rounded[position].tobytes()

    def _dense(self, counts: Counter[int]) -> Array:
        dense = np.zeros(len(self._popularity), np.int64)
        dense[list(counts)] = list(counts.values())
        return dense
