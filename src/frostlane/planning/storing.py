"""Problems, plans and results as JSON, to be stored or handed to a worker."""

import functools
from typing import Any, TypeVar

from frostlane.errors import InputError
from frostlane.planning.problem import Plan, Problem
from frostlane.planning.result import Result
from frostlane.text import Text

FORMAT_VERSION = 1
Value = TypeVar("Value", Problem, Plan, Result)


@functools.cache
def _adapter(kind: type) -> Any:
    # Imported late: it takes longer than planning a small board.
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def to_json(value: Problem | Plan | Result) -> dict[str, Any]:
    """Times keep their instant and their offset from UTC. Sentences can still be translated afterwards."""
    kind: type = type(value)
    return {"version": FORMAT_VERSION, "value": _adapter(kind).dump_python(value, mode="json")}


def from_json(kind: type[Value], data: dict[str, Any]) -> Value:
    if data.get("version") != FORMAT_VERSION:
        raise InputError(Text("This plan was stored by a later version of Frostlane, or is not a plan."))
    any_kind: type = kind
    try:
        value: Value = _adapter(any_kind).validate_python(data.get("value"))
    except ValueError as error:
        raise InputError(Text("This stored plan is damaged: %(cause)s", cause=str(error))) from None
    return value
