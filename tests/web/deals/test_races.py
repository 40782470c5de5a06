"""Many people at once. These run on whichever database FROSTLANE_DATABASE_URL names."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest
from django.db import OperationalError, connection, transaction

from frostlane.web.deals import booking, fit, history, journal, offers, progress, ratings, standing
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.listings import services
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import BookedStop, Cargo
from frostlane.web.refusals import Refusal
from tests.web import builders
from tests.web.builders import posted
from tests.web.deals.conftest import delivered, fresh, to_store

pytestmark = pytest.mark.django_db(transaction=True)

RIVALS = 32


def at_once(actions):
    """Runs each action in its own thread and connection, and returns its result or its refusal's code."""
    ready = threading.Barrier(len(actions))

    def run(action):
        try:
            connection.ensure_connection()
            ready.wait(60)
            return action()
        except Refusal as refusal:
            return refusal.code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


@pytest.fixture(params=["truck", "store"])
def acceptances(request, shipper, outsider):
    """32 waiting offers, each for the last place in one truck or room."""
    provider = posted(outsider, builders.truck() if request.param == "truck" else builders.store(pallets=18))
    taken, *loads = services.post_many(shipper, shipper.company, [(to_store(), None)] * (RIVALS + 1))
    booking.book_now(shipper, taken, provider)
    return [partial(offers.accept, outsider, fresh(offers.make(shipper, load, provider, 1000))) for load in loads]


def require_one_winner(results):
    assert Deal.objects.count() == 2, "The last place was sold more than once."
    assert Counter(result for result in results if isinstance(result, str)) == {"offer_closed": RIVALS - 1}
    assert not Offer.objects.waiting().exists()


def test_32_acceptances_for_the_last_place_give_one_booking(acceptances):
    require_one_winner(at_once(acceptances))


def test_control_without_the_lock_a_database_server_oversells(acceptances):
    """SQLite runs one writing transaction at a time, which hides the race. The servers show that the lock is needed."""

    def only_read(*listings):
        for listing in listings:
            listing.refresh_from_db()

    with mock.patch.object(offers, "lock", only_read):
        results = at_once([partial(outcome_or_fault, accept) for accept in acceptances])
    if connection.vendor == "sqlite":
        require_one_winner(results)
    else:
        with pytest.raises(AssertionError, match="sold more than once"):
            require_one_winner(results)


def outcome_or_fault(action):
    """Without the lock, rivals may also deadlock."""
    try:
        return action()
    except OperationalError:
        return "deadlock"


def test_many_trucks_after_one_cargo_book_it_once(shipper, carrier, cargo):
    trucks = [posted(carrier, builders.truck()) for _truck in range(12)]
    results = at_once([partial(booking.book_now, carrier, fresh(cargo), truck) for truck in trucks])
    assert results.count("taken") == 11 and BookedStop.objects.count() == 2


def test_one_plate_in_many_listings_is_booked_through_one(shipper, carrier):
    pairs = [(posted(shipper, builders.cargo()), posted(carrier, builders.truck(plate="豫A1"))) for _pair in range(8)]
    assert at_once([partial(booking.book_now, carrier, *pair) for pair in pairs]).count("booked_elsewhere") == 7


def test_the_same_click_many_times_over_happens_once(shipper, carrier, cargo, truck):
    def eight(action, row):
        [result] = set(at_once([partial(action, fresh(row)) for _click in range(8)]))
        return result

    offer = eight(lambda cargo: offers.make(shipper, cargo, fresh(truck), 1000), cargo)
    deal = eight(partial(offers.accept, carrier), offer)
    eight(partial(progress.start, carrier), deal)
    eight(partial(progress.finish, carrier), deal)
    eight(lambda deal: ratings.rate(shipper, deal, 5), deal)
    assert deal.events.count() == 4
    record = standing.of([carrier.company_id])[carrier.company_id]
    assert (record.deals, record.ratings) == (1, 1)


def test_a_reader_of_the_history_misses_nothing_while_others_write(shipper, carrier):
    deals, seen, finished = [delivered(shipper, carrier) for _deal in range(10)], {}, []

    def follow():
        revision, last = 0, False
        while not last:
            last = len(finished) == len(deals)
            for row in history.changed_since(revision):
                revision, seen[row.pk] = max(revision, row.revision), row.stars
            time.sleep(0.001)  # Without a pause, this thread would keep the interpreter from the writers.

    def rate(deal):
        try:
            ratings.rate(shipper, deal, 5)
        finally:
            finished.append(deal)

    at_once([follow, *(partial(rate, deal) for deal in deals)])
    assert list(seen.values()) == [5] * 10


def test_a_pickup_does_not_deadlock_with_a_change_to_another_load_on_the_truck(shipper, carrier, truck, deal):
    neighbour = booking.book_now(carrier, posted(shipper, builders.cargo()), truck).cargo
    held, picked_up = threading.Event(), threading.Event()

    def close_neighbour():
        with transaction.atomic():
            lock(neighbour)
            held.set()
            picked_up.wait(1)  # SQLite lets no second writer in meanwhile.
            services.close(shipper, neighbour)

    def pick_up():
        held.wait(60)
        progress.start(carrier, deal)
        picked_up.set()

    at_once([close_neighbour, pick_up])
    assert fresh(neighbour).closed_at
    assert [stop.cargo_id for stop in fresh(truck).stops.all() if stop.done_at] == [deal.cargo_id]


def test_crossing_offers_cancellations_and_closings_neither_deadlock_nor_oversell(shipper, carrier):
    trucks = [posted(carrier, builders.truck()) for _truck in range(3)]
    loads = [posted(shipper, builders.cargo()) for _load in range(8)]

    def trade(seed):
        chance = random.Random(seed)
        for _step in range(8):
            cargo, truck = fresh(chance.choice(loads)), fresh(chance.choice(trucks))
            try:
                offer = offers.make(shipper, cargo, truck, chance.randrange(1, 10**6))
                if chance.random() < 0.7:
                    deal = offers.accept(carrier, offer)
                    if chance.random() < 0.7:
                        progress.cancel(shipper, deal, "Changed plans", relist=chance.random() < 0.9)
            except Refusal:
                continue

    at_once([partial(trade, seed) for seed in range(8)])
    standing_deals = Deal.objects.standing()
    assert Deal.objects.count() > standing_deals.count()
    assert sorted(standing_deals.values_list("cargo", flat=True)) == sorted(
        Cargo.objects.filter(wants_truck=False).values_list("pk", flat=True)
    )
    for truck in trucks:
        aboard = {int(stop.cargo.id) for stop in fit.truck_now(truck).stops}
        assert len(aboard) <= 2 and aboard == set(standing_deals.filter(truck=truck).values_list("cargo", flat=True))


def test_the_first_entries_of_a_log_do_not_deadlock():
    def take():
        with transaction.atomic():
            return journal.reserve()

    for _round in range(10):
        journal.Counter.objects.all().delete()
        assert sorted(at_once([take] * 8)) == list(range(1, 9))
