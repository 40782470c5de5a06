"""Times and windows. A time without a zone is local to its stop."""

import functools
import re
import zoneinfo
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

from frostlane.errors import InputError
from frostlane.intake.fields.days import DATE, MONTH, WEEKDAY, Calendar, day_of, named_weekday, no_such_day
from frostlane.intake.fields.numbers import with_arabic_numerals
from frostlane.intake.fields.quantities import unreadable
from frostlane.intake.fields.typed import Ambiguous, Choice, tidied
from frostlane.intake.fields.words import CHINESE_WEEK, weekday
from frostlane.text import Text

DAY, LAST_MINUTE = timedelta(days=1), timedelta(hours=23, minutes=59)
PERIODS = {
    **dict.fromkeys(["早上", "早晨", "早"], (5, 9)),
    **dict.fromkeys(["上午", "morning", "am"], (6, 12)),
    **dict.fromkeys(["中午", "noon"], (11, 13)),
    **dict.fromkeys(["下午", "afternoon", "pm"], (12, 18)),
    **dict.fromkeys(["晚上", "傍晚", "夜里", "夜间", "晚", "evening", "night"], (18, 24)),
    **{"凌晨": (0, 6), "白天": (8, 18), "全天": (0, 24)},
}
_EXCEL_EPOCH = date(1899, 12, 30)

_ISO = re.compile(r"(?:199|20[0-9])[0-9]-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2})?")
_SERIAL = re.compile(r"([3-7][0-9]{4})(?:[.,]([0-9]+))?")
_CLOCK = r"[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?|[点时](?:半|钟|整|[0-9]{1,2}分?)?)?(?![0-9])"
# A negative offset looks like the end of a window, so it counts only after seconds or a T, as programs write it.
_OFFSET = (
    r"z|utc|gmt|\+(?:0[0-9]|1[0-4])(?::?[0-5][0-9])?"
    r"|(?:(?<=:[0-9]{2}:[0-9]{2})|(?<=t[0-9]{2}:[0-9]{2})|(?<=\.[0-9]{3})|(?<=\.[0-9]{6}))-(?:0[0-9]|1[01]):?[03]0"
)
_MOMENT = (
    rf"(?:(?P<weekday>{WEEKDAY}),? ?)?(?P<date>{DATE})?(?: ?\(?(?P<weekday_after>{WEEKDAY})\)?)?"
    rf"(?:,? ?(?:at |t)?)(?P<next_day>次日|第2天)? ?(?P<period>{'|'.join(PERIODS)})? ?"
    rf"(?:(?P<clock>{_CLOCK}) ?(?P<half>[ap]m)? ?(?P<offset>{_OFFSET})?)?"
)
_ONE_MOMENT = re.compile(_MOMENT)
_JOINER = re.compile(r" ?(?:[-~]+|到|至|\bto\b|\buntil\b) ?")
_BEFORE = re.compile(r"^(?:by|before) | ?[之以]?前(?:到达?|送达|装货?)?$")
_AFTER = re.compile(r"^after | ?(?:[之以]?后|起)$")
_PERIOD = re.compile("|".join(PERIODS))
_SMALL_HOUR = re.compile(
    r"[^点:]*?(?<![0-9十\-~到至周期拜])(?=[1-5一二两三四五](?:[-~到至][0-9一-鿿]{1,2})?点)"
    r"|[^点:]*[天日号] ?(?=[1-5](?:[-~到至][0-9]{1,2})?$)"
)
_NO_SHORTHAND = re.compile(r"(?:[0-9]+年)?(?:[0-9]+月[0-9]+日)?[-0-9/.: ~]*")
_SHORTHANDS = {
    r"^(?:随时|现在|即时|立即|马上|即日起?|now|asap)(?:可?装货?)?$": "今天",
    r"([今明])([早晚])": r"\1天\2",
    r"次日达$": "次日",
    r"^tonight": "today night",
    r"^from |左右$": "",
    rf"^({MONTH}) ([0-9]{{1,2}}) ?- ?([0-9]{{1,2}})$": r"\1 \2 - \1 \3",
    r"([ap])\.m\.?": r"\1m",
    r"月([0-9]{1,2})(?=[-~到至][0-9]{1,2}[日号])": r"月\1日",
    r"^([0-9]{1,2})(?=[-~到至][0-9]{1,2}[日号])": r"\1日",
}


