from dataclasses import replace

import pytest

from frostlane.freight.listings import PastDeal, TempRange
from frostlane.freight.roads import Roads
from frostlane.matching.board import Board
from frostlane.matching.preference import Preference
from frostlane.matching.reasons import explain
from frostlane.matching.results import Want
from tests.matching.markets import NOW, booked, cargo, day, hours, place, store, truck

ROADS = Roads()


def board_of(*listings, deals=(), **options):
    board = Board(NOW, ROADS, Preference.fit(deals), **options)
    board.add(listings)
    return board


def ids(board, want=Want.TRUCKS, asker="C", **options):
    return [match.listing.id for match in board.matches(want, asker, **options)]


def words(board, match):
    (why,) = explain([match], board)
    return "\n".join([*map(str, why.reasons), *(f"! {caution}" for caution in why.cautions)])


def deal(shipper, partner, **fields):
    lane = {"origin": place("郑州"), "destination": place("武汉")}
    return PastDeal(booked_at=hours(-48), shipper=shipper, partner=partner, **lane | fields)


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ({"location": "洛阳"}, {"location": "新郑"}),
        ({"payload_kg": 30000, "price_per_km_fen": 500}, {"payload_kg": 9000, "price_per_km_fen": 500}),
        ({"price_per_km_fen": 600}, {"price_per_km_fen": 500}),
        ({"heading_to": "北京"}, {"heading_to": "长沙"}),
        ({"available_from": hours(26.9)}, {"available_from": hours(22)}),
    ],
    ids=["empty kilometres", "fill", "price", "way home", "timing"],
)
def test_each_consideration_decides_between_trucks_that_are_otherwise_equal(worse, better):
    assert ids(board_of(cargo(), truck("worse", **worse), truck("better", **better))) == ["better", "worse"]


def test_past_deals_reorder_trucks_but_admit_none_that_does_not_fit():
    trucks = truck("stranger", company="B"), truck("known", company="A"), truck("small", company="A", payload_kg=2000)
    board = board_of(cargo(company="me"), *trucks, deals=[deal("me", "A")] * 3)
    assert ids(board) == ["known", "stranger"]
    assert "Deals together: 3" in words(board, board.matches(Want.TRUCKS, "C")[0])


def test_a_trusted_truck_far_off_is_found_when_all_the_near_ones_did_badly():
    near = [truck(f"near{n}", company="bad") for n in range(12)]
    deals = [deal("me", "bad", stars=1)] * 5 + [deal("me", "good", stars=5)] * 5
    board = board_of(cargo(company="me"), *near, truck("far", "许昌", company="good"), deals=deals)
    assert ids(board, n=1) == ["far"]


def test_the_way_home_does_not_hide_the_hours_that_a_truck_stands():
    free, bound = (
        board_of(cargo(), truck(must_return=must, available_to=hours(200))).matches(Want.LOADS, "T")[0].fit
        for must in (False, True)
    )
    assert bound.standing_s == free.standing_s > 0


def test_a_truck_far_from_home_is_offered_the_best_margin_not_the_best_price():
    home = cargo("home", "广州", "武汉", price_fen=600_000)
    away = cargo("away", "广州", "南宁", price_fen=700_000)
    board = board_of(truck(location="广州", heading_to="郑州"), away, home)
    first, second = board.matches(Want.LOADS, "T")
    assert (first.listing, second.listing) == (home, away)
    assert "Pays ¥6,000, and leaves" in words(board, first)
    assert "farther from where it is heading" in words(board, second)


def test_a_truck_suits_the_shipper_beside_it_though_a_far_load_pays_better():
    board = board_of(truck(), cargo("far", "西安", price_fen=2_000_000), cargo("near", price_fen=300_000))
    assert ids(board, Want.LOADS, "T") == ["far", "near"]
    assert [load.id for load in board.suited(Want.LOADS, "T", 1)] == ["near"]


def test_a_dear_truck_does_not_lead_however_many_lists_the_cheap_one_leads():
    loads = [cargo(f"C{n}", weight_kg=2000, price_fen=260_000) for n in range(12)]
    board = board_of(*loads, truck("dear", price_per_km_fen=830), truck("cheap", "开封", price_per_km_fen=470))
    for load in loads:
        assert ids(board, asker=load.id) == ["cheap", "dear"]
        board.note_first(Want.TRUCKS, load.id, "cheap")
    assert "! Asks ¥4,721, well above the ¥2,600 offered" in words(board, board.matches(Want.TRUCKS, "C0")[1])


def test_a_load_that_would_not_pay_is_listed_with_a_caution_and_not_announced():
    board = board_of(truck(), cargo("poor", price_fen=100_000), cargo("slightly low", price_fen=300_000))
    low, poor = board.matches(Want.LOADS, "T")
    assert (low.would_not_pay, poor.would_not_pay) == (False, True)
    assert "! Pays ¥1,000, which is" in words(board, poor)
    assert [len(board.suited(Want.TRUCKS, id, 5)) for id in ("poor", "slightly low")] == [0, 1]


