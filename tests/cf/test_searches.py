import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from frostlane.cf import ItemKNN, Ratings, set_threads
from frostlane.cf.kernels.rows import Rows
from frostlane.cf.measures import Measure, Space
from frostlane.cf.panels import nearest_in_panels, panels_pay

VALUES = {
    "stars": lambda random, shape: random.integers(1, 4, shape),
    "half stars": lambda random, shape: random.integers(1, 11, shape) / 2,
    "marks out of 100": lambda random, shape: random.integers(60, 101, shape),
    "up to the largest byte": lambda random, shape: random.choice([1, 128, 255], shape) / random.integers(1, 3),
    "past the largest byte": lambda random, shape: random.choice(random.choice([[0.5, 128], [1, 256]]), shape),
    "signed": lambda random, shape: random.choice([-1, 1, 2], shape),
    "fractions": lambda random, shape: random.random(shape),
}


@pytest.fixture(autouse=True)
def default_threads():
    yield
    set_threads(None)


def long_tailed(random, shape, values="stars", rarest=0.001):
    odds = np.exp(random.uniform(np.log(rarest), 0, shape[1]))
    return VALUES[values](random, shape) * (random.random(shape) < odds) * 1.0


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize("name", ["cosine", "adjusted-cosine", "jaccard", "log-likelihood"])
@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6),
    shape=st.sampled_from([(12, 2), (6, 500), (700, 450)]),
    values=st.sampled_from(list(VALUES)),
    k=st.sampled_from([1, 7, 64, 130]),
    panel_rows=st.sampled_from([37, 128, 1024]),
    least=st.sampled_from([None, -1, 0.3]),
    threads=st.integers(1, 3),
)
def test_panels_find_the_very_same_neighbours_ties_included(name, seed, shape, values, k, panel_rows, least, threads):
    table = long_tailed(np.random.default_rng(seed), shape, values)
    table[0, 0] = 1
    space = Space(Ratings(csr_array(table), kind="ratings"), "items", Measure(name, 0, 1, least, "none"))
    expected = space.nearest(space.queries, k).in_order()
    set_threads(threads)
    assert_same(nearest_in_panels(space.queries, space.formula, k, panel_rows), expected)


@pytest.mark.parametrize("values", ["half stars", "fractions"])
def test_a_tall_table_gives_the_cosines_of_numpy_and_an_update_equals_a_refit(values):
    """Tall enough for a fit to take panels, in several strips."""
    table = long_tailed(np.random.default_rng(1), (18_000, 90), values, rarest=0.02)
    model = ItemKNN("cosine", keep=8).fit(Ratings(csr_array(table)))
    assert panels_pay(model.ratings.by_user, model._space.formula, 8)
    units = table / np.linalg.norm(table, axis=0)
    cosines = units.T @ units - np.eye(90)
    assert_allclose(model.neighbours().to_dense(), cosines * (cosines >= np.sort(cosines)[:, [-8]]), atol=1e-7)
    model.update([(3, int(np.count_nonzero(table, axis=0).argmin()), 0.3)])
    assert_same(model.neighbours().in_order(), model.clone().fit(model.ratings).neighbours())


@pytest.mark.parametrize("value", [5, 4.5, 100, 255])
def test_sums_of_bytes_past_16_bits_are_right(value):
    space = Space(Ratings(csr_array(np.full((3000, 2), float(value))), kind="ratings"), "items", Measure())
    assert_allclose(nearest_in_panels(space.queries, space.formula, 1).values, [1, 1])


def test_sums_of_bytes_past_32_bits_are_right():
    space = Space(Ratings(csr_array(np.full((40_000, 2), 127.5)), kind="ratings"), "items", Measure())
    assert_allclose(nearest_in_panels(space.queries, space.formula, 1).values, [1, 1])


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_threads_share_a_transposition(threads):
    table = long_tailed(np.random.default_rng(threads), (3000, 200), rarest=0.1)
    table[:5] = table[-5:] = table[:, -1] = 0
    rows, turned = (Rows.from_entries(*each.nonzero(), each[each.nonzero()], each.shape) for each in (table, table.T))
    set_threads(threads)
    assert_same(rows.transposed(), turned)


@pytest.mark.parametrize("least", [None, 0.6])
def test_blocks_close_up_to_the_table_of_one_thread(least):
    """With the threshold, the blocks fill too little of their room to stay in it."""
    table = long_tailed(np.random.default_rng(2), (100, 1500), rarest=0.01)
    space = Space(Ratings(csr_array(table)), "items", Measure(min_similarity=least))
    set_threads(1)
    expected = space.nearest(space.queries, 400)
    set_threads(3)
    assert_same(space.nearest(space.queries, 400), expected)
