"""Columns of text as ids, numbers and times. What could be read in two ways is asked about."""

import re
from typing import NamedTuple

import polars as pl

from frostlane.cf.inputs import LARGEST_VALUE
from frostlane.errors import InputError

_NOTHING = ("na", "n/a", "#n/a", "nan", "null", "none", r"\n", "-", "?")
_WHOLE_NUMBER = r"^(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.0+)?$|^[0-9](\.[0-9]+)?[eE]\+[0-9]{1,2}$"
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%B-%y"),
)
_CLOCKS = ("", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p")
_YEAR_1000 = -30_610_224_000
# A spreadsheet counts days from 1900. These are 1970 and 2119.
_SERIAL_DAYS = (25_569, 80_000)


class Cells(NamedTuple):
    texts: pl.Series
    rows: pl.Series
    """The number of each cell's row, as the user sees it."""

    def refuse(self, wrong: pl.Series, problem: str) -> None:
        """Raise for the first of the `wrong` cells, if any. A `{}` in `problem` stands for its text."""
        if count := int(wrong.sum()):
            first = wrong.arg_true()[0]
            others = f" (and {count - 1:,} more)" if count > 1 else ""
            problem = problem.replace("{}", repr((self.texts[first] or "")[:60]))
            raise InputError(f"Row {self.rows[first]}{others} {problem}{'' if problem.endswith('?') else '.'}")


def ids(column: Cells) -> pl.Series:
    """Whole numbers if that loses nothing, so that `007` stays text."""
    texts, role = column.texts, column.texts.name
    column.refuse(texts.is_null(), f"has no {role}")
    whole = texts.cast(pl.Int64, strict=False)
    if whole.has_nulls():
        return _respelled(column)
    return texts if texts.str.contains(r"^(0.|\+|-0)").any() else whole


def _respelled(column: Cells) -> pl.Series:
    """Whole numbers where a program or an input method has written them all as 7.0, 1,500, 1.5e+03 or ７."""
    texts, role = column.texts, column.texts.name
    if not texts.head(100).str.normalize("NFKC").str.contains(_WHOLE_NUMBER).any():
        return texts
    spellings = texts.unique()
    tidy = spellings.str.normalize("NFKC")
    numeric, absent = tidy.str.contains(_WHOLE_NUMBER), tidy.str.to_lowercase().is_in(_NOTHING)
    if not (numeric | absent).all():
        return texts
    column.refuse(texts.is_in(spellings.filter(absent).implode()), f"has no {role}, only {{}}")
    decimals, power = (tidy.str.extract(pattern) for pattern in (r"\.(\d+)[eE]", r"[eE]\+?(\d+)"))
    rounded = spellings.filter(decimals.str.len_bytes() < power.cast(pl.Int64))
    problem = f"has the {role} {{}}, an id that a spreadsheet has rounded. Export ids as text"
    column.refuse(texts.is_in(rounded.implode()), problem)
    values = tidy.str.replace_all(",", "").cast(pl.Float64)
    if not ((values == values.floor()) & (values < 2**53)).all():
        return texts
    return texts.replace_strict(spellings, values.cast(pl.Int64))


def numbers(column: Cells, decimal: str | None, separator: str | None, *, lenient: bool) -> pl.Series:
    """Null where a cell is empty or, if `lenient`, holds a word for that, such as NULL."""
    texts = column.texts
    values = texts.cast(pl.Float64, strict=False).fill_nan(None)
    plain = values.null_count() == texts.null_count() and decimal != ","
    # Only beside large numbers or semicolons might 1.234 be over a thousand.
    if not plain or (decimal is None and (separator == ";" or (values > 100).any())):
        if lenient:
            texts = texts.set(texts.str.to_lowercase().is_in(_NOTHING).fill_null(False), None)
        spellings = texts.drop_nulls().unique()
        tidy = spellings.str.normalize("NFKC").str.replace("−", "-").str.replace_all(r"[ '’](\d{3})", "${1}")
        mark = decimal or _decimal_mark(column, spellings, tidy, separator)
        values = texts.replace_strict(spellings, _parsed(tidy, mark), default=None, return_dtype=pl.Float64)
        hint = 'Correct it; or, if that column holds no ratings, name another with rating=, or "none" for likes'
        column.refuse(values.is_null() & texts.is_not_null(), f"has the rating {{}}, which is not a number. {hint}")
    column.refuse(values.abs() > LARGEST_VALUE, f"has the rating {{}}; the limit is ±{LARGEST_VALUE:g}")
    return values


def _parsed(texts: pl.Series, mark: str) -> pl.Series:
    group = "," if mark == "." else "."
    grouped = texts.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{mark}]\d*)?$")
    bare = texts.str.replace_all(group, "", literal=True).str.replace(mark, ".", literal=True)
    sound = grouped | ~texts.str.contains(group, literal=True)
    return bare.cast(pl.Float64, strict=False).fill_nan(None).set(~sound, None)


