"""The half-step of alternating least squares."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of, span


@kernel
def ridge_solutions(rows: Rows, others: Array, ridge: float) -> Array:
    """For each row, the x that minimises Σ (value - x·others[column])² + ridge·‖x‖²."""
    rank = others.shape[1]
    solutions, system = np.zeros((len(rows.starts) - 1, rank)), np.empty((rank, rank))
    for row in range(len(solutions)):
        for first in span(0, rank):
            for second in span(0, rank):
                system[first, second] = ridge if first == second else 0.0
        for entry in entries_of(rows, row):
            column, value = rows.columns[entry], rows.values[entry]
            for first in span(0, rank):
                factor = others[column, first]
                solutions[row, first] += value * factor
                # The whole square, since full rows vectorise better than a triangle's.
                for second in span(0, rank):
                    system[first, second] += factor * others[column, second]
        _solve(system, solutions[row])
    return solutions


@kernel
def _solve(system: Array, vector: Array) -> None:
    """Gaussian elimination in place. The system is positive definite, so it needs no pivoting."""
    rank = len(vector)
    for pivot in range(rank):
        for below in span(pivot + 1, rank):
            ratio = system[pivot, below] / system[pivot, pivot]
            vector[below] -= ratio * vector[pivot]
            for column in span(below, rank):
                system[below, column] -= ratio * system[pivot, column]
    for pivot in range(rank - 1, -1, -1):
        for column in span(pivot + 1, rank):
            vector[pivot] -= system[pivot, column] * vector[column]
        vector[pivot] /= system[pivot, pivot]
