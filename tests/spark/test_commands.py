import json
import subprocess
import sys

import pytest

from frostlane.cf import ItemKNN, load

pytestmark = pytest.mark.spark


def frostlane(*arguments):
    """In a process of its own, since a command stops the Spark session that it starts."""
    command = [sys.executable, "-m", "frostlane", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def ratings(rows, tmp_path):
    rows.unique(["user", "item"], keep="last", maintain_order=True).write_csv(tmp_path / "ratings.csv")
    return tmp_path / "ratings.csv"


def test_recommend_prints_what_one_machine_prints(cli, ratings):
    command = "recommend", ratings, "--all", "-n", 3, "--model", "user-knn", "--format", "json"
    assert json.loads(frostlane(*command, "--spark", "local[1]")) == json.loads(cli(*command)[1])


def test_train_writes_the_ordinary_model_file(ratings, tmp_path):
    frostlane("train", ratings, "-k", 5, "--output", tmp_path / "model", "--spark", "local[1]")
    model = load(tmp_path / "model")
    assert model.recommend(0) == ItemKNN(k=5).fit(model.ratings).recommend(0) != []


@pytest.mark.parametrize(
    ("arguments", "cause"), [(("--all", "--model", "ease"), "not EASE"), (("--user", "0"), "goes with --all")]
)
def test_what_spark_does_not_do_is_refused_before_it_starts(cli, ratings, arguments, cause):
    code, _, error = cli("recommend", ratings, *arguments, "--spark", "local[1]")
    assert code == 2 and cause in error
