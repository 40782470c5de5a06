"""What a model learns about each row, worked out block against block: neighbours, or Slope One's deviations.

A user who rated n items has n² pairs. They are summed inside the tasks where they arise, and are never shuffled.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce

import numpy as np
from pyspark import Broadcast

from frostlane.cf.kernels.neighbours import Others, Queries
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.slopes import differences
from frostlane.cf.kernels.sums import Lines
from frostlane.cf.measures import Frame, Measure, Space
from frostlane.cf.nearest import merged, nearest, placed
from frostlane.cf.weighting import Collection
from frostlane.errors import InputError
from frostlane.spark.blocks import Block, Blocks, Pieces, cuts_within, fold_beside, side_by_side
from frostlane.spark.ratings import SparkRatings, other_of

# Past this the tasks number in the millions, and the table in the terabytes.
_MOST_BLOCKS = 20_000

Piece = tuple[Rows, Block | None]


class BlockSpace(Space):
    """A `Space` that is given its rows a block at a time. It holds only what the measure needs of the whole."""

    def __init__(self, ratings: SparkRatings, role: str, measure: Measure) -> None:
        self.measure, self.of_users = measure, role == "user"
        measure.check_lowest(lambda: ratings.overall.lowest)
        self.width = len(ratings.ids[role])
        self.formula = measure.formula(len(ratings.ids[other_of(role)]))
        self._collection = Collection(self.width, float(ratings.overall.totals.sum()) / self.width)
        if measure.needs_frames:
            baselines = ratings.baselines if measure.name == "baseline-pearson" else None
            margins = {f"by_{name}": ratings.margins(name) for name in ("user", "item")}
            self.ratings = ratings.outline(**margins, baselines=baselines)
        else:
            self._frames = dict.fromkeys((True, False), Frame(np.empty(0), np.empty(0)))

    def _user_centres(self, histories: Rows) -> Array:
        if self.measure.name == "baseline-pearson":
            return self.ratings.baselines.mean + self.ratings.baselines.users
        return super()._user_centres(histories)

    def nearest_among(self, block: Block, others: Block, k: int | None) -> Rows:
        """The k nearest of each row of `block` among the rows of `others`."""
        rows, against = self._prepared_block(block), self._prepared_block(others)
        selves = np.arange(rows.height) + (block.first - others.first)
        selves[(selves < 0) | (selves >= against.height)] = -1
        lines = Lines.of(against.transposed(), densify=not self.formula.needs_moments)
        queries = Queries(rows, self.measure.sizes(rows), selves)
        found = nearest(queries, Others(lines, self.measure.sizes(against)), self.formula, k)
        return placed(found, others.first, self.width)

    def _prepared_block(self, block: Block) -> Rows:
        own = Frame._make(column[block.span] for column in self._frames[self.of_users])
        return self._transformed(block.rows, own, self._frames[not self.of_users], self.of_users)


def neighbours(ratings: SparkRatings, role: str, measure: Measure, k: int | None) -> Blocks:
    """Each user's or item's k nearest, or all its neighbours."""
    space, width = ratings.share(BlockSpace(ratings, role, measure)), len(ratings.ids[role])
    join = side_by_side if k is None else partial(reduce, lambda left, right: merged(left, right, k))
    return _table(ratings, role, min(k or width, width), partial(_nearest_among, space, k), join)


def deviations(ratings: SparkRatings) -> Blocks:
    """For each pair of items, the number of co-ratings and their summed difference, as one complex number."""
    width = len(ratings.ids["item"])
    return _table(ratings, "item", width, partial(_differences, width), side_by_side)


def turned(table: Blocks, rows_per_block: int) -> Blocks:
    """For each row, the rows whose neighbour it is. It is far smaller than the ratings, so it takes fewer blocks."""
    edges = np.append(np.arange(0, table.edges[-1], rows_per_block), table.edges[-1])

    def turn(block: Block) -> Pieces:
        whole = placed(table_of(block).transposed(), block.first, edges[-1].item())
        return ((number, whole.window(start, stop)) for number, start, stop in cuts_within(edges, slice(0, edges[-1])))

    def join(number: int, parts: Iterator[Rows]) -> Block:
        rows = side_by_side(parts)
        return Block(int(edges[number]), Rows.blank(rows.height, 0, 0), table=rows)

    return Blocks.gathered(table.scatter(turn), edges, join)


def table_of(block: Block) -> Rows:
    assert block.table is not None
    return block.table


def _table(
    ratings: SparkRatings,
    role: str,
    row_size: int,
    compare: Callable[[Block, Block], Rows],
    join: Callable[[Iterable[Rows]], Rows],
) -> Blocks:
    whole = ratings.blocks(role)
    most_rows = max(1, ratings.block_size // row_size)
    if len(ratings.ids[role]) > _MOST_BLOCKS * most_rows:
        count = len(ratings.ids[role])
        raise InputError(f"A table of {count:,} by {row_size:,} {role}s is too large. Use kNN with keep=, such as 200.")
    blocks = whole.with_at_most(most_rows)

    def piece(block: Block, others: Block) -> Piece:
        # Users' ratings ride along once, since ranking leaves out what a user has seen. Items' are not needed again.
        rows = block.rows if role == "user" else Rows.blank(block.rows.height, 0, 0)
        return compare(block, others), Block(block.first, rows) if others.first == 0 else None

    def fold(_: int, pieces: Iterator[Piece]) -> Block:
        table, block = fold_beside(pieces, join)
        return block._replace(table=table)

    return Blocks.gathered(blocks.cross(whole, piece), blocks.edges, fold)


def _nearest_among(space: Broadcast[BlockSpace], k: int | None, block: Block, others: Block) -> Rows:
    return space.value.nearest_among(block, others, k)


def _differences(width: int, block: Block, others: Block) -> Rows:
    sums = differences(block.rows, others.rows.transposed())
    rows, columns = np.nonzero(sums)
    found = Rows.from_entries(rows, columns, sums[rows, columns], sums.shape)
    return placed(found.where(rows + block.first != columns + others.first), others.first, width)
