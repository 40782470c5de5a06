"""The data sets, as arrays of positions that every library reads alike."""

from pathlib import Path

import numpy as np

REAL = {
    "filmtrust": "ratings.txt",
    "lastfm": "user_artists.dat",
    "ml-latest-small": "ratings.csv",
    "movietweetings": "ratings.dat",
    "anime": "anime_ratings.dat",
    "jester": "ratings.csv.gz",
}
GENERATED = {
    "generated-wide": (7_000, 100_000, 300_000),
    "generated-1m": (6_000, 3_700, 1_000_000),
    "generated-10m": (70_000, 10_000, 10_000_000),
}


def left_out(name: str, work: str, library: str) -> str | None:
    """Why a peer is not run. Surprise holds up to seven tables of n × n numbers."""
    too_many = ("jester", "generated-10m") if work == "user-knn" else ("generated-wide",)
    if library == "surprise" and name in too_many:
        return "does not fit in 24 GiB"
    too_long = (name, work, library) == ("generated-10m", "user-knn-cosine", "lenskit")
    return "is left out for its running time" if too_long else None


def generate(users: int, items: int, count: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Stars from 1 to 5, with log-normal activity and Zipf popularity. Every user and item has a rating."""
    random = np.random.default_rng(seed)
    activity = random.lognormal(0, 1, users)
    popularity = random.permutation(1 / (np.arange(items) + 30.0))
    everyone = np.arange(max(users, items))
    pairs = np.unique(random.permutation(everyone % users) * items + everyone % items)
    while len(pairs) < count:
        draws = [random.choice(len(odds), count - len(pairs), p=odds / odds.sum()) for odds in (activity, popularity)]
        drawn = np.sort(np.concatenate([pairs, draws[0] * items + draws[1]]))
        pairs = drawn[np.diff(drawn, prepend=-1) > 0]
    user, item = np.divmod(pairs, items)
    taste = random.normal(size=users)[user] * random.normal(size=items)[item]
    stars = 3.6 + random.normal(0, 0.4, users)[user] + random.normal(0, 0.5, items)[item] + 0.5 * taste
    return user, item, np.clip(np.round(stars + random.normal(0, 0.7, count)), 1, 5)


def prepare(name: str, data: Path | None, folder: Path) -> Path:
    path = folder / f"{name}.npz"
    if path.exists():
        return path
    if name in GENERATED:
        users, items, values = generate(*GENERATED[name])
    else:
        from frostlane.cf import Ratings

        assert data is not None
        rows = Ratings.read(data / name / REAL[name]).by_user
        users, items, values = rows.owners(), rows.columns, rows.values
    held_out = np.random.default_rng(0).random(len(values)) < 0.2
    np.savez(path, users=users.astype(np.int32), items=items.astype(np.int32), values=values, held_out=held_out)
    return path
