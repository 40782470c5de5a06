"""Time the pages and API of deals and dashboards on a synthetic SQLite site with a million deals.

    python -m benchmarks.deal_pages build FOLDER     can be stopped and run again; about 2 GB
    python -m benchmarks.deal_pages time FOLDER

The deals cover one year. One shipper has a tenth of them, and one carrier and one cold store a twentieth each.
"""

import statistics
import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from frostlane.web import launch

DEALS, SHIPPERS, CARRIERS, STORES, CITIES = 1_000_000, 400, 600, 50, 20
REPEATS = 9

# SQL for row number n. The first rows of each table are real ones, made by the services, and the rest are their copies.
BASE = 100
ID = f"(n + {BASE})"
WHEN = f"datetime('now', (-86400 - ({DEALS} - n) * 31) || ' seconds')"
IS_STORAGE = "n % 10 = 3"
SHIPPER = f"(CASE WHEN n % 100 < 10 THEN 1 ELSE 1 + n * 7919 % 1000003 % {SHIPPERS} END)"
ROOM = f"(CASE WHEN n % 20 = 3 THEN 0 ELSE n / 20 % {STORES} END)"
CARRIER = f"({SHIPPERS} + 1 + CASE WHEN n % 20 = 1 THEN 0 ELSE n * 104729 % 1000033 % {CARRIERS} END)"
PARTNER = f"(CASE WHEN {IS_STORAGE} THEN {SHIPPERS + CARRIERS} + 1 + {ROOM} ELSE {CARRIER} END)"
PLACES = {"origin_id": f"1 + n % {CITIES}", "destination_id": f"1 + n / {CITIES} % {CITIES}"}
KIND = f"CASE WHEN {IS_STORAGE} THEN 'store' ELSE 'carrier' END"
PAIR = {
    "cargo_id": ID,
    "truck_id": f"CASE WHEN {IS_STORAGE} THEN NULL ELSE {ID} END",
    "store_id": f"CASE WHEN {IS_STORAGE} THEN 1 + {ROOM} END",
    "kind": KIND,
    "shipper_id": SHIPPER,
    "partner_id": PARTNER,
}
LISTING = {"once": "'copy' || n", "created_at": WHEN, "expires_at": WHEN}
STAY = {"first_day": f"date({WHEN})", "last_day": f"date({WHEN}, '1 day')"}
COPIES = {
    "listings_cargo": {**LISTING, **PLACES, "company_id": SHIPPER, "pickup_from": WHEN, "pickup_to": WHEN},
    "listings_truck": {**LISTING, "company_id": CARRIER, "available_from": WHEN, "available_to": WHEN},
    "deals_offer": {**PAIR, "created_at": WHEN, "expires_at": WHEN},
    "deals_deal": {
        **PAIR,
        **dict.fromkeys(("booked_at", "started_at", "finished_at"), WHEN),
        **{name: f"CASE WHEN {IS_STORAGE} THEN {day} END" for name, day in STAY.items()},
        "offer_id": ID,
        "lane": f"CASE WHEN n % 10 = 0 THEN lane ELSE n % {CITIES**2} END",
        "pallets": "1",
    },
    "deals_event": {"revision": f"n + {BASE * 10}", "deal_id": ID, "offer_id": "NULL", "user_id": "NULL"},
    "deals_rating": {"deal_id": ID, "company_id": PARTNER, "stars": "3 + n % 3", "created_at": WHEN},
    "deals_record": {
        **PLACES,
        "key": f"'deal:' || {ID}",
        "at": f"strftime('%s', {WHEN})",
        "shipper": SHIPPER,
        "partner": PARTNER,
        "kind": KIND,
        "signal": "'booking'",
        "stars": "3 + n % 3",
    },
}


def build() -> None:
    from django.db import connection, transaction

    from frostlane.web.accounts.models import Company
    from frostlane.web.deals import journal
    from frostlane.web.dispatch import training
    from frostlane.web.insights import evaluation, totals

    if not Company.objects.exists():
        with transaction.atomic():
            _first_rows()
            journal.reserve(2 * DEALS)
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -1000000")
        for table, changed in COPIES.items():
            if cursor.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0] < DEALS:
                columns = [name for _, name, *_ in cursor.execute(f"PRAGMA table_info({table})").fetchall()]
                values = ", ".join(({"id": ID} | changed).get(name, f'first."{name}"') for name in columns)
                cursor.execute(
                    f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {DEALS}) "
                    f"INSERT INTO {table} SELECT {values} FROM (SELECT * FROM {table} LIMIT 1) first CROSS JOIN numbers"
                )
                print(table, flush=True)
    while totals.is_catching_up():
        totals.refresh()
    training.retrain_if_due()
    print("trained", flush=True)
    evaluation.refresh()


