"""The options of every command that reads people's sheets, and how it reports on them."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from frostlane.cli.output import note
from frostlane.errors import InputError
lazy from frostlane.freight.listings import CHINA_ZONE
lazy from frostlane.freight.places import Gazetteer
lazy from frostlane.freight.rules import Rules
lazy from frostlane.intake import KINDS, MOST_ROWS, Kind, Preview, read_sheet
lazy from frostlane.intake.fields import parse_time

MOST_HISTORY_ROWS = 1_000_000
MOST_NOTES = 20

Now = Annotated[
    str | None, typer.Option("--now", metavar="TIME", help='The clock, such as "2027-01-04 09:00" (China time).')
]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="Leave out rows that have problems, and go on.")]
Answers = Annotated[
    list[str] | None,
    typer.Option(
        "--answer",
        metavar="TOPIC=ANSWER",
        help="Settle a question about a sheet (dates=day-first), or name a column's field (column:Qty=weight).",
    ),
]
Encoding = Annotated[str | None, typer.Option("--encoding", help="The encoding of text files, if it is misread.")]


class Reader:
    """Reads a command's sheets. A bad row fails the run, with every problem listed, unless it is to be skipped."""

    def __init__(
        self, now: str | None, skip_bad: bool = False, answers: list[str] | None = None, encoding: str | None = None
    ) -> None:
        self.now = parse_time(now, datetime.now(UTC), CHINA_ZONE) if now else datetime.now(UTC)
        self.skip_bad = skip_bad
        self.encoding = encoding
        self.answers = dict(map(_pair, answers or []))
        self.sheet = self.answers.pop("sheet", None)
        self.gazetteer: Gazetteer | None = None
        self.rules: Rules | None = None

    def mapping(self, kind: Kind[Any]) -> dict[str, str]:
        """The `column:` answers that concern this kind of sheet. A command may read several kinds."""
        elsewhere = {name for other in KINDS.values() for name in other.vocabulary.fields} - {*kind.vocabulary.fields}
        columns = ((topic.removeprefix("column:"), name) for topic, name in self.answers.items() if "column:" in topic)
        return {column: name for column, name in columns if name not in elsewhere}

    def read[T](self, path: Path, kind: Kind[T]) -> list[T]:
        try:
            preview = read_sheet(
                path,
                kind,
                now=self.now,
                gazetteer=self.gazetteer,
                rules=self.rules,
                encoding=self.encoding,
                sheet=self.sheet,
                mapping=self.mapping(kind),
                answers=self.answers,
                most_rows=most_rows(kind),
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self.report(path, preview)
        return preview.values

    def report(self, path: Path, preview: Preview[Any]) -> None:
        """Say what was assumed and left out, or fail with the problems and the options that would settle them."""
        problems = [" ".join(str(problem.located()).split()) for problem in preview.problems]
        if preview.sheet_problems:
            found = ", ".join(column.label for column in preview.header.columns if column.heading)
            hint = f"Columns: {found}. Name a column's field with --answer column:LETTER=FIELD."
            raise InputError("\n  ".join([f"{path}:", *problems, hint]))
        if problems and not self.skip_bad:
            hints = [*_ways_to_answer(preview), "Fix these rows, or leave them out with --skip-bad."]
            raise InputError("\n".join([f"{path}:", *(f"  {problem}" for problem in problems), *hints]))
        for text in (*preview.notes(), *_by_row(preview), *(f"Skipped. {problem}" for problem in problems)):
            note(f"{path.name}: {text}")


def most_rows(kind: Kind[Any]) -> int:
    return MOST_HISTORY_ROWS if kind.name == "history" else MOST_ROWS


def _pair(answer: str) -> tuple[str, str]:
    topic, equals, value = answer.rpartition("=")
    if not equals:
        raise InputError(f"--answer takes TOPIC=ANSWER, not “{answer}”.")
    return topic.strip(), value.strip()


def _quoted(argument: str) -> str:
    """Double quotes mean the same to every shell, where single ones reach the program on Windows."""
    return shlex.quote(argument) if re.search(r'["$`!\\]', argument) else f'"{argument}"'


def _ways_to_answer(preview: Preview[Any]) -> Iterable[str]:
    for question in preview.open_questions:
        options = (f"--answer {_quoted(f'{question.topic}={choice.answer}')}" for choice in question.choices)
        yield f"{question.text} {' or '.join(options)}"


def _by_row(preview: Preview[Any]) -> Iterable[str]:
    rows = defaultdict(list)
    for entry in preview.entries:
        for text in [entry.skipped] if entry.skipped else [] if entry.problems else entry.assumptions:
            rows[text].append(entry.rows[0])
    for text, numbers in list(rows.items())[:MOST_NOTES]:
        others = len(set(numbers)) - 1
        yield f"Row {numbers[0]}{f' and {others} more' if others else ''}: {text}"
    if len(rows) > MOST_NOTES:
        yield f"And {len(rows) - MOST_NOTES} more notes like these."
