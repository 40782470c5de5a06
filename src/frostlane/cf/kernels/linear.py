"""Products of sparse and dense matrices, for EASE."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, span

_TILE = 64


@kernel
def add_gram(rows: Rows, turned: Rows, first: int, step: int, gram: Array) -> None:
    """Add every `step`th row of `rows · rowsᵀ`, as far as the diagonal. `turned` is `rows` transposed."""
    for row in range(first, len(gram), step):
        line = gram[row]
        for entry in entries_of(rows, row):
            value = rows.values[entry]
            for other in entries_of(turned, rows.columns[entry]):
                column = turned.columns[other]
                if column > row:
                    break
                line[column] += value * turned.values[other]


@kernel
def mirror(matrix: Array) -> None:
    """Copy the lower triangle to the upper, in tiles that stay in the cache."""
    size = len(matrix)
    for top in range(0, size, _TILE):
        for left in range(0, top + 1, _TILE):
            for row in span(top, min(top + _TILE, size)):
                for column in span(left, min(left + _TILE, np.int64(row))):
                    matrix[column, row] = matrix[row, column]


@kernel
def product(rows: Rows, dense: Array) -> Array:
    """`rows · dense`, summed in double precision."""
    result = np.zeros((len(rows.starts) - 1, dense.shape[1]))
    for row in range(len(result)):
        entry, stop = rows.starts[row], rows.starts[row + 1]
        # Four entries at a time take half as long: the sums are loaded and stored a quarter as often.
        while entry + 4 <= stop:
            a, b, c, d = rows.values[entry], rows.values[entry + 1], rows.values[entry + 2], rows.values[entry + 3]
            i, j, k, m = rows.columns[entry], rows.columns[entry + 1], rows.columns[entry + 2], rows.columns[entry + 3]
            for at in span(0, dense.shape[1]):
                result[row, at] += a * dense[i, at] + b * dense[j, at] + c * dense[k, at] + d * dense[m, at]
            entry += 4
        for rest in span(entry, stop):
            value, source = rows.values[rest], rows.columns[rest]
            for at in span(0, dense.shape[1]):
                result[row, at] += value * dense[source, at]
    return result


@kernel
def quadratic_forms(rows: Rows, dense: Array) -> Array:
    """`x · dense · xᵀ` for each row x, where `dense` is symmetric."""
    forms = np.empty(len(rows.starts) - 1)
    for row in range(len(forms)):
        total = 0.0
        for entry in entries_of(rows, row):
            line, value = dense[rows.columns[entry]], rows.values[entry]
            before = 0.0
            for other in span(rows.starts[row], entry):
                before += rows.values[other] * line[rows.columns[other]]
            total += value * (2 * before + value * line[rows.columns[entry]])
        forms[row] = total
    return forms


@kernel
def drop_below(table: Array, least: float) -> None:
    """Make smaller scores NaN. About half are, at random, which makes NumPy's masked writes several times slower."""
    for row in span(0, table.shape[0]):
        for column in span(0, table.shape[1]):
            table[row, column] = table[row, column] if table[row, column] >= least else np.nan
