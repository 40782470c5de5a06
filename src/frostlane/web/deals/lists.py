"""A user's offers and deals, newest first, in a time that does not grow with their number."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Substr
from django.db.models.lookups import IContains
from django.utils import timezone

from frostlane.freight.names import plain_plate
from frostlane.web.accounts.models import Company, User
from frostlane.web.deals.models import Deal, Rating, Side
from frostlane.web.listings.models import Location
from frostlane.web.parameters import whole_number

RATING_REMINDER = timedelta(days=14)
SEARCHED_AT_ONCE = 5000
MOST_WORDS = 5


class Newest:
    """The rows of a query that a user is a side of, to slice and count.

    A database sorts all the rows of `shipper = x OR partner = x` before it gives the first. Each half on its own is
    read in order from an index.
    """

    def __init__(self, rows: Any, user: User) -> None:
        self._rows = rows
        own = user.company_id or 0
        halves = [rows.filter(shipper=own), rows.filter(partner=own)]
        self._parts = [rows] if user.is_dispatcher else halves
        self._in_both = rows.none() if user.is_dispatcher else rows.filter(shipper=own, partner=own)

    def __len__(self) -> int:
        return int(sum(part.count() for part in self._parts) - self._in_both.count())

    def __getitem__(self, window: slice) -> list[Any]:
        ids = {pk for part in self._parts for pk in part.order_by("-pk").values_list("pk", flat=True)[: window.stop]}
        return list(
            self._rows.model.objects.for_page().filter(pk__in=sorted(ids, reverse=True)[window]).order_by("-pk")
        )

    def floor(self, most: int) -> int:
        """An id above which each half has at most that many rows, or 0 if neither has more."""
        beyond = (part.order_by("-pk").values_list("pk", flat=True)[most : most + 1] for part in self._parts)
        return int(max((pk for found in beyond for pk in found), default=0))


def search(rows: Any, user: User, words: str, most: int) -> tuple[list[Any], int]:
    """The newest rows that have all the words, and the id at which the search stopped, or 0 if it read them all.

    No index helps to find a part of a name, so one search reads only so far back. A number finds its row anywhere.
    """
    floor = Newest(rows, user).floor(SEARCHED_AT_ONCE)
    wanted = (_has(word, user, rows.model) for word in words.split()[:MOST_WORDS])
    found = Newest(rows.filter(*wanted, pk__gt=floor), user)[:most]
    if number := whole_number(words):
        numbered = Newest(rows.filter(pk=number), user)[:1]
        found = [*numbered, *(row for row in found if row not in numbered)]
    return found, floor


def _has(word: str, user: User, model: type) -> Q:
    """A match must not give away what the user cannot see: another's reference, or a plate before agreement."""
    named = Company.objects.filter(name__icontains=word).values("pk")
    places = Location.objects.filter(name__icontains=word).values("pk")
    public = Q(shipper__in=named) | Q(partner__in=named) | Q(cargo__goods__icontains=word)
    public |= Q(cargo__origin__in=places) | Q(cargo__destination__in=places)
    reference = Q(cargo__reference__icontains=word)
    plate = Q(IContains(Substr("truck__asset", len("plate:") + 1), plain_plate(word) or word))
    if user.is_dispatcher:
        return public | reference | plate
    knows_plate = Q(partner=user.company_id) | (Q(void=False) if model is Deal else Q())
    return public | (reference & Q(shipper=user.company_id)) | (plate & knows_plate)


def to_rate(user: User, most: int) -> list[Deal]:
    """Recently finished deals that the user's company has not rated."""
    recent = Deal.objects.filter(finished_at__gt=timezone.now() - RATING_REMINDER)
    recent = recent.exclude(state=Deal.State.CANCELLED).exclude(shipper=F("partner")).order_by("-finished_at")
    ids: list[int] = []
    for side in Side:
        unrated = ~Exists(Rating.objects.filter(deal=OuterRef("pk"), side=side))
        ids += recent.filter(unrated, **{side.value: user.company_id or 0}).values_list("pk", flat=True)[:most]
    return list(Deal.objects.for_page().filter(pk__in=ids).order_by("-finished_at")[:most])
