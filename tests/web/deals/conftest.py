from contextlib import contextmanager
from unittest import mock

import pytest

from frostlane.web.deals import booking, progress
from frostlane.web.refusals import Refusal
from tests.web import builders
from tests.web.builders import day, posted


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message


def clock_at(moment):
    return mock.patch("django.utils.timezone.now", return_value=moment)


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def to_store(**fields):
    return builders.cargo(**{"store_from": day(2), "store_to": day(6)} | fields)


def delivered(shipper, carrier, **cargo_fields):
    """A finished transport deal between two users' companies."""
    cargo, truck = posted(shipper, builders.cargo(**cargo_fields)), posted(carrier, builders.truck())
    deal = booking.book_now(carrier, cargo, truck)
    return progress.finish(carrier, progress.start(carrier, deal, -20), -19)


@pytest.fixture
def cargo(shipper):
    """8 t of dumplings from 郑州 to 武汉 tomorrow, listed at ¥3,800, then five days in a cold store."""
    return posted(shipper, to_store(note="Gate 3, call 13712345678"))


@pytest.fixture
def truck(carrier):
    return posted(carrier, builders.truck(plate="豫A·12345"))


@pytest.fixture
def store(keeper):
    return posted(keeper, builders.store(handling_per_pallet_fen=2000))


@pytest.fixture
def deal(carrier, cargo, truck):
    return booking.book_now(carrier, cargo, truck)


@pytest.fixture
def stay(shipper, cargo, store):
    return booking.book_now(shipper, cargo, store)
