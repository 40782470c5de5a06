from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from frostlane.freight.listings import PastDeal, Place

NOW = datetime(2027, 1, 4, 9, tzinfo=ZoneInfo("Asia/Shanghai"))
SHOUGUANG, QINGZHOU = Place("寿光", 36.86, 118.79), Place("青州", 36.68, 118.48)
SHANGHAI, CHENGDU = Place("上海", 31.23, 121.47), Place("成都", 30.57, 104.07)
KUNMING, WUHAN = Place("昆明", 24.88, 102.83), Place("武汉", 30.59, 114.31)
PLACES = [SHOUGUANG, QINGZHOU, SHANGHAI, CHENGDU, KUNMING, WUHAN]
HERE, ELSEWHERE = (SHOUGUANG, SHANGHAI), (KUNMING, CHENGDU)


def deal(shipper, partner, lane=HERE, days_ago=1, **more):
    origin, destination = lane
    booked_at = NOW - timedelta(days=days_ago)
    return PastDeal(
        booked_at=booked_at, shipper=shipper, partner=partner, origin=origin, destination=destination, **more
    )


def market(count, seed=0, loyal=False, days=60):
    """Synthetic bookings, oldest first. Each shipper keeps to a carrier if `loyal`; otherwise each lane does."""
    random = np.random.default_rng(seed)
    deals = []
    for days_ago in np.sort(random.uniform(1, days, count))[::-1]:
        shipper, (origin, destination) = random.integers(12), random.choice(len(PLACES), 2, replace=False)
        usual = shipper if loyal else origin * len(PLACES) + destination
        carrier = usual if random.random() < 0.8 else random.integers(36)
        deals.append(deal(f"s{shipper}", f"c{carrier}", (PLACES[origin], PLACES[destination]), days_ago))
    return deals


def for_shipper(model, shipper, partners, lane=HERE, **more):
    scores = model.score_partners(shipper, *lane, model.indexes(partners), now=NOW, **more)
    return dict(zip(partners, scores.preference, strict=True))


def for_partner(model, partner, loads, **more):
    shippers = model.indexes(shipper for shipper, _ in loads)
    lanes = [(origin.lat, origin.lon, destination.lat, destination.lon) for _, (origin, destination) in loads]
    return list(model.score_loads(partner, shippers, lanes, now=NOW, **more).preference)
