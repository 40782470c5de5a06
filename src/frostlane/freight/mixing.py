"""What may ride or be stored together.

Each rule is a pair of traits that must not meet. A cargo has some traits and so shuns their partners, which lets a
kernel check it against everything aboard with one AND.
"""

import functools
import hashlib
from collections.abc import Iterator
from enum import IntFlag, auto
from typing import NamedTuple

from frostlane.freight.goods import Goods, identify, says_halal, says_pork
from frostlane.freight.kernels.layout import NO_COMMODITY, TRUCK_WIDE
from frostlane.freight.listings import Cargo, TempRange
from frostlane.freight.names import goods_name
from frostlane.freight.rules import Violation
from frostlane.text import Text


class Trait(IntFlag):
    ANYTHING = auto()
    WHOLE_TRUCK = auto()
    FOOD = auto()
    MEDICINE = auto()
    TOXIC = auto()
    HALAL = auto()
    PORK = auto()
    # From here on, traits matter only within a compartment, and an override clears them.
    NOT_WAIVED = TRUCK_WIDE + 1
    UNKNOWN = auto()
    MAKES_ETHYLENE = auto()
    HARMED_BY_ETHYLENE = auto()
    APPLE_OR_CITRUS = auto()
    MEAT_EGG_OR_DAIRY = auto()
    APPLE_OR_PEAR = auto()
    EARTHY_VEGETABLE = auto()
    GREEN_ONION = auto()
    GRAPE_MUSHROOM_OR_CORN = auto()
    DURIAN_OR_FISH = auto()
    ABSORBS_ODOUR = auto()


_FROZEN_C = -18
_FAMILY_TRAITS = {
    Trait.APPLE_OR_CITRUS: {"apple", "citrus"},
    Trait.MEAT_EGG_OR_DAIRY: {"meat", "egg", "dairy"},
    Trait.APPLE_OR_PEAR: {"apple", "pear"},
    Trait.EARTHY_VEGETABLE: {"cabbage", "carrot", "celery", "onion", "potato"},
    Trait.GREEN_ONION: {"green_onion"},
    Trait.GRAPE_MUSHROOM_OR_CORN: {"grape", "mushroom", "corn"},
    Trait.DURIAN_OR_FISH: {"durian", "fresh_fish"},
}
_CATEGORY_TRAITS = {"food": Trait.FOOD, "medicine": Trait.MEDICINE, "toxic": Trait.TOXIC}

# In each sentence, `a` has the first trait and `b` the second.
_ODOUR = Text("%(a)s and %(b)s are kept apart: one takes on the smell of the other.")
_TOXIC = Text("%(a)s is toxic and never goes with %(b)s.")
_RULES = (
    (Trait.WHOLE_TRUCK, Trait.ANYTHING, Text("%(a)s asks for the whole truck, so it cannot go with %(b)s.")),
    (Trait.TOXIC, Trait.FOOD, _TOXIC),
    (Trait.TOXIC, Trait.MEDICINE, _TOXIC),
    (Trait.MEDICINE, Trait.FOOD, Text("%(a)s is medicine and never goes with food such as %(b)s.")),
    (Trait.HALAL, Trait.PORK, Text("%(a)s is halal and never goes with %(b)s, which is or may be pork.")),
    (Trait.MAKES_ETHYLENE, Trait.HARMED_BY_ETHYLENE, Text("%(a)s gives off ethylene, which harms %(b)s.")),
    (Trait.APPLE_OR_CITRUS, Trait.MEAT_EGG_OR_DAIRY, _ODOUR),
    (Trait.APPLE_OR_PEAR, Trait.EARTHY_VEGETABLE, _ODOUR),
    (Trait.GREEN_ONION, Trait.GRAPE_MUSHROOM_OR_CORN, _ODOUR),
    (Trait.DURIAN_OR_FISH, Trait.ABSORBS_ODOUR, _ODOUR),
    (
        Trait.UNKNOWN,
        Trait.NOT_WAIVED,
        Text("%(a)s is not in the goods table, so it is not checked against %(b)s. A dispatcher may override this."),
    ),
)


