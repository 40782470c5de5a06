"""The first administrator. Only someone who can read the server's output gets the link, and it works once."""

from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core import signing
from django.urls import reverse

from frostlane.web.accounts.models import User

_SALT = "frostlane.setup"


def is_needed() -> bool:
    administrators = User.objects.filter(is_superuser=True, is_active=True)
    return not administrators.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def secret_path() -> str:
    return reverse("accounts:setup", args=[signing.dumps("administrator", salt=_SALT)])


def allows(secret: str) -> bool:
    try:
        signing.loads(secret, salt=_SALT, max_age=timedelta(days=1))
    except signing.BadSignature:
        return False
    return is_needed()
