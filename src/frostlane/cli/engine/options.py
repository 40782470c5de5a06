"""Groups of options that several commands take. Their fields are named as the library's arguments are."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

RatingsArgument = Annotated[str, Argument(metavar="RATINGS", help="A ratings file or a database URL.")]
SourceArgument = Annotated[
    str, Argument(metavar="RATINGS|MODEL", help="A ratings file, a database URL, or a file from `train`.")
]
Length = Annotated[int, Option("-n", "--n", "--top", min=1, help="How long a list is.")]
RankBy = Annotated[str, Option(help="evidence, or prediction for the textbook order.")]
History = Annotated[list[str] | None, Option(help="A visitor's ratings or likes: a=4,b=5 or a,b or JSON.")]
Candidates = Annotated[list[str] | None, Option(help="Only these items: a,b,c or @FILE with one a line.")]
Exclude = Annotated[list[str] | None, Option(help="Never these items: a,b,c or @FILE.")]


class Group:
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass
class FileOptions(Group):
    user_column: Annotated[str | None, Option(help="A heading, or a column's number from 1.")] = None
    item_column: Annotated[str | None, Option(help="Likewise.")] = None
    rating_column: Annotated[str | None, Option(help="Likewise, or none for likes.")] = None
    time_column: Annotated[str | None, Option(help="Likewise, or none.")] = None
    header: Annotated[bool | None, Option("--header/--no-header", help="Whether the file has one.")] = None
    comments: Annotated[bool | None, Option("--comments/--no-comments", help="Whether # starts one.")] = None
    separator: Annotated[str | None, Option(help="Between cells, such as ; or tab.")] = None
    encoding: Annotated[str | None, Option(help="Of a text file, such as gb18030.")] = None
    sheet: Annotated[str | None, Option(help="A workbook's sheet, by name.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None
    date_format: Annotated[str | None, Option(help="Such as %d/%m/%Y.")] = None
    blanks: Annotated[str | None, Option(help="A row with no rating: error, skip, or delete its pair.")] = None
    table: Annotated[str | None, Option(help="In a database. By default taste_preferences.")] = None

    def given(self) -> dict[str, Any]:
        return {name.removesuffix("_column"): value for name, value in super().given().items()}


@dataclass
class DataOptions(Group):
    scale: Annotated[tuple[float, float] | None, Option(metavar="LOW HIGH", help="By default as observed.")] = None
    kind: Annotated[str | None, Option(help="ratings, likes or counts.")] = None
    repeats: Annotated[str | None, Option(help="A repeated pair: latest, first, sum, mean, max or error.")] = None


_MODEL_HELP = (
    "auto (the default), item-knn, user-knn, slope-one, ease, factors, baseline or popular. "
    "Settings may follow, and + blends: user-knn:k=3,weight=2+item-knn:k=3."
)
_MEASURES = (
    "kNN: cosine, pearson, adjusted-cosine, corated-cosine, baseline-pearson, msd, euclidean, jaccard, log-likelihood."
)


@dataclass
class ModelOptions(Group):
    """Each setting goes to every chosen model that has it."""

    model: Annotated[list[str] | None, Option("--model", "-m", help=_MODEL_HELP)] = None
    similarity: Annotated[str | None, Option(help=_MEASURES)] = None
    k: Annotated[str | None, Option("-k", "--k", metavar="N|none", help="kNN: how many neighbours.")] = None
    min_similarity: Annotated[float | None, Option(help="kNN: the least similarity of a neighbour.")] = None
    neighbourhood: Annotated[str | None, Option(help="kNN: per-target or fixed.")] = None
    center: Annotated[str | None, Option(help="kNN: baseline, mean, zscore or none.")] = None
    min_neighbours: Annotated[int | None, Option(help="kNN: fewer contributors are no estimate.")] = None
    shrinkage: Annotated[float | None, Option(help="kNN: similarities times n / (n + this).")] = None
    min_overlap: Annotated[int | None, Option(help="kNN: the fewest ratings in common.")] = None
    weighting: Annotated[str | None, Option(help="kNN on counts: bm25, tfidf, log, binary or none.")] = None
    keep: Annotated[int | None, Option(help="kNN: store only this many neighbours a row.")] = None
    variant: Annotated[str | None, Option(help="Slope One: weighted, plain or item-means.")] = None
    regularization: Annotated[float | None, Option(help="EASE, factors: lambda.")] = None
    lukewarm: Annotated[float | None, Option(help="EASE: the weight of a middling rating, 0 to 1.")] = None
    damping: Annotated[float | None, Option(help="EASE: how much less say heavy users have, 0 to 1.")] = None
    max_items: Annotated[int | None, Option(help="EASE: only this many of the most-rated items.")] = None
    memory_mb: Annotated[float | None, Option(help="EASE, auto: the limit for EASE's matrix.")] = None
    factors: Annotated[int | None, Option(help="Factors: how many.")] = None
    passes: Annotated[int | None, Option(help="Factors: how often both sides are solved.")] = None
    user_damping: Annotated[float | None, Option(help="Baseline: pulls users' offsets to 0.")] = None
    item_damping: Annotated[float | None, Option(help="Baseline: pulls items' offsets to 0.")] = None
    task: Annotated[str | None, Option(help="Auto: tune for ranking, prediction or both.")] = None
    relevant: Annotated[float | None, Option(help="The least rating that is worth recommending.")] = None
    seed: Annotated[int | None, Option(help="For random splits.")] = None


@dataclass
class TrialOptions(Group):
    split: Annotated[str | None, Option(help="k-fold (the default), random, time or leave-last-out.")] = None
    folds: Annotated[int | None, Option(help="For k-fold. By default 5.")] = None
    test_share: Annotated[float | None, Option(help="For random and time. By default 0.2.")] = None
    test: Annotated[str | None, Option(metavar="RATINGS", help="Test on this file instead of a split.")] = None
    n: Length = 10
    rank_by: RankBy = "evidence"
    yardsticks: Annotated[bool, Option(help="Add the baseline and popularity to the table.")] = True
