"""One library on one piece of work, in a process of its own: `python worker.py LIBRARY WORK DATA.npz RESULT`.

Peers run this file in their own environments, so it imports nothing of the project at the top. The clock starts when
the ratings are in the library's own structure, and stops when the answers are there.
"""

import json
import logging
import os
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

THREADS = int(os.environ.get("FROSTLANE_THREADS", "2"))
K, KEEP, N = 40, 100, 10
LIST_SECONDS = 3


def timed(run):
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def runs_for(seconds):
    """How many runs a median is taken over, for work whose first run took this long."""
    return 7 if seconds < 0.5 else 3 if seconds < 60 else 1


def split(data):
    held_out, columns = data["held_out"], [data[name] for name in ("users", "items", "values")]
    return [column[~held_out] for column in columns], [column[held_out] for column in columns]


def matrix_of(data):
    from scipy.sparse import csr_matrix

    # The peers take values as strengths, which must be positive.
    values = data["values"] + max(0, 1 - data["values"].min()) * (data["values"].min() <= 0)
    return csr_matrix((values, (data["users"], data["items"])))


def sampled_users(matrix):
    return np.random.default_rng(0).choice(matrix.shape[0], 300).tolist()


def mean_call(call, arguments):
    return timed(lambda: [call(*each) for each in arguments])[0] / len(arguments)


def neighbour_totals(table):
    """Each item's similarities, added up, without its own: a check that does not depend on how ties are broken."""
    return np.asarray(table.sum(axis=1)).ravel() - table.diagonal()


def frostlane_prediction(work, data):
    from frostlane import cf

    (users, items, values), test = split(data)
    model = {
        "item-knn": cf.ItemKNN("pearson", K, center="mean"),
        "user-knn": cf.UserKNN("pearson", K, center="mean"),
        "item-knn-cosine": cf.ItemKNN("adjusted-cosine", K, center="mean"),
        "user-knn-cosine": cf.UserKNN("adjusted-cosine", K, center="mean"),
        "slope-one": cf.SlopeOne(),
    }[work]
    ratings = _ratings(users, items, values)
    seconds, predictions = timed(lambda: model.fit(ratings).predict(test[0], test[1]))
    return {"total": seconds}, {"predictions": predictions}


def _ratings(users, items, values, **options):
    import polars as pl

    from frostlane.cf import Ratings

    return Ratings(pl.DataFrame({"user": users, "item": items, "rating": values}), **options)


def surprise_prediction(work, data):
    import pandas as pd
    import surprise

    train, test = split(data)
    reader = surprise.Reader(rating_scale=(train[2].min(), train[2].max()))
    trainset = surprise.Dataset.load_from_df(pd.DataFrame(dict(enumerate(train))), reader).build_full_trainset()
    pairs = list(zip(*(column.tolist() for column in test), strict=True))
    options = {"name": "pearson", "user_based": work == "user-knn"}
    model = surprise.SlopeOne() if work == "slope-one" else surprise.KNNWithMeans(K, sim_options=options, verbose=False)
    seconds, answers = timed(lambda: model.fit(trainset).test(pairs))
    return {"total": seconds}, {"predictions": np.array([answer.est for answer in answers])}


def lenskit_prediction(work, data):
    import pandas as pd
    import structlog
    from lenskit import batch, knn
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.pipeline import predict_pipeline

    # It would print a line for each user who has no training ratings.
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    train, test = (pd.DataFrame(dict(zip(("user_id", "item_id", "rating"), part, strict=True))) for part in split(data))
    dataset, wanted = from_interactions_df(train), ItemListCollection.from_df(test, "user_id")
    pipeline = predict_pipeline((knn.ItemKNNScorer if work == "item-knn-cosine" else knn.UserKNNScorer)(max_nbrs=K))
    seconds, answers = timed(lambda: (pipeline.train(dataset), batch.predict(pipeline, wanted, n_jobs=THREADS))[1])
    scores = test.merge(answers.to_df()[["user_id", "item_id", "score"]], how="left")["score"].to_numpy()
    return {"total": seconds}, {"predictions": scores.clip(train.rating.min(), train.rating.max())}


def frostlane_lists(work, data):
    from frostlane.cf import ItemKNN, Ratings

    matrix = matrix_of(data)
    ratings, model = Ratings(matrix, kind="counts"), ItemKNN("cosine", KEEP, keep=KEEP, weighting="none")
    fitting, _ = timed(lambda: model.fit(ratings))
    listing, lists = timed(lambda: model.recommend_all(N))
    users = sampled_users(matrix)
    histories = [(ratings.history(user),) for user in users]
    model.recommend(history=histories[0][0]), model.recommend(users[0])
    seconds = {
        "neighbours": fitting,
        "total": fitting + listing,
        "user": mean_call(model.recommend, [(user,) for user in users]),
        "visitor": mean_call(lambda history: model.recommend(history=history), histories),
    }
    totals = np.bincount(lists["user"], lists["score"], matrix.shape[0])
    return seconds, {"neighbours": neighbour_totals(model.neighbours().to_scipy()), "lists": totals}


