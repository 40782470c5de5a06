"""Cutting work into blocks of rows for the threads. No result depends on where the cuts fall."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.algorithm import BLOCK_CELLS, Profiles, Wanted
from frostlane.cf.kernels.bands import BAND
from frostlane.cf.kernels.pairs import by_target
from frostlane.cf.kernels.rows import Array, grouped
from frostlane.cf.kernels.scoring import Pairs
from frostlane.cf.kernels.top import Lists, offer_columns, sort_heaps

# A block of less work than this, in rough multiply-adds, takes less time than handing it to a thread.
_LEAST_WORK = 500_000


def cuts(work: Array, cells: Array | None = None) -> list[tuple[int, int]]:
    """Ranges of rows of about equal work, several for each thread so that none waits long for the last.

    If each row needs so many `cells`, a range needs about `BLOCK_CELLS` at most.
    """
    if len(work) < 2:
        return [(0, len(work))]
    done, threads = np.cumsum(work, dtype=np.float64), thread_count()
    count = 1 if threads == 1 else int(min(4 * threads, 1 + done[-1] // _LEAST_WORK))
    ends = np.searchsorted(done, done[-1] * np.arange(1, count) / count).tolist()
    if cells is not None:
        held = np.cumsum(cells)
        ends += np.searchsorted(held, np.arange(BLOCK_CELLS, held[-1], BLOCK_CELLS)).tolist()
    return list(pairwise(sorted({0, *ends, len(work)})))


def score_pairs(
    targets: Array, sources: Array, work: Array, score: Callable[[Array, Pairs], Array], cells: Array | None = None
) -> Array:
    """Group pairs by target, so that `score` works out each target's row once. `work` and `cells` are by row."""
    order = grouped(targets, len(work))[1] if 16 * len(targets) > len(work) + 4000 else targets.argsort()
    asked, bounds, ordered, total = by_target(targets, sources, order, work)
    firsts, stops, scores = bounds[:-1], bounds[1:], np.empty(len(order))

    def score_block(cut: tuple[int, int]) -> Array:
        block = slice(*cut)
        return score(asked[block], Pairs(firsts[block], stops[block], ordered))

    if total < _LEAST_WORK:
        scores[order] = score(asked, Pairs(firsts, stops, ordered))
    else:
        blocks = cuts(work[asked], None if cells is None else cells[asked])
        scores[order] = np.concatenate(in_threads(score_block, blocks))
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
    step = max(1, min(BLOCK_CELLS // max(items, profiles), max(BAND, items // (4 * thread_count()))))
    return step if step < BAND // 2 else max(BAND, step - step % BAND)
