"""The inverse of a large positive definite matrix, in place, with the same bits on any number of threads.

LAPACK's own threads part the work by their number, which changes the rounding, and they spin on a busy machine.
So BLAS runs serially here, on tiles of a fixed size that the pool shares out.
"""

import functools
import threading
from typing import Any

import numpy as np
lazy from threadpoolctl import ThreadpoolController

from frostlane._compiled import in_threads
from frostlane.cf.kernels.linear import mirror
from frostlane.cf.kernels.rows import Array

_TILE = 256

# BLAS has one thread setting for the whole process, so those who change it take turns.
_using_blas = threading.Lock()


def invert(matrix: Array) -> None:
    """Only the lower triangle is read. Raises `LinAlgError` if rounding has left the matrix indefinite."""
    with _using_blas, _blas().limit(limits=1, user_api="blas"):
        for first in range(0, len(matrix), _TILE):
            _sweep(matrix, first, first + _TILE)
    mirror(matrix)
    np.negative(matrix, out=matrix)


def _sweep(matrix: Array, first: int, stop: int) -> None:
    """The symmetric sweep operator (Goodnight 1979) on a block. Sweeping every block leaves minus the inverse."""
    root = np.linalg.inv(np.linalg.cholesky(matrix[first:stop, first:stop].astype(np.float64)))
    half = root.astype(matrix.dtype)
    # Through the pivot's Cholesky factor, since its explicit inverse would lose twice the digits.
    whitened = np.concatenate([matrix[first:stop, :first].T, matrix[first:, first:stop]]) @ half.T

    def eliminate(top: int) -> None:
        rows, end = whitened[top : top + _TILE], top + _TILE
        matrix[top:end, :end] -= rows @ whitened[:end].T
        if top > first:
            matrix[top:end, first:stop] = rows @ half

    in_threads(eliminate, [top for top in reversed(range(0, len(matrix), _TILE)) if top != first])
    matrix[first:stop, :first] = (whitened[:first] @ half).T
    matrix[first:stop, first:stop] = -root.T @ root


@functools.cache
def _blas() -> Any:
    return ThreadpoolController()
