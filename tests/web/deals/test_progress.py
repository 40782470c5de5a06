"""After booking: the steps, cancelling, incidents and a breakdown."""

from datetime import timedelta

import pytest
from django.utils import timezone

from frostlane.freight.listings import TempRange
from frostlane.web.deals import booking, progress, standing
from frostlane.web.deals.models import Event
from frostlane.web.listings import changes
from frostlane.web.listings.models import Cargo, Change
from tests.web import builders
from tests.web.builders import at, day, posted
from tests.web.deals.conftest import clock_at, fresh, refused, to_store


def steps(deal):
    return [(event.what, event.user, event.reason) for event in deal.events.order_by("revision")]


def test_each_step_is_recorded_once_with_who_did_it(carrier, deal):
    for step in (progress.start, progress.start, progress.finish, progress.finish, progress.start):
        step(carrier, deal, -20)
    assert steps(deal) == [("booked", carrier, ""), ("picked_up", carrier, ""), ("delivered", carrier, "")]
    assert (deal.state, deal.on_time, deal.out_of_range) == ("delivered", True, False)
    assert not deal.truck.stops.filter(done_at=None).exists()
    assert standing.of([carrier.company_id])[carrier.company_id].deals == 1


def test_steps_come_in_order_and_from_the_carrier(shipper, carrier, deal):
    with refused("wrong_state"):
        progress.finish(carrier, deal, -20)
    with refused("wrong_side"):
        progress.start(shipper, deal, -20)


@pytest.mark.parametrize(("temp_c", "flagged"), [(2, False), (6, False), (6.1, True), (1.9, True), (None, False)])
def test_a_temperature_outside_the_cargos_range_is_flagged(temp_c, flagged, shipper, carrier, truck):
    deal = booking.book_now(carrier, posted(shipper, builders.cargo(goods="酸奶", temp=TempRange(2, 6))), truck)
    progress.start(carrier, deal, temp_c)
    progress.finish(carrier, deal, 4)
    assert fresh(deal).out_of_range is flagged
    assert [event.what for event in deal.events.filter(out_of_range=True)] == ["picked_up"] * flagged


@pytest.mark.parametrize(
    ("loaded", "unloaded", "on_time"),
    [((1, 12), (2, 13), True), ((1, 12, 1), (2, 9), False), ((1, 9), (2, 13, 1), False)],
)
def test_on_time_means_both_windows_were_met(loaded, unloaded, on_time, carrier, deal):
    started_at, finished_at = at(*loaded), at(*unloaded)
    with clock_at(at(3, 0)):
        progress.start(carrier, deal, -20, started_at)
        progress.finish(carrier, deal, -20, finished_at)
    assert fresh(deal).on_time is on_time


@pytest.mark.parametrize("wrong", [{"temp_c": 900}, {"hours": 1}, {"hours": -1}])
def test_an_impossible_reading_or_time_records_nothing(wrong, carrier, deal):
    with refused("invalid"):
        progress.start(carrier, deal, wrong.get("temp_c"), timezone.now() + timedelta(hours=wrong.get("hours", 0)))
    assert fresh(deal).state == "booked"


def test_a_stop_taken_out_of_turn_moves_to_the_front(shipper, carrier, truck, deal):
    booking.book_now(carrier, posted(shipper, builders.cargo()), truck)
    later = list(fresh(truck).stops.all())[1].cargo.deals.get()
    progress.start(carrier, later, -20)
    first = fresh(truck).stops.first()
    assert (first.cargo_id, first.done_at) == (later.cargo_id, later.started_at)
    assert booking.book_now(carrier, posted(shipper, builders.cargo(weight_kg=500, pallets=1, volume_l=900)), truck)


def test_cancelling_frees_that_loads_room_exactly_once(shipper, carrier, cargo, truck, deal):
    other = booking.book_now(carrier, posted(shipper, builders.cargo()), truck)
    progress.cancel(shipper, fresh(deal), "The order fell through")
    assert {stop.cargo_id for stop in fresh(truck).stops.all()} == {other.cargo_id}
    assert fresh(cargo).seeks_truck and fresh(other).driven_m == other.distance_m
    again = booking.book_now(carrier, cargo, truck)
    revision = changes.latest()
    progress.cancel(carrier, deal, "A second click, from an old page")
    assert fresh(truck).stops.count() == 4 and fresh(again).state == "booked" and changes.latest() == revision
    assert steps(deal)[1:] == [("cancelled", shipper, "The order fell through")]


