"""The queries that every algorithm answers."""

import threading
import warnings
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from frostlane.cf.algorithm import Algorithm, Profiles, Wanted
from frostlane.cf.changes import Change, changed
from frostlane.cf.checks import DataWarning, check_choice, check_count
from frostlane.cf.ids import Id, Ids
from frostlane.cf.inputs import history_entries
from frostlane.cf.kernels.pairs import complete, pair_up, spread_out
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.top import Lists, best_of_rows, fill_up
from frostlane.cf.modelfile import File, read_model, write_model
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution, Explanation, Recommendation, SimilarUser
from frostlane.cf.tabulating import lists_frame
from frostlane.errors import InputError

RANKINGS = ("evidence", "prediction")
_NONE = np.empty(0)

# Updates take turns, so that none is lost. An update may update the models inside its own.
_updating = threading.RLock()


class Model(Algorithm):
    """A recommender. Once fitted it may be queried from many threads, even while one of them updates it."""

    def fit(self, ratings: Any) -> Self:
        """Learn from a `Ratings`, or from anything that `Ratings` takes."""
        fresh = self.clone()
        fresh.ratings = Ratings.of(ratings)
        fresh._fit()
        self.__dict__ = fresh.__dict__
        return self

    def update(self, more: Any = (), *, remove: Any = ()) -> Self:
        """Take in new and changed ratings, and drop the `(user, item)` pairs in `remove`. The result equals a refit.

        A rating of None in `more` also drops its pair. If anything is wrong with the input, the model stays as it was.
        """
        with _updating:
            previous = self._fitted()
            self.__dict__ = previous._updated(changed(previous.ratings, more, remove)).__dict__
        return self

    def predict(self, users: Any, items: Any, *, fallback: bool = True, clip: bool = True) -> Array:
        """The predicted rating for each pair. One user may stand against many items, or one item against many users.

        Where nothing is known, a baseline stands in; or NaN, with `fallback=False`.
        """
        model = self._fitted()
        ratings = model.ratings
        users, items = _several(users), _several(items)
        of_users, of_items = ratings.users.positions(users), ratings.items.positions(items)
        if fallback:
            report_unknown("user", users, of_users, "a baseline stands in")
            report_unknown("item", items, of_items, "a baseline stands in")
        return model.predict_positions(of_users, of_items, fallback=fallback, clip=clip)

    def predict_positions(self, users: Array, items: Array, *, fallback: bool = True, clip: bool = True) -> Array:
        """`predict` for positions in `ratings.users` and `ratings.items`, with -1 for the unknown."""
        model = self._fitted()
        if len(users) != len(items) and 1 not in (len(users), len(items)):
            raise InputError(f"There are {len(users):,} users and {len(items):,} items; they must pair up.")
        rows, count = model.ratings.by_user, len(items) if len(users) == 1 else len(users)
        pairs, predictions = np.empty((4, count), np.int64), np.empty(count)
        known = pair_up(np.array(users, np.int64), np.array(items, np.int64), rows.height, rows.width, pairs)
        if known < 0:
            raise InputError("A position is past the last user or item.")
        estimates = model._predict(pairs[2, :known], pairs[3, :known]) if known else _NONE
        missing = spread_out(estimates, pairs, predictions)
        stand_ins = model._fallback(pairs[2, :missing], pairs[3, :missing]) if fallback and missing else _NONE
        complete(predictions, stand_ins, *(model.ratings.scale if clip else (-np.inf, np.inf)))
        return predictions

    def recommend(
        self,
        user: Id | None = None,
        n: int = 10,
        *,
        history: Any = None,
        candidates: Iterable[Id] | None = None,
        exclude: Iterable[Id] | None = None,
        rank_by: str = "evidence",
        fill: bool | None = None,
        include_seen: bool = False,
    ) -> list[Recommendation]:
        """The best `n` items for a known `user`, or for a visitor's `history`: `{item: rating}` or `[item]`.

        `rank_by="prediction"` gives the textbook order. With `fill`, popular items complete a list for which the
        evidence ran out; that is the default unless ranking by prediction. An unknown user gets only those.
        """
        shortcut = self.__dict__.get("_shortcut")
        plain = candidates is None and exclude is None and rank_by == "evidence" and not include_seen
        if plain and shortcut is not None and (found := shortcut.recommend(user, history, n, fill)) is not None:
            return found  # type: ignore[no-any-return]
        model = self._fitted()
        profile = model._profile(user, history)
        wanted = model._wanted(profile, n, rank_by, candidates, exclude, include_seen)
        lists = model._top(profile, wanted)
        if plain:
            model._open_shortcut()
        own = wanted.n if lists.positions[0, -1] >= 0 else model._fill(lists, wanted, fill)[0]
        positions = lists.positions[0, :n]
        ids = model.ratings.items.as_array[positions[positions >= 0]].tolist()
        return [
            Recommendation(id, score, "model" if place < own else "popular")
            for place, (id, score) in enumerate(zip(ids, lists.scores[0].tolist(), strict=False))
        ]

    def recommend_all(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        candidates: Iterable[Id] | None = None,
        exclude: Iterable[Id] | None = None,
        rank_by: str = "evidence",
        fill: bool | None = None,
        include_seen: bool = False,
    ) -> pl.DataFrame:
        """`recommend` for everyone, or for `users`: columns user, item, score, rank (from 1) and source."""
        model = self._fitted()
        ratings = model.ratings
        if users is None:
            profiles = Profiles(np.arange(len(ratings.users)), ratings.by_user)
        else:
            profiles = Profiles.of(ratings, _known("user", ratings.users, users))
        wanted = model._wanted(profiles, n, rank_by, candidates, exclude, include_seen)
        lists = model._top(profiles, wanted)
        own = model._fill(lists, wanted, fill)
        return lists_frame(ratings, profiles.users, Lists(lists.positions[:, :n], lists.scores[:, :n]), own)

    def scores(self, user: Id | None = None, *, history: Any = None, rank_by: str = "evidence") -> Array:
        """The score of every item, seen or not, in the order of `ratings.items`; NaN where there is none."""
        check_choice("rank_by", rank_by, RANKINGS)
        model = self._fitted()
        scores: Array = model._scores(model._profile(user, history), rank_by)[0].astype(np.float64)
        return scores.clip(*model.ratings.scale) if rank_by == "prediction" else scores

    def similar(
        self,
        item: Id | Iterable[Id],
        n: int = 10,
        *,
        candidates: Iterable[Id] | None = None,
        exclude: Iterable[Id] | None = None,
    ) -> list[Recommendation]:
        """The items most like one item, or like a basket of them, by the sum of their similarities."""
        model = self._fitted()
        allowed = model._allowed(candidates, exclude)
        return [Recommendation(*found) for found in model._similar("item", item, n, allowed)]

    def similar_users(self, user: Id | Iterable[Id], n: int = 10) -> list[SimilarUser]:
        """The users most like one user, or like a group of them."""
        model = self._fitted()
        everyone = np.ones(len(model.ratings.users), np.bool_)
        return [SimilarUser(*found) for found in model._similar("user", user, n, everyone)]

    def explain(
        self, user: Id | None = None, item: Id | None = None, *, history: Any = None, rank_by: str = "evidence"
    ) -> Explanation:
        """The terms that add up to an item's score in `recommend`, or with `rank_by="prediction"` to `predict`."""
        check_choice("rank_by", rank_by, RANKINGS)
        model = self._fitted()
        if item is None:
            raise InputError("Say which item to explain.")
        positions = _known("item", model.ratings.items, [item])
        profile = model._profile(user, history)
        terms = model._explain(profile, int(positions[0]), rank_by)
        if rank_by == "prediction" and not terms:
            terms = [Contribution("fallback", None, float(model._fallback(profile.users, positions)[0]))]
        score = float(sum(term.value for term in terms))
        if rank_by == "prediction" and (within := float(np.clip(score, *model.ratings.scale))) != score:
            terms, score = [*terms, Contribution("clip", None, within - score)], within
        return Explanation(score, sorted(terms, key=lambda term: -abs(term.value)))

    def save(self, path: File) -> None:
        """Write the model and its ratings, as data alone, to an open binary file or in one step to a path."""
        write_model(self._fitted(), path)

    def _fitted(self) -> Self:
        """The model as it is now. `fit` and `update` swap in another `__dict__`, so this view stays whole."""
        view = object.__new__(type(self))
        view.__dict__ = self.__dict__
        if "ratings" not in view.__dict__:
            raise InputError(f"This {type(self).__name__} is not fitted yet: call fit(ratings) first.")
        return view

    def _open_shortcut(self) -> None:
        """An algorithm that has a `Shortcut` for plain lists stores it as `_shortcut`."""

    def _updated(self, change: Change) -> Self:
        """A new model that has taken in a `Change`."""
        fresh = self.clone()
        fresh.ratings = change.ratings
        fresh._update(self, change)
        return fresh

    def _profile(self, user: Id | None, history: Any) -> Profiles:
        if (user is None) == (history is None):
            raise InputError("Give either a user or a history.")
        ratings = self.ratings
        if user is None:
            return Profiles(np.array([-1]), _history_row(ratings, history))
        if (position := ratings.users.position(user)) < 0:
            warnings.warn(f"Unknown user {user!r}: there is no history to go by.", DataWarning, 3)
            return Profiles(np.array([-1]), _history_row(ratings, {}))
        return Profiles(np.array([position]), ratings.by_user.window(position, position + 1))

    @cached_property
    def _every_item(self) -> Array:
        return np.ones(len(self.ratings.items), np.bool_)

    def _allowed(self, candidates: Iterable[Id] | None, exclude: Iterable[Id] | None) -> Array:
        allowed, items = self._every_item, self.ratings.items
        if candidates is not None:
            positions = items.positions(candidates := _several(candidates))
            report_unknown("item", candidates, positions, "they are left out")
            allowed = np.zeros(len(items), np.bool_)
            allowed[positions[positions >= 0]] = True
        if exclude is not None:
            positions = items.positions(_several(exclude))
            allowed = allowed.copy()
            allowed[positions[positions >= 0]] = False
        return allowed

    def _wanted(
        self, profiles: Profiles, n: int, rank_by: str, candidates: Any, exclude: Any, include_seen: bool
    ) -> Wanted:
        check_count("n", n, 0)
        check_choice("rank_by", rank_by, RANKINGS)
        barred = profiles.rows._replace(starts=np.zeros_like(profiles.rows.starts)) if include_seen else profiles.rows
        return Wanted(max(1, min(int(n), barred.width)), rank_by, barred, self._allowed(candidates, exclude))

    def _fill(self, lists: Lists, wanted: Wanted, fill: bool | None) -> Array:
        """Complete the lists if that is wanted, and return how many of each are the model's own."""
        by_evidence = wanted.rank_by == "evidence"
        if not (by_evidence if fill is None else fill) or (lists.positions[:, -1] >= 0).all():
            return np.full(len(lists.positions), wanted.n)
        ceiling = 0.0 if by_evidence else self.ratings.scale[0]
        return fill_up(lists, self.ratings.most_popular, wanted.barred, wanted.allowed, ceiling)

    def _similar(self, role: str, group: Any, n: int, allowed: Array) -> list[tuple[Id, float]]:
        check_count("n", n, 0)
        ids = self.ratings.items if role == "item" else self.ratings.users
        positions = _known(role, ids, group)
        lists = self._most_similar(role, np.unique(positions) if len(positions) > 1 else positions, n, allowed)
        ranked = zip(lists.positions[0, :n].tolist(), lists.scores[0, :n].tolist(), strict=True)
        return [(ids[position], score) for position, score in ranked if position >= 0]

    def _most_similar(self, role: str, positions: Array, n: int, allowed: Array) -> Lists:
        totals = np.zeros((1, len(allowed)))
        for first in range(0, len(positions), 64):
            totals += np.nansum(self._similarities(positions[first : first + 64], f"{role}s"), 0, np.float64)
        totals[totals <= 0] = np.nan
        lists = Lists.empty(1, max(1, min(n, len(allowed))))
        best_of_rows(totals, Rows.single(positions, np.ones(len(positions)), len(allowed)), allowed, lists)
        return lists


