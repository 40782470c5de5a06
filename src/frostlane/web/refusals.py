"""The one way for a service to say no, whether a page or the API asked."""

from django.utils.functional import Promise
from django.utils.translation import gettext

from frostlane.text import Text


class Refusal(Exception):
    """A request that cannot be granted. API clients rely on `code`, so it never changes; people read `message`."""

    def __init__(self, code: str, message: Text | str | Promise, status: int = 409, **details: object) -> None:
        super().__init__(code, message)
        self.code = code
        self.status = status
        self.details = details
        self._message = message

    @property
    def message(self) -> str:
        """The message in the language that is active now."""
        return self._message.render(gettext) if isinstance(self._message, Text) else str(self._message)

    def __str__(self) -> str:
        return self.message


def invalid_fields(problems: list[tuple[str, str]]) -> Refusal:
    """One refusal for (field, message) pairs. The field is empty where a problem is with the whole."""
    shown = problems[:50]
    message = "; ".join(f"{field}: {problem}" if field else problem for field, problem in shown)
    return Refusal("invalid", message, 422, fields=[{"field": field, "message": problem} for field, problem in shown])
