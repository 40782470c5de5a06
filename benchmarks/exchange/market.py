"""A seeded synthetic market: real counties, a few busy regions and a long tail, dated from now."""

import itertools
import random
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from frostlane.freight.bodies import BODIES
from frostlane.freight.divisions import divisions, full_name
from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo, Compartment, Place, Stop, Store, TempRange, Truck

SHIPPERS, CARRIERS, KEEPERS = 3000, 6000, 500
GOODS = ["冻肉", "速冻水饺", "冻鱼", "冻禽", "苹果", "黄瓜", "香蕉", "鲜奶", "生菜", "葡萄", "冷鲜肉", "土豆"]
HOLDS = [TempRange(-25, 15), TempRange(-25, 15), TempRange(-25, 0), TempRange(0, 15)]


class Market:
    """Companies are numbered from 1: shippers, then carriers, then cold stores."""

    def __init__(self, now: datetime, seed: int = 0) -> None:
        self.now = now.replace(second=0, microsecond=0)
        self.random = random.Random(seed)
        counties = (one for one in divisions().values() if one.has_position and one.level > 1 and one.lon > 102)
        self.places = [Place(full_name(one), one.lat, one.lon, code=one.code) for one in counties]
        random.Random(0).shuffle(self.places)
        self.weights = 1 / (np.arange(len(self.places)) + 10)
        self._cumulative = list(itertools.accumulate(self.weights))

    def place(self) -> Place:
        return self.random.choices(self.places, cum_weights=self._cumulative)[0]

    def cargo(self, number: int, origin: Place | None = None, start: datetime | None = None) -> Cargo:
        pick = self.random
        goods, weight_kg = pick.choice(GOODS), pick.randrange(500, 4000 if origin else 25_000, 100)
        start = start or self._hours(pick.uniform(6, 100))
        stay_from = (start + timedelta(days=3)).date() if pick.random() < 0.1 and not origin else None
        return Cargo(
            id=str(number),
            company=str(1 + pick.randrange(SHIPPERS)),
            origin=origin or self.place(),
            destination=self.place(),
            goods=goods,
            weight_kg=weight_kg,
            volume_l=weight_kg * 3,
            pallets=1 + weight_kg // 1000,
            temp=TempRange(-25, 15) if origin else identify(goods).temp,
            pickup_from=start,
            pickup_to=start + timedelta(hours=pick.randint(2, 12)),
            deliver_by=start + timedelta(hours=100 if origin else pick.randint(40, 100)),
            price_fen=None if pick.random() < 0.15 else 100 * round((1000 + weight_kg * 0.45) * pick.uniform(0.6, 1.6)),
            store_from=stay_from,
            store_to=stay_from and stay_from + timedelta(days=pick.randint(2, 30)),
        )

    def truck(self, number: int, booked_number: int) -> Truck:
        """One in seven already has a load, which is given `booked_number`."""
        pick, location, start = self.random, self.place(), self._hours(self.random.uniform(0, 90))
        body = pick.choice(BODIES)
        load = self.cargo(booked_number, location, start) if body.payload_kg > 4000 and pick.random() < 0.17 else None
        hold = Compartment(
            payload_kg=body.max_payload_kg, volume_l=body.volume_l, pallets=body.pallets, temp=pick.choice(HOLDS)
        )
        return Truck(
            id=str(number),
            company=str(1 + SHIPPERS + pick.randrange(CARRIERS)),
            location=location,
            heading_to=self.place() if pick.random() < 0.5 else None,
            compartments=(hold,),
            available_from=start,
            available_to=start + timedelta(hours=pick.randint(100 if load else 48, 170)),
            drivers=pick.choice([1, 1, 2]),
            price_per_km_fen=None if pick.random() < 0.2 else round(body.price_per_km_fen * pick.uniform(0.8, 1.2)),
            length_cm=body.length_cm,
            plate=f"豫A{number:06d}",
            stops=(Stop(load, "pickup"), Stop(load, "delivery")) if load else (),
        )

    def store(self, number: int) -> Store:
        return Store(
            id=str(number),
            company=str(1 + SHIPPERS + CARRIERS + self.random.randrange(KEEPERS)),
            location=self.place(),
            temp=self.random.choice(HOLDS),
            pallets=self.random.randrange(20, 2000),
            available_from=self.now.date(),
            available_to=self.now.date() + timedelta(days=90),
            price_per_pallet_day_fen=self.random.randrange(250, 500),
        )

    def listings(self, size: int) -> tuple[list[Cargo], list[Truck], list[Store]]:
        return (
            [self.cargo(1 + number) for number in range(size)],
            [self.truck(1 + number, 1 + size + number) for number in range(size)],
            [self.store(1 + number) for number in range(size // 50)],
        )

    def deals(self, count: int) -> pl.DataFrame:
        """A year of bookings. Each shipper has its usual lanes and carriers. Places are positions in `places`."""
        rng = np.random.default_rng(0)
        shipper = (SHIPPERS * rng.random(count) ** 2).astype(int)
        habit = np.minimum(rng.geometric(0.08, count), 60) - 1
        usual = rng.choice(len(self.places), (2, SHIPPERS, 60), p=self.weights / self.weights.sum())
        partner = 1 + SHIPPERS + (CARRIERS * rng.random((SHIPPERS, 60)) ** 2).astype(int)[shipper, habit]
        stars = np.clip(np.round(3.2 + partner % 7 / 4 + rng.normal(0, 0.7, count)), 1, 5)
        return pl.DataFrame(
            {
                "at": np.sort(int(self.now.timestamp()) - rng.integers(3600, 365 * 86_400, count)),
                "shipper": (1 + shipper).astype(str),
                "partner": partner.astype(str),
                "origin": usual[0, shipper, habit % 4],
                "destination": usual[1, shipper, habit % 15],
                "stars": pl.Series(np.where(rng.random(count) < 0.4, stars, np.nan)).fill_nan(None),
            }
        )

    def _hours(self, count: float) -> datetime:
        return self.now + timedelta(minutes=round(60 * count))
