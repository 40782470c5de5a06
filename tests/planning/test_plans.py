import itertools
import json
import random
from dataclasses import replace

import pytest

from benchmarks.planner import markets
from frostlane._compiled import set_threads
from frostlane.errors import InputError
from frostlane.freight import costs, route
from frostlane.freight.listings import Place, Stop
from frostlane.planning import (
    Effort,
    Footprint,
    Plan,
    PlannedStop,
    Problem,
    Result,
    Route,
    evaluate,
    explain,
    from_json,
    move,
    outline,
    sheet,
    solve,
    to_json,
)
from frostlane.planning.chain import Chain
from tests.freight import checker
from tests.freight.board import CHANGSHA, GUANGZHOU, NOW, ROADS, WUHAN, at, booked, cargo, hold, order, truck

QUICK = Effort(iterations=400)


def problem(loads, trucks, **others):
    return Problem(cargo=tuple(loads), trucks=tuple(trucks), now=NOW, **others)


def carried(result):
    return {trip.truck: set(trip.added) for trip in result.trips}


def reasons(result):
    return {left.cargo: left.codes for left in result.unplanned}


def with_bookings_and_pins(market, seed):
    rng, loads, trucks = random.Random(seed), list(market.cargo), []
    for one in market.trucks:
        for load in rng.sample(loads, 3):
            if isinstance(fit := route.insert(load, one, ROADS, NOW), route.Insertion) and rng.random() < 0.5:
                one = replace(one, stops=fit.stops)
                loads.remove(load)
        trucks.append(one)
    return problem(loads, trucks, pins={load.id: rng.choice(trucks).id for load in rng.sample(loads, 4)})


@pytest.fixture(scope="module")
def market():
    return with_bookings_and_pins(markets.market(60, 12, cities=3), 0)


@pytest.mark.parametrize("seed", range(16))
def test_an_independent_checker_finds_no_broken_rule(seed):
    generated = markets.market(90, 6 + 3 * seed, seed, cities=1 + seed % 4, priced=seed % 3 / 2)
    market = with_bookings_and_pins(generated, seed)
    result = solve(market, Effort(iterations=1000, seed=seed, chains=2))
    assert result.feasible
    assert result.loads > 5
    added = [id for trip in result.trips for id in trip.added]
    assert sorted(added + list(reasons(result))) == sorted(load.id for load in market.cargo)
    assert all(codes and "not_chosen" not in codes for codes in reasons(result).values())
    for trip in result.trips:
        one = market.truck_by_id(trip.truck)
        assert checker.broken_rules(one, trip.stops, NOW) == set()
        assert tuple(stop for stop in trip.stops if stop.cargo.id not in trip.added) == one.stops
        assert trip.total.distance_m == pytest.approx(checker.distance(one, trip.stops), abs=5)
        assert sum((share.part for share in trip.shares), Footprint()) == trip.total
        assert all(market.pins.get(id, trip.truck) == trip.truck for id in trip.added)
        if all(id not in market.pins and market.cargo_by_id(id).price_fen for id in trip.added):
            assert trip.revenue_fen >= trip.added_cost_fen


def test_chains_that_join_their_gains_in_a_large_plan_break_no_rule():
    market = markets.market(300, 110, cities=2)
    first, later = (solve(market, Effort(iterations=steps, chains=3)) for steps in (0, 600))
    assert len(later.trips) > 50
    assert later.profit_fen > first.profit_fen
    assert sorted([id for trip in later.trips for id in trip.added] + list(reasons(later))) == sorted(
        load.id for load in market.cargo
    )
    assert not any(checker.broken_rules(market.truck_by_id(trip.truck), trip.stops, NOW) for trip in later.trips)


def best_profit(one, loads):
    """By trying every order of stops, in a truck with one compartment."""
    stops = [Stop(load, action) for load in loads for action in ("pickup", "delivery")]
    orders = (
        o
        for o in itertools.permutations(stops)
        if all(o.index(a) < o.index(b) for a, b in zip(stops[::2], stops[1::2], strict=True))
    )
    shortest = min((checker.distance(one, o) for o in orders if not checker.broken_rules(one, o, NOW)), default=None)
    if shortest is None:
        return -float("inf")
    return sum(load.price_fen for load in loads) - costs.trip_cost_fen(one, shortest, ROADS.rules) if loads else 0


