"""This app's share of the worker's jobs."""

import time
from datetime import timedelta

from frostlane.web.dispatch.worker import job
from frostlane.web.insights import evaluation, totals

_PAUSE_PER_SECOND = 100
_LONGEST_PAUSE_SECONDS = 60

job(every=10)(evaluation.refresh)


@job(every=5)
def refresh_totals() -> timedelta | None:
    """Each booking makes today stale, and a day with many listings would otherwise take a large share of a core."""
    started = time.monotonic()
    totals.refresh()
    pause = min(_PAUSE_PER_SECOND * (time.monotonic() - started), _LONGEST_PAUSE_SECONDS)
    return None if totals.is_catching_up() else timedelta(seconds=pause)