def load(path: File) -> Model:
    """Read what `Model.save` wrote, from a path or an open binary file. Nothing in the file is executed."""
    model: Model = read_model(path)
    return model


def _several(ids: Any) -> Any:
    """One id or many as a collection that can be gone through twice."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        return [ids]
    return ids if hasattr(ids, "__array__") or isinstance(ids, list) else list(ids)


def _first_unknown(ids: Any, positions: Array) -> Any:
    place = int(positions.argmin())
    return ids[place] if isinstance(ids, list | pl.Series) else np.asarray(ids)[place : place + 1].tolist()[0]


def _known(role: str, table: Ids, ids: Any) -> Array:
    positions = table.positions(ids := _several(ids))
    if (positions < 0).any():
        raise InputError(f"Unknown {role} {_first_unknown(ids, positions)!r}.")
    return positions


def report_unknown(role: str, ids: Any, positions: Array, outcome: str) -> None:
    if count := np.count_nonzero(positions < 0):
        example = _first_unknown(ids, positions)
        warnings.warn(f"{count:,} of {len(positions):,} {role}s are unknown ({example!r}); {outcome}.", DataWarning, 3)


def _history_row(ratings: Ratings, history: Any) -> Rows:
    """A visitor's ratings of known items. An item without a rating is liked: the top of the scale, or a count of 1."""
    if type(history) is not dict:
        liked = 1.0 if ratings.kind == "counts" else ratings.scale[1]
        entries = history_entries(history)
        if odd := [entry for entry in entries if not entry or not isinstance(entry[0], Hashable)]:
            raise InputError(f"Each entry of a history is an item or (item, rating), not {odd[0]!r}.")
        history = {entry[0]: entry[1] if len(entry) > 1 else liked for entry in entries}
    try:
        values = np.fromiter(history.values(), np.float64, len(history))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The ratings in a history must be numbers: {str(error).rstrip('.')}.") from None
    low, high = ratings.limits
    if len(values) and not low <= values.min() <= values.max() <= high:
        wrong = values[~((values >= low) & (values <= high))][0]
        fault = "missing" if np.isnan(wrong) else f"{wrong:g}; it must be between {low:g} and {high:g}"
        raise InputError(f"A rating in the history is {fault}.")
    positions = ratings.items.positions(items := list(history))
    report_unknown("item", items, positions, "they are ignored")
    order = positions.argsort(kind="stable")
    positions = positions[order]
    # `196` and `"196"` are two keys to a dict; the later one counts.
    kept = positions >= 0
    kept[:-1] &= positions[1:] != positions[:-1]
    return Rows.single(positions[kept], values[order[kept]], len(ratings.items))
