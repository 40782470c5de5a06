"""Sentences for people, kept apart from their figures so that each reader gets them in their own language."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Translate = Callable[[str], str]


@dataclass(slots=True, init=False)
class Text:
    """An English template with `%(name)s` slots, and the values for them. A value may be another `Text`.

    The template must be a literal at the call, where the translation catalogues find it. It is never changed, and is
    not frozen only because that would make it slow to build.
    """

    template: str
    values: dict[str, object]

    def __init__(self, template: str, /, **values: object) -> None:
        self.template, self.values = template, values

    def __hash__(self) -> int:
        return hash((self.template, frozenset(self.values.items())))

    def render(self, translate: Translate = str) -> str:
        values = self.values
        for name, value in self.values.items():
            if type(value) is Text:
                values = values | {name: value.render(translate)}
        return translate(self.template) % values

    def __str__(self) -> str:
        return self.render()

    def to_json(self) -> dict[str, Any]:
        """A form that can be stored, and still be translated when it is shown."""
        values = {name: value.to_json() if isinstance(value, Text) else value for name, value in self.values.items()}
        return {"template": self.template, "values": values}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Text:
        values = {name: cls.from_json(v) if isinstance(v, dict) else v for name, v in data["values"].items()}
        return cls(data["template"], **values)
