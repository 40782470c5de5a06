import pytest

from frostlane.cf import ItemKNN, Ratings, SlopeOne, UserKNN, similarity

MAHOUT = {
    1: {101: 5, 102: 3, 103: 2.5},
    2: {101: 2, 102: 2.5, 103: 5, 104: 2},
    3: {101: 2.5, 104: 4, 105: 4.5, 107: 5},
    4: {101: 5, 103: 3, 104: 4.5, 106: 4},
    5: {101: 4, 102: 3, 103: 2, 104: 4, 105: 3.5, 106: 4},
}


def ranked(recommendations):
    return [(found.item, round(found.score, 6)) for found in recommendations]


def test_item_based_for_a_visitor():
    model = ItemKNN("cosine", center="none").fit(
        {
            "user1": [("movie1", 4), ("movie2", 2), ("movie3", 5)],
            "user2": [("movie1", 3), ("movie4", 4), ("movie5", 2)],
            "user3": [("movie2", 5), ("movie3", 1), ("movie4", 3)],
            "user4": [("movie1", 2), ("movie2", 3), ("movie4", 4)],
            "user5": [("movie1", 5), ("movie3", 2), ("movie5", 4)],
        }
    )
    found = model.recommend(history={"movie1": 4, "movie3": 5}, n=3, rank_by="prediction")
    assert ranked(found) == [("movie2", 4.589739), ("movie5", 4.292192), ("movie4", 4.167531)]


def test_likes_by_user():
    first = UserKNN().fit({"u1": [1, 3], "u2": [2], "u3": [1, 3, 4]}).recommend("u1")[0]
    assert (first.item, first.source) == (4, "model")


def test_likes_by_item():
    first = ItemKNN().fit({"u1": [1, 3], "u2": [1, 2, 3], "u3": [1]}).recommend("u3")[0]
    assert (first.item, first.source) == (3, "model")


def test_slope_one_by_item_means():
    model = SlopeOne("item-means").fit(Ratings({"u1": {1: 3}, "u2": {1: 1, 3: 3}, "u3": {2: 3}}, scale=(1, 5)))
    assert model.predict(["u1", "u1", "u2"], [2, 3, 2]).tolist() == [4, 4, 2.5]


def test_slope_one():
    ratings = {"u1": {"A": 5, "B": 3, "C": 2}, "u2": {"A": 3, "B": 4}, "u3": {"B": 2, "C": 5}}
    assert SlopeOne().fit(ratings).predict("u3", "A") == pytest.approx([13 / 3])
    assert SlopeOne("plain").fit(ratings).predict("u3", "A", clip=False) == pytest.approx([5.25])


def test_mahout_in_action():
    model = UserKNN("pearson", k=2, neighbourhood="fixed", center="none", min_neighbours=2).fit(MAHOUT)
    assert ranked(model.recommend(1, rank_by="prediction")) == [(104, 4.257081), (106, 4.0)]


@pytest.mark.parametrize(
    ("measure", "expected"),
    {
        "pearson": 0.9449,
        "cosine": 0.6262,
        "adjusted-cosine": 0.7460,
        "corated-cosine": 0.9952,
        "msd": 0.7059,
        "euclidean": 0.6077,
    }.items(),
)
def test_mahout_in_action_similarities(measure, expected):
    assert similarity(MAHOUT, 1, 5, measure=measure) == pytest.approx(expected, abs=5e-5)
