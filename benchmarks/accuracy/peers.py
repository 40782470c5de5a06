"""Runs one peer on one split, in the peers' own environment: `python peers.py SPLIT.npz CASE ANSWER.npy`.

A peer only answers, with predictions or top-10 lists. The same code then scores its answers and ours.
"""

import sys

import numpy as np


def surprise_predictions(split, algorithm, side):
    import pandas as pd
    import surprise

    if algorithm == "SVD":
        model = surprise.SVD(random_state=0)
    elif algorithm == "SlopeOne":
        model = surprise.SlopeOne()
    else:
        measure = "pearson_baseline" if algorithm == "KNNBaseline" else "msd"
        options = {"name": measure, "user_based": side == "user"}
        model = getattr(surprise, algorithm)(sim_options=options, verbose=False)
    train, values = ~split["held_out"], split["values"]
    rows = pd.DataFrame({name: split[name][train] for name in ("users", "items", "values")})
    reader = surprise.Reader(rating_scale=(values[train].min(), values[train].max()))
    model.fit(surprise.Dataset.load_from_df(rows, reader).build_full_trainset())
    pairs = zip(split["users"][~train].tolist(), split["items"][~train].tolist(), strict=True)
    return np.array([model.predict(user, item).est for user, item in pairs])


def implicit_lists(split, algorithm, given):
    """`given` is what the peer learns from: a 1 for `all` pairs, a 1 for the `liked` ones, or the `values`."""
    import implicit
    from scipy import sparse
    from threadpoolctl import threadpool_limits

    train, users, items, values = ~split["held_out"], split["users"], split["items"], split["values"]

    def matrix(rows, weights):
        return sparse.csr_matrix((weights[rows], (users[rows], items[rows])), (users.max() + 1, items.max() + 1))

    ones = np.ones(len(values))
    seen = matrix(train, ones)
    signal = matrix(train & split["relevant"] if given == "liked" else train, values if given == "values" else ones)
    with threadpool_limits(1, "blas"):
        if algorithm == "ALS":
            model = implicit.als.AlternatingLeastSquares(factors=64, regularization=0.05, random_state=0)
        else:
            model = getattr(implicit.nearest_neighbours, f"{algorithm}Recommender")(K=100)
        model.fit(signal, show_progress=False)
    lists = np.full((seen.shape[0], 10), -1)
    for user in range(seen.shape[0]):
        # Its own filter knows only the pairs that it learnt from, so all seen items are removed here instead.
        own = seen.indices[seen.indptr[user] : seen.indptr[user + 1]]
        wanted = min(10 + len(own), seen.shape[1])
        found, _ = model.recommend(user, signal[user], N=wanted, filter_already_liked_items=False)
        best = found[~np.isin(found, own)][:10]
        lists[user, : len(best)] = best
    return lists


if __name__ == "__main__":
    split_path, case, answer_path = sys.argv[1:]
    library, algorithm, variant = case.split("-")
    run = {"surprise": surprise_predictions, "implicit": implicit_lists}[library]
    np.save(answer_path, run(dict(np.load(split_path)), algorithm, variant))
