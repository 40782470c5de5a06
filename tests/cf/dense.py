"""The formulas in plain, dense NumPy, and small random ratings to try them on. NaN is no rating."""

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import coo_array

from frostlane.cf import Ratings


@st.composite
def tables(draw, most=9):
    """From nearly empty to full, with ties, zeros, negative values and decimals that binary cannot hold."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = random.integers(2, most + 1, 2)
    values = draw(st.sampled_from([(1, 2, 3, 4, 5), (0, 1), (-2, -0.5, 0, 1.5), (0.1, 0.7, 3.3)]))
    table = np.where(
        random.random(shape) < draw(st.sampled_from([0.15, 0.5, 0.9])), random.choice(values, shape), np.nan
    )
    table[0, :2] = values[0], values[-1]
    return table


def ratings_of(table, **options):
    users, items = np.nonzero(~np.isnan(table))
    return Ratings(coo_array((table[users, items], (users, items)), shape=table.shape), **options)


def mean(values, axis=None):
    return np.nansum(values, axis) / np.maximum((~np.isnan(values)).sum(axis), 1)


def baselines(table):
    rated, residuals = ~np.isnan(table), table - mean(table)
    users = np.zeros(len(table))
    for _ in range(10):
        items = np.nansum(residuals - users[:, None], 0) / (10 + rated.sum(0))
        users = np.nansum(residuals - items, 1) / (15 + rated.sum(1))
    return mean(table) + users[:, None] + items


def cosine(x, y):
    return x @ y / np.sqrt((x @ x) * (y @ y)) if (x @ x) * (y @ y) > 1e-24 else np.nan


def log_likelihood(a, b, total):
    n = (a & b).sum()
    observed = np.array([[n, a.sum() - n], [b.sum() - n, total - (a | b).sum()]])
    expected = np.outer(observed.sum(1), observed.sum(0)) / total
    return 1 - 1 / (1 + 2 * sum(o * np.log(o / e) for o, e in zip(observed.flat, expected.flat, strict=True) if o))


def pair_similarity(a, b, measure, columns):
    in_a, in_b = ~np.isnan(a), ~np.isnan(b)
    x, y, n = a[in_a & in_b], b[in_a & in_b], (in_a & in_b).sum()
    if measure in ("cosine", "adjusted-cosine"):
        return cosine(np.nan_to_num(a), np.nan_to_num(b))
    if n == 0:
        return np.nan
    return {
        "pearson": lambda: cosine(x - x.mean(), y - y.mean()),
        "corated-cosine": lambda: cosine(x, y),
        "baseline-pearson": lambda: cosine(x, y) * (n - 1) / (n + 99),
        "msd": lambda: 1 / (1 + np.mean((x - y) ** 2)),
        "euclidean": lambda: 1 / (1 + np.sqrt(np.mean((x - y) ** 2))),
        "jaccard": lambda: n / (in_a | in_b).sum(),
        "log-likelihood": lambda: log_likelihood(in_a, in_b, columns),
    }[measure]()


def similarities(table, between, measure, shrinkage=0, min_overlap=1):
    if measure == "adjusted-cosine":
        table = table - mean(table, 1)[:, None]
    if measure == "baseline-pearson":
        table = table - baselines(table)
    rows = table if between == "users" else table.T
    rated = ~np.isnan(rows)
    plain = np.array([[pair_similarity(a, b, measure, rated.any(0).sum()) for b in rows] for a in rows])
    if not shrinkage and min_overlap == 1:
        return plain
    overlaps = rated.astype(float) @ rated.T
    return np.where(overlaps >= min_overlap, plain * overlaps / np.maximum(overlaps + shrinkage, 1), np.nan)


def weights(table, model):
    """Similarities as neighbours have them: in single precision, and zero for no neighbour."""
    exact = np.nan_to_num(similarities(table, model.between, model.similarity, model.shrinkage, model.min_overlap))
    rounded = exact.astype(np.float32)
    rounded[(np.abs(exact) < 1e-12) | (rounded < np.float32(model.min_similarity or 0))] = 0
    np.fill_diagonal(rounded, 0)
    return rounded.astype(float)


def best(line, k):
    kept = sorted(np.flatnonzero(line), key=lambda other: (-line[other], other))[:k]
    return np.where(np.isin(np.arange(len(line)), kept), line, 0)


def knn(table, model, rank_by):
    if model.similarity is None:
        unset = (model.neighbourhood, model.shrinkage, model.keep, (model.min_similarity or 0) > 0) == (
            "auto",
            0,
            None,
            0,
        )
        shrunk = unset and (rank_by, model.between) == ("evidence", "items")
        model = model.clone(similarity="cosine", shrinkage=10 if shrunk else model.shrinkage)
    blind = model.similarity in ("pearson", "adjusted-cosine", "corated-cosine", "msd", "euclidean")
    if blind and (rank_by, model.neighbourhood, model.shrinkage) == ("evidence", "auto", 0):
        model = model.clone(shrinkage=0 if (model.min_similarity or 0) > 0 else 100)
    rows = table if model.between == "users" else table.T
    per_target = model.neighbourhood == "per-target" or (model.neighbourhood, rank_by) == ("auto", "prediction")
    near = np.array([best(best(line, model.keep), None if per_target else model.k) for line in weights(table, model)])
    as_in_implicit = model.neighbourhood == "auto" and (model.keep or np.inf) < (model.k or 1000) + 1
    if model.between == "items" and (per_target or as_in_implicit):
        near = near.T
    centres, scales = np.zeros(rows.shape), np.ones((len(rows), 1))
    if model.center == "baseline":
        centres = baselines(table) if model.between == "users" else baselines(table).T
    elif model.center != "none":
        centres += mean(rows, 1)[:, None]
    if model.center == "zscore":
        scales = np.sqrt(mean((rows - centres) ** 2, 1))[:, None]
        scales[scales < 1e-9] = np.nanstd(rows)
    values = (rows - centres) / scales if rank_by == "prediction" else support(rows)
    scores = np.full(rows.shape, np.nan)
    for a, column in np.ndindex(rows.shape):
        s = best(np.where(np.isnan(rows[:, column]), 0, near[a]), model.k if per_target else None)
        total = s @ np.nan_to_num(values[:, column])
        if np.count_nonzero(s) >= model.min_neighbours and rank_by == "prediction":
            scores[a, column] = centres[a, column] + scales[a, 0] * total / np.abs(s).sum()
        elif np.count_nonzero(s) >= model.min_neighbours and total > 0:
            scores[a, column] = total
    return scores if model.between == "users" else scores.T


def support(table):
    low, high = np.nanmin(table), np.nanmax(table)
    middle = (min(low, 1) + high) / 2
    return np.where(table >= middle, table - middle * (low < 0), 0)


def slope_one(table, variant):
    predictions, means = np.full(table.shape, np.nan), mean(table, 0)
    for user, item in np.ndindex(table.shape):
        rated, differences = ~np.isnan(table[user]), table[:, [item]] - table
        overlaps = (~np.isnan(differences)).sum(0)
        if variant == "item-means":
            weight, deviations = rated * overlaps[item], means[item] - means
        else:
            overlaps[item] = 0
            weight, deviations = rated * (overlaps if variant == "weighted" else overlaps > 0), mean(differences, 0)
        if weight.any():
            predictions[user, item] = weight @ np.nan_to_num(table[user] + deviations) / weight.sum()
    return predictions
