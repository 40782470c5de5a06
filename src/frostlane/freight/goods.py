"""What a typed goods name means: its usual temperature, and the traits that decide what it may ride with."""

import csv
import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import resources
from typing import Literal

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.text import Text

Category = Literal["food", "medicine", "toxic", "other"]

FROZEN = TempRange(-25, -18)
TRAITS = ("produce", "ethylene", "sensitive", "absorbs", "pork", "frozen", "medicine", "toxic", "other")
FAMILIES = (
    *("apple", "pear", "citrus", "grape", "durian", "meat", "egg", "dairy", "fresh_fish"),
    *("cabbage", "carrot", "celery", "onion", "green_onion", "potato", "mushroom", "corn"),
)

_HYPHEN = re.compile(r"(?<=[a-z])[-_](?=[a-z])")
_LIST_SEPARATOR = re.compile(r"[、,;/+&]|和(?!牛)|及|与|\band\b")
_FROZEN_WORD = re.compile(r"(?<![解防怕抗])冻(?![干库])|\bfrozen\b|\biqf\b")
_PRESERVED_WORD = re.compile(r"冻干|脱水|风干|烘干|腌|\b(?:dried|canned|tinned|pickled|powdered)\b")
_HALAL_WORD = re.compile(r"(?<![非不])清真|(?<!non-)(?<!non )(?<!not )\bhalal\b", re.IGNORECASE)
_PORK_WORD = re.compile(r"猪|\bpork\b", re.IGNORECASE)
# Chinese and English both put the thing itself last. Any other word joined on behind makes it something else:
# 苹果手机 is no apple.
_SAME_THING_TAIL = re.compile(
    r"(?:[子头仁块片段卷柳丸类等肉]|制品|产品|分割品?|礼盒|[箱袋筐散盒]装|一批|一车|[特一二]级|冷[冻藏鲜]|速冻)*(?![一-鿿])"
    r"(?! (?:pie|sauce|jam|paste|powder|chip|crisp|oil|vinegar|cider|wine|starch|syrup|seed|tree|phone)s?\b)"
)
# These only seem to name other goods.
_FALSE_FRIEND = re.compile(r"杨桃|蒲桃|刺梨|[多果椰素]肉|肉桂|肉苁蓉|非危[险化]品")


@dataclass(frozen=True, slots=True, kw_only=True)
class Goods:
    """A commodity. Two loads are the same commodity when their `name` is equal."""

    name: str
    chinese_name: str
    other_names: tuple[str, ...] = ()
    temp: TempRange | None = None
    """The usual range for a trip of up to three days. The shipper's own figure always wins."""
    categories: frozenset[Category] = frozenset({"food"})
    """More than one only for a mixed load."""
    makes_ethylene: bool = False
    ethylene_sensitive: bool = False
    absorbs_odour: bool = False
    families: frozenset[str] = frozenset()
    """Which of `FAMILIES` it belongs to. The odour rules name pairs of families."""
    pork: bool = False
    """It is pork, or meat of no stated kind, which in this trade is usually pork."""
    fresh_produce: bool = False
    """It counts towards the 绿通 toll exemption."""
    frozen: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (self.chinese_name, self.name, *self.other_names)

    @classmethod
    def from_row(cls, row: Mapping[str, str]) -> Goods:
        """A row like those of `goods.csv`: names split by `|`, traits and families by spaces."""
        chinese, english = ([n.strip() for n in row[key].split("|") if n.strip()] for key in ("chinese", "english"))
        traits, families = set(row["traits"].lower().split()), frozenset(row["family"].lower().split())
        if not chinese and not english:
            raise InputError(Text("Goods need a name."))
        for given, known in ((traits, TRAITS), (families, FAMILIES)):
            if unknown := sorted(given - set(known)):
                raise InputError(Text("“%(word)s” is not one of: %(known)s.", word=unknown[0], known=", ".join(known)))
        low, high = _celsius(row["min_c"]), _celsius(row["max_c"])
        if low is not None and high is not None and low > high:
            raise InputError(Text("min_c is above max_c."))
        not_food: tuple[Category, ...] = ("medicine", "toxic", "other")
        return cls(
            name=(english or chinese)[0],
            chinese_name=(chinese or english)[0],
            other_names=(*chinese[1:], *english[1:]),
            temp=None if low is None and high is None else TempRange(low, high),
            categories=frozenset(category for category in not_food if category in traits) or frozenset({"food"}),
            makes_ethylene="ethylene" in traits,
            ethylene_sensitive="sensitive" in traits,
            absorbs_odour="absorbs" in traits,
            families=families,
            pork="pork" in traits,
            fresh_produce="produce" in traits,
            frozen="frozen" in traits,
        )


