"""Every kernel against the dense formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from frostlane.cf import ItemKNN, SlopeOne, UserKNN, similarity
from frostlane.cf.algorithm import Wanted
from frostlane.cf.centres import CENTRES
from frostlane.cf.kernels.products import Factor
from frostlane.cf.kernels.rows import Rows
from frostlane.cf.kernels.scoring import Pairs
from frostlane.cf.kernels.select import Picks, pick_from_line
from frostlane.cf.kernels.slopes import slopes
from frostlane.cf.measures import MEASURES
from frostlane.cf.slope_one import VARIANTS
from frostlane.cf.slopes import slope_table
from frostlane.cf.weighing import top_products
from tests.cf import dense


@st.composite
def knn_models(draw):
    k = draw(st.sampled_from([1, 2, 3, 40, None]))
    return draw(st.sampled_from([UserKNN, ItemKNN]))(
        draw(st.sampled_from([None, None, *MEASURES])),
        k,
        min_similarity=draw(st.sampled_from([None, 0.5, -1])),
        neighbourhood=draw(st.sampled_from(["auto", "per-target", "fixed"])),
        center=draw(st.sampled_from(CENTRES)),
        min_neighbours=min(k or 2, draw(st.sampled_from([1, 1, 2]))),
        shrinkage=draw(st.sampled_from([0, 0, 3])),
        min_overlap=draw(st.sampled_from([1, 1, 2])),
        keep=draw(st.sampled_from([None, None, 2, 4])),
    )


def predictions(model, shape):
    users, items = np.indices(shape)
    return model.predict(users.ravel(), items.ravel(), fallback=False, clip=False).reshape(shape)


def assert_lists_follow(model, table, scores, rank_by):
    """Lists for everyone, and for each user alone, hold the best unseen items by `scores`."""
    lists = model.recommend_all(3, rank_by=rank_by, fill=False)
    for user, line in enumerate(np.where(np.isnan(table), scores, np.nan)):
        expected = -np.sort(-line[line > (1e-9 if rank_by == "evidence" else -np.inf)])[:3]
        alone = [found[:2] for found in model.recommend(user, 3, rank_by=rank_by, fill=False)]
        for found in (lists.filter(user=user).select("item", "score").rows(), alone):
            found = [(item, score) for item, score in found if rank_by == "prediction" or score > 1e-9]
            assert_allclose([score for _, score in found], expected, atol=1e-6)
            assert_allclose([line[item] for item, _ in found], expected, atol=1e-6)


@pytest.mark.parametrize("between", ["users", "items"])
@pytest.mark.parametrize("measure", MEASURES)
@settings(max_examples=8)
@given(dense.tables(6), st.sampled_from([(0, 1), (0, 1), (4, 1), (0, 2)]))
def test_similarity_is_its_formula(measure, between, table, options):
    expected, ratings = dense.similarities(table, between, measure, *options), dense.ratings_of(table)
    found = [
        similarity(ratings, a, b, measure, between, shrinkage=options[0], min_overlap=options[1])
        for a, b in np.ndindex(expected.shape)
    ]
    assert_allclose(found, expected.ravel(), atol=1e-7)


@settings(max_examples=150)
@given(dense.tables(), knn_models())
def test_knn_is_its_formula(table, model):
    model.fit(dense.ratings_of(table))
    expected, evidence = dense.knn(table, model, "prediction"), dense.knn(table, model, "evidence")
    assert_allclose(predictions(model, table.shape), expected, atol=1e-6)
    scores = [model.scores(user) for user in range(len(table))]
    assert_allclose(np.nan_to_num(scores), np.nan_to_num(evidence), atol=1e-6)
    assert_lists_follow(model, table, expected.clip(*model.ratings.scale), "prediction")
    assert_lists_follow(model, table, evidence, "evidence")


@pytest.mark.parametrize("variant", VARIANTS)
@given(dense.tables())
def test_slope_one_is_its_formula(variant, table):
    model, expected = SlopeOne(variant).fit(dense.ratings_of(table)), dense.slope_one(table, variant)
    assert_allclose(predictions(model, table.shape), expected, atol=1e-9)
    clipped = expected.clip(*model.ratings.scale)
    assert_allclose([model.scores(user, rank_by="prediction") for user in range(len(table))], clipped, atol=1e-9)
    assert_lists_follow(model, table, clipped, "prediction")


@pytest.mark.parametrize("weighted", [True, False])
@settings(max_examples=30)
@given(dense.tables(90))
def test_bands_of_slopes_have_the_bits_of_single_ones(weighted, table):
    ratings = dense.ratings_of(table)
    by_user, by_item, items = ratings.by_user, ratings.by_item, np.arange(table.shape[1])
    single = slopes(by_item, items, by_user, Pairs.every(*table.T.shape), by_user, weighted)
    assert_array_equal(slope_table(by_item, items, by_user, by_user, weighted).reshape(2, -1), single)


def test_slope_one_predicts_dense_ratings_in_bands():
    random = np.random.default_rng(0)
    table = np.where(random.random((12, 35)) < 0.9, random.random((12, 35)), np.nan)
    model = SlopeOne().fit(dense.ratings_of(table))
    assert model._quicker_in_bands(np.arange(35))
    assert_allclose(predictions(model, table.shape), dense.slope_one(table, "weighted"), atol=1e-9)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([0.002, 0.05]), st.sampled_from([0, 40]), st.sampled_from([1, 10, 70]))
def test_the_best_products_are_a_stable_sort(seed, density, popular, n):
    """Wide enough for every way of finding them: by retracing, by a scan, and with dense columns."""
    random = np.random.default_rng(seed)
    odds = np.where(np.arange(900) < popular, 0.7, density)
    factor = random.integers(-1, 4, (30, 900)) * (random.random((30, 900)) < random.permutation(odds))
    queries, seen = random.integers(0, 3, (5, 30)), random.random((5, 900)) < 0.1
    allowed = random.random(900) < random.choice([0.5, 1])

    def rows(table, dtype):
        return Rows.from_entries(*table.nonzero(), table[table.nonzero()].astype(dtype), table.shape)

    wanted = Wanted(n, "evidence", rows(seen, float), allowed)
    lists = top_products(rows(queries, float), Factor.of(rows(factor, np.float32)), wanted)
    for totals, positions, scores in zip((queries @ factor) * allowed * ~seen, *lists, strict=True):
        expected = np.argsort(-totals, kind="stable")[: min(n, np.count_nonzero(totals > 0))]
        assert positions[positions >= 0].tolist() == expected.tolist()
        assert scores[positions >= 0].tolist() == totals[expected].tolist()


@pytest.mark.parametrize("size", [1e-290, 1, 1e305])
@pytest.mark.parametrize("spread", [1e-13, 3e-6, 1])
def test_products_that_differ_in_their_last_bits_keep_their_order(size, spread):
    totals = size * (1 + spread * np.random.default_rng(0).random(700))
    query, factor = Rows.single(np.arange(1), np.ones(1), 1), Rows.single(np.arange(700), totals, 700)
    lists = top_products(query, Factor.of(factor), Wanted(10, "evidence", Rows.blank(1, 0, 700), np.ones(700, bool)))
    assert lists.positions[0].tolist() == np.argsort(-totals, kind="stable")[:10].tolist()


@pytest.mark.parametrize("measure", ["cosine", "jaccard", "pearson"])
@pytest.mark.parametrize("density", [0.01, 0.5])
def test_neighbours_of_wide_data(measure, density):
    """Wide enough for every way of selecting: by piles, by retracing, and among many ties."""
    random = np.random.default_rng(3)
    table = np.where(random.random((12, 260)) < density, random.integers(1, 4, (12, 260)), np.nan)
    model = ItemKNN(measure, 5).fit(dense.ratings_of(table))
    rated = np.flatnonzero(~np.isnan(table).all(0))[:25]
    near = np.array([[dense.pair_similarity(a, b, measure, 0) for b in table.T] for a in table.T[rated]], np.float32)
    near[np.arange(len(rated)), rated] = 0
    expected = [dense.best(np.where(line > 1e-12, line, 0), 5) for line in near]
    assert_allclose(model.neighbours().to_dense()[rated], expected, atol=1e-6)


@settings(max_examples=100)
@given(st.integers(0, 10**6), st.integers(0, 3000), st.integers(1, 150), st.sampled_from([2, 30, 10**6]), st.booleans())
def test_selection_is_a_stable_sort(seed, size, k, distinct, negative):
    random = np.random.default_rng(seed)
    line = (random.integers(-distinct * negative, distinct, size) / distinct).astype(np.float32)
    line[random.random(size) < random.random()] = 0
    line[np.abs(line) > random.choice([0.5, 1])] *= np.inf
    picks = Picks.of_size(size)
    count = pick_from_line(np.append(line, np.ones(64, np.float32)), size, k, picks)
    assert picks.positions[:count].tolist() == np.flatnonzero(dense.best(line, k)).tolist()
    assert picks.weights[:count].tolist() == line[picks.positions[:count]].tolist()


@pytest.mark.parametrize("weighting", ["log", "binary", "tfidf", "bm25"])
@pytest.mark.parametrize("model", [UserKNN, ItemKNN])
def test_weightings_are_their_formulas(model, weighting):
    counts = np.random.default_rng(1).geometric(0.1, (8, 11)) * (np.random.default_rng(2).random((8, 11)) < 0.6)
    rows = counts if model is UserKNN else counts.T
    rarity, lengths = np.log(1 + len(rows) / (rows > 0).sum(0)), rows.sum(1, keepdims=True)
    rows = {
        "log": np.log1p(rows),
        "binary": rows > 0,
        "tfidf": np.sqrt(rows) * rarity,
        "bm25": rows * 2.2 / (rows + 1.2 * (0.25 + 0.75 * lengths / lengths.mean())) * rarity,
    }[weighting] * 1.0
    expected = np.array([[dense.cosine(a, b) for b in rows] for a in rows]) * (1 - np.eye(len(rows)))
    fitted = model(weighting=weighting).fit(dense.ratings_of(np.where(counts, counts, np.nan), kind="counts"))
    assert_allclose(fitted.neighbours().to_dense(), expected, atol=1e-6)


@settings(max_examples=100)
@given(dense.tables(), knn_models(), st.sampled_from(["evidence", "prediction"]))
def test_explanations_add_up(table, model, rank_by):
    model.fit(dense.ratings_of(table))
    expected = np.nan_to_num(model.scores(0)) if rank_by == "evidence" else model.predict(0, range(table.shape[1]))
    for item, score in enumerate(expected):
        explanation = model.explain(0, item, rank_by=rank_by)
        assert explanation.score == pytest.approx(score, abs=1e-9)
        assert sum(term.value for term in explanation.contributions) == pytest.approx(score, abs=1e-9)
