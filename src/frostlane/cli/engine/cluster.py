"""`--spark` for `train` and `recommend --all`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option
lazy import polars as pl

from frostlane.cli.engine.options import DataOptions, FileOptions, ModelOptions
from frostlane.cli.output import Format, note, print_rows
from frostlane.errors import InputError
lazy from frostlane import spark
lazy from frostlane.cf.modelfile import is_model_file
lazy from frostlane.cli.engine import models
lazy from frostlane.cli.engine.arguments import id_list

Master = Annotated[
    str | None, Option("--spark", metavar="MASTER", help="Run on Spark: local[*], yarn, spark://HOST:PORT.")
]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="PATH", help="With --spark: a new folder; Parquet, or CSV if *.csv.")
]

_MOST_ROWS_TO_PRINT = 10_000_000
_TABLE_ENDINGS = (".parquet", ".csv")


def train(
    master: str, source: str, output: str, format: Format, settings: ModelOptions, data: DataOptions, file: FileOptions
) -> None:
    """Save the ordinary model file; or, to a path that ends in .parquet or .csv, the table of neighbours."""
    as_table = output.lower().rstrip("/").endswith(_TABLE_ENDINGS)
    if not as_table:
        if "://" in output:
            raise InputError(
                "A model file is written on this machine. For neighbours on a cluster, end it in .parquet."
            )
        models.check_writable(Path(output))
    with _fitted(master, source, settings, data, file) as fitted:
        if as_table:
            spark.write_frame(fitted.neighbours(), output)
            note(f"Wrote the neighbours to {output}.")
            return
        model = fitted.collect()
    model.save(output)
    print_rows([models.saved_row(model, Path(output))], format)


def recommend_all(
    master: str | None,
    source: str,
    everyone: bool,
    output: str | None,
    format: Format,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
    *,
    n: int,
    candidates: list[str] | None,
    exclude: list[str] | None,
    **options: Any,
) -> None:
    if master is None:
        raise InputError("--output goes with --spark. On one machine, redirect the output to a file.")
    if not everyone:
        raise InputError("--spark goes with --all. For a few users, train with --spark and ask the model file.")
    with _fitted(master, source, settings, data, file) as fitted:
        users, items = fitted.ratings.ids["user"], fitted.ratings.ids["item"]
        if output is None and len(users) * min(n, len(items)) > _MOST_ROWS_TO_PRINT:
            raise InputError(f"Lists for {len(users):,} users are too long to print. Give --output.")
        lists = fitted.recommend_all(
            n, candidates=id_list(candidates, items), exclude=id_list(exclude, items), **options
        )
        if output is None:
            print_rows(pl.DataFrame(lists.toArrow()), format)
        else:
            spark.write_frame(lists, output)
            note(f"Wrote the lists to {output}.")


@contextmanager
def _fitted(
    master: str, source: str, settings: ModelOptions, data: DataOptions, file: FileOptions
) -> Iterator[spark.SparkModel]:
    if is_model_file(source):
        raise InputError(f"{source} is a model file, which fits one machine. --spark takes ratings.")
    model = spark.SparkModel(models.one_model(settings, default="item-knn"))
    with spark.connect(master) as session:
        model.fit(spark.read_ratings(session, source, **data.given(), **file.given()))
        ids = model.ratings.ids
        note(f"Read {len(model.ratings):,} ratings by {len(ids['user']):,} users of {len(ids['item']):,} items.")
        yield model