def test_an_objection_is_a_caution():
    board = board_of(cargo(company="me"), truck(company="A"), deals=[deal("me", "A", signal="dismissal")])
    assert "! Ranked lower" in words(board, board.matches(Want.TRUCKS, "C")[0])


def test_near_misses_name_the_rule_the_amount_and_the_fix():
    cucumbers = cargo(goods="黄瓜", weight_kg=12000, temp=TempRange(10, 12), pickup_to=hours(24))
    frozen = cargo("theirs", goods="冻虾", weight_kg=2000, pickup_from=hours(14), pickup_to=hours(15))
    frozen = replace(frozen, deliver_from=hours(40))
    holds_frozen = booked(truck("cold"), frozen, ROADS)
    late = truck("late", available_from=hours(24 + 40 / 60))
    board = board_of(cucumbers, holds_frozen, late, truck("fits", "开封"), truck("hopeless", "广州", payload_kg=900))
    assert ids(board) == ["fits"]
    cold, tardy = board.near_misses(Want.TRUCKS, "C")
    assert (cold.listing.id, cold.violation.code, cold.violation.amount) == ("cold", "temperature", 28)
    assert (tardy.violation.code, tardy.violation.amount, str(tardy.fix)) == ("time", 40, "Allow 40 min more.")
    assert "冻虾" not in str(cold.violation.text), "another shipper's deal"
    assert "冻虾" in str(board.near_misses(Want.LOADS, "cold")[0].violation.text), "the carrier's own deal"


def test_a_part_loaded_truck_is_matched_on_what_is_left_on_each_leg():
    loaded = truck(payload_kg=18000)
    for load in cargo("a", weight_kg=10000), cargo("b", destination="长沙", weight_kg=6000):
        loaded = booked(loaded, load, ROADS)
    onward = cargo("onward", "武汉", "长沙", weight_kg=9000, pickup_from=hours(30), pickup_to=hours(60))
    board = board_of(loaded, onward, cargo("too much", weight_kg=3000))
    assert ids(board, Want.LOADS, "T") == ["onward"]
    assert "Shares a booked trip" in words(board, board.matches(Want.TRUCKS, "onward")[0])


def test_one_truck_does_not_lead_every_list_and_earlier_lists_stay_as_they_were():
    loads = [cargo(f"C{n}") for n in range(9)]
    board = board_of(*loads, truck("here"), truck("near", "新郑"), truck("next", "开封"), truck("far", "西安"))
    firsts = []
    for load in loads:
        firsts.append(ids(board, asker=load.id)[0])
        board.note_first(Want.TRUCKS, load.id, firsts[-1])
    assert firsts[0] == "here"
    assert set(firsts) == {"here", "near"}
    assert [ids(board, asker=load.id)[0] for load in loads] == firsts
    assert all("here" in ids(board, asker=load.id)[:2] for load in loads)


def test_a_newcomer_is_among_the_first_five():
    known = [truck(f"T{n}", company=f"carrier{n}") for n in range(30)]
    deals = [deal("me", one.company) for one in known]
    board = board_of(cargo(company="me"), *known, truck("new", company="newcomer"), deals=deals)
    assert ids(board).index("new") == 4


def test_a_company_is_not_matched_with_itself_unless_in_house():
    listings = cargo(company="A"), truck(company="A")
    assert ids(board_of(*listings)) == []
    assert ids(board_of(*listings, in_house=True)) == ["T"]


def test_hidden_removed_and_expired_listings_are_not_suggested():
    trucks = truck("hidden"), truck("removed"), truck("expired", available_to=hours(13)), truck("open")
    board = board_of(cargo(), *trucks)
    board.remove(Want.LOADS, "removed")
    board.advance(hours(14))
    assert ids(board, hidden={"hidden"}) == ["open"]
    assert board.near_misses(Want.TRUCKS, "C") == []
    board.advance(hours(28))
    assert (board.count(Want.TRUCKS), ids(board, Want.LOADS, "open")) == (0, [])


def test_stores_are_ranked_by_what_the_whole_stay_costs():
    load = cargo(pallets=20, store_from=day(2), store_to=day(31), storage_only=True)
    board = board_of(load, store("dear", price_per_pallet_day_fen=400), store("cheap", price_per_pallet_day_fen=300))
    assert ids(board, Want.STORES) == ["cheap", "dear"]
    assert "rent ¥1,800" in words(board, board.matches(Want.STORES, "C")[0])
    assert ids(board, Want.STOCK, "dear") == ["C"]
    assert board.count(Want.TRUCKS) == 0


def test_unknown_goods_are_said_to_be_unchecked():
    board = board_of(cargo(goods="杂货"), truck())
    assert "Not checked: 杂货" in words(board, board.matches(Want.TRUCKS, "C")[0])
