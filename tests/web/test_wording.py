from datetime import datetime, timedelta

from frostlane.freight.places import Gazetteer
from frostlane.web import wording


def test_a_small_load_is_in_kilograms():
    assert [wording.tonnes(kg) for kg in (0, 5, 250, 12_500)] == ["0 t", "5 kg", "0.25 t", "12.5 t"]


def test_a_window_of_a_whole_day_says_so():
    start, wuhan = datetime.fromisoformat("2027-01-05 00:00+08:00"), Gazetteer().find("武汉")
    shown = [wording.local(start, wuhan, start + timedelta(minutes=length)) for length in (1439, 480)]
    assert shown == ["01-05 all day", "01-05 00:00–08:00"]
