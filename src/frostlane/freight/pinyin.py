"""Divisions in the Latin alphabet. The pinyin dictionary is loaded only when somebody needs it."""

import functools
import re
import unicodedata
from collections import defaultdict

lazy from pypinyin import lazy_pinyin

from frostlane.freight.divisions import COUNTY, Division, Names, best_known, divisions

# Names that English does not take from pinyin, and readings that the pinyin dictionary gets wrong for a place.
_ENGLISH = {
    "内蒙古": "Inner Mongolia", "西藏": "Tibet", "陕西": "Shaanxi", "香港": "Hong Kong", "澳门": "Macao",
    "哈尔滨": "Harbin", "呼和浩特": "Hohhot", "乌鲁木齐": "Urumqi", "拉萨": "Lhasa", "齐齐哈尔": "Qiqihar",
    "鄂尔多斯": "Ordos", "呼伦贝尔": "Hulunbuir", "喀什": "Kashgar", "克拉玛依": "Karamay", "吐鲁番": "Turpan",
    "阿克苏": "Aksu", "和田": "Hotan", "库尔勒": "Korla", "格尔木": "Golmud", "日喀则": "Shigatse",
    "台北": "Taipei", "高雄": "Kaohsiung", "台中": "Taichung",
    "朝阳": "Chaoyang", "漯河": "Luohe", "长子": "Zhangzi", "单县": "Shanxian",
    "泊头": "Botou", "洪洞": "Hongtong", "浚县": "Xunxian", "涡阳": "Guoyang", "那曲": "Nagqu",
}  # fmt: skip
_KINDS_OF_DIVISION = {"province", "city", "county", "district", "prefecture", "municipality", "shi", "sheng", "china"}


def latin_words(text: str) -> list[str]:
    """The words that tell places apart, in plain lower case: "Xi'an City" gives ["xian"]."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower().replace("'", "")
    return [word for word in re.findall(r"[a-z0-9]+", plain) if word not in _KINDS_OF_DIVISION]


def _pinyin(name: str) -> str:
    # In the name of a place, 长 is cháng and 都 is dū: spell them with characters that have no other reading.
    first, *rest = lazy_pinyin(name.replace("长", "常").replace("都", "督"), v_to_u=True)
    return (first + "".join(f"'{part}" if part[0] in "aeo" else part for part in rest)).capitalize()


@functools.cache
def _english(division: Division) -> str:
    return _ENGLISH.get(division.short_name) or _pinyin(division.short_name)


def _key(name: str) -> str:
    return "".join(latin_words(name))


@functools.cache
def _keys(division: Division) -> frozenset[str]:
    english = _english(division)
    spellings = [english, english.replace("ü", "v")]
    # Plain pinyin would make Shaanxi a second Shanxi.
    if division.short_name in _ENGLISH and division.short_name != "陕西":
        spellings.append(_pinyin(division.short_name))
    return frozenset(map(_key, spellings))


@functools.cache
def latin_names() -> Names:
    names = defaultdict(list)
    for division in divisions().values():
        for key in sorted(_keys(division)):
            names[key].append(division)
    return dict(names)


@functools.cache
def english_label(division: Division) -> str:
    """A district with its city, a county with its province, and a city alone unless it has a namesake."""
    name = _english(division)
    if division.parent is None:
        return name
    if division.level == COUNTY:
        return f"{name}, {_english(division.parent if division.is_district else division.province)}"
    # A county is a rival only if it has the same characters. Spelling out all of them would slow every command.
    rivals = (d for d in divisions().values() if d.level != COUNTY or d.short_name == division.short_name)
    key = _key(name)
    alone = best_known([rival for rival in rivals if key in _keys(rival)]) == [division]
    return name if alone else f"{name}, {_english(division.parent)}"
