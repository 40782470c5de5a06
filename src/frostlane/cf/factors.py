"""Latent factors, which predict well where neighbours are many but each says little."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.algorithm import Profiles
from frostlane.cf.blocks import cuts
from frostlane.cf.centres import Centres
from frostlane.cf.checks import check_count, check_number
from frostlane.cf.kernels.factors import ridge_solutions
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.model import Model
from frostlane.cf.results import Contribution
from frostlane.cf.yardsticks import baseline_table

_BLOCK_PAIRS = 1 << 16


@dataclass(eq=False)
class Factors(Model):
    """Predicts μ + b_u + b_i + p_u·q_i, fitting p and q by alternating least squares (Koren, Bell & Volinsky 2009).

    A visitor's p is solved from their history. The evidence for an item is the support of its prediction times its
    number of ratings, so that an item that few have rated does not lead the list.
    """

    factors: int = 16
    regularization: float = 20.0
    """The λ on ‖p‖² and ‖q‖², in units of the deviation of the ratings from their baselines."""
    passes: int = 6

    def __post_init__(self) -> None:
        check_count("factors", self.factors)
        check_number("factors", self.factors, 1, 512)
        check_number("regularization", self.regularization, 0.001, 1e12)
        check_count("passes", self.passes)

    def _fit(self) -> None:
        by_user = self._centres.residuals
        by_item = by_user.transposed()
        start = np.random.default_rng(0).normal(size=(by_user.width, self.factors))
        self._of_items: Array = start * np.sqrt(self._deviation / self.factors)
        for _ in range(self.passes):
            self._of_items = self._solved(by_item, self._solved(by_user, self._of_items))

    @cached_property
    def _centres(self) -> Centres:
        return Centres(self.ratings, "baseline", "items")

    @cached_property
    def _deviation(self) -> float:
        return float(self._centres.residuals.values.std()) or 1.0

    def _solved(self, rows: Rows, others: Array) -> Array:
        ridge, blocks = self.regularization * self._deviation, cuts((rows.lengths() + self.factors) * self.factors**2)
        return np.concatenate(in_threads(lambda cut: ridge_solutions(rows.window(*cut), others, ridge), blocks))

    def _of_histories(self, histories: Rows) -> Array:
        """NaN for an empty one."""
        solved = self._solved(self._centres.item_residuals(histories), self._of_items)
        return np.where(histories.lengths()[:, None] > 0, solved, np.nan)

    @cached_property
    def _of_users(self) -> Array:
        return self._of_histories(self.ratings.by_user)

    @cached_property
    def _raters(self) -> Array:
        """For each item; NaN for none."""
        counts = self.ratings.by_item.lengths()
        return np.where(counts > 0, counts, np.nan)

    def _predict(self, users: Array, items: Array) -> Array:
        predictions = np.where(self._raters[items] > 0, self.ratings.baselines.predict(users, items), np.nan)
        for first in range(0, len(users), _BLOCK_PAIRS):
            block = slice(first, first + _BLOCK_PAIRS)
            predictions[block] += np.einsum("pf,pf->p", self._of_users[users[block]], self._of_items[items[block]])
        return predictions

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        table = baseline_table(self.ratings.baselines, profiles)
        table += np.einsum("uf,if->ui", self._of_histories(profiles.rows), self._of_items)
        table[:, np.isnan(self._raters)] = np.nan
        if rank_by == "prediction":
            return table
        evidence = self.ratings.support(table.clip(*self.ratings.scale).ravel()).reshape(table.shape) * self._raters
        return np.where((evidence > 0) & ~np.isnan(table), evidence, np.nan)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        """p is linear in the user's residuals, so each rated item has its share of p·q."""
        score = float(self._scores(profile, rank_by)[0, item])
        if np.isnan(score):
            return []
        if rank_by == "evidence":
            return [Contribution("popularity", None, score, score / float(self._raters[item]))]
        history, rated = profile.rows, self._of_items[profile.rows.columns]
        system = rated.T @ rated + self.regularization * self._deviation * np.eye(self.factors)
        weights = rated @ np.linalg.solve(system, self._of_items[item])
        values = weights * self._centres.item_residuals(history).values
        terms = zip(history.columns, values.tolist(), weights.tolist(), history.values.tolist(), strict=True)
        centre = Contribution("centre", None, float(self._centres.of_pair(history, item)[0]))
        return [centre, *(Contribution("item", self.ratings.items[source], *figures) for source, *figures in terms)]

    def _state(self) -> dict[str, Any]:
        return {"items": self._of_items}

    def _restore(self, state: dict[str, Any]) -> None:
        self._of_items = np.ascontiguousarray(state["items"], np.float64)
        if self._of_items.shape != (len(self.ratings.items), self.factors):
            raise ValueError("the factors have the wrong shape")
