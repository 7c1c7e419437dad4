"""How good the tree of topics is, how steady its top level, and what it costs."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics.cluster import contingency_matrix

from sklearn_wordspace import TopicClusterer, TopicModel, topic_pipeline

from .common import duration, seconds
from .topics import FOURTEEN, five_labels, other_shapes

N_SEEDS = 10


def class_f1(labels, clusterer, features):
    """Return each class's best F1 with any node."""
    best = 0
    for level in range(clusterer.n_levels_):
        table = contingency_matrix(labels, clusterer.predict(features, level))
        best = np.maximum(best, (2 * table / (table.sum(0) + table.sum(1)[:, None])).max(axis=1))
    return best


def _table(corpora):
    rows = []
    for name, (texts, labels) in corpora.items():
        figures = []
        for seed in range(N_SEEDS):
            features = topic_pipeline(random_state=seed)[:-1].fit_transform(texts)
            tree = TopicClusterer(random_state=seed).fit(features)
            nodes = len(tree.parents_) / len(texts) ** 0.5
            f1 = class_f1(labels, tree, features).mean()
            figures.append([tree.n_clusters_, nodes, nmi(labels, tree.labels_), f1])
        counts, nodes, *scores = np.transpose(figures)
        chosen = f"{counts.min():.0f} to {counts.max():.0f}"
        rows.append([name, chosen, nodes.max(), *np.mean(scores, axis=1)])
    header = ["", "topics", "nodes / √n", "NMI", "class F1"]
    return [header, *rows, ["mean", "", *np.mean([row[2:] for row in rows], axis=0)]]


def levels(data):
    fourteen = {name: data.labelled(name) for name in FOURTEEN}
    return {"tree": _table(fourteen), "tree-unseen": _table(other_shapes(data))}


def cost(data):
    """The seconds up to the word vectors, to the tree, and to its names."""
    rows = []
    for name in ("20news", "agnews", "banking", "zh", "fra"):
        texts, _ = data.labelled(name)
        models = (
            topic_pipeline(random_state=0)[:-1],
            topic_pipeline(random_state=0),
            TopicModel(random_state=0),
        )
        rows.append([name, *(duration(seconds(model.fit, texts)) for model in models)])
    return {"tree-cost": [["", "word vectors", "`topic_pipeline`", "`TopicModel`"], *rows]}


def _rare_class(data, source, seed):
    """Return the F1 of 500 documents of a class of `source` among those of six other corpora."""
    rng, (own, classes) = np.random.default_rng(seed), data.labelled(source)
    names = ("20news", "agnews", "stackov.", "banking", "clinc", "zh")
    texts = [text for name in names for text in data.labelled(name)[0]]
    values, counts = np.unique(classes, return_counts=True)
    rows = rng.permutation(np.flatnonzero(classes == rng.choice(values[counts >= 500])))[:500]
    texts = [*(texts[row] for row in rng.permutation(len(texts))[:99_500]), *(own[r] for r in rows)]
    features = topic_pipeline(random_state=seed)[:-1].fit_transform(texts)
    is_rare = np.arange(len(texts)) >= len(texts) - len(rows)
    return class_f1(is_rare, TopicClusterer(random_state=seed).fit(features), features)[1]


def _uneven(data, name, seed):
    """Return our accuracy, and logistic regression's, on four classes of which one is 90%."""
    rng, (texts, labels) = np.random.default_rng(seed), data.labelled(name)
    values, counts = np.unique(labels, return_counts=True)
    large = rng.choice(values[counts >= min(1000, counts.max())])
    small = rng.choice(values[(values != large) & (counts >= 37)], 3, replace=False)
    parts = [rng.permutation(np.flatnonzero(labels == value)) for value in (large, *small)]
    parts = [parts[0][:1000], *(part[: len(parts[0][:1000]) // 27] for part in parts[1:])]
    truth = np.repeat(range(4), list(map(len, parts)))
    chosen = [texts[row] for part in parts for row in part]
    features, known = (
        topic_pipeline(random_state=seed)[:-1].fit_transform(chosen),
        five_labels(truth, seed),
    )
    ours = TopicClusterer(4, random_state=seed).fit_predict(features, known_labels=known)
    peer = (
        LogisticRegression(alpha=0.1).fit(features[known >= 0], known[known >= 0]).predict(features)
    )
    right = [(guess == truth)[known < 0] for guess in (ours, peer)]
    recalls = [np.mean([one[truth[known < 0] == c].mean() for c in range(4)]) for one in right]
    return [*map(np.mean, right), *recalls]


def rare_and_uneven(data):
    rare = [
        [source, *(_rare_class(data, source, seed) for seed in range(2))]
        for source in ("bbc", "r8", "snippets", "ohsumed", "sna")
    ]
    uneven = [
        [name, *np.mean([_uneven(data, name, seed) for seed in range(5)], axis=0)]
        for name in ("20news", "bbc", "agnews", "r8", "stackov.", "snippets", "zh", "sna")
    ]
    header = ["", "accuracy", "logistic regression", "mean recall", "logistic regression"]
    return {
        "rare": [["500 documents from", "first seed", "second seed"], *rare],
        "uneven": [header, *uneven, ["mean", *np.mean([row[1:] for row in uneven], axis=0)]],
    }
