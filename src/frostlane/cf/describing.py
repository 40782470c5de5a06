"""Short names for models."""

import dataclasses
from typing import Any

from frostlane.cf.blend import Blend
from frostlane.cf.model import Model


def describe(model: Model) -> str:
    """A model as it would be written in Python, with only the settings that are not the defaults."""
    if isinstance(model, Blend):
        return f"Blend([{', '.join(map(describe, model.models))}], [{', '.join(map(_shown, model.weights or ()))}])"
    defaults = {field.name: field.default for field in dataclasses.fields(model)}  # type: ignore[arg-type]
    changed = [f"{name}={_shown(value)}" for name, value in model.settings().items() if value != defaults[name]]
    return f"{type(model).__name__}({', '.join(changed)})"


def _shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else repr(value)
