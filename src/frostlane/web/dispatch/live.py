"""This process's board, kept in step with the database by following its logs.

Every use first asks how far the logs have come, in one small query. So a change that any process has committed is on
the board before the next answer is given.
"""

import functools
import threading
from collections import defaultdict
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from frostlane.matching.board import Board
from frostlane.matching.preference import Preference
from frostlane.matching.results import Want
from frostlane.web.deals import history
from frostlane.web.deals.models import Counter
from frostlane.web.dispatch import rows, training
from frostlane.web.dispatch.models import FirstPlace, PublishedModel
from frostlane.web.dispatch.worker import server_name
from frostlane.web.listings import reference
from frostlane.web.listings.models import Change, ChangeCounter


class Heads(NamedTuple):
    listings: int
    history: int
    first_places: int
    model: int


# Written out because building them with the ORM would take longer than a search of the board.
_HEADS = f"""SELECT
    (SELECT MAX(revision) FROM {ChangeCounter._meta.db_table}),
    (SELECT MAX(revision) FROM {Counter._meta.db_table}),
    (SELECT MAX(id) FROM {FirstPlace._meta.db_table}),
    (SELECT MAX(id) FROM {PublishedModel._meta.db_table} WHERE server = %s)"""
_CHANGES = f"SELECT kind, listing_id FROM {Change._meta.db_table} WHERE revision > %s AND revision <= %s"


class Follower:
    def __init__(self) -> None:
        self._server = server_name()
        self._lock = threading.Lock()
        self._board = Board(timezone.now())
        self._seen: Heads | None = None
        self._learned_up_to = 0
        self._locations: rows.Locations = {}

    def board(self) -> Board:
        return self.board_and("NULL")[0]

    def board_and(self, question: str, *values: int) -> tuple[Board, Any]:
        """Also the value of an SQL expression, which then costs no trip to the database of its own."""
        heads, answer = self._ask(question, *values)
        if heads != self._seen:
            with self._lock:
                # Another thread may have caught up meanwhile, and further than this one had looked.
                if (heads := self._ask("NULL")[0]) != self._seen:
                    self._catch_up(heads)
        self._board.advance(timezone.now())
        return self._board, answer

    def _ask(self, question: str, *values: int) -> tuple[Heads, Any]:
        with connection.cursor() as cursor:
            cursor.execute(f"{_HEADS}, {question}", [self._server, *values])
            *heads, answer = cursor.fetchone()
        return Heads._make([head or 0 for head in heads]), answer

    def _catch_up(self, heads: Heads) -> None:
        """Each step can be repeated, so a failure half way leaves nothing wrong for the next try."""
        seen = self._seen
        board = seen and self._follow_listings(seen.listings, heads.listings)
        if board is None:
            seen, board = None, Board(timezone.now(), reference.current().roads)
            self._locations = {}
            rows.load_all(board, self._locations)
            self._seen, self._learned_up_to = None, 0
        if seen is None or heads.model != seen.model:
            self._switch_model(board)
        if seen is None or heads.history != seen.history or heads.model != seen.model:
            self._add_new_deals(board.preference)
        if seen is None or heads.first_places != seen.first_places:
            # Tidying may delete the newest rows, but their numbers are not used again.
            newer = FirstPlace.objects.filter(pk__gt=seen.first_places if seen else 0).order_by("pk")
            for want, listing_id, first_id in newer.values_list("want", "listing_id", "first_id"):
                board.note_first(Want(want), str(listing_id), str(first_id))
        self._board, self._seen = board, heads

    def _follow_listings(self, seen: int, head: int) -> Board | None:
        """None if the log has a gap, as after a restore or days without a request."""
        if seen == head:
            return self._board
        with connection.cursor() as cursor:
            cursor.execute(_CHANGES, [seen, head])
            log = cursor.fetchall()
        changed = defaultdict(set)
        for kind, listing_id in log:
            changed[kind].add(listing_id)
        if len(log) != head - seen:
            return None
        if changed.pop("reference", None):
            self._board = self._board.repacked(reference.current().roads)
        for kind, keys in changed.items():
            rows.reload(self._board, kind, keys, self._locations)
        return self._board

    def _switch_model(self, board: Board) -> None:
        model = training.published()
        preference = model and training.load(model)
        if model and preference:
            board.use(preference)
            self._learned_up_to = model.revision

    def _add_new_deals(self, preference: Preference) -> None:
        if training.far_behind(self._learned_up_to):
            return
        changed = history.changed_since(self._learned_up_to)
        new = [row for row in changed if row.first_revision > self._learned_up_to and not row.void]
        rows.set_places(new, ("origin", "destination"), self._locations)
        for row in new:
            # A booking has no side of its own: it counts for both.
            preference.add(row.to_domain(), "partner" if row.side == "partner" else "shipper")
        self._learned_up_to = max((row.revision for row in changed), default=self._learned_up_to)


@functools.cache
def follower() -> Follower:
    return Follower()


def current() -> Board:
    return follower().board()
