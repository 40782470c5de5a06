import numpy as np
import pytest

from frostlane.errors import InputError
from frostlane.matching.preference import SIMILARITIES, STAR_ALGORITHMS, Preference, Settings
from tests.preference.builders import HERE, NOW, deal


def two_camps():
    """Even shippers like even carriers and odd ones odd. Shipper 0 has yet to meet carriers 0 and 1."""
    pairs = [(shipper, carrier) for shipper in range(12) for carrier in range(10) if shipper or carrier > 1]
    return [deal(f"s{s}", f"c{c}", stars=5 if s % 2 == c % 2 else 2) for s, c in pairs]


def stars(model, shipper, partners):
    return model.score_partners(shipper, *HERE, model.indexes(partners), now=NOW).stars


def test_the_predictor_that_errs_least_is_used():
    model = Preference.fit(two_camps())
    errors = {error.algorithm: error.rmse for error in model.star_report.errors}
    assert set(errors) == {*STAR_ALGORITHMS[1:], "average"}
    assert errors[model.star_report.in_use] == min(errors.values()) < errors["average"] / 2
    liked, disliked = stars(model, "s0", ["c0", "c1"])
    assert liked > 4 and disliked < 3


@pytest.mark.parametrize("algorithm", STAR_ALGORITHMS[1:])
def test_the_operators_choice_is_obeyed(algorithm):
    settings = Settings(star_algorithm=algorithm, similarity="adjusted-cosine", neighbours=2)
    model = Preference.fit(two_camps(), settings)
    liked, disliked = stars(model, "s0", ["c0", "c1"])
    assert model.star_report.in_use == algorithm
    # Slope One cannot tell the camps apart.
    assert (liked - disliked > 1) == (algorithm != "slope-one")


def test_an_own_rating_stands_and_an_unrated_company_has_none():
    model = Preference.fit([deal("me", "a", stars=5, stars_for_shipper=2), deal("me", "a", stars=4), deal("me", "b")])
    np.testing.assert_array_equal(stars(model, "me", ["a", "b", "new", "a"]), [4.5, np.nan, np.nan, 4.5])
    assert model.score_loads("a", model.indexes(["me"]), [[0, 0, 0, 0]], now=NOW).stars.tolist() == [2]
    assert model.star_report.errors == ()


def test_one_friend_is_one_rating_however_often_it_rates():
    others = [deal("x", "a", stars=2), deal("y", "b", stars=3)]
    once, often = (Preference.fit(others + [deal("friend", "a", stars=5)] * times) for times in (1, 40))
    assert stars(once, "me", ["a"]) == stars(often, "me", ["a"])


@pytest.mark.parametrize("wrong", [{"star_algorithm": "magic"}, {"similarity": "x"}, {"neighbours": 0}])
def test_wrong_settings_are_refused(wrong):
    assert {"cosine", "pearson", "adjusted-cosine"} <= set(SIMILARITIES)
    with pytest.raises(InputError):
        Settings(**wrong)
