"""Queries, and the faults that users of other libraries report. The rest of those are in `contract.py`."""

import itertools
import pickle
import threading
import time
import tracemalloc

import numpy as np
import pytest

from frostlane._compiled import in_threads, thread_count
from frostlane.cf import DataWarning, InputError, ItemKNN, Ratings, SlopeOne, UserKNN, set_threads, similarity
from frostlane.cf.measures import MEASURES
from tests.cf.contract import ROWS, items_of


@pytest.mark.parametrize("model", [UserKNN("pearson"), ItemKNN(), SlopeOne()], ids=repr)
def test_memory_follows_the_ratings(model):
    """A table of 150,000 × 150,000 would take 90 GB."""
    random, size = np.random.default_rng(0), 150_000
    rows = np.column_stack(
        [np.arange(3 * size) % size, random.integers(size, size=3 * size), random.integers(1, 6, 3 * size)]
    )
    ratings = Ratings(rows, repeats="latest")
    model.clone().fit(ROWS).recommend(1)
    tracemalloc.start()
    try:
        fitted = model.clone().fit(ratings)
        assert len(fitted.predict(rows[:5000, 0], rows[5000:10000, 1])) == 5000
        assert len(fitted.recommend(1)) == 10
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_ids_come_back_in_their_training_type():
    rows = [(196, "007"), (5, "007"), (5, "042")]
    assert ItemKNN().fit(rows).recommend("196")[0].item == "042"
    assert ItemKNN().fit(rows).recommend_all().row(0)[:2] == (196, "042")


@pytest.mark.parametrize("measure", ["cosine", "pearson", "adjusted-cosine", "corated-cosine"])
def test_an_all_zero_user_has_no_neighbour(measure):
    rows = {1: {1: 0, 2: 0}, 2: {1: 3, 2: 1, 3: 5}}
    assert np.isnan(similarity(rows, 1, 2, measure))
    model = UserKNN(measure).fit(rows)
    assert model.similar_users(1) == []
    assert model.recommend(1) == [(3, 0.0, "popular")]


@pytest.mark.parametrize("measure", MEASURES)
def test_equal_ratings_are_likes(measure):
    first = ItemKNN(measure).fit([(1, 1, 5), (2, 1, 5), (2, 2, 5), (3, 3, 5), (4, 3, 5)]).recommend(1)[0]
    assert (first.item, first.source) == (2, "model")


def test_popular_items_fill_in_after_the_evidence_and_say_so():
    model = ItemKNN().fit({1: ["a"], 2: ["a", "b"], 3: ["c", "d"], 4: ["d"]})
    assert [(found.item, found.source) for found in model.recommend(1)] == [
        ("b", "model"),
        ("d", "popular"),
        ("c", "popular"),
    ]
    assert model.recommend_all(users=[1])["source"].to_list() == ["model", "popular", "popular"]
    assert items_of(model.recommend(1, fill=False)) == ["b"]
    assert items_of(model.recommend(2, 2, include_seen=True)) == ["a", "b"]


def test_a_dislike_is_no_evidence():
    model = ItemKNN().fit({1: {"a": 5, "b": 5}, 2: {"c": 5, "d": 5}, 3: {"a": 1, "c": 4}})
    assert items_of(model.recommend(3, fill=False)) == ["d"]


def test_a_perfect_correlation_of_two_ratings_does_not_lead_the_list():
    ratings = {user: {"seen": 1 + user % 5, "proven": 1 + user % 5} for user in range(30)}
    ratings[0]["proven"] = 2
    ratings[1]["fluke"], ratings[2]["fluke"] = 4, 5
    model = ItemKNN("pearson", k=1).fit(ratings)
    assert model.similar("seen")[0].item == "fluke"
    assert items_of(model.recommend(history=["seen"], fill=False)) == ["proven"]


@pytest.mark.parametrize("model", [ItemKNN(), ItemKNN("pearson", keep=9), ItemKNN(k=2, keep=2)], ids=repr)
@pytest.mark.parametrize("name", [int, str, lambda item: item * 10**9 - 1], ids=["small", "text", "large"])
def test_the_shortcut_answers_as_the_general_path_does(model, name):
    model.fit([(user, name(item), rating) for user, item, rating in ROWS]).recommend(0)
    histories = [{name(9): 4, name(2): 5, name(4): 1}, {name(2): 5}, {str(name(2)): 5}, {}]
    for n, fill in itertools.product((1, 5, 50), (None, False)):
        for who in ({"user": 3}, {"user": "3"}, *({"history": history} for history in histories)):
            assert model.recommend(n=n, fill=fill, **who) == model.recommend(n=n, fill=fill, exclude=[], **who)
    for unknown in (40, 41, -2, 2**32 + 2, 10**30):
        with pytest.warns(DataWarning, match="unknown"):
            assert model.recommend(history={name(2): 5, unknown: 4}) == model.recommend(history={name(2): 5})
    assert pickle.loads(pickle.dumps(model)).recommend(3) == model.recommend(3)
    for history in ({name(1): value} for value in (float("nan"), "good", 1e99, 10**400)):
        with pytest.raises(InputError):
            model.recommend(history=history)


