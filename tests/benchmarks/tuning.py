"""How good a candidate topic_scorer picks when the labels are hidden."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import GloVeEmbedder, RandomIndexingEmbedder, SVDEmbedder, topic_scorer

from .common import SETS, plain_chain, topic_recipe


def chains():
    return [
        topic_recipe(),
        topic_recipe(GloVeEmbedder(4)),
        plain_chain(GloVeEmbedder(32)),
        plain_chain(GloVeEmbedder(32, negative=0, subsample=None), window=2),
        topic_recipe(RandomIndexingEmbedder()),
        plain_chain(RandomIndexingEmbedder(weighting="count", normalize=False)),
        topic_recipe(SVDEmbedder(context="document")),
    ]


def candidates(training, n_classes):
    for chain in chains():
        features = chain.fit_transform(training)
        for count in sorted({2, max(2, n_classes // 2), n_classes, 2 * n_classes, 5 * n_classes}):
            yield make_pipeline(chain, KMeans(count, random_state=0).fit(features))


def without_labels(data):
    columns = []
    for name in SETS:
        texts, labels = data.labelled(name)
        training, held_out, _, truth = train_test_split(
            texts, labels, test_size=1 / 3, random_state=1
        )
        results = []
        for model in candidates(training, len(set(labels))):
            quality = normalized_mutual_info_score(truth, model.predict(held_out))
            results.append((quality, topic_scorer(model, held_out), model.score(held_out)))
        results = np.array(results)
        best, *chosen = results[results.argmax(axis=0), 0]
        columns.append([best, *(quality / best for quality in chosen)])
    names = [
        "the best candidate's NMI",
        "share reached by `topic_scorer`",
        "share reached by inertia",
    ]
    rows = [
        [name, *row, np.mean(row)] for name, row in zip(names, np.transpose(columns), strict=True)
    ]
    return {"tuning": [["", *SETS, "mean"], *rows]}
