"""Writers that take the same rows, stopped halfway so that they cross. Only a database server can deadlock."""

import threading
from dataclasses import replace
from functools import partial

import pytest
from django.db import connection

from frostlane.web.accounts import services as accounts
from frostlane.web.deals import booking, offers, progress
from frostlane.web.listings import assets
from frostlane.web.listings.models import Room
from tests.web import builders
from tests.web.builders import posted
from tests.web.conftest import make_user
from tests.web.deals.conftest import fresh
from tests.web.deals.test_races import at_once

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.server]

_TIME_TO_BLOCK_S = 0.25


def crossing(first, after, *others):
    """Runs `first` until it has sent a statement that holds `after`, then each other in turn, and then all at once."""
    paused, begun = threading.Event(), [threading.Event() for _other in others]

    def pause(execute, sql, *rest):
        result = execute(sql, *rest)
        if after in sql.replace("`", "").replace('"', "") and not paused.is_set():
            paused.set()
            for turn in begun:
                turn.set()
                threading.Event().wait(_TIME_TO_BLOCK_S)
        return result

    def lead():
        with connection.execute_wrapper(pause):
            return first()

    def follow(turn, action):
        assert turn.wait(20)
        return action()

    results = at_once([lead, *map(partial(partial, follow), begun, others, strict=False)])
    assert not any(isinstance(result, str) for result in results)


def save(user, terms, listing=None, room=""):
    return partial(assets.save, user, user.company, terms, room, listing, None, None)


def test_a_member_is_removed_while_they_record_a_stop(carrier, deal):
    driver = make_user("driver", carrier.company)
    progress.start(driver, deal)
    removal = partial(accounts.remove_member, carrier, driver.pk)
    crossing(partial(progress.finish, driver, deal), "INSERT INTO deals_event", removal)
    assert fresh(deal).finished_at and not fresh(driver).is_active


def test_one_plate_is_posted_while_it_is_edited(carrier):
    terms = builders.truck(plate="豫A1")
    listing, longer = save(carrier, terms)(), replace(terms, available_to=builders.at(5, 0))
    crossing(save(carrier, longer, listing), "UPDATE listings_vehicle", save(carrier, terms))
    assert fresh(listing).available_to == longer.available_to


def test_a_company_posts_while_it_offers_and_books(shipper, carrier, cargo, truck):
    other = posted(shipper, builders.cargo()), posted(carrier, builders.truck())
    crossing(
        partial(offers.make, shipper, cargo, truck, 1000),
        "INSERT INTO deals_offer",
        partial(posted, shipper, builders.cargo()),
        partial(booking.book_now, carrier, *other),
    )
    assert cargo.offers.exists() and other[0].deals.exists()


def test_a_room_is_forgotten_while_its_listing_is_edited(keeper):
    listing = save(keeper, builders.store(), room="A")()
    forgetting = partial(assets.forget, keeper, "rooms", listing.room_id)
    crossing(save(keeper, builders.store(pallets=50), listing, "A"), "UPDATE listings_room", forgetting)
    assert (fresh(listing).pallets, Room.objects.count()) == (50, 0)
