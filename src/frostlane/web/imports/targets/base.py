"""What all targets share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from frostlane.intake import Entry, Preview, Problem
from frostlane.text import Text
from frostlane.web.imports.models import Upload

BATCH_ROWS = 2000
"""Rows to a transaction. Others can book between two, and keys make a save that was cut short safe to repeat."""


class Target[T](ABC):
    def __init__(self, upload: Upload, preview: Preview[T]) -> None:
        self.upload, self.preview = upload, preview

    def good(self) -> list[tuple[Entry[T], T]]:
        return [(entry, entry.value) for entry in self.preview.of_state("good") if entry.value is not None]

    @abstractmethod
    def check(self) -> None:
        """Mark the rows that cannot be saved, and those that need not be."""

    @abstractmethod
    def save(self) -> Iterator[int]:
        """Save the good rows a part at a time, and give the number that were new or changed in each."""

    def refuse(self, entry: Entry[Any], cause: Text, field: str = "", topic: str = "") -> None:
        entry.problems.append(Problem(cause, entry.rows[0], self.preview.header.fields.get(field), topic))


def numbered(contents: Iterable[str]) -> Iterator[str]:
    """Keys under which rows with the same content stay apart, and are the same again in a second upload."""
    seen: Counter[str] = Counter()
    for content in contents:
        seen[content] += 1
        yield f"import {seen[content]} {content}"