class GoodsTable:
    """Goods by name. Of two that share a name, the later one keeps it."""

    def __init__(self, goods: Iterable[Goods]) -> None:
        self._by_name = {_folded(name): one for one in goods for name in one.names}
        spellings = (
            rf"(?<![a-z])({re.escape(name)})(?:e?s)?(?![a-z])" if name.isascii() else f"({re.escape(name)})"
            for name in sorted(self._by_name, key=len, reverse=True)
        )
        self._any_name = re.compile("|".join(spellings))
        self.identify = functools.lru_cache(maxsize=8192)(self._identify)

    def complete(self, prefix: str, limit: int) -> list[tuple[str, Goods]]:
        typed = _folded(prefix)
        names = sorted((name for name in self._by_name if typed in name), key=lambda n: (n.find(typed), len(n)))
        return [(name, self._by_name[name]) for name in names[:limit]] if typed else []

    def _identify(self, name: str) -> Goods | None:
        typed = _folded(name)
        if typed in self._by_name:
            return self._by_name[typed]
        parts = [self._one_commodity(part) for part in _LIST_SEPARATOR.split(typed) if part.strip()]
        known = list(dict.fromkeys(part for part in parts if part))
        # One unknown part leaves the whole load unchecked, unless a "never" rule is already known to apply.
        if not known or (None in parts and not any(_is_restricted(goods) for goods in known)):
            return None
        return functools.reduce(_mixed, known)

    def _one_commodity(self, typed: str) -> Goods | None:
        found = list(self._any_name.finditer(_FALSE_FRIEND.sub(lambda word: "某" * len(word[0]), typed)))
        if not found:
            return None
        named = [self._by_name[match[match.lastindex or 0]] for match in found]
        if hazard := next((goods for goods in named if goods.categories & {"toxic", "medicine"}), None):
            return hazard
        if len(named) > 1 and named[-2].fresh_produce and typed[found[-2].end() :].startswith("肉"):
            return None  # 榴莲肉 is the flesh of a fruit, and keeps like neither the fruit nor meat.
        kinds_of_meat = [goods for goods in named if goods.families & {"meat", "fresh_fish"}]
        stated = [goods for goods in kinds_of_meat if not goods.name.endswith(" meat")]
        # In 鸡腿肉 the bare 肉 only says "meat": the stated kind decides.
        goods = stated[-1] if stated and named[-1].name == "chilled meat" else named[-1]
        may_be_pork = goods.pork or any(meat.pork for meat in stated or kinds_of_meat)
        pork = says_pork(typed) or (may_be_pork and bool(stated or not says_halal(typed)))
        changed = _PRESERVED_WORD.search(typed) or not _SAME_THING_TAIL.match(typed, found[-1].end())
        if changed and not pork:
            return None
        goods = replace(goods, pork=pork)
        return _frozen(goods) if _FROZEN_WORD.search(typed) and not goods.frozen else goods


def says_halal(name: str) -> bool:
    return bool(_HALAL_WORD.search(name))


def says_pork(name: str) -> bool:
    """In so many words, unlike a sausage or meat of no stated kind."""
    return bool(_PORK_WORD.search(name))


def _celsius(cell: str) -> float | None:
    number = _folded(cell).replace("−", "-")
    if number and not re.fullmatch(r"[-+]?\d{1,3}(\.\d+)?(e[-+]?0?[01])?", number):
        raise InputError(Text("“%(cell)s” is not a number of °C, such as -18 or 2.5.", cell=cell))
    return float(number) if number else None


def _folded(name: str) -> str:
    return " ".join(_HYPHEN.sub(" ", unicodedata.normalize("NFKC", name).casefold()).split())


def _is_restricted(goods: Goods) -> bool:
    return goods.pork or bool(goods.categories & {"toxic", "medicine"})


def _frozen(goods: Goods) -> Goods:
    """Frozen produce no longer ripens, smells or counts as fresh."""
    return Goods(
        name=f"frozen {goods.name.removeprefix('chilled ').removeprefix('fresh ')}",
        chinese_name=f"冻{goods.chinese_name.removeprefix('冷鲜').removeprefix('冰鲜')}",
        temp=FROZEN,
        categories=goods.categories,
        absorbs_odour=goods.absorbs_odour and not goods.fresh_produce,
        families=goods.families & {"meat", "egg", "dairy"},
        pork=goods.pork,
        frozen=True,
    )


def _mixed(a: Goods, b: Goods) -> Goods:
    return Goods(
        name=f"{a.name}, {b.name}",
        chinese_name=f"{a.chinese_name}、{b.chinese_name}",
        temp=a.temp.shared_with(b.temp) if a.temp and b.temp else None,
        categories=a.categories | b.categories,
        makes_ethylene=a.makes_ethylene or b.makes_ethylene,
        ethylene_sensitive=a.ethylene_sensitive or b.ethylene_sensitive,
        absorbs_odour=a.absorbs_odour or b.absorbs_odour,
        families=a.families | b.families,
        pork=a.pork or b.pork,
        fresh_produce=a.fresh_produce and b.fresh_produce,
        frozen=a.frozen and b.frozen,
    )


@functools.cache
def built_in() -> tuple[Goods, ...]:
    lines = resources.files("frostlane.freight").joinpath("goods.csv").read_text(encoding="utf-8").splitlines()
    return tuple(Goods.from_row(row) for row in csv.DictReader(lines))


_operators_goods: tuple[Goods, ...] = ()


@functools.cache
def _table() -> GoodsTable:
    return GoodsTable((*built_in(), *_operators_goods))


def use_goods(goods: Iterable[Goods]) -> None:
    """Lay an operator's goods over the built-in ones, for this process. It replaces what an earlier call gave."""
    global _operators_goods
    _operators_goods = tuple(goods)
    _table.cache_clear()


def identify(name: str) -> Goods | None:
    """The goods that a typed name means, or None: unknown goods are "not checked", never "compatible".

    The longest name wins and modifiers come first, so 冻榴莲 is frozen and 苹果汁 is no apple. A list such as
    苹果、梨 has the traits of all its parts.
    """
    return _table().identify(name)


def complete(prefix: str, limit: int = 10) -> list[tuple[str, Goods]]:
    """Names that contain what has been typed so far, those that start with it first."""
    return _table().complete(prefix, limit)
