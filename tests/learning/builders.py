"""Synthetic ratings with a known structure. They show that the machinery works, and nothing about real quality."""

import numpy as np
import polars as pl


def tastes(users=300, items=120, density=0.2, seed=0):
    """Stars from 1 to 5. People rate more of what they like, and some items are much better known than others."""
    random = np.random.default_rng(seed)
    liking = random.normal(size=(users, 3)) @ random.normal(size=(3, items)) / 2 + random.normal(0, 0.4, items)
    chance = np.exp(liking) * random.lognormal(0, 0.5, items)
    user, item = np.nonzero(random.random(liking.shape) < density * chance / chance.mean())
    stars = (3 + liking[user, item] + random.normal(0, 0.4, len(user))).round().clip(1, 5)
    return pl.DataFrame({"user": user, "item": item, "rating": stars, "time": random.permutation(len(user))})


FILMS = [
    ("user1", "movie1", 4),
    ("user1", "movie2", 2),
    ("user1", "movie3", 5),
    ("user2", "movie1", 3),
    ("user2", "movie4", 4),
    ("user2", "movie5", 2),
    ("user3", "movie2", 5),
    ("user3", "movie3", 1),
    ("user3", "movie4", 3),
    ("user4", "movie1", 2),
    ("user4", "movie2", 3),
    ("user4", "movie4", 4),
    ("user5", "movie1", 5),
    ("user5", "movie3", 2),
    ("user5", "movie5", 4),
]
