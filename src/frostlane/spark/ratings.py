"""Ratings on a cluster. The driver holds the ids and a few numbers for each, and never the ratings."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark import Broadcast, TaskContext
from pyspark.sql import DataFrame

from frostlane.cf.baselines import ITEM_DAMPING, PASSES, USER_DAMPING, Baselines
from frostlane.cf.checks import DataWarning, check_count
from frostlane.cf.ids import Ids
from frostlane.cf.inputs import COUNT_NAMES, bare_name
from frostlane.cf.kernels.offsets import damped_offsets
from frostlane.cf.kernels.rows import Array, Rows, grouped, stacked
from frostlane.cf.ratings import Declared, Ratings, _look_like_counts
from frostlane.cf.repeats import Entries, in_pair_order, settled
from frostlane.errors import InputError
from frostlane.spark.blocks import Batches, Block, Blocks, Pieces, cuts_within, scatter
from frostlane.spark.survey import ROLES, by_role, survey, typed, typical_values

BLOCK_SIZE = 2_000_000
# A row takes room even when it is short: its offsets, and its list of results.
_ROOM_OF_A_ROW = 8
_ROWS_PER_CHUNK = 2_000_000


class Margins(NamedTuple):
    """What is known of each user, or of each item. It answers as `Rows` does, where that needs no ratings."""

    counts: Array
    totals: Array
    lowest: float
    highest: float
    squares: float

    @classmethod
    def of(cls, block: Block) -> Margins:
        rows = block.rows
        return cls(rows.lengths(), rows.sums(), rows.values.min(), rows.values.max(), rows.squares().sum())

    @classmethod
    def joined(cls, parts: list[Margins]) -> Margins:
        counts, totals, lowest, highest, squares = zip(*parts, strict=True)
        return cls(
            np.concatenate(counts), np.concatenate(totals), float(min(lowest)), float(max(highest)), sum(squares)
        )

    @property
    def height(self) -> int:
        return len(self.counts)

    def lengths(self) -> Array:
        return self.counts

    def sums(self) -> Array:
        return self.totals

    def means(self) -> Array:
        means: Array = self.totals / self.counts
        return means


class SparkRatings:
    """A Spark DataFrame of ratings, with the options of `Ratings`. It is read again when needed, so must not change.

    `block_size` is the most ratings, or neighbours, in a block. A task holds two blocks.
    """

    def __init__(
        self,
        frame: DataFrame,
        *,
        scale: tuple[float, float] | None = None,
        kind: str | None = None,
        repeats: str | None = None,
        block_size: int = BLOCK_SIZE,
        from_text: bool = False,
        **columns: str | None,
    ) -> None:
        check_count("block_size", block_size)
        if unknown := columns.keys() - {*ROLES, "rating", "time"}:
            raise InputError(f"{unknown.pop()}= is not an option of ratings on Spark.")
        self.declared, self.block_size = Declared(scale, kind, repeats), block_size
        self._context = frame.sparkSession.sparkContext
        frame, names = by_role(frame, columns)
        self._frame, (self.ids, self._counts, extremes) = typed(frame), survey(frame, from_text=from_text)
        counted = bare_name(names.get("rating", "")) in COUNT_NAMES
        if kind is None and scale is None and (counted or self._look_like_counts(extremes)):
            self.declared = replace(self.declared, kind="counts")
        if self.declared.kind != "likes":
            self.declared.check(extremes)
        self.shared_ids = self.share(self.ids)
        self._built: dict[str, tuple[Blocks, Margins]] = {}

    def __len__(self) -> int:
        return int(self.overall.counts.sum())

    def share(self, value: Any) -> Broadcast[Any]:
        """Send a value to each executor once, rather than with every task."""
        return self._context.broadcast(value)

    def blocks(self, role: str) -> Blocks:
        """The ratings by "user" or by "item"."""
        if role not in self._built:
            edges = self._edges(self._counts[role])
            pieces = scatter(self._frame, partial(_entries_by_block, self.shared_ids, role, edges, self.declared))
            width = len(self.ids[other_of(role)])
            blocks = Blocks.gathered(pieces, edges, partial(_block_of, edges, width, self.declared.policy))
            margins = Margins.joined(blocks.collect(Margins.of))
            if not self._built:
                self._report_repeats(int(self._counts[role].sum() - margins.counts.sum()))
            self._built[role] = blocks, margins
        return self._built[role][0]

    def margins(self, role: str) -> Margins:
        self.blocks(role)
        return self._built[role][1]

    @property
    def overall(self) -> Margins:
        """For the figures that either role gives."""
        return self.margins(next(iter(self._built), "user"))

    @cached_property
    def baselines(self) -> Baselines:
        """Each of the engine's alternating passes is one job."""
        mean, offsets = float(self.overall.totals.sum() / len(self)), {"user": np.zeros(len(self.ids["user"]))}
        for _ in range(PASSES):
            for role, damping in (("item", ITEM_DAMPING), ("user", USER_DAMPING)):
                across = self.share(offsets[other_of(role)])
                offsets[role] = np.concatenate(self.blocks(role).collect(partial(_offsets, mean, across, damping)))
                across.destroy()
        return Baselines(mean, offsets["user"], offsets["item"], USER_DAMPING)

    @cached_property
    def popularity(self) -> Array:
        outline = self.outline()

        def likes(block: Block) -> Array:
            return block.rows.where(outline.support(block.rows.values) > 0).lengths()

        return np.concatenate(self.blocks("item").collect(likes))

    def outline(self, **facts: Any) -> Ratings:
        """A `Ratings` with a kind, a scale and the given facts, but with no ratings, for use in a task."""
        outline, overall = Ratings.__new__(Ratings), self.overall
        kind = self.declared.kind or ("likes" if overall.lowest == overall.highest else "ratings")
        vars(outline).update(facts, kind=kind, scale=self.declared.scale or (overall.lowest, overall.highest))
        return outline

    def collect(self) -> Ratings:
        """All the ratings, on the driver."""
        _, rows, *extras, _ = zip(*self.blocks("user").fetch(), strict=True)
        times, tallies = (None if parts[0] is None else np.concatenate(parts) for parts in extras)
        return Ratings.assemble(self.ids["user"], self.ids["item"], stacked(list(rows)), self.declared, times, tallies)

    def _look_like_counts(self, extremes: Array) -> bool:
        # The median takes a pass of its own, so first see whether the lowest possible one would make a difference.
        return _look_like_counts(extremes[[0, 0, 1]]) and _look_like_counts(typical_values(self._frame, extremes))

    def _edges(self, counts: Array) -> Array:
        """Cuts into blocks of about equal size, and enough of them for their pairs to busy every core.

        A row is never cut, so the most popular item may be a block by itself. It has at most one rating for each user.
        """
        filled = np.cumsum(counts + _ROOM_OF_A_ROW)
        blocks = max(ceil(filled[-1] / self.block_size), ceil(sqrt(self._context.defaultParallelism)))
        return np.unique([0, *np.searchsorted(filled, filled[-1] * np.arange(1, blocks) / blocks), len(counts)])

    def _report_repeats(self, count: int) -> None:
        if count and self.declared.policy == "error":
            raise InputError(f"{count:,} rows repeat an earlier pair.")
        if count and self.declared.repeats is None and self.declared.kind != "counts":
            warnings.warn(f"{count:,} rows repeat an earlier pair; the latest is kept.", DataWarning, 2)


