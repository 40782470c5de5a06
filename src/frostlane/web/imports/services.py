"""From an uploaded sheet to saved rows. The pages, the API and `frostlane import` all come through here."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane import intake
from frostlane.intake import Kind, Preview
from frostlane.intake.collector import collector_paused
from frostlane.intake.header import Header
from frostlane.intake.headings import heading_key
from frostlane.intake.kinds.history import OWN_HISTORY
from frostlane.web.accounts.models import Company, User
from frostlane.web.imports import recent
from frostlane.web.imports.models import Habit, Upload
from frostlane.web.imports.targets.base import Target
from frostlane.web.imports.targets.history import HistoryTarget
from frostlane.web.imports.targets.listings import ListingsTarget
from frostlane.web.imports.targets.reference import DistancesTarget, PlacesTarget
from frostlane.web.limits import Rate
from frostlane.web.listings import bulk, reference
from frostlane.web.listings.models import KINDS as LISTINGS
from frostlane.web.listings.services import require_role, require_trader
from frostlane.web.refusals import Refusal

KEPT_FOR = timedelta(days=1)
MOST_UPLOADS = 10
MOST_CHOICES = 2000
READINGS = Rate(300, 60)

_TARGETS: dict[str, type[Target[Any]]] = {
    **dict.fromkeys(LISTINGS, ListingsTarget),
    **{"history": HistoryTarget, "places": PlacesTarget, "distances": DistancesTarget},
}
_OPERATORS_OWN = ("places", "distances")


@dataclass(frozen=True)
class Review:
    """An upload as it reads now, checked against the site."""

    upload: Upload
    kind: Kind[Any]
    preview: Preview[Any]
    target: Target[Any]

    def save(self, skip_bad: bool) -> int:
        """Save the good rows, and return how many. Saving again adds nothing."""
        return self.save_for(math.inf, skip_bad)[0]

    @collector_paused()
    @bulk.large_cache()
    def save_for(self, seconds: float, skip_bad: bool) -> tuple[int, bool]:
        """As `save`, but stop after about so long. Also returns whether it got to the end."""
        if self.preview.sheet_problems:
            raise Refusal("invalid", self.preview.sheet_problems[0].text, 422)
        if not skip_bad and (bad := len(self.preview.of_state("bad"))):
            message = _("Rows with problems: %(count)s. Fix them, or ask to leave them out.") % {"count": bad}
            raise Refusal("bad_rows", message, 422)
        saved, deadline = 0, time.monotonic() + seconds
        for count in self.target.save():
            saved += count
            if count and time.monotonic() >= deadline:
                return saved, False
        return saved, True


def kinds_for(user: User) -> list[Kind[Any]]:
    roles = [name for name, model in LISTINGS.items() if user.is_dispatcher or getattr(user.company, model.role, False)]
    names = [*roles, *(["history"] if roles else []), *(_OPERATORS_OWN if user.is_operator else ())]
    return [intake.KINDS[name] for name in names]


def prepare(user: User, kind: str, company: Company | None, name: str, content: bytes) -> Upload:
    """An upload that is not stored."""
    company = _company_for(user, kind, company)
    upload = Upload(user=user, company=company, kind=kind, name=name[-200:], content=content)
    _require_rights(upload)
    return upload


def receive(user: User, kind: str, company: Company | None, name: str, content: bytes) -> Upload:
    """Keep a sheet for its preview. A file that cannot be read at all is refused, and is not kept."""
    upload = prepare(user, kind, company, name, content)
    _header(upload)
    upload.save(force_insert=True)
    older = Upload.objects.filter(user=user).order_by("-created_at").values_list("pk", flat=True)[MOST_UPLOADS:]
    Upload.objects.filter(pk__in=list(older)).delete()
    return upload


def owned(user: User, pk: UUID) -> Upload:
    """A sheet may hold phone numbers, so only the one who sent it sees it."""
    recent = Upload.objects.filter(user=user, created_at__gt=timezone.now() - KEPT_FOR)
    return get_object_or_404(recent.select_related("user", "company"), pk=pk)


def forget_old_uploads() -> None:
    Upload.objects.filter(created_at__lte=timezone.now() - KEPT_FOR).delete()


@collector_paused()
def review(upload: Upload, encoding: str | None = None, most_rows: int = intake.MOST_ROWS) -> Review:
    _require_rights(upload)
    READINGS.spend(upload.user_id)
    kind, site = _kind(upload), reference.current()
    choices: dict[str, Any] = {
        "now": upload.created_at,
        "gazetteer": site.gazetteer,
        "rules": site.rules,
        "encoding": encoding,
        "sheet": upload.sheet or None,
        "mapping": _mapping(upload),
        "answers": dict(upload.answers),
        "most_rows": most_rows,
    }
    read = partial(intake.read_sheet, bytes(upload.content), kind, **choices)
    preview = recent.reading((upload.pk, upload.company_id, choices), read)
    target = _TARGETS[upload.kind](upload, preview)
    target.check()
    return Review(upload, kind, preview, target)


def revise(upload: Upload, mapping: Mapping[str, str], answers: Mapping[str, str], sheet: str = "") -> None:
    """Take new choices. Columns are named by letter, and what they are mapped to is remembered by their headings."""
    if sheet and sheet != upload.sheet:
        upload.sheet, upload.mapping = sheet, {}
    upload.mapping, upload.answers = upload.mapping | dict(mapping), upload.answers | dict(answers)
    if len(upload.mapping) + len(upload.answers) > MOST_CHOICES:
        raise Refusal("invalid", _("There are too many answers. Correct the sheet itself, and upload it again."), 422)
    header = _header(upload)
    with transaction.atomic():
        upload.save(update_fields=["sheet", "mapping", "answers"])
        if mapping:
            _remember(upload, header)


def reassign(upload: Upload, company: Company | None) -> None:
    upload.company = _company_for(upload.user, upload.kind, company)
    _require_rights(upload)
    upload.save(update_fields=["company"])


def _company_for(user: User, kind: str, chosen: Company | None) -> Company | None:
    """Only a dispatcher can leave the company to the sheet."""
    return None if kind in _OPERATORS_OWN else chosen or (None if user.is_dispatcher else user.company)


def _kind(upload: Upload) -> Kind[Any]:
    return OWN_HISTORY if upload.kind == "history" and upload.company else intake.KINDS[upload.kind]


def _mapping(upload: Upload) -> dict[str, str]:
    habit = Habit.objects.filter(owner=_owner(upload), kind=upload.kind).first()
    return {**(habit.mapping if habit else {}), **upload.mapping}


def _header(upload: Upload) -> Header:
    READINGS.spend(upload.user_id)
    content, sheet = bytes(upload.content), upload.sheet or None
    return intake.open_sheet(content, _kind(upload), sheet=sheet, mapping=_mapping(upload)).header


def _remember(upload: Upload, header: Header) -> None:
    habit, _new = Habit.objects.get_or_create(owner=_owner(upload), kind=upload.kind)
    for column in header.columns:
        key, usual = heading_key(column.heading), _kind(upload).vocabulary.meaning(column.heading)
        # A sure heading that is not read has lost its field to a chosen column, and must lose it next time too.
        if key and (column.letter in upload.mapping or (usual and usual.sure and not column.field)):
            habit.mapping[key] = column.field.name if column.field else ""
    habit.mapping = dict(list(habit.mapping.items())[-MOST_CHOICES:])
    habit.save()


def _owner(upload: Upload) -> str:
    return str(upload.company_id or f"user {upload.user_id}")


def _require_rights(upload: Upload) -> None:
    if upload.company:
        require_trader(upload.user, upload.company)
        if upload.kind in LISTINGS:
            require_role(upload.company, upload.kind)
    if upload.kind not in {kind.name for kind in kinds_for(upload.user)}:
        raise Refusal("forbidden", _("Your account cannot import this kind of sheet."), 403)
