"""Writing to the change log."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from frostlane.web.listings import bulk, counters
from frostlane.web.listings.models import Change, ChangeCounter, Listing


def record(event: str, *listings: Listing) -> None:
    """Log a change. Make this the last write of the transaction: it holds the one counter until the commit."""
    _append(event, [(listing.kind, listing.pk) for listing in listings])


def record_reference() -> None:
    """Log that the operator's places, roads, goods or presets changed."""
    _append("edited", [("reference", 0)])


def latest() -> int:
    return counters.latest(ChangeCounter)


def _append(event: str, subjects: Iterable[tuple[str, int]]) -> None:
    subjects = list(dict.fromkeys(subjects))
    if not subjects:
        return
    with transaction.atomic(savepoint=False):
        first = counters.advance(ChangeCounter, len(subjects)) - len(subjects) + 1
        at = timezone.now()
        rows = [
            Change(revision=n, kind=kind, listing_id=pk, event=event, at=at)
            for n, (kind, pk) in enumerate(subjects, first)
        ]
        bulk.insert(Change, rows)
