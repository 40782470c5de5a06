"""Synthetic cold-chain markets. They show speed and validity, and nothing about real prices or demand."""

import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from frostlane.freight.bodies import BODIES
from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo, Compartment, Place, TempRange, Truck
from frostlane.freight.roads import great_circle_m
from frostlane.planning import Problem

NOW = datetime(2027, 1, 4, 9, tzinfo=ZoneInfo("Asia/Shanghai"))
CITIES = {
    "郑州": (34.75, 113.62), "武汉": (30.59, 114.30), "长沙": (28.23, 112.94), "济南": (36.65, 117.12),
    "潍坊": (36.71, 119.16), "南京": (32.06, 118.80), "上海": (31.23, 121.47), "杭州": (30.27, 120.15),
    "合肥": (31.82, 117.23), "徐州": (34.26, 117.18), "南昌": (28.68, 115.86), "石家庄": (38.04, 114.51),
}  # fmt: skip
GOODS = (
    *("冻猪肉", "冻牛肉", "冻虾", "速冻水饺", "冰淇淋", "冷鲜肉", "酸奶", "鸡蛋", "苹果", "生菜", "大白菜", "葡萄"),
    *("黄瓜", "香蕉", "西红柿", "冰鲜鱼", "疫苗"),
)


def _place(rng: random.Random, cities: int) -> Place:
    name, (lat, lon) = rng.choice(list(CITIES.items())[:cities])
    return Place(name, lat + rng.uniform(-0.3, 0.3), lon + rng.uniform(-0.3, 0.3))


def _cargo(number: int, rng: random.Random, cities: int, priced: float) -> Cargo:
    origin, destination, goods = _place(rng, cities), _place(rng, cities), rng.choice(GOODS)
    km, pallets = great_circle_m(origin, destination) / 1000, rng.choice([1, 1, 2, 2, 3, 4, 5, 6, 8, 12])
    pickup_from = NOW + timedelta(hours=rng.randrange(4, 52))
    pickup_to = pickup_from + timedelta(hours=rng.choice([2, 4, 6, 12]))
    price_fen = round((30_000 + km * (150 + 60 * pallets)) * rng.uniform(0.7, 1.3), -2)
    return Cargo(
        id=f"C{number}",
        origin=origin,
        destination=destination,
        goods=goods,
        weight_kg=pallets * rng.randrange(400, 1000, 50),
        volume_l=pallets * rng.randrange(1800, 3200, 100),
        pallets=pallets,
        temp=identify(goods).temp,
        pickup_from=pickup_from,
        pickup_to=pickup_to,
        deliver_by=pickup_to + timedelta(hours=round(km / 30) + rng.choice([4, 8, 24])),
        price_fen=int(price_fen) if rng.random() < priced else None,
        whole_truck=rng.random() < 0.03,
        halal=goods == "冻牛肉" and rng.random() < 0.5,
        sealed=rng.random() < 0.5,
    )


def _truck(number: int, rng: random.Random, cities: int) -> Truck:
    body, parts = rng.choice(BODIES), rng.choice([1, 1, 1, 2])
    temp = TempRange(rng.choice([-25, -25, -20, -5]), 15)
    compartment = Compartment(
        payload_kg=body.max_payload_kg // parts,
        volume_l=body.volume_l // parts,
        pallets=body.pallets // parts,
        temp=temp,
    )
    available_from = NOW + timedelta(hours=rng.randrange(0, 30))
    return Truck(
        id=f"T{number}",
        location=_place(rng, cities),
        must_return=rng.random() < 0.2,
        compartments=(compartment,) * parts,
        available_from=available_from,
        available_to=available_from + timedelta(hours=rng.choice([48, 72, 96])),
        drivers=rng.choice([1, 1, 2]),
        length_cm=body.length_cm,
    )


def market(loads: int, trucks: int, seed: int = 0, cities: int = len(CITIES), priced: float = 0.8) -> Problem:
    """Every address is different, within 40 km of one of the cities. `priced` is the share of loads with a price."""
    rng = random.Random(seed)
    return Problem(
        cargo=tuple(_cargo(number, rng, cities, priced) for number in range(loads)),
        trucks=tuple(_truck(number, rng, cities) for number in range(trucks)),
        now=NOW,
    )
