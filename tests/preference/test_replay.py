import json
from dataclasses import replace
from datetime import UTC, timedelta

import numpy as np
import pytest

from frostlane.errors import InputError
from frostlane.matching.preference import Preference, Replay, replay
from frostlane.matching.preference.history import numbered
from frostlane.matching.preference.replaying import history_before_ratings, recommendations
from tests.preference.builders import ELSEWHERE, HERE, NOW, deal, market


def lists(deals):
    history = history_before_ratings(deals, "carrier")
    return [(partners.tolist(), scores.tolist()) for _, partners, scores in recommendations(history, history.bookings)]


def test_changing_future_trips_changes_no_earlier_recommendation():
    deals = market(700)
    # The carrier of every trip changes from one morning on, so that day's own lists must hold too.
    day = deals[500].booked_at.date()
    changed = [one if one.booked_at.date() < day else replace(one, partner=f"z{n % 7}") for n, one in enumerate(deals)]
    known = sum(one.booked_at.date() <= day for one in deals)
    before, after = lists(deals), lists([*changed, *market(50, seed=1, days=2)])
    assert before[:known] == after[:known]
    assert before[known] != after[known]


def test_the_replay_runs_the_model_that_is_served():
    earlier, last = market(45), deal("s1", "c2", days_ago=0)
    partners, scores = lists([*earlier, last])[-1]
    names = numbered([*earlier, last])[1].names
    model = Preference.fit(earlier)
    served = model.score_partners("s1", *HERE, model.indexes(names[p] for p in partners), now=NOW).preference
    # Peers are refreshed in steps, so the replay's may be a few deals older.
    np.testing.assert_allclose(scores, served, atol=0.01)


def test_a_small_history_worked_by_hand():
    first_day = [deal("s", "a", HERE, 2), deal("s", "b", ELSEWHERE, 2), deal("t", "b", ELSEWHERE, 2)]
    second_day = [deal("s", "a", HERE, 1), deal("t", "a", HERE, 1), deal("s", "never seen", HERE, 1)]
    result = replay(first_day + second_day, since=(NOW - timedelta(1)).date())
    rows = {row.method: row for row in result.rows}
    assert (result.trips, result.new_pairs, result.unseen) == (3, 2, 1)
    assert {method: round(row.hit_at_1 * 3) for method, row in rows.items()} == {
        "frostlane": 2, "popularity": 0, "own_history": 0, "lane": 2, "rounded_lane": 2,
    }  # fmt: skip
    assert (rows["popularity"].mrr, rows["lane"].new_pair_hits_at_1) == (pytest.approx(1 / 3), 1)


def test_ties_count_against():
    result = replay([*(deal("s", f"c{n}", days_ago=2) for n in range(6)), deal("s", "c0")])
    assert [row.hit_at_5 for row in result.rows] == [0] * 5


def test_days_are_those_of_the_place_of_booking():
    # 07:00 and 09:00 in China are one day there, and two in UTC.
    deals = [deal("s", "a", days_ago=2 / 24), deal("s", "a", days_ago=0)]
    assert replay(deals).unseen == 2
    assert replay(replace(one, booked_at=one.booked_at.astimezone(UTC)) for one in deals).unseen == 1


def test_a_result_can_be_stored():
    result = replay(market(100), ablation=True, sample=30)
    assert result.trips == 30 and all(str(row.label) for row in result.ablation)
    assert Replay.from_json(json.loads(json.dumps(result.to_json()))) == result


def test_nothing_to_score_is_an_error():
    with pytest.raises(InputError, match="no bookings"):
        replay([deal("s", "a", signal="offer")])
    with pytest.raises(InputError, match="2027-01-03"):
        replay([deal("s", "a")], since=NOW.date())
