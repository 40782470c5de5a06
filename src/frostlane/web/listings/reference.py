"""The operator's places, roads, goods and presets, as the domain needs them."""

from dataclasses import dataclass
from datetime import datetime

from django.db import connection

from frostlane.freight.goods import use_goods
from frostlane.freight.places import Gazetteer
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Rules
from frostlane.web.listings.models import Change, OwnGoods, OwnPlace, Presets, RoadDistance

Stamp = tuple[int, datetime] | None
# Most requests ask this, some more than once, and the ORM would spend ten times as long on it as the database.
_LAST_CHANGE = (
    f"SELECT revision, at FROM {Change._meta.db_table} WHERE kind = 'reference' ORDER BY revision DESC LIMIT 1"
)


@dataclass(frozen=True)
class Reference:
    stamp: Stamp
    rules: Rules
    roads: Roads
    gazetteer: Gazetteer


_current: Reference | None = None


def current() -> Reference:
    """The same object until the operator changes something, in whichever process."""
    global _current
    with connection.cursor() as cursor:
        cursor.execute(_LAST_CHANGE)
        stamp = cursor.fetchone()
    if _current is None or _current.stamp != stamp:
        _current = _read(stamp)
    return _current


def _read(stamp: Stamp) -> Reference:
    use_goods(goods.to_domain() for goods in OwnGoods.objects.order_by("pk"))
    rules = (Presets.objects.first() or Presets()).to_domain()
    real = [
        (road.origin.to_domain(), road.destination.to_domain(), road.distance_m)
        for road in RoadDistance.objects.select_related("origin", "destination")
    ]
    return Reference(stamp, rules, Roads(rules, real), Gazetteer(place.to_domain() for place in OwnPlace.objects.all()))
