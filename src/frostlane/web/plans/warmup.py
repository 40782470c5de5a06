"""Compiling the planner's kernels, so that the first plan does not wait for them."""

from frostlane.planning import load_kernels


def warm_up() -> None:
    load_kernels()
