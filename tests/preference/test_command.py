import json

import pytest

HISTORY = """booked_at,shipper,carrier,origin_lat,origin_lon,destination_lat,destination_lon,on_time
2019-03-18 12:19:22,S1,C1,12.0,79.7,13.1,80.1,yes
2019-03-19 08:00:00,S1,C1,12.0,79.7,13.1,80.1,no
2019-03-19 08:00:00,S1,C1,12.0,79.7,13.1,80.1,no
2019-03-20 23:30:00,S1,C2,12.0,79.7,13.1,80.1,
"""


@pytest.fixture
def history(tmp_path):
    (tmp_path / "trips.csv").write_text(HISTORY)
    return tmp_path / "trips.csv"


def test_repeated_rows_are_separate_trips_and_need_no_zone(cli, history):
    code, out, _ = cli("replay", history, "--format", "json")
    result = json.loads(out)
    assert (code, result["trips"], result["hit_at_5"]["frostlane"], len(result["hit_at_5"])) == (0, 4, 0.5, 5)


def test_from_scores_only_later_trips(cli, history):
    code, out, _ = cli("replay", history, "--from", "2019-03-19", "--ablation")
    assert code == 0 and "3 bookings" in out and "66.7%" in out and "Without recency" in out


def test_a_date_after_the_history_is_a_clear_error(cli, history):
    code, _, err = cli("replay", history, "--from", "2030-01-01")
    assert code == 2 and "2019-03-20" in err
