import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.cf import Ratings
from frostlane.cf.measures import Measure, Space
from frostlane.cf.nearest import nearest_in_tiles


@pytest.mark.parametrize("name", ["cosine", "adjusted-cosine", "jaccard", "log-likelihood"])
@given(
    seed=st.integers(0, 10**6), k=st.integers(1, 40), tile_rows=st.integers(3, 40), least=st.sampled_from([None, -1])
)
def test_tiles_find_the_very_same_neighbours_ties_included(name, seed, k, tile_rows, least):
    chance = np.random.default_rng(seed)
    users, items = np.nonzero(chance.random((12, 30)) < 0.4)
    ratings = Ratings(np.column_stack([users, items, chance.integers(1, 4, len(users))]))
    space = Space(ratings, "items", Measure(name, 0, 1, least, "none"))
    tiled = nearest_in_tiles(space.queries, space.formula, k, tile_rows)
    np.testing.assert_array_equal(tiled.to_dense(), space.nearest(space.queries, k).to_dense())
