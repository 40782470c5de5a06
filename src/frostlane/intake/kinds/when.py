"""When: the windows and spans of days that several kinds of sheet share."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from frostlane.intake.clues import MIDNIGHT
from frostlane.intake.fields import Ambiguous
from frostlane.intake.fields.times import has_no_day, parse_clock
from frostlane.intake.fields.words import CHINESE_WEEK, ENGLISH_WEEKDAY
from frostlane.intake.rows import Row
from frostlane.tables import Cell
from frostlane.text import Text

SMALL_HOURS_END = time(5)
JUST_ENDED, LONG_SPAN = timedelta(30), timedelta(90)

_WEEKDAY = re.compile(f"(?i){CHINESE_WEEK}|{ENGLISH_WEEKDAY}")
_DATED = re.compile("[0-9]{4}[-/.年]")
_MIDNIGHT = re.compile(MIDNIGHT)
_DAY_NUMBER, _PART_OF_A_DAY = re.compile(r"[3-7][0-9]{4}(?:\.0+)?"), re.compile(r"0\.[0-9]{1,20}")
"""How Excel holds a date and a time, and shows them once their format is lost."""
_BARE_HOURS = re.compile("[0-9]{1,2}[-~][0-9]{1,2}")
_AFTER_LOADING = re.compile("当[天日]达?|(?=次日|第二天)")


class WindowFields(NamedTuple):
    """A window is given in one cell or in two, perhaps with its day in another."""

    whole: str
    opens: str
    closes: str
    day: str


def read_window(
    row: Row, names: WindowFields, zone: str, after: datetime | None = None
) -> tuple[datetime | None, datetime | None]:
    """A window's ends, either of which may be missing. A weekday is the first such day from `after` on."""
    whole, opens, closes, day = names
    start = end = None
    own_day = _own_day(row, day, zone) if day in row.cells else ""
    if name := row.first(whole, opens, day):
        text = own_day if name == day else _on_day(row, name, own_day, after)
        if name == whole and name in row.reading.all_midnight:
            text = _MIDNIGHT.sub("", text)
            row.assume(Text("Every time in its column is 00:00, so %(day)s is taken as the whole day.", day=text))
        elif name == whole and own_day and _BARE_HOURS.fullmatch(row.cells[name]):
            text = row.get(name, _hours_on, own_day, row.reading.columns[day].sure) or text
        start, end = row.get(name, row.reading.window, zone, _week_from(after, text), text=text) or (None, None)
        if start and own_day and not text.startswith(own_day) and row.reading.columns[day].sure:
            _check_same_day(row, name, start, row.get(day, row.reading.window, zone, text=own_day))
        end = None if name == opens and start == end else end
        if start and "明" in text and row.reading.now.astimezone(start.tzinfo).time() < SMALL_HOURS_END:
            row.assume(Text("It is past midnight, so “%(typed)s” is on %(day)s.", typed=text, day=str(start.date())))
    if closes in row.cells:
        text = _on_day(row, closes, start.date() if start else own_day, after)
        end = row.get(closes, row.reading.deadline, zone, _week_from(start or after, text), text=text)
        if start and end and end < start:
            row.fail(closes, Text("It ends before it starts."))
    return start, end


def _week_from(after: datetime | None, text: str) -> date | None:
    return after.date() if after and _WEEKDAY.match(text) else None


def _own_day(row: Row, name: str, zone: str) -> str:
    """A date column's cell, written so that a time of day can follow it."""
    text = _MIDNIGHT.sub("", row.cells[name])
    days = row.get(name, row.reading.window, zone) if _DAY_NUMBER.fullmatch(text) else None
    return str(days[0].date()) if days else text


def _hours_on(text: str, day: str, day_is_sure: bool) -> str:
    """Beside a 日期 of 6-6, which may be the day of the order, 6-8 is either two hours or a day of the same month."""
    first, _, second = text.partition("-")
    if not day_is_sure and second.isdigit() and day.startswith(f"{first}-"):
        raise Ambiguous.between(text, f"{text}点", f"{first}月{second}日")
    return text if "月" in text else f"{day} {text.removesuffix('点')}点"


def _check_same_day(row: Row, name: str, start: datetime, days: tuple[datetime, datetime] | None) -> None:
    """Among other slips, Excel makes 12 August of the hours 8-12."""
    if days and not days[0].date() <= start.date() <= days[1].date():
        cause = Text(
            "This is on %(day)s, but the date column says %(other)s.", day=str(start.date()), other=str(days[0].date())
        )
        row.fail(name, cause)


def _on_day(row: Row, name: str, day: date | str, after: datetime | None) -> str:
    text = row.cells[name]
    if after and (relative := _AFTER_LOADING.match(text)):
        return f"{after.date()} {text[relative.end() :]}".strip()
    if day and _PART_OF_A_DAY.fullmatch(text):
        return f"{day} {parse_clock(text)}"
    lacks_day: bool | None = row.get(name, has_no_day) if day and not _DATED.match(text) else None
    return f"{day} {text}" if lacks_day else text


def read_days(row: Row, first: str, last: str, zone: str) -> tuple[date | None, date | None]:
    """A span of whole days. Without years it is the one that is under way or next, or a short one that just ended."""
    today = row.reading.now.astimezone(ZoneInfo(zone)).date()
    start, end = _days(row, first, last, zone, today - JUST_ENDED)
    yearless = last in row.cells and not re.search("[0-9]{4}", row.cells[last])
    if start and end and yearless and end < today and end - start > LONG_SPAN:
        start, end = _days(row, first, last, zone, today)
    if start and end and end < start:
        row.fail(last, Text("It ends before it starts."))
    elif start and end and yearless and end.year != start.year:
        row.assume(Text("The days are taken as %(first)s to %(last)s.", first=str(start), last=str(end)))
    return start, end


def _days(row: Row, first: str, last: str, zone: str, earliest_end: date) -> tuple[date | None, date | None]:
    until = row.get(last, row.reading.window, zone, earliest_end)
    year_before = until[1].date() - timedelta(364) if until and not _DATED.match(row.cells[last]) else None
    start, end = row.get(first, row.reading.window, zone, _if_month_named(row, first, year_before)) or (None, None)
    if start and until and _WEEKDAY.match(row.cells[last]):
        until = row.get(last, row.reading.window, zone, start.date())
    if until:
        end = until[1]
    elif start and end and start.date() == end.date():
        end = None
    return start.date() if start else None, end.date() if end else None


def _if_month_named(row: Row, name: str, earliest: date | None) -> date | None:
    """周五 and 5号 are near today whatever the other end is."""
    return (
        earliest
        if re.search(r"月|[0-9][-/.][0-9]|[0-9].*[a-z]|[a-z].*[0-9]", row.cells.get(name, "").lower())
        else None
    )


def start_of_day(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0)


def end_of_day(moment: datetime, days_later: int = 0) -> datetime:
    return (moment + timedelta(days_later)).replace(hour=23, minute=59, second=0)


def time_cell(moment: datetime | None, zone: str) -> Cell:
    """The stop's local time. An hour that the clocks show twice needs its offset."""
    if moment is None:
        return None
    local = moment.astimezone(ZoneInfo(zone))
    if local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset():
        return local.isoformat(timespec="seconds")
    return local.replace(tzinfo=None, microsecond=0)
