"""The recipe for topics."""

from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline

from ..documents.vectorizer import DocumentVectorizer
from ..embedders.glove import GloVeEmbedder
from ..text.vectorizer import CooccurrenceVectorizer
from .clusterer import TopicClusterer


def topic_pipeline(
    n_clusters: int | str = "auto",
    *,
    random_state: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Pipeline:
    """Return a Pipeline from documents to topics, with the settings that suit topics best.

    Its steps are named as by ``make_pipeline``: ``cooccurrencevectorizer``, ``gloveembedder``,
    ``documentvectorizer`` and ``topicclusterer``. ``model[:-1]`` gives the document vectors, for
    KMeans or a classifier.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of topics.
    random_state : int, RandomState or None, default=None
        One value gives the same topics for any `n_jobs`.
    n_jobs : int, default=None
        Threads; None is every core that the process may use.
    verbose : bool, default=False
        Show progress bars.

    Examples
    --------
    >>> texts = ["cats chase mice", "mice fear cats", "cats eat mice", "money in banks",
    ...          "banks lend money", ""]
    >>> topic_pipeline(random_state=0).fit_predict(texts)
    array([ 0,  0,  0,  1,  1, -1])
    """
    return make_pipeline(
        CooccurrenceVectorizer(window="document", n_jobs=n_jobs, verbose=verbose),
        GloVeEmbedder(
            x_max=3, subwords=True, random_state=random_state, n_jobs=n_jobs, verbose=verbose
        ),
        DocumentVectorizer(weighting="tfidf", normalize=True),
        TopicClusterer(n_clusters, random_state=random_state, n_jobs=n_jobs),
    )
