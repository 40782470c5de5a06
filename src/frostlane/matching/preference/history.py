"""Past deals as columns, and as the records that the kernels read."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import numpy as np
import polars as pl

from frostlane.errors import InputError
from frostlane.freight.listings import PastDeal, Place
from frostlane.matching.preference.kernels.chains import DEAL, Array
from frostlane.text import Text

Kind = Literal["carrier", "store"]
Side = Literal["shipper", "partner"]
KINDS: tuple[Kind, ...] = ("carrier", "store")
Deals = Iterable[PastDeal] | pl.DataFrame

LANE_COLUMNS = ("origin_lat", "origin_lon", "destination_lat", "destination_lon")
_SECONDS_PER_DAY = 86_400
_SIGNAL_WEIGHTS = {"booking": 1.0, "offer": 0.02, "dismissal": -1.0}
_MOST_STARS_OF_A_BAD_DEAL = 2
_OPTIONAL = {"kind": "carrier", "signal": "booking"}
_NUMBERS = (*LANE_COLUMNS, "stars", "stars_for_shipper")
_SCHEMA: dict[str, Any] = {
    "booked_at": pl.Int64,
    "date": pl.Date,
    **dict.fromkeys(("shipper", "partner", *_OPTIONAL), pl.String),
    **dict.fromkeys(_NUMBERS, pl.Float64),
}


class Companies:
    """Company names, numbered in order of first appearance. A number is never given up or reused."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(names)
        self._indexes = {name: index for index, name in enumerate(self.names)}
        self._lock = threading.Lock()

    def index(self, name: str) -> int:
        if (known := self._indexes.get(name)) is not None:
            return known
        with self._lock:
            if name not in self._indexes:
                self.names.append(name)
                self._indexes[name] = len(self.names) - 1
        return self._indexes[name]


@dataclass(frozen=True)
class History:
    """The deals with one kind of partner, oldest first."""

    records: Array
    dates: Array
    """The calendar day of each deal where it was booked."""
    lanes: Array
    """The coordinates at full precision, NaN where they are missing."""
    bookings: Array
    """The positions of the deals that are bookings."""


def day_of(moment: datetime) -> float:
    return moment.timestamp() / _SECONDS_PER_DAY


def lane_of(origin: Place | None, destination: Place | None) -> tuple[float, ...]:
    start = (origin.lat, origin.lon) if origin else (np.nan, np.nan)
    return (*start, destination.lat, destination.lon) if destination else (*start, np.nan, np.nan)


def deal_frame(deals: Iterable[PastDeal]) -> pl.DataFrame:
    """Deals as the frame that `Preference.fit` also takes. Only `booked_at`, `shipper` and `partner` are needed.

    A frame may also say which `side` made an offer or a dismissal: "shipper" (the default) or "partner".
    """
    rows = [
        (
            round(deal.booked_at.timestamp() * 1e6),
            deal.booked_at.date(),
            deal.shipper,
            deal.partner,
            deal.kind,
            deal.signal,
            *lane_of(deal.origin, deal.destination),
            deal.stars,
            deal.stars_for_shipper,
        )
        for deal in deals
    ]
    frame = pl.DataFrame(rows, schema=_SCHEMA, orient="row")
    return frame.with_columns(pl.col("booked_at").cast(pl.Datetime("us", "UTC")))


def _weight(signal: str, is_own: bool, stars: float | None) -> float:
    """What a deal says to one side. An offer or a dismissal speaks only for the side that made it."""
    if stars is not None and stars <= _MOST_STARS_OF_A_BAD_DEAL:
        return -1.0
    return _SIGNAL_WEIGHTS[signal] if is_own or signal == "booking" else 0.0


def record_of(deal: PastDeal, side: Side | None, companies: Companies) -> Array:
    parties = companies.index(deal.shipper), companies.index(deal.partner)
    by_partner = side == "partner"
    weights = _weight(deal.signal, not by_partner, deal.stars), _weight(deal.signal, by_partner, deal.stars_for_shipper)
    return np.array([(day_of(deal.booked_at), *lane_of(deal.origin, deal.destination), *parties, *weights)], DEAL)


def numbered(deals: Deals) -> tuple[pl.DataFrame, Companies]:
    """A checked frame with every column, oldest first, and with each company's number in place of its name."""
    frame = _completed(deals if isinstance(deals, pl.DataFrame) else deal_frame(deals))
    frame = frame.filter(pl.col("shipper") != pl.col("partner")).sort("date", "booked_at", maintain_order=True)
    both = frame.select(pl.concat_arr("shipper", "partner")).to_series().explode(empty_as_null=False)
    names = both.unique(maintain_order=True)
    parties = pl.col("shipper", "partner").cast(pl.Enum(names)).to_physical().cast(pl.Int32)
    return frame.with_columns(parties), Companies(names)


def _completed(frame: pl.DataFrame) -> pl.DataFrame:
    for name in ("booked_at", "shipper", "partner"):
        if name not in frame.columns or frame[name].null_count():
            raise InputError(Text("Every past deal needs its %(column)s.", column=name))
    if frame["booked_at"].dtype != pl.Datetime:
        raise InputError(Text("The column booked_at must hold dates with times."))
    defaults = {"date": pl.col("booked_at").dt.date()}
    defaults |= {name: pl.lit(_OPTIONAL.get(name)) for name in (*_OPTIONAL, *_NUMBERS, "side")}
    frame = frame.with_columns(**{name: value for name, value in defaults.items() if name not in frame.columns})
    frame = frame.with_columns(
        pl.col("shipper", "partner", "side", *_OPTIONAL).cast(pl.String),
        pl.col(_NUMBERS).cast(pl.Float64).fill_nan(None),
    )
    allowed = {
        "kind": pl.col("kind").is_in(KINDS).fill_null(False),
        "signal": pl.col("signal").is_in(list(_SIGNAL_WEIGHTS)).fill_null(False),
        **{name: pl.col(name).is_between(1, 5) for name in ("stars", "stars_for_shipper")},
        **{name: pl.col(name).abs() <= (90 if name.endswith("lat") else 180) for name in LANE_COLUMNS},
    }
    for name, rule in allowed.items():
        if len(wrong := frame.select(pl.col(name).filter(~rule))):
            raise InputError(Text("A past deal cannot have %(column)s %(value)s.", column=name, value=wrong[0, 0]))
    return frame


def history_of(frame: pl.DataFrame, kind: Kind) -> History:
    """One kind's part of a `numbered` frame."""
    frame = frame.filter(pl.col("kind") == kind)
    records = np.empty(len(frame), DEAL)
    records["day"] = frame["booked_at"].dt.epoch("us").to_numpy() / 1e6 / _SECONDS_PER_DAY
    for name in (*LANE_COLUMNS, "shipper", "partner"):
        records[name] = frame[name].to_numpy()
    by_partner = pl.col("side").eq_missing("partner")
    for field, is_own, stars in (
        ("shipper_weight", ~by_partner, "stars"),
        ("partner_weight", by_partner, "stars_for_shipper"),
    ):
        cases = frame.select("signal", is_own.alias("is_own"), pl.col(stars).ceil().alias("stars"))
        # There are few distinct cases, so the rule for one deal serves a million.
        known = cases.unique()
        known = known.with_columns(weight=pl.Series([_weight(*case) for case in known.rows()], dtype=pl.Float32))
        records[field] = cases.join(known, cases.columns, "left", nulls_equal=True, maintain_order="left")["weight"]
    lanes = frame.select(LANE_COLUMNS).to_numpy(order="c")
    return History(records, frame["date"].to_numpy(), lanes, np.flatnonzero(frame["signal"] == "booking"))
