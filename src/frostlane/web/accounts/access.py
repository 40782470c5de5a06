"""Who is asking."""

from typing import Any

from django.http import HttpRequest

from frostlane.web.accounts.models import User


class SignedIn(HttpRequest):
    """The type of a request that has passed the sign-in or token check."""

    user: User
    auth: User


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name that failed sign-ins are counted under: any spelling of it that would sign in, cut to fit."""
    name = (credentials or {}).get("username") or ""
    return str(User.objects.named(name).values_list("username", flat=True).first() or name.lower())[:150]
