"""Frostlane on a local cluster of two executors, each with one core.

python -m benchmarks.spark join             top-100 cosine on 1M generated ratings, against a Spark SQL self-join
python -m benchmarks.spark large            20M generated ratings: time, shuffle and memory
python -m benchmarks.spark real RATINGS...  equality with one machine, with an executor killed in mid-job
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl
import psutil
from polars.testing import assert_frame_equal
from pyspark.sql import DataFrame, SparkSession

from benchmarks.engine.sets import generate
from frostlane.cf import ItemKNN, Ratings, SlopeOne, UserKNN
from frostlane.spark import SparkModel, connect, read_ratings

K = 100
# Users, items and ratings, as in MovieLens 1M and 20M.
SHAPES = {"warm-up": (300, 200, 5000), "1m": (6040, 3706, 1_000_000), "20m": (138_000, 27_000, 20_000_000)}
DATA = Path(tempfile.gettempdir(), "frostlane-spark-benchmark")

# Each pair is summed once and then mirrored, which halves the work of the obvious query.
SELF_JOIN = f"""
with unit as (select user, item, rating / sqrt(sum(rating * rating) over (partition by item)) as x from {{ratings}}),
pairs as (
    select a.item as a, b.item as b, sum(a.x * b.x) as similarity
    from unit a join unit b on a.user = b.user and a.item < b.item group by a.item, b.item
),
mirrored as (select stack(2, a, b, b, a) as (item, neighbour), similarity from pairs)
select * from (
    select *, row_number() over (partition by item order by similarity desc, neighbour) as rank from mirrored
) where rank <= {K}
"""


def generated(name: str) -> str:
    path = DATA / f"{name}.parquet"
    if not path.exists():
        DATA.mkdir(exist_ok=True)
        columns = dict(zip(("user", "item", "rating"), generate(*SHAPES[name]), strict=True))
        pl.DataFrame(columns).sample(fraction=1, shuffle=True, seed=0).write_parquet(path)
    return str(path)


def executors() -> list[psutil.Process]:
    """Those of our own cluster, which descend from this process."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if child.name().startswith("java") and "CoarseGrainedExecutorBackend" in " ".join(child.cmdline()):
                found.append(child)
    return found