@pytest.mark.parametrize("seed", range(6))
def test_a_tiny_problem_is_solved_to_the_optimum(seed):
    generated = markets.market(3, 2, seed, cities=2, priced=1)
    loads = [replace(load, pickup_from=at(5, 0), pickup_to=at(6, 12), deliver_by=None) for load in generated.cargo]
    trucks = [truck(one.id, hold(6 + 8 * n), location=one.location) for n, one in enumerate(generated.trucks)]
    best = max(
        sum(best_profit(one, [load for load, to in zip(loads, choice, strict=True) if to is one]) for one in trucks)
        for choice in itertools.product([None, *trucks], repeat=len(loads))
    )
    assert solve(problem(loads, trucks), QUICK).profit_fen == pytest.approx(best, abs=3)


def test_apples_lettuce_bananas_dumplings_and_insulin():
    loads = [
        cargo("apples", "苹果", 8, price_fen=500_000),
        cargo("lettuce", "生菜", 3, price_fen=200_000),
        cargo("bananas", "香蕉", 3, price_fen=150_000),
        cargo("dumplings", "速冻水饺", 4, destination=CHANGSHA, price_fen=450_000),
        cargo("insulin", "胰岛素", 0.2, price_fen=100_000),
    ]
    day = problem(loads, [truck("T", hold(9), hold(9))])
    result = solve(day, QUICK)
    (trip,) = result.trips
    assert set(trip.added) == {"apples", "dumplings"}
    assert order(trip.stops).endswith("-apples -dumplings")
    assert {load.setpoint_c for load in trip.schedule.visits[1].loads} == {2, -20}
    assert {share.cargo: round(share.fraction, 2) for share in trip.shares} == {"apples": 0.56, "dumplings": 0.44}
    assert trip.saving.cost_fen > 0
    told = {left.cargo: " ".join(str(reason.text) for reason in left.reasons) for left in result.unplanned}
    assert "ethylene" in told["lettuce"] or "temperature" in told["lettuce"]
    assert reasons(result)["bananas"] == ("temperature",)
    assert "medicine" in told["insulin"]

    replanned = solve(day.pinned("insulin", "T"), QUICK)
    assert carried(replanned) == {"T": {"insulin"}}
    assert set(reasons(replanned).values()) == {("goods",)}
    assert solve(day.pinned("insulin", "T").pinned("insulin", None), QUICK) == result


def test_a_plan_warns_where_it_loses_the_toll_exemption():
    (trip,) = solve(problem([cargo("lettuce", "生菜", 15), cargo("yoghurt", "酸奶")], [truck()]), QUICK).trips
    assert [warning.code for warning in trip.schedule.warnings] == ["green_channel"]


def test_loads_that_pay_only_together_are_carried():
    loads = [cargo(id, price_fen=100_000) for id in "abcd"]
    assert carried(solve(problem(loads, [truck()]), QUICK)) == {"T": set("abcd")}
    short = solve(problem(loads[:3], [truck()]), QUICK)
    assert reasons(short) == dict.fromkeys("abc", ("unprofitable",))
    assert (
        short.unplanned[0].reasons[0].amount
        == costs.trip_cost_fen(truck(), ROADS.distance_m(truck().location, WUHAN), ROADS.rules) - 100_000
    )


def test_cargo_without_a_price_is_carried_whenever_it_can_be():
    result = solve(problem([cargo("open", tonnes=12), cargo("rich", tonnes=12, price_fen=9_000_000)], [truck()]), QUICK)
    assert (carried(result), reasons(result)) == ({"T": {"open"}}, {"rich": ("weight",)})


