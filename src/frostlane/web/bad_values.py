"""What pydantic found wrong with a value in an API request, in the reader's language. Its own words are English."""

from typing import Any

from django.utils.translation import gettext as _

from frostlane.text import Text


def described(error: dict[str, Any]) -> str:
    """`error` is one of a `ValidationError`'s. A kind that is not listed here keeps pydantic's words."""
    kind, limits = error["type"], error.get("ctx", {})
    text = _beyond_limit(kind, limits) or _of_wrong_type(kind.partition("_")[0])
    return text.render(_) if text else str(limits.get("error", error["msg"]))


def _beyond_limit(kind: str, limits: dict[str, Any]) -> Text | None:
    match kind:
        case "greater_than":
            return Text("Must be more than %(limit)s.", limit=limits["gt"])
        case "greater_than_equal":
            return Text("Must be at least %(limit)s.", limit=limits["ge"])
        case "less_than":
            return Text("Must be less than %(limit)s.", limit=limits["lt"])
        case "less_than_equal":
            return Text("Must be at most %(limit)s.", limit=limits["le"])
        case "string_too_short" | "too_short":
            return Text("Its length must be at least %(limit)s.", limit=limits["min_length"])
        case "string_too_long" | "too_long":
            return Text("Its length must be at most %(limit)s.", limit=limits["max_length"])
        case "string_pattern_mismatch":
            return Text("Must match the pattern %(pattern)s.", pattern=limits["pattern"])
        case "literal_error" | "enum":
            return Text("Must be one of: %(choices)s.", choices=limits["expected"].replace("' or '", "', '"))
    return None


def _of_wrong_type(family: str) -> Text | None:
    """pydantic has several kinds of error for each type, such as `int_type` and `int_parsing`."""
    an_object, a_list = Text("Must be a JSON object."), Text("Must be a list.")
    return {
        "missing": Text("Must be given."),
        "extra": Text("There is no such field."),
        "int": Text("Must be a whole number."),
        **dict.fromkeys(["float", "finite", "decimal"], Text("Must be a number.")),
        "bool": Text("Must be true or false."),
        "string": Text("Must be text."),
        "date": Text("Must be a date, such as 2027-01-05."),
        "time": Text("Must be a time of day, such as 08:00."),
        "datetime": Text("Must be a date and time, such as 2027-01-05T08:00."),
        "timezone": Text("Must have its offset from UTC, such as 2027-01-05T08:00+08:00."),
        "uuid": Text("Must be a UUID."),
        **dict.fromkeys(["list", "set", "frozen", "tuple"], a_list),
        **dict.fromkeys(["dict", "model"], an_object),
    }.get(family)
