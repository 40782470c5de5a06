"""Imports and exports for programs: the same steps as on the pages."""

from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile
from pydantic import StringConstraints

from frostlane import intake
from frostlane.intake import Entry, exports
from frostlane.intake.exports import FileFormat
from frostlane.intake.preview import State
from frostlane.text import Text
from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.models import Company
from frostlane.web.downloads import CONTENT_TYPES, file_response, sheet_language
from frostlane.web.imports import exporting, services

router = Router(tags=["imports"])

KindName = Literal["cargo", "trucks", "stores", "history", "places", "distances"]
Short = Annotated[str, StringConstraints(max_length=200)]
MOST_LISTED = 500
A_FILE = {"responses": {200: {"description": "The file", "content": {kind: {} for kind in CONTENT_TYPES.values()}}}}


class UploadIn(Schema):
    kind: KindName
    company_id: int | None = Field(None, ge=1, le=10**15, description="For a dispatcher; else each row names its own.")


class ChoicesIn(Schema):
    mapping: dict[Annotated[str, StringConstraints(pattern="^[A-Z]{1,3}$")], Short] = Field(
        {}, description='Column letters to field names. "" leaves a column out.'
    )
    answers: dict[Short, Short] = Field({}, description="Topics of questions to answers.")
    sheet: str = Field("", max_length=100)


class RowsWanted(Schema):
    state: State | None = None
    limit: int = Field(default=100, ge=1, le=MOST_LISTED)
    offset: int = Field(default=0, ge=0, le=10**9)


class ColumnOut(Schema):
    letter: str
    heading: str
    field: str | None
    unit: str


class ChoiceOut(Schema):
    answer: str
    label: str


class QuestionOut(Schema):
    topic: str
    text: str
    choices: list[ChoiceOut]
    answer: str | None
    assumed: bool
    rows: list[int]


class ProblemOut(Schema):
    row: int | None
    column: str | None
    message: str
    topic: str | None = Field(description="The question whose answer would settle it.")


class RowOut(Schema):
    rows: list[int]
    state: State
    read_as: list[dict[str, Any]] = Field(description="By canonical column, as an export would hold it.")
    problems: list[ProblemOut]
    assumptions: list[str]
    skipped: str | None


class PreviewOut(Schema):
    id: UUID
    kind: KindName
    sheet: str
    other_sheets: list[str]
    columns: list[ColumnOut]
    notes: list[str]
    problems: list[ProblemOut] = Field(description="Those of the whole sheet. While there are any, no row is read.")
    questions: list[QuestionOut]
    good: int
    bad: int
    skipped: int
    items: list[RowOut]


class SavedOut(Schema):
    saved: int
    bad: int
    skipped: int


def _said(text: Text | str) -> str:
    return text.render(_) if isinstance(text, Text) else text


def _problem(problem: intake.Problem) -> ProblemOut:
    column = problem.column.letter if problem.column else None
    return ProblemOut(row=problem.row, column=column, message=_said(problem.text), topic=problem.topic or None)


def _question(question: intake.Question) -> QuestionOut:
    return QuestionOut(
        topic=question.topic,
        text=_said(question.text),
        choices=[ChoiceOut(answer=choice.answer, label=_said(choice.label)) for choice in question.choices],
        answer=question.answer or None,
        assumed=question.assumed,
        rows=question.rows[:MOST_LISTED],
    )


def _row(kind: intake.Kind[Any], entry: Entry[Any]) -> RowOut:
    return RowOut(
        rows=entry.rows,
        state=entry.state,
        read_as=[] if entry.value is None else list(exports.canonical_rows([entry.value], kind)),
        problems=[] if entry.skipped else list(map(_problem, entry.problems)),
        assumptions=list(map(_said, entry.assumptions)),
        skipped=_said(entry.skipped) if entry.skipped else None,
    )


def _preview(review: services.Review, wanted: RowsWanted) -> dict[str, Any]:
    read = review.preview
    entries = read.of_state(wanted.state) if wanted.state else read.entries
    return {
        "id": review.upload.pk,
        "kind": review.upload.kind,
        "sheet": read.table.sheet,
        "other_sheets": read.other_sheets,
        "columns": [
            ColumnOut(
                letter=one.letter, heading=one.heading, field=one.field.name if one.field else None, unit=one.unit
            )
            for one in read.header.columns
        ],
        "notes": list(map(_said, read.notes())),
        "problems": list(map(_problem, read.sheet_problems)),
        "questions": list(map(_question, sorted(read.questions, key=lambda one: bool(one.answer))[:MOST_LISTED])),
        **{state: len(read.of_state(state)) for state in ("good", "bad", "skipped")},
        "items": [_row(review.kind, entry) for entry in entries[wanted.offset : wanted.offset + wanted.limit]],
    }


@router.post("/imports", response={201: PreviewOut})
def upload_sheet(request: SignedIn, data: Form[UploadIn], file: File[UploadedFile]) -> Status[dict[str, Any]]:
    """Send a sheet and see how it reads. Nothing is saved yet. The upload is kept for a day."""
    company = get_object_or_404(Company, pk=data.company_id) if data.company_id else None
    upload = services.receive(request.user, data.kind, company, file.name or "", file.read())
    return Status(201, _preview(services.review(upload), RowsWanted()))


@router.get("/imports/{uuid:upload_id}", response=PreviewOut)
def get_preview(request: SignedIn, upload_id: UUID, wanted: Query[RowsWanted]) -> dict[str, Any]:
    """How the sheet reads now."""
    return _preview(services.review(services.owned(request.user, upload_id)), wanted)


@router.patch("/imports/{uuid:upload_id}", response=PreviewOut)
def revise_import(request: SignedIn, upload_id: UUID, data: ChoicesIn) -> dict[str, Any]:
    """Remap columns, answer questions or choose another sheet. A mapping is remembered for the company."""
    upload = services.owned(request.user, upload_id)
    services.revise(upload, data.mapping, data.answers, data.sheet)
    return _preview(services.review(upload), RowsWanted())


@router.post("/imports/{uuid:upload_id}/save", response=SavedOut)
def save_import(request: SignedIn, upload_id: UUID, skip_bad: bool = False) -> SavedOut:
    """Save the good rows. With a bad row nothing is saved, unless `skip_bad`. A second call adds nothing."""
    review = services.review(services.owned(request.user, upload_id))
    bad, skipped = len(review.preview.of_state("bad")), len(review.preview.of_state("skipped"))
    return SavedOut(saved=review.save(skip_bad), bad=bad, skipped=skipped)


@router.get("/imports/{uuid:upload_id}/bad-rows", openapi_extra=A_FILE)
def download_bad_rows(request: SignedIn, upload_id: UUID, format: FileFormat = "xlsx") -> HttpResponse:
    """The rows with problems as they were typed, with the causes."""
    review = services.review(services.owned(request.user, upload_id))
    return file_response("bad-rows", exports.bad_rows(review.preview, format, _), format)


@router.get("/templates/{kind}", openapi_extra=A_FILE)
def download_template(request: SignedIn, kind: KindName, format: FileFormat = "xlsx") -> HttpResponse:
    """An empty sheet, with headings in the language of `Accept-Language`."""
    return file_response(kind, exports.template(intake.KINDS[kind], format, sheet_language()), format)


@router.get("/exports/{what}", openapi_extra=A_FILE)
def download_export(
    request: SignedIn, what: exporting.Exportable, format: FileFormat = "xlsx", past: bool = False
) -> HttpResponse:
    """Your listings, which import again unchanged, or your deals. `past` adds closed and expired listings."""
    return file_response(what, exporting.export(request.user, what, format, past), format)
