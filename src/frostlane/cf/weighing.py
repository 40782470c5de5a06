"""From tables of neighbours to scores and lists."""

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.algorithm import Wanted
from frostlane.cf.blocks import cuts
from frostlane.cf.kernels.products import Factor, all_products, best_products
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import Pairs, Tally, weigh
from frostlane.cf.kernels.support import Support
from frostlane.cf.kernels.top import Lists


def weigh_all(neighbours: Rows, sources: Rows, tally: Tally) -> Array:
    """The table of every target by every source."""
    shape = neighbours.height, sources.height
    return weigh(neighbours, np.arange(neighbours.height), Pairs.every(*shape), sources, tally).reshape(shape)


def top_products(queries: Rows, factor: Factor, wanted: Wanted, support: Support | None = None) -> Lists:
    """If the queries are histories, `support` is taken of them block by block."""
    lists = Lists.empty(queries.height, wanted.n)
    allowed = wanted.allowed[:0] if wanted.allowed.all() else wanted.allowed

    def rank(cut: tuple[int, int]) -> None:
        block = Lists(lists.positions[slice(*cut)], lists.scores[slice(*cut)])
        some = queries.window(*cut)
        some = some if support is None else some.with_values(support(some.values))
        best_products(some, factor, wanted.barred.window(*cut), allowed, factor.blank_totals(), block)

    in_threads(rank, cuts(100 * queries.lengths() + 1000))
    return lists


def products(queries: Rows, factor: Factor) -> Array:
    table = np.zeros((queries.height, factor.lines.rows.width))
    all_products(queries, factor, table)
    return table
