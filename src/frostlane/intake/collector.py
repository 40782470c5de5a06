"""Pausing the garbage collector over a long sheet or a large plan."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Their values make no cycles, and searching the growing result for any takes up to a third of the time."""
    # If another thread has paused it, that thread may resume it at any moment, and it must not be stopped again.
    if was_running := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
