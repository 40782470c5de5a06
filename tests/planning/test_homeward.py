from dataclasses import replace

import pytest

from benchmarks.planner import markets
from frostlane.freight.listings import Place
from frostlane.planning import ways_home
from tests.freight import checker
from tests.freight.board import CHANGSHA, GUANGZHOU, NOW, ROADS, WUHAN, ZHENGZHOU, at, cargo, truck

KUNMING = Place("昆明", 25.04, 102.71)
EMPTY_IN_GUANGZHOU = truck(location=GUANGZHOU, heading_to=ZHENGZHOU, available_to=at(10, 0))
LOADS = [
    cargo("away", tonnes=16, origin=GUANGZHOU, destination=KUNMING, price_fen=1_100_000),
    cargo("first", "香蕉", 15, GUANGZHOU, CHANGSHA, price_fen=380_000),
    cargo("second", "冻虾", 14, WUHAN, ZHENGZHOU, price_fen=330_000, pickup_from=at(6, 8), pickup_to=at(7, 12)),
    cargo("gone", "冻虾", 14, WUHAN, ZHENGZHOU, price_fen=900_000, pickup_from=at(3, 8), pickup_to=at(3, 12)),
]


def ids(ways):
    return [[one.id for one in way.cargo] for way in ways]


def test_two_loads_home_beat_the_best_paying_one_that_heads_away():
    ways = ways_home(EMPTY_IN_GUANGZHOU, LOADS, ROADS, NOW)
    assert ids(ways) == [["first", "second"], ["first"], ["second"]]
    best = ways[0]
    assert best.revenue_fen == 710_000
    assert best.empty_m == ROADS.distance_m(CHANGSHA, WUHAN)
    assert best.cost_fen >= 20_000 + 0.59 * best.extra_m
    assert best.rest_s > 8 * 3600
    assert best.home_at == best.schedule.visits[-1].leaves_at


def test_a_truck_with_no_home_takes_what_pays_best():
    assert ids(ways_home(replace(EMPTY_IN_GUANGZHOU, heading_to=None), LOADS, ROADS, NOW, n=1)) == [["away"]]


def test_a_truck_that_must_be_home_in_time_skips_what_would_keep_it():
    hurried = replace(EMPTY_IN_GUANGZHOU, must_return=True, available_to=at(7, 8))
    assert all(len(loads) == 1 for loads in ids(ways_home(hurried, LOADS, ROADS, NOW)))


def test_a_load_with_no_price_is_counted_at_an_estimate():
    (way,) = ways_home(EMPTY_IN_GUANGZHOU, [replace(LOADS[1], price_fen=None)], ROADS, NOW)
    assert way.estimated
    assert way.revenue_fen == pytest.approx(15 / 18 * 0.59 * ROADS.distance_m(GUANGZHOU, CHANGSHA), abs=1)


def test_with_nothing_that_fits_there_is_no_way():
    assert ways_home(EMPTY_IN_GUANGZHOU, LOADS[3:], ROADS, NOW) == ways_home(EMPTY_IN_GUANGZHOU, [], ROADS, NOW) == []


def test_ways_on_a_generated_market_break_no_rule():
    market = markets.market(300, 6, cities=4)
    found = [
        (one, way)
        for one in market.trucks
        for way in ways_home(replace(one, heading_to=WUHAN), market.cargo, ROADS, NOW)
    ]
    assert any(len(way.cargo) == 3 for _, way in found)
    for one, way in found:
        assert checker.broken_rules(replace(one, heading_to=WUHAN), way.stops, NOW) == set()
