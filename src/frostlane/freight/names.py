"""Places and goods as values for a sentence, so that each reader gets them in their own language."""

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
