"""Which day a few words mean: 明天, 周五, 1月5日, 5 Jan, 2027/1/5, 05/01/2027."""

import functools
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from frostlane.errors import InputError
from frostlane.intake.fields.typed import Ambiguous, Choice
from frostlane.intake.fields.words import CHINESE_WEEK, ENGLISH_WEEKDAY, weekday
from frostlane.text import Text

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
DAYS_AHEAD = {
    **dict.fromkeys(["今天", "今日", "当天", "today"], 0),
    **dict.fromkeys(["明天", "明日", "tomorrow"], 1),
    **dict.fromkeys(["昨天", "昨日", "yesterday"], -1),
    **{"大后天": 3, "后天": 2, "前天": -2},
}
ORDERS = {"day-first": Text("Day first"), "month-first": Text("Month first"), "year-first": Text("Year first")}

WEEKDAY = rf"(?:(?:下下?个?|本|这个?)?{CHINESE_WEEK}[1-7]|(?:this )?{ENGLISH_WEEKDAY}\.?)"
MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r"|sept)\.?"
_NTH = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR_FIRST = r"[0-9]{4} ?[-/.年] ?[0-9]{1,2} ?[-/.月] ?[0-9]{1,2} ?[日号]?|[0-9]{8}"
_CHINESE = r"(?:[0-9]{2}年)?[0-9]{1,2} ?月 ?[0-9]{1,2} ?[日号]?|[0-9]{1,2}[./][0-9]{1,2}[日号]"
_NAMED_MONTH = (
    rf"(?:{_NTH} {MONTH}|{MONTH} {_NTH},) [0-9]{{2}}(?=$| [0-9]+:)"
    rf"|(?:{_NTH}[- ]?{MONTH}|{MONTH}[- ]?{_NTH})(?:,?[- ]?[0-9]{{4}}|-[0-9]{{2}}(?![0-9:]))?"
)
_FIGURES = "|".join(
    rf"[0-9]{{1,2}}{mark}[0-9]{{1,2}}(?:{mark}(?:[0-9]{{4}}|[0-9]{{2}}))?" for mark in ("/", r"\.", "-")
)
_IN_FIGURES = re.compile(_FIGURES)
_DAY_OF_MONTH = r"[0-9]{1,2}[日号]"
_SPELLINGS = "|".join([_YEAR_FIRST, _CHINESE, _NAMED_MONTH, _FIGURES, _DAY_OF_MONTH, *DAYS_AHEAD])
DATE = rf"(?:{_SPELLINGS})(?!(?<=[0-9])[0-9:点时])"


class Calendar(NamedTuple):
    """What fills in the parts of a date that were not typed."""

    today: date
    earliest: date | None = None
    """A date without a year or month, or a weekday, is the first from here on. Unset, it is the one near today."""


def day_of(words: str, calendar: Calendar, whole: str) -> date:
    """The day that `words` mean. They match `DATE` or `WEEKDAY`, and are a part of the text `whole`."""
    return _one_order(words, calendar, whole) if _IN_FIGURES.fullmatch(words) else _plain_day(words, calendar)


@functools.lru_cache(maxsize=4096)
def _plain_day(words: str, calendar: Calendar) -> date:
    today = calendar.today
    if words in DAYS_AHEAD:
        return today + timedelta(DAYS_AHEAD[words])
    if re.fullmatch(WEEKDAY, words):
        return _weekday(words, calendar)
    numbers = [int(number) for number in re.findall("[0-9]+", words)]
    if re.fullmatch(_DAY_OF_MONTH, words):
        start = max(calendar.earliest or date.min, today - timedelta(7))
        found = next((day for day in _days_from(start, 62) if day.day == numbers[0]), None)
    elif name := re.search(MONTH, words):
        month = [known[:3] for known in MONTHS].index(name[0][:3]) + 1
        found = _dated(numbers[1] if len(numbers) > 1 else None, month, numbers[0], calendar)
    elif words.isdigit():
        found = _dated(int(words[:4]), int(words[4:6]), int(words[6:]), calendar)
    else:
        found = _dated(numbers[0] if len(numbers) > 2 else None, numbers[-2], numbers[-1], calendar)
    if found is None:
        raise no_such_day(words)
    return found


def no_such_day(words: str) -> InputError:
    return InputError(Text("“%(typed)s” is not a day in the calendar between 1990 and 2099.", typed=words))


def named_weekday(words: str) -> int:
    return weekday(words.removeprefix("this ").rstrip("."))


def order_shown_by(text: str) -> str | None:
    """The order of a date in figures that can be read only one way, as 25/1/2027 can."""
    found = re.match(r"([0-9]{1,2})([-/.])([0-9]{1,2})(?:\2[0-9]{4}|(?<=/[0-9])|(?<=/[0-9]{2}))(?![-/.0-9])", text)
    if not found or (int(found[1]) > 12) == (int(found[3]) > 12):
        return None
    return "day-first" if int(found[1]) > 12 else "month-first"


def _days_from(start: date, count: int) -> Iterator[date]:
    return (start + timedelta(step) for step in range(count))


def _weekday(words: str, calendar: Calendar) -> date:
    wanted, today = named_weekday(words), calendar.today
    if words.startswith(("下", "本", "这")):
        return today + timedelta(7 * words.count("下") + wanted - today.weekday())
    return next(day for day in _days_from(max(calendar.earliest or today, today), 7) if day.weekday() == wanted)


def _dated(year: int | None, month: int, day: int, calendar: Calendar) -> date | None:
    earliest = calendar.earliest or calendar.today - timedelta(182)
    if year is None:
        year = earliest.year + ((month, day) < (earliest.month, earliest.day))
    try:
        found = date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None
    return found if 1990 <= found.year < 2100 else None


def _one_order(words: str, calendar: Calendar, whole: str) -> date:
    first, second, *rest = map(int, re.split("[-/.]", words))
    if re.fullmatch(r"[0-9]+\.[123]", words):  # A spreadsheet takes 1.10 for a number and drops its zero.
        raise Ambiguous.between(whole, *(whole.replace(words, f"{first}月{day}日") for day in (second, second * 10)))
    year = rest[0] if rest else None
    readings = {
        "day-first": _dated(year, second, first, calendar),
        "month-first": _dated(year, first, second, calendar),
    }
    if year is not None and year < 100 and -10 <= 2000 + first - calendar.today.year <= 1:
        readings["year-first"] = _dated(first, second, year, calendar)
    days = {order: day for order, day in readings.items() if day}
    if not days:
        raise no_such_day(words)
    if len(set(days.values())) == 1:
        return next(iter(days.values()))
    labels = {order: Text("%(order)s: %(day)s", order=ORDERS[order], day=str(day)) for order, day in days.items()}
    raise Ambiguous(
        whole,
        "dates",
        *(Choice(order, whole.replace(words, f"{day:%Y/%m/%d}", 1), labels[order]) for order, day in days.items()),
        question=Text("In which order are dates like “%(typed)s” written?", typed=words),
    )
