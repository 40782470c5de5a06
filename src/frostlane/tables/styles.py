"""What a cell's formatting adds to its value: that it is a whole day, has a unit, or is struck through."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

DAY_FORMATS = frozenset({*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58})
"""The built-in number formats that show a day and no time. Those from 27 on are Chinese."""
FIRST_CUSTOM_FORMAT = 164
"""The currency sign of a built-in format is the reader's own, so it says nothing about the figure."""
LONGEST_FORMAT = 255

_WORDS = r'(?:"[^"]*"|\\.|[$ ]|[^ -~])*'
# A format that scales its figure, as 0.0,"k" does, is left out: the value is then not the figure that is shown.
_FIGURE_AMONG_WORDS = re.compile(rf"({_WORDS})(?:(?:[#0,]*[#0])(?:\.[#0]*)?|General)({_WORDS})")


class Style(NamedTuple):
    whole_day: bool = False
    """As opposed to the midnight that starts it."""
    before: str = ""
    after: str = ""
    """The words that a number is shown between, such as $ and 吨."""
    struck: bool = False


def style_of(number: int, code: str, struck: bool) -> Style:
    """`number` and `code` are those of its number format."""
    code = code[:LONGEST_FORMAT]
    letters = re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", code.lower())
    if number in DAY_FORMATS or ("d" in letters and "h" not in letters):
        return Style(whole_day=True, struck=struck)
    with_currency = re.sub(r"\[\$([^-\]]*)[^\]]*\]", r'"\1"', code.partition(";")[0])
    shown = _FIGURE_AMONG_WORDS.fullmatch(re.sub(r"\[[^\]]*\]|[_*].", "", with_currency))
    if not shown or number < FIRST_CUSTOM_FORMAT:
        return Style(struck=struck)
    before, after = (re.sub(r'["\\]', "", words).strip() for words in shown.groups())
    return Style(before=before, after=after, struck=struck)


def xlsx_styles(xml: bytes) -> list[Style]:
    """By the number that a cell gives as its style."""
    root = ElementTree.fromstring(xml)
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in root.iterfind("{*}numFmts/*")}
    struck = {
        str(at)
        for at, font in enumerate(root.iterfind("{*}fonts/*"))
        for strike in font.iterfind("{*}strike")
        if strike.get("val") not in ("0", "false")
    }
    return [
        style_of(int(one.get("numFmtId", "0")), codes.get(one.get("numFmtId"), ""), one.get("fontId") in struck)
        for one in root.iterfind("{*}cellXfs/*")
    ]
