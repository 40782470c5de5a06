from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.matching.preference import NOTHING_KNOWN, Preference, deal_frame
from frostlane.matching.preference.evidence import EVIDENCE
from frostlane.matching.preference.history import day_of, history_of, lane_of, numbered
from frostlane.matching.preference.kernels import weigh
from frostlane.matching.preference.market import Market
from tests.preference.builders import (
    ELSEWHERE,
    HERE,
    NOW,
    PLACES,
    QINGZHOU,
    SHANGHAI,
    deal,
    for_partner,
    for_shipper,
    market,
)


def test_with_no_history_everyone_is_a_newcomer():
    model = Preference.fit([])
    assert for_shipper(model, "me", ["a", "b"]) == {"a": NOTHING_KNOWN, "b": NOTHING_KNOWN}
    assert for_partner(model, "a", [("me", HERE)]) == [NOTHING_KNOWN]
    assert for_shipper(model, "me", []) == {} and for_partner(model, "a", []) == []
    assert model.is_newcomer(model.indexes(["a"])).all()
    assert model.explain_partners("me", *HERE, [0])[0] == model.companies_like_yours("me") == []


def test_this_lane_beats_a_nearby_one_which_beats_a_far_one():
    lanes = {"same": HERE, "nearby": (QINGZHOU, SHANGHAI), "far": ELSEWHERE}
    model = Preference.fit(deal("other", name, lane) for name, lane in lanes.items())
    scores = for_shipper(model, "me", [*lanes, "new"])
    assert 1 > scores["same"] > scores["nearby"] > scores["far"] >= scores["new"]


def test_recent_beats_old_and_own_beats_others():
    model = Preference.fit([deal("me", "mine"), deal("other", "theirs"), deal("other", "old", days_ago=300)])
    scores = for_shipper(model, "me", ["mine", "theirs", "old"])
    assert scores["mine"] > scores["theirs"] > scores["old"] > NOTHING_KNOWN


def test_a_history_from_years_ago_still_speaks():
    assert for_shipper(Preference.fit([deal("me", "a", days_ago=3000)]), "me", ["a"])["a"] > 0.7


def test_deals_without_places_count_for_the_pair():
    model = Preference.fit([deal("me", "a", (None, None)), deal("other", "b", (None, SHANGHAI))])
    assert for_shipper(model, "me", ["a"])["a"] > NOTHING_KNOWN + 0.02


def test_stores_and_carriers_are_learned_apart():
    model = Preference.fit([deal("me", "a", kind="store")])
    assert for_shipper(model, "me", ["a"], kind="store")["a"] > for_shipper(model, "me", ["a"])["a"] == NOTHING_KNOWN
    assert for_partner(model, "a", [("me", HERE)], kind="store")[0] > NOTHING_KNOWN


def test_a_carrier_prefers_its_own_shippers_and_lanes():
    model = Preference.fit([deal("regular", "me")])
    both, lane, shipper, neither = for_partner(
        model, "me", [("regular", HERE), ("new", HERE), ("regular", ELSEWHERE), ("new", ELSEWHERE)]
    )
    assert both > lane > shipper > neither


def test_a_carrier_is_shown_the_lanes_of_carriers_like_it():
    shared = [deal("s", "me"), deal("s", "peer")]
    with_peer, without = (Preference.fit([*shared, deal("s", who, ELSEWHERE)]) for who in ("peer", "stranger"))
    assert for_partner(with_peer, "me", [("s", ELSEWHERE)]) > for_partner(without, "me", [("s", ELSEWHERE)])


def test_a_carrier_of_similar_shippers_leads():
    deals = [
        deal("me", "shared"),
        deal("peer", "shared"),
        deal("peer", "a", ELSEWHERE),
        deal("stranger", "b", ELSEWHERE),
    ]
    scores = for_shipper(Preference.fit(deals), "me", ["a", "b"])
    assert scores["a"] > scores["b"]


def test_todays_deal_counts_without_a_retrain():
    model = Preference.fit(market(200))
    number = model.index("new")
    model.add(deal("me", "new", days_ago=0))
    assert for_shipper(model, "me", ["new"])["new"] > 0.7
    assert model.index("new") == number and not model.is_newcomer([number])[0]


def test_an_offer_is_weaker_than_a_booking_and_private():
    model = Preference.fit([deal("me", "booked"), deal("me", "offered", signal="offer")])
    scores = for_shipper(model, "me", ["booked", "offered"])
    assert scores["booked"] > scores["offered"] > NOTHING_KNOWN
    assert for_shipper(model, "other", ["offered"])["offered"] == NOTHING_KNOWN


