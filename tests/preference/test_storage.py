import numpy as np
import pytest

from frostlane.cf import ItemKNN
from frostlane.cf.modelfile import read_model, write_model
from frostlane.errors import InputError
from frostlane.matching.preference import Preference, Settings
from tests.preference.builders import HERE, NOW, deal, market
from tests.preference.test_stars import two_camps


@pytest.fixture
def saved(tmp_path):
    Preference.fit(market(40)).save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("deals", [[], market(200) + two_camps()])
def test_a_loaded_model_answers_as_the_saved_one(tmp_path, deals):
    model = Preference.fit(deals, Settings(star_algorithm="blend"))
    model.add(deal("s0", "冷链一号", days_ago=0))
    model.save(tmp_path / "model")
    loaded = Preference.load(tmp_path / "model")
    before, after = (
        m.score_partners("s0", *HERE, m.indexes(["c0", "c2", "冷链一号"]), now=NOW) for m in (model, loaded)
    )
    np.testing.assert_array_equal([before.preference, before.stars], [after.preference, after.stars])
    assert (loaded.settings, loaded.star_report) == (model.settings, model.star_report)


def test_a_cut_file_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        Preference.load(saved)


def test_numbers_that_would_lead_a_kernel_astray_are_refused(saved):
    stored = read_model(saved)
    stored.parts["carrier"][0]["partner"][0] = 10**6
    write_model(stored, saved)
    with pytest.raises(InputError, match="damaged"):
        Preference.load(saved)


def test_a_newer_file_is_refused(saved):
    write_model(read_model(saved).clone(version=99), saved)
    with pytest.raises(InputError, match="version 99"):
        Preference.load(saved)


def test_a_ratings_model_is_refused(saved):
    ItemKNN().fit([(1, 2, 3.0)]).save(saved)
    with pytest.raises(InputError, match="not a preference model"):
        Preference.load(saved)
