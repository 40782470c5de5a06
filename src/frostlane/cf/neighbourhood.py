"""What user kNN and item kNN share: they are one algorithm, on the matrix or on its transpose."""

import sys
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.blocks import score_pairs
from frostlane.cf.centres import CENTRES, Centres
from frostlane.cf.changes import Change
from frostlane.cf.checks import check_choice, check_count
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import Pairs, Tally, contributors, weigh
from frostlane.cf.kernels.select import Picks
from frostlane.cf.kernels.support import ONE, SIZE, Support
from frostlane.cf.kernels.top import Lists
from frostlane.cf.measures import CENTRED, ON_SETS, Measure, Space
from frostlane.cf.model import Model
from frostlane.cf.modelfile import checked_rows
from frostlane.cf.nearest import cut_to
from frostlane.cf.neighbour_table import updated_table
from frostlane.cf.results import Contribution
from frostlane.errors import InputError

_ALL = 2**31
# These call two rows identical on the strength of one or two shared ratings. Left so, such flukes are all of a row's
# k nearest, and lists fill with items that hardly anyone rated.
_BLIND_TO_OVERLAP = ("pearson", "adjusted-cosine", "corated-cosine", "msd", "euclidean")
_EVIDENCE_SHRINKAGE = 100.0
# The cosine does so only for two rows of a rating or two each. Among items that is much of the long tail.
_COSINE_SHRINKAGE = 10.0


