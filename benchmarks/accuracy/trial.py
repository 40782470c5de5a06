"""One data set's split, everyone's answers on it, and their scores. The scoring shares no code with the library."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from frostlane.cf import Model, Ratings, split_ratings

PEERS_SCRIPT = Path(__file__).with_name("peers.py")


class Trial:
    def __init__(self, file: Path, relevant: float | None, folder: Path, peers_python: str | None) -> None:
        ratings = Ratings.read(file, repeats="latest")
        self.train, self.test = next(split_ratings(ratings, "random", test_share=0.2, seed=0))
        self._relevant = -np.inf if relevant is None else relevant
        self._folder, self._peers_python = folder, peers_python
        rows = ratings.by_user
        users, items = rows.owners().astype(np.int64), rows.columns.astype(np.int64)
        self._share(
            {
                "users": users,
                "items": items,
                "values": rows.values,
                "held_out": self.test.by_user.locate(users, items)[1],
                "relevant": rows.values >= self._relevant,
            }
        )

    def _share(self, split: dict[str, np.ndarray]) -> None:
        """Write the split for the peers. Answers that they gave on another split go."""
        path = self._folder / "split.npz"
        if path.exists():
            with np.load(path) as stored:
                if all(np.array_equal(stored[name], column) for name, column in split.items()):
                    return
        self._folder.mkdir(parents=True, exist_ok=True)
        for answer in self._folder.glob("*-*-*.npy"):
            answer.unlink()
        np.savez(path, **split)

    def of_peer(self, case: str) -> float | None:
        """The RMSE or nDCG@10 of a case in peers.py, which runs only if its answer is not kept. None if it failed."""
        path = self._folder / f"{case}.npy"
        if not path.exists() and self._peers_python:
            print(f"{self._folder.name}: {case}", file=sys.stderr)
            subprocess.run([self._peers_python, PEERS_SCRIPT, self._folder / "split.npz", case, path], check=False)
        if not path.exists():
            return None
        answer = np.load(path)
        return self._rmse(answer) if answer.ndim == 1 else self._ndcg(answer)

    def rmse(self, model: Model) -> float:
        pairs = self.test.to_frame()
        return self._rmse(model.predict(pairs["user"], pairs["item"]))

    def ndcg(self, model: Model) -> float:
        found = model.recommend_all(10)
        lists = np.full((len(self.train.users), 10), -1)
        users, items = self.train.users.positions(found["user"]), self.train.items.positions(found["item"])
        lists[users, found["rank"].to_numpy() - 1] = items
        return self._ndcg(lists)

    def _rmse(self, predictions: np.ndarray) -> float:
        return float(np.sqrt(np.mean((predictions - self.test.by_user.values) ** 2)))

    def _ndcg(self, lists: np.ndarray) -> float:
        """Over the users who have a relevant test rating and a training rating: the peers have no list for others."""
        rows, discounts, scores = self.test.by_user, 1 / np.log2(np.arange(2, 12)), []
        for user in np.flatnonzero(self.train.by_user.lengths()):
            own = slice(rows.starts[user], rows.starts[user + 1])
            if liked := set(rows.columns[own][rows.values[own] >= self._relevant].tolist()):
                gained = sum(gain for gain, item in zip(discounts, lists[user].tolist(), strict=True) if item in liked)
                scores.append(gained / discounts[: len(liked)].sum())
        return float(np.mean(scores))
