"""How fast the preference model trains and answers: `python -m benchmarks.preference [DEALS]`.

The deals are synthetic, so this measures speed only. `frostlane replay` measures quality.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from frostlane.freight.listings import PastDeal
from frostlane.freight.places import Gazetteer
from frostlane.matching.preference import Preference

NOW = datetime(2027, 1, 4, tzinfo=UTC)
CITIES = Gazetteer().cities()
POINTS = np.array([(city.lat, city.lon) for city in CITIES])


def synthetic_deals(count: int) -> pl.DataFrame:
    """Two years of bookings among count/50 shippers and as many carriers, a few of them busy. A third are rated."""
    random = np.random.default_rng(0)
    companies = max(count // 50, 20)

    def skewed(size: int) -> np.ndarray:
        return (size * random.random(count) ** 2).astype(np.int64)

    shippers = skewed(companies)
    origins, destinations = POINTS[shippers % len(POINTS)], POINTS[skewed(len(POINTS))]
    carriers = np.where(
        random.random(count) < 0.7, (shippers + skewed(20) * len(POINTS)) % companies, skewed(companies)
    )
    return pl.DataFrame(
        {
            "booked_at": np.datetime64("2027-01-04", "us") - random.integers(730 * 86_400, size=count) * 10**6,
            "shipper": "s" + pl.Series(shippers).cast(pl.String),
            "partner": "c" + pl.Series(carriers).cast(pl.String),
            "origin_lat": origins[:, 0],
            "origin_lon": origins[:, 1],
            "destination_lat": destinations[:, 0],
            "destination_lon": destinations[:, 1],
            "stars": np.where(random.random(count) < 1 / 3, random.integers(3, 6, count), np.nan),
        }
    )


def report(name: str, work: Callable[[int], object], times: int = 1) -> None:
    taken = []
    for turn in range(times):
        start = time.perf_counter()
        work(turn)
        taken.append(1000 * (time.perf_counter() - start))
    print(f"{name:32} median {np.median(taken):9.3f} ms   p95 {np.percentile(taken, 95):9.3f} ms")


def report_queries(model: Preference, deals: pl.DataFrame, candidates: int) -> None:
    some = deals.sample(candidates, with_replacement=True, seed=0)
    shippers, carriers = model.indexes(some["shipper"]), model.indexes(some["partner"])
    lanes = some.select("^.*_l(at|on)$").to_numpy()
    askers = deals.select("shipper", "partner").sample(300, with_replacement=True, seed=1).rows()
    report(
        f"{candidates} carriers for a cargo",
        lambda n: model.score_partners(askers[n][0], CITIES[n], CITIES[-n], carriers, now=NOW),
        len(askers),
    )
    report(
        f"{candidates} loads for a carrier", lambda n: model.score_loads(askers[n][1], shippers, lanes, now=NOW), 300
    )


def main(count: int) -> None:
    Preference.fit(synthetic_deals(1000))
    deals = synthetic_deals(count)
    models: list[Preference] = []
    report(f"fit {count:,} deals", lambda _: models.append(Preference.fit(deals)))
    model = models[0]
    with tempfile.TemporaryDirectory() as folder:
        report("save", lambda _: model.save(Path(folder, "model")))
        report("load", lambda _: Preference.load(Path(folder, "model")))
    for candidates in (100, 1000):
        report_queries(model, deals, candidates)
    page = model.indexes(deals["partner"].head(20))
    report("reasons for 20 carriers", lambda n: model.explain_partners(f"s{n}", CITIES[n], CITIES[-n], page), 300)
    report("companies like yours", lambda n: model.companies_like_yours(f"s{n}"), 50)
    report("add a deal", lambda n: model.add(PastDeal(booked_at=NOW, shipper="s0", partner=f"c{n}")), 300)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
