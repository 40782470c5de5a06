"""Who is asking."""

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation

from frostlane.web.accounts.models import User


class SignedIn(HttpRequest):
    """The type of a request that has passed the sign-in or token check."""

    user: User
    auth: User


def speak_users_language(request: HttpRequest) -> None:
    """A choice made in this browser comes first, then the account's, then the browser's own language."""
    language = getattr(getattr(request, "user", None), "language", "")
    if language and settings.LANGUAGE_COOKIE_NAME not in request.COOKIES:
        translation.activate(language)
        request.LANGUAGE_CODE = language