class _Moment(NamedTuple):
    """A day and a span of it, as time since its midnight. A clock time is a span of no length."""

    day: date | None
    start: timedelta
    end: timedelta
    offset: tzinfo | None = None


def parse_window(text: str, now: datetime, zone: str, earliest: date | None = None) -> tuple[datetime, datetime]:
    """The first and last moment that the text allows. A bare day runs from 00:00 to 23:59.

    A date without a year is the one nearest to `now` or, given `earliest`, the first from that day on.
    """
    local = zoneinfo.ZoneInfo(zone)
    if exact := _exact(text, local):
        return exact, exact
    typed = _prepared(text)
    calendar = Calendar(now.astimezone(local).date(), earliest)
    until = _BEFORE.sub("", typed)
    span = _AFTER.sub("", until)
    first, last = _span(text, span, calendar)
    if first.day is None or last.day is None:
        raise InputError(Text("“%(typed)s” has no day. Write it like: 明天 8:00, 2027-01-05 08:00.", typed=text))
    _ask_about_small_hours(text, typed)
    opens = timedelta() if until != typed else first.start
    closes = LAST_MINUTE if span != until else last.end
    start, end = _local(first.day, opens, first.offset, local), _local(last.day, closes, last.offset, local)
    if end < start:
        raise InputError(Text("“%(typed)s” ends before it starts.", typed=text))
    return start, end


def parse_time(text: str, now: datetime, zone: str, end: bool = False, earliest: date | None = None) -> datetime:
    """The start of the window that the text gives or, with `end`, its end."""
    if end and re.fullmatch(r"[3-7][0-9]{4}(?:\.0+)?", text):
        day = parse_date(text, now, zone)
        raise Ambiguous(
            text,
            "day-number",
            Choice("end", f"{day} 23:59", Text("The end of that day")),
            Choice("start", f"{day} 00:00", Text("The midnight that starts it")),
            question=Text("“%(typed)s” is Excel's number for %(day)s. Which time is meant?", typed=text, day=str(day)),
        )
    return parse_window(text, now, zone, earliest)[end]


def parse_date(text: str, now: datetime, zone: str, earliest: date | None = None) -> date:
    start, end = parse_window(text, now, zone, earliest)
    if start.date() != end.date():
        raise unreadable(text, Text("a single day"), "1月5日, 2027-01-05")
    return start.date()


def parse_clock(text: str) -> time:
    """A time of day. 24:00 is the day's last minute."""
    opens, closes = parse_hours(text)
    if opens != closes:
        raise unreadable(text, Text("a time of day"), "8:00, 18:30")
    return opens


