"""EASE's weights B = I − P / diag(P), where P = (XᵀX + λI)⁻¹, in whichever of two equal forms is the smaller."""

from typing import NamedTuple

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.inverse import invert
from frostlane.cf.kernels.linear import add_gram, product, quadratic_forms
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.errors import InputError


class ItemForm(NamedTuple):
    """B itself: items by items."""

    matrix: Array

    @classmethod
    def fit(cls, inputs: Rows, ridge: float) -> ItemForm:
        matrix = _inverse_gram(inputs.transposed(), inputs, ridge)
        matrix /= -matrix.diagonal()
        np.fill_diagonal(matrix, 0)
        return cls(matrix)

    def scores(self, histories: Rows, users: Array) -> Array:
        return product(histories, self.matrix)

    def weights(self, sources: Array, target: int) -> Array:
        return np.asarray(self.matrix[sources, target], np.float64)


class UserForm(NamedTuple):
    """K = (XXᵀ + λI)⁻¹: users by users. With M = XᵀKX, Woodbury's identity gives B_ij = M_ij / (1 − M_jj)."""

    matrix: Array
    by_item: Rows
    diagonal: Array
    """Of M."""
    ridge: float

    @classmethod
    def fit(cls, inputs: Rows, ridge: float) -> UserForm:
        return cls.around(_inverse_gram(inputs, inputs.transposed(), ridge), inputs, ridge)

    @classmethod
    def around(cls, matrix: Array, inputs: Rows, ridge: float) -> UserForm:
        by_item = inputs.transposed()
        return cls(matrix, by_item, quadratic_forms(by_item, matrix), ridge)

    def scores(self, histories: Rows, users: Array) -> Array:
        # For a row of X, K·X·xᵀ is a column of I − λK, so only visitors need the products.
        mixtures = self.matrix[users] * np.float32(-self.ridge)
        mixtures[np.arange(len(users)), users] += 1
        for visitor in np.flatnonzero(users < 0).tolist():
            mixtures[visitor] = self._mixture(histories.window(visitor, visitor + 1))
        table = product(self.by_item, np.ascontiguousarray(mixtures.T)).T
        table[histories.owners(), histories.columns] -= histories.values * self.diagonal[histories.columns]
        scores: Array = np.divide(table, 1 - self.diagonal, order="C")
        return scores

    def weights(self, sources: Array, target: int) -> Array:
        mixture = product(self.by_item.window(target, target + 1), self.matrix).astype(np.float32)
        column = product(self.by_item.take(sources), mixture.reshape(-1, 1))[:, 0]
        return np.where(sources == target, 0, column / (1 - self.diagonal[target]))

    def _mixture(self, history: Rows) -> Array:
        raters = self.by_item.take(history.columns)
        terms = raters.values * np.repeat(history.values, raters.lengths())
        overlaps = np.bincount(raters.columns, terms, raters.width).astype(np.float64)
        sharing = np.flatnonzero(overlaps)
        mixture: Array = product(Rows.single(sharing, overlaps[sharing], raters.width), self.matrix)[0]
        return mixture


def _inverse_gram(rows: Rows, turned: Rows, ridge: float) -> Array:
    """(rows · rowsᵀ + ridge · I)⁻¹ in single precision, with no second matrix at any time."""
    matrix = np.zeros((rows.height, rows.height), np.float32)
    rows, turned = (each.with_values(each.values.astype(np.float32)) for each in (rows, turned))
    pieces = 4 * thread_count()
    in_threads(lambda first: add_gram(rows, turned, first, pieces, matrix), range(pieces))
    np.fill_diagonal(matrix, matrix.diagonal() + ridge)
    try:
        invert(matrix)
    except np.linalg.LinAlgError:
        raise InputError("EASE's equations have no stable solution on these ratings. Raise regularization=.") from None
    return matrix