def test_a_bigger_truck_is_used_where_it_replaces_several_small_ones():
    small = [truck(f"S{n}", hold(1)) for n in range(6)]
    assert set(carried(solve(problem([cargo(id) for id in "abcdef"], [*small, truck("big")]), QUICK))) == {"big"}


def test_booked_trucks_and_those_that_drive_home_anyway_cost_only_their_detour():
    cheap = cargo("cheap", price_fen=30_000)
    for one in (booked(truck(), cargo("old")), truck(heading_to=WUHAN, must_return=True)):
        (trip,) = solve(problem([cheap], [one]), QUICK).trips
        assert trip.added_cost_fen == (0 if one.stops else 20_000)


def test_cargo_that_no_truck_can_take_says_why():
    loads = [
        cargo("heavy", tonnes=40),
        cargo("tuna", "超低温金枪鱼"),
        cargo("far", origin=GUANGZHOU),
        cargo("stay", storage_only=True),
    ]
    expected = {"heavy": ("weight",), "tuna": ("temperature",), "far": ("time",), "stay": ("storage_only",)}
    assert reasons(solve(problem(loads, [truck()]), QUICK)) == expected
    assert reasons(solve(problem(loads[:1], []), QUICK)) == {"heavy": ("no_truck",)}
    assert solve(problem([], [truck()]), QUICK).plan == Plan()


def test_a_cargo_pinned_to_a_truck_that_cannot_take_it_is_left_out():
    pinned = problem([cargo("a", tonnes=5)], [truck("big"), truck("small", hold(2))], pins={"a": "small"})
    assert reasons(solve(pinned, QUICK)) == {"a": ("weight",)}


def test_real_distances_are_used_even_where_the_way_round_is_shorter():
    ferry = Place("渡口", 32.5, 114.0)
    loads = [cargo("a", deliver_by=at(6, 6)), cargo("b", origin=ferry, pickup_to=at(6, 0), price_fen=1)]
    result = solve(problem(loads, [truck(drivers=2)], real_distances=((truck().location, WUHAN, 1_100_000),)), QUICK)
    assert carried(result) == {"T": {"a", "b"}}
    assert result.total.distance_m < 700_000


def test_moving_a_load_shows_what_it_breaks():
    day = problem([cargo("pork", tonnes=10), cargo("bananas", "香蕉", 10)], [truck("A"), truck("B")])
    result = solve(day, QUICK)
    porks = next(trip.truck for trip in result.trips if "pork" in trip.added)
    moved = evaluate(day, move(day, result.plan, "bananas", porks))
    assert not moved.feasible
    assert {(v.code, v.amount) for v in moved.trips[0].schedule.violations} == {("temperature", 31), ("weight", 2000)}
    dropped = evaluate(day, move(day, moved.plan, "bananas", None))
    assert dropped.feasible
    assert reasons(dropped) == {"bananas": ("not_chosen",)}


@pytest.mark.parametrize(
    "routes",
    [
        [("X", "+a -a")], [("A", "+x -x")], [("A", "-a +a")], [("A", "+a")], [("A", "-a")], [("A", "+a -a"), ("A", "")],
        [("A", "+a -a"), ("B", "+a -a +old -old")], [("B", "+a -a")], [("A", "+old -old")], [("B", "-old +old")],
    ],
)  # fmt: skip
def test_a_plan_that_makes_no_sense_is_refused(routes):
    actions = {"+": "pickup", "-": "delivery"}
    plan = Plan(
        tuple(Route(id, tuple(PlannedStop(s[1:], actions[s[0]]) for s in stops.split())) for id, stops in routes)
    )
    with pytest.raises(InputError):
        evaluate(problem([cargo("a")], [truck("A"), booked(truck("B"), cargo("old"))]), plan)


@pytest.mark.parametrize(
    "build",
    [
        lambda: problem([cargo("a"), cargo("a")], []),
        lambda: problem([cargo("a")], [booked(truck(), cargo("a"))]),
        lambda: problem([], [truck(), truck()]),
        lambda: problem([cargo("a")], [truck()], pins={"a": "X"}),
        lambda: problem([cargo("a")] * 5001, []),
        lambda: Effort(seconds=float("nan")),
        lambda: Effort(iterations=-1),
    ],
)
def test_a_problem_that_makes_no_sense_is_refused(build):
    with pytest.raises(InputError):
        build()


