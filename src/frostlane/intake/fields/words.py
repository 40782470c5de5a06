"""Fields that are words: yes and no, and days of the week."""

import re

from frostlane.intake.fields.quantities import unreadable
from frostlane.intake.fields.typed import tidied
from frostlane.text import Text

ENGLISH_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
CHINESE_WEEK = "(?:周|星期|礼拜)"

_YES = re.compile(r"是的?|要|需要|有|对|真|整车|包车|清真|密封|准时|准点|按时|y|yes|true|t|1(?:\.0)?|[√✓✔]|on time|ftl")
_NO = re.compile(
    r"否|不|不是|不要|不需要|无|没有|假|零担|拼车|可拼|非清真|迟到|延误|晚点|n|no|false|f|0(?:\.0)?|[×✗]|late|ltl"
)
_DAY = f"(?:{CHINESE_WEEK}?[一二三四五六日天1-7]|{ENGLISH_WEEKDAY}s?)"
_DAYS = re.compile(rf"({_DAY})(?: ?(?:[-~到至]|to) ?({_DAY}))?(?:[ ,、;/和&]|and)*")


def parse_flag(text: str) -> bool:
    typed = tidied(text)
    if not _YES.fullmatch(typed) and not _NO.fullmatch(typed):
        raise unreadable(text, Text("a yes or a no"), "是, 否, yes, no")
    return bool(_YES.fullmatch(typed))


def parse_weekdays(text: str) -> frozenset[int]:
    """Days of the week, with Monday as 0."""
    if re.fullmatch("(?:全年)?无休|不休息?|never", tidied(text)):
        return frozenset()
    typed = re.sub("周末|weekends?", "周六周日", re.sub("^每|休息?$", "", tidied(text)))
    if not typed or _DAYS.sub("", typed):
        raise unreadable(text, Text("a list of weekdays"), "周六、周日, Sat Sun")
    spans = [(weekday(first), weekday(last or first)) for first, last in _DAYS.findall(typed)]
    return frozenset((first + step) % 7 for first, last in spans for step in range((last - first) % 7 + 1))


def weekday(name: str) -> int:
    if name[-1] in "1234567":
        return int(name[-1]) - 1
    if name.isascii():
        return ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].index(name[:3])
    return min("一二三四五六日天".index(name[-1]), 6)
