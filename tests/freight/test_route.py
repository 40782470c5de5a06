import itertools
import random
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from benchmarks.planner import markets
from frostlane.errors import InputError
from frostlane.freight import route
from frostlane.freight.kernels.insertion import best_insertion
from frostlane.freight.kernels.layout import UNLIMITED
from frostlane.freight.listings import Place, Stop, TempRange
from frostlane.freight.packing import Atlas, Fleet, pack_cargo
from frostlane.freight.roads import Roads
from frostlane.freight.route import Insertion, Refusal
from frostlane.freight.rules import Rules
from tests.freight import checker
from tests.freight.board import CHANGSHA, KAIFENG, NOW, ROADS, WUHAN, ZHENGZHOU, at, booked, cargo, hold, order, truck

EVEN_SPEED = Rules(town_km=0)
LATER = {"pickup_from": at(5, 8), "pickup_to": at(7, 0)}


def insert(load, onto, now=NOW, roads=ROADS):
    return route.insert(load, onto, roads, now)


def sizes(refusal):
    return {violation.code: violation.amount for violation in refusal.violations}


def warned(loaded):
    return [(warning.code, warning.cargo_ids) for warning in route.schedule(loaded, ROADS, NOW).warnings]


def done(loaded, *times):
    stops = tuple(replace(stop, done_at=time) for stop, time in itertools.zip_longest(loaded.stops, times))
    return replace(loaded, stops=stops)


@pytest.fixture
def part_loaded():
    """18 t, with 10 t 郑州→武汉 and 6 t 郑州→长沙."""
    loads = cargo("a", tonnes=10, pallets=10, volume_l=30_000), cargo("b", tonnes=6, destination=CHANGSHA, pallets=6)
    return booked(truck("T", hold(18, pallets=18, volume_l=50_000)), *loads)


def test_capacity_differs_by_leg(part_loaded):
    accepted = insert(cargo("c", tonnes=9, origin=WUHAN, destination=CHANGSHA, **LATER), part_loaded)
    assert order(accepted.stops) == "+b +a -a +c -c -b"
    assert (accepted.extra_m, accepted.empty_m) == (0, 0)
    assert [visit.loads[0].weight_kg for visit in accepted.schedule.visits] == [6000, 16000, 6000, 15000, 6000, 0]
    refused = insert(cargo("d", tonnes=3), part_loaded)
    assert sizes(refused) == {"weight": 1000}
    assert str(refused.violations[0].text) == "1 t over the payload of 18 t on leaving 郑州."


def test_each_broken_rule_is_named_with_its_size(part_loaded):
    assert sizes(insert(cargo("d", pallets=5, volume_l=21_500), part_loaded)) == {"volume": 1500, "pallets": 3}
    assert sizes(insert(cargo("d", "香蕉"), part_loaded)) == {"temperature": 31}
    assert sizes(insert(cargo("d", "冻牛肉", halal=True), part_loaded)) == {"goods": 1}
    assert sizes(insert(cargo("d", "黄瓜"), truck("T", hold(max_c=0)))) == {"temperature": 10}
    assert sizes(insert(cargo("d"), truck(available_from=at(5, 14, 40)))) == {"time": 40}


def test_a_window_bounds_the_start_of_service():
    assert insert(cargo("a"), truck(available_from=at(5, 14))).pickup_at == at(5, 14)
    assert insert(cargo("a", deliver_from=at(7, 6)), truck()).delivery_at == at(7, 6)


def test_earlier_promises_are_kept():
    promised = booked(truck(), cargo("a", deliver_by=at(5, 19, 30), pickup_to=at(5, 8)))
    refusal = insert(cargo("b", "冻虾", sealed=True), promised)
    assert refusal.codes == ("time",)


def test_a_short_cut_past_a_real_distance_is_not_trusted():
    roads, between = Roads(real=[(WUHAN, CHANGSHA, 900_000)]), Place("岳阳", 29.4, 113.1)
    promised = cargo("a", origin=WUHAN, destination=CHANGSHA, pickup_to=at(6, 0), deliver_by=at(6, 11))
    team = truck(drivers=2, stops=(Stop(promised, "pickup"), Stop(promised, "delivery")))
    assert route.schedule(team, roads, NOW).feasible
    assert insert(cargo("b", destination=between), team, roads=roads).codes == ("time",)


def test_compartments_have_their_own_setpoints():
    both = booked(truck("T", hold(8), hold(8, 0, 15)), cargo("a"), cargo("b", "香蕉"))
    assert [load.setpoint_c for load in route.schedule(both, ROADS, NOW).visits[1].loads] == [-20, 14]
    assert insert(cargo("c", "胰岛素"), booked(truck("T", hold(8), hold(8)), cargo("a"))).codes == ("goods",)