def test_the_same_seed_and_iterations_give_the_same_plan_on_any_number_of_threads(market):
    plans = []
    try:
        for threads, seed in ((1, 1), (3, 1), (3, 2)):
            set_threads(threads)
            plans.append(solve(market, Effort(iterations=100, seed=seed)).plan)
    finally:
        set_threads(None)
    assert plans[0] == plans[1] != plans[2]


def test_progress_is_reported_and_a_stop_keeps_the_best_plan_so_far(market):
    seen = []
    result = solve(market, Effort(iterations=2000), seen.append, stop=lambda: len(seen) == 3)
    assert [one.fraction for one in seen] == [1 / 64, 2 / 64, 3 / 64]
    assert result.interrupted and result.feasible
    assert evaluate(market, seen[-1].plan).loads == seen[-1].loads
    assert result.loads >= seen[-1].loads > 0


def test_ctrl_c_keeps_the_best_plan_so_far(market, monkeypatch):
    advance = Chain.advance

    def interrupted(chain, progress, steps):
        if chain.steps > 50:
            raise KeyboardInterrupt
        advance(chain, progress, steps)

    monkeypatch.setattr(Chain, "advance", interrupted)
    result = solve(market, Effort(seconds=3600))
    assert result.interrupted and result.feasible and result.loads


def test_a_time_limit_ends_the_search_and_a_small_problem_ends_early(market):
    assert solve(market, Effort(seconds=0.05, iterations=10**12)).loads
    assert solve(market, Effort(seconds=0)).iterations == 0
    assert solve(problem([cargo("a")], [truck()]), Effort(seconds=3600, chains=1)).iterations == 2400


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_that_reuses_an_earlier_result_reads_as_one_worked_out_afresh(seed):
    rng, market = random.Random(seed), with_bookings_and_pins(markets.market(90, 16, seed, cities=3), seed)
    earlier = solve(market, QUICK)
    plan, previous, reused, revised = earlier.plan, earlier, 0, 0
    for load in rng.sample(market.cargo, 6):
        to = rng.choice([None, rng.choice(market.trucks).id])
        market, plan = market.pinned(load.id, to), move(market, plan, load.id, to)
        afresh, edited = evaluate(market, plan), outline(market, plan, earlier)
        explained = explain(market, plan, [left.cargo for left in edited.unplanned], earlier)
        assert (edited.trips, explained) == (afresh.trips, afresh.unplanned)
        assert explain(market, plan, [left.cargo for left in explained], previous) == explained
        previous = afresh
        reused += sum(any(left is old for old in earlier.unplanned) for left in explained)
        revised += sum(left not in earlier.unplanned for left in explained)
    assert reused and revised


def test_problem_plan_and_result_survive_json(market):
    market = replace(market, real_distances=((WUHAN, CHANGSHA, 350_000),))
    result = solve(market, QUICK)
    assert result.unplanned
    for value in (market, result.plan, result, result.trips[0]):
        text = json.dumps(to_json(value))
        assert from_json(type(value), json.loads(text)) == from_json(type(value), text) == value
    for damaged, cause in [
        ({"version": 2, "value": {}}, "later version"),
        ("[", "not a plan"),
        ({"version": 1, "value": {"plan": 3}}, "damaged"),
    ]:
        with pytest.raises(InputError, match=cause):
            from_json(Result, damaged)


def test_the_sheet_has_a_row_for_each_stop_and_each_cargo_left_out(market):
    result = solve(market, QUICK)
    header, rows = sheet.table(market, result)
    assert len(rows) == sum(len(trip.stops) for trip in result.trips) + len(result.unplanned)
    column = header.index("Share of cost (¥)")
    assert sum(row[column] or 0 for row in rows) == pytest.approx(result.total.cost_fen / 100)
