"""What all typed text has in common: stray forms of the same character, blanks, and more than one reading."""

import re
import unicodedata
from typing import NamedTuple

from frostlane.errors import InputError
from frostlane.text import Text

LONGEST_FIELD = 100
BLANKS = frozenset({"", "-", "--", "—", "——", "–", "/", "\\", "／", "无", "暂无", "n/a", "na", "null", "none"})

_UNUSUAL = re.compile("[^ -~一-鿿]")
_LOOKALIKES = str.maketrans("−‐‑‒﹣〜。º’", "-----~.°'", "\u200b\u200e\u200f\u202a\u202c\ufeff")


class Choice(NamedTuple):
    answer: str
    """The word by which this reading is chosen."""
    spelling: str
    """The text, written so that it has only this reading."""
    label: Text | str


class Ambiguous(InputError):
    """Text with several readings. Cells that raise it with the same `topic` are settled by one answer."""

    def __init__(
        self, typed: str, topic: str, *choices: Choice, question: Text | None = None, message: Text | None = None
    ) -> None:
        spellings = " / ".join(f"“{choice.spelling}”" for choice in choices)
        super().__init__(
            message
            or Text(
                "“%(typed)s” can be read in more than one way. Write one of: %(ways)s.", typed=typed, ways=spellings
            )
        )
        self.topic = topic
        self.choices = choices
        self.in_own_words = topic == typed
        """Whether any other spelling will do as an answer."""
        self.question = question or Text("What does “%(typed)s” mean?", typed=typed)

    @classmethod
    def between(cls, typed: str, *spellings: str) -> Ambiguous:
        """A doubt about this very text, answered by writing it out."""
        return cls(typed, typed, *(Choice(spelling, spelling, spelling) for spelling in spellings))


def is_blank(text: str) -> bool:
    """Whether the text is empty, or one of the marks that people put in a cell that they have nothing for."""
    return text.strip().lower() in BLANKS


def tidied(text: str) -> str:
    """Lower case, with full-width forms, dashes and spaces made plain."""
    if len(text) > LONGEST_FIELD:
        raise too_long(text, LONGEST_FIELD)
    if _UNUSUAL.search(text):
        text = re.sub("[–—―]+", "-", unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)))
    return " ".join(text.lower().split())


def too_long(text: str, limit: int) -> InputError:
    return InputError(Text("“%(start)s…” is longer than %(limit)s characters.", start=text[:20], limit=limit))
