"""Replaying the site's own history in the worker, for the operator's page."""

import time
from contextlib import suppress
from datetime import timedelta

import polars as pl
from django.utils import timezone

from frostlane.errors import InputError
from frostlane.matching.preference import replay
from frostlane.web.deals import history
from frostlane.web.deals.models import Record
from frostlane.web.dispatch import training
from frostlane.web.insights.models import Evaluation

MOST_LEARNED = 100_000
MOST_SCORED = 2000
_SHORTEST_PAUSE = timedelta(hours=1)


def last() -> Evaluation:
    return Evaluation.objects.first() or Evaluation(pk=1)


def request() -> None:
    Evaluation.objects.update_or_create(pk=1, defaults={"requested_at": timezone.now()})


def refresh() -> None:
    """Replays when the operator has asked, and otherwise now and then while the history grows."""
    before = last()
    if not (before.requested_at or _is_due(before)):
        return
    started, past = time.monotonic(), history.read()
    deals, replays = training.deals(past), {}
    for kind in ("carrier", "store"):
        recent = deals.filter(pl.col("kind") == kind).sort("booked_at").tail(MOST_LEARNED)
        # With no booking of this kind there is nothing to score, and the page says so.
        with suppress(InputError):
            found = replay(recent, kind=kind, sample=MOST_SCORED, ablation=before.requested_at is not None)
            replays[kind] = found.to_json()
    result = {"replays": replays, "revision": past.revision, "seconds": time.monotonic() - started}
    Evaluation.objects.update_or_create(pk=1, defaults={**result, "finished_at": timezone.now()})
    # A request that came meanwhile stays.
    Evaluation.objects.filter(requested_at=before.requested_at).update(requested_at=None)


def _is_due(before: Evaluation) -> bool:
    if not Record.objects.filter(revision__gt=before.revision).exists():
        return False
    if not before.replays or before.finished_at is None or training.far_behind(before.revision):
        return True
    return timezone.now() > before.finished_at + _SHORTEST_PAUSE
