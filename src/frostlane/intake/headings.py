"""The fields of a sheet, and which of them a heading such as 毛重(kg) or `Pickup From` names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from frostlane.intake.fields.quantities import DISTANCE, LENGTH, PALLETS, VOLUME, WEIGHT
from frostlane.intake.fields.typed import LONGEST_FIELD, tidied

Holds = Literal["text", "words", "number", "weight", "money", "date"]
NUMERIC = ("number", "weight", "money")

_MEASURED = {unit for measure in (WEIGHT, VOLUME, PALLETS, LENGTH, DISTANCE) for unit in measure.units}
_OTHER = "°c °f c f 度 摄氏度 华氏度 元 ¥ rmb cny yuan $ usd eur € 美元 箱 件 g 克 天 日 月 day 车 趟".split()  # noqa: SIM905
_PER = "/|每|per "
_ONE_UNIT = "万?(?:" + "|".join(map(re.escape, sorted({*_MEASURED, *_OTHER}, key=lambda u: (-len(u), u)))) + ")"
_UNIT = re.compile(rf"(?:{_PER})?{_ONE_UNIT}(?: ?(?:[/·每]|per) ?{_ONE_UNIT}){{0,2}}|万")
_LIKE_A_UNIT = re.compile(
    r"[每千万百吨斤克磅亩箱]|平[方米]|立方|华氏|美金|[美欧港日]元|港币|[$€£]"
    r"|(?<![a-z0-9])(?:per|k|000s?|thousands?|tons?|kgs?|lbs?|cwt|gal|m2|sqm|fahrenheit|usd|gbp|hkd|cad|aud)(?![a-z0-9])"
)
_AROUND_A_UNIT = re.compile("^(?:单位[:为是]?|in |最大)|(?<=吨)[位数]$|不?含纸?箱$")
_BRACKETS = re.compile(r"[(\[【]([^)\]】]*)[)\]】]")


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    holds: Holds
    """In `text`, a cell such as "-" or "无" means what it says. Elsewhere it is blank."""
    chinese: str
    """The heading in Chinese exports and templates."""
    also: str = ""
    """Other headings, split by spaces. Spaces within a heading are left out, and 吨位=t implies a unit."""
    failing_that: str = ""
    """Headings that name this field only where no other column does."""
    suffix: str = ""
    """The unit that ends the canonical heading."""
    adds_up: bool = False
    """A cell that is merged over several rows may be their total."""
    unit_of: str = ""
    """The field whose unit it gives. A sheet may have such a column after each of its figures."""

    @property
    def canonical(self) -> str:
        return self.name + self.suffix

    def heading(self, language: str) -> str:
        return self.chinese if language.startswith("zh") else self.canonical


class Meaning(NamedTuple):
    field: Field
    unit: str = ""
    sure: bool = True


class Vocabulary:
    def __init__(self, fields: Iterable[Field]) -> None:
        self.fields = {field.name: field for field in fields}
        self._meanings: dict[str, Meaning] = {}
        for field in self.fields.values():
            names = [field.name, _BRACKETS.sub("", field.chinese), *field.also.split()]
            for sure, headings in ((False, field.failing_that.split()), (True, names)):
                for heading, _, unit in (heading.partition("=") for heading in headings):
                    self._meanings[heading_key(heading)] = Meaning(field, unit, sure)

    def meaning(self, heading: str) -> Meaning | None:
        for name, unit in _readings(heading):
            found = self._meanings.get(heading_key(name))
            # "Top" is not "to" in pallets.
            if found and (not unit or found.field.holds in NUMERIC or _BRACKETS.search(_tidied(heading))):
                return found._replace(unit=_fitting(unit, found.field) or found.unit)
        return None

    def as_field(self, heading: str, name: str) -> Meaning:
        """The meaning of a heading that a person has mapped to a field. Its unit still counts."""
        field, known = self.fields[name], self.meaning(heading)
        if known and known.field is field:
            return known._replace(sure=True)
        # A Latin letter that merely ends a word, as in "amount", is no unit.
        units = (unit for name, unit in _readings(heading) if unit and not (name[-1:].isalpha() and name.isascii()))
        return Meaning(field, _fitting(_bracketed_unit(_tidied(heading)) or next(units, ""), field))


def heading_key(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", _tidied(heading))


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(_tidied(text).strip("()[] ")))


def may_hold_a_unit(text: str) -> bool:
    return bool(_LIKE_A_UNIT.search(_tidied(text)))


def _tidied(heading: str) -> str:
    return tidied(heading[:LONGEST_FIELD])


def _readings(heading: str) -> Iterator[tuple[str, str]]:
    """The ways to split a heading into a name and a unit, the likeliest first."""
    text = _tidied(heading)
    unit, name = _bracketed_unit(text), _BRACKETS.sub("", text).strip(" *:")
    if not is_unit(unit):
        yield text, ""  # 温度(最低)
    yield name, unit
    for cut in range(1, len(name)):
        if _UNIT.fullmatch(name[cut:]):
            yield name[:cut].removesuffix(" in "), name[cut:]
    if both := re.fullmatch(r"([一-鿿]+)[ /]*([a-z][a-z _]{3,})", name):  # 装货地 Origin
        yield both[1], unit
        yield both[2], unit


def _bracketed_unit(heading: str) -> str:
    """What looks like a unit counts even if it is unknown, so that the figures below are refused and not misread."""
    notes = [note for note in _BRACKETS.findall(heading) if not re.match(r"例|如|e\.?g\b", note)]
    words = []
    for part in (_AROUND_A_UNIT.sub("", part.strip()) for note in notes for part in re.split("[,;]", note)):
        words += [whole for whole in (part, part.replace(" ", "")) if is_unit(whole)][:1] or part.split()
    units = [word for word in words if is_unit(word)]
    unknown = (word for word in words if word not in units and may_hold_a_unit(word))
    return next(unknown, "".join([*units[:1], *(unit for unit in units[1:] if re.match(_PER, unit))]))


def _fitting(unit: str, field: Field) -> str:
    """In 运费/吨 the stroke means "per". In 重量/吨 and 运费/元 it only sets off the unit."""
    return unit if field.holds == "money" and not re.match("/万?元", unit) else unit.lstrip("/")
