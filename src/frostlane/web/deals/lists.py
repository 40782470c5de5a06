"""A user's offers and deals, newest first, in a time that does not grow with their number."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from frostlane.web.accounts.models import User
from frostlane.web.deals.models import Deal, Rating, Side

RATING_REMINDER = timedelta(days=14)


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


def to_rate(user: User, most: int) -> list[Deal]:
    """Recently finished deals that the user's company has not rated."""
    recent = Deal.objects.filter(finished_at__gt=timezone.now() - RATING_REMINDER)
    recent = recent.exclude(state=Deal.State.CANCELLED).exclude(shipper=F("partner")).order_by("-finished_at")
    ids: list[int] = []
    for side in Side:
        unrated = ~Exists(Rating.objects.filter(deal=OuterRef("pk"), side=side))
        ids += recent.filter(unrated, **{side.value: user.company_id or 0}).values_list("pk", flat=True)[:most]
    return list(Deal.objects.for_page().filter(pk__in=ids).order_by("-finished_at")[:most])
