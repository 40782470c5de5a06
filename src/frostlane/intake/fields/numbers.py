"""Numbers in Chinese and Western spellings: 十八, 1万2, 38k, 6,500 and 6.500,00."""

import re
from decimal import Decimal

from frostlane.intake.fields.typed import Ambiguous, Choice, tidied
from frostlane.text import Text

NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"

_DIGITS = dict(zip("零〇一二两三四五六七八九", "001223456789", strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000, "w": 10_000}
# 千克, 千米, kg and km are units, not thousands.
_POWER = r"(?:[十百万]|千(?![克米])|(?<=[0-9])[kw](?![a-z]))"
_NUMERAL = re.compile(rf"(?:{NUMBER}|[零〇一二两三四五六七八九]|{_POWER})+")
_NO_PLAIN_DIGIT = re.compile(rf"[零〇一二两三四五六七八九]|{_POWER}")
_NUMERAL_PARTS = re.compile(rf"{NUMBER}|.")
_PLAIN = re.compile(rf"{NUMBER}(?:吨|方|斤|kg|t)?")
_GROUPED = re.compile(r"[0-9]+(?:[.,][0-9]+| [0-9]{3}(?![0-9])|'[0-9]{3})+")
_EITHER_MARK = re.compile(r"(?<![0-9.,])([1-9][0-9]{0,2})([.,])([0-9]{3})(?![0-9]|[.,][0-9]| ?[万千wk](?![a-z克]))")
_EXPONENT = re.compile(rf"{NUMBER}[eE][-+]?[0-9]{{1,2}}(?![0-9])")


def in_figures(text: str) -> str:
    """Tidied text with every number in plain digits and a decimal point. What is no number is left as it is."""
    if _PLAIN.fullmatch(text):
        return text
    text = without_exponents(_GROUPED.sub(_ungrouped, text))
    text = re.sub(r"(?<=[0-9]) (?=[万千k](?![a-z]))", "", text)
    return re.sub(r"(?<=[0-9])点(?=[0-9])", ".", with_arabic_numerals(text))


def without_exponents(text: str) -> str:
    return _EXPONENT.sub(lambda found: f"{Decimal(found[0]):f}", text)


def with_arabic_numerals(text: str) -> str:
    return _NUMERAL.sub(_numeral, text) if _NO_PLAIN_DIGIT.search(text) else text


def check_decimal_mark(typed: str, marks: str = ".,") -> None:
    """Ask about `6.500` or `6,500`, where one of `marks` may either start decimals or group thousands."""
    text = tidied(typed)
    found = _EITHER_MARK.search(text)
    if found and found[2] in marks:
        before, after = text[: found.start()], text[found.end() :]
        # A fourth decimal is what makes the spelling unmistakable.
        readings = [f"{before}{found[1]}.{found[3]}0{after}", f"{before}{found[1]}{found[3]}{after}"]
        point, comma = readings if found[2] == "." else readings[::-1]
        raise Ambiguous(
            typed,
            "decimal",
            Choice("point", point, Text("A point: 1,234.5")),
            Choice("comma", comma, Text("A comma: 1.234,5")),
            question=Text("Which mark starts the decimals in numbers like “%(typed)s”?", typed=typed),
        )


def _ungrouped(found: re.Match[str]) -> str:
    number = found[0]
    if re.fullmatch(r"[0-9]+\.[0-9]+", number):
        return number
    if grouped := re.fullmatch(r"([1-9][0-9]{0,2}([., '])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?", number):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return number.replace(",", ".") if re.fullmatch(r"[0-9]+,[0-9]+", number) else number


def _numeral(found: re.Match[str]) -> str:
    numeral = found[0]
    parts = _NUMERAL_PARTS.findall(numeral)
    if not any(part in _DIGITS or part in _POWERS for part in parts):
        return numeral
    if len(numeral) == 4 and all(part in _DIGITS for part in parts):  # A year: 二〇二七.
        return "".join(_DIGITS[part] for part in parts)
    value = _value(parts)
    return numeral if value is None else f"{value.normalize():f}"


def _value(parts: list[str]) -> Decimal | None:
    """None for what is no single number, such as 十七八 ("seventeen or eighteen")."""
    total = Decimal(0)
    pending: Decimal | None = None
    last_power, after_zero = 0, False
    for part in parts:
        if part in _POWERS:
            power = _POWERS[part]
            if power == 10_000 and not total >= power and (total or pending):
                total = (total + (pending or 0)) * power
            elif (pending or power == 10) and not 0 < last_power <= power:
                total += (pending or 1) * power
            else:
                return None
            pending, last_power, after_zero = None, power, False
        elif pending is not None:
            return None
        elif part in "零〇" and last_power:
            after_zero = True
        else:
            pending = Decimal(_DIGITS.get(part, part))
    if pending is None or not last_power or after_zero:
        return total + (pending or 0)
    # Digits after the last power are the next places down: 1万2 is 12,000 and 1万05 is 10,500.
    rest = pending * last_power / 10 ** len(parts[-1].partition(".")[0])
    return total + rest if pending < last_power else None