class Profile(NamedTuple):
    traits: int
    shuns: int
    commodity: int
    """Equal for the same commodity, which always rides with itself."""


def profile(cargo: Cargo) -> Profile:
    goods = identify(cargo.goods)
    highest_c = cargo.temp.max_c
    sealed_frozen = cargo.sealed and (
        bool(goods and goods.frozen) or (highest_c is not None and highest_c <= _FROZEN_C)
    )
    return _profile(cargo.goods, goods, cargo.whole_truck, cargo.halal, sealed_frozen, cargo.mixing_override)


@functools.lru_cache(maxsize=8192)
def _profile(
    typed: str, goods: Goods | None, whole_truck: bool, halal: bool, sealed_frozen: bool, waived: bool
) -> Profile:
    halal |= says_halal(typed)
    pork = says_pork(typed) or bool(goods and goods.pork and not halal)
    traits = Trait.ANYTHING | Trait.WHOLE_TRUCK * whole_truck | Trait.HALAL * halal | Trait.PORK * pork
    if goods is None:
        name = " ".join(typed.casefold().split())
        traits |= Trait.NOT_WAIVED | Trait.UNKNOWN
    else:
        name = goods.name
        traits |= Trait.NOT_WAIVED
        traits |= sum(_CATEGORY_TRAITS.get(category, 0) for category in goods.categories)
        traits |= 0 if sealed_frozen else _airborne_traits(goods)
    if waived:
        traits &= TRUCK_WIDE
    shuns = 0
    for first, second, _ in _RULES:
        shuns |= second * (first in traits) | first * (second in traits)
    commodity = 1 + int.from_bytes(hashlib.blake2b(name.encode(errors="replace"), digest_size=7).digest())
    return Profile(int(traits), shuns, NO_COMMODITY if waived else commodity)


def _airborne_traits(goods: Goods) -> int:
    return (
        Trait.MAKES_ETHYLENE * goods.makes_ethylene
        | Trait.HARMED_BY_ETHYLENE * (goods.ethylene_sensitive and not goods.makes_ethylene)
        | Trait.ABSORBS_ODOUR * goods.absorbs_odour
        | sum(trait for trait, families in _FAMILY_TRAITS.items() if families & goods.families)
    )


def temperature_gap_c(a: TempRange, b: TempRange) -> float:
    """How far apart two ranges are. Zero if they share a temperature."""
    gaps = (
        low - high for low, high in ((a.min_c, b.max_c), (b.min_c, a.max_c)) if low is not None and high is not None
    )
    return round(max([0.0, *gaps]), 2)


def conflicts(a: Cargo, b: Cargo, same_compartment: bool = True) -> list[Violation]:
    """Why two loads cannot be in one compartment or cold room at once, or else why not in one truck."""
    found = [Violation("goods", 1, "pair", text) for text in _broken_rules(a, b, same_compartment)]
    if same_compartment and a.temp.shared_with(b.temp) is None:
        text = Text(
            "%(a)s needs %(a_temp)s and %(b)s needs %(b_temp)s: they share no temperature.",
            a=goods_name(a.goods),
            a_temp=str(a.temp),
            b=goods_name(b.goods),
            b_temp=str(b.temp),
        )
        found.insert(0, Violation("temperature", temperature_gap_c(a.temp, b.temp), "°C", text))
    return found


def _broken_rules(a: Cargo, b: Cargo, same_compartment: bool) -> Iterator[Text]:
    of_a, of_b = profile(a), profile(b)
    clash = of_a.traits & of_b.shuns
    if not same_compartment or of_a.commodity == of_b.commodity:
        clash &= TRUCK_WIDE
    if not clash:
        return
    for first, second, sentence in _RULES:
        if clash & first and of_b.traits & second:
            yield Text(sentence.template, a=goods_name(a.goods), b=goods_name(b.goods))
        elif clash & second and of_b.traits & first:
            yield Text(sentence.template, a=goods_name(b.goods), b=goods_name(a.goods))
