from dataclasses import replace
from datetime import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.freight.listings import Stay, TempRange
from frostlane.freight.roads import Roads
from frostlane.freight.storage import broken_promises, fullest_day, quote
from tests.matching.markets import NOW, cargo, day, hours, store

ROADS = Roads()
# Monday afternoon: a receiver refuses 20 pallets until Friday.
REFUSED = cargo(origin="武汉", pallets=20, store_from=day(0), store_to=day(4), storage_only=True)


def codes(room, load=REFUSED, now=NOW):
    return [violation.code for violation in quote(load, room, ROADS, now).violations]


def test_a_stay_is_priced_by_rent_handling_and_both_truck_legs():
    room = store(location="武汉市江夏区", price_per_pallet_day_fen=350, handling_per_pallet_fen=2000)
    offer = quote(REFUSED, room, ROADS, NOW)
    assert (offer.fits, offer.days, offer.rent_fen, offer.handling_fen) == (True, 5, 35_000, 40_000)
    assert offer.truck_legs_fen == round(2 * offer.distance_m * 440 / 1000) > 0
    assert offer.total_fen == 75_000 + offer.truck_legs_fen
    assert quote(REFUSED, store(), ROADS, NOW).price_fen is None


def test_a_store_that_is_free_today_but_full_on_thursday_is_refused():
    room = store(stays=(Stay(cargo("other"), day(3), day(3), 85),))
    (violation,) = quote(REFUSED, room, ROADS, NOW).violations
    assert (violation.code, violation.amount) == ("pallets", 5)
    assert "2027-01-07" in str(violation.text)
    assert codes(room, replace(REFUSED, store_to=day(2))) == []


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 5), st.integers(1, 30)), max_size=6))
def test_the_fullest_day_is_the_one_that_counting_every_day_finds(stays):
    room = store(stays=tuple(Stay(REFUSED, day(first), day(first + more), n) for first, more, n in stays))
    taken = [sum(n for first, more, n in stays if first <= d <= first + more) for d in range(3, 10)]
    assert fullest_day(room, day(3), day(9)) == (day(3 + taken.index(max(taken))), 100 - max(taken))


def test_a_cargo_without_pallets_is_counted_by_weight():
    assert quote(replace(REFUSED, pallets=None, weight_kg=8001), store(), ROADS, NOW).stay.pallets == 11


def test_only_neighbours_on_the_same_days_matter():
    apples = replace(REFUSED, goods="苹果", temp=TempRange(0, 4))
    lettuce = cargo("other", goods="生菜", temp=TempRange(0, 4))
    assert codes(store(temp=TempRange(0, 9), stays=(Stay(lettuce, day(4), day(9), 1),)), apples) == ["goods"]
    assert codes(store(temp=TempRange(0, 9), stays=(Stay(lettuce, day(5), day(9), 1),)), apples) == []


def test_a_room_has_one_setpoint():
    chilled = Stay(cargo("other", temp=TempRange(0, 2)), day(0), day(9), 1)
    assert codes(store(temp=TempRange(-25, 5), stays=(chilled,))) == ["temperature"]
    assert codes(store(temp=TempRange(0, 4))) == ["temperature"]


def test_wanting_a_whole_truck_does_not_claim_a_whole_room():
    room = store(stays=(Stay(cargo("other", whole_truck=True), day(0), day(9), 1),))
    assert codes(room, replace(REFUSED, whole_truck=True)) == []


def test_the_dock_must_be_open_when_the_cargo_goes_in_and_comes_out():
    assert codes(store(closed_weekdays=frozenset({4}))) == ["time"]
    assert codes(store(closed_weekdays=frozenset({2}))) == []
    by_day = store(dock_opens=time(8), dock_closes=time(15, 30))
    assert codes(by_day) == []
    assert quote(REFUSED, by_day, ROADS, hours(7)).violations[0].amount == 30
    assert codes(store(dock_opens=time(20), dock_closes=time(6)), now=hours(7)) == []


def test_a_store_serves_its_own_days_and_surroundings():
    assert codes(store(available_from=day(1))) == codes(store(available_to=day(3))) == ["time"]
    assert codes(store(), now=hours(24 * 5)) == ["time"]
    assert codes(store(location="长沙")) == ["distance"]
    with pytest.raises(InputError, match="asks for no cold store"):
        quote(cargo(), store(), ROADS, NOW)


def test_an_edit_that_breaks_a_booked_stay_is_found():
    room = store(stays=(Stay(REFUSED, day(0), day(4), 60), Stay(REFUSED, day(4), day(8), 40)))
    assert broken_promises(room) == ()
    edited = replace(room, pallets=99, temp=TempRange(0, 4), available_to=day(7))
    assert {violation.code for violation in broken_promises(edited)} == {"pallets", "temperature", "time"}
