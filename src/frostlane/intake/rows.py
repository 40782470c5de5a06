"""One row on its way to a value. Every cell is tried, so that all of a row's problems are reported at once."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from frostlane.errors import InputError
from frostlane.freight.places import Gazetteer
from frostlane.freight.rules import Rules
from frostlane.intake.fields import Ambiguous, Choice, parse_time, parse_window
from frostlane.intake.fields.numbers import check_decimal_mark
from frostlane.intake.fields.typed import too_long
from frostlane.intake.header import Column
from frostlane.intake.headings import NUMERIC, may_hold_a_unit
from frostlane.intake.preview import Problem, Question
from frostlane.text import Text

MOST_QUESTIONS_A_CELL = 4
LONGEST_NAME, LONGEST_NOTE = 120, 1000
"""Room for whatever a site exports."""
_NEEDS_CLEANING = re.compile(r"[^ -~一-鿿]|  |^#")
_WITH_REMARK = re.compile(r"([^(（【]{1,100}?)\s*[(（【]([^0-9０-９()（）【】]{1,100})[)）】]")
REMARKS = "brackets"
EMPTY = Text("This cell is empty, and is needed.")


class _Outcome(NamedTuple):
    value: Any
    error: Text | None
    questions: tuple[Question, ...]


@dataclass(kw_only=True, eq=False)
class Reading:
    """What the rows of one sheet share. Sheets repeat their cells a great deal, so each is parsed once."""

    now: datetime
    gazetteer: Gazetteer
    rules: Rules
    columns: dict[str, Column]
    answers: Mapping[str, str]
    inferred: Mapping[str, str]
    """Answers that the sheet's own cells point to."""
    decimal_mark_in_doubt: bool
    all_midnight: frozenset[str]
    """The fields in which every time is 00:00, as systems write a bare day."""
    questions: dict[str, Question] = field(default_factory=dict)
    outcomes: dict[Hashable, _Outcome] = field(default_factory=dict)

    def window(self, text: str, zone: str, earliest: date | None = None) -> tuple[datetime, datetime]:
        return parse_window(text, self.now, zone, earliest)

    def deadline(self, text: str, zone: str, earliest: date | None = None) -> datetime:
        return parse_time(text, self.now, zone, end=True, earliest=earliest)

    def settle(self, name: str, parse: Callable[..., Any], text: str, arguments: tuple[Hashable, ...]) -> _Outcome:
        """Parse a cell. Where it has several readings and one has been chosen, parse that one."""
        asked: tuple[Question, ...] = ()
        column = self.columns.get(name)
        holds = column.field.holds if column and column.field else "text"
        while True:
            try:
                if self.decimal_mark_in_doubt and holds in NUMERIC:
                    check_decimal_mark(text)
                remarked = holds != "text" and _WITH_REMARK.fullmatch(text)
                value = _past_remark(remarked, parse, arguments) if remarked else parse(text, *arguments)
                return _Outcome(value, None, asked)
            except Ambiguous as doubt:
                question = self._question(doubt)
                spellings = {choice.answer: choice.spelling for choice in doubt.choices}
                spelling = spellings.get(question.answer, question.answer if doubt.in_own_words else "")
                if not spelling or spelling == text or len(asked) == MOST_QUESTIONS_A_CELL:
                    question.answer, question.assumed = "", False
                    return _Outcome(None, doubt.text, (*asked, question))
                text, asked = spelling, (*asked, question)
            except InputError as error:
                return _Outcome(None, error.text, asked)

    def _question(self, doubt: Ambiguous) -> Question:
        question = self.questions.setdefault(doubt.topic, Question(doubt.topic, doubt.question, doubt.choices))
        given = self.answers.get(doubt.topic, "")
        question.answer = given or self.inferred.get(doubt.topic, "")
        question.assumed = bool(question.answer) and not given
        return question