@pytest.mark.parametrize("objection", [{"signal": "dismissal"}, {"stars": 1}])
def test_an_objection_sinks_a_company_for_the_objector_only(objection):
    model = Preference.fit([deal("other", "a")])
    before = for_shipper(model, "third", ["a"])["a"]
    model.add(deal("me", "a", **objection))
    assert for_shipper(model, "me", ["a"])["a"] < NOTHING_KNOWN
    assert for_shipper(model, "third", ["a"])["a"] == before


def test_two_firms_booking_each_other_cannot_outweigh_a_real_clientele():
    real = [deal(f"shipper{n}", "real", days_ago=1) for n in range(15)]
    sham = [deal("friend", "sham", days_ago=1 - n / 5000) for n in range(3000)]
    scores = for_shipper(Preference.fit(real + sham), "me", ["real", "sham"])
    assert scores["real"] > scores["sham"]


def test_dealing_with_oneself_counts_for_nothing():
    model = Preference.fit([deal("a", "a")])
    model.add(deal("a", "a"))
    assert for_shipper(model, "me", ["a"])["a"] == NOTHING_KNOWN


def test_weights_follow_what_decides_on_this_site():
    def share_of_own_deals(loyal):
        weights = Preference.fit(market(600, loyal=loyal)).weights()
        return sum(share for (_, share), one in zip(weights, EVIDENCE, strict=True) if one.source == weigh.OWN)

    assert share_of_own_deals(loyal=True) > 2 * share_of_own_deals(loyal=False)


def test_a_frame_gives_the_same_model_as_deals():
    deals, carriers = market(120), [f"c{n}" for n in range(36)]
    from_frame = Preference.fit(deal_frame(deals).drop("kind", "signal", "stars").reverse())
    assert for_shipper(from_frame, "s1", carriers) == for_shipper(Preference.fit(deals), "s1", carriers)


@pytest.mark.parametrize("wrong", [{"stars": 9}, {"kind": pl.lit("ship")}, {"origin_lat": 1e9}, {"partner": None}])
def test_a_wrong_frame_is_refused_by_its_column(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Preference.fit(deal_frame([deal("a", "b")]).with_columns(**wrong))


@pytest.mark.parametrize("number", [-1, 10**6])
def test_a_number_from_another_model_is_refused(number):
    with pytest.raises(InputError, match="number"):
        Preference.fit([deal("a", "b")]).score_partners("a", *HERE, [number], now=NOW)


def test_no_deal_is_lost_among_threads():
    model = Preference.fit([])

    def book_and_ask(n):
        model.add(deal(f"s{n}", f"c{n}"))
        return for_shipper(model, f"s{n}", [f"c{n}"])[f"c{n}"]

    with ThreadPoolExecutor(4) as pool:
        assert min(pool.map(book_and_ask, range(300))) > 0.7


def dense_evidence(deals, shipper, partner, lane, one):
    def km(a, b):
        return 111.2 * np.hypot(a.lat - b.lat, (a.lon - b.lon) * np.cos(np.radians(a.lat)))

    total = 0.0
    for past in deals:
        if past.partner == partner and (one.source == weigh.EVERYONE or past.shipper == shipper):
            start, end = (past.destination, past.origin) if one.backwards else (past.origin, past.destination)
            gaps = (km(lane[0], start) / one.origin_km) ** 2, (km(lane[1], end) / one.destination_km) ** 2
            total += np.prod([(1 + gap) ** -2 for gap in (*gaps, (NOW - past.booked_at) / timedelta(one.days))])
    return total


lanes = st.tuples(st.sampled_from(PLACES), st.sampled_from(PLACES))


@given(
    st.lists(st.builds(deal, st.sampled_from("ab"), st.sampled_from("xy"), lanes, st.floats(0, 90)), max_size=9), lanes
)
def test_both_kernels_agree_with_the_formula(deals, lane):
    deals = [*deals, deal("a", "x", days_ago=0)]
    frame, companies = numbered(deals)
    log = Market()
    log.extend(history_of(frame, "carrier").records)
    shipper, partner, ends = companies.index("a"), companies.index("x"), np.array(lane_of(*lane))
    for_partners = log.evidence_for_partners(shipper, ends, day_of(NOW), np.array([partner, partner]))
    for_loads = log.evidence_for_loads(partner, np.array([shipper]), ends[None], day_of(NOW))
    for row, one in enumerate(EVIDENCE):
        if one.source in (weigh.EVERYONE, weigh.OWN):
            expected = pytest.approx(dense_evidence(deals, "a", "x", lane, one), rel=1e-3, abs=1e-12)
            assert [*for_partners[row], *for_loads[row]] == [expected] * 3
