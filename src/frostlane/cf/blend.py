"""Several models as one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from frostlane.cf.algorithm import Profiles
from frostlane.cf.changes import Change
from frostlane.cf.checks import check_number
from frostlane.cf.kernels.blending import add_predictions, add_scaled, peaks
from frostlane.cf.kernels.rows import Array
from frostlane.cf.model import Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution
from frostlane.cf.yardsticks import baseline_table
from frostlane.errors import InputError


@dataclass(eq=False)
class Blend(Model):
    """A weighted mean of models, such as `Blend([UserKNN("pearson", k=3), ItemKNN("pearson", k=3)])`.

    A prediction is the mean of what the models' own `predict` gives, and is an estimate if any of them has one.
    Evidence comes on different scales, so each model's is first divided by its highest among the user's unseen items.
    """

    models: Sequence[Model]
    """They are copied before they are fitted. `(model, weight)` pairs will do instead of `weights`."""
    weights: Sequence[float] | None = None
    """Equal by default. They are divided by their sum, which must be positive."""

    def __post_init__(self) -> None:
        models: list[Any] = list(self.models) if isinstance(self.models, Iterable) else []
        if self.weights is None and models and all(isinstance(pair, tuple) and len(pair) == 2 for pair in models):
            models, self.weights = [pair[0] for pair in models], [pair[1] for pair in models]
        if not models or not all(isinstance(model, Model) for model in models):
            raise InputError(f"A blend takes a list of models, such as [UserKNN(), ItemKNN()], not {self.models!r}.")
        weights = [1.0] * len(models) if self.weights is None else list(np.atleast_1d(self.weights).tolist())
        if len(weights) != len(models):
            raise InputError(f"There are {len(models)} models and {len(weights)} weights; they must pair up.")
        for weight in weights:
            check_number("A weight", weight, -1e6, 1e6)
        if sum(weights) < 1e-6:
            raise InputError("The weights of a blend must add up to more than 0.")
        self.models, self.weights = [model.clone() for model in models], [float(weight) for weight in weights]

    def _fit(self) -> None:
        self._parts = [model.clone().fit(self.ratings) for model in self.models]

    def _update(self, previous: Self, change: Change) -> None:
        self._parts = [part._updated(change) for part in previous._parts]

    @cached_property
    def _shares(self) -> list[tuple[Model, float]]:
        weights = self.weights or ()
        return [(part, weight / sum(weights)) for part, weight in zip(self._parts, weights, strict=True) if weight]

    def _predict(self, users: Array, items: Array) -> Array:
        totals, estimated = np.zeros(len(users)), np.zeros(len(users), np.bool_)
        for part, share in self._shares:
            own, stand_ins = part._predict(users, items), part._fallback(users, items)
            add_predictions(totals, estimated, own, stand_ins, share, *self.ratings.scale)
        return np.where(estimated, totals, np.nan)

    def _fallback(self, users: Array, items: Array) -> Array:
        totals, estimated = np.zeros(len(users)), np.zeros(len(users), np.bool_)
        for part, share in self._shares:
            stand_ins = part._fallback(users, items)
            add_predictions(totals, estimated, stand_ins, stand_ins, share, *self.ratings.scale)
        return totals

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        if rank_by == "prediction":
            return self._predictions(profiles)
        totals = np.full((len(profiles.users), len(self.ratings.items)), np.nan)
        for part, share in self._shares:
            table, highest = _evidence_and_peaks(part, profiles)
            add_scaled(totals, table, share / highest)
        return totals

    def _predictions(self, profiles: Profiles) -> Array:
        shape, (low, high) = (len(profiles.users), len(self.ratings.items)), self.ratings.scale
        totals, estimated = np.zeros(shape), np.zeros(shape, np.bool_)
        for part, share in self._shares:
            table = part._scores(profiles, "prediction")
            stand_ins = _stand_ins(part, profiles) if np.isnan(table).any() else table
            add_predictions(totals.ravel(), estimated.ravel(), table.ravel(), stand_ins.ravel(), share, low, high)
        return np.where(estimated, totals, np.nan)

    def _similarities(self, positions: Array, between: str) -> Array:
        tables = [share * np.nan_to_num(part._similarities(positions, between)) for part, share in self._shares]
        totals: Array = np.sum(tables, 0)
        return totals

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        explained = [(part, share, part._explain(profile, item, rank_by)) for part, share in self._shares]
        if not any(terms for _, _, terms in explained):
            return []
        scaled = []
        for part, share, terms in explained:
            if rank_by == "evidence":
                share /= float(_evidence_and_peaks(part, profile)[1][0])
            else:
                terms = terms or [Contribution("fallback", None, float(_stand_ins(part, profile)[0, item]))]
                total = sum(term.value for term in terms)
                if cut := float(np.clip(total, *self.ratings.scale)) - total:
                    terms.append(Contribution("clip", None, cut))
            scaled += [term._replace(value=share * term.value) for term in terms]
        return _merged(scaled)

    def _state(self) -> dict[str, Any]:
        return {"parts": self._parts}

    def _restore(self, state: dict[str, Any]) -> None:
        self._parts = [fitted_part(part, self.ratings) for part in state["parts"]]
        if len(self._parts) != len(self.models):
            raise ValueError("a blend lacks one of its models")


def _evidence_and_peaks(model: Model, profiles: Profiles) -> tuple[Array, Array]:
    table = np.ascontiguousarray(model._scores(profiles, "evidence"), np.float64)
    return table, peaks(table, profiles.rows)


def fitted_part(part: Any, ratings: Ratings) -> Model:
    """An inner model from a file. On other ratings, its kernels would be given positions that it does not have."""
    if not isinstance(part, Model) or part.ratings is not ratings:
        raise ValueError("an inner model belongs to other ratings")
    return part


def _stand_ins(part: Model, profiles: Profiles) -> Array:
    """What a model falls back on, for every item. For a visitor, that is the baseline of their history."""
    table = baseline_table(part.ratings.baselines, profiles)
    items = np.arange(table.shape[1])
    for row in np.flatnonzero(profiles.users >= 0):
        table[row] = part._fallback(np.full(len(items), profiles.users[row]), items)
    return table


def _merged(terms: list[Contribution]) -> list[Contribution]:
    """One term for each item or user, however many models it came through. No one weight belongs to such a sum."""
    merged: dict[tuple[str, Any], Contribution] = {}
    for term in terms:
        earlier = merged.get((term.kind, term.id))
        merged[term.kind, term.id] = term._replace(value=earlier.value + term.value, weight=None) if earlier else term
    return list(merged.values())
