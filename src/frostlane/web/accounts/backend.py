"""How a password is checked."""

from typing import Any

from axes.backends import AxesStandaloneBackend
from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest

from frostlane.web.accounts.models import User


class ThrottledBackend(AxesStandaloneBackend, ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **more: Any
    ) -> User | None:
        AxesStandaloneBackend.authenticate(self, request, username, password)  # It raises if locked out.
        return ModelBackend.authenticate(self, request, username, password)

    def get_user(self, user_id: int) -> User | None:
        """With the company, which every page shows."""
        return User.objects.select_related("company").filter(pk=user_id, is_active=True).first()


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name that failed sign-ins are counted under: one for every spelling that would sign in, cut to fit."""
    name = (credentials or {}).get("username") or ""
    return str(User.objects.named(name).values_list("username", flat=True).first() or name.lower())[:150]
