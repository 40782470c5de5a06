"""From tables of neighbours to scores and lists."""

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.algorithm import Wanted
from frostlane.cf.blocks import cuts
from frostlane.cf.kernels.products import all_products, best_products, blank_totals
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import Pairs, Tally, weigh_pairs
from frostlane.cf.kernels.select import Picks
from frostlane.cf.kernels.sums import Lines
from frostlane.cf.kernels.top import Lists


def weigh(neighbours: Rows, pairs: Pairs, sources: Rows, tally: Tally) -> Array:
    scores = np.empty(pairs.count())
    weigh_pairs(neighbours, pairs, sources, tally, Picks.of_size(neighbours.width), scores)
    return scores


def weigh_all(neighbours: Rows, sources: Rows, tally: Tally) -> Array:
    """The table of every target by every source."""
    shape = neighbours.height, sources.height
    return weigh(neighbours, Pairs.every(*shape), sources, tally).reshape(shape)


def top_products(queries: Rows, lines: Lines, wanted: Wanted) -> Lists:
    lists = Lists.empty(queries.height, wanted.n)

    def rank(cut: tuple[int, int]) -> None:
        block = Lists(lists.positions[slice(*cut)], lists.scores[slice(*cut)])
        best_products(
            queries.window(*cut),
            lines,
            wanted.barred.window(*cut),
            wanted.allowed,
            blank_totals(lines.rows.width),
            block,
        )

    in_threads(rank, cuts(100 * queries.lengths() + 1000))
    return lists


def products(queries: Rows, lines: Lines) -> Array:
    table = np.zeros((queries.height, lines.rows.width))
    all_products(queries, lines, table)
    return table