def test_only_the_shipper_can_keep_its_cargo_off_the_board(shipper, carrier, cargo, truck, deal):
    progress.cancel(carrier, deal, "No driver", relist=False)
    assert fresh(cargo).state == "open"
    progress.cancel(shipper, booking.book_now(carrier, cargo, truck), "No goods", relist=False)
    assert fresh(cargo).state == "closed"


def test_cancelling_needs_a_reason_and_a_deal_that_is_not_over(shipper, carrier, deal):
    with refused("invalid"):
        progress.cancel(shipper, deal, " ")
    progress.finish(carrier, progress.start(carrier, deal))
    with refused("wrong_state"):
        progress.cancel(shipper, deal, "Too late")


def test_cancelling_loaded_cargo_is_an_incident_and_frees_nothing(shipper, carrier, cargo, truck, deal):
    stale = fresh(deal)
    progress.start(carrier, deal, -20)
    for _click in range(2):
        progress.cancel(shipper, stale, "The buyer backed out")
    assert steps(deal)[2:] == [("incident", shipper, "The buyer backed out")]
    assert fresh(truck).stops.count() == 2 and not fresh(cargo).wants_truck
    for _click in range(2):
        progress.settle(carrier, deal, "Returned to the shipper")
    assert not fresh(truck).stops.exists() and fresh(cargo).state == "closed"
    assert (deal.state, deal.on_time, deal.can_be_rated) == ("incident", None, True)
    with refused("wrong_state"):
        progress.finish(carrier, deal)


def test_an_incident_can_end_in_delivery(carrier, deal):
    with refused("wrong_state"):
        progress.report_incident(carrier, deal, "Not loaded yet")
    progress.report_incident(carrier, progress.start(carrier, deal), "The unit tripped")
    assert progress.finish(carrier, deal, -15).state == "delivered"


def test_a_breakdown_relists_the_stranded_cargo_and_the_waiting_one(shipper, carrier, cargo, truck, deal):
    waiting = booking.book_now(carrier, posted(shipper, builders.cargo()), truck)
    progress.start(carrier, deal, -20)
    with refused("wrong_side"):
        progress.break_down(shipper, truck, "Not mine", builders.place("信阳"))
    before = changes.latest()
    for _click in range(2):
        progress.break_down(carrier, truck, "Gearbox", builders.place("信阳"))
    deal, waiting = fresh(deal), fresh(waiting)
    assert (deal.state, deal.on_time, waiting.state, fresh(truck).state) == ("incident", False, "cancelled", "closed")
    assert not fresh(truck).stops.exists()
    assert set(Cargo.objects.seeking_truck()) == {waiting.cargo, deal.relisted}
    rest = deal.relisted
    assert (rest.company, rest.destination, rest.price_fen) == (shipper.company, cargo.destination, None)
    assert rest.origin.to_domain() == builders.place("信阳")
    assert Change.objects.filter(revision__gt=before, event="posted").get().listing_id == rest.pk
    assert Event.objects.filter(reason="Gearbox").count() == 2


def test_early_release_gives_the_remaining_days_back(shipper, keeper):
    room = posted(keeper, builders.store(pallets=8))
    stay = booking.book_now(shipper, posted(shipper, to_store()), room)
    later = posted(shipper, to_store(store_from=day(4)))
    with clock_at(at(2, 15)):
        assert progress.start(keeper, stay, -21).state == "stored"
        with refused("does_not_fit"):
            booking.book_now(shipper, later, room)
    with clock_at(at(3, 9)):
        assert progress.finish(keeper, stay, -21).state == "released"
        assert booking.book_now(shipper, later, room)


def test_goods_that_come_early_take_their_room_from_that_day(keeper, store, stay):
    progress.start(keeper, stay, -21)
    assert (store.stays.get().first_day, store.stays.get().last_day) == (day(0), day(6))


def test_cancelled_storage_frees_the_room_and_leaves_the_truck_alone(keeper, cargo, store, deal, stay):
    progress.cancel(keeper, stay, "Compressor repair")
    assert not store.stays.exists() and fresh(cargo).seeks_store and fresh(cargo).has_truck


def test_goods_that_overstay_keep_their_room(shipper, keeper):
    room = posted(keeper, builders.store(pallets=8))
    stay = progress.start(keeper, booking.book_now(shipper, posted(shipper, to_store()), room), -21)
    next_one, last_day = posted(shipper, to_store(store_from=day(7), store_to=day(9))), day(6)
    with clock_at(at(6, 23)):
        progress.hold_overstays()
    assert fresh(stay).last_day == last_day
    with clock_at(at(7, 1)):
        progress.hold_overstays()
        with refused("does_not_fit"):
            booking.book_now(shipper, next_one, room)