def test_the_setpoint_may_change_once_a_load_is_off():
    onward = insert(cargo("b", "香蕉", origin=WUHAN, destination=CHANGSHA, **LATER), booked(truck(), cargo("a")))
    assert [visit.loads[0].setpoint_c for visit in onward.schedule.visits] == [-20, None, 14, None]


@pytest.mark.parametrize(
    ("zone", "drivers", "rest_minutes"),
    [
        ("Asia/Shanghai", 1, 20 + 20 + 480),
        ("Asia/Shanghai", 2, 40),
        ("Europe/Berlin", 1, 45 + 660),
        ("America/Chicago", 1, 630),
    ],
)
def test_rests_in_twelve_hours_of_driving(zone, drivers, rest_minutes):
    start = replace(ZHENGZHOU, zone=zone)
    roads = Roads(EVEN_SPEED, [(start, WUHAN, 720_000)])
    fit = insert(cargo("a", origin=start), truck(location=start, drivers=drivers), roads=roads)
    assert fit.delivery_at == at(5, 9) + timedelta(hours=12, minutes=rest_minutes)


@pytest.mark.parametrize(("second_opens", "rest_hours"), [(at(5, 8), 8), (at(6, 6), 0)])
def test_driving_adds_up_across_legs_unless_a_long_wait_comes_between(second_opens, rest_hours):
    roads = Roads(EVEN_SPEED, [(ZHENGZHOU, WUHAN, 420_000), (WUHAN, CHANGSHA, 210_000)])
    second = cargo("b", origin=WUHAN, destination=CHANGSHA, pickup_from=second_opens, pickup_to=at(7, 0))
    last = insert(second, booked(truck(), cargo("a")), roads=roads).schedule.visits[-1]
    assert last.rest_s // 3600 == rest_hours


def test_times_are_local_to_each_stop_across_a_change_of_clocks():
    chicago, phoenix = (
        Place("Chicago", 41.88, -87.63, "America/Chicago"),
        Place("Phoenix", 33.45, -112.07, "America/Phoenix"),
    )
    start = datetime(2027, 3, 13, 20, tzinfo=ZoneInfo(chicago.zone))
    rules = Rules(town_km=0, america_rests=None)
    load = cargo("a", origin=chicago, destination=phoenix, pickup_from=start, pickup_to=start)
    ready = truck(location=chicago, available_from=start, available_to=start + timedelta(days=5))
    fit = insert(load, ready, roads=Roads(rules, [(chicago, phoenix, 2_820_000)]))
    assert fit.delivery_at.isoformat() == "2027-03-15T19:00:00-07:00"


def test_a_truck_that_must_return_counts_the_way_back():
    fit = insert(cargo("a"), truck(must_return=True))
    assert fit.extra_m == fit.schedule.distance_m == 2 * fit.schedule.empty_m
    assert isinstance(insert(cargo("a"), truck(available_to=at(6, 0), heading_to=ZHENGZHOU)), Insertion)
    assert "be back" in str(insert(cargo("a"), truck(available_to=at(6, 0), must_return=True)).violations[0].text)


def test_nothing_is_loaded_in_the_past():
    assert insert(cargo("a"), truck(), now=at(5, 12)).pickup_at == at(5, 12)
    assert sizes(insert(cargo("a"), truck(), now=at(5, 15))) == {"time": 60}


def test_a_truck_that_has_just_loaded_takes_more_but_not_once_it_has_left():
    loaded, more = done(booked(truck(), cargo("a")), at(5, 9)), cargo("b")
    assert order(insert(more, loaded, now=at(5, 9, 30)).stops) == "+a +b -b -a"
    assert insert(more, loaded, now=at(5, 13)).codes == ("time",)
    onward = insert(cargo("c", origin=WUHAN, destination=CHANGSHA, pickup_to=at(5, 21)), loaded, now=at(5, 13))
    assert order(onward.stops) == "+a -a +c -c"
    assert onward.schedule.visits[0].leaves_at == at(5, 9)


def test_a_stop_that_is_late_already_may_not_become_later():
    late = done(booked(truck(), cargo("a", deliver_by=at(5, 20))), at(5, 12))
    assert [violation.code for violation in route.schedule(late, ROADS, at(5, 12)).violations] == ["time"]
    assert isinstance(insert(cargo("b"), late, now=at(5, 12)), Refusal)
    assert insert(cargo("c", origin=WUHAN, destination=CHANGSHA, **LATER), late, now=at(5, 12)).schedule.feasible


def test_a_pair_that_was_overridden_is_not_held_against_a_new_cargo():
    overridden = booked(truck(), cargo("a", "苹果"), cargo("b", "生菜", mixing_override=True))
    assert warned(overridden) == [("override", ("b", "a"))]
    stops = tuple(replace(stop, cargo=replace(stop.cargo, mixing_override=False)) for stop in overridden.stops)
    assert insert(cargo("c", "樱桃"), replace(overridden, stops=stops)).schedule.feasible


