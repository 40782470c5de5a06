"""What an algorithm implements. Everything here is in positions; `Model` adds ids and the public queries."""

import dataclasses
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.cf.changes import Change
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.top import Lists, best_of_rows
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution
from frostlane.errors import InputError

# The scores or similarities that a thread holds at a time.
BLOCK_CELLS = 1 << 20


class Profiles(NamedTuple):
    """The people to score for."""

    users: Array
    """Each one's position, or -1 for a visitor."""
    rows: Rows
    """Each one's ratings."""

    @classmethod
    def of(cls, ratings: Ratings, users: Array) -> Profiles:
        return cls(users.astype(np.int64), ratings.by_user.take(users))

    def window(self, first: int, stop: int) -> Profiles:
        return Profiles(self.users[first:stop], self.rows.window(first, stop))


class Wanted(NamedTuple):
    """The lists to make."""

    n: int
    rank_by: str
    barred: Rows
    """For each profile, the items to leave out."""
    allowed: Array
    """A mask of the items that any list may hold."""


class Algorithm:
    """Subclasses are dataclasses, `@dataclass(eq=False)`, whose fields are their settings.

    Only `_fit`, `_predict` and `_scores` must be written. Each fit and update works on a fresh object, which is never
    changed again once it answers queries, but for its cached properties.
    """

    by_name: ClassVar[dict[str, type[Any]]] = {}

    ratings: Ratings
    """What the model was fitted on. It is set before `_fit`, `_update` or `_restore` is called."""

    def __init_subclass__(cls) -> None:
        Algorithm.by_name.setdefault(cls.__name__, cls)

    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self) if field.init}  # type: ignore[arg-type]

    def clone(self, **settings: Any) -> Self:
        """An unfitted model with the same settings, but for those given."""
        return type(self)(**self.settings() | settings)

    def _fit(self) -> None:
        raise NotImplementedError

    def _predict(self, users: Array, items: Array) -> Array:
        """A new array of the unclipped prediction for each pair of known positions, or NaN."""
        raise NotImplementedError

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        """A new table of profiles by items: the "evidence" or the unclipped "prediction", or NaN."""
        raise NotImplementedError

    def _fallback(self, users: Array, items: Array) -> Array:
        """A finite prediction for pairs that have no other. Positions may be -1."""
        return self.ratings.baselines.predict(users, items)

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        """The best items for each profile. An algorithm overrides this if it can do without scoring every item."""
        count = len(profiles.users)
        lists = Lists.empty(count, wanted.n)
        step = max(1, min(BLOCK_CELLS // len(self.ratings.items), -(-count // thread_count())))

        def rank(first: int) -> None:
            stop = first + step
            table = np.require(self._scores(profiles.window(first, stop), wanted.rank_by), np.float64, ["C", "W"])
            if wanted.rank_by == "prediction":
                np.clip(table, *self.ratings.scale, out=table)
            block = Lists(lists.positions[first:stop], lists.scores[first:stop])
            best_of_rows(table, wanted.barred.window(first, stop), wanted.allowed, block)

        in_threads(rank, range(0, count, step))
        return lists

    def _similarities(self, positions: Array, between: str) -> Array:
        """A new table of the given "items" or "users" by all of them. Only positive entries are listed as similar."""
        from frostlane.cf.measures import Measure, Space

        measure = Measure("cosine", weighting="log" if self.ratings.kind == "counts" else "none")
        return Space.of(self.ratings, between, measure).table(positions)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        """The terms that add up to one profile's `_scores` for an item. None, if it has no score."""
        raise InputError(f"{type(self).__name__} cannot explain its scores.")

    def _update(self, previous: Self, change: Change) -> None:
        """Become what `_fit` would make, given the model as it was before the change, which must be left as it is."""
        self._fit()

    def _state(self) -> dict[str, Any]:
        """What the model file keeps beside settings and ratings: arrays, models, and lists and dicts as in JSON."""
        return {}

    def _restore(self, state: dict[str, Any]) -> None:
        """Take up a `_state`. Check any array that a kernel will index by, and raise ValueError if it is unsound."""
        self._fit()
