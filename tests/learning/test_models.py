"""The yardsticks, Factors and Blend: the contract that every algorithm keeps, and each one's own formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.cf import EASE, Baseline, Blend, Factors, InputError, ItemKNN, Popular, Ratings, SlopeOne, UserKNN
from tests.cf.contract import ITEMS, ROWS, USERS, Contract
from tests.learning.builders import FILMS, tastes


class TestBaseline(Contract):
    model, personal = Baseline(3, 2), False

    def test_offsets_are_damped_means_of_what_the_others_leave(self, fitted):
        stars = np.full((60, 40), np.nan)
        for user, item, rating in ROWS:
            stars[user, item] = rating
        residuals, rated, of_users = stars - np.nanmean(stars), ~np.isnan(stars), np.zeros((60, 1))
        for _ in range(10):
            of_items = np.nansum(residuals - of_users, 0) / (2 + rated.sum(0))
            of_users = np.nansum(residuals - of_items, 1, keepdims=True) / (3 + rated.sum(1, keepdims=True))
        expected = np.nanmean(stars) + of_users + of_items
        assert fitted.predict(USERS, ITEMS, clip=False) == pytest.approx(expected.ravel())


class TestPopular(Contract):
    model, personal = Popular(), False

    @pytest.mark.parametrize(("relevant", "expected"), [(None, ("movie4", 3)), (4, ("movie4", 2))])
    def test_counts_those_who_like_an_item(self, relevant, expected):
        assert Popular(relevant).fit(FILMS).recommend("user1")[0][:2] == expected


class TestFactors(Contract):
    model = Factors(2, 3)

    @given(st.integers(1, 5), st.integers(0, 99))
    def test_predictions_are_those_of_plain_alternating_least_squares(self, rank, seed):
        ratings = Ratings(tastes(25, 15, 0.6, seed))
        stars = ratings.by_user.to_scipy().toarray()
        users, items = np.indices(stars.shape)
        baselines, rated = ratings.baselines.predict(users.ravel(), items.ravel()).reshape(stars.shape), stars > 0
        residuals = (stars - baselines) * rated
        deviation = residuals[rated].std()

        def solved(residuals, rated, others):
            systems = np.einsum("ui,if,ig->ufg", rated, others, others) + 2 * deviation * np.eye(rank)
            return np.linalg.solve(systems, (residuals @ others)[..., None])[..., 0]

        of_items = np.random.default_rng(0).normal(size=(stars.shape[1], rank)) * np.sqrt(deviation / rank)
        for _ in range(3):
            of_items = solved(residuals.T, rated.T, solved(residuals, rated, of_items))
        found = Factors(rank, 2, 3).fit(ratings).predict_positions(users.ravel(), items.ravel(), clip=False)
        assert found == pytest.approx((baselines + solved(residuals, rated, of_items) @ of_items.T).ravel())


class TestBlend(Contract):
    model = Blend([UserKNN("pearson", k=3), ItemKNN("pearson", k=3)])

    def test_a_prediction_is_the_weighted_mean_of_the_models_own(self):
        models = [ItemKNN("pearson", center="none"), SlopeOne(), Baseline()]
        pairs = [(f"user{user}", f"movie{item}") for user in range(1, 6) for item in range(1, 6)]
        users, items = zip(*pairs, strict=True)
        blended = Blend(models, [3, 2, -1]).fit(FILMS).predict(users, items, clip=False)
        each = [model.fit(FILMS).predict(users, items) for model in models]
        assert blended == pytest.approx(np.average(each, 0, [3, 2, -1]))

    def test_evidence_is_scaled_by_each_models_best_unseen_item(self):
        models = [EASE().fit(ROWS), ItemKNN(k=3).fit(ROWS)]
        unseen = [item for item in range(40) if item not in models[0].ratings.history(1)]
        each = [np.nan_to_num(model.scores(1)) / np.nanmax(model.scores(1)[unseen]) for model in models]
        blend = Blend([(models[0], 1), (models[1], 3)]).fit(ROWS)
        assert np.nan_to_num(blend.scores(1)) == pytest.approx(np.average(each, 0, [1, 3]))

    def test_has_no_estimate_only_where_no_model_has(self):
        blend = self.model.clone().fit([("a", "x", 5), ("b", "y", 1)])
        assert np.isnan(blend.predict("a", "y", fallback=False)).all()

    @pytest.mark.parametrize(
        "arguments", [([],), (EASE(),), ([EASE],), ([EASE()], [1, 2]), ([EASE()], [0]), ([EASE()], ["heavy"])]
    )
    def test_refuses_what_is_no_blend(self, arguments):
        with pytest.raises(InputError):
            Blend(*arguments)