def parse_hours(text: str) -> tuple[time, time]:
    """Opening hours, such as 8:00-18:00."""
    typed = re.sub("^(?:24 ?(?:小时|h|hours)|24/7)$", "全天", _prepared(text))
    typed = re.sub("^([0-9]{1,2})-([0-9]{1,2})$", r"\1点-\2点", typed)
    if re.fullmatch(r"0\.[0-9]+", typed):  # Excel's fraction of a day.
        typed = "{}:{:02}".format(*divmod(round(float(typed) * 1440), 60))
    first, last = _span(text, typed, Calendar(_EXCEL_EPOCH))
    if first.day or last.day:
        raise unreadable(text, Text("a time of day"), "8:00, 18:30")
    opens, closes = (LAST_MINUTE if span == DAY else span % DAY for span in (first.start, last.end))
    # A dock that closes in the small hours is written 6:00-02:00, or with 凌晨 or 次日.
    if closes < opens < closes + DAY / 2 and re.search("[-~到至] ?[1-9](?:[:点][0-9半]*)?$", typed):
        ways = (f"{_shown(opens)}-{_shown(closes + DAY / 2)}", f"{_shown(opens)}-次日{_shown(closes)}")
        raise Ambiguous.between(text, *ways)
    return time(*divmod(opens.seconds // 60, 60)), time(*divmod(closes.seconds // 60, 60))


def parse_zone(text: str) -> str:
    """An IANA time zone's name, in any letter case."""
    if zone := _zones().get(tidied(text).replace(" ", "_")):
        return zone
    raise unreadable(text, Text("a time zone"), "Asia/Shanghai, America/Chicago")


def has_no_day(text: str) -> bool:
    """Whether the text starts with a time of day, so that its day must be given elsewhere."""
    found = _ONE_MOMENT.match(_BEFORE.sub("", _prepared(text)))
    return bool(found and (found["clock"] or found["period"]) and not found["date"] and not found["weekday"])


@functools.cache
def _zones() -> dict[str, str]:
    spoken = {"北京时间": "Asia/Shanghai", "新疆时间": "Asia/Urumqi"}
    return {name.lower(): name for name in zoneinfo.available_timezones()} | spoken


def _shown(since_midnight: timedelta) -> str:
    return "{:02}:{:02}".format(*divmod(since_midnight.seconds // 60, 60))


def _ask_about_small_hours(text: str, prepared: str) -> None:
    """People say 3点 for the afternoon, and cold chains do load at three in the morning."""
    if (before := _SMALL_HOUR.match(typed := tidied(text))) and not _PERIOD.search(prepared):
        raise Ambiguous(
            text,
            "small-hours",
            Choice("afternoon", f"{before[0]}下午{typed[before.end() :]}", Text("In the afternoon")),
            Choice("night", f"{before[0]}凌晨{typed[before.end() :]}", Text("Before dawn")),
            question=Text("When are times like “%(typed)s”?", typed=text),
        )


def _exact(text: str, local: tzinfo) -> datetime | None:
    """The quick way for the spelling that programs write, in which every row of a long history differs."""
    try:
        found = datetime.fromisoformat(text).replace(tzinfo=local) if _ISO.fullmatch(text) else None
    except ValueError:
        return None
    return found if found and found.utcoffset() == found.replace(fold=1).utcoffset() else None


@functools.lru_cache(maxsize=256)
def _prepared(text: str) -> str:
    typed = tidied(text)
    if _NO_SHORTHAND.fullmatch(typed):
        return typed
    typed = re.sub(f"({CHINESE_WEEK})([一二三四五六日天])", lambda day: f"周{weekday(day[2]) + 1} ", typed)
    typed = with_arabic_numerals(typed).replace(" )", ")").strip()
    for shorthand, longhand in _SHORTHANDS.items():
        typed = re.sub(shorthand, longhand, typed)
    return typed


def _span(text: str, typed: str, calendar: Calendar) -> tuple[_Moment, _Moment]:
    if numbered := _numbered(typed):
        return numbered, numbered
    if typed and (found := _ONE_MOMENT.fullmatch(typed)) and not _is_bare_hour(found):
        only = _moment(text, found.groupdict(""), calendar)
        return only, only
    for joiner in _JOINER.finditer(typed, 1):
        left, right = _ONE_MOMENT.fullmatch(typed[: joiner.start()]), _ONE_MOMENT.fullmatch(typed[joiner.end() :])
        # A time of day ends a window only if one starts it: 8-12点, but not 1月5日-12.
        if left and right and right[0] and (left["clock"] or left["period"] or right["date"] or not right["clock"]):
            return _between(text, left, right, calendar)
    raise _no_time(text)


def _is_bare_hour(found: re.Match[str]) -> bool:
    return found[0].isdigit() and found[0] == found["clock"]


def _numbered(typed: str) -> _Moment | None:
    """Excel's day number, or Unix seconds."""
    if serial := _SERIAL.fullmatch(typed):
        minutes = timedelta(minutes=round(float(f"0.{serial[2] or 0}") * 1440))
        return _Moment(_EXCEL_EPOCH + int(serial[1]) * DAY, minutes, minutes or LAST_MINUTE)
    if re.fullmatch("1[0-9]{9}", typed):
        days, seconds = divmod(int(typed), 86_400)
        return _Moment(date(1970, 1, 1) + days * DAY, timedelta(seconds=seconds), timedelta(seconds=seconds), UTC)
    return None


def _between(text: str, left: re.Match[str], right: re.Match[str], calendar: Calendar) -> tuple[_Moment, _Moment]:
    start, end = left.groupdict(""), right.groupdict("")
    first = _moment(text, start, calendar)
    last = _moment(text, end, calendar._replace(earliest=first.day or calendar.earliest))
    if first.day and last.day and not re.search("[0-9]{4}", end["date"]) and last.day - first.day > 357 * DAY:
        raise InputError(Text("“%(typed)s” ends before it starts.", typed=text))
    if last.day:
        return first, last
    if end["half"] == "pm" and not start["half"] and first.start + DAY / 2 <= last.end:  # 2-5pm
        first = first._replace(start=first.start + DAY / 2)
    if last.end < first.start and not (end["half"] or end["period"]) and start["period"] and last.end < DAY / 2:
        last = last._replace(end=last.end + (DAY / 2 if last.end + DAY / 2 > first.start else DAY))  # 下午2-5点
    if last.end < first.start and last.end + DAY - first.start <= timedelta(hours=14):  # Overnight: 22:00-02:00.
        last = last._replace(end=last.end + DAY)
    return first, last._replace(day=first.day, offset=last.offset or first.offset)


def _moment(text: str, parts: dict[str, str], calendar: Calendar) -> _Moment:
    day_name = parts["weekday"] or parts["weekday_after"]
    words = parts["date"] or day_name
    day = day_of(words, calendar, _prepared(text)) if words else None
    if day and day_name and day.weekday() != named_weekday(day_name):
        raise InputError(Text("In “%(typed)s” the date does not fall on that weekday.", typed=text))
    later = DAY if parts["next_day"] else timedelta()
    if parts["clock"]:
        clock = _clock(parts["clock"], parts["half"] or parts["period"])
        if clock is None:
            raise _no_time(text)
        return _Moment(day, clock + later, clock + later, _offset(parts["offset"]))
    if not (words or parts["period"]):
        raise _no_time(text)
    opens, closes = PERIODS.get(parts["period"], (0, 24))
    return _Moment(day, timedelta(hours=opens) + later, min(timedelta(hours=closes), LAST_MINUTE) + later)


@functools.lru_cache(maxsize=4096)
def _clock(clock: str, period: str) -> timedelta | None:
    hour, minute, second = [*map(int, re.findall("[0-9]+", clock.replace("半", "30"))), 0, 0][:3]
    opens = PERIODS.get(period, (0, 0))[0]
    if hour == 12 and period in ("am", "凌晨"):
        hour = 0
    elif opens == 18 and (hour == 12 or hour < 5):  # 晚上12点 and 夜里2点 come after that day's evening.
        hour = hour % 12 + 24
    elif (opens >= 12 and hour < 12) or (opens == 11 and hour < 4):
        hour += 12
    elif hour > 24 or (hour == 24 and minute):
        return None
    return timedelta(hours=hour, minutes=minute, seconds=second) if minute < 60 and second < 60 else None


def _offset(typed: str) -> tzinfo | None:
    if not typed or typed.isalpha():
        return UTC if typed else None
    digits = typed[1:].replace(":", "")
    return timezone(timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0)) * (-1 if typed[0] == "-" else 1))


def _local(day: date, since_midnight: timedelta, offset: tzinfo | None, local: tzinfo) -> datetime:
    if not 1990 <= day.year < 2100:
        raise no_such_day(str(day))
    found = datetime.combine(day, time(), offset or local) + since_midnight
    again = found.replace(fold=1)
    if found.utcoffset() == again.utcoffset():
        return found.astimezone(local)
    # Where clocks change at midnight, a bare day still has a start and an end.
    if since_midnight in (timedelta(), LAST_MINUTE):
        return found.astimezone(UTC).astimezone(local)
    shown = f"{found:%Y-%m-%d %H:%M}"
    if found.timestamp() > again.timestamp():
        raise InputError(Text("The clocks skip %(time)s in %(zone)s.", time=shown, zone=str(local)))
    ways = f"{found.isoformat()} / {again.isoformat()}"
    raise InputError(Text("The clocks show %(time)s twice. Write one of: %(ways)s.", time=shown, ways=ways))


def _no_time(text: str) -> InputError:
    return unreadable(text, Text("a date or time"), "明天 8:00-12:00, 1月5日, 2027-01-05 08:00")
