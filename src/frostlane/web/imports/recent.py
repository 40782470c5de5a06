"""The reading of the last long sheet, kept for a while: each page of its preview, and its save, would need it anew."""

import threading
from collections.abc import Callable
from typing import Any

from frostlane.intake import Preview

LONG_SHEET_ROWS = 5000
KEPT_SECONDS = 180

_kept: list[tuple[object, Preview[Any]]] = []
"""One at most, since the longest takes over a hundred megabytes."""
_expiry: list[threading.Timer] = []
_lock = threading.Lock()


def reading(inputs: object, read: Callable[[], Preview[Any]]) -> Preview[Any]:
    """What `read` gives, which must depend on nothing but `inputs`. The caller may change it."""
    preview = next((preview for known, preview in _kept if known == inputs), None) or read()
    if len(preview.entries) < LONG_SHEET_ROWS:
        return preview
    with _lock:
        for timer in _expiry:
            timer.cancel()
        _kept[:], _expiry[:] = [(inputs, preview)], [timer := threading.Timer(KEPT_SECONDS, _kept.clear)]
        timer.daemon = True
        timer.start()
    return preview.copy()
