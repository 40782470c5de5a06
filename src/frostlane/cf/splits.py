"""Ways to part ratings into those that a model learns from and those that it is tested on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from frostlane.cf.checks import check_choice, check_count, check_number
from frostlane.cf.kernels.rows import Array
from frostlane.cf.ratings import Ratings
from frostlane.errors import InputError

SPLITS = ("k-fold", "random", "time", "leave-last-out")


class Fold(NamedTuple):
    train: Ratings
    test: Ratings


def split_ratings(
    ratings: Any, split: str = "random", *, folds: int = 5, test_share: float = 0.2, seed: int = 0
) -> Iterator[Fold]:
    """Each `(train, test)` in turn.

    - "k-fold": `folds` of them, so that every rating is tested once.
    - "random": one, which tests `test_share` of the ratings.
    - "time": one, which tests the latest `test_share`. Ratings of the same moment stay on one side.
    - "leave-last-out": one, which tests the latest rating of each user who has two or more.
    """
    check_choice("split", split, SPLITS)
    check_count("folds", folds, 2)
    check_count("seed", seed, 0)
    check_number("test_share", test_share, 0, 1)
    ratings = Ratings.of(ratings)
    for held_out in _masks(ratings, split, folds, test_share, np.random.default_rng(seed)):
        if held_out.all() or not held_out.any():
            side = "learn from" if held_out.all() else "test"
            raise InputError(f"The {split} split of these {len(ratings):,} ratings leaves none to {side}.")
        yield Fold(ratings.take(~held_out), ratings.take(held_out))


def _masks(ratings: Ratings, split: str, folds: int, share: float, random: np.random.Generator) -> Iterator[Array]:
    count, tested = len(ratings), round(share * len(ratings))
    if split == "k-fold":
        if folds > count:
            raise InputError(f"{count:,} ratings are too few for {folds:,} folds.")
        fold_of = random.permutation(count) % folds
        yield from (fold_of == fold for fold in range(folds))
    elif split == "random":
        yield random.permutation(count) < tested
    elif ratings.times is None:
        raise InputError(f"The {split} split needs ratings that have times.")
    elif split == "time":
        yield ratings.times >= (np.partition(ratings.times, -tested)[-tested] if tested else np.inf)
    else:
        # Ties go by chance: going by position would always test the item whose id sorts last.
        rows = ratings.by_user
        order = np.lexsort((random.random(count), ratings.times, rows.owners()))
        held_out = np.zeros(count, np.bool_)
        held_out[order[rows.starts[1:][rows.lengths() > 1] - 1]] = True
        yield held_out
