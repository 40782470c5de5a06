"""The board's shortcuts change nothing: it agrees with asking the rules about every listing."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.freight import route, storage
from frostlane.freight.listings import PastDeal, Store
from frostlane.freight.roads import Roads
from frostlane.matching.board import Board
from frostlane.matching.kernels.search import Barred
from frostlane.matching.preference import Preference
from frostlane.matching.results import Want
from frostlane.matching.shelf import SortedShelf
from frostlane.matching.transport import Transport
from tests.matching.markets import CITIES, NOW, hours, place, random_market

SHORTCUTS = Roads(real=[(place("郑州"), place("西安"), 300_000), (place("武汉"), place("合肥"), 900_000)])


@given(st.integers(0, 10**6), st.sampled_from([1, 3, 1000]))
def test_blocks_hold_each_listing_once_and_know_its_ranges(seed, distinct_values):
    rng, shelf, held = np.random.default_rng(seed), SortedShelf([5, 0, 5]), {}
    for count in rng.integers(1, 400, 4):
        ids, sketches = rng.integers(0, 600, count).astype(str), rng.integers(0, distinct_values, (count, 3))
        shelf.put([SimpleNamespace(id=id) for id in ids], sketches, [0] * count, [0] * count)
        held |= dict(zip(ids, sketches.tolist(), strict=True))
        for id in rng.permutation(list(held))[: rng.integers(len(held))]:
            del held[id]
            shelf.remove(id)
    blocks, found = shelf.blocks, []
    for block in np.flatnonzero(blocks.sizes):
        table, members = blocks.tables[block, :, : blocks.sizes[block]], blocks.members[block, : blocks.sizes[block]]
        found += [(shelf.listings[slot].id, sketch) for slot, sketch in zip(members, table.T.tolist(), strict=True)]
        assert (blocks.lows[:, block] == table.min(axis=1)).all() and (
            blocks.highs[:, block] == table.max(axis=1)
        ).all()
    assert sorted(found) == sorted(held.items())


@pytest.mark.parametrize("roads", [Roads(), SHORTCUTS], ids=["estimated", "real distances"])
@pytest.mark.parametrize(("kinds", "copies"), [(30, 150), (150, 30)], ids=["narrow blocks", "mixed blocks"])
def test_passing_over_blocks_loses_no_contender(roads, kinds, copies):
    rng, transport = random.Random(3), Transport(roads, NOW)
    cargo, trucks, _ = random_market(3, kinds, roads)
    cargo = [replace(one, id=f"{one.id}/{n}", price_fen=rng.randrange(10**6)) for n in range(copies) for one in cargo]
    trucks = [
        replace(one, id=f"{one.id}/{n}", price_per_km_fen=rng.randrange(900)) for n in range(copies) for one in trucks
    ]
    transport.put_cargo(cargo, [0] * len(cargo))
    transport.put_trucks(trucks, [0] * len(trucks))
    nobody = Barred(transport.trucks.companies, -1, transport.trucks.until, 0.0, np.zeros(0, np.int64))
    searches = [(lambda *of: transport.suited(of[1], nobody, of[2]), Want.LOADS, 0)]
    for want in (Want.TRUCKS, Want.LOADS):
        searches += [(lambda want, slot, n: transport.best(want, slot, nobody, n, 30.0), want, 30)]
        searches += [(lambda want, slot, n: transport.nearest_misses(want, slot, nobody, n), want, 0)]
    for search, want, within in searches:
        compared = 0
        for slot in range(30):
            everything, few = search(want, slot, 10**6), search(want, slot, 5)
            floor = np.sort(everything.scores)[-5] - within if len(everything.scores) >= 5 else -np.inf
            assert sorted(few.slots) == sorted(everything.slots[everything.scores >= floor])
            compared += len(few.slots) < len(everything.slots)
        assert compared >= 5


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
