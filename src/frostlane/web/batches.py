"""Cutting long lists into parts that one query can name."""

from collections.abc import Iterable, Iterator
from itertools import batched

KEYS_PER_QUERY = 900
"""SQLite can be built to take only 999 parameters, and a query has a few besides its keys."""


def batches[T](items: Iterable[T], size: int = KEYS_PER_QUERY) -> Iterator[list[T]]:
    return map(list, batched(items, size, strict=False))
