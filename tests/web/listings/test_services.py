from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from frostlane.freight.listings import TempRange
from frostlane.web.listings import changes, reference, services
from frostlane.web.listings.models import BookedStay, BookedStop, Cargo, Change, OwnPlace, Presets
from frostlane.web.listings.twins import twins_of
from frostlane.web.refusals import Refusal
from tests.web.builders import at, cargo, day, place, posted, store, truck


def refusal(action, *arguments):
    with pytest.raises(Refusal) as refused:
        action(*arguments)
    return refused.value


def load(lorry, freight):
    for position, action in enumerate(("pickup", "delivery")):
        BookedStop.objects.create(truck=lorry, cargo=freight, action=action, position=position)
    Cargo.objects.filter(pk=freight.pk).update(wants_truck=False)


@pytest.mark.parametrize("build", [cargo, truck, store])
def test_a_listing_reads_back_as_it_was_posted(outsider, build):
    terms = build(note="易碎 🧊")
    row = posted(outsider, terms)
    assert type(row).objects.for_domain().get().to_domain() == replace(
        terms, id=str(row.pk), company=str(row.company_id)
    )


def test_a_key_posts_once_for_each_company(shipper, outsider):
    first, again = (services.post(shipper, shipper.company, cargo(), "click") for _ in range(2))
    other = services.post(outsider, outsider.company, cargo(), "click")
    assert first.pk == again.pk != other.pk


def test_the_log_numbers_every_change_without_gaps(shipper):
    rows = services.post_many(shipper, shipper.company, [(cargo(), None)] * 3)
    services.close(shipper, rows[1])
    services.close(shipper, rows[1])
    logged = list(Change.objects.order_by("revision").values_list("revision", "listing_id", "event"))
    assert logged == [*((n, row.pk, "posted") for n, row in enumerate(rows, 1)), (4, rows[1].pk, "closed")]
    assert changes.latest() == 4


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"weight_kg": 0}, "weight"),
        ({"price_fen": 10**15}, "price"),
        ({"temp": TempRange(8, 2)}, "above the highest"),
        ({"temp": TempRange(float("nan"), 2)}, "temperature"),
        ({"pickup_to": at(0, 0)}, "ends before it starts"),
        ({"pickup_from": at(-2, 8), "pickup_to": at(-2, 9)}, "already passed"),
        ({"deliver_by": at(3000, 8)}, "Check the year"),
        ({"store_from": day(2)}, "first and the last day"),
        ({"goods": "水饺 13812345678"}, "contact details"),
        ({"note": "x" * 1001}, "at most 1000"),
    ],
)
def test_bad_terms_are_refused_with_the_cause(shipper, fields, cause):
    assert cause in refusal(posted, shipper, cargo(**fields)).message
    assert not Cargo.objects.exists()


def test_only_a_verified_company_in_that_trade_posts(shipper, carrier):
    assert refusal(posted, carrier, cargo()).code == "wrong_role"
    assert refusal(services.post, carrier, shipper.company, cargo()).code == "forbidden"
    assert refusal(posted, shipper, cargo(mixing_override=True)).code == "forbidden"
    shipper.company.verified = False
    assert refusal(posted, shipper, cargo()).code == "unverified"


def test_losing_verification_takes_listings_off_the_board(shipper, django_capture_on_commit_callbacks):
    posted(shipper, cargo())
    shipper.company.verified = False
    with django_capture_on_commit_callbacks(execute=True):
        shipper.company.save()
    assert Cargo.objects.get().state == "closed"


def test_a_listing_expires_when_it_is_read(shipper):
    row = posted(shipper, cargo(store_from=day(2), store_to=day(5)))
    assert list(Cargo.objects.seeking_truck(at(1, 10, 59))) == [row]
    assert not Cargo.objects.seeking_truck(at(1, 11))
    assert list(Cargo.objects.live(at(2, 23))) == [row]
    assert not Cargo.objects.live(at(3, 0))


@pytest.mark.parametrize("store_until", [None, at(1, 5), at(3, 0)])
def test_the_board_holds_a_cargo_just_while_it_seeks_something(shipper, monkeypatch, store_until):
    posted(shipper, cargo())
    for wants_truck, wants_store, closed_at in product([False, True], [False, True], [None, at(1, 0)]):
        Cargo.objects.update(
            wants_truck=wants_truck, wants_store=wants_store, closed_at=closed_at, store_expires_at=store_until
        )
        row = Cargo.objects.get()
        for now in (at(1, 4), at(1, 5), at(1, 11), at(3, 0)):
            monkeypatch.setattr("django.utils.timezone.now", lambda now=now: now)
            assert Cargo.objects.live().exists() == row.is_live
            assert Cargo.objects.seeking_truck().exists() == row.seeks_truck
            assert Cargo.objects.seeking_store().exists() == row.seeks_store


