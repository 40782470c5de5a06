"""Weightings that tame counts before they are compared."""

from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.rows import Array

TERM_WEIGHTINGS = ("tfidf", "bm25")
WEIGHTINGS = ("none", "log", "binary", *TERM_WEIGHTINGS)
BM25_K1 = 1.2
BM25_B = 0.75


class Collection(NamedTuple):
    """What TF-IDF and BM25 need to know. The rows compared are the documents, and the columns their terms."""

    documents: int
    mean_length: float


def weighted(name: str, values: Array) -> Array:
    """The weightings that need nothing but the value."""
    if name == "none":
        return values
    return np.ones(len(values)) if name == "binary" else np.log1p(values)


def term_weights(name: str, values: Array, lengths: Array, frequencies: Array, collection: Collection) -> Array:
    """TF-IDF or BM25 of entries, given each one's row total and the number of rows that share its column."""
    weights: Array = np.log1p(collection.documents / np.maximum(frequencies, 1))
    if name == "tfidf":
        weights *= np.sqrt(values)
    else:
        norm = 1 - BM25_B + BM25_B * lengths / (collection.mean_length or 1.0)
        weights *= values * (BM25_K1 + 1) / (values + BM25_K1 * norm)
    return weights
