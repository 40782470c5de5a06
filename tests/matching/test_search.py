"""The board's shortcuts change nothing: it agrees with asking the rules about every listing."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.freight import route, storage
from frostlane.freight.listings import PastDeal, Store
from frostlane.freight.roads import Roads
from frostlane.matching.board import Board
from frostlane.matching.preference import Preference
from frostlane.matching.results import Want
from frostlane.matching.search import contenders
from tests.matching.markets import CITIES, NOW, hours, place, random_market

SHORTCUTS = Roads(real=[(place("郑州"), place("西安"), 300_000), (place("武汉"), place("合肥"), 900_000)])


@given(st.integers(0, 10**6), st.integers(0, 3000), st.integers(1, 30), st.sampled_from([0, 5]))
def test_contenders_are_those_that_judging_everything_finds(seed, size, n, within):
    rng = np.random.default_rng(seed)
    ceilings = np.where(rng.random(size) < 0.3, -np.inf, rng.integers(-99, 99, size)).astype(np.float32)
    scores = np.where(rng.random(size) < rng.random(), -np.inf, ceilings - rng.integers(0, 40, size))
    found = contenders(ceilings, lambda band: scores[band], n, within).slots
    floor = np.sort(scores)[-n] - within if size >= n else -np.inf
    assert sorted(found) == list(np.flatnonzero((scores >= floor) & np.isfinite(scores)))


def history():
    rng = random.Random(0)
    # Every company has a deal, so no newcomer is moved up and the order is by score alone.
    partners = [("carrier", f"carrier{n}") for n in range(30)] + [("store", f"keeper{n}") for n in range(10)]
    return [
        PastDeal(
            booked_at=hours(-rng.uniform(24, 900)),
            shipper=f"shipper{rng.randrange(5)}",
            partner=partner,
            kind=kind,
            origin=place(rng.choice(CITIES)),
            destination=place(rng.choice(CITIES)),
            stars=rng.randint(3, 5),
        )
        for kind, partner in partners * 4
    ]


@pytest.fixture(scope="module", params=[Roads(), SHORTCUTS], ids=["estimated", "real distances"])
def market(request):
    cargo, trucks, stores = random_market(1, 400, request.param)
    board = Board(NOW, request.param, Preference.fit(history()))
    board.add([*cargo, *trucks, *stores])
    return board, {Want.TRUCKS: cargo, Want.LOADS: trucks, Want.STORES: cargo, Want.STOCK: stores}


def broken_rules(board, want, asker, other):
    cargo, provider = (asker, other) if want.of_shipper else (other, asker)
    if isinstance(provider, Store):
        quote = storage.quote(cargo, provider, board.roads, NOW)
        return len(quote.violations), quote.distance_m
    verdict = route.insert(cargo, provider, board.roads, NOW)
    return len(getattr(verdict, "violations", ())), board.roads.distance_m(provider.location, cargo.origin)


@pytest.mark.parametrize("want", Want)
def test_matches_and_near_misses_are_what_the_rule_says(market, want):
    board, wanting = market
    found = 0
    for asker in wanting[want][: 20 if want is Want.STORES else 6]:
        verdicts = {other.id: broken_rules(board, want, asker, other) for other in wanting[want.opposite]}
        matches = board.matches(want, asker.id, n=1000)
        assert {match.listing.id for match in matches} == {id for id, (broken, _) in verdicts.items() if not broken}
        nearest = sorted(metres for broken, metres in verdicts.values() if broken == 1)[:10]
        assert [miss.distance_m for miss in board.near_misses(want, asker.id)] == nearest
        found += len(matches)
    assert found >= 10


@pytest.mark.parametrize("want", Want)
def test_the_best_few_are_the_head_of_the_full_ranking(market, want):
    board, wanting = market
    for asker in wanting[want][:60]:
        everything = [(match.listing.id, match.score) for match in board.matches(want, asker.id, n=1000)]
        assert [(match.listing.id, match.score) for match in board.matches(want, asker.id, n=10)] == everything[:10]
        assert [score for _, score in everything] == sorted((score for _, score in everything), reverse=True)


def test_a_board_changed_from_many_threads_equals_one_built_afresh():
    cargo, trucks, _ = random_market(2, 150, Roads())
    changed, fresh = Board(NOW), Board(NOW)
    changed.add(cargo)

    def churn(number):
        one = trucks[number]
        changed.put(Want.LOADS, [one])
        changed.matches(Want.TRUCKS, cargo[number].id)
        changed.remove(Want.LOADS, one.id)
        if number % 3:
            changed.put(Want.LOADS, [one])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(churn, range(len(trucks))))
    fresh.add([*cargo, *(one for number, one in enumerate(trucks) if number % 3)])
    for one in cargo[:30]:
        answers = [{m.listing.id: m.score for m in b.matches(Want.TRUCKS, one.id, n=200)} for b in (changed, fresh)]
        assert answers[0] == answers[1]
