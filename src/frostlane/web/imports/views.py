"""The import pages, and the downloads."""

from typing import get_args
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from frostlane import intake
from frostlane.errors import InputError
from frostlane.intake import exports
from frostlane.intake.preview import State
from frostlane.web.accounts.access import SignedIn
from frostlane.web.downloads import asked_format, file_response, sheet_language
from frostlane.web.imports import exporting, services, showing
from frostlane.web.imports.forms import UploadForm, chosen_company
from frostlane.web.listings.models import KINDS as LISTINGS
from frostlane.web.refusals import Refusal

PAGE_ROWS = 100
MOST_QUESTIONS = 50
SAVING_SECONDS = 15
"""A proxy gives up on a request after a minute, and reading the longest sheet takes a part of that."""
MOST_ROUNDS = 15
"""Browsers follow twenty redirects."""


@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: SignedIn) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(request.user, *sent, initial={"kind": request.GET.get("kind")})
    if form.is_valid():
        kind, company, file = form.cleaned_data["kind"], form.cleaned_data.get("company"), form.cleaned_data["file"]
        try:
            return redirect(services.receive(request.user, kind, company, file.name, file.read()))
        except InputError as error:
            form.add_error("file", error.text.render(_))
        except Refusal as refusal:
            form.add_error(None, refusal.message)
    return render(request, "imports/upload.html", {"form": form, "kinds": services.kinds_for(request.user)})


@require_safe
def preview(request: SignedIn, pk: UUID) -> HttpResponse:
    review = services.review(services.owned(request.user, pk))
    read = review.preview
    labels: dict[State, str] = {"bad": _("With problems"), "good": _("Ready to import"), "skipped": _("Skipped")}
    entries = {state: read.of_state(state) for state in labels}
    first_used: State = next((state for state in labels if entries[state]), "good")
    shown = next((state for state in labels if state == request.GET.get("show")), first_used)
    page = Paginator(entries[shown], PAGE_ROWS).get_page(request.GET.get("page"))
    headings, lines = (showing.as_read if shown == "good" else showing.as_typed)(review, list(page))
    context = {
        "upload": review.upload,
        "kind": review.kind,
        "picks_company": request.user.is_dispatcher and review.kind.name in LISTINGS,
        "preview": read,
        "notes": list(read.notes()),
        "questions": sorted(read.questions, key=lambda question: bool(question.answer))[:MOST_QUESTIONS],
        "fields": showing.field_choices(review),
        "tabs": [(state, label, len(entries[state])) for state, label in labels.items()],
        "counts": {state: len(rows) for state, rows in entries.items()},
        "shown": shown,
        "page_obj": page,
        "headings": headings,
        "lines": lines,
    }
    return render(request, "imports/preview.html", context)


@require_POST
def decide(request: SignedIn, pk: UUID) -> HttpResponse:
    """Take the form's choices. Rows are saved only as they were shown, so a new choice leads back to the preview."""
    upload = services.owned(request.user, pk)
    mapping, answers = _changed(request.POST, "column"), _changed(request.POST, "answer")
    whole = _changed(request.POST, "whole")
    if "company" in whole:
        services.reassign(upload, chosen_company(whole["company"]))
    if mapping or answers or whole:
        sheet = whole.get("sheet", "")
        services.revise(upload, {} if sheet else mapping, answers, sheet)
        messages.info(request, _("The sheet has been read again with your choices. Check it, then import."))
    elif "save" in request.POST:
        return _save(request, services.review(upload))
    return redirect(upload)


def _save(request: SignedIn, review: services.Review) -> HttpResponse:
    """A save that takes long has the browser send the form again, and goes on with the rows that are left."""
    saved, finished = review.save_for(SAVING_SECONDS, skip_bad=True)
    earlier = [int(count) for count in request.GET.getlist("saved") if count.isdecimal() and len(count) < 10]
    if not finished and len(earlier) < MOST_ROUNDS:
        again = reverse("imports:decide", args=[review.upload.pk], query={"saved": [*earlier, saved]})
        return redirect(again, preserve_request=True)
    messages.success(request, _("Rows imported: %(count)s.") % {"count": sum(earlier) + saved})
    if not finished:
        messages.warning(request, _("That took long, so it was stopped partway. Import the rest below."))
    done = finished and not review.preview.of_state("bad")
    return _after_import(review.upload.kind) if done else redirect(review.upload)


def _changed(form: QueryDict, group: str) -> dict[str, str]:
    """Each control, `group:key`, has a hidden twin that holds what the page showed."""
    keys = (name.removeprefix(f"{group}:") for name in form if name.startswith(f"{group}:"))
    chosen = {key: form.get(f"{group}:{key}", "") for key in keys}
    return {key: value for key, value in chosen.items() if value != form.get(f"was:{group}:{key}", "")}


def _after_import(kind: str) -> HttpResponse:
    if kind in LISTINGS:
        return redirect(reverse("listings:board", args=[kind], query={"mine": "true"}))
    return redirect("imports:upload")


@require_safe
def bad_rows(request: SignedIn, pk: UUID) -> HttpResponse:
    review, format = services.review(services.owned(request.user, pk)), asked_format(request)
    return file_response(_("rows to fix"), exports.bad_rows(review.preview, format, _), format)


@require_safe
def template(request: SignedIn, kind: str) -> HttpResponse:
    if kind not in intake.KINDS:
        raise Http404
    name = _("%(kind)s template") % {"kind": intake.KINDS[kind].title.render(_)}
    format = asked_format(request)
    return file_response(name, exports.template(intake.KINDS[kind], format, sheet_language()), format)


@require_safe
def export(request: SignedIn, what: str) -> HttpResponse:
    if what not in get_args(exporting.Exportable):
        raise Http404
    format = asked_format(request)
    content = exporting.export(request.user, what, format, past="past" in request.GET)
    title = _("Deals") if what == "deals" else intake.KINDS[what].title.render(_)
    return file_response(title, content, format)
