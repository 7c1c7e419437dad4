"""Word and document vectors learned from your own text, as scikit-learn estimators.

Names are imported on first use. A program then pays only for what it needs, and the command line
is ready for Ctrl-C before scikit-learn and Numba load.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .display.loss_curve import LossCurveDisplay as LossCurveDisplay
    from .display.maps import ClusterMapDisplay as ClusterMapDisplay
    from .display.maps import WordMapDisplay as WordMapDisplay
    from .documents.embedded_corpus import EmbeddedCorpus as EmbeddedCorpus
    from .documents.vectorizer import DocumentVectorizer as DocumentVectorizer
    from .embedders.base import BaseEmbedder as BaseEmbedder
    from .embedders.glove.embedder import GloVeEmbedder as GloVeEmbedder
    from .embedders.pretrained import PretrainedEmbedder as PretrainedEmbedder
    from .embedders.random_indexing.embedder import RandomIndexingEmbedder as RandomIndexingEmbedder
    from .embedders.svd import SVDEmbedder as SVDEmbedder
    from .text.corpus import Corpus as Corpus
    from .text.counting.context_counts import ContextCounts as ContextCounts
    from .text.vectorizer import CooccurrenceVectorizer as CooccurrenceVectorizer
    from .topics.clusterer import TopicClusterer as TopicClusterer
    from .topics.describe import describe_clusters as describe_clusters
    from .topics.description import ClusterDescription as ClusterDescription
    from .topics.model.assignment import Assignment as Assignment
    from .topics.model.model import TopicModel as TopicModel
    from .topics.novelty import novelty_scores as novelty_scores
    from .topics.pipeline import topic_pipeline as topic_pipeline
    from .topics.scoring import topic_scorer as topic_scorer
    from .vectors.formats.stanford import read_stanford_cooccurrence as read_stanford_cooccurrence
    from .vectors.formats.stanford import read_stanford_vectors as read_stanford_vectors
    from .vectors.formats.stanford import write_stanford_cooccurrence as write_stanford_cooccurrence
    from .vectors.word_vectors import WordVectors as WordVectors

_HOMES = {
    "Assignment": "topics.model.assignment",
    "BaseEmbedder": "embedders.base",
    "ClusterDescription": "topics.description",
    "ClusterMapDisplay": "display.maps",
    "ContextCounts": "text.counting.context_counts",
    "CooccurrenceVectorizer": "text.vectorizer",
    "Corpus": "text.corpus",
    "DocumentVectorizer": "documents.vectorizer",
    "EmbeddedCorpus": "documents.embedded_corpus",
    "GloVeEmbedder": "embedders.glove.embedder",
    "LossCurveDisplay": "display.loss_curve",
    "PretrainedEmbedder": "embedders.pretrained",
    "RandomIndexingEmbedder": "embedders.random_indexing.embedder",
    "SVDEmbedder": "embedders.svd",
    "TopicClusterer": "topics.clusterer",
    "TopicModel": "topics.model.model",
    "WordMapDisplay": "display.maps",
    "WordVectors": "vectors.word_vectors",
    "describe_clusters": "topics.describe",
    "novelty_scores": "topics.novelty",
    "read_stanford_cooccurrence": "vectors.formats.stanford",
    "read_stanford_vectors": "vectors.formats.stanford",
    "topic_pipeline": "topics.pipeline",
    "topic_scorer": "topics.scoring",
    "write_stanford_cooccurrence": "vectors.formats.stanford",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
