import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.cf import EASE, InputError, Ratings, load, set_threads
from frostlane.cf.inverse import invert
from tests.cf.contract import Contract
from tests.learning.builders import tastes


class TestEASE(Contract):
    model = EASE()


class TestEASEOnTheMostRatedItems(Contract):
    model = EASE(max_items=30, damping=0.25)


def reference_weights(inputs, ridge):
    inverse = np.linalg.inv(inputs.T @ inputs + ridge * np.eye(inputs.shape[1]))
    return np.eye(len(inverse)) - inverse / np.diag(inverse)


def dense(ratings):
    return ratings.by_user.to_scipy().toarray()


def all_scores(model):
    return np.nan_to_num([model.scores(user) for user in model.ratings.users])


@given(st.integers(2, 30), st.integers(2, 30), st.sampled_from([0.5, 10, 200]), st.integers(0, 99))
def test_on_likes_both_forms_are_the_papers_formula(users, items, ridge, seed):
    likes = Ratings(
        [(0, 0), *np.argwhere(np.random.default_rng(seed).random((users, items)) < 0.3).tolist()], repeats="first"
    )
    expected = (dense(likes) @ reference_weights(dense(likes), ridge)).clip(0)
    model = EASE(ridge).fit(likes)
    assert all_scores(model) == pytest.approx(expected, abs=1e-4)
    assert np.nan_to_num(model.scores(history=likes.history(0))) == pytest.approx(expected[0], abs=1e-4)


@pytest.mark.parametrize("users", [20, 90])
def test_ratings_are_weighted_and_only_the_most_rated_items_are_kept(users, tmp_path):
    ratings = Ratings(tastes(users, 60), scale=(1, 5))
    stars = dense(ratings)
    kept = np.sort(np.argsort(-(stars > 0).sum(0), kind="stable")[:40])
    inputs = (np.select([stars >= 4, stars == 3], [1, 0.3]) / np.sqrt((stars > 0).sum(1, keepdims=True)))[:, kept]
    expected = np.zeros_like(stars)
    expected[:, kept] = (inputs @ reference_weights(inputs, 5 * np.square(inputs[inputs > 0]).mean())).clip(0)

    EASE(5, lukewarm=0.3, damping=0.5, max_items=40).fit(ratings).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert all_scores(model) == pytest.approx(expected, abs=1e-5)
    user = ratings.users[3]
    best = model.recommend(user, 5)
    assert [each.score for each in best] == pytest.approx(np.sort(expected[3][stars[3] == 0])[::-1][:5], abs=1e-5)
    assert model.explain(user, best[0].item).score == pytest.approx(best[0].score, abs=1e-6)


def test_the_inverse_is_right_across_tiles_and_the_same_on_any_threads():
    likes = (np.random.default_rng(0).random((900, 600)) < 0.1).astype(np.float32)
    gram, inverses = likes.T @ likes + 20 * np.eye(600, dtype=np.float32), []
    for threads in (1, 3, None):
        set_threads(threads)
        inverses.append(np.tril(gram))
        invert(inverses[-1])
    assert np.array_equal(inverses[0], inverses[1])
    assert np.abs(inverses[0] @ gram - np.eye(600)).max() < 1e-3


def test_a_fit_past_the_memory_limit_is_refused_with_the_way_out():
    ratings = Ratings([(index, index) for index in range(30_000)])
    with pytest.raises(InputError, match=r"3,434 MB for 30,000 users and 30,000 items.*max_items=23170"):
        EASE().fit(ratings)
    assert len(EASE(max_items=50).fit(ratings).recommend(1, 3)) == 3


def test_memory_follows_the_smaller_side():
    wide = Ratings([(user, item) for user in range(10) for item in range(user * 2000, user * 2000 + 5000)])
    assert EASE(memory_mb=1).fit(wide).recommend(0, 1)[0].item == 5000
