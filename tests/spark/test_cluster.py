import polars as pl
import pytest
from polars.testing import assert_frame_equal

from frostlane.cf import ItemKNN, Ratings, SlopeOne, UserKNN, load
from frostlane.cf.measures import MEASURES
from frostlane.errors import InputError

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")]


@pytest.fixture(scope="module")
def local(rows):
    return Ratings(rows, repeats="latest")


def fitted(model, ratings):
    from frostlane.spark import SparkModel

    return SparkModel(model).fit(ratings)


def assert_same_lists(frame, expected):
    assert_frame_equal(pl.DataFrame(frame.toArrow()).sort("user", "rank"), expected.sort("user", "rank"), rel_tol=1e-6)


@pytest.mark.parametrize("knn", [ItemKNN, UserKNN])
@pytest.mark.parametrize("similarity", MEASURES)
def test_neighbours_equal_those_of_one_machine(spread, local, knn, similarity):
    from benchmarks.spark import assert_same_neighbours

    model = knn(similarity, k=5)
    assert_same_neighbours(fitted(model, spread).neighbours(), model.fit(local))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (ItemKNN(k=3), {"exclude": ["item 0"]}),
        (ItemKNN(k=3, keep=3), {}),
        (UserKNN(k=5, weighting="bm25"), {"include_seen": True}),
        (ItemKNN("pearson", k=5, neighbourhood="fixed", min_neighbours=2), {}),
        (ItemKNN("adjusted-cosine", k=5), {"rank_by": "prediction"}),
        (UserKNN("pearson", k=5, keep=20, center="zscore"), {"rank_by": "prediction"}),
        (SlopeOne(), {}),
        (SlopeOne("plain"), {"rank_by": "prediction"}),
        (SlopeOne("item-means"), {}),
    ],
)
def test_recommendations_equal_those_of_one_machine(spread, local, model, options):
    assert_same_lists(fitted(model, spread).recommend_all(6, **options), model.fit(local).recommend_all(6, **options))


def test_likes_in_many_small_blocks(session, rows):
    from frostlane.spark import SparkRatings

    likes = rows.select("user", "item").unique(maintain_order=True)
    ratings = SparkRatings(session.createDataFrame(likes.to_arrow()), block_size=600)
    model = ItemKNN(k=40)
    assert_same_lists(fitted(model, ratings).recommend_all(), model.fit(likes).recommend_all())
    assert len(ratings.blocks("item")) > 2


def test_the_saved_model_is_the_ordinary_one(spread, local, tmp_path):
    model = ItemKNN(k=5)
    fitted(model, spread).save(tmp_path / "model")
    saved = load(tmp_path / "model")
    assert_frame_equal(saved.ratings.to_frame(), local.to_frame())
    assert_frame_equal(saved.recommend_all(), model.fit(local).recommend_all())


def test_a_file_as_people_save_it_and_output_that_reads_back(session, local, tmp_path):
    from frostlane.spark import read_ratings, write_frame

    body = (
        local.to_frame()
        .select("item", "rating", pl.format("{}.0", "user").alias("user"))
        .write_csv(separator=";", decimal_comma=True)
    )
    (tmp_path / "ratings.csv").write_text(f"Ratings of March\n\n{body}\n;;\n", encoding="utf-8-sig", newline="\r\n")
    lists = fitted(UserKNN(), read_ratings(session, str(tmp_path / "ratings.csv"))).recommend_all(3)
    write_frame(lists, str(tmp_path / "lists"))
    assert_same_lists(session.read.parquet(str(tmp_path / "lists")), UserKNN().fit(local).recommend_all(3))
    assert len(read_ratings(session, str(tmp_path / "lists"), rating="score")) == 3 * len(local.users) - 3
    with pytest.raises(InputError, match="already exists"):
        write_frame(lists, str(tmp_path / "lists"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("user,item,rating\n1,2,3\n1,3,good\n", "'good'"), ("user,item,rating\n1,2,3\n,3,4\n", "user"), (None, "exist")],
)
def test_bad_input_names_its_cause(session, tmp_path, text, cause):
    from frostlane.spark import read_ratings

    if text:
        (tmp_path / "ratings.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_ratings(session, str(tmp_path / "ratings.csv"))


def test_the_cluster_listens_on_loopback_only(spread):
    import psutil

    from benchmarks.spark import executors

    assert len(executors()) == 2
    sockets = [s for child in psutil.Process().children(recursive=True) for s in child.net_connections()]
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_killed_executor_changes_nothing(spread, local):
    from benchmarks.spark import executors, kill_an_executor_in_mid_job

    model, before = ItemKNN("pearson", k=7), set(executors())
    found = kill_an_executor_in_mid_job(fitted(model, spread).recommend_all())
    assert len(before - set(executors())) == 1
    assert_frame_equal(found.sort("user", "rank"), model.fit(local).recommend_all())
