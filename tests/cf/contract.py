"""What every algorithm must do. A test class inherits `Contract` and sets `model` to an unfitted one."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polars.testing import assert_frame_equal

from frostlane.cf import DataWarning, InputError, Ratings, load, set_threads


def two_tastes(users=60, items=40, seed=0):
    """Even users like even items and odd users odd ones, and mostly rate what they like. Low items are better."""
    random = np.random.default_rng(seed)
    return [
        (user, item, float(np.clip(round((4.5 if liked else 2.5) - 1.5 * item / items + random.normal(0, 0.5)), 1, 5)))
        for user in range(users)
        for item in range(items)
        if random.random() < (0.5 if (liked := user % 2 == item % 2) else 0.15)
    ]


ROWS = two_tastes()
USERS, ITEMS = (side.ravel() for side in np.indices((60, 40)))


def items_of(recommendations):
    return [found.item for found in recommendations]


def assert_same_answers(model, other):
    users, items = (side.ravel() for side in np.meshgrid(model.ratings.users.as_list, model.ratings.items.as_list))
    assert_frame_equal(model.ratings.to_frame(), other.ratings.to_frame())
    assert_allclose(model.predict(users, items), other.predict(users, items), atol=1e-6)
    assert_frame_equal(model.recommend_all(5), other.recommend_all(5), abs_tol=1e-6)


class Contract:
    model = None
    explains = True
    """Whether the algorithm has `explain`."""
    personal = True
    """Whether its lists should follow a user's taste."""

    @pytest.fixture(scope="class")
    @classmethod
    def fitted(cls):
        return cls.model.clone().fit(ROWS)

    def test_must_be_fitted_first(self):
        with pytest.raises(InputError, match="not fitted"):
            self.model.clone().recommend(1)

    def test_refuses_no_ratings(self):
        with pytest.raises(InputError, match="no ratings"):
            self.model.clone().fit([])

    @pytest.mark.parametrize(
        "rows",
        [
            [("a", "x", 3)],
            [("a", "x", 0), ("a", "y", 0), ("b", "x", 0), ("b", "z", 4)],
            [("a", "x", 5), ("b", "y", 1)],
            [("a", "x"), ("b", "x"), ("b", "y")],
        ],
    )
    def test_copes_with_next_to_nothing(self, rows):
        model = self.model.clone().fit(rows)
        assert np.isfinite(model.predict("a", "x")).all()
        assert set(items_of(model.recommend("a"))) == {row[1] for row in rows} - set(model.ratings.history("a"))
        assert model.recommend_all()["score"].is_finite().all()

    def test_predictions_are_on_the_scale(self, fitted):
        predictions = fitted.predict(USERS, ITEMS)
        assert ((predictions >= 1) & (predictions <= 5)).all()
        assert fitted.predict([], []).shape == (0,)

    def test_an_unknown_id_is_reported_and_answered(self, fitted):
        with pytest.warns(DataWarning, match="'nobody'"):
            assert np.isfinite(fitted.predict(["nobody", 1], [1, 1])).all()
        assert np.isnan(fitted.predict(["nobody", 1], [1, "nothing"], fallback=False)).all()
        with pytest.warns(DataWarning, match="'nobody'"):
            assert len(fitted.recommend("nobody", 3)) == 3
        with pytest.raises(InputError, match="Unknown item 'nothing'"):
            fitted.similar("nothing")

    def test_a_number_and_its_text_are_one_id(self, fitted):
        assert_array_equal(fitted.predict(USERS.astype(str), ITEMS.astype(str)), fitted.predict(USERS, ITEMS))
        assert fitted.recommend("7") == fitted.recommend(7)

    @pytest.mark.parametrize("rank_by", ["evidence", "prediction"])
    def test_a_list_is_unseen_ordered_and_a_prefix_of_a_longer_one(self, fitted, rank_by):
        longest = fitted.recommend(3, 1000, rank_by=rank_by, fill=True)
        assert sorted(items_of(longest)) == sorted(set(range(40)) - set(fitted.ratings.history(3)))
        assert [found.score for found in longest] == sorted((found.score for found in longest), reverse=True)
        for n in (0, 1, 2, 7):
            assert fitted.recommend(3, n, rank_by=rank_by, fill=True) == longest[:n]

    def test_filters_come_before_the_cut(self, fitted):
        order = items_of(fitted.recommend(3, 1000))
        assert items_of(fitted.recommend(3, 4, exclude=order[:3])) == order[3:7]
        assert items_of(fitted.recommend(3, 4, candidates=[*order[-6:], *fitted.ratings.history(3)])) == order[-6:-2]
        assert fitted.recommend(3, candidates=[]) == []

    def test_lists_for_everyone_are_the_lists_for_each(self, fitted):
        everyone = fitted.recommend_all(5)
        assert everyone.columns[:4] == ["user", "item", "score", "rank"]
        for user in (0, 31, 59):
            own, alone = everyone.filter(user=user), fitted.recommend(user, 5)
            assert own["item"].to_list() == items_of(alone)
            assert own["rank"].to_list() == [1, 2, 3, 4, 5]
            assert_allclose(own["score"], [found.score for found in alone], atol=1e-5)
        assert fitted.recommend_all(5, users=[31])["item"].equals(everyone.filter(user=31)["item"])
        assert fitted.recommend_all(5, users=[]).is_empty()

    def test_ranking_by_prediction_agrees_with_predict(self, fitted):
        found = fitted.recommend(4, 5, rank_by="prediction")
        assert_allclose([each.score for each in found], fitted.predict(4, items_of(found)), atol=1e-5)

    def test_a_visitor_needs_no_refit(self, fitted):
        found = items_of(fitted.recommend(history={0: 5, 2: 5, 4: 4, 6: 5, 1: 2}, n=6))
        assert len(found) == 6
        assert not set(found) & {0, 1, 2, 4, 6}
        assert len(fitted.recommend(history={}, n=6)) == 6
        if self.personal:
            assert sum(item % 2 == 0 for item in found) >= 5

    def test_lists_follow_taste(self, fitted):
        lists = fitted.recommend_all(3)
        assert (lists["user"] % 2 == lists["item"] % 2).mean() > (0.8 if self.personal else 0.3)

    def test_similar_items_leave_out_the_basket(self, fitted):
        for basket in ([2], [2, 4, 6]):
            found = items_of(fitted.similar(basket, 5))
            assert len(found) == 5
            assert not set(found) & set(basket)
        assert 2 not in [found.user for found in fitted.similar_users(2)]

    @pytest.mark.parametrize("rank_by", ["evidence", "prediction"])
    def test_contributions_add_up_to_the_score(self, fitted, rank_by):
        for found in fitted.recommend(5, 3, rank_by=rank_by):
            if not self.explains:
                with pytest.raises(InputError, match="cannot explain"):
                    fitted.explain(5, found.item)
                continue
            explanation = fitted.explain(5, found.item, rank_by=rank_by)
            assert explanation.score == pytest.approx(found.score, abs=1e-4)
            assert sum(term.value for term in explanation.contributions) == pytest.approx(explanation.score)

    def test_an_update_equals_a_refit(self, fitted):
        more = [(*ROWS[5][:2], 1.0), (-1, 3, 4.0), (-1, 77, 5.0), (8, 77, 2.0)]
        gone = [row[:2] for row in ROWS if row[0] == 9 or row == ROWS[0]]
        updated = copy.copy(fitted).update(more, remove=gone)
        rows = [row for row in ROWS if row[:2] not in gone] + more
        assert_same_answers(updated, self.model.clone().fit(Ratings(rows, repeats="latest")))

    def test_a_refused_update_changes_nothing(self, fitted):
        before = fitted.recommend(1)
        with pytest.raises(InputError, match="not a number"):
            fitted.update([(1, 2, 5), (1, 3, "good")])
        assert fitted.recommend(1) == before

    def test_comes_back_from_its_file(self, fitted, tmp_path):
        fitted.save(tmp_path / "model")
        loaded = load(tmp_path / "model")
        assert type(loaded) is type(fitted)
        assert_same_answers(loaded, fitted)

    def test_can_be_sent_to_another_process(self, fitted):
        assert pickle.loads(pickle.dumps(fitted)).recommend(1) == fitted.recommend(1)

    def test_threads_change_no_bit(self):
        rows, answers = Ratings(two_tastes(300, 120)), []
        try:
            for threads in (1, 3):
                set_threads(threads)
                model = self.model.clone().fit(rows)
                answers.append((model.predict(USERS, ITEMS), model.recommend_all(5)))
        finally:
            set_threads(None)
        assert_array_equal(answers[0][0], answers[1][0])
        assert_frame_equal(answers[0][1], answers[1][1], check_exact=True)

    def test_answers_from_many_threads_while_it_is_updated(self, fitted):
        model, more = self.model.clone().fit(ROWS), [(-1, -1, 5.0), (0, -1, 5.0)]
        after = copy.copy(fitted).update(more)
        with ThreadPoolExecutor(6) as pool:
            answers = [pool.submit(model.recommend, user) for user in range(40)]
            model.update(more)
        for user, answer in enumerate(answers):
            assert answer.result() in (fitted.recommend(user), after.recommend(user))
