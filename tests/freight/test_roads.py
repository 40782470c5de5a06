import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.freight import costs
from frostlane.freight.listings import Place
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Rests, Rules
from tests.freight import checker
from tests.freight.board import CHANGSHA, ROADS, WUHAN, ZHENGZHOU, cargo, truck

DALIAN, YANTAI = Place("大连", 38.91, 121.61, code="210200"), Place("烟台", 37.46, 121.45, code="370600")
anywhere = st.builds(Place, st.just(""), st.floats(-80, 80), st.floats(-85, 85))


@given(anywhere, anywhere)
def test_the_estimate_is_the_great_circle_times_the_road_factor(a, b):
    assert ROADS.distance_m(a, b) == pytest.approx(checker.metres(a, b), abs=1)


def test_the_first_kilometres_are_driven_at_town_speed():
    roads = Roads(real=[(ZHENGZHOU, WUHAN, 7_000), (ZHENGZHOU, CHANGSHA, 130_000)])
    assert roads.driving_s(ZHENGZHOU, WUHAN) == 12 * 60
    assert roads.driving_s(ZHENGZHOU, CHANGSHA) == round(3600 * (10 / 35 + 2))
    assert roads.driving_s(WUHAN, WUHAN) == 0


def test_a_real_distance_holds_both_ways_unless_both_are_given():
    roads = Roads(real=[(DALIAN, YANTAI, 1_450_000), (ZHENGZHOU, WUHAN, 510_000), (WUHAN, ZHENGZHOU, 520_000)])
    assert roads.distance_m(DALIAN, YANTAI) == roads.distance_m(YANTAI, DALIAN) == 1_450_000
    assert (roads.distance_m(ZHENGZHOU, WUHAN), roads.distance_m(WUHAN, ZHENGZHOU)) == (510_000, 520_000)
    assert roads.distance_m(DALIAN, WUHAN) == ROADS.distance_m(DALIAN, WUHAN)


def test_a_real_distance_between_cities_corrects_their_districts():
    roads, district = Roads(real=[(DALIAN, YANTAI, 1_450_000)]), Place("金州区", 39.1, 121.72, code="210213")
    assert roads.distance_m(district, YANTAI) == pytest.approx(1_450_000, rel=0.03)
    assert roads.distance_m(district, DALIAN) == ROADS.distance_m(district, DALIAN)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Roads(real=[(DALIAN, YANTAI, -1)]),
        lambda: Rules(speed_kmh=0),
        lambda: Rules(road_factor=float("nan")),
        lambda: Rests(break_after_minutes=0, break_minutes=1, rest_after_minutes=1, rest_minutes=1),
    ],
)
def test_absurd_presets_are_refused(build):
    with pytest.raises(InputError):
        build()


def test_a_trip_is_shared_by_mass_times_direct_distance():
    roads = Roads(real=[(ZHENGZHOU, WUHAN, 200_000), (ZHENGZHOU, CHANGSHA, 500_000)])
    fractions = costs.shares([cargo("a", tonnes=10, destination=CHANGSHA), cargo("b", tonnes=5)], roads)
    assert costs.split(1000, fractions) == [833, 167]


def test_loads_that_go_nowhere_are_shared_by_mass():
    loads = [cargo("a", tonnes=3, destination=ZHENGZHOU), cargo("b", tonnes=1, destination=ZHENGZHOU)]
    assert costs.shares(loads, ROADS) == [0.75, 0.25]


@given(st.integers(0, 10**9), st.lists(st.integers(1, 1000), min_size=1, max_size=9))
def test_parts_add_up_exactly(total, weights):
    parts = costs.split(total, [weight / sum(weights) for weight in weights])
    assert sum(parts) == total
    assert parts == pytest.approx([total * weight / sum(weights) for weight in weights], abs=1.001)


def test_cost_and_carbon_follow_the_body_unless_the_truck_states_its_own():
    assert costs.trip_cost_fen(truck(), 100_000, Rules()) == 20_000 + 100 * 590
    assert costs.trip_cost_fen(truck(price_per_km_fen=400, fixed_cost_fen=0), 100_000, Rules()) == 40_000
    assert costs.co2e_g(truck(), 100_000, Rules()) == round(29 * 1.12 * 3490)
