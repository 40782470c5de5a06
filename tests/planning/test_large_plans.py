"""What only a large fleet uses: the auction for a first plan, and the screen before the route rule."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.planner import markets
from frostlane._compiled import set_threads
from frostlane.freight import route
from frostlane.planning import Effort, chain, solve, solver
from frostlane.planning.market import prepare
from tests.freight import checker
from tests.freight.board import NOW, ROADS
from tests.planning.test_plans import with_bookings_and_pins


@pytest.fixture
def bids(monkeypatch):
    """A count of the auctions that are closed, so that a test knows that it met one."""
    closed, close = [], chain.Auction.close
    monkeypatch.setattr(chain.Auction, "close", lambda auction: (closed.append(auction), close(auction)))
    return closed


@pytest.mark.parametrize(("seed", "priced", "stopped"), [(0, 0.8, False), (1, 0, False), (2, 1, True)])
def test_an_auctioned_plan_breaks_no_rule_even_if_it_is_stopped(seed, priced, stopped, bids):
    market = with_bookings_and_pins(markets.market(450, 110, seed, priced=priced), seed)
    asked = itertools.count()
    result = solve(market, Effort(iterations=4000, chains=2), stop=lambda: stopped and next(asked) > 20)
    assert bids and result.interrupted == stopped
    added = [id for trip in result.trips for id in trip.added]
    assert sorted(added + [left.cargo for left in result.unplanned]) == sorted(load.id for load in market.cargo)
    assert not any("not_chosen" in left.codes for left in result.unplanned)
    for trip in result.trips:
        truck = market.truck_by_id(trip.truck)
        assert checker.broken_rules(truck, trip.stops, NOW) == set()
        assert tuple(stop for stop in trip.stops if stop.cargo.id not in trip.added) == truck.stops
        assert all(market.pins.get(id, trip.truck) == trip.truck for id in trip.added)


def test_equally_near_stops_come_in_their_order_on_any_processor():
    market = markets.market(1, 1)
    twins = [replace(market.cargo[0], id=f"C{number}") for number in range(300)]
    near = prepare(solver._model(replace(market, cargo=twins)))[0].neighbours[2 * 150]
    assert near.tolist() == [2 * 150, *range(0, 2 * len(near) - 2, 2)]


def test_an_auction_does_better_than_annealing_in_as_many_steps(monkeypatch):
    """Over several markets, since on one the gain runs from nothing to 5%."""
    some = [markets.market(400, 200, seed, priced=0) for seed in range(11, 17)]
    effort = Effort(iterations=16_000, chains=1)
    auctioned = [solve(market, effort) for market in some]
    monkeypatch.setattr(chain, "AUCTION_UP_TO_LOADS", 0)
    annealed = [solve(market, effort) for market in some]
    assert sum(plan.loads for plan in auctioned) >= sum(plan.loads for plan in annealed)
    assert sum(plan.total.cost_fen for plan in auctioned) < 0.99 * sum(plan.total.cost_fen for plan in annealed)


def test_an_auctioned_plan_is_the_same_on_any_number_of_threads(bids):
    market, plans = markets.market(300, 100), []
    try:
        for threads in (1, 3):
            set_threads(threads)
            plans.append(solve(market, Effort(iterations=1500)).plan)
    finally:
        set_threads(None)
    assert bids and plans[0] == plans[1]


@pytest.mark.parametrize("compartments", [1, 2])
def test_the_screen_passes_every_pair_that_the_rule_puts_on_one_truck(compartments):
    market = markets.market(40, 1, seed=3, cities=5)
    hold = replace(market.trucks[0].compartments[0], payload_kg=30_000, volume_l=None, pallets=None)
    hold = replace(hold, temp=replace(hold.temp, min_c=-30))
    truck = replace(market.trucks[0], compartments=(hold,) * compartments, drivers=2, must_return=False)
    passed = np.unpackbits(prepare(solver._model(market))[0].may_join[compartments - 1], axis=1, bitorder="little")
    fitting = np.zeros_like(passed)
    for a, first in enumerate(market.cargo):
        waiting = replace(truck, location=first.origin, available_from=NOW, available_to=NOW.replace(day=20))
        if isinstance(alone := route.insert(first, waiting, ROADS, NOW), route.Insertion):
            for b, second in enumerate(market.cargo[:a]):
                both = route.insert(second, replace(waiting, stops=alone.stops), ROADS, NOW)
                fitting[a, b] = isinstance(both, route.Insertion)
    assert fitting.sum() > 100 and passed.mean() < 0.9
    assert not (fitting > passed).any()
