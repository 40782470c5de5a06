"""Short notices by e-mail. Each is also on the site, so a mail server that is down fails no request."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.utils import translation

from frostlane.text import Text

log = logging.getLogger(__name__)


def send(address: str, language: str, sentence: Text, path: str) -> bool:
    """One sentence, which is also the subject, and a link. Returns whether the mail server took it."""
    if not (settings.EMAIL_ENABLED and address):
        return False
    with translation.override(language or translation.get_language()):
        subject = " ".join(sentence.render(translation.gettext).split())
    try:
        send_mail(subject, f"{subject}\n\n{settings.SITE_URL}{path}\n", None, [address])
    except (OSError, ValueError) as error:
        log.error("An e-mail could not be sent: %s", error)
        return False
    return True
