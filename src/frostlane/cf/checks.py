"""Checks of settings and arguments, and the warning for data that is usable but worth a look."""

import math
import numbers
from collections.abc import Collection
from typing import Any

from frostlane.errors import InputError


class DataWarning(UserWarning):
    """Unknown ids or repeated pairs were met, and dealt with as documented."""


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    whole = type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))
    if not whole or value < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")


def check_number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> None:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if not least <= float(value) <= most:
        limits = f"at least {least:g}" if most == math.inf else f"between {least:g} and {most:g}"
        raise InputError(f"{name} must be {limits}, not {value!r}.")
