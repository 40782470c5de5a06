import numpy as np
import pytest

from frostlane.cf import EASE, Auto, Ratings, evaluate, load
from tests.cf.contract import Contract
from tests.learning.builders import FILMS, tastes


class TestAuto(Contract):
    model = Auto()


@pytest.fixture(scope="module")
def ratings():
    return Ratings(tastes(400, 120, 0.3))


@pytest.fixture(scope="module")
def auto(ratings):
    return Auto().fit(ratings)


def test_it_beats_the_yardsticks_on_ratings_that_it_never_saw(ratings):
    auto, baseline, popular = evaluate(Auto(), ratings, split="random").rows(named=True)
    assert auto["rmse"] < 0.9 * baseline["rmse"]
    assert auto["ndcg"] > 1.2 * popular["ndcg"]


def test_what_it_says_it_chose_is_what_answers(auto, ratings):
    ranker, predictor = (auto.choices[task].model.clone().fit(ratings) for task in ("ranking", "prediction"))
    assert auto.recommend_all().equals(ranker.recommend_all())
    assert np.array_equal(auto.predict(3, range(100)), predictor.predict(3, range(100)))
    assert f"validation rmse {auto.choices['prediction'].score:.4f}" in str(auto.choices["prediction"])


def test_one_task_alone_gets_the_same_choice_and_a_file_keeps_it(auto, ratings, tmp_path):
    auto.save(tmp_path / "model")
    for task, choice in load(tmp_path / "model").choices.items():
        assert [str(alone) for alone in Auto(task).fit(ratings).choices.values()] == [str(choice)]


def test_a_tiny_set_gets_defaults_and_is_told_so():
    assert all("too little to tune on" in str(choice) for choice in Auto().fit(FILMS).choices.values())


def test_neighbours_take_over_where_the_memory_limit_leaves_ease_few_items(ratings):
    chosen = Auto("ranking", memory_mb=0.001).fit(ratings).choices["ranking"]
    assert not isinstance(chosen.model, EASE)
    assert chosen.score > 1.2 * chosen.yardstick
