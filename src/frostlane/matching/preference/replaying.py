"""Replaying a history day by day, to see how often the partner really booked would have been recommended."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from frostlane.errors import InputError
from frostlane.matching.preference.baselines import BASELINES, Baselines
from frostlane.matching.preference.evidence import EVIDENCE, Evidence, preference_of, without_recency
from frostlane.matching.preference.history import Deals, History, Kind, history_of, numbered
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.kernels.weigh import OWN, SIMILAR_PARTNERS, SIMILAR_SHIPPERS
from frostlane.matching.preference.learning import MOST_CHOICES, Choices, walk
from frostlane.matching.preference.market import Market
from frostlane.text import Text

_BOOKINGS_BETWEEN_RETRAININGS = 200


@dataclass(frozen=True, slots=True)
class Variant:
    """The model, or the model with a part left out."""

    label: Text
    evidence: Sequence[Evidence] = EVIDENCE
    learns: bool = True


def _without(left_out: Callable[[Evidence], bool]) -> list[Evidence]:
    return [one for one in EVIDENCE if not left_out(one)]


WHOLE_MODEL = Variant(Text("Frostlane"))
ABLATIONS = {
    "no_recency": Variant(Text("Without recency"), without_recency(EVIDENCE)),
    "no_nearby_lanes": Variant(
        Text("Without nearby lanes"), _without(lambda e: 50 < min(e.origin_km, e.destination_km) < np.inf)
    ),
    "no_return_lane": Variant(Text("Without the return lane"), _without(lambda e: e.backwards)),
    "no_own_deals": Variant(Text("Without extra weight on own deals"), _without(lambda e: e.source == OWN)),
    "no_similar_shippers": Variant(Text("Without similar shippers"), _without(lambda e: e.source == SIMILAR_SHIPPERS)),
    "no_similar_partners": Variant(
        Text("Without similar carriers and stores"), _without(lambda e: e.source == SIMILAR_PARTNERS)
    ),
    "no_learning": Variant(Text("Without learning the weights"), learns=False),
}
_LABELS = {"frostlane": WHOLE_MODEL.label, **BASELINES, **{name: one.label for name, one in ABLATIONS.items()}}


@dataclass(frozen=True, slots=True)
class ReplayRow:
    method: str
    hit_at_1: float
    hit_at_5: float
    mrr: float
    new_pair_hits_at_1: int
    new_pair_hits_at_5: int

    @property
    def label(self) -> Text:
        return _LABELS[self.method]


@dataclass(frozen=True, slots=True)
class Replay:
    trips: int
    new_pairs: int
    """Trips whose shipper and partner had never worked together."""
    unseen: int
    """Those of them whose partner nobody had booked before, which no method can find."""
    rows: tuple[ReplayRow, ...]
    ablation: tuple[ReplayRow, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Replay:
        tables = {name: tuple(ReplayRow(**row) for row in data[name]) for name in ("rows", "ablation")}
        return cls(data["trips"], data["new_pairs"], data["unseen"], **tables)


def replay(
    deals: Deals,
    *,
    kind: Kind = "carrier",
    since: date | None = None,
    sample: int | None = None,
    ablation: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Replay:
    """Score the model and four baselines on each booking, knowing only earlier calendar days. Ties count against.

    `since` scores only later bookings, and `sample` at most that many, evenly spread. All are learned from.
    """
    history = history_before_ratings(deals, kind)
    trips = _trips_to_score(history, since, sample)
    variants = {"frostlane": WHOLE_MODEL, **(ABLATIONS if ablation else {})}
    ranks = np.empty((len(variants), len(trips)))
    for row, variant in enumerate(variants.values()):
        for column, (trip, partners, scores) in enumerate(recommendations(history, trips, variant)):
            ranks[row, column] = _rank(scores, partners == history.records["partner"][trip])
            if progress and column % 100 == 0:
                progress(row * len(trips) + column, ranks.size)
    baseline_ranks, new_pair = _baseline_ranks(history, trips)
    model, *ablated = (_summary(name, row, new_pair) for name, row in zip(variants, ranks, strict=True))
    baselines = (_summary(name, row, new_pair) for name, row in zip(BASELINES, baseline_ranks, strict=True))
    unseen = int(np.isinf(ranks[0]).sum())
    return Replay(len(trips), int(new_pair.sum()), unseen, (model, *baselines), tuple(ablated))


def history_before_ratings(deals: Deals, kind: Kind) -> History:
    """Stars are given after delivery, on a day that a history does not record, so a replay may not see them."""
    frame, _ = numbered(deals)
    unrated = pl.lit(None, pl.Float64)
    return history_of(frame.with_columns(stars=unrated, stars_for_shipper=unrated), kind)


def recommendations(
    history: History, trips: Array, variant: Variant = WHOLE_MODEL
) -> Iterator[tuple[int, Array, Array]]:
    """For each of `trips`: its position, the partners known that morning, and the model's preference for each."""
    market = Market(variant.evidence)
    choices = Choices(market)
    lead_in = history.bookings[history.bookings < trips[0]][-MOST_CHOICES:]
    unlearned = 0
    for todays in walk(market, history, np.concatenate([lead_in, trips])):
        if variant.learns and unlearned >= _BOOKINGS_BETWEEN_RETRAININGS and todays[-1] >= trips[0]:
            market.weights, unlearned = choices.best_weights(), 0
        partners = market.booked_partners()
        for position in todays.tolist():
            sums = choices.observe(history, position, partners)
            if position >= trips[0]:
                yield position, partners, preference_of(sums, market.weights)
        unlearned += len(todays)


def _trips_to_score(history: History, since: date | None, sample: int | None) -> Array:
    trips = history.bookings
    if not len(trips):
        raise InputError(Text("The history has no bookings to replay."))
    if since is not None:
        trips = trips[history.dates[trips] >= np.datetime64(since)]
        if not len(trips):
            last = str(history.dates[history.bookings[-1]])
            raise InputError(
                Text("No booking is from %(since)s or later. The last is of %(last)s.", since=str(since), last=last)
            )
    if sample is not None and sample < 1:
        raise InputError(Text("A sample must have at least one booking."))
    return trips if sample is None or sample >= len(trips) else trips[np.arange(sample) * len(trips) // sample]


def _rank(scores: Array, booked: Array) -> float:
    return float((scores >= scores[booked][0]).sum()) if booked.any() else np.inf


def _baseline_ranks(history: History, trips: Array) -> tuple[Array, Array]:
    baselines = Baselines(history)
    ranks, new_pair = np.empty((len(BASELINES), len(trips))), np.empty(len(trips), np.bool_)
    mornings = np.searchsorted(history.dates, history.dates[trips])
    for column, (trip, morning) in enumerate(zip(trips.tolist(), mornings.tolist(), strict=True)):
        partners = baselines.catch_up(morning)
        booked = partners == history.records["partner"][trip]
        ranks[:, column] = [_rank(scores, booked) for scores in baselines.scores(trip, partners)]
        new_pair[column] = not baselines.have_worked_together(trip)
    return ranks, new_pair


def _summary(method: str, ranks: Array, new_pair: Array) -> ReplayRow:
    first, top_five = ranks <= 1, ranks <= 5
    shares = float(first.mean()), float(top_five.mean()), float((1 / ranks).mean())
    return ReplayRow(method, *shares, int(first[new_pair].sum()), int(top_five[new_pair].sum()))
