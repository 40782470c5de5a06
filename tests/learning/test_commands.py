import dataclasses
import inspect
import json
import subprocess
import sys

import pytest

from frostlane.cf import Auto, Blend, ItemKNN, Ratings, SlopeOne, UserKNN, evaluate, load
from frostlane.cf.reading import Reading
from frostlane.cli.engine.models import ALGORITHMS
from frostlane.cli.engine.options import FileOptions, ModelOptions
from tests.learning.builders import FILMS, tastes


def written(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture
def films(tmp_path):
    return written(tmp_path / "films.csv", FILMS)


@pytest.fixture
def stars(tmp_path):
    tastes(120, 50).write_csv(tmp_path / "stars.csv")
    return tmp_path / "stars.csv"


@pytest.fixture
def run(cli):
    def parsed(*arguments):
        code, out, err = cli(*arguments, "--format", "json")
        assert code == 0, err
        return json.loads(out)

    return parsed


@pytest.mark.parametrize(
    "history",
    [
        ["movie1=4,movie3=5"],
        ["movie1:4", "--history", "movie3:5"],
        ["movie1=4", "movie3=5"],
        ['{"movie1": 4, "movie3": 5}'],
    ],
)
def test_a_visitor_gets_the_textbook_answer(run, films, history):
    rows = run(
        "recommend", films, "-m", "item-knn", "--center", "none", "--rank-by", "prediction", "--history", *history
    )
    assert [(row["item"], row["rank"]) for row in rows] == [("movie2", 1), ("movie5", 2), ("movie4", 3)]
    assert [row["score"] for row in rows] == pytest.approx([4.589739, 4.292192, 4.167531], abs=1e-5)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_everyones_lists_are_the_librarys(run, stars, name):
    expected = ALGORITHMS[name]().fit(Ratings.read(stars)).recommend_all(3)
    rows = run("recommend", stars, "--all", "-n", 3, "--model", name)
    assert [(row["user"], row["item"], row["rank"]) for row in rows] == expected.select("user", "item", "rank").rows()


def test_auto_is_the_default_and_says_what_it_chose_on_stderr(cli, stars):
    code, out, err = cli("recommend", stars, "--user", 1, "--format", "csv")
    assert (code, out.splitlines()[0]) == (0, "user,item,score,rank,source")
    assert str(Auto().fit(Ratings.read(stars)).choices["ranking"]) in err


def test_candidates_and_exclude_take_lists_and_files(run, films, tmp_path):
    wanted = written(tmp_path / "wanted.txt", [["movie2"], ["movie4"], ["movie5"]])
    rows = run("recommend", films, "--history", "movie1", "--candidates", f"@{wanted}", "--exclude", "movie4,movie5")
    assert [row["item"] for row in rows] == ["movie2"]


def test_a_blend_is_written_with_a_plus_and_shares_settings(run, films):
    blend = Blend([UserKNN("pearson", k=3), ItemKNN("pearson", k=2)], [3, 1]).fit(FILMS)
    model = "user-knn:weight=3+item-knn:k=2"
    rows = run("predict", films, "-u", "user1", "-i", "movie4,movie5", "-m", model, "--similarity", "pearson", "-k", 3)
    assert [row["prediction"] for row in rows] == pytest.approx(blend.predict("user1", ["movie4", "movie5"]))


def test_predict_keeps_the_pairs_in_order_and_marks_fallbacks(cli, run, films, tmp_path):
    pairs = written(tmp_path / "pairs.csv", [("user5", "movie2"), ("nobody", "movie2"), ("user5", "movie2")])
    arguments = ("predict", films, "--pairs", pairs, "-m", "slope-one")
    assert [row["source"] for row in run(*arguments)] == ["model", "fallback", "model"]
    assert "'nobody'" in cli(*arguments)[2]
    known = pytest.approx(SlopeOne().fit(FILMS).predict("user5", "movie2")[0])
    assert [row["prediction"] for row in run(*arguments, "--no-fallback")] == [known, None, known]


def test_similar_takes_a_basket_or_a_user(run, films):
    basket = ItemKNN("jaccard").fit(FILMS).similar(["movie1", "movie2"])
    rows = run("similar", films, "--item", "movie1,movie2", "--similarity", "jaccard")
    assert [(row["item"], row["score"]) for row in rows] == [(each.item, pytest.approx(each.score)) for each in basket]
    assert run("similar", films, "--user", "user1")[0]["user"] == UserKNN().fit(FILMS).similar_users("user1")[0].user


def test_an_explanation_adds_up_to_the_recommended_score(run, stars):
    best = run("recommend", stars, "--user", 1)[0]
    explained = run("explain", stars, "--user", 1, "--item", best["item"])
    assert sum(term["value"] for term in explained["contributions"]) == pytest.approx(best["score"], rel=1e-4)


def test_train_then_update_equals_training_on_the_result(run, films, tmp_path):
    model = tmp_path / "films.model"
    assert run("train", films, "-m", "item-knn", "-k", "none", "-o", model)[0]["model"] == "ItemKNN(k=None)"
    more = written(tmp_path / "more.csv", [("user6", "movie1", 2), ("user1", "movie1", 1), ("user1", "movie2", "")])
    run("update", model, more, "--remove", written(tmp_path / "gone.csv", [FILMS[-1]]))
    result = [("user6", "movie1", 2), ("user1", "movie1", 1), *FILMS[2:-1]]
    assert load(model).ratings.to_frame().equals(Ratings(result).to_frame())
    refit = run("recommend", written(tmp_path / "all.csv", result), "--all", "-m", "item-knn:k=none")
    assert run("recommend", model, "--all") == refit


def test_evaluate_prints_the_librarys_table_and_plots_it(run, stars, tmp_path):
    options = ("--split", "time", "--metric", "rmse,ndcg", "-n", 5, "--relevant", 5, "--plot", tmp_path / "plot.svg")
    rows = run("evaluate", stars, "-m", "item-knn", "-m", "slope-one", *options)
    table = evaluate([ItemKNN(), SlopeOne()], Ratings.read(stars), split="time", n=5, relevant=5)
    assert [(row["model"], row["rmse"], row["ndcg"]) for row in rows] == table.select("model", "rmse", "ndcg").rows()
    assert "<svg" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_tune_saves_the_best(run, stars, tmp_path):
    rows = run("tune", stars, "--grid", "k=1,none", "--folds", 2, "--no-yardsticks", "-o", tmp_path / "best")
    assert [row["model"] for row in rows] == ["ItemKNN(k=None)", "ItemKNN(k=1)"]
    assert load(tmp_path / "best").k is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("recommend FILMS", "Give one of --user, --history or --all"),
        ("recommend FILMS --user nobody", "Unknown user 'nobody'"),
        ("recommend FILMS --history nothing=4", "No item in the history is known"),
        ("recommend FILMS --history movie1=good", "must be numbers"),
        ("recommend FILMS --all -k 3", "--k belongs to --model item-knn or user-knn"),
        ("recommend FILMS --all -m svd", "--model must be one of"),
        ("recommend FILMS --all -m ease:k=3", "is not a setting of ease"),
        ("recommend FILMS --all -m item-knn -k few", "whole number"),
        ("recommend FILMS --all --user-column who", "no column 'who' for --user-column"),
        ("recommend missing.csv --all", "Cannot read missing.csv"),
        ("recommend MODEL --all -m ease", "is a fitted model"),
        ("train FILMS -o FILMS", "is not a model file, so it is not replaced"),
        ("train MODEL -o MODEL", "ratings are needed"),
        ("update FILMS FILMS", "not a Frostlane model file"),
        ("predict FILMS --user user1", "Give --user and --item"),
        ("evaluate FILMS --plot plot.doc", "must end in"),
        ("tune FILMS --grid k", "--grid takes a setting"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, films, tmp_path, arguments, message):
    SlopeOne().fit(FILMS).save(tmp_path / "model")
    before = films.read_bytes()
    code, out, err = cli(*({"FILMS": films, "MODEL": tmp_path / "model"}.get(word, word) for word in arguments.split()))
    assert (code, out, films.read_bytes()) == (2, "", before)
    assert message in err.splitlines()[-1]


def test_every_library_option_has_a_flag():
    settings = {name for algorithm in ALGORITHMS.values() for name in inspect.signature(algorithm).parameters}
    assert {field.name for field in dataclasses.fields(ModelOptions)} == settings | {"model"}
    flags = {field.name.removesuffix("_column") for field in dataclasses.fields(FileOptions)}
    assert flags == {field.name for field in dataclasses.fields(Reading)}


def test_help_loads_nothing_heavy():
    script = "import sys, frostlane.cli as cli; cli.build_app(); print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
