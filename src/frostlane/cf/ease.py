"""EASE, the linear model that is hard to beat at ranking."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.autoencoder import ItemForm, UserForm
from frostlane.cf.checks import check_count, check_number
from frostlane.cf.kernels.linear import drop_below
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.top import Lists, best_of_rows
from frostlane.cf.metrics import relevant_from
from frostlane.cf.results import Contribution
from frostlane.cf.yardsticks import OnBaselines
from frostlane.errors import InputError

_BLOCK_USERS = 128
# The solution is in single precision, so smaller scores are rounding errors.
_LEAST_EVIDENCE = 1e-7


@dataclass(eq=False)
class EASE(OnBaselines):
    """Steck (2019), "Embarrassingly Shallow Autoencoders for Sparse Data".

    Scores are x·B, where B minimises ‖X − XB‖² + λ‖B‖² with a zero diagonal. X holds 1 for a like and ln(1 + count)
    for a count. For a rating it holds 1 from `relevant` up, 0 for a dislike, and `lukewarm` between.

    It needs 4·n² bytes and time in n³, n being the number of users or of items, whichever is less.
    EASE only ranks: its predicted ratings are the baseline's.
    """

    regularization: float = 200.0
    """λ, in units of the mean square of X's entries, which is 1 for likes."""
    lukewarm: float = 0.5
    relevant: float | None = None
    """By default, where the top quarter of the scale starts."""
    damping: float = 0.0
    """Each user's row is divided by its number of entries to this power, so that heavy users have less say."""
    max_items: int | None = None
    """Learn and recommend only this many of the most-rated items."""
    memory_mb: float = 2048
    """A fit that would need a larger matrix is refused before it starts."""

    def __post_init__(self) -> None:
        check_number("regularization", self.regularization, 0.001, 1e12)
        check_number("lukewarm", self.lukewarm, 0, 1)
        check_number("damping", self.damping, 0, 1)
        check_number("memory_mb", self.memory_mb, 0.001)
        if self.relevant is not None:
            check_number("relevant", self.relevant)
        if self.max_items is not None:
            check_count("max_items", self.max_items)

    def _fit(self) -> None:
        ratings = self.ratings
        counts = ratings.by_item.lengths()
        self._keep(np.sort(np.argsort(-counts, kind="stable")[: self.max_items]), relevant_from(ratings, self.relevant))
        self._check_memory()
        inputs = self._inputs(ratings.by_user)
        form = UserForm if len(ratings.users) < len(self._items) else ItemForm
        self._form: ItemForm | UserForm = form.fit(inputs, self._ridge(inputs))

    def _keep(self, items: Array, relevant: float) -> None:
        self._items, self._relevant = items, relevant
        self._places = np.full(len(self.ratings.items), -1, np.int32)
        self._places[items] = np.arange(len(items))

    def _check_memory(self) -> None:
        users, items = len(self.ratings.users), len(self._items)
        if (needed := 4 * min(users, items) ** 2 / 2**20) > self.memory_mb:
            raise InputError(
                f"EASE needs {math.ceil(needed):,} MB for {users:,} users and {items:,} items, over its limit of "
                f"{self.memory_mb:g} MB. Raise memory_mb=, keep the most-rated items with "
                f"max_items={math.isqrt(int(self.memory_mb * 2**18))}, or use item kNN, which has no such limit."
            )

    def _narrowed(self, rows: Rows) -> Rows:
        """The entries for the items that the model has, numbered as it numbers them."""
        if len(self._items) == rows.width:
            return rows
        kept = rows.where((self._places >= 0)[rows.columns])
        return Rows(kept.starts, self._places[kept.columns].view(np.uint32), kept.values, len(self._items))

    def _inputs(self, histories: Rows) -> Rows:
        rows = self._narrowed(histories)
        values = self.ratings.support(rows.values)
        if self.ratings.kind == "ratings":
            values = np.where(rows.values >= self._relevant, 1.0, self.lukewarm * (values > 0))
        if self.damping:
            values = values * np.repeat(np.maximum(histories.lengths(), 1) ** -float(self.damping), rows.lengths())
        return rows.with_values(values) if values.all() else rows.with_values(values).where(values > 0)

    def _ridge(self, inputs: Rows) -> float:
        return float(self.regularization * (np.square(inputs.values).mean() if len(inputs.values) else 1))

    def _own_scores(self, profiles: Profiles) -> Array:
        table = self._form.scores(self._inputs(profiles.rows), profiles.users)
        drop_below(table, _LEAST_EVIDENCE)
        return table

    def _evidence(self, profiles: Profiles) -> Array:
        own = self._own_scores(profiles)
        if len(self._items) == len(self._places):
            return own
        table = np.full((len(own), len(self._places)), np.nan)
        table[:, self._items] = own
        return table

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        """Ranks among the model's own items, which may be a small part of the catalogue."""
        if wanted.rank_by != "evidence" or len(self._items) == len(self._places):
            return super()._top(profiles, wanted)
        count, allowed = len(profiles.users), wanted.allowed[self._items]
        lists, step = Lists.empty(count, wanted.n), max(1, min(_BLOCK_USERS, count // thread_count()))

        def rank(first: int) -> None:
            stop = first + step
            barred = self._narrowed(wanted.barred.window(first, stop))
            block = Lists(lists.positions[first:stop], lists.scores[first:stop])
            best_of_rows(self._own_scores(profiles.window(first, stop)), barred, allowed, block)

        in_threads(rank, range(0, count, step))
        return lists._replace(positions=np.where(lists.positions >= 0, self._items[lists.positions], -1))

    def _explain_evidence(self, profile: Profiles, item: int) -> list[Contribution]:
        if np.isnan(self._evidence(profile)[0, item]):
            return []
        inputs = self._inputs(profile.rows)
        weights = self._form.weights(inputs.columns, int(self._places[item]))
        sources = self._items[inputs.columns]
        given = profile.rows.values[np.searchsorted(profile.rows.columns, sources)]
        return [
            Contribution("item", self.ratings.items[source], float(value * weight), float(weight), float(rating))
            for source, value, weight, rating in zip(sources, inputs.values, weights, given, strict=True)
            if weight
        ]

    def _state(self) -> dict[str, Any]:
        relevant = self._relevant if math.isfinite(self._relevant) else None
        return {"items": self._items, "relevant": relevant, "matrix": self._form.matrix}

    def _restore(self, state: dict[str, Any]) -> None:
        items, matrix, users = state["items"], state["matrix"], len(self.ratings.users)
        if items.dtype.kind != "i" or not len(items) or items[0] < 0 or (np.diff(items) <= 0).any():
            raise ValueError("EASE's items are out of order")
        if matrix.dtype != np.float32 or matrix.shape != (min(users, len(items)),) * 2 or not matrix.flags.c_contiguous:
            raise ValueError("EASE's matrix has the wrong shape")
        self._keep(items, relevant_from(self.ratings, state["relevant"]))
        if users < len(items):
            inputs = self._inputs(self.ratings.by_user)
            self._form = UserForm.around(matrix, inputs, self._ridge(inputs))
        else:
            self._form = ItemForm(matrix)