def test_an_edit_made_from_a_stale_page_is_refused(shipper, teammate):
    row = posted(shipper, cargo())
    services.edit(teammate, row, cargo(weight_kg=9000), 1)
    assert refusal(services.edit, shipper, row, cargo(weight_kg=7000), 1).code == "edited_meanwhile"
    assert Cargo.objects.get().weight_kg == 9000


@pytest.mark.parametrize(
    "change", [{"payload_kg": 7000}, {"temp": TempRange(0, 10)}, {"location": "广州"}, {"available_to": at(1, 12)}]
)
def test_a_truck_cannot_be_edited_into_breaking_a_booking(shipper, carrier, change):
    lorry = posted(carrier, truck())
    load(lorry, posted(shipper, cargo()))
    assert refusal(services.edit, carrier, lorry, truck(**change)).code == "breaks_booking"
    assert services.edit(carrier, lorry, truck(payload_kg=8000)).payload_kg == 8000


def test_a_booked_cargo_keeps_its_terms_but_may_add_storage(shipper, carrier):
    row = posted(shipper, cargo())
    load(posted(carrier, truck()), row)
    assert refusal(services.edit, shipper, row, cargo(weight_kg=8001)).code == "breaks_booking"
    edited = services.edit(shipper, row, cargo(note="Gate 3", store_from=day(2), store_to=day(4)))
    assert (edited.wants_truck, edited.wants_store) == (False, True)


def test_a_store_cannot_shrink_below_its_bookings(shipper, keeper):
    room, freight = posted(keeper, store()), posted(shipper, cargo(store_from=day(2), store_to=day(4)))
    BookedStay.objects.create(store=room, cargo=freight, first_day=day(2), last_day=day(4), pallets=8)
    for change in ({"pallets": 7}, {"available_to": day(3)}, {"temp": TempRange(0, 4)}, {"location": "长沙"}):
        assert refusal(services.edit, keeper, room, store(**change)).code == "breaks_booking"
    assert services.edit(keeper, room, store(pallets=8)).pallets == 8


def test_one_plate_however_written_is_one_truck(carrier, outsider):
    first = posted(carrier, truck(plate="豫A·12345"))
    twin = posted(carrier, truck(plate="豫ａ 12345"))
    posted(outsider, truck(plate="豫A12345"))
    posted(carrier, truck(plate="豫A12345", available_from=at(5, 0), available_to=at(6, 0)))
    assert twins_of([first]) == {first.pk: [twin.pk]}
    unnamed = [posted(carrier, truck(plate=plate)) for plate in ("", "", "待定", "待定")]
    assert not any(twins_of(unnamed).values())


def test_reposting_twice_gives_one_copy(shipper):
    row = posted(shipper, cargo(id="C7"))
    assert refusal(services.repost, shipper, row).code == "still_open"
    services.close(shipper, row)
    copy = services.repost(shipper, row)
    assert (copy.is_live, copy.reference) == (True, "C7")
    assert services.repost(shipper, row) == copy


def test_a_repost_keeps_the_local_hour_across_daylight_saving():
    chicago = ZoneInfo("America/Chicago")
    start = datetime(2027, 3, 12, 8, tzinfo=chicago)
    old = cargo(origin=place("41.88,-87.63 America/Chicago"), pickup_from=start, pickup_to=start + timedelta(hours=2))
    moved = services.moved_ahead(
        old, datetime(2027, 3, 14, 9, tzinfo=chicago).astimezone(timezone.get_current_timezone())
    )
    assert moved.pickup_from.isoformat() == "2027-03-15T08:00:00-05:00"


def test_the_operators_places_and_presets_apply_at_once(db):
    before = reference.current()
    OwnPlace.objects.create(name="万邦市场", lat=34.68, lon=113.92)
    Presets.objects.create(changed={"stop_minutes": 30})
    changes.record_reference()
    assert reference.current().gazetteer.find("万邦市场").lon == 113.92
    assert (before.rules.stop_minutes, reference.current().rules.stop_minutes) == (60, 30)