def test_a_blocked_unloading_is_avoided_where_that_is_free_and_flagged_where_not(part_loaded):
    assert warned(part_loaded) == []
    crossing = booked(truck(), cargo("near"), cargo("far", origin=KAIFENG, destination=CHANGSHA))
    assert warned(crossing) == [("blocked", ("near", "far"))]


def test_yoghurt_brings_tolls_back_only_on_a_truck_full_of_produce():
    yoghurt = cargo("yoghurt", "酸奶")
    assert warned(booked(truck(), cargo("a", "生菜", 15), yoghurt)) == [("green_channel", ("yoghurt",))]
    assert warned(booked(truck(), cargo("a", "生菜", 10), yoghurt)) == []
    assert warned(booked(truck(), cargo("a", "生菜", 15), cargo("b", "芹菜"))) == []


def test_unknown_goods_in_another_compartment_are_said_to_be_unchecked():
    odd = cargo("odd", "某某货", temp=TempRange(0, 4))
    assert warned(booked(truck("T", hold(), hold()), cargo("a", "生菜"), odd)) == [("unchecked", ("odd",))]


@pytest.mark.parametrize("actions", [["delivery", "pickup"], ["pickup"], ["pickup", "pickup", "delivery"]])
def test_stops_out_of_order_are_refused(actions):
    with pytest.raises(InputError, match="out of order"):
        route.schedule(truck(stops=tuple(Stop(cargo("a"), action) for action in actions)), ROADS, NOW)


def test_a_cargo_is_not_put_on_one_truck_twice(part_loaded):
    with pytest.raises(InputError, match="already"):
        insert(cargo("a"), part_loaded)


def test_given_stops_are_checked_against_the_booked_ones(part_loaded):
    fit = insert(cargo("c"), part_loaded)
    assert route.extend(part_loaded, fit.stops, ROADS, NOW) == fit.schedule
    with pytest.raises(InputError, match="must stay"):
        route.extend(part_loaded, fit.stops[1:], ROADS, NOW)
    left = done(booked(truck(), cargo("a")), at(5, 9))
    stops = insert(cargo("b"), left, now=at(5, 9)).stops
    assert "on its way" in str(route.extend(left, stops, ROADS, at(5, 13)).violations[0].text)


def placements(load, onto):
    for compartment in range(len(onto.compartments)):
        for first, second in itertools.combinations_with_replacement(range(len(onto.stops) + 1), 2):
            stops = list(onto.stops)
            stops.insert(second, Stop(load, "delivery", compartment))
            stops.insert(first, Stop(load, "pickup", compartment))
            yield stops


@pytest.mark.parametrize("seed", range(12))
def test_the_rule_agrees_with_trying_every_placement(seed):
    market = markets.market(50, 3, seed, cities=1 + seed % 3)
    fitted = 0
    for onto in market.trucks:
        for load in market.cargo:
            answer = insert(load, onto)
            tried = [(checker.broken_rules(onto, stops, NOW), stops) for stops in placements(load, onto)]
            if feasible := [checker.distance(onto, stops) for broken, stops in tried if not broken]:
                assert not checker.broken_rules(onto, answer.stops, NOW)
                assert checker.distance(onto, onto.stops) + answer.extra_m == pytest.approx(min(feasible), abs=3)
                assert route.schedule(replace(onto, stops=answer.stops), ROADS, NOW) == answer.schedule
                onto = replace(onto, stops=answer.stops if len(onto.stops) < 10 else onto.stops)
                fitted += 1
            else:
                nearest = min(("time" in broken, len(broken)) for broken, _ in tried)
                assert ("time" in answer.codes, len(answer.codes)) == nearest
                assert set(answer.codes) in [broken for broken, _ in tried]
    assert fitted


def test_a_fleet_that_is_changed_one_truck_at_a_time_answers_like_a_fresh_one():
    rng, market = random.Random(1), markets.market(40, 30, cities=1)
    fleet, held = Fleet(Atlas(ROADS)), {}
    for _ in range(400):
        slot, onto = rng.randrange(12), rng.choice(market.trucks)
        fit = insert(rng.choice(market.cargo[1:]), onto)
        if slot in held and rng.random() < 0.2:
            fleet.drop(slot)
            del held[slot]
        else:
            held[slot] = replace(onto, stops=getattr(fit, "stops", ()))
            fleet.put([slot], [held[slot]], NOW)
    assert len(fleet.routes.stops) < 200
    later = NOW + timedelta(hours=14)
    fleet.advance(later)
    packed = pack_cargo(market.cargo, fleet.atlas)
    for (slot, onto), (index, load) in itertools.product(held.items(), enumerate(market.cargo)):
        if all(stop.cargo is not load for stop in onto.stops):
            fit = best_insertion(fleet.atlas.network, fleet.routes, slot, packed[index], UNLIMITED, 0)
            assert (fit.extra_m if fit.found else None) == getattr(insert(load, onto, later), "extra_m", None)