@dataclass(eq=False)
class KNN(Model):
    """Predicts c_a + Σ s·(r_b - c_b) / Σ|s| over the neighbours b of a, and ranks by the evidence Σ s·support(r_b).

    Resnick et al. (1994) between users; Sarwar et al. (2001) and Deshpande & Karypis (2004) between items.
    Similarities are worked out for the rows that a query needs, so memory follows the ratings and the kept neighbours.
    """

    between: ClassVar[str]

    similarity: str | None = None
    """One of `MEASURES`. On likes, a measure that needs ratings to differ gives way to the cosine.
    Unset, it is the cosine, which item kNN shrinks for evidence; see `for_evidence`.
    """
    k: int | None = 40
    """How many neighbours count. None is all of them."""
    _: KW_ONLY
    min_similarity: float | None = None
    """The least similarity of a neighbour. Unless this is negative, only positive similarities count."""
    neighbourhood: str = "auto"
    """With "per-target", the k are picked among those with a rating to give; with "fixed", once for all targets.
    "auto" predicts per target, and takes evidence as "fixed" does; but see `lends` and `for_evidence`.
    """
    center: str = "baseline"
    """The c of the formula: "none", "mean", "baseline", or "zscore", which also scales by the deviation."""
    min_neighbours: int = 1
    """Fewer contributors than this make no estimate."""
    shrinkage: float = 0.0
    """Multiplies a similarity over n shared ratings by n / (n + shrinkage)."""
    min_overlap: int = 1
    """Fewer shared ratings than this make no similarity."""
    weighting: str | None = None
    """Applied before comparing: "none", "log", "binary", "tfidf" or "bm25". By default "log" for counts."""
    keep: int | None = None
    """Store this many neighbours for each row when fitting, and use no others. Unset, results are exact."""

    def __post_init__(self) -> None:
        Measure(self._measure_name, self.shrinkage, self.min_overlap, self.min_similarity, self.weighting or "none")
        check_choice("neighbourhood", self.neighbourhood, ("auto", "per-target", "fixed"))
        check_choice("center", self.center, CENTRES)
        check_count("min_neighbours", self.min_neighbours)
        for name, count in (("k", self.k), ("keep", self.keep)):
            if count is not None:
                check_count(name, count)
        if self.k is not None and self.min_neighbours > self.k:
            raise InputError(f"min_neighbours ({self.min_neighbours}) cannot be more than k ({self.k}).")

    def _fit(self) -> None:
        self._space = Space(self.ratings, self.between, self.measure_for(self.ratings.kind))
        if self.keep is not None:
            self._table  # noqa: B018

    def neighbours(self) -> Rows:
        """Each row's `keep` (or else k) nearest, in no order: positions in the ratings' ids, and similarities."""
        return self._fitted()._table

    def for_evidence(self, kind: str) -> Self:
        """The settings that evidence is gathered with: these, or a clone that also weighs how much two rows share."""
        left_to_us = self.neighbourhood == "auto" and not self.shrinkage and (self.min_similarity or 0) <= 0
        if left_to_us and self.measure_for(kind).name in _BLIND_TO_OVERLAP:
            return self.clone(shrinkage=_EVIDENCE_SHRINKAGE)
        if left_to_us and self.similarity is None and self.keep is None and self.between == "items":
            return self.clone(shrinkage=_COSINE_SHRINKAGE)
        return self

    def lends(self, rank_by: str) -> bool:
        """Whether a rated item counts towards its own nearest, rather than towards the items whose nearest it is among.

        That is how LensKit reads a stored table. So does implicit, whose table is the whole neighbourhood.
        """
        as_in_implicit = self.neighbourhood == "auto" and self.keep is not None and self.keep <= (self.k or _ALL)
        return self._per_target(rank_by) or as_in_implicit

    @property
    def _measure_name(self) -> str:
        return "cosine" if self.similarity is None else self.similarity

    @cached_property
    def _witness(self) -> Self | None:
        """The model that gives the evidence, if that is another."""
        model = self.for_evidence(self.ratings.kind)
        return None if model is self else model.fit(self.ratings)

    def _answering(self, rank_by: str) -> Any:
        return (rank_by == "evidence" and self._witness) or self

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        scores: Array = self._answering(rank_by)._own_scores(profiles, rank_by)
        return scores

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        lists: Lists = self._answering(wanted.rank_by)._own_top(profiles, wanted)
        return lists

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        terms: list[Contribution] = self._answering(rank_by)._own_explain(profile, item, rank_by)
        return terms

    def measure_for(self, kind: str) -> Measure:
        """The measure that these settings come to on ratings, likes or counts."""
        name = "cosine" if kind == "likes" and self.similarity not in ON_SETS else self._measure_name
        tamed = kind == "counts" and name not in CENTRED
        weighting = self.weighting or ("log" if tamed else "none")
        return Measure(name, self.shrinkage, self.min_overlap, self.min_similarity, weighting)

    def _update(self, previous: Self, change: Change) -> None:
        self._space = Space(self.ratings, self.between, self.measure_for(self.ratings.kind))
        if "_table" in vars(previous):
            self._table = updated_table(previous._table, self._stored, previous._space, self._space, change)
        if (witness := vars(previous).get("_witness")) and self.ratings.kind == previous.ratings.kind:
            self._witness = witness._updated(change)

    def _state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"neighbours": list(self._table[:3])} if "_table" in vars(self) else {}
        witness = vars(self).get("_witness")
        return state | {"witness": witness._state()} if witness else state

    def _restore(self, state: dict[str, Any]) -> None:
        if "neighbours" in state:
            count = len(self.ratings.users if self.between == "users" else self.ratings.items)
            self._table = checked_rows(state["neighbours"], (count, count), np.float32, ordered=False)
        if "witness" in state and (witness := self.for_evidence(self.ratings.kind)) is not self:
            witness.ratings, self._witness = self.ratings, witness
            witness._restore(state["witness"])
        self._fit()

    @property
    def _stored(self) -> int:
        return int(self.keep or self.k or _ALL)

    @cached_property
    def _table(self) -> Rows:
        """Each row's `keep` nearest, or else its k nearest."""
        return self._space.nearest_of_all(self._stored)

    @cached_property
    def _k_nearest(self) -> Rows:
        if self.k is None or self._stored <= self.k:
            return self._table
        return cut_to(self._table, int(self.k))

    @cached_property
    def _centres(self) -> Centres:
        return Centres(self.ratings, self.center, self.between)

    def _per_target(self, rank_by: str) -> bool:
        return self.neighbourhood == "per-target" or (self.neighbourhood == "auto" and rank_by == "prediction")

    def _limit(self, rank_by: str) -> int | None:
        """How many of a row's nearest are looked at, or None for all."""
        k = None if self._per_target(rank_by) else self.k
        limit = min(k, self.keep) if k and self.keep else k or self.keep
        return limit and int(limit)

    def _ranks_by_products(self, rank_by: str) -> bool:
        """Whether evidence is a plain product with a few neighbours for each row, which is far quicker to rank by."""
        limit = self._limit(rank_by)
        uncut = not self._per_target(rank_by) or self.k is None
        return rank_by == "evidence" and limit is not None and uncut and self.min_neighbours == 1

    def _tally(self, rank_by: str) -> Tally:
        k = min(int(self.k or _ALL), _ALL) if self._per_target(rank_by) else _ALL
        return Tally(k, min(int(self.min_neighbours), sys.maxsize), rank_by == "prediction")

    @property
    def _support_rule(self) -> Support:
        if self.ratings.kind == "counts" and self.weighting in ("none", "binary"):
            return Support(SIZE if self.weighting == "none" else ONE)
        return self.ratings.support

    def _support(self, rows: Rows) -> Rows:
        return rows.with_values(self._support_rule(rows.values))

    def _neighbours_of(self, targets: Array, rank_by: str) -> Rows:
        raise NotImplementedError

    def _table_for(self, rank_by: str) -> Rows:
        """`_neighbours_of` all targets, where there is a limit."""
        raise NotImplementedError

    def _ready(self, rank_by: str) -> None:
        """Work out the cached properties on all threads, before each of them would do so alone."""
        self._neighbours_of(np.arange(0), rank_by)

    @cached_property
    def _row_work(self) -> Array:
        """Of a prediction. Whatever else predicting needs is then ready too."""
        self._ready("prediction")
        return self._space.work if self.keep is None else 100 * self._table.lengths()

    @cached_property
    def _predicting(self) -> tuple[Rows | None, Rows, Tally]:
        """The kept neighbours, the residuals, and how to add them up."""
        return self._table_for("prediction") if self.keep else None, self._centres.residuals, self._tally("prediction")

    def _weighted_means(self, targets: Array, sources: Array) -> Array:
        kept, residuals, tally = self._predicting

        def score(some: Array, pairs: Pairs) -> Array:
            if kept is not None:
                return weigh(kept, some, pairs, residuals, tally)
            return weigh(self._neighbours_of(some, "prediction"), np.arange(len(some)), pairs, residuals, tally)

        return score_pairs(targets, sources, self._row_work, score, None if self.keep else self._space.room)

    def _fallback(self, users: Array, items: Array) -> Array:
        return self._centres.fallback(users, items)

    def _similarities(self, positions: Array, between: str) -> Array:
        if between == self.between:
            return self._space.table(positions)
        return Space.of(self.ratings, between, self._space.measure).table(positions)

    def _most_similar(self, role: str, positions: Array, n: int, allowed: Array) -> Lists:
        """One row's nearest may be stored."""
        stored = "_table" in vars(self) and role == self.between[:-1] and n <= self._stored
        if not (stored and len(positions) == 1 and allowed.all()):
            return super()._most_similar(role, positions, n, allowed)
        _, others, weights, _ = self._table.take(positions)
        best = np.lexsort((others, -weights))[: min(n, np.count_nonzero(weights > 0))]
        return Lists(others[None, best], weights[None, best])

    def _terms(self, neighbours: Rows, source: Rows, raw: Array, rank_by: str, scale: float) -> list[Contribution]:
        """The contributions of one source to one target, without the centre."""
        tally, picks = self._tally(rank_by), Picks.of_size(source.width)
        count = contributors(neighbours.to_dense()[0], source, 0, tally.k, np.empty_like(picks.weights), picks)
        entries, weights = picks.positions[:count], picks.weights[:count].astype(np.float64)
        values = weights * source.values[entries]
        if count < tally.least or not (tally.as_mean or values.sum() > 0):
            return []
        if tally.as_mean:
            values *= scale / np.abs(weights).sum()
        ids = self.ratings.users if self.between == "users" else self.ratings.items
        return [
            Contribution(self.between[:-1], ids[source.columns[entry]], float(value), float(weight), float(raw[entry]))
            for entry, value, weight in zip(entries, values, weights, strict=True)
            if tally.as_mean or value
        ]
