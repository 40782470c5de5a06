"""One of the engine's models, fitted on a cluster."""

import os
from collections.abc import Iterable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from frostlane.cf import ItemKNN, SlopeOne, UserKNN
from frostlane.cf.checks import check_choice, check_count
from frostlane.cf.ids import Id, Ids
from frostlane.cf.kernels.rows import Array, stacked
from frostlane.cf.kernels.top import Lists
from frostlane.cf.measures import Measure
from frostlane.cf.model import RANKINGS, Model
from frostlane.cf.neighbourhood import KNN
from frostlane.cf.ratings import Ratings
from frostlane.errors import InputError
from frostlane.spark import tables, tiles
from frostlane.spark.blocks import Batches, Block, Blocks, fold_beside, gather
from frostlane.spark.ratings import SparkRatings
from frostlane.spark.tiles import BlockCentres, KNNTile, SlopeOneTile

MOST_RATINGS_IN_A_FILE = 300_000_000


class _Request(NamedTuple):
    n: int
    rank_by: str
    allowed: Array
    include_seen: bool
    fill: bool | None


class SparkModel:
    """`SparkModel(ItemKNN(k=40)).fit(frame)`. It takes an `ItemKNN`, a `UserKNN` or a `SlopeOne` with any settings."""

    ratings: SparkRatings

    def __init__(self, model: Model) -> None:
        if not isinstance(model, ItemKNN | UserKNN | SlopeOne):
            raise InputError(f"Spark runs item-knn, user-knn and slope-one, and not {type(model).__name__}.")
        self.model = model.clone()
        self._role = "user" if isinstance(model, UserKNN) else "item"

    def fit(self, ratings: DataFrame | SparkRatings) -> Self:
        """Check the ratings and spread them over the executors. Tables are worked out when first needed, and kept."""
        self.ratings = ratings if isinstance(ratings, SparkRatings) else SparkRatings(ratings)
        self.ratings.blocks(self._role)
        self._tables: dict[tuple[Measure, int | None] | None, Blocks] = {}
        return self

    def neighbours(self) -> DataFrame:
        """The `keep`, or else k, nearest of each item or user: columns item or user, neighbour, similarity and rank."""
        if not isinstance(self.model, KNN):
            raise InputError("Slope One has no neighbours.")
        table, id_type = self._neighbours(self.model, self.model.keep or self.model.k), self._id_type(self._role)
        schema = pa.schema({self._role: id_type, "neighbour": id_type, "similarity": pa.float32(), "rank": pa.int64()})
        return table.rows(partial(_neighbour_rows, self.ratings.shared_ids, schema), from_arrow_schema(schema))

    def recommend_all(
        self,
        n: int = 10,
        *,
        candidates: Iterable[Id] | None = None,
        exclude: Iterable[Id] | None = None,
        rank_by: str = "evidence",
        fill: bool | None = None,
        include_seen: bool = False,
    ) -> DataFrame:
        """As `Model.recommend_all`: columns user, item, score, rank and source."""
        check_count("n", n)
        check_choice("rank_by", rank_by, RANKINGS)
        ratings = self._fitted()
        allowed = tiles.allowed_items(ratings.outline(items=ratings.ids["item"]), candidates, exclude)
        request = ratings.share(_Request(min(n, len(allowed)), rank_by, allowed, include_seen, fill))
        model = self.model
        tile, users, items = self._knn_tiles(model, rank_by) if isinstance(model, KNN) else self._slope_one_tiles()
        pieces = users.built().cross(items.built(), partial(_best_in_tile, ratings.share(tile), request))
        outline = ratings.outline(by_item=ratings.margins("item"), popularity=ratings.popularity)
        outline = ratings.outline(most_popular=outline.most_popular)
        ids = {role: self._id_type(role) for role in ("user", "item")}
        schema = pa.schema(ids | {"score": pa.float64(), "rank": pa.int64(), "source": pa.string()})
        finish = partial(_recommendation_rows, ratings.shared_ids, ratings.share(outline), request, schema)
        return gather(pieces, len(users), finish, from_arrow_schema(schema))

    def collect(self) -> Model:
        """The ordinary model, on the driver, with the neighbours that the cluster found."""
        if len(self._fitted()) > MOST_RATINGS_IN_A_FILE:
            raise InputError(
                f"A model file holds its ratings, and {len(self.ratings):,} are too many for one machine. "
                "Write the neighbours or the recommendations to Parquet instead."
            )
        state: dict[str, Any] = {}
        if isinstance(self.model, KNN) and (self.model.keep or self.model.k):
            witness = self.model.for_evidence(self.ratings.outline().kind)
            if witness is self.model or self.model.keep:
                state = self._stored_table(self.model)
            if witness is not self.model:
                state["witness"] = self._stored_table(witness)
        model = self.model.clone()
        model.ratings = self.ratings.collect()
        model._restore(state)
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the ordinary model file on the driver."""
        self.collect().save(path)

    def _fitted(self) -> SparkRatings:
        if not hasattr(self, "ratings"):
            raise InputError("This SparkModel is not fitted yet: call fit(ratings) first.")
        return self.ratings

    def _id_type(self, role: str) -> pa.DataType:
        return pa.string() if self.ratings.ids[role].series.dtype == pl.String else pa.int64()

    def _neighbours(self, model: KNN, k: int | None) -> Blocks:
        key = model.measure_for(self._fitted().outline().kind), k
        if key not in self._tables:
            self._tables[key] = tables.neighbours(self.ratings, self._role, *key)
        return self._tables[key]

    def _stored_table(self, model: KNN) -> dict[str, Any]:
        blocks = self._neighbours(model, model.keep or model.k).fetch()
        return {"neighbours": list(stacked([tables.table_of(block) for block in blocks])[:3])}

    def _knn_tiles(self, model: KNN, rank_by: str) -> tuple[KNNTile, Blocks, Blocks]:
        outline = self.ratings.outline()
        tile = KNNTile(**(model if rank_by == "prediction" else model.for_evidence(outline.kind)).settings())
        if rank_by == "prediction":
            tile.centres = BlockCentres(self.ratings, tile.center, self._role)
        tile.ratings, tile.of_users = outline, self._role == "user"
        table = self._neighbours(tile, limit := tile._limit(rank_by))
        if tile.of_users:
            return tile, table, self.ratings.blocks("item")
        # A whole table is symmetric.
        if limit is not None and tile.lends(rank_by):
            table = tables.turned(table, max(1, self.ratings.block_size // limit))
        return tile, self.ratings.blocks("user"), table

    def _slope_one_tiles(self) -> tuple[SlopeOneTile, Blocks, Blocks]:
        tile = SlopeOneTile(**self.model.settings())
        tile.ratings = self.ratings.outline(by_item=self.ratings.margins("item"))
        if tile.variant != "item-means" and None not in self._tables:
            self._tables[None] = tables.deviations(self.ratings)
        return tile, self.ratings.blocks("user"), self._tables.get(None) or self.ratings.blocks("item")


def _best_in_tile(
    tile: Broadcast[KNNTile | SlopeOneTile], request: Broadcast[_Request], users: Block, items: Block
) -> tuple[Lists, Block | None]:
    lists = tile.value.best(users, items, tiles.wanted_within(users, items, *request.value[:4]))
    lists.positions[lists.positions >= 0] += items.first
    # The users' ratings ride along once, for filling short lists with popular items that they have not seen.
    return lists, Block(users.first, users.rows) if items.first == 0 else None


def _recommendation_rows(
    ids: Broadcast[dict[str, Ids]],
    outline: Broadcast[Ratings],
    request: Broadcast[_Request],
    schema: pa.Schema,
    _: int,
    pieces: Iterator[Any],
) -> Batches:
    lists, users = fold_beside(pieces, partial(reduce, tiles.best_of_both))
    ratings = Ratings.__new__(Ratings)
    own_ids = Ids(ids.value["user"].series[users.span])
    vars(ratings).update(vars(outline.value), users=own_ids, items=ids.value["item"], by_user=users.rows)
    n, rank_by, allowed, include_seen, fill = request.value
    ranked = tiles.Ranked(ratings, lists, allowed)
    return _batches(ranked.recommend_all(n, rank_by=rank_by, fill=fill, include_seen=include_seen), schema)


def _neighbour_rows(ids: Broadcast[dict[str, Ids]], schema: pa.Schema, block: Block) -> Batches:
    table, names = tables.table_of(block), ids.value[schema.names[0]].series
    owners = table.owners()
    order = np.lexsort((table.columns, -table.values, owners))
    ranks = np.arange(1, len(order) + 1) - table.starts[owners]
    columns = names.gather(owners + block.first), names.gather(table.columns[order]), table.values[order], ranks
    return _batches(pl.DataFrame(dict(zip(schema.names, columns, strict=True))), schema)


def _batches(frame: pl.DataFrame, schema: pa.Schema) -> Batches:
    batches: Batches = frame.to_arrow().cast(schema).to_batches(max_chunksize=100_000)
    return batches
