"""Reading an address: a run of ever smaller divisions, then perhaps a market or a street."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from frostlane.freight.divisions import COUNTY, Division, Names, best_known, chinese_names
from frostlane.freight.pinyin import latin_names, latin_words

_HAN = re.compile(r"[\u3400-\u9fff]")
_SEPARATORS = re.compile(r"[\W_]*")
# What makes the name before it no division: 南京路 is a street of Shanghai, and 朝阳市场 does not start with 朝阳市.
_NOT_A_DIVISION = re.compile(r"[东西南北中]?(?:路|大?街|大道)|(?<=市)场|[镇乡村]$|\W(?:road|rd|street|st|avenue|ave)\b")
_LEADS_TO_A_PLACE = re.compile(r"^(?:到|至|发往|或者?|以?及|[和与转加跟再]|(?:to|and|or|then|via) )[\W_]*")
_ENDS_A_STOP = re.compile(r"[\W_]|[或和及与]|[一两二三四多各\d]?[个地点]?[装卸]")
# People go on writing 章丘市 after it has become 章丘区.
_FORMER_SUFFIX = re.compile(r"(?:市区|地区|[市区县](?!场))?")
# Counties whose short names also start the names of firms and markets all over the country.
_EVERYDAY_WORDS = frozenset(
    [
        "东方",
        "永安",
        "富民",
        "大通",
        "通道",
        "温泉",
        "合作",
        "资源",
        "公安",
        "兴业",
        "长丰",
        "永丰",
        "华安",
        "海丰",
        "长寿",
        "共和",
    ]
)
_MOST_WORDS_IN_A_NAME = 3
_LONGEST_NAME = 16


@dataclass(frozen=True, slots=True)
class Reading:
    """The divisions that a text may mean, and what is left of it."""

    divisions: tuple[Division, ...]
    rest: str = ""
    sure: bool = True
    """False where the start of the text may only happen to be a division's name, as in 江南市场."""


@dataclass(frozen=True, slots=True)
class _Step:
    division: Division
    end: int
    spelling: str
    depth: int


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


def read_address(text: str) -> Reading:
    if is_chinese(text):
        return _read(text.removeprefix("中国"), chinese_names())
    # English addresses run from small to large, and pinyin ones from large to small.
    words = latin_words(text)
    parts = [word for part in reversed(text.split(",")) for word in latin_words(part)]
    readings = [_read(" ".join(order), latin_names()) for order in (words, parts, words[::-1])]
    whole = [reading for reading in readings if reading.divisions and not reading.rest]
    return whole[0] if whole else readings[0]


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _spellings_from(text: str, start: int) -> Iterator[tuple[str, int]]:
    if text.isascii():
        words = text[start:].split()[:_MOST_WORDS_IN_A_NAME]
        return (("".join(words[:n]), start + len(" ".join(words[:n]))) for n in range(1, len(words) + 1))
    return ((text[start:end], end) for end in range(start + 1, min(len(text), start + _LONGEST_NAME) + 1))


def _steps(text: str, names: Names, after: _Step | None = None) -> Iterator[_Step]:
    """Every way to read on from a division into one inside it."""
    for spelling, end in _spellings_from(text, _skip(_SEPARATORS, text, after.end if after else 0)):
        for division in names.get(spelling, ()):
            # A municipality is often written twice, once as a province and once as a city.
            if after is None or division.lies_in(after.division) or (division is after.division and after.depth == 1):
                step = _Step(division, end, spelling, after.depth + 1 if after else 1)
                if not _NOT_A_DIVISION.match(text, end):
                    yield step
                yield from _steps(text, names, step)


def _read(text: str, names: Names) -> Reading:
    steps = list(_steps(text, names))
    if not steps:
        return Reading(())
    end = max(step.end for step in steps)
    furthest = [step for step in steps if step.end == end]
    found = list(dict.fromkeys(step.division for step in furthest))
    if furthest[0].depth > 1:
        # 吉林吉林 is the city, not the province twice.
        found = [division for division in found if not division.is_wide] or found
    best = best_known(found)
    if len(best) > 1:
        # The writer has to be asked anyway, and may mean a lesser namesake, such as 长春's 朝阳.
        best += [one for one in found if one not in best and not any(one.lies_in(other) for other in best)]
    found = best
    rest = text[_skip(_SEPARATORS, text, _skip(_FORMER_SUFFIX, text, end)) :]
    if "(" not in rest:
        rest = rest.replace(")", " ").strip()
    last = next(step for step in furthest if step.division is found[0])
    if not rest:
        return Reading(tuple(found))
    # After a province comes a division. After a city may come anything but a division that lies elsewhere.
    if last.division.is_wide or len(last.spelling) == 1 or _is_another_place(rest, names):
        return Reading(())
    return Reading(tuple(found), rest, sure=_is_distinctive(last))


def _is_another_place(rest: str, names: Names) -> bool:
    """Whether the text goes on to the other end of a lane, or to a second stop."""
    if rest == "港":
        return False  # 天津港 is a port, though 港 alone is Hong Kong.
    rest = _LEADS_TO_A_PLACE.sub("", rest)
    return any(
        step.end == len(rest)
        or step.depth > 1
        or (step.division.level != COUNTY and _ENDS_A_STOP.match(rest, step.end))
        for step in _steps(rest, names)
    )


def _is_distinctive(step: _Step) -> bool:
    division = step.division
    if step.depth > 1 or division.level != COUNTY or step.spelling == division.name:
        return True
    minor_district = division.is_district and division.province.is_wide
    return not (minor_district or step.spelling.isascii() or step.spelling in _EVERYDAY_WORDS)