def _decimal_mark(column: Cells, spellings: pl.Series, tidy: pl.Series, separator: str | None) -> str:
    by_point, by_comma = _parsed(tidy, "."), _parsed(tidy, ",")
    if by_point.null_count() != by_comma.null_count():
        return "." if by_point.null_count() < by_comma.null_count() else ","
    doubtful = by_point != by_comma
    # A locale with a decimal comma does not part cells by commas, and a workbook's own numbers have a point.
    # With thousands marked, small numbers would have no mark.
    if separator in (",", None) or (doubtful.all() and not tidy.str.contains(",", literal=True).any()):
        return "."
    problem = 'has the rating {}, whose mark may part decimals or thousands. Give decimal="." or decimal=","'
    column.refuse(column.texts.is_in(spellings.filter(doubtful).implode()), problem)
    return "."


def times(column: Cells, heading: str, date_format: str | None) -> pl.Series:
    """Numbers as they are, and dates as seconds since 1970, taken as UTC unless they have an offset."""
    texts = column.texts
    if date_format is None:
        values = texts.cast(pl.Float64, strict=False)
        if values.null_count() > texts.null_count() and texts.str.contains(r"^\d{1,3}(\D\d{3})+$").all():
            values = texts.str.replace_all(r"\D", "").cast(pl.Float64, strict=False)
        if values.null_count() == texts.null_count() and values.is_finite().all():
            serial = re.search("date|日期|时间", heading, re.IGNORECASE) and values.is_between(*_SERIAL_DAYS).all()
            return ((values - _SERIAL_DAYS[0]) * 86_400).round() if serial else values
    spellings = texts.drop_nulls().unique(maintain_order=True)
    readings = [_seconds(spellings, date_format)] if date_format else _readings(spellings)
    best, *others = (
        texts.replace_strict(spellings, seconds, default=None, return_dtype=pl.Float64)
        for seconds in sorted(readings, key=pl.Series.null_count)
    )
    hint = 'Give date_format=, or do without times with time="none"'
    column.refuse(best.is_null() & texts.is_not_null(), f"has the time {{}}, which cannot be read. {hint}")
    for other in others:
        if other.null_count() == best.null_count():
            column.refuse(other != best, f"has the date {{}}, whose day and month could be either way round. {hint}")
    return best


def _readings(spellings: pl.Series) -> list[pl.Series]:
    """The times under each way of writing a day that fits the first of them. The clock may differ from row to row."""
    tidy = spellings.str.replace(r"(\d)T(\d)", "${1} ${2}").str.replace(r" ?(UTC|GMT|Z)$", "+00:00")
    fitting = [day for day in _DAYS if _with_any_clock(tidy.head(1), day)[0] is not None]
    return [_with_any_clock(tidy, day) for day in fitting or _DAYS[:1]]


def _with_any_clock(texts: pl.Series, day: str) -> pl.Series:
    seconds = pl.repeat(None, len(texts), dtype=pl.Float64, eager=True)
    for clock in _CLOCKS:
        if len(unread := seconds.is_null().arg_true()):
            seconds.scatter(unread, _seconds(texts.gather(unread), day + clock))
    return seconds


def _seconds(texts: pl.Series, pattern: str) -> pl.Series:
    try:
        seconds = texts.str.to_datetime(pattern, time_unit="us", strict=False).dt.epoch("us") / 1e6
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The date format {pattern!r} cannot be used: {str(error).splitlines()[0]}") from None
    # %Y takes a year of two digits for one in antiquity.
    return seconds.set((seconds < _YEAR_1000).fill_null(False), None)
