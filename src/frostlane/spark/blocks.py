"""A matrix on a cluster: consecutive rows in blocks, one block to a partition.

A block travels as a single binary cell of an Arrow batch, so the JVM moves bytes and never looks at a rating.
"""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from frostlane._compiled import set_threads
from frostlane.cf.kernels.rows import Array, Rows, grouped

Batches = Iterable[pa.RecordBatch]
Pieces = Iterable[tuple[int, Any]]
"""Values, each with the number of the block that it is sent to."""


class Block(NamedTuple):
    first: int
    """The position of its first row in the whole matrix."""
    rows: Rows
    times: Array | None = None
    tallies: Array | None = None
    table: Rows | None = None
    """What has been learned about each row: its neighbours, or its deviations."""

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.rows.height)


def scatter(frame: DataFrame, work: Callable[[Batches], Pieces]) -> DataFrame:
    """The pieces that `work` makes of each partition's batches."""

    def run(batches: Batches) -> Iterator[pa.RecordBatch]:
        # Spark runs a task on every core already.
        set_threads(1)
        for number, piece in work(batches):
            cell = pa.array([pickle.dumps(piece, pickle.HIGHEST_PROTOCOL)], pa.binary())
            yield pa.record_batch([pa.array([number], pa.int32()), cell], ["number", "piece"])

    return frame.mapInArrow(run, "number int, piece binary")


def gather(pieces: DataFrame, count: int, fold: Callable[[int, Iterator[Any]], Batches], schema: Any) -> DataFrame:
    """The rows that `fold` makes of each block's pieces, which it sees one at a time and in no order."""
    return pieces.repartitionById(count, "number").mapInArrow(partial(_folded, fold), schema)


def _unpacked(batches: Batches) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        for number, *cells in zip(*batch.columns, strict=True):
            yield number.as_py(), *(pickle.loads(cell.as_buffer()) for cell in cells)


def _folded[T](fold: Callable[[int, Iterator[Any]], Iterable[T]], batches: Batches) -> Iterator[T]:
    pieces = _unpacked(batches)
    if first := next(pieces, None):
        yield from fold(first[0], (piece for _, piece in chain([first], pieces)))
    # Spark replaces a Python worker that has not read its input to the end, and a new one takes seconds to start.
    deque(pieces, 0)


@dataclass(frozen=True)
class Blocks:
    frame: DataFrame
    edges: Array
    """Block b holds the rows `edges[b]:edges[b + 1]`."""

    @classmethod
    def gathered(cls, pieces: DataFrame, edges: Array, fold: Callable[[int, Iterator[Any]], Block]) -> Blocks:
        """Blocks folded from their pieces, and kept on the executors' disks. Spark rebuilds any that are lost."""
        arrived = pieces.repartitionById(len(edges) - 1, "number")
        blocks = scatter(arrived, partial(_folded, lambda number, parts: [(number, fold(number, parts))]))
        return cls(blocks.persist(StorageLevel.DISK_ONLY), edges)

    def __len__(self) -> int:
        return len(self.edges) - 1

    def built(self) -> Blocks:
        """Work the blocks out now. In a `cross`, every task that needs a block would otherwise build it for itself."""
        self.frame.count()
        return self

    def scatter(self, work: Callable[[Block], Pieces]) -> DataFrame:
        return scatter(self.frame, lambda batches: (piece for _, block in _unpacked(batches) for piece in work(block)))

    def collect[T](self, work: Callable[[Block], T]) -> list[T]:
        """What `work` makes of each block, in order, on the driver."""
        made = scatter(self.frame, lambda batches: ((number, work(block)) for number, block in _unpacked(batches)))
        return [result for _, result in sorted(_unpacked(made.toArrow().to_batches()), key=lambda pair: pair[0])]

    def fetch(self) -> Iterator[Block]:
        """The blocks themselves, one at a time, so that Spark's limit on the size of a result is never met."""
        return (pickle.loads(row.piece) for row in self.built().frame.toLocalIterator())

    def rows(self, work: Callable[[Block], Batches], schema: Any) -> DataFrame:
        return self.frame.mapInArrow(partial(_folded, lambda _, blocks: work(next(blocks))), schema)

    def cross(self, others: Blocks, work: Callable[[Block, Block], Any]) -> DataFrame:
        """One task for each block and each of `others`. What `work` makes is sent to the first of the two."""
        right = others.frame.selectExpr("piece as other")
        # Without the hint Spark may broadcast one side, and then every executor would hold all the ratings.
        pairs = self.frame.crossJoin(right.hint("shuffle_replicate_nl"))
        return scatter(pairs, lambda batches: ((number, work(a, b)) for number, a, b in _unpacked(batches)))

    def with_at_most(self, rows: int) -> Blocks:
        """The same matrix in blocks of at most this many rows."""
        edges = np.append(np.concatenate([np.arange(*span, rows) for span in pairwise(self.edges)]), self.edges[-1])
        if len(edges) == len(self.edges):
            return self

        def split(block: Block) -> Pieces:
            for number, start, stop in cuts_within(edges, block.span):
                yield number, Block(start, block.rows.window(start - block.first, stop - block.first))

        return Blocks.gathered(self.scatter(split), edges, lambda _, parts: next(parts)).built()


def cuts_within(edges: Array, span: slice) -> Iterator[tuple[int, int, int]]:
    """The number, first row and end of each block inside a span."""
    for number, (start, stop) in enumerate(pairwise(edges.tolist())):
        if span.start <= start < span.stop:
            yield number, start, stop


def side_by_side(parts: Iterable[Rows]) -> Rows:
    """One matrix from several with the same rows and different columns."""
    parts = list(parts)
    starts, order = grouped(np.concatenate([part.owners() for part in parts]), parts[0].height)
    columns, values = (np.concatenate([part[field] for part in parts])[order] for field in (1, 2))
    return Rows(starts, columns, values, parts[0].width)


def fold_beside[T](pieces: Iterable[tuple[T, Block | None]], join: Callable[[Iterator[T]], T]) -> tuple[T, Block]:
    """`join` of the pieces' results, and the block that one of them brought along."""
    brought = []

    def results() -> Iterator[T]:
        for result, block in pieces:
            brought.extend([block] if block else [])
            yield result

    return join(results()), brought[0]
