"""Spreading attention over the board. It reorders a few good matches, and changes no score."""

from collections.abc import Sequence

from frostlane.matching.results import Want

POINTS_PER_RIVAL = 15.0
MOST_POINTS_GIVEN_UP = 60.0
PLACES_THAT_CAN_LEAD = 10
NEWCOMER_PLACE = 5


class FirstPlaces:
    """Whose first suggestion each listing is. A truck can take one job, so it should not lead everyone's list."""

    def __init__(self) -> None:
        self._first: dict[tuple[Want, str], str] = {}
        self._askers: dict[tuple[Want, str], list[str]] = {}

    def note(self, want: Want, asker: str, first: str) -> None:
        if self._first.get((want, asker)) != first:
            self.forget(want, asker)
            self._first[want, asker] = first
            self._askers.setdefault((want, first), []).append(asker)

    def forget(self, want: Want, asker: str) -> None:
        if (first := self._first.pop((want, asker), None)) is not None:
            self._askers[want, first].remove(asker)
            if not self._askers[want, first]:
                del self._askers[want, first]

    def leader(self, want: Want, asker: str, ranked: Sequence[tuple[str, float]]) -> int:
        """Which of these ids and scores, best first, should lead the list."""
        close = [pair for pair in ranked[:PLACES_THAT_CAN_LEAD] if pair[1] >= ranked[0][1] - MOST_POINTS_GIVEN_UP]
        points = [score - POINTS_PER_RIVAL * self._rivals(want, asker, found) for found, score in close]
        return points.index(max(points))

    def _rivals(self, want: Want, asker: str, found: str) -> int:
        """Only those who had it first count, so that a list does not change because of later askers."""
        askers = self._askers.get((want, found), ())
        return askers.index(asker) if self._first.get((want, asker)) == found else len(askers)
