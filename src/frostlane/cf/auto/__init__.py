"""The model that picks a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.auto.choice import Choice
from frostlane.cf.auto.prediction import choose_predictor
from frostlane.cf.auto.ranking import choose_ranker
from frostlane.cf.blend import fitted_part
from frostlane.cf.checks import check_choice, check_count, check_number
from frostlane.cf.kernels.rows import Array
from frostlane.cf.kernels.top import Lists
from frostlane.cf.model import Model
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution
from frostlane.cf.splits import Fold
from frostlane.cf.yardsticks import Baseline, Popular

TASKS = ("both", "ranking", "prediction")
_VALIDATION_SHARE = 0.2
# More would make the choice slower and hardly surer.
_MOST_VALIDATION_RATINGS = 100_000


@dataclass(eq=False)
class Auto(Model):
    """Picks and tunes one model for ranking and one for predicting, on a fifth of the ratings that it holds out.

    The winners are then fitted on all the ratings. `choices` says what they are. The same ratings and seed always give
    the same choice: the search is limited by counts of work, never by the clock.
    """

    task: str = "both"
    """With "ranking" or "prediction", the other is left to a yardstick, which saves time."""
    relevant: float | None = None
    """The least rating that is worth recommending. By default, where the top quarter of the scale starts."""
    memory_mb: float = 256
    """The most that EASE's matrix may take."""
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("task", self.task, TASKS)
        check_count("seed", self.seed, 0)
        check_number("memory_mb", self.memory_mb, 0.001)
        if self.relevant is not None:
            check_number("relevant", self.relevant)

    @property
    def choices(self) -> dict[str, Choice]:
        """By task, what was chosen and how it did in validation."""
        return dict(self._fitted()._choices)

    def _fit(self) -> None:
        ratings, fold = self.ratings, _validation_fold(self.ratings, self.seed)
        self._choices: dict[str, Choice] = {}
        if self.task != "prediction":
            self._choices["ranking"] = choose_ranker(ratings, fold, self.relevant, self.memory_mb, self.seed)
        # Likes are all one value, so there is nothing to predict.
        if self.task != "ranking" and ratings.kind != "likes":
            self._choices["prediction"] = choose_predictor(fold)
        del fold
        chosen = {task: choice.model for task, choice in self._choices.items()}
        self._ranker = chosen.get("ranking", Popular()).clone().fit(ratings)
        self._predictor = chosen.get("prediction", Baseline()).clone().fit(ratings)

    def _answering(self, rank_by: str) -> Model:
        return self._ranker if rank_by == "evidence" else self._predictor

    def _predict(self, users: Array, items: Array) -> Array:
        return self._predictor._predict(users, items)

    def _fallback(self, users: Array, items: Array) -> Array:
        return self._predictor._fallback(users, items)

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        return self._answering(rank_by)._scores(profiles, rank_by)

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        return self._answering(wanted.rank_by)._top(profiles, wanted)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        return self._answering(rank_by)._explain(profile, item, rank_by)

    def _state(self) -> dict[str, Any]:
        choices = {task: choice._asdict() for task, choice in self._choices.items()}
        return {"ranker": self._ranker, "predictor": self._predictor, "choices": choices}

    def _restore(self, state: dict[str, Any]) -> None:
        self._ranker, self._predictor = (fitted_part(state[role], self.ratings) for role in ("ranker", "predictor"))
        self._choices = {task: Choice(**fields) for task, fields in state["choices"].items()}


def _validation_fold(ratings: Ratings, seed: int) -> Fold | None:
    """A fifth of the ratings of all users or, in a large set, of some. None if there are too few to part."""
    random = np.random.default_rng(seed)
    sampled = random.random(len(ratings.users)) < _MOST_VALIDATION_RATINGS / (_VALIDATION_SHARE * len(ratings))
    held_out = np.repeat(sampled, ratings.by_user.lengths())
    held_out[held_out] = random.random(np.count_nonzero(held_out)) < _VALIDATION_SHARE
    return Fold(ratings.take(~held_out), ratings.take(held_out)) if 0 < held_out.sum() < len(ratings) else None