def implicit_lists(work, data):
    from implicit.nearest_neighbours import CosineRecommender
    from scipy.sparse import csr_matrix

    # The peers count an item as its own nearest neighbour, so they are asked for one more.
    matrix, model = matrix_of(data), CosineRecommender(KEEP + 1, num_threads=THREADS)
    fitting, _ = timed(lambda: model.fit(matrix, show_progress=False))
    listing, (_, scores) = timed(lambda: model.recommend(np.arange(matrix.shape[0]), matrix, N))
    users, width = sampled_users(matrix), matrix.shape[1]
    histories = [(dict(zip(matrix[user].indices.tolist(), matrix[user].data.tolist(), strict=True)),) for user in users]

    def for_visitor(history):
        row = csr_matrix((list(history.values()), list(history), [0, len(history)]), shape=(1, width))
        return model.recommend(0, row, N)

    seconds = {
        "neighbours": fitting,
        "total": fitting + listing,
        "user": mean_call(lambda user: model.recommend(user, matrix[user], N), [(user,) for user in users]),
        "visitor": mean_call(for_visitor, histories),
    }
    return seconds, {"neighbours": neighbour_totals(model.similarity), "lists": scores.clip(0).sum(axis=1)}


def similaripy_lists(work, data):
    import similaripy

    matrix = matrix_of(data).astype(np.float32)
    options = {"verbose": False, "format_output": "csr", "num_threads": THREADS}
    fitting, table = timed(lambda: similaripy.cosine(matrix.T, k=KEEP + 1, **options))
    listing, lists = timed(lambda: similaripy.dot_product(matrix, table, k=N, filter_cols=matrix, **options))
    answers = {"neighbours": neighbour_totals(table), "lists": np.asarray(lists.sum(axis=1)).ravel()}
    return {"neighbours": fitting, "total": fitting + listing}, answers


def sparse_dot_topn_lists(work, data):
    from sparse_dot_topn import sp_matmul_topn

    matrix = matrix_of(data).astype(np.float32)

    def fit():
        unit = matrix.copy()
        unit.data /= np.sqrt(np.bincount(matrix.indices, matrix.data**2))[matrix.indices]
        return sp_matmul_topn(unit.T.tocsr(), unit, top_n=KEEP + 1, n_threads=THREADS)

    fitting, table = timed(fit)
    return {"neighbours": fitting}, {"neighbours": neighbour_totals(table)}


def frostlane_everyone(work, data):
    from frostlane import cf

    model = {"item-knn-lists": cf.ItemKNN, "user-knn-lists": cf.UserKNN, "slope-one-lists": cf.SlopeOne}[work]()
    ratings = _ratings(data["users"], data["items"], data["values"])
    return {"total": timed(lambda: model.fit(ratings).recommend_all(N))[0]}, {}


def frostlane_operations(work, data):
    from frostlane.cf import ItemKNN, load

    seconds, model = {}, ItemKNN(keep=KEEP)
    seconds["Ratings"], ratings = timed(lambda: _ratings(data["users"], data["items"], data["values"]))
    seconds["fit"] = timed(lambda: model.fit(ratings))[0]
    some = [(user, ratings.items[user]) for user in ratings.users.as_list[:20]]
    model.explain(*some[0]), model.similar(some[0][1])
    seconds["explain"] = mean_call(model.explain, some)
    seconds["similar"] = mean_call(model.similar, [(item,) for _, item in some])
    seconds["update"] = timed(lambda: model.update([(*pair, 5) for pair in some[:10]]))[0]
    with tempfile.TemporaryDirectory() as folder:
        seconds["save"] = timed(lambda: model.save(Path(folder, "model")))[0]
        seconds["load"] = timed(lambda: load(Path(folder, "model")))[0]
    return seconds, {}


def peak_megabytes():
    """From Linux's own record: `getrusage` would include the parent's peak."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), None)


def main(library, work, source, result):
    warnings.simplefilter("ignore")
    kind = work if work in ("lists", "operations") else "everyone" if work.endswith("-lists") else "prediction"
    run = globals()[f"{library}_{kind}"]
    data = dict(np.load(source))
    first_call = None
    if library == "frostlane":
        # Loads or compiles the kernels, which is timed apart.
        small = {name: column[data["users"] < 300] for name, column in data.items()}
        first_call = timed(lambda: run(work, small))[0]
    took, (seconds, answers) = timed(lambda: run(work, data))
    peak = peak_megabytes()
    runs = [seconds, *(run(work, data)[0] for _ in range(runs_for(took) - 1))]
    # Lists can take milliseconds, and all of a few runs may fall within one slow moment of the machine.
    until = time.perf_counter() + LIST_SECONDS * (work == "lists")
    while time.perf_counter() < until:
        runs.append(run(work, data)[0])
    medians = {part: statistics.median(seconds[part] for seconds in runs) for part in runs[0]}
    np.savez(f"{result}.npz", **answers)
    record = {"seconds": medians, "runs": len(runs), "megabytes": peak, "first_call": first_call}
    Path(f"{result}.json").write_text(json.dumps(record))


if __name__ == "__main__":
    main(*sys.argv[1:])
