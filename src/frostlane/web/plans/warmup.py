"""Readying a process for plans, so that the first one does not wait."""

import gc

from frostlane.planning import load_kernels
from frostlane.planning.storing import load_formats


def warm_up() -> None:
    load_kernels()
    load_formats()
    # Reading a large plan makes enough objects to set off a full collection, which would walk every library's too.
    gc.collect()
    gc.freeze()
