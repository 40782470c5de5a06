"""The wrapper around each of the engine's commands."""

import dataclasses
import functools
import inspect
import re
import warnings
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from frostlane.cli.engine.options import DataOptions, FileOptions, ModelOptions, TrialOptions
from frostlane.cli.output import note
from frostlane.errors import InputError
lazy from frostlane.cf import DataWarning, set_threads

_Threads = Annotated[int | None, Option(min=1, max=1024, help="By default, one for each core.")]
_FLAGS = {"grid": "--grid", "remove": "--remove"} | {
    field.name.removesuffix("_column"): "--" + field.name.replace("_", "-")
    for group in (FileOptions, DataOptions, ModelOptions, TrialOptions)
    for field in dataclasses.fields(group)
}


def engine_command(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is a group of options into its fields, and speak of options as flags."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += [_keyword(each.name, each.type, each.default) for each in dataclasses.fields(groups[name])]
        else:
            parameters.append(_keyword(name, parameter.annotation, parameter.default))
    parameters.append(_keyword("threads", _Threads, None))

    @functools.wraps(command)
    def run(threads: int | None, **given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
        set_threads(threads)
        with warnings.catch_warnings(action="default", category=DataWarning):
            warnings.showwarning = lambda message, *details, **more: note(f"Note: {_with_flags(str(message))}")
            try:
                command(**given)
            except InputError as error:
                raise InputError(_with_flags(str(error))) from error

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _with_flags(message: str) -> str:
    """The library says `blanks="skip"` or `header=`, where a user of the command types `--blanks skip`."""

    def flag(found: re.Match[str]) -> str:
        name, value = found[1], found[2] or found[3]
        if name in ("header", "comments"):
            return f"--{name} or --no-{name}"
        return f"{_FLAGS[name]} {value}" if value else _FLAGS[name]

    return re.sub(rf'(?<= )({"|".join(_FLAGS)})=(?:"([^"]+)"|(\d+))?', flag, message)