def other_of(role: str) -> str:
    return "item" if role == "user" else "user"


def _chunks(batches: Batches) -> Iterator[pl.DataFrame]:
    """Arrow batches are small, and looking up ids has a cost for each call."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        if rows >= _ROWS_PER_CHUNK:
            yield pl.DataFrame(pa.Table.from_batches(waiting))
            waiting, rows = [], 0
    if rows:
        yield pl.DataFrame(pa.Table.from_batches(waiting))


def _entries_by_block(
    ids: Broadcast[dict[str, Ids]], role: str, edges: Array, declared: Declared, batches: Batches
) -> Pieces:
    """Each piece says where in the input it came from, because of a repeated pair the later row wins."""
    task = TaskContext.get()
    for turn, chunk in enumerate(_chunks(batches)):
        rows, columns = (ids.value[name].positions(chunk[name]).astype(np.uint32) for name in (role, other_of(role)))
        rated = "rating" in chunk and declared.kind != "likes"
        values = chunk["rating"].to_numpy() if rated else np.ones(len(chunk))
        entries = Entries(rows, columns, values, chunk["time"].to_numpy() if "time" in chunk else None, None)
        starts, order = grouped(np.searchsorted(edges, rows, "right") - 1, len(edges) - 1)
        for number, start, stop in cuts_within(starts, slice(0, len(order))):
            if start < stop:
                yield number, ((task and task.partitionId(), turn), entries.take(order[start:stop]))


def _block_of(edges: Array, width: int, policy: str, number: int, pieces: Iterator[tuple[Any, Entries]]) -> Block:
    in_input_order = (entries for _, entries in sorted(pieces, key=lambda piece: piece[0]))
    entries = Entries._make(
        None if parts[0] is None else np.concatenate(parts) for parts in zip(*in_input_order, strict=True)
    )
    first, height = int(edges[number]), int(edges[number + 1] - edges[number])
    tallies = np.ones(len(entries.values)) if policy == "mean" else None
    entries = entries._replace(users=entries.users - np.uint32(first), tallies=tallies)
    entries = settled(in_pair_order(entries, height, width), policy)
    return Block(first, Rows.from_entries(*entries[:3], (height, width)), entries.times, entries.tallies)


def _offsets(mean: float, across: Broadcast[Array], damping: float, block: Block) -> Array:
    rows = block.rows
    return damped_offsets(rows, rows.sums() - mean * rows.lengths(), across.value, damping)
