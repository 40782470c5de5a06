"""Data as callers happen to hold it is read as they mean it, or refused with the way out."""

import io
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from frostlane.cf import InputError, ItemKNN, Ratings, split_ratings, tune

ROWS = [(0, 1, 5.0), (0, 2, 3.0), (1, 0, 4.0), (1, 1, 5.0), (2, 2, 5.0), (2, 3, 4.0), (2, 1, 1.0)]
FRAME = pd.DataFrame(ROWS, columns=["userId", "movieId", "rating"])
OWN = FRAME[FRAME.userId == 0]
Review = namedtuple("Review", ["item", "stars", "user"])


@pytest.mark.parametrize(
    "rows",
    [FRAME.itertuples(), pd.DataFrame(ROWS).itertuples(), [Review(item, stars, user) for user, item, stars in ROWS]],
)
def test_named_tuples_go_by_their_names_and_without_the_index(rows):
    assert Ratings(rows).to_frame().rows() == sorted(ROWS)


def test_a_frames_columns_may_be_numbers_or_declined():
    assert Ratings(pd.DataFrame(ROWS), user=1, item=0, rating=2).history(3) == {2: 4}
    assert Ratings(FRAME, rating="none").kind == "likes"


def test_counts_stay_counts():
    counts = Ratings([{"user": 1, "item": 1, "plays": 3}, {"user": 1, "item": 2, "plays": 4}])
    assert counts.kind == Ratings(counts).kind == "counts"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FRAME.to_dict("list"), "headings, not users"),
        (np.ones((6, 7)), "csr_array"),
        (sparse.coo_array(np.ones(3)), "users by items"),
        ([{"item": 1, "user": 2, "mark": 4}], "Is 'mark' the rating"),
    ],
)
def test_what_would_be_misread_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        Ratings(data)


CROSSTAB = [[5, 3, 0, 1], [4, 0, 0, 1], [1, 1, 0, 5], [1, 0, 0, 4], [0, 1, 5, 4]]


@pytest.mark.parametrize(
    "data",
    [
        CROSSTAB,
        *(np.array(CROSSTAB)[:, :width] for width in (2, 3, 4)),
        np.array([[1, 4.5], [1, 2], [2, 3]]),
        pd.DataFrame(CROSSTAB, columns=["alien", "brazil", "cars", "dune"]),
        pl.DataFrame({"user": ["ann", "bo"], "alien": [5, 4], "brazil": [3, 1]}),
        FRAME.assign(rating=FRAME.rating * 20).pivot(index="userId", columns="movieId", values="rating").fillna(0),
        b"user,alien,brazil\nann,5,3\nbo,4,1\n",
        b"5,3,0\n4,0,0\n1,1,5\n",
    ],
)
def test_a_narrow_table_of_users_by_items_is_not_taken_for_rows(data):
    with pytest.raises(InputError, match="table of users by items"):
        Ratings.read(data) if isinstance(data, bytes) else Ratings(data)


def test_small_rows_are_not_taken_for_such_a_table():
    shuffled = ROWS[::-1]
    for data in (np.array(ROWS), [list(row) for row in ROWS], shuffled, FRAME[::-1], pd.DataFrame(ROWS)):
        assert Ratings(data).to_frame().rows() == sorted(ROWS)
    assert len(Ratings(pd.DataFrame(shuffled), user=0, item=1)) == len(ROWS)
    assert len(Ratings([[2, 1, 5], [1, 2, 3]])) == len(Ratings.read(b"2,1,5\n1,2,3\n")) == 2


@pytest.mark.parametrize(
    "data",
    [
        b"user,restaurant,rating\n1,1,5\n2,1,3\n1,2,4\n",
        "学生,课程,评分\n张三,1,5\n李四,2,3\n王五,1,4\n".encode(),
        pl.DataFrame({"user": [1, 2, 1], "hotel": [1, 1, 2], "stars": [5, 3, 4]}),
        b"0,1,5\n1,0,3\n0,2,4\n",
        [[0, 1, 5], [1, 0, 3], [0, 2, 4]],
    ],
)
def test_a_column_called_rating_and_ids_from_0_are_those_of_rows(data):
    ratings = Ratings.read(data) if isinstance(data, bytes) else Ratings(data)
    assert sorted(ratings.to_frame()["rating"]) == [3, 4, 5]


@pytest.mark.parametrize(
    "history",
    [
        OWN,
        OWN[["movieId", "rating"]],
        OWN.set_index("movieId").rating,
        pl.DataFrame({"rating": [5, 3], "item": [1, 2]}),
        np.array([[1, 5], [2, 3]]),
        sparse.csr_matrix([[0, 5, 3, 0]]),
        sparse.csr_array([[0, 5, 3, 0]])[0],
    ],
    ids=lambda history: type(history).__name__,
)
def test_every_form_of_a_history_gives_the_same_list(history):
    model = ItemKNN().fit(ROWS)
    assert model.recommend(history=history) == model.recommend(0)


def test_a_column_of_items_is_a_history_of_likes():
    model = ItemKNN().fit(ROWS)
    assert model.recommend(history=OWN.movieId) == model.recommend(history=[1, 2])


@pytest.mark.parametrize("history", [[()], [{"item": 1}], [([1], 2)], {1: None}, FRAME, sparse.eye(2)])
def test_an_odd_history_is_refused(history):
    with pytest.raises(InputError, match="history"):
        ItemKNN().fit(ROWS).recommend(history=history)


@pytest.mark.parametrize("file", [io.StringIO("1,鱼,3\n2,鱼,4\n"), io.BytesIO("1,鱼,3\n2,鱼,4\n".encode())])
def test_an_open_file_is_read(file):
    assert Ratings.read(file).history(2) == {"鱼": 4}


def test_what_cannot_be_read_is_named(tmp_path):
    (path := tmp_path / "reviews.jsonl").write_text('{"user":1,"item":2}\n{"user":2,"item":2}\n')
    for source, message in [(path, "JSON"), (FRAME, "in memory"), ("https://example.invalid/a.csv", "Download")]:
        with pytest.raises(InputError, match=message):
            Ratings.read(source)


def test_thresholds_past_any_count_leave_no_estimate():
    model = ItemKNN(k=None, min_overlap=10**30, min_neighbours=10**30).fit(ROWS)
    assert np.isnan(model.predict(0, 3, fallback=False)).all()


def test_a_split_takes_what_fit_takes():
    assert [len(part) for part in next(split_ratings(FRAME, test_share=0.3))] == [5, 2]


def test_a_list_of_grids_is_refused():
    with pytest.raises(InputError, match="one dict"):
        tune(ItemKNN(), ROWS, [{"k": [5]}])