def _first_rows() -> None:
    """The companies and rooms, a deal that is over, and then what the timed pages show: deal 2 and offer 2."""
    from django.utils import timezone

    from frostlane.freight.listings import Cargo, Compartment, Store, TempRange, Truck
    from frostlane.freight.places import Gazetteer
    from frostlane.web.accounts.models import Company, User
    from frostlane.web.deals import booking, offers, progress, ratings
    from frostlane.web.listings import services
    from frostlane.web.listings.models import Location

    now, cold, cities = timezone.now(), TempRange(-25, -18), Gazetteer().cities()[:CITIES]
    Location.objects.of_many(cities)
    roles = ["ships"] * SHIPPERS + ["carries"] * CARRIERS + ["stores"] * STORES
    companies = Company.objects.bulk_create(
        Company(name=f"Company {n}", verified=True, **{role: True}) for n, role in enumerate(roles, 1)
    )
    firsts = {"shipper": 0, "carrier": SHIPPERS, "store": SHIPPERS + CARRIERS}
    shipper, carrier, _keeper = (User.objects.create_user(name, company=companies[n]) for name, n in firsts.items())
    operator = User.objects.create_superuser("operator", is_dispatcher=True)
    year, later = timedelta(days=365), now + timedelta(days=30)
    days = {"available_from": (now - year).date(), "available_to": (now + year).date()}
    for company in companies[-STORES:]:
        services.post(operator, company, Store(id="", location=cities[1], temp=cold, pallets=2000, **days))
    lane = {"origin": cities[0], "destination": cities[1], "pickup_from": now, "pickup_to": later}
    load = Cargo(id="", goods="速冻水饺", weight_kg=6000, temp=cold, price_fen=200_000, **lane)
    holds = (Compartment(payload_kg=18_000, temp=cold),)
    lorry = Truck(id="", location=cities[0], compartments=holds, available_from=now, available_to=later)
    trucks = [services.post(carrier, carrier.company, lorry) for _ in range(40)]
    loads = [services.post(shipper, shipper.company, replace(load, weight_kg=6000 + n)) for n in range(40)]
    done = offers.accept(carrier, offers.make(shipper, loads[0], trucks[0], 180_000))
    ratings.rate(shipper, progress.finish(carrier, progress.start(carrier, done, -20), -20), 5, "On time.")
    for cargo, truck in zip(loads[1:20], trucks[1:20], strict=True):
        booking.book_now(carrier, cargo, truck)
    for cargo, truck in zip(loads[20:39], trucks[20:39], strict=True):
        offers.make(shipper, cargo, truck, 180_000)


PAGES = {
    "shipper": [
        "/deals/", "/deals/?show=deals", "/deals/?show=deals&before=5000", "/deals/?show=offers", "/deals/2/receipt/",
        "/deals/?show=deals&q=absent", "/deals/500000/",
        "/deals/new/40/trucks/40/", "/cargo/40/", "/trucks/40/", f"/companies/{SHIPPERS + 1}/",
        "/dashboard/?step=month", "/partners/", "/api/v1/deals", "/api/v1/deals?under_way=true",
        "/api/v1/cargo/40/price-hint", f"/api/v1/companies/{SHIPPERS + 1}/ratings",
    ],
    "carrier": ["/deals/", "/deals/2/", "/deals/offers/2/", "/cargo/40/", "/trucks/2/breakdown/", "/dashboard/"],
    "store": ["/deals/", "/stores/1/", "/dashboard/?step=week"],
    "operator": [
        "/deals/", "/deals/?show=deals", "/dashboard/?step=month", "/recommender/", "/api/v1/deals",
        "/api/v1/dashboard?step=month", "/admin/deals/deal/", "/admin/deals/event/", "/admin/deals/rating/",
        "/deals/?show=deals&q=absent",
    ],
}  # fmt: skip


def time_pages() -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from frostlane.web.accounts.models import ApiToken, User

    print("| User | Path | Median ms | Queries |\n|---|---|---:|---:|")
    for name, paths in PAGES.items():
        user = User.objects.get(username=name)
        client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {ApiToken.objects.issue(user, name)}"})
        client.force_login(user)
        for path in paths:
            assert client.get(path).status_code == 200, path
            with CaptureQueriesContext(connection) as queries:
                client.get(path)
            count, seconds = len(queries), []
            for _ in range(REPEATS):
                started = time.perf_counter()
                client.get(path)
                seconds.append(time.perf_counter() - started)
            print(f"| {name} | `{path}` | {statistics.median(seconds) * 1000:.0f} | {count} |", flush=True)


if __name__ == "__main__":
    launch.configure(Path(sys.argv[2]))
    launch.migrate()
    {"build": build, "time": time_pages}[sys.argv[1]]()