def kill_an_executor_in_mid_job(frame: DataFrame) -> pl.DataFrame:
    """The frame's rows. An executor dies while one of its tasks is under way, and its blocks with it."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:

        def wait_for_the_kill(batches: Iterator[Any]) -> Iterator[Any]:
            for batch in batches:
                Path(folder, f"{os.getpid()}.waiting").touch()
                while Path(folder).exists() and not Path(folder, "killed").exists():
                    time.sleep(0.05)
                yield batch

        job = pool.submit(frame.mapInArrow(wait_for_the_kill, frame.schema).toArrow)
        try:
            while not (waiting := list(Path(folder).glob("*.waiting"))) and not job.done():
                time.sleep(0.05)
            (victim,) = set(executors()) & set(psutil.Process(int(waiting[0].stem)).parents())
            victim.kill()
        finally:
            Path(folder, "killed").touch()
        return pl.DataFrame(job.result())


def shuffled_bytes(session: SparkSession) -> int:
    summaries = session.sparkContext._jsc.sc().statusStore().executorList(False)
    return sum(summaries.apply(index).totalShuffleWrite() for index in range(summaries.size()))


@contextmanager
def measured(session: SparkSession, name: str) -> Iterator[None]:
    """Print the time, the shuffle, and the most memory that an executor held together with its Python workers."""
    peak, done, running = 0, threading.Event(), executors()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.25):
            for executor in running:
                with suppress(psutil.Error):
                    peak = max(peak, sum(p.memory_info().rss for p in (executor, *executor.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    before, start = shuffled_bytes(session), time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    done.set()
    shuffle = shuffled_bytes(session) - before
    print(f"{name:44} {seconds:6.1f} s   shuffle {shuffle / 1e6:6.0f} MB   executor {peak / 1e6:5.0f} MB", flush=True)


def by_frostlane(session: SparkSession, path: str) -> pl.DataFrame:
    return pl.DataFrame(SparkModel(ItemKNN("cosine", K)).fit(session.read.parquet(path)).neighbours().toArrow())


def by_self_join(session: SparkSession, path: str) -> pl.DataFrame:
    return pl.DataFrame(session.sql(SELF_JOIN, ratings=session.read.parquet(path)).toArrow())


def against_self_join(session: SparkSession) -> None:
    path, found = generated("1m"), []
    for method in (by_frostlane, by_self_join):
        method(session, generated("warm-up"))
        with measured(session, f"1M, top-{K} cosine, {method.__name__.replace('_', ' ')}"):
            found.append(method(session, path))
    ours, theirs = (frame.sort("item", "rank").select("item", "rank", "similarity") for frame in found)
    assert_frame_equal(ours, theirs, check_dtypes=False)
    print("The similarities at every rank agree.")


def large(session: SparkSession) -> None:
    path = generated("20m")
    by_frostlane(session, generated("warm-up"))
    model = SparkModel(ItemKNN("cosine", K))
    with tempfile.TemporaryDirectory() as folder:
        with measured(session, "20M, read and cut into blocks"):
            model.fit(read_ratings(session, path))
        with measured(session, f"20M, top-{K} cosine, {len(model.ratings.blocks('item'))} blocks"):
            model.neighbours().write.parquet(f"{folder}/neighbours")
        with measured(session, "20M, top 10 for every user"):
            model.recommend_all().write.parquet(f"{folder}/lists")
        print(f"{session.read.parquet(f'{folder}/lists').count():,} recommendations.")


def real(session: SparkSession, paths: list[str]) -> None:
    for path in paths:
        ratings, spread = Ratings.read(path), read_ratings(session, path)
        for model in (ItemKNN(), UserKNN("pearson"), SlopeOne()):
            cluster, expected = SparkModel(model).fit(spread), model.fit(ratings).recommend_all()
            killing = path == paths[-1] and isinstance(model, SlopeOne)
            lists = cluster.recommend_all()
            found = kill_an_executor_in_mid_job(lists) if killing else pl.DataFrame(lists.toArrow())
            assert_frame_equal(found.sort("user", "rank"), expected.sort("user", "rank"))
            if not isinstance(model, SlopeOne):
                assert_same_neighbours(cluster.neighbours(), model)
            print(f"{path}: {type(model).__name__}: {len(found):,} rows equal{', an executor killed' * killing}.")


def assert_same_neighbours(frame: DataFrame, model: ItemKNN | UserKNN) -> None:
    role, ratings = frame.columns[0], model.ratings
    ids, similar = (ratings.users, model.similar_users) if role == "user" else (ratings.items, model.similar)
    rows = [(id, *found[:2], rank) for id in ids for rank, found in enumerate(similar(id, model.k), 1)]
    found = pl.DataFrame(frame.toArrow()).sort(role, "rank")
    assert len(found)
    assert_frame_equal(found, pl.DataFrame(rows, found.schema, orient="row").sort(role, "rank"), rel_tol=1e-6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=("join", "large", "real"))
    parser.add_argument("ratings", nargs="*")
    arguments = parser.parse_args()
    if (arguments.case == "real") != bool(arguments.ratings):
        parser.error("Give ratings files with `real`, and only with it.")
    # Spark's default of 200 shuffle partitions would handicap the self-join on two cores.
    settings = {"spark.sql.shuffle.partitions": "8"}
    # The large case has 2 GB for each executor, which must also hold Java itself and the Python workers.
    settings["spark.executor.memory"] = "768m" if arguments.case == "large" else "1g"
    with connect("local-cluster[2,1,1024]", settings) as session:
        if arguments.case == "real":
            real(session, arguments.ratings)
        else:
            (large if arguments.case == "large" else against_self_join)(session)


if __name__ == "__main__":
    main()