def test_the_default_does_not_lead_with_an_item_that_one_person_had():
    likes = {user: ["seen", "proven"] for user in range(3)} | {user: ["proven"] for user in range(3, 20)}
    likes[20] = ["seen", "fluke"]
    assert ItemKNN("cosine").fit(likes).recommend(history=["seen"])[0] == ("fluke", 0.5, "model")
    assert ItemKNN().fit(likes).recommend(history=["seen"])[0].item == "proven"


def test_stored_neighbours_answer_similar_as_a_search_does():
    stored, searching = (ItemKNN("pearson", keep=keep, min_similarity=-1).fit(ROWS) for keep in (30, None))
    for item, n in itertools.product(range(5), (0, 3, 30, 35)):
        assert stored.similar(item, n) == searching.similar(item, n)


def test_ties_go_to_the_id_that_sorts_first():
    assert items_of(ItemKNN().fit({1: ["0", "10", "9", "100"], 2: ["0"]}).recommend(2)) == ["9", "10", "100"]


def test_a_known_users_history_gives_that_users_list():
    for model in (ItemKNN().fit(ROWS), SlopeOne().fit(ROWS)):
        for rank_by in ("evidence", "prediction"):
            assert model.recommend(history=model.ratings.history(3), rank_by=rank_by) == model.recommend(
                3, rank_by=rank_by
            )


def test_a_history_takes_any_form_and_reports_unknown_items():
    model = UserKNN().fit(ROWS)
    expected = model.recommend(history={2: 5, 4: 5})
    assert model.recommend(history=[4, 2]) == model.recommend(history=[(2, 1), ("4", 5), ("2", 5)]) == expected
    with pytest.warns(DataWarning, match="'nothing'"):
        assert model.recommend(history={2: 5, "nothing": 1, 4: 5}) == expected


def test_a_basket_adds_up_similarities():
    model = ItemKNN("jaccard").fit(ROWS)
    best = model.similar([2, 4], 1)[0]
    assert best.score == pytest.approx(sum(similarity(ROWS, item, best.item, "jaccard", "items") for item in (2, 4)))


def test_work_runs_on_one_level_of_as_many_threads_as_were_set():
    def threads_used(_):
        return set(in_threads(lambda _: threading.get_ident(), range(4)))

    try:
        set_threads(1)
        assert threads_used(None) == {threading.get_ident()}
        set_threads(2)
        assert [len(used) for used in in_threads(threads_used, range(6))] == [1] * 6
    finally:
        set_threads(None)


@pytest.mark.parametrize("failing", ["caller", "helper"])
def test_an_error_on_any_thread_is_raised_and_stops_the_rest(failing):
    caller, both_at_work, started = threading.get_ident(), threading.Barrier(2, timeout=10), []

    def work(piece):
        started.append(piece)
        if piece < 2:
            both_at_work.wait()
        if (threading.get_ident() == caller) == (failing == "caller"):
            raise ZeroDivisionError
        time.sleep(0.01)

    try:
        set_threads(2)
        with pytest.raises(ZeroDivisionError):
            in_threads(work, range(1000))
        assert thread_count() == 2
        assert len(started) < 1000
    finally:
        set_threads(None)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: ItemKNN("cosin"), "one of cosine"),
        (lambda model: ItemKNN(k=0), "k must be"),
        (lambda model: ItemKNN(k=2.5), "k must be"),
        (lambda model: ItemKNN(k=2, min_neighbours=3), "more than k"),
        (lambda model: ItemKNN(shrinkage=-1), "shrinkage must be"),
        (lambda model: ItemKNN(min_similarity=float("nan")), "finite"),
        (lambda model: ItemKNN("adjusted-cosine", weighting="bm25"), "no weighting"),
        (lambda model: ItemKNN(weighting="bm25").fit([(1, 1, -1), (1, 2, 1)]), "below 0"),
        (lambda model: set_threads(1.5), "whole number"),
        (lambda model: SlopeOne("bipolar"), "one of weighted"),
        (lambda model: model.recommend(), "either a user or a history"),
        (lambda model: model.recommend(1, history={}), "either a user or a history"),
        (lambda model: model.recommend(1, -1), "n must be"),
        (lambda model: model.recommend([1, 2]), "whole number or text"),
        (lambda model: model.recommend(1, rank_by="luck"), "one of evidence"),
        (lambda model: model.recommend(history={1: "good"}), "must be numbers"),
        (lambda model: model.recommend(history={1: float("nan")}), "is missing"),
        (lambda model: model.recommend(history="abc"), "A history is"),
        (lambda model: model.recommend_all(users=[1, 999]), "Unknown user 999"),
        (lambda model: model.predict([1, 2], [1, 2, 3]), "pair up"),
        (lambda model: model.predict_positions(np.array([999]), np.array([0])), "past the last"),
        (lambda model: model.predict_positions(np.array([1, 2]), np.array([0, 1, 2])), "pair up"),
        (lambda model: similarity(ROWS, 1, 999), "Unknown user 999"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call(ItemKNN().fit(ROWS))
