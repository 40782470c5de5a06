"""Each user's inbox: putting notices in without repeats or floods, and reading them out in the reader's language."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.text import Text
from frostlane.web.accounts.models import User
from frostlane.web.batches import batches
from frostlane.web.dispatch import suggesting
from frostlane.web.dispatch.models import Mailbox, Notice
from frostlane.web.dispatch.suggesting import Key
from frostlane.web.listings.models import AnyListing

SUGGESTIONS_PER_HOUR = 12
FROM_ONE_COMPANY_PER_HOUR = 4
SUGGESTIONS = (Notice.Reason.MATCH, Notice.Reason.LANE)

_AT_ONCE = 450


def key_text(key: Key) -> str:
    return f"{key[0]}:{key[1]}"


def _parsed(text: str) -> Key:
    kind, pk = text.split(":")
    return kind, int(pk)


def deliver(notices: Sequence[Notice]) -> None:
    """Save those that their users have not had yet. Suggestions beyond an hour's share become one "more" notice."""
    users = sorted({notice.user_id for notice in notices})
    for some in map(set, batches(users, _AT_ONCE)):
        admitted = _admitted([notice for notice in notices if notice.user_id in some], some)
        for notice in admitted:
            notice.mail_due = settings.EMAIL_ENABLED
        Notice.objects.bulk_create(admitted, batch_size=500, ignore_conflicts=True)


def _admitted(notices: list[Notice], users: set[int]) -> list[Notice]:
    now, theirs = timezone.now(), Notice.objects.filter(user_id__in=users).order_by()
    more = f"more:{now:%Y%m%d%H}"
    told = set(theirs.filter(key__in={more, *(notice.key for notice in notices)}).values_list("user_id", "key"))
    recent = theirs.filter(reason__in=SUGGESTIONS, created_at__gt=now - timedelta(hours=1))
    by_sender = Counter(recent.values_list("user_id", "sender"))
    in_all = Counter(user for user, _sender in by_sender.elements())
    admitted = []
    for notice in notices:
        user = notice.user_id
        if (user, notice.key) in told:
            continue
        if notice.reason in SUGGESTIONS:
            if in_all[user] < SUGGESTIONS_PER_HOUR and by_sender[user, notice.sender] < FROM_ONE_COMPANY_PER_HOUR:
                in_all[user] += 1
                by_sender[user, notice.sender] += 1
            elif (user, more) in told:
                continue
            else:
                notice = Notice(user_id=user, key=more, reason=Notice.Reason.MORE)
        told.add((user, notice.key))
        admitted.append(notice)
    return admitted


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    reason: str
    text: str
    url: str
    created_at: datetime
    read: bool
    listing_kind: str | None
    listing_id: int | None
    """The listing that it suggests, while that is open."""


def entries(notices: Iterable[Notice]) -> list[Entry]:
    notices = list(notices)
    about = (text for notice in notices if notice.reason in SUGGESTIONS for text in (notice.key, notice.suits))
    listings = {key_text(key): row for key, row in suggesting.fetch(_parsed(text) for text in about if text).items()}
    return [_entry(notice, listings) for notice in notices]


def _entry(notice: Notice, listings: dict[str, AnyListing]) -> Entry:
    found, own = listings.get(notice.key), listings.get(notice.suits)
    if notice.reason == Notice.Reason.DEAL:
        text, url = Text.from_json(notice.text or {}).render(_), notice.url
    elif notice.reason == Notice.Reason.MORE:
        text, url = (
            _("There are more new suggestions than fit here. See your recommendations."),
            reverse("dispatch:home"),
        )
    elif found is None or not found.is_live:
        text, url, found = _("No longer open: %(listing)s") % {"listing": found or "–"}, "", None
    elif own:
        text, url = _("“%(listing)s” suits your “%(own)s”") % {"listing": found, "own": own}, found.get_absolute_url()
    else:
        text, url = _("On a lane that you saved: %(listing)s") % {"listing": found}, found.get_absolute_url()
    suggested = (found.kind, found.pk) if found else (None, None)
    return Entry(notice.pk, notice.reason, text, url, notice.created_at, notice.read, *suggested)


def mark_read(notices: QuerySet[Notice]) -> None:
    """What has been read on the site is not sent by e-mail."""
    notices.filter(read=False).update(read=True, mail_due=False)


def wants_email(user: User) -> bool:
    return not Mailbox.objects.filter(user=user, wants_email=False).exists()


def set_email(user: User, wanted: bool) -> None:
    Mailbox.objects.update_or_create(user=user, defaults={"wants_email": wanted})
