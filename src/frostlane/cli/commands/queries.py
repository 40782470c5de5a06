"""Questions to a model: `recommend`, `predict`, `similar` and `explain`."""

from typing import Annotated, Any

import typer
from typer import Option
lazy import numpy as np
lazy import polars as pl

from frostlane.cli.engine import cluster
from frostlane.cli.engine.command import engine_command
from frostlane.cli.engine.options import (
    Candidates,
    DataOptions,
    Exclude,
    FileOptions,
    History,
    Length,
    ModelOptions,
    RankBy,
    SourceArgument,
)
from frostlane.cli.output import Format, FormatOption, print_json, print_rows, progress
from frostlane.errors import InputError
lazy from frostlane.cf import Contribution
lazy from frostlane.cf.checks import check_choice
lazy from frostlane.cf.model import RANKINGS, report_unknown
lazy from frostlane.cli.engine.arguments import history_of, id_list, in_training_type, known_id, known_ids
lazy from frostlane.cli.engine.models import Source, read_pairs

app = typer.Typer()

Users = Annotated[list[str] | None, Option("--user", "-u", help="One or more users: a,b,c or @FILE.")]
Items = Annotated[list[str] | None, Option("--item", "-i", help="One or more items: a,b,c or @FILE.")]
# Lets `--history a=4 b=5` be typed with spaces.
MoreHistory = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ITEM=RATING")]


