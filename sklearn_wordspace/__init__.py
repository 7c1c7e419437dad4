"""Word and document vectors learned from your own text, as scikit-learn estimators.

Names are imported on first use. A program then pays only for what it needs, and the command line
is ready for Ctrl-C before scikit-learn and Numba load.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .clusters.describe import describe_clusters as describe_clusters
    from .clusters.description import ClusterDescription as ClusterDescription
    from .clusters.loss_curve import LossCurveDisplay as LossCurveDisplay
    from .clusters.maps import ClusterMapDisplay as ClusterMapDisplay
    from .clusters.maps import WordMapDisplay as WordMapDisplay
    from .clusters.scoring import topic_scorer as topic_scorer
    from .documents.embedded_corpus import EmbeddedCorpus as EmbeddedCorpus
    from .documents.vectorizer import DocumentVectorizer as DocumentVectorizer
    from .embedders.base import BaseEmbedder as BaseEmbedder
    from .embedders.glove import GloVeEmbedder as GloVeEmbedder
    from .embedders.pretrained import PretrainedEmbedder as PretrainedEmbedder
    from .embedders.random_indexing import RandomIndexingEmbedder as RandomIndexingEmbedder
    from .embedders.svd import SVDEmbedder as SVDEmbedder
    from .text.corpus import Corpus as Corpus
    from .text.vectorizer import CooccurrenceVectorizer as CooccurrenceVectorizer
    from .vectors.stanford import read_stanford_cooccurrence as read_stanford_cooccurrence
    from .vectors.stanford import read_stanford_vectors as read_stanford_vectors
    from .vectors.stanford import write_stanford_cooccurrence as write_stanford_cooccurrence
    from .vectors.word_vectors import WordVectors as WordVectors

_HOMES = {
    "BaseEmbedder": "embedders.base",
    "ClusterDescription": "clusters.description",
    "ClusterMapDisplay": "clusters.maps",
    "CooccurrenceVectorizer": "text.vectorizer",
    "Corpus": "text.corpus",
    "DocumentVectorizer": "documents.vectorizer",
    "EmbeddedCorpus": "documents.embedded_corpus",
    "GloVeEmbedder": "embedders.glove",
    "LossCurveDisplay": "clusters.loss_curve",
    "PretrainedEmbedder": "embedders.pretrained",
    "RandomIndexingEmbedder": "embedders.random_indexing",
    "SVDEmbedder": "embedders.svd",
    "WordMapDisplay": "clusters.maps",
    "WordVectors": "vectors.word_vectors",
    "describe_clusters": "clusters.describe",
    "read_stanford_cooccurrence": "vectors.stanford",
    "read_stanford_vectors": "vectors.stanford",
    "topic_scorer": "clusters.scoring",
    "write_stanford_cooccurrence": "vectors.stanford",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
