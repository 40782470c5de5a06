"""Problems, plans and results as JSON, to be stored or handed to a worker."""

import functools
from typing import Any, Literal, get_args

lazy from pydantic import ValidationError, create_model

from frostlane.errors import InputError
from frostlane.planning.problem import Plan, Problem
from frostlane.planning.result import Outline, Result, Trip
from frostlane.text import Text

FormatVersion = Literal[1]
(FORMAT_VERSION,) = get_args(FormatVersion)


@functools.cache
def _stored_form(kind: type) -> Any:
    return create_model("Stored", version=(FormatVersion, ...), value=(kind, ...))


def load_formats() -> None:
    """Build the decoders now, so that the first stored plan does not wait for them."""
    for kind in (Problem, Plan, Outline, Trip):
        _stored_form(kind)


def to_json(value: Problem | Plan | Outline | Trip) -> dict[str, Any]:
    """Times keep their instant and their offset from UTC. Sentences can still be translated afterwards."""
    kind: type = type(value)
    data: dict[str, Any] = _stored_form(kind)(version=FORMAT_VERSION, value=value).model_dump(mode="json")
    return data


def from_json[Value: (Problem, Plan, Outline, Result, Trip)](kind: type[Value], data: dict[str, Any] | str) -> Value:
    """From what `to_json` gave or, more quickly, from its text."""
    any_kind: type = kind
    form = _stored_form(any_kind)
    try:
        value: Value = (form.model_validate_json(data) if isinstance(data, str) else form.model_validate(data)).value
    except ValidationError as error:
        if error.errors()[0]["loc"] in ((), ("version",)):
            raise InputError(Text("This plan was stored by a later version of Frostlane, or is not a plan.")) from None
        raise InputError(Text("This stored plan is damaged: %(cause)s", cause=str(error))) from None
    return value
