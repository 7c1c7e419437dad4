"""The topic pipeline beside a pretrained transformer, from the extra "benchmark-transformer"."""

from importlib.util import find_spec

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.neighbors import NearestCentroid

from sklearn_wordspace import TopicClusterer, topic_pipeline

from .common import timed

SHORT_SETS = ["agnews", "snippets", "stackov.", "banking", "clinc"]
N_SEEDS = 3


def bertopic_method(embeddings):
    """BERTopic's default steps, with its noise then given to the nearest topic."""
    from umap import UMAP

    reduced = UMAP(15, n_components=5, min_dist=0, metric="cosine").fit_transform(embeddings)
    labels = HDBSCAN(10, copy=True).fit_predict(reduced)
    centres = NearestCentroid().fit(embeddings[labels >= 0], labels[labels >= 0]).centroids_
    nearest = (embeddings @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1)
    return np.where(labels >= 0, labels, nearest)


def measure(encoder, texts, labels):
    def mean_nmi(kind, X, n_clusters):
        runs = (kind(n_clusters, random_state=seed).fit_predict(X) for seed in range(N_SEEDS))
        return np.mean([nmi(labels, run) for run in runs])

    k, model = len(set(labels)), topic_pipeline(random_state=0)
    our_seconds = timed(model.fit, texts)[1]
    ours = model[:-1].transform(texts)
    theirs, encoding = timed(encoder.encode, texts, normalize_embeddings=True)
    topics, clustering = timed(bertopic_method, theirs)
    return {
        "ours": mean_nmi(TopicClusterer, ours, k),
        "MiniLM, KMeans": mean_nmi(KMeans, theirs, k),
        "MiniLM, `TopicClusterer`": mean_nmi(TopicClusterer, theirs, k),
        "number chosen: ours": mean_nmi(TopicClusterer, ours, "auto"),
        "number chosen: MiniLM, `TopicClusterer`": mean_nmi(TopicClusterer, theirs, "auto"),
        "number chosen: BERTopic's method": nmi(labels, topics),
        "seconds: ours": our_seconds,
        "seconds: BERTopic's method": encoding + clustering,
    }


def against_minilm(data):
    if not (find_spec("sentence_transformers") and find_spec("umap")):
        return {}
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    texts = data.labelled("agnews")[0]
    topic_pipeline().fit(texts)  # Both sides compile first.
    bertopic_method(encoder.encode([text[:40] for text in texts[:4200]]))
    columns = [measure(encoder, *data.labelled(name)) for name in SHORT_SETS]
    rows = []
    for name in columns[0]:
        figures = [column[name] for column in columns]
        figures.append(np.mean(figures))
        rows.append([name, *(f"{x:.1f}" if name.startswith("seconds") else x for x in figures)])
    return {"transformer": [["", *SHORT_SETS, "mean"], *rows]}
