"""Unread notices by e-mail, gathered so that nobody gets more than one message in ten minutes."""

import logging
import smtplib
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, mailers
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone, translation

from frostlane.web.accounts.models import User
from frostlane.web.dispatch import inbox
from frostlane.web.dispatch.models import Mailbox, Notice

log = logging.getLogger(__name__)

PAUSE = timedelta(minutes=10)
PAUSE_FOR_DEALS = timedelta(minutes=1)
"""An offer waits for an answer, so news of a deal goes sooner."""
WORTH_SENDING = timedelta(days=1)

_MOST_ENTRIES = 50


def send_due() -> None:
    if not settings.EMAIL_ENABLED:
        return
    now, due = timezone.now(), Notice.objects.filter(mail_due=True).order_by()
    rested = Q(user__mailbox__tried_at=None) | Q(user__mailbox__tried_at__lt=now - PAUSE)
    urgent = Q(reason=Notice.Reason.DEAL, user__mailbox__tried_at__lt=now - PAUSE_FOR_DEALS)
    users = list(User.objects.filter(pk__in=due.filter(rested | urgent).values("user_id"))[:100])
    if users:
        # If the mail server cannot be reached this raises, and everything stays due.
        with mailers.default as mailer:
            for user in users:
                _send_to(user, mailer)


def _send_to(user: User, mailer: BaseEmailBackend) -> None:
    notices = list(user.notices.filter(mail_due=True)[:_MOST_ENTRIES])
    if not notices:
        return
    fresh = [notice for notice in notices if notice.created_at > timezone.now() - WORTH_SENDING]
    if user.is_active and user.email and inbox.wants_email(user) and (message := _message(user, fresh)):
        Mailbox.objects.update_or_create(user=user, defaults={"tried_at": timezone.now()})
        try:
            mailer.send_messages([message])
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError) as error:
            log.warning("The e-mail to user %s was refused, and will be tried again: %s", user.pk, error)
            return
    Notice.objects.filter(pk__in=[notice.pk for notice in notices]).update(mail_due=False)


def _message(user: User, notices: list[Notice]) -> EmailMessage | None:
    with translation.override(user.language or settings.LANGUAGE_CODE):
        entries = [entry for entry in inbox.entries(notices) if entry.url]
        if not entries:
            return None
        body = render_to_string("dispatch/mail.txt", {"entries": entries, "site": settings.SITE_URL})
        subject = entries[0].text
        if len(entries) > 1:
            subject = translation.gettext("%(count)s new suggestions and deal updates") % {"count": len(entries)}
    # A worker killed between sending and noting it sends the message again. The same id lets mail programs drop it.
    message_id = f"<notice-{entries[0].id}@{urlsplit(settings.SITE_URL).hostname}>"
    headers = {"Message-ID": message_id, "Auto-Submitted": "auto-generated"}
    return EmailMessage(" ".join(f"Frostlane: {subject}".split()), body, to=[user.email], headers=headers)
