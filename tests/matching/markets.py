"""Listings for tests: single ones with ordinary defaults, and seeded random markets."""

import random
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo, Compartment, Store, TempRange, Truck
from frostlane.freight.places import Gazetteer
from frostlane.freight.route import Insertion, insert
from frostlane.freight.storage import quote

NOW = datetime(2027, 1, 4, 9, tzinfo=ZoneInfo("Asia/Shanghai"))
FROZEN = TempRange(-25, -18)
CITIES = ["郑州", "新郑", "开封", "许昌", "洛阳", "武汉", "孝感", "鄂州", "长沙", "合肥", "济南", "西安"]
place = Gazetteer().find


def hours(count):
    return NOW + timedelta(hours=count)


def day(count):
    return NOW.date() + timedelta(days=count)


def cargo(id="C", origin="郑州", destination="武汉", **fields):
    usual = {"goods": "冻鱼", "weight_kg": 8000, "temp": FROZEN, "pickup_from": hours(23), "pickup_to": hours(27)}
    return Cargo(id=id, origin=place(origin), destination=place(destination), **usual | fields)


def truck(id="T", location="郑州", heading_to=None, payload_kg=15000, temp=None, **fields):
    usual = {
        "compartments": (Compartment(payload_kg=payload_kg, temp=temp or TempRange(-25, 15)),),
        "available_from": hours(12),
        "available_to": hours(120),
    }
    return Truck(id=id, location=place(location), heading_to=heading_to and place(heading_to), **usual | fields)


def store(id="S", location="武汉", **fields):
    usual = {"temp": FROZEN, "pallets": 100, "available_from": day(0), "available_to": day(60)}
    return Store(id=id, location=place(location), **usual | fields)


def booked(provider, load, roads):
    """The truck or store with the load in it, or as it was if that does not fit."""
    if isinstance(provider, Store):
        offer = quote(load, provider, roads, NOW)
        return replace(provider, stays=(*provider.stays, offer.stay)) if offer.fits else provider
    verdict = insert(load, provider, roads, NOW)
    return replace(provider, stops=verdict.stops) if isinstance(verdict, Insertion) else provider


def random_cargo(rng, id):
    goods, start, first = rng.choice(["冻鱼", "冻肉", "冻鱼", "苹果", "生菜"]), rng.uniform(0, 48), rng.randrange(1, 6)
    return cargo(
        id,
        *rng.sample(CITIES, 2),
        company=f"shipper{rng.randrange(5)}",
        goods=goods,
        temp=identify(goods).temp,
        weight_kg=rng.randrange(1000, 14000),
        volume_l=rng.choice([None, 20_000, 45_000]),
        pallets=rng.choice([None, 4, 12]),
        pickup_from=hours(start),
        pickup_to=hours(start + rng.uniform(0, 12)),
        deliver_by=rng.choice([None, hours(start + 25), hours(start + 40)]),
        price_fen=rng.choice([None, rng.randrange(100_000, 900_000)]),
        store_from=day(first),
        store_to=day(first + rng.randrange(9)),
    )


def random_truck(rng, id, roads):
    temps = [TempRange(-25, 15), TempRange(-25, -5), TempRange(0, None)]
    holds = tuple(
        Compartment(
            payload_kg=rng.choice([6000, 15000]),
            volume_l=rng.choice([None, 40_000]),
            pallets=rng.choice([None, 10, 16]),
            temp=rng.choice(temps),
        )
        for _ in range(rng.choice([1, 1, 2]))
    )
    start = rng.uniform(-5, 40)
    one = truck(
        id,
        rng.choice(CITIES),
        rng.choice([None, *CITIES[4:9]]),
        company=f"carrier{rng.randrange(30)}",
        compartments=holds,
        available_from=hours(start),
        available_to=hours(start + rng.uniform(20, 120)),
        drivers=rng.choice([1, 1, 2]),
        must_return=rng.random() < 0.15,
        price_per_km_fen=rng.choice([None, 400, 700]),
    )
    for number in range(rng.choice([0, 0, 3])):
        one = booked(one, random_cargo(rng, f"{id}-{number}"), roads)
    return one


def random_store(rng, id, roads):
    one = store(
        id,
        rng.choice(CITIES),
        company=f"keeper{rng.randrange(10)}",
        temp=rng.choice([FROZEN, TempRange(0, 4)]),
        pallets=rng.choice([10, 25]),
        available_from=day(rng.randrange(3)),
        available_to=day(rng.choice([8, 60])),
        price_per_pallet_day_fen=rng.choice([None, 280, 400]),
    )
    for number in range(3):
        one = booked(one, replace(random_cargo(rng, f"{id}-{number}"), destination=one.location), roads)
    return one


def random_market(seed, size, roads):
    rng = random.Random(seed)
    return (
        [random_cargo(rng, f"C{n}") for n in range(size)],
        [random_truck(rng, f"T{n}", roads) for n in range(size)],
        [random_store(rng, f"S{n}", roads) for n in range(size // 4)],
    )
