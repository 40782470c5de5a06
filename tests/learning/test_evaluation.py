import math

import numpy as np
import pytest

from frostlane.cf import (
    EASE,
    Baseline,
    DataWarning,
    InputError,
    ItemKNN,
    Popular,
    Ratings,
    evaluate,
    plot,
    split_ratings,
    tune,
)
from frostlane.cf.metrics import relevant_from
from tests.learning.builders import FILMS, tastes


@pytest.fixture(scope="module")
def ratings():
    return Ratings(tastes(120, 40, 0.7))


def pairs(ratings):
    return set(ratings.to_frame().select("user", "item").rows())


def test_k_fold_tests_every_rating_once(ratings):
    folds = list(split_ratings(ratings, "k-fold", folds=3))
    assert sorted(pair for fold in folds for pair in pairs(fold.test)) == sorted(pairs(ratings))
    assert all(pairs(fold.train) == pairs(ratings) - pairs(fold.test) for fold in folds)


def test_a_split_by_time_never_learns_from_the_future():
    ratings = Ratings([(user, 1, 3, time) for user, time in enumerate([5, 1, 4, 4, 2])])
    train, test = next(split_ratings(ratings, "time", test_share=0.4))
    assert (sorted(train.times), sorted(test.times)) == ([1, 2], [4, 4, 5])


def test_leave_last_out_tests_the_latest_rating_of_those_who_have_another():
    ratings = Ratings([(1, "a", 3, 9), (1, "b", 4, 2), (2, "a", 5, 1), (3, "a", 1, 1), (3, "b", 2, 7)])
    assert pairs(next(split_ratings(ratings, "leave-last-out")).test) == {(1, "a"), (3, "b")}


def test_ranking_metrics_match_a_case_worked_by_hand():
    train = [(1, "a"), (2, "a"), (3, "a"), (4, "a"), (2, "b"), (3, "b"), (4, "b"), (3, "c"), (4, "c"), (4, "d")]
    # User 1 gets b, c and hits at rank 2, of three. The stranger gets a, b and hits at rank 1, of one.
    test = [(1, "c"), (1, "d"), (1, "new"), (9, "a")]
    row = evaluate(Popular(), train, test=test, n=2).row(0, named=True)
    second = 1 / math.log2(3)
    assert row == pytest.approx(
        {
            "model": "Popular()",
            "precision": 0.5,
            "recall": (1 / 3 + 1) / 2,
            "ndcg": (second / (1 + second) + 1) / 2,
            "map": (0.5 / 2 + 1) / 2,
            "catalogue": 3 / 4,
            "seconds": row["seconds"],
        }
    )


def test_every_test_pair_counts_and_coverage_is_shown():
    test = [("user1", "movie4", 5), ("stranger", "movie1", 1), ("user2", "new", 2), ("user3", "movie1", 4)]
    users, items, truth = zip(*test, strict=True)
    with pytest.warns(DataWarning):
        errors = ItemKNN().fit(FILMS).predict(users, items) - truth
    table = evaluate({"knn": ItemKNN()}, FILMS, test=test, metrics=["rmse", "mae", "coverage"])
    assert table["model"].to_list() == ["knn", "Baseline()", "Popular()"]
    assert table.row(0)[1:4] == pytest.approx((np.sqrt(np.mean(errors**2)), np.abs(errors).mean(), 0.5))


def test_the_table_is_the_mean_of_the_folds_and_repeatable(ratings):
    table = evaluate(ItemKNN(k=5), ratings, folds=2, seed=3, yardsticks=False).drop("seconds")
    folds = split_ratings(ratings, "k-fold", folds=2, seed=3)
    each = [evaluate(ItemKNN(k=5), train, test=test).row(0)[1:-1] for train, test in folds]
    assert table["model"].to_list() == ["ItemKNN(k=5)"]
    assert table.row(0)[1:] == pytest.approx(np.mean(each, 0))


def test_a_test_set_that_overlaps_training_is_reported():
    with pytest.warns(DataWarning, match="2 of 2 test pairs"):
        evaluate(Baseline(), FILMS, test=FILMS[:2])


@pytest.mark.parametrize(
    ("values", "relevant"), [([1, 2, 3, 4, 5], 4), ([-10, 0, 10], 5), ([1, 2, 3, 4, 5] * 4 + [99], 5), ([1], -math.inf)]
)
def test_relevant_is_the_top_quarter_of_the_scale(values, relevant):
    assert relevant_from(Ratings([(user, 1, value) for user, value in enumerate(values)])) == relevant


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "time"}, "needs ratings that have times"),
        ({"split": "random", "test_share": 0}, "none to test"),
        ({"folds": 99}, "too few for 99 folds"),
        ({"metrics": ["auc"]}, "must be one of rmse"),
        ({"relevant": 6}, "No test rating reaches 6"),
        ({"split": "random", "test": FILMS}, "not both"),
        ({"test": [("x", "y", 3)]}, "No test pair"),
    ],
)
def test_an_evaluation_that_would_mean_nothing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(Baseline(), FILMS, **options)


def test_tune_returns_the_best_of_the_grid_fitted_on_everything(ratings):
    tuning = tune(ItemKNN("pearson"), ratings, {"k": [1, 30, 2]}, folds=2)
    errors = {k: evaluate(ItemKNN("pearson", k=k), ratings, folds=2)["rmse"][0] for k in (1, 30, 2)}
    assert tuning.settings == {"k": min(errors, key=errors.get)} == {"k": 30}
    assert (tuning.model.similarity, tuning.model.k, len(tuning.model.ratings)) == ("pearson", 30, len(ratings))
    assert tuning.table["rmse"].is_sorted()


def test_a_ranker_is_tuned_for_ndcg_over_the_settings_that_it_was_not_given(ratings):
    tuning = tune(EASE(damping=0.5), ratings, split="random")
    assert list(tuning.settings) == ["regularization"]
    assert tuning.table["ndcg"].is_sorted(descending=True)


@pytest.mark.parametrize("grid", [{"q": [1]}, {"k": 3}, {"k": []}, {"k": range(1, 200), "keep": range(1, 200)}])
def test_a_bad_grid_is_refused(grid):
    with pytest.raises(InputError, match=r"setting|grid"):
        tune(ItemKNN(), FILMS, grid)


def test_the_plot_draws_each_figure_and_the_bar_goes_to_stderr(ratings, tmp_path, capsys):
    table = evaluate({"$a_$": EASE()}, ratings, split="random", metrics=["rmse", "ndcg"], progress=True)
    assert capsys.readouterr().out == ""
    figure = plot(table, tmp_path / "plot.png")
    assert [bar.get_width() for bar in figure.axes[1].patches] == table["ndcg"].to_list()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
