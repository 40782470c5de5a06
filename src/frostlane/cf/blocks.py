"""Cutting work into blocks of rows for the threads. No result depends on where the cuts fall."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.kernels.rows import Array, grouped
from frostlane.cf.kernels.scoring import Pairs
from frostlane.cf.kernels.top import Lists, offer_columns, sort_heaps

# A block of less work than this, in rough multiply-adds, takes less time than handing it to a thread.
_LEAST_WORK = 500_000
# The cells that a thread holds at a time.
BLOCK_CELLS = 1 << 20


def cuts(work: Array, most_rows: int | None = None) -> list[tuple[int, int]]:
    """Ranges of rows of about equal work, several for each thread so that none waits long for the last."""
    if len(work) < 2:
        return [(0, len(work))]
    done = np.cumsum(work, dtype=np.float64)
    count = int(min(4 * thread_count(), 1 + done[-1] // _LEAST_WORK))
    ends = np.searchsorted(done, done[-1] * np.arange(1, count) / count).tolist()
    starts = range(0, len(work), max(1, most_rows or len(work)))
    return list(pairwise(sorted({*starts, *ends, len(work)})))


def score_pairs(
    targets: Array, sources: Array, work: Array, score: Callable[[Array, Pairs], Array], most_rows: int | None = None
) -> Array:
    """Group pairs by target, so that `score` works out each target's row once. `work` has a figure for every row."""
    order = grouped(targets, len(work))[1] if 16 * len(targets) > len(work) else targets.argsort()
    targets, ordered = targets[order], sources[order]
    bounds = np.flatnonzero(np.concatenate([[True], targets[1:] != targets[:-1], [True]]))
    asked, firsts, stops = targets[bounds[:-1]], bounds[:-1], bounds[1:]

    def score_block(cut: tuple[int, int]) -> Array:
        block = slice(*cut)
        return score(asked[block], Pairs(firsts[block], stops[block], ordered))

    scores = np.empty(len(order))
    scores[order] = np.concatenate(in_threads(score_block, cuts(work[asked], most_rows)))
    return scores


def sweep_items(
    score: Callable[[Array], Array], profiles: Profiles, wanted: Wanted, scale: tuple[float, float]
) -> Lists:
    """Rank for many profiles at once, by passing over the items. `score` gives a table of some items by profiles."""
    items, count = len(wanted.allowed), len(profiles.users)
    lists = Lists(np.full((count, wanted.n), -1), np.full((count, wanted.n), -np.inf))
    step = _sweep_step(items, count)

    def table_from(first: int) -> Array:
        table = score(np.arange(first, min(first + step, items)))
        return table.clip(*scale) if wanted.rank_by == "prediction" else table

    for start in range(0, items, wave := 4 * thread_count() * step):
        firsts = range(start, min(start + wave, items), step)
        for first, table in zip(firsts, in_threads(table_from, firsts), strict=True):
            offer_columns(table, first, wanted.barred, wanted.allowed, lists)
    sort_heaps(lists)
    return lists


def sweep_table(score: Callable[[Array], Array], profiles: int, items: int) -> Array:
    """The whole table of profiles by items."""
    step = _sweep_step(items, profiles)
    tables = in_threads(lambda first: score(np.arange(first, min(first + step, items))), range(0, items, step))
    return np.concatenate(tables).T


def _sweep_step(items: int, profiles: int) -> int:
    return max(1, min(BLOCK_CELLS // max(items, profiles), max(16, items // (4 * thread_count()))))
