import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="package")
def session():
    """Two executors, each a process of its own with one core."""
    from frostlane.spark import connect

    # These jobs are over before Java's optimising compiler would pay for itself.
    quick = {f"spark.{role}.extraJavaOptions": "-XX:TieredStopAtLevel=1" for role in ("driver", "executor")}
    with connect("local-cluster[2,1,1024]", {"spark.sql.shuffle.partitions": "2", **quick}) as session:
        yield session


@pytest.fixture(scope="package")
def rows():
    """Synthetic ratings with repeated pairs, a user who rated every item, and an item that every user rated."""
    random = np.random.default_rng(0)
    users = np.concatenate([random.integers(90, size=1200), np.full(60, 7), np.arange(90)])
    items = np.concatenate([(60 * random.random(1200) ** 2).astype(int), np.arange(60), np.full(90, 3)])
    return pl.DataFrame(
        {
            "user": users * 3,
            "item": [f"item {item}" for item in items],
            "rating": random.integers(1, 11, len(users)) / 2,
            "time": random.integers(3, size=len(users)),
        }
    )


@pytest.fixture(scope="package")
def spread(session, rows):
    """The same ratings on the cluster, in two blocks by user and two by item."""
    from frostlane.spark import SparkRatings

    return SparkRatings(session.createDataFrame(rows.to_arrow()), repeats="latest")
