from datetime import UTC, date, datetime
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from frostlane.cf import DataWarning, InputError, Ratings

ROWS = [(0, 1, 4.0), (0, 2, 0.0), (1, 0, 2.5)]
COLUMNS = {"userId": [0, 0, 1], "movieId": [1, 2, 0], "rating": [4.0, 0.0, 2.5]}


@pytest.mark.parametrize(
    "data",
    [
        ROWS[::-1],
        iter(ROWS),
        np.array(ROWS),
        [list(row) for row in ROWS],
        [{"rating": rating, "item": item, "user": user} for user, item, rating in ROWS],
        {0: {1: 4, 2: 0}, 1: {0: 2.5}},
        {0: [(1, 4), (2, 0)], 1: [(0, "2.5")]},
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pl.DataFrame(COLUMNS).select("rating", "movieId", "userId", title=pl.lit("x")),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(ROWS),
        pd.DataFrame(COLUMNS).astype({"userId": "category", "movieId": "Int64", "rating": "float32"}),
        pd.DataFrame(COLUMNS).astype(float),
        pd.DataFrame(COLUMNS).itertuples(index=False),
        pa.table(COLUMNS),
        sparse.csc_matrix(([4, 0, 2.5], ([0, 0, 1], [1, 2, 0]))),
        Ratings(ROWS),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_form_gives_the_same_ratings(data):
    ratings = Ratings(data)
    assert ratings.to_frame().rows() == ROWS
    assert (ratings.kind, ratings.scale, ratings.users.series.dtype) == ("ratings", (0, 4), pl.Int64)


def test_the_callers_arrays_are_not_shared():
    frame = pd.DataFrame(COLUMNS)
    ratings = Ratings(frame)
    frame.iloc[0, 2] = 1
    assert ratings.to_frame().rows() == ROWS


def test_columns_can_be_named():
    frame = pl.DataFrame({"a": [5, 3], "b": ["x", "y"], "c": [1, 2], "d": [7, 8], "e": [0, 0]})
    assert Ratings(frame, user="c", item="b", rating="a").to_frame().rows() == [(1, "x", 5), (2, "y", 3)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([10, 9, -1], [-1, 9, 10]),
        (["10", "9"], ["9", "10"]),
        (["10", "9", "a"], ["10", "9", "a"]),
        (["7", "007", "10"], ["007", "7", "10"]),
        ([196, "196", 2], ["2", "196"]),
        ([2**62, -(2**62), 0], [-(2**62), 0, 2**62]),
        ([2**70, 1], ["1", str(2**70)]),
        ([UUID(int=1)], [str(UUID(int=1))]),
        (["上海", "🙂"], ["上海", "🙂"]),
    ],
)
def test_ids_keep_their_spelling_and_sort_as_numbers_if_they_can(given, expected):
    users = Ratings([(user, item) for item, user in enumerate(given)]).users
    assert list(users) == expected
    assert (users.positions(given) >= 0).all()
    assert users.positions(given * 300).tolist() == users.positions(given).tolist() * 300


@pytest.mark.parametrize("many", [1, 300])
def test_a_padded_number_is_another_id(many):
    assert Ratings([(7, 1)]).users.positions(["007", "7", "+7", "7.0", 7.0, None] * many).tolist()[:6] == [
        -1,
        0,
        -1,
        -1,
        0,
        -1,
    ]


@pytest.mark.parametrize(("policy", "value"), {"latest": 2, "first": 1, "sum": 9, "mean": 3, "max": 6}.items())
def test_repeated_pairs_follow_the_policy(policy, value):
    ratings = Ratings([(1, 1, 2, 30), (1, 1, 1, 10), (1, 2, 4, 0), (1, 1, 6, 20)], repeats=policy)
    assert (ratings.history(1), ratings.repeated) == ({1: value, 2: 4}, 2)


def test_by_default_the_latest_wins_and_counts_add_up():
    with pytest.warns(DataWarning, match="1 of 3 rows"):
        assert Ratings([(1, 1, 5), (1, 2, 4), (1, 1, 2)]).history(1) == {1: 2, 2: 4}
    assert Ratings([(1, 1, 5), (1, 1, 2)], kind="counts").history(1) == {1: 7}
    assert Ratings([(1, 1), (1, 1)], kind="counts").history(1) == {1: 2}


def test_a_blank_can_delete_its_pair():
    rows = [(1, 1, 5), (1, 1, None), (2, 1, 1), (2, 2, None), (2, 2, 3)]
    ratings = Ratings(rows, blanks="delete")
    assert (ratings.to_frame().rows(), list(ratings.users)) == ([(2, 1, 1), (2, 2, 3)], [2])


@pytest.mark.parametrize(
    ("values", "kind"),
    [([5, 5, 5], "likes"), ([0, 1, 1], "ratings"), ([1, 80, 100], "ratings"), ([1, 3, 900], "counts")],
)
def test_the_kind_follows_from_the_values(values, kind):
    assert Ratings([(1, item, value) for item, value in enumerate(values)]).kind == kind


@pytest.mark.parametrize(
    "time",
    [86400, "86400", "1970-01-02", date(1970, 1, 2), datetime(1970, 1, 2, tzinfo=UTC), np.datetime64("1970-01-02")],
)
def test_times_become_seconds(time):
    assert Ratings([(1, 1, 1, time)]).times.tolist() == [86400]
    assert Ratings(pd.DataFrame({"user": [1], "item": [1], "time": [time]})).times.tolist() == [86400]


def test_a_part_keeps_the_ids_and_the_scale():
    part = Ratings([(*row, time) for time, row in enumerate(ROWS)]).take(np.array([False, False, True]))
    assert part.to_frame().rows() == [(1, 0, 2.5, 2)]
    assert (len(part.users), len(part.items), part.scale, part.kind) == (2, 3, (0, 4), "ratings")


@pytest.mark.parametrize(
    ("scale", "values", "expected"),
    [((1, 5), [2, 3, 5], [0, 3, 5]), ((4, 5), [4, 5], [4, 5]), ((-10, 10), [-3, 0, 4], [0, 0, 4])],
)
def test_dislikes_give_no_support(scale, values, expected):
    assert Ratings([(1, 1, scale[0]), (1, 2, scale[1])]).support(np.array(values, float)).tolist() == expected


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("ratings.csv", {}, "Ratings.read"),
        (5, {}, "not as int"),
        (["ab"], {}, "Row 1 must be"),
        ([(1, 1, 1), (1, 2)], {}, "Row 2 has 2 fields"),
        ([(1, 1, 1), (None, 2, 1)], {}, "Row 2 has no user"),
        ([(1, "", 1)], {}, "Row 1 has no item"),
        ([((1, 2), 1, 1)], {}, "whole number or text"),
        ([(1, 1, 1), (1, 2, "good")], {}, "row 2 is not a number"),
        ([(1, 1, 1), (1, 2, None)], {}, "Row 2 has no rating"),
        ([(1, 1, np.inf)], {}, "row 1 is inf"),
        ([(1, 1, 1, 5), (1, 2, 1, None)], {}, "time in row 2"),
        ([(1, 1, 1, "noon")], {}, "noon"),
        ([(1, 1, 6)], {"scale": (1, 5)}, "outside the scale"),
        ([(1, 1, 3)], {"scale": (5, 1)}, "top of the scale"),
        ([(1, 1, -1)], {"kind": "counts"}, "negative"),
        ([(1, 1, 1)], {"repeats": "both"}, "one of latest"),
        ([(1, 1, 1), (1, 1, 2)], {"repeats": "error"}, "user 1 and item 1"),
        (pl.DataFrame(COLUMNS), {"user": "who"}, "no column 'who'"),
        (pl.DataFrame(COLUMNS | {"score": [1, 2, 3]}), {}, "could be the rating"),
        (pl.DataFrame({"x": [1], "item": [1], "user": [1]}), {}, "Is 'x' the rating"),
        (pd.DataFrame({"user": ["a", None], "item": [1, 2]}), {}, "Row 2 has no user"),
        (pd.DataFrame({"user": [1, 2], "item": [1, 2], "rating": [1, np.nan]}), {}, "Row 2 has no rating"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, options, cause):
    with pytest.raises(InputError, match=cause):
        Ratings(data, **options)
