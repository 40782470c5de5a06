"""Attributes that are worked out when first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """`functools.cached_property` without the lock that it has in Python 3.11.

    That lock is shared by all instances, so a thread that held it while it waited for the pool could wait for ever.
    Here two threads may both compute the value, and then both get the one that was stored first.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        stored: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return stored