def _past_remark[V](cell: re.Match[str], parse: Callable[..., V], arguments: tuple[Hashable, ...]) -> V:
    """Words in brackets belong to the value, as in 380(每吨), or may be a remark, as in 12吨(含包装)."""
    text, figure, words = cell[0], cell[1], cell[2]
    errors = []
    for spelling in (text, figure + words, figure):
        try:
            value = parse(spelling, *arguments)
        except Ambiguous:
            if spelling != figure:
                raise
        except InputError as error:
            errors.append(error)
            continue
        if spelling != figure:
            return value
    if len(errors) == 3 or may_hold_a_unit(words):
        raise errors[0]
    question = Text("Are words in brackets, as in “%(typed)s”, only remarks?", typed=text)
    message = Text("“%(typed)s” has words in brackets, which may change what it means.", typed=text)
    choice = Choice("note", figure, Text("Yes, keep them as a note"))
    raise Ambiguous(text, REMARKS, choice, question=question, message=message)


@dataclass(slots=True)
class Row:
    number: int
    cells: dict[str, str]
    """By field, without the blank ones."""
    reading: Reading
    problems: list[Problem] = field(default_factory=list)
    assumptions: list[Text] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Typed text that no field holds, such as the market after a city. It is added to the note."""
    more: list[Row] = field(default_factory=list)
    """Later rows with the same id, where those are parts of one listing."""
    skipped: Text | None = None
    """Why it is not to be read at all."""

    def get[V](self, name: str, parse: Callable[..., V], *arguments: Hashable, text: str = "") -> V | None:
        """The value of a field's cell, or of `text` in its place. None if it is blank or has a problem."""
        if not text:
            if name not in self.cells:
                return None
            text = self.cells[name]
        key = (name, parse, text, arguments)
        outcome = self.reading.outcomes.get(key)
        if outcome is None:
            outcome = self.reading.outcomes[key] = self.reading.settle(name, parse, text, arguments)
        value: V | None = outcome.value
        _value, error, questions = outcome
        for question in questions:
            if question.rows[-1:] != [self.number]:
                question.rows.append(self.number)
            if question.topic == REMARKS:
                self.remarks.append(text)
        if error:
            self.fail(name, error, questions[-1].topic if questions and not questions[-1].answer else "")
        return value

    def measure[V](self, name: str, parse: Callable[..., V], *arguments: Hashable) -> V | None:
        """As `get`, passing the heading's unit, if it has one, as the last argument."""
        if name not in self.cells:
            return None
        unit = self.unit(name)
        return self.get(name, parse, *arguments, unit) if unit else self.get(name, parse, *arguments)

    def unit(self, name: str) -> str:
        return self.reading.columns[name].unit if name in self.reading.columns else ""

    def text(self, name: str, longest: int = LONGEST_NAME) -> str:
        cell = self.cells.get(name, "")
        if len(cell) <= longest and not _NEEDS_CLEANING.search(cell):
            return cell
        return self.get(name, _plain_text, longest, name == "note") or ""

    def note(self) -> str:
        return " ".join(filter(None, [self.text("note", LONGEST_NOTE), *self.remarks]))

    def first(self, *names: str) -> str | None:
        """The first of these fields that has a cell."""
        for name in names:
            if name in self.cells:
                return name
        return None

    def need(self, *names: str) -> str | None:
        """As `first`, and a problem if there is none."""
        if found := self.first(*names):
            return found
        name = next((name for name in names if name in self.reading.columns), names[0])
        self.fail(name, EMPTY)
        return None

    def fail(self, name: str, cause: Text, topic: str = "") -> None:
        self.problems.append(Problem(cause, self.number, self.reading.columns.get(name), topic))

    def assume(self, what: Text) -> None:
        self.assumptions.append(what)


def _plain_text(text: str, longest: int, many_lines: bool) -> str:
    if len(text) > longest:
        raise too_long(text, longest)
    if re.fullmatch(r"#(?:N/A|NAME\?|[A-Z/0]+!)", text):
        raise InputError(Text("The cell holds the spreadsheet error %(error)s.", error=text))
    kept = "".join(char for char in text if char.isspace() or unicodedata.category(char) != "Cc")
    return unicodedata.normalize("NFC", "\n".join(kept.splitlines()) if many_lines else " ".join(kept.split()))
