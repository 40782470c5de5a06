"""How a sheet was read, before anything is saved."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from frostlane.errors import InputError
from frostlane.freight.listings import Cargo, Store, Truck
from frostlane.intake.fields import Choice
from frostlane.intake.header import Column, Header
from frostlane.tables import Table
from frostlane.text import Text

State = Literal["good", "bad", "skipped"]


@dataclass(frozen=True, slots=True)
class Problem:
    """Without a row it concerns the whole sheet. With a topic, an answer to that question settles it."""

    text: Text
    row: int | None = None
    column: Column | None = None
    topic: str = ""

    def located(self) -> Text:
        if self.row is None:
            return self.text
        if self.column is None:
            return Text("Row %(row)s: %(cause)s", row=self.row, cause=self.text)
        return Text(
            "Row %(row)s, column %(column)s: %(cause)s", row=self.row, column=self.column.label, cause=self.text
        )

    def in_row(self) -> Text:
        """For a place where the row is plain already."""
        return Text("%(column)s: %(cause)s", column=self.column.label, cause=self.text) if self.column else self.text


@dataclass(slots=True)
class Question:
    topic: str
    text: Text
    choices: tuple[Choice, ...]
    answer: str = ""
    assumed: bool = False
    """Nobody gave the answer: other cells of the sheet point to it."""
    rows: list[int] = field(default_factory=list)

    def answered(self) -> Text:
        label = next((choice.label for choice in self.choices if choice.answer == self.answer), self.answer)
        return Text("%(question)s Taken as: %(answer)s.", question=self.text, answer=label)


@dataclass(slots=True)
class Entry[T]:
    """One row, or the rows of one truck's compartments."""

    rows: list[int]
    value: T | None
    problems: list[Problem]
    assumptions: list[Text]
    serial: str = ""
    """Its 序号. That tells it from a row with the same content, but means nothing outside this sheet."""
    skipped: Text | None = None
    """Why it is left out though nothing is wrong with it: a totals row, a repeat."""

    @property
    def state(self) -> State:
        return "skipped" if self.skipped else "bad" if self.problems else "good"


@dataclass(slots=True)
class Preview[T]:
    table: Table
    header: Header
    entries: list[Entry[T]] = field(default_factory=list)
    sheet_problems: list[Problem] = field(default_factory=list)
    """While there are any, no row is read."""
    questions: list[Question] = field(default_factory=list)
    other_sheets: list[str] = field(default_factory=list)

    def copy(self) -> Preview[T]:
        """One in which rows can be marked, and problems and questions added, without changing this one."""
        entries = [
            Entry(one.rows, one.value, [*one.problems], [*one.assumptions], one.serial, one.skipped)
            for one in self.entries
        ]
        return replace(self, entries=entries, sheet_problems=[*self.sheet_problems], questions=[*self.questions])

    def of_state(self, state: State) -> list[Entry[T]]:
        return [entry for entry in self.entries if entry.state == state]

    @property
    def problems(self) -> list[Problem]:
        return self.sheet_problems + [problem for entry in self.of_state("bad") for problem in entry.problems]

    @property
    def unread_columns(self) -> list[str]:
        return [column.label for column in self.header.columns if column.sample and not column.field]

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if not question.answer]

    @property
    def values(self) -> list[T]:
        """What the good rows hold. A listing without an id is named by its 序号 or its row."""
        good = [(entry, entry.value) for entry in self.of_state("good") if entry.value is not None]
        taken = {getattr(value, "id", "") for _, value in good}
        values = []
        for entry, value in good:
            if isinstance(value, Cargo | Truck | Store) and not value.id:
                name = entry.serial or getattr(value, "plate", "")
                name = name if name and name not in taken else f"row {entry.rows[0]}"
                taken.add(name)
                value = replace(value, id=name)
            values.append(value)
        return values

    def require(self) -> list[T]:
        """`values`, or an error that lists every problem."""
        if problems := self.problems:
            raise InputError("\n".join(str(problem.located()) for problem in problems))
        return self.values

    def notes(self) -> Iterator[Text]:
        """What was assumed of the sheet as a whole, and what was not read."""
        if not self.entries and not self.sheet_problems:
            yield Text("There are no rows below the headings.")
        if self.other_sheets:
            others = ", ".join(self.other_sheets)
            yield Text("Only the sheet %(sheet)s was read, not %(others)s.", sheet=self.table.sheet, others=others)
        if self.unread_columns:
            yield Text("Columns that were not read: %(columns)s.", columns=", ".join(self.unread_columns))
        yield from (question.answered() for question in self.questions if question.assumed)
