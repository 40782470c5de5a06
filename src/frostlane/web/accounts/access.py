"""Who is asking."""

from django.http import HttpRequest

from frostlane.web.accounts.models import User


class SignedIn(HttpRequest):
    """The type of a request that has passed the sign-in or token check."""

    user: User
    auth: User
