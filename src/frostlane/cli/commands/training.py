"""Making and judging models: `train`, `update`, `evaluate` and `tune`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
lazy import polars as pl

from frostlane.cli.engine import cluster
from frostlane.cli.engine.command import engine_command
from frostlane.cli.engine.options import DataOptions, FileOptions, ModelOptions, RatingsArgument, TrialOptions
from frostlane.cli.output import Format, FormatOption, note, print_rows, progress
from frostlane.errors import InputError
lazy from frostlane import cf
lazy from frostlane.cf.describing import describe
lazy from frostlane.cf.metrics import PREDICTION_METRICS, RANKING_METRICS, relevant_from
lazy from frostlane.cf.plotting import check_can_plot
lazy from frostlane.cf.reading import read_rows
lazy from frostlane.cli.engine import models

app = typer.Typer()

OUTPUT = Option("--output", "--out", "-o", help="The model file to write.")
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw the table, as .png, .svg or .pdf.")]
_METRICS = "rmse, mae, coverage, precision, recall, ndcg, map, catalogue"


@app.command()
@engine_command
def train(
    ratings: RatingsArgument,
    *,
    output: Annotated[str, OUTPUT],
    spark: cluster.Master = None,
    format: FormatOption = Format.TABLE,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """Fit a model on ratings and save it to a file."""
    if spark:
        cluster.train(spark, ratings, output, format, settings, data, file)
        return
    models.check_writable(Path(output))
    model = models.one_model(settings)
    models.fit(model, models.read(ratings, data, file)).save(output)
    print_rows([models.saved_row(model, Path(output))], format)


@app.command()
@engine_command
def update(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from `train`.")],
    ratings: Annotated[str | None, Argument(metavar="[RATINGS]", help="New and changed ratings.")] = None,
    *,
    remove: Annotated[str | None, Option(metavar="FILE", help="Users and items whose ratings are to go.")] = None,
    output: Annotated[Path | None, OUTPUT] = None,
    format: FormatOption = Format.TABLE,
    file: FileOptions,
) -> None:
    """Take new, changed and deleted ratings into a saved model, in place unless --output is given."""
    if ratings is None and remove is None:
        raise InputError("Give a file of new ratings, or --remove.")
    fitted = cf.load(model)
    models.check_writable(output := output or model)
    more = () if ratings is None else read_rows(ratings, **file.given())
    # Commas at the ends of all lines leave no trace in a table, so these deletions would be taken for new likes.
    if file.blanks == "delete" and not isinstance(more, tuple) and not {"rating", "count"} & set(more.columns):
        raise InputError(f"No row of {ratings} has a value. If all its pairs are to go, give it as --remove.")
    gone = () if remove is None else models.read_pairs(remove, file if ratings is None else FileOptions())
    with progress("Updating"):
        fitted.update(more, remove=gone).save(output)
    models.say_choices(fitted)
    print_rows([models.saved_row(fitted, output)], format)


@app.command()
@engine_command
def evaluate(
    ratings: RatingsArgument,
    *,
    metric: Annotated[list[str] | None, Option("--metric", "--metrics", help=f"Some of {_METRICS}.")] = None,
    plot: Plot = None,
    format: FormatOption = Format.TABLE,
    trial: TrialOptions,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """Compare models on ratings that they have not seen. Repeat --model for more rows."""
    _check_plot(plot)
    metrics = [name.strip().lower() for names in metric or () for name in names.split(",")]
    tasks = {"prediction" if name in PREDICTION_METRICS else "ranking" for name in metrics}
    task = tasks.pop() if len(tasks) == 1 and trial.rank_by == "evidence" else "both"
    chosen = models.models_to_compare(settings, task=task, default="auto")
    known = models.read(ratings, data, file)
    table = cf.evaluate(chosen, known, metrics=metrics, **_trial(trial, settings, data, file))
    _show(table, format, plot, known, trial, settings)


@app.command()
@engine_command
def tune(
    ratings: RatingsArgument,
    *,
    grid: Annotated[list[str] | None, Option(help="A setting and its values: k=10,20,40. Repeat for more.")] = None,
    metric: Annotated[str | None, Option(help=f"What decides: one of {_METRICS}.")] = None,
    output: Annotated[Path | None, OUTPUT] = None,
    plot: Plot = None,
    format: FormatOption = Format.TABLE,
    trial: TrialOptions,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """Try a grid of settings for one model (item-knn by default), and list them, best first."""
    _check_plot(plot)
    if output:
        models.check_writable(output)
    model, *others = models.models_to_compare(settings, task="both", default="item-knn")
    if others:
        raise InputError("tune takes one --model. To compare several, use evaluate.")
    choices, known = models.grid_of(grid or []), models.read(ratings, data, file)
    tuning = cf.tune(model, known, choices, metric=metric and metric.lower(), **_trial(trial, settings, data, file))
    note(f"Best: {describe(tuning.model)}")
    if output:
        tuning.model.save(output)
    _show(tuning.table, format, plot, known, trial, settings)


def _trial(trial: TrialOptions, settings: ModelOptions, data: DataOptions, file: FileOptions) -> dict[str, Any]:
    test = trial.test and models.read(trial.test, data, file)
    return trial.given() | {"test": test, "relevant": settings.relevant, "seed": settings.seed or 0, "progress": None}


def _check_plot(path: Path | None) -> None:
    if path:
        check_can_plot(path)


def _show(
    table: pl.DataFrame,
    format: Format,
    plot: Path | None,
    ratings: cf.Ratings,
    trial: TrialOptions,
    settings: ModelOptions,
) -> None:
    if ratings.kind == "ratings" and set(table.columns) & set(RANKING_METRICS):
        note(f"Lists of {trial.n}; a hit is a test rating from {relevant_from(ratings, settings.relevant):g}.")
    if plot:
        cf.plot(table, plot)
    print_rows(table, format)
