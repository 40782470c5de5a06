"""Which shippers are alike, and which partners: the collaborative filtering in a preference."""

from typing import NamedTuple

import numpy as np
import polars as pl

from frostlane.cf import Ratings
from frostlane.cf.measures import Measure, Space
from frostlane.matching.preference.kernels.chains import END, PEERS, Array


class Peers(NamedTuple):
    """By company number: its nearest neighbours, padded with `END`, and their similarities."""

    shippers: Array
    shipper_similarities: Array
    partners: Array
    partner_similarities: Array

    def of_shipper(self, company: int) -> Array:
        return _row(self.shippers, company)

    def of_partner(self, company: int) -> Array:
        return _row(self.partners, company)


def _row(table: Array, company: int) -> Array:
    return table[company] if company < len(table) else np.empty(0, table.dtype)


def _blank(companies: int) -> tuple[Array, Array]:
    return np.full((companies, PEERS), END, np.int32), np.zeros((companies, PEERS), np.float32)


NO_PEERS = Peers(*_blank(0), *_blank(0))


def find_peers(bookings: Array) -> Peers:
    """Shippers are alike if they book the same partners, and partners if they run the same lanes."""
    if not len(bookings):
        return NO_PEERS
    frame = pl.DataFrame({name: np.ascontiguousarray(bookings[name]) for name in bookings.dtype.names or ()})
    squares = pl.struct(pl.col("^.*_l(at|on)$").round())
    # Where the places are missing, the shipper stands in for the lane.
    placed = pl.col("origin_lat").is_not_nan() | pl.col("destination_lat").is_not_nan()
    lane = pl.struct(squares.alias("squares"), pl.when(~placed).then("shipper")).rank("dense")
    return Peers(*_nearest(frame, pl.col("partner"), "shipper"), *_nearest(frame, lane, "partner"))


def _nearest(bookings: pl.DataFrame, shared: pl.Expr, company: str) -> tuple[Array, Array]:
    # The logarithm keeps one busy pair from defining a company.
    counts = bookings.group_by(user=shared, item=company).agg(rating=pl.len().log1p())
    space = Space(Ratings(counts, kind="ratings"), "items", Measure("cosine"))
    nearest, companies = space.nearest(space.queries, PEERS), space.ratings.items.series.to_numpy()
    owners = nearest.owners()
    places = companies[owners], np.arange(len(owners)) - nearest.starts[owners]
    peers, similarities = _blank(companies[-1] + 1)
    peers[places], similarities[places] = companies[nearest.columns], nearest.values
    return peers, similarities
