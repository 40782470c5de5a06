"""Cargo, trucks and cold stores, onto the board."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from django.utils import timezone

from frostlane.freight.listings import Listing
from frostlane.intake import Entry, Problem, Question
from frostlane.intake.fields import Choice
from frostlane.text import Text
from frostlane.web.accounts.models import Company
from frostlane.web.batches import batches
from frostlane.web.imports.targets.base import BATCH_ROWS, Target, numbered
from frostlane.web.imports.targets.twins import Board, split_id, terms_of
from frostlane.web.listings import services
from frostlane.web.listings.checks import problem_with
from frostlane.web.listings.models import KINDS, AnyListing
from frostlane.web.refusals import Refusal

Rows = list[tuple[Entry[Listing], Listing]]
IF_CHANGED = (
    Choice("update", "", Text("Update the listing")),
    Choice("skip", "", Text("Leave the listing as it is")),
    Choice("add", "", Text("Post the row as another listing")),
)


class ListingsTarget(Target[Listing]):
    new: dict[Company, list[tuple[Listing, str | None]]]
    updates: list[tuple[Entry[Listing], AnyListing, Listing]]

    def check(self) -> None:
        self.new, self.updates = defaultdict(list), []
        answer = self.upload.answers.get("changed", "")
        asked = Text("Some rows are on the board already, with other details. What should be done with them?")
        question = Question("changed", asked, IF_CHANGED, answer if any(answer == c.answer for c in IF_CHANGED) else "")
        for company, rows in self._by_company().items():
            self._check_against_board(company, rows, question)
        if question.rows:
            self.preview.questions.append(question)

    def save(self) -> Iterator[int]:
        user = self.upload.user
        for entry, listing, terms in self.updates:
            try:
                services.edit(user, listing, terms, listing.edition)
            except Refusal as refusal:
                cause = Problem(Text("%(message)s", message=refusal.message), entry.rows[0]).located()
                raise Refusal(refusal.code, cause, refusal.status) from None
            yield 1
        for company, rows in self.new.items():
            for part in batches(rows, BATCH_ROWS):
                yield len(services.post_many(user, company, part))

    def _by_company(self) -> dict[Company, Rows]:
        if self.upload.company:
            return {self.upload.company: self.good()}
        if "company" not in self.preview.header.fields and not self.preview.sheet_problems:
            cause = Text("No column names the company. Choose one for the whole sheet.")
            self.preview.sheet_problems.append(Problem(cause))
            self.preview.entries.clear()
        able = Company.objects.filter(verified=True, **{KINDS[self.upload.kind].role: True})
        named = {company.name.casefold(): company for company in able}
        rows: dict[Company, Rows] = defaultdict(list)
        for entry, listing in self.good():
            if company := named.get(listing.company.casefold()):
                rows[company].append((entry, listing))
            elif listing.company:
                cause = Text("No verified company that posts these is called “%(name)s”.", name=listing.company)
                self.refuse(entry, cause, "company")
            else:
                self.refuse(entry, Text("Name its company, or choose one for the whole sheet."), "company")
        return rows

    def _check_against_board(self, company: Company, rows: Rows, question: Question) -> None:
        keys = list(numbered(f"{split_id(listing.id)[0]} {_spelled(listing)}" for _entry, listing in rows))
        known = services.known_keys(company, self.upload.kind, keys)
        unknown = []
        for (entry, listing), key in zip(rows, keys, strict=True):
            if key in known:
                entry.skipped = Text("It has been imported before.")
            else:
                unknown.append((entry, listing, key))
        if not unknown:
            return
        board = Board(company, self.upload.kind, [listing for _, listing, _key in unknown], set(known.values()))
        # Unchanged rows claim their listings first, so that a changed row cannot take one of theirs.
        for entry, listing, _key in unknown:
            entry.skipped = Text("It is on the board already.") if board.claim_same(listing) else None
        now = timezone.now()
        for entry, listing, key in unknown:
            if entry.skipped:
                continue
            twin = board.claim_changed(listing)
            reference, pk = split_id(listing.id)
            terms = replace(listing, id=reference) if pk else listing
            if problem := problem_with(terms, now):
                self.refuse(entry, problem)
            elif twin is None or self._is_added(entry, twin, terms, question):
                self.new[company].append((terms, key))

    def _is_added(self, entry: Entry[Listing], twin: AnyListing, terms: Listing, question: Question) -> bool:
        question.rows.append(entry.rows[0])
        if question.answer == "update":
            entry.assumptions.append(Text("It updates %(listing)s.", listing=str(twin)))
            # A sheet without ids or notes does not wipe them.
            self.updates.append(
                (entry, twin, replace(terms, id=terms.id or twin.reference, note=terms.note or twin.note))
            )
        elif question.answer == "skip":
            entry.skipped = Text("It is on the board already.")
        elif not question.answer:
            cause = Text("It is on the board already with other details, as %(listing)s.", listing=str(twin))
            self.refuse(entry, cause, "id", question.topic)
        return question.answer == "add"


def _spelled(listing: Listing) -> str:
    return "|".join([str(getattr(term, "name", term)) for term in terms_of(listing)])
