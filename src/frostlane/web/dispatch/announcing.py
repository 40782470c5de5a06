"""Automatic recommendation: telling people of the new and changed listings that suit them, and of their deals."""

import functools
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from django.db import transaction

from frostlane.matching.board import Board
from frostlane.matching.results import Want
from frostlane.web.accounts.models import User
from frostlane.web.deals import journal
from frostlane.web.dispatch import inbox, live, suggesting
from frostlane.web.dispatch.lanes import Watchers
from frostlane.web.dispatch.models import Cursor, FirstPlace, Notice
from frostlane.web.dispatch.rows import KIND_THAT_WANTS, WANTS
from frostlane.web.dispatch.suggesting import Key
from frostlane.web.listings.models import KINDS, Change

LISTINGS, DEALS = "listings", "deals"
OWNERS_TOLD = 10
"""The owners of this many listings, which it suits best, hear of a listing."""

_AT_ONCE = 200


def announce_listings() -> None:
    live.current()  # Even with nothing to announce, so that the next listing does not wait for the board to be read.
    while changes := list(Change.objects.filter(revision__gt=_position(LISTINGS)).order_by("revision")[:_AT_ONCE]):
        batch = _Batch(live.current())
        for kind, pk in dict.fromkeys((change.kind, change.listing_id) for change in changes if change.kind in KINDS):
            for want in WANTS[kind]:
                batch.consider(want, pk)
        notices = batch.notices()
        batch.review_first_places()
        with transaction.atomic():
            if _move(LISTINGS, before=changes[0].revision, to=changes[-1].revision):
                inbox.deliver(notices)
                batch.save_first_places()


def announce_deals() -> None:
    # The first question is far cheaper than the second, and most seconds bring no news.
    while journal.latest() > (seen := _position(DEALS)) and (news := journal.news(seen, _AT_ONCE)):
        users = _users_of(company for item in news for company in item.company_ids)
        dispatchers = User.objects.filter(is_dispatcher=True, is_active=True).values_list("pk", flat=True)
        notices = [
            Notice(
                user_id=user,
                key=f"event:{item.revision}",
                reason=Notice.Reason.DEAL,
                text=item.text.to_json(),
                url=item.url,
                created_at=item.at,
            )
            for item in news
            for user in chain(*(users[company] for company in item.company_ids), dispatchers if item.urgent else ())
        ]
        with transaction.atomic():
            if _move(DEALS, before=news[0].revision, to=news[-1].revision):
                inbox.deliver(notices)


class _Batch:
    """What a run of changes means for inboxes and for the first places of lists."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._watchers = functools.cache(Watchers)
        self._changed: list[tuple[Want, int]] = []
        self._touched: list[tuple[Want, int]] = []
        self._first_places: dict[tuple[str, int], int] = {}
        self._suited: list[tuple[Key, int, dict[str, object]]] = []
        """A listing that is suited, its company, and the fields of the notice."""
        self._watched: list[Notice] = []

    def consider(self, want: Want, pk: int) -> None:
        listing, kind = self._board.get(want, str(pk)), KIND_THAT_WANTS[want]
        if listing is None:
            return
        about = {"key": inbox.key_text((kind, pk)), "sender": int(listing.company)}
        hidden = suggesting.dismissed(want, pk, by=want) | suggesting.dismissed(want, pk, by=want.opposite)
        self._changed.append((want, pk))
        for other in self._board.suited(want, listing.id, OWNERS_TOLD, hidden):
            key = want.finds, int(other.id)
            fields = {**about, "reason": Notice.Reason.MATCH, "suits": inbox.key_text(key)}
            self._suited.append((key, int(other.company), fields))
            self._touched.append((want.opposite, int(other.id)))
        self._watched += [
            Notice(user_id=user, reason=Notice.Reason.LANE, **about) for user in self._watchers(kind).of(listing)
        ]

    def notices(self) -> list[Notice]:
        """Matches come first, so that a listing that also lies on a saved lane is told with the better reason."""
        users = _users_of([*(company for _, company, _ in self._suited), *(notice.sender for notice in self._watched)])
        agents = _dispatchers_who_posted({key for key, _, _ in self._suited})
        matched = [
            Notice(user_id=user, **fields)
            for key, company, fields in self._suited
            for user in (*users[company], *agents.get(key, ()))
        ]
        return [*matched, *(notice for notice in self._watched if notice.user_id not in users[notice.sender])]

    def review_first_places(self) -> None:
        """Of the listings that changed and, as far as a long backlog allows, of those whose lists they may now lead."""
        for want, pk in dict.fromkeys([*self._changed, *self._touched[:_AT_ONCE]]):
            for first in self._board.matches(want, str(pk), 1, suggesting.dismissed(want, pk, by=want)):
                self._board.note_first(want, str(pk), first.listing.id)
                self._first_places[want.value, pk] = int(first.listing.id)

    def save_first_places(self) -> None:
        """A first place that stays keeps its row, and so its turn among the rivals for that listing."""
        new, outdated = dict(self._first_places), []
        for row in FirstPlace.objects.filter(listing_id__in={pk for _want, pk in new}):
            if new.get((row.want, row.listing_id)) == row.first_id:
                del new[row.want, row.listing_id]
            elif (row.want, row.listing_id) in new:
                outdated.append(row.pk)
        FirstPlace.objects.filter(pk__in=outdated).delete()
        FirstPlace.objects.bulk_create(
            FirstPlace(want=want, listing_id=pk, first_id=first) for (want, pk), first in new.items()
        )


def _users_of(companies: Iterable[int | None]) -> dict[int | None, list[int]]:
    users: dict[int | None, list[int]] = defaultdict(list)
    for company, user in User.objects.filter(company__in=set(companies), is_active=True).values_list("company", "pk"):
        users[company].append(user)
    return users


def _dispatchers_who_posted(listings: set[Key]) -> dict[Key, tuple[int]]:
    """A dispatcher posts for companies, and needs to hear what comes of it."""
    found: dict[Key, tuple[int]] = {}
    for kind in {kind for kind, _pk in listings}:
        theirs = KINDS[kind].objects.filter(posted_by__is_dispatcher=True, posted_by__is_active=True)
        rows = theirs.filter(pk__in=[pk for its_kind, pk in listings if its_kind == kind])
        found |= {(kind, pk): (user,) for pk, user in rows.values_list("pk", "posted_by")}
    return found


def _position(log: str) -> int:
    return Cursor.objects.get_or_create(log=log)[0].revision


def _move(log: str, *, before: int, to: int) -> bool:
    """False if another worker has taken these entries already."""
    return bool(Cursor.objects.filter(log=log, revision__lt=before).update(revision=to))
