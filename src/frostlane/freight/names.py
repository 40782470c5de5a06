"""What places, goods and trucks are called. In a sentence, each reader gets them in their own language."""

import re
import unicodedata

from frostlane.freight.goods import identify
from frostlane.freight.listings import Place
from frostlane.freight.places import english_name
from frostlane.text import Text


def _either(english: str, chinese: str) -> Text | str:
    # `.0s` prints nothing, and the Chinese catalogue has it on the other slot.
    return english if english == chinese else Text("%(english)s%(chinese).0s", english=english, chinese=chinese)


def place_name(place: Place) -> Text | str:
    return _either(english_name(place) if place.code else place.name, place.name)


def goods_name(typed: str) -> Text | str:
    """As the shipper typed it, with its meaning added for a reader of the other language."""
    goods = identify(typed)
    if goods is None:
        return typed
    if typed.isascii():
        return _either(typed, f"{typed}（{goods.chinese_name}）")
    return _either(f"{typed} ({goods.name})", typed)


def plain_plate(plate: str) -> str:
    """豫A·12345, 豫a 12345 and 豫Ａ12345 are one truck."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", plate)).upper()


def identifying_plate(plate: str) -> str:
    """The plain plate, or "" if it has no digit: 待定 and "TBD" are typed for a plate not known yet."""
    plain = plain_plate(plate)
    return plain if any(map(str.isdigit, plain)) else ""
