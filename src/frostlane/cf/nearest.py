"""Finding the nearest rows of one block among another, and merging what several blocks found."""

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.blocks import cuts
from frostlane.cf.kernels import neighbours as kernels
from frostlane.cf.kernels.neighbours import Formula, Others, Queries, Workspace
from frostlane.cf.kernels.rows import Rows, stacked, starts_of
from frostlane.cf.kernels.select import Picks


def nearest(queries: Queries, others: Others, formula: Formula, k: int | None, found: Rows | None = None) -> Rows:
    """Each query's k nearest among `others`, with float32 similarities, in no order. `found` is blank room for them."""
    width, count = others.lines.rows.width, len(queries.selves)
    k = min(k or width, width)
    found = found or Rows.blank(count, count * k, width)
    search = kernels.nearest_by_moments if formula.needs_moments else kernels.nearest_by_products
    search(queries, others, formula, int(k), Workspace.of_size(width, formula), found)
    return found.window(0, count)


def nearest_in_blocks(queries: Queries, others: Others, formula: Formula, k: int | None) -> Rows:
    """`nearest` on all threads. The blocks share one table, since fresh memory can cost as much as the search."""
    width, work = others.lines.rows.width, queries.rows.reach(others.lines.rows)
    places = starts_of(np.minimum(work, min(k or width, width)))
    table = Rows.blank(len(work), int(places[-1]), width)

    def search(cut: tuple[int, int]) -> Rows:
        block = Queries(queries.rows.window(*cut), queries.sizes[slice(*cut)], queries.selves[slice(*cut)])
        first = places[cut[0]]
        room = Rows(np.zeros(len(block.selves) + 1, np.int64), table.columns[first:], table.values[first:], width)
        return nearest(block, others, formula, k, room)

    return stacked(in_threads(search, cuts(work + 4 * np.minimum(work, width))), table)


def merged(left: Rows, right: Rows, k: int) -> Rows:
    """The k nearest of two tables for the same rows, found among different blocks and numbered alike."""
    found = Rows.blank(left.height, min(len(left.values) + len(right.values), left.height * k), left.width)
    longest = int((left.lengths() + right.lengths()).max(initial=0))
    kernels.merge_nearest(left, right, k, Picks.of_size(longest), found)
    return found.window(0, left.height)


def cut_to(table: Rows, k: int) -> Rows:
    """The k nearest in each row of a table of neighbours."""
    return merged(table, Rows.blank(table.height, 0, table.width), k)


def placed(rows: Rows, first: int, width: int) -> Rows:
    """Rows whose columns were numbered within a block, numbered as in the whole."""
    return Rows(rows.starts, rows.columns + np.uint32(first), rows.values, width)
