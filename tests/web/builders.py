"""Listings dated from now. By default the cargo fits the truck and the store."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from frostlane.freight.listings import CHINA_ZONE, Cargo, Compartment, Store, TempRange, Truck
from frostlane.freight.places import Gazetteer
from frostlane.web.deals import history
from frostlane.web.listings import services

place = Gazetteer().find


def day(ahead):
    return timezone.now().astimezone(ZoneInfo(CHINA_ZONE)).date() + timedelta(days=ahead)


def at(ahead, hour, minute=0):
    """That hour in China, `ahead` days from today."""
    return datetime.combine(day(ahead), time(hour, minute), ZoneInfo(CHINA_ZONE))


def _with_places(fields):
    named = ("origin", "destination", "location", "heading_to")
    return {name: place(value) if name in named and isinstance(value, str) else value for name, value in fields.items()}


def cargo(**fields):
    usual = {
        "id": "",
        "origin": "郑州",
        "destination": "武汉",
        "goods": "速冻水饺",
        "weight_kg": 8000,
        "volume_l": 22_000,
        "pallets": 8,
        "temp": TempRange(None, -18),
        "pickup_from": at(1, 8),
        "pickup_to": at(1, 11),
        "deliver_by": at(2, 12),
        "price_fen": 380_000,
    }
    return Cargo(**_with_places(usual | fields))


def truck(payload_kg=18_000, volume_l=60_000, pallets=18, temp=None, **fields):
    hold = Compartment(payload_kg=payload_kg, volume_l=volume_l, pallets=pallets, temp=temp or TempRange(-25, 15))
    usual = {
        "id": "",
        "location": "郑州",
        "compartments": (hold,),
        "available_from": at(1, 7),
        "available_to": at(4, 0),
        "price_per_km_fen": 600,
    }
    return Truck(**_with_places(usual | fields))


def store(**fields):
    usual = {
        "id": "",
        "location": "武汉",
        "temp": TempRange(-25, -18),
        "pallets": 200,
        "available_from": day(-1),
        "available_to": day(90),
        "price_per_pallet_day_fen": 350,
    }
    return Store(**_with_places(usual | fields))


def posted(user, listing):
    return services.post(user, user.company, listing)


def past_deals():
    return [row.to_domain() for row in history.changed_since(0) if not row.void]