@app.command()
@engine_command
def recommend(
    source: SourceArgument,
    more_history: MoreHistory = None,
    *,
    user: Users = None,
    history: History = None,
    everyone: Annotated[bool, Option("--all", help="A list for every user.")] = False,
    n: Length = 10,
    candidates: Candidates = None,
    exclude: Exclude = None,
    rank_by: RankBy = "evidence",
    fill: Annotated[bool | None, Option("--fill/--no-fill", help="Complete short lists with popular items.")] = None,
    include_seen: Annotated[bool, Option("--include-seen", help="Also items that the user has rated.")] = False,
    spark: cluster.Master = None,
    output: cluster.Output = None,
    format: FormatOption = Format.TABLE,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """List the best items for a user, a visitor or everyone."""
    if more_history and not history:
        raise InputError(f"Unexpected argument {more_history[0]!r}. Put commas between several users or items.")
    _one_of(user=user, history=history, all=everyone)
    ranking: dict[str, Any] = {"rank_by": rank_by, "fill": fill, "include_seen": include_seen}
    if spark or output:
        ranking |= {"n": n, "candidates": candidates, "exclude": exclude}
        cluster.recommend_all(spark, source, everyone, output, format, settings, data, file, **ranking)
        return
    opened = _opened(source, settings, data, file, rank_by)
    items = opened.ratings.items
    options: dict[str, Any] = ranking | {"candidates": id_list(candidates, items), "exclude": id_list(exclude, items)}
    if history:
        visitor = history_of(history + (more_history or []), items)
        found = opened.fitted().recommend(history=visitor, n=n, **options)
        rows = [{"user": None, "rank": rank, **each._asdict()} for rank, each in enumerate(found, 1)]
        print_rows(rows, format, ["user", "item", "score", "rank", "source"])
        return
    users = known_ids(user, opened.ratings.users, "user") if user else None
    model = opened.fitted()
    with progress("Recommending"):
        lists = model.recommend_all(n, users=users, **options)
    print_rows(lists, format)


@app.command()
@engine_command
def predict(
    source: SourceArgument,
    *,
    user: Users = None,
    item: Items = None,
    pairs: Annotated[str | None, Option(metavar="FILE", help="A file of users and items.")] = None,
    fallback: Annotated[bool, Option(help="Let a baseline stand in where nothing is known.")] = True,
    clip: Annotated[bool, Option(help="Keep predictions within the scale.")] = True,
    format: FormatOption = Format.TABLE,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """Predict the ratings that users would give to items."""
    if bool(user) != bool(item) or bool(user) == bool(pairs):
        raise InputError("Give --user and --item, or else --pairs.")
    opened = _opened(source, settings, data, file, "prediction")
    ratings = opened.ratings
    if pairs:
        asked = read_pairs(pairs, file if opened.saved else FileOptions())
    else:
        users = pl.DataFrame({"user": id_list(user, ratings.users)}, {"user": pl.String})
        items = pl.DataFrame({"item": id_list(item, ratings.items)}, {"item": pl.String})
        asked = users.join(items, how="cross", maintain_order="left_right")
    model = opened.fitted()
    predictions = model.predict(asked["user"], asked["item"], fallback=False, clip=clip)
    missing = np.isnan(predictions)
    if fallback and missing.any():
        positions = ratings.users.positions(asked["user"]), ratings.items.positions(asked["item"])
        for role, places in zip(("user", "item"), positions, strict=True):
            report_unknown(role, asked[role], places, "a baseline stands in")
        predictions[missing] = model.predict_positions(*(places[missing] for places in positions), clip=clip)
    print_rows(
        asked.select(
            in_training_type(asked["user"], ratings.users),
            in_training_type(asked["item"], ratings.items),
            prediction=pl.Series(predictions).fill_nan(None),
            source=pl.Series(["model", "fallback" if fallback else None]).gather(missing.astype(np.uint32)),
        ),
        format,
    )


@app.command()
@engine_command
def similar(
    source: SourceArgument,
    *,
    item: Items = None,
    user: Users = None,
    n: Length = 10,
    candidates: Candidates = None,
    exclude: Exclude = None,
    format: FormatOption = Format.TABLE,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """List the items most like an item or a basket, or the users most like a user.

    The default model here is item-knn or user-knn, so --similarity picks the measure.
    """
    _one_of(item=item, user=user)
    if user and (candidates or exclude):
        raise InputError("--candidates and --exclude name items, so they go with --item.")
    role = "user" if user else "item"
    opened = Source(source, settings, data, file, default=f"{role}-knn")
    items = opened.ratings.items
    group = known_ids(user or item or [], opened.ratings.users if user else items, role)
    model = opened.fitted()
    found = (
        model.similar_users(group, n)
        if user
        else model.similar(group, n, candidates=id_list(candidates, items), exclude=id_list(exclude, items))
    )
    rows = [{role: each[0], "score": each[1], "rank": rank} for rank, each in enumerate(found, 1)]
    print_rows(rows, format, [role, "score", "rank"])


@app.command()
@engine_command
def explain(
    source: SourceArgument,
    *,
    item: Annotated[str, Option("--item", "-i", help="The item whose score to explain.")],
    user: Annotated[str | None, Option("--user", "-u", help="A known user.")] = None,
    history: History = None,
    rank_by: RankBy = "evidence",
    format: FormatOption = Format.TABLE,
    settings: ModelOptions,
    data: DataOptions,
    file: FileOptions,
) -> None:
    """Show the terms that add up to an item's score, or to its predicted rating."""
    _one_of(user=user, history=history)
    opened = _opened(source, settings, data, file, rank_by)
    items = opened.ratings.items
    who = known_id(user, opened.ratings.users, "user") if user else None
    what, visitor = known_id(item, items, "item"), history_of(history, items) if history else None
    explanation = opened.fitted().explain(who, what, history=visitor, rank_by=rank_by)
    terms = [term._asdict() for term in explanation.contributions]
    if format is Format.JSON:
        print_json({"user": who, "item": what, "score": explanation.score, "contributions": terms})
    else:
        print_rows([*terms, {"kind": "total", "value": explanation.score}], format, Contribution._fields)


def _one_of(**options: object) -> None:
    if sum(map(bool, options.values())) != 1:
        *others, last = (f"--{name}" for name in options)
        raise InputError(f"Give one of {', '.join(others)} or {last}.")


def _opened(source: str, settings: ModelOptions, data: DataOptions, file: FileOptions, rank_by: str) -> Source:
    """`Auto` is tuned only for what this one question needs."""
    check_choice("--rank-by", rank_by, RANKINGS)
    return Source(source, settings, data, file, task="ranking" if rank_by == "evidence" else "prediction")
