"""What the reader and the exports need to know of a kind of sheet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from frostlane.intake.headings import Vocabulary
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text


@dataclass(frozen=True, kw_only=True)
class Kind[T]:
    name: str
    chinese: str
    title: Text
    vocabulary: Vocabulary
    needs: tuple[tuple[str, ...], ...]
    """The sheet must have a column for one field of each group."""
    read: Callable[[Row], T | None]
    """A row's value, or None once the row has been given its problems."""
    write: Callable[[T], Iterable[dict[str, Cell]]]
    """The rows, as cells by field, that `read` turns into this very value."""
    written: tuple[str, ...]
    """The fields of an export, in order."""
    template: tuple[str, ...]
    """The fields of a template, in order."""
    named_by: str = "id"
    """The attribute that two different values must not share."""
    has_parts: bool = False
    """Rows with the same id make up one value."""
    is_past: bool = False
    """Its rows are things that happened, so a repeated or a finished one counts."""
