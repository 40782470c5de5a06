"""Writing the synthetic market straight into a site's database."""

from datetime import UTC, datetime

from django.core.management.color import no_style
from django.db import connection, transaction

from benchmarks.exchange.market import CARRIERS, KEEPERS, SHIPPERS, Market
from frostlane.web.accounts.models import Company, User
from frostlane.web.deals import journal
from frostlane.web.deals.models import Record
from frostlane.web.dispatch import training
from frostlane.web.insights import evaluation
from frostlane.web.listings import changes
from frostlane.web.listings.models import BookedStop, Cargo, Location, Store, Truck


def seed(size: int, deals: int) -> None:
    """Each step is skipped if it has been done, so a run that was cut short can go on."""
    market = Market(datetime.now(UTC))
    locations = Location.objects.of_many(market.places)
    if not Company.objects.exists():
        _seed_companies()
    if not Cargo.objects.exists():
        _seed_listings(market, size, locations)
    _seed_history(market, deals, [locations[place].pk for place in market.places])
    # Both are otherwise the worker's first jobs, and would run during the measurement.
    training.retrain()
    evaluation.refresh()


@transaction.atomic
def _seed_companies() -> None:
    roles = ["ships"] * SHIPPERS + ["carries"] * CARRIERS + ["stores"] * KEEPERS
    Company.objects.bulk_create(
        Company(pk=pk, name=f"Company {pk}", verified=True, **{role: True}) for pk, role in enumerate(roles, 1)
    )
    users = [User(username=f"user{pk}", company_id=pk) for pk in range(1, len(roles) + 1)]
    User.objects.bulk_create(
        [*users, User(username="dispatcher", is_dispatcher=True, is_staff=True, is_superuser=True)], 500
    )


@transaction.atomic
def _seed_listings(market: Market, size: int, locations: dict) -> None:
    cargo, trucks, stores = market.listings(size)
    booked = [truck.stops[0].cargo for truck in trucks if truck.stops]
    for model, listings, more in (
        (Cargo, cargo, {}),
        (Cargo, booked, {"wants_truck": False}),
        (Truck, trucks, {}),
        (Store, stores, {}),
    ):
        rows = (model(pk=one.id, company_id=one.company, **model.columns(one, locations) | more) for one in listings)
        model.objects.bulk_create(rows, 2000)
    stops = (
        BookedStop(truck_id=truck.id, cargo_id=stop.cargo.id, action=stop.action, position=position)
        for truck in trucks
        for position, stop in enumerate(truck.stops)
    )
    BookedStop.objects.bulk_create(stops, 2000)
    changes.record_reference()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Company, Cargo, Truck, Store]):
            cursor.execute(statement)


def _seed_history(market: Market, deals: int, location_ids: list[int]) -> None:
    columns = "revision first_revision at shipper partner origin_id destination_id stars kind signal side void key"
    names = ", ".join(map(connection.ops.quote_name, columns.split()))
    insert = f"INSERT INTO {Record._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(columns.split()))})"
    same = "carrier", "booking", "", False
    for part in market.deals(deals).with_row_index()[Record.objects.count() :].iter_slices(50_000):
        with transaction.atomic(), connection.cursor() as cursor:
            revision = journal.reserve()
            rows = [
                (
                    revision,
                    revision,
                    at,
                    shipper,
                    partner,
                    location_ids[a],
                    location_ids[b],
                    stars,
                    *same,
                    f"past:{number:08d}",
                )
                for number, at, shipper, partner, a, b, stars in part.iter_rows()
            ]
            cursor.executemany(insert, rows)
