"""From text to labels beside LSA with KMeans, on corpora of every size."""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import topic_pipeline

from .common import RATIO_HEADER, duration, lsa, ratio_row, tfidf, timed
from .topics import FOURTEEN, other_shapes


def _in_turns(functions, texts, repeats=5):
    """Return each function's median seconds. They take turns, since the machine's speed drifts."""
    times = [[timed(function, texts)[1] for function in functions] for _ in range(repeats)]
    return np.median(times, axis=0)


def _table(corpora):
    rows, ratios = [], []
    for name, (texts, labels) in sorted(corpora.items(), key=lambda item: len(item[1][0])):
        k = len(set(labels))
        width = min(100, *tfidf().fit_transform(texts).shape)
        peer = lsa().set_params(truncatedsvd__n_components=width)
        models = (
            topic_pipeline(k, random_state=0),
            make_pipeline(peer, KMeans(k, n_init=3, random_state=0)),
            topic_pipeline(random_state=0),
        )
        ours, theirs, auto = _in_turns([model.fit_predict for model in models], texts)
        ratios.append((theirs / ours, auto / ours))
        rows.append([name, f"{len(texts):,}", duration(ours), duration(theirs), *ratios[-1]])
    rows.append(["geometric mean", "", "", "", *np.exp(np.log(ratios).mean(axis=0))])
    header = ["", "documents", "ours", "LSA, KMeans", "ratio", '`"auto"` over ours']
    return [header, *([*row[:4], *(f"{ratio:.2f}×" for ratio in row[4:])] for row in rows)]


def against_lsa(data):
    spaced = {name: data.labelled(name) for name in FOURTEEN if name != "zh"}
    others = {name: one for name, one in other_shapes(data).items() if "zh" not in name}
    topic_pipeline().fit(spaced["som"][0])
    return {"sizes": _table(spaced), "other-sizes": _table(others)}


def search(data):
    def run(model, width, count, texts):
        grid = {f"{width}__n_components": [32, 64, 100], f"{count}__n_clusters": [3, 5, 8, 12]}
        GridSearchCV(model, grid, cv=2, n_jobs=2).fit(texts)

    peer = make_pipeline(*(step for _, step in lsa().steps), KMeans())
    both = [
        partial(run, topic_pipeline(random_state=0), "gloveembedder", "topicclusterer"),
        partial(run, peer, "truncatedsvd", "kmeans"),
    ]
    times = _in_turns(both, data.labelled("bbc")[0], repeats=3)
    return {"search": [RATIO_HEADER, ratio_row("12 candidates, two folds, on bbc", "LSA", *times)]}
