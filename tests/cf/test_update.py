"""An update equals a refit, whatever it changes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from polars.testing import assert_frame_equal

from frostlane.cf import InputError, ItemKNN, Ratings, SlopeOne, UserKNN
from frostlane.cf.measures import MEASURES, Space
from frostlane.cf.repeats import POLICIES


def sparse_rows(random, count, size):
    return [(*random.integers(0, size, 2).tolist(), float(random.integers(1, 4))) for _ in range(count)]


@settings(max_examples=80)
@given(st.integers(0, 10**6), st.sampled_from([UserKNN, ItemKNN]), st.sampled_from(list(MEASURES)), st.integers(1, 6))
def test_kept_neighbours_equal_those_of_a_refit(seed, algorithm, measure, keep):
    random = np.random.default_rng(seed)
    rows = sparse_rows(random, random.choice([60, 300]), 40)
    model = algorithm(measure, keep=keep, min_similarity=random.choice([0, -1])).fit(Ratings(rows, repeats="latest"))
    for _ in range(3):
        more = sparse_rows(random, random.integers(3), 44)
        more += [(*rows[place][:2], None) for place in random.integers(len(rows), size=random.integers(3))]
        rows += more
        refitted = model.clone().fit(Ratings(rows, repeats="latest", blanks="delete"))
        assert_array_equal(model.update(more).neighbours().to_dense(), refitted.neighbours().to_dense())
        assert_frame_equal(model.recommend_all(3), refitted.recommend_all(3))


@given(st.integers(0, 10**6), st.sampled_from(POLICIES[:-1]), st.booleans(), st.sampled_from([0, "007", "new"]))
def test_ratings_equal_those_read_in_one_go(seed, policy, timed, newcomer):
    random = np.random.default_rng(seed)
    old, more = sparse_rows(random, 40, 12), [*sparse_rows(random, 8, 14), (newcomer, 1, 2.0)]
    more.insert(4, (*old[0][:2], None))
    if timed:
        old, more = ([(*row, int(random.integers(5))) for row in rows] for rows in (old, more))
    updated = SlopeOne().fit(Ratings(old, repeats=policy)).update(more).ratings
    expected = Ratings(old + more, repeats=policy, blanks="delete")
    assert_frame_equal(updated.to_frame(), expected.to_frame())
    assert updated.scale == pytest.approx(expected.scale)
    assert_array_equal(updated.by_item.to_dense(), updated.by_user.to_dense().T)


def test_a_small_change_searches_few_rows(monkeypatch):
    model = ItemKNN(keep=5).fit(Ratings(sparse_rows(np.random.default_rng(0), 4000, 300), repeats="latest"))
    searched, search = [], Space.nearest
    monkeypatch.setattr(Space, "nearest", lambda *given: searched.append(len(given[1].selves)) or search(*given))
    model.update([(1, 2, 3)])
    assert 0 < sum(searched) < 15


def test_counts_add_up_and_likes_stay_likes():
    counts = ItemKNN().fit(Ratings([(1, 1, 2), (2, 1, 7)], kind="counts")).update([(1, 1, 3)]).update([(1, 1)])
    assert counts.ratings.history(1) == {1: 6}
    assert ItemKNN().fit([(1, 1, 5), (2, 1, 5)]).update([(1, 2)]).ratings.kind == "likes"


def test_equal_ratings_stop_being_likes_when_one_differs():
    rows = [(1, 1, 5), (1, 2, 5), (2, 1, 5), (2, 2, 5)]
    updated = ItemKNN("pearson", keep=3).fit(rows).update([(3, 1, 1), (3, 2, 2)])
    assert updated.ratings.kind == "ratings"
    assert updated.similar(1)[0].score == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"more": [(1, 3)]}, "need one"),
        ({"more": [(1, 3, 9)]}, "outside the scale"),
        ({"more": [(1, 1, 2)]}, "repeat an earlier pair"),
        ({"remove": [(1, 1), (2, 2)]}, "no ratings left"),
    ],
)
def test_refusals_name_their_cause(change, cause):
    model = ItemKNN().fit(Ratings([(1, 1, 1), (2, 2, 5)], scale=(1, 5), repeats="error"))
    with pytest.raises(InputError, match=cause):
        model.update(**change)
    assert len(model.ratings) == 2
