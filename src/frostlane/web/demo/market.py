"""A made-up market on real lanes. It shows the product working, and proves nothing about its recommendations."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from frostlane.freight.bodies import BODIES, Body, body_for_payload
from frostlane.freight.goods import identify
from frostlane.freight.listings import CHINA_ZONE, Cargo, Compartment, Place, Store, TempRange, Truck
from frostlane.freight.places import Gazetteer
from frostlane.freight.roads import Roads

FROZEN, CHILLED, COOL = TempRange(-25, -18), TempRange(0, 8), TempRange(8, 16)


@dataclass(frozen=True)
class Firm:
    name: str
    base: str
    cities: tuple[str, ...] = ()
    """Where a shipper sells, or where a carrier likes to drive."""
    goods: tuple[str, ...] = ()
    temp: TempRange = FROZEN
    """Of a cold store."""
    quality: float = 4.3
    """The stars that it tends to earn."""


def _firm(
    name: str, base: str, cities: str = "", goods: str = "", temp: TempRange = FROZEN, quality: float = 4.3
) -> Firm:
    return Firm(f"{name} (示例 sample)", base, tuple(cities.split()), tuple(goods.split()), temp, quality)


# The first of each kind is the one that the visitor signs in as.
SHIPPERS = (
    _firm("中原速冻", "郑州", "武汉 长沙 上海 北京", "速冻水饺 冻肉 冰淇淋"),
    _firm("寿光菜园", "寿光", "上海 北京 武汉", "黄瓜 西红柿 青椒 茄子"),
    _firm("豫南肉品", "漯河", "武汉 长沙 广州 上海", "冻肉 冷鲜肉"),
    _firm("洛川果业", "洛川", "郑州 武汉 广州 成都", "苹果 梨"),
    _firm("邕江果品", "南宁", "长沙 武汉 郑州", "香蕉 沃柑 火龙果"),
    _firm("湛江水产", "湛江", "广州 长沙 武汉", "冻虾 冻鱼"),
    _firm("滇中花菜", "昆明", "成都 广州 长沙", "鲜切花 生菜 西兰花"),
    _firm("胶东海产", "青岛", "北京 郑州 上海", "冻鱼 冻虾"),
    _firm("草原乳业", "呼和浩特", "北京 郑州", "酸奶 奶酪 冰淇淋"),
    _firm("江城食品", "武汉", "郑州 长沙 上海", "冷藏预制菜 冻禽 鸡蛋"),
    _firm("南沙进口", "广州", "长沙 武汉 郑州", "车厘子 冻肉 榴莲"),
    _firm("湘江冷食", "长沙", "郑州 武汉 广州", "冻肉 速冻水饺"),
    _firm("浦江医药", "上海", "武汉 郑州 北京", "胰岛素 疫苗"),
)
CARRIERS = (
    _firm("黄河冷运", "郑州", "武汉 长沙 广州 漯河", quality=4.7),
    _firm("嵩山冷链", "郑州", "上海 北京 武汉 洛川", quality=4.1),
    _firm("沙澧运输", "漯河", "郑州 武汉 长沙 广州", quality=4.4),
    _firm("汴梁冷运", "开封", "郑州 武汉 北京 上海", quality=3.4),
    _firm("鸢都冷运", "潍坊", "寿光 上海 北京 青岛", quality=4.6),
    _firm("崂山冷链", "青岛", "寿光 北京 郑州 上海", quality=3.9),
    _firm("楚天冷运", "武汉", "郑州 长沙 上海 广州", quality=4.5),
    _firm("岳麓冷链", "长沙", "武汉 郑州 广州 南宁", quality=4.0),
    _firm("珠江冷运", "广州", "湛江 长沙 武汉 昆明", quality=4.6),
    _firm("八桂冷链", "南宁", "湛江 长沙 武汉 昆明", quality=3.7),
    _firm("秦岭冷运", "西安", "洛川 郑州 成都 武汉", quality=4.3),
    _firm("彩云冷链", "昆明", "成都 广州 长沙 南宁", quality=4.2),
    _firm("燕山冷运", "北京", "呼和浩特 郑州 寿光 上海", quality=4.4),
    _firm("申城冷链", "上海", "武汉 郑州 北京 寿光", quality=4.8),
)
STORES = (
    _firm("汉口冷库", "武汉", quality=4.6),
    _firm("东西湖冷库", "武汉东西湖区", quality=3.8),
    _firm("江夏保鲜库", "武汉江夏区", temp=CHILLED),
    _firm("雨花冷库", "长沙雨花区", quality=4.4),
    _firm("星沙果蔬库", "长沙县", temp=COOL, quality=4.0),
    _firm("中牟冷库", "中牟", quality=4.5),
    _firm("惠济保鲜库", "郑州惠济区", temp=CHILLED, quality=4.1),
    _firm("嘉定冷库", "上海嘉定区", quality=4.7),
    _firm("青浦果蔬库", "上海青浦区", temp=COOL),
    _firm("大兴冷库", "北京大兴区", quality=4.2),
    _firm("黄埔冷库", "广州黄埔区"),
)


def _at(day: date, hour: int) -> datetime:
    return datetime.combine(day, time(hour), ZoneInfo(CHINA_ZONE))


class Market:
    """Draws listings. The same seed gives the same ones."""

    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.find = Gazetteer().find
        self.roads = Roads()

    def cargo(self, firm: Firm, day: date, city: str | None = None, goods: str | None = None) -> Cargo:
        chance = self.chance
        origin, destination = self.find(firm.base), self.find(city or chance.choice(firm.cities))
        goods = goods or chance.choice(firm.goods)
        known = identify(goods)
        assert known and known.temp, goods
        tonnes = chance.choice((1, 2) if "medicine" in known.categories else (2, 3, 4, 5, 6, 8, 10, 12))
        distance_km = self.roads.distance_m(origin, destination) / 1000
        start = _at(day, chance.choice((7, 8, 9, 13, 14)))
        due = start + timedelta(hours=round(distance_km / 32) + 20)
        stored = chance.random() < 0.3
        return Cargo(
            id="",
            origin=origin,
            destination=destination,
            goods=goods,
            weight_kg=tonnes * 1000,
            volume_l=tonnes * chance.choice((2500, 3000, 3500)),
            pallets=tonnes + chance.choice((0, 1)),
            temp=known.temp,
            pickup_from=start,
            pickup_to=start + timedelta(hours=chance.choice((4, 6, 8))),
            deliver_by=due,
            price_fen=round(distance_km * (1.7 + 0.5 * tonnes) * chance.uniform(0.92, 1.1) / 50) * 5000,
            sealed=known.frozen,
            store_from=due.date() if stored else None,
            store_to=due.date() + timedelta(days=chance.randint(3, 20)) if stored else None,
        )

    def truck(self, firm: Firm, day: date, location: Place, body: Body | None = None) -> Truck:
        chance = self.chance
        body = body or chance.choice([one for one in BODIES if 600 < one.length_cm < 1400])
        hold = Compartment(
            payload_kg=body.max_payload_kg, volume_l=body.volume_l, pallets=body.pallets, temp=TempRange(-30, 18)
        )
        base, start = self.find(firm.base), _at(day, chance.choice((5, 6, 7)))
        return Truck(
            id="",
            location=location,
            heading_to=base if location != base else self.find(chance.choice(firm.cities)),
            compartments=(hold,),
            available_from=start,
            available_to=start + timedelta(days=5),
            drivers=chance.choice((1, 1, 2)),
            price_per_km_fen=round(body.price_per_km_fen * chance.uniform(0.9, 1.1) / 10) * 10,
            length_cm=body.length_cm,
        )

    def store(self, firm: Firm, day: date) -> Store:
        return Store(
            id="",
            location=self.find(firm.base),
            temp=firm.temp,
            pallets=self.chance.choice((120, 200, 350, 500)),
            available_from=day,
            available_to=day + timedelta(days=90),
            price_per_pallet_day_fen=self.chance.randrange(280, 440, 10),
            handling_per_pallet_fen=self.chance.choice((2000, 2500, 3000)),
        )

    def carrier_for(self, shipper: Firm, cargo: Cargo) -> Firm:
        """Mostly one that knows both ends of the lane and has earned its stars, which gives CF something to learn."""

        def appeal(firm: Firm) -> float:
            known = {self.find(city) for city in (firm.base, *firm.cities)}
            habit = random.Random(shipper.name + firm.name).uniform(0.3, 3)
            return habit * (firm.quality - 3) * (0.01, 0.15, 3)[(cargo.origin in known) + (cargo.destination in known)]

        return self.chance.choices(CARRIERS, [appeal(firm) for firm in CARRIERS])[0]

    def store_for(self, cargo: Cargo) -> Firm | None:
        near = [firm for firm in STORES if self.roads.distance_m(self.find(firm.base), cargo.destination) < 50_000]
        fitting = [firm for firm in near if firm.temp.shared_with(cargo.temp)]
        return self.chance.choices(fitting, [firm.quality - 3 for firm in fitting])[0] if fitting else None

    def truck_for(self, firm: Firm, cargo: Cargo) -> Truck:
        """A truck that stood near a past cargo."""
        cities = sorted(map(self.find, (firm.base, *firm.cities)), key=lambda c: self.roads.distance_m(c, cargo.origin))
        body = body_for_payload(max(cargo.weight_kg, 8000))
        close = [city for city in cities if self.roads.distance_m(city, cargo.origin) < 400_000]
        location = self.chance.choice([cities[0], *close])
        return self.truck(firm, cargo.pickup_from.date() - timedelta(days=1), location, body)

    def stars(self, firm: Firm) -> int:
        return min(5, max(1, round(self.chance.gauss(firm.quality, 0.6))))

    def board(self, today: date) -> Iterator[tuple[Firm, Cargo | Truck]]:
        """The cargo and trucks of the next two days."""
        for day in (today + timedelta(days=1), today + timedelta(days=2)):
            for firm in SHIPPERS:
                for city in self.chance.sample(firm.cities, 2):
                    yield firm, self.cargo(firm, day, city)
            for firm in CARRIERS:
                yield firm, self.truck(firm, day, self.find(firm.base))
                away = self.truck(firm, day, self.find(self.chance.choice(firm.cities)))
                yield firm, _with_two_zones(away) if self.chance.random() < 0.3 else away


def _with_two_zones(truck: Truck) -> Truck:
    (hold,) = truck.compartments
    halves = {name: getattr(hold, name) // 2 for name in ("payload_kg", "volume_l", "pallets")}
    return replace(truck, compartments=(replace(hold, **halves), replace(hold, **halves, temp=TempRange(0, 18))))
