"""``wordspace demo``: the topic recipe beside TF-IDF, on text that is already installed."""

from argparse import Namespace

import numpy as np
import scipy
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from .. import TopicClusterer
from ..datasets import load_docstrings
from ..tables import cell, check_outputs
from .options import topic_model

N_SEEDS = 5


def demo(args: Namespace) -> None:
    """Cluster SciPy's docstrings, and print the clusters and how well they match subpackages."""
    check_outputs([args.report], lambda path: False)
    docstrings = load_docstrings()
    texts, truth, n_clusters = docstrings.data, docstrings.target, len(docstrings.target_names)
    print(
        f"Clustering {len(texts):,} docstrings from {n_clusters} subpackages of SciPy "
        f"{scipy.__version__}, without their labels.\nThe first run also compiles the kernels.\n",
        flush=True,
    )
    model = topic_model(n_clusters, args)
    description = model.fit_assign(texts).describe(n_words=6)
    print("size  mostly from        top words")
    for cluster in description.clusters:
        counts = np.bincount(truth[model.labels_ == cluster.label])
        name, share = docstrings.target_names[counts.argmax()], counts.max() / cluster.size
        print(f"{cluster.size:4}  {name:11} {share:4.0%}   {', '.join(cluster.keywords)}")

    print(
        f"\nNMI with the subpackages (1 is a perfect match), over {N_SEEDS} seeds of the clusterer:"
    )
    baseline = TfidfVectorizer(max_df=0.5, min_df=3, stop_words="english", sublinear_tf=True)
    tfidf = baseline.fit_transform(texts)
    for name, features, clusterer in (
        ("wordspace", model.pipeline_[:-1].transform(texts), TopicClusterer(n_clusters)),
        ("TF-IDF", tfidf, KMeans(n_clusters, n_init=3)),
    ):
        runs = (
            clusterer.set_params(random_state=seed).fit_predict(features) for seed in range(N_SEEDS)
        )
        scores = [normalized_mutual_info_score(truth, labels) for labels in runs]
        print(f"  {name:10} mean {np.mean(scores):.3f}  ({min(scores):.3f} to {max(scores):.3f})")
    if args.report is not None:
        description.write_html(args.report, "Topics in SciPy's documentation")
        print(f"\nOpen {cell(args.report)} in a browser.")
