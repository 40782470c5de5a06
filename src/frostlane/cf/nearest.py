"""Finding the nearest rows of one block among another, and merging what several blocks found."""

from itertools import pairwise

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.kernels import neighbours as kernels
from frostlane.cf.kernels.neighbours import Formula, Others, Queries, Workspace
from frostlane.cf.kernels.rows import Rows, stacked
from frostlane.cf.kernels.select import Picks
from frostlane.cf.kernels.sums import CACHED_RATINGS, Lines

TILE_ROWS = 1280
# Handing a similarity to its second row costs about as much as this many products.
_PRODUCTS_TO_SHARE = 16


def nearest(queries: Queries, others: Others, formula: Formula, k: int | None, room: int | None = None) -> Rows:
    """Each query's k nearest among `others`, with float32 similarities, in no order. `room` bounds their number."""
    width, count = others.lines.rows.width, len(queries.selves)
    k = min(k or width, width)
    found = Rows.blank(count, count * k if room is None else room, width)
    search = kernels.nearest_by_moments if formula.needs_moments else kernels.nearest_by_products
    search(queries, others, formula, int(k), Workspace.of_size(width, formula), found)
    return found.window(0, count)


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


def tiles_pay(turned: Rows, formula: Formula, k: int) -> bool:
    """For the rows that are the columns of `turned`.

    Only Σxy has the same bits from either side, so measures that need more sums cannot share a pair.
    """
    height = turned.width
    if formula.needs_moments or len(turned.values) <= CACHED_RATINGS or height <= 2 * TILE_ROWS or 4 * k > TILE_ROWS:
        return False
    return bool(np.square(turned.lengths()).sum() >= _PRODUCTS_TO_SHARE * height**2)


def nearest_in_tiles(queries: Queries, formula: Formula, k: int, tile_rows: int = TILE_ROWS) -> Rows:
    """Every row's k nearest, tile against tile. A tile fits the cache, and each pair of rows is summed only once."""
    width = queries.rows.height
    spans = list(pairwise(np.linspace(0, width, -(-width // tile_rows) + 1).astype(int).tolist()))
    tiles = [(queries.rows.window(*span), queries.sizes[slice(*span)]) for span in spans]
    turned = in_threads(lambda tile: Others(Lines.of(tile[0].transposed()), tile[1]), tiles)

    def compare(pair: tuple[int, int]) -> list[tuple[int, Rows]]:
        """What each of two tiles finds in the other."""
        a, b = pair
        height = tiles[a][0].height
        if a == b:
            tables = [(a, a, nearest(Queries(*tiles[a], np.arange(height)), turned[a], formula, k))]
        else:
            every = nearest(Queries(*tiles[a], np.full(height, -1)), turned[b], formula, None)
            tables = [(a, b, cut_to(every, k)), (b, a, cut_to(every.transposed(), k))]
        return [(own, placed(table, spans[other][0], width)) for own, other, table in tables]

    best = [Rows.blank(rows.height, 0, width) for rows, _sizes in tiles]
    pairs = [(a, b) for b in range(len(tiles)) for a in range(b + 1)]
    step = 32 * thread_count()  # Bounds the tables that wait to be merged.
    for first in range(0, len(pairs), step):
        for found in in_threads(compare, pairs[first : first + step]):
            for own, table in found:
                best[own] = merged(best[own], table, k)
    return stacked(best)
