"""Cutting long lists into parts that one query can name."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

KEYS_PER_QUERY = 900
"""Older SQLite takes 999 parameters, and a query has a few besides its keys."""


def batches(items: Iterable[T], size: int = KEYS_PER_QUERY) -> Iterator[list[T]]:
    """`itertools.batched` needs Python 3.12."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
