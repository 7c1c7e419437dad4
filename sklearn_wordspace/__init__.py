"""Word and document vectors learned from your own text, as scikit-learn estimators."""

from .clusters.describe import describe_clusters
from .clusters.description import ClusterDescription
from .clusters.loss_curve import LossCurveDisplay
from .clusters.maps import ClusterMapDisplay, WordMapDisplay
from .documents.embedded_corpus import EmbeddedCorpus
from .documents.vectorizer import DocumentVectorizer
from .embedders.base import BaseEmbedder
from .embedders.glove import GloVeEmbedder
from .embedders.pretrained import PretrainedEmbedder
from .embedders.random_indexing import RandomIndexingEmbedder
from .embedders.svd import SVDEmbedder
from .text.corpus import Corpus
from .text.vectorizer import CooccurrenceVectorizer
from .vectors.stanford import (
    read_stanford_cooccurrence,
    read_stanford_vectors,
    write_stanford_cooccurrence,
)
from .vectors.word_vectors import WordVectors

__all__ = [
    "BaseEmbedder",
    "ClusterDescription",
    "ClusterMapDisplay",
    "CooccurrenceVectorizer",
    "Corpus",
    "DocumentVectorizer",
    "EmbeddedCorpus",
    "GloVeEmbedder",
    "LossCurveDisplay",
    "PretrainedEmbedder",
    "RandomIndexingEmbedder",
    "SVDEmbedder",
    "WordMapDisplay",
    "WordVectors",
    "describe_clusters",
    "read_stanford_cooccurrence",
    "read_stanford_vectors",
    "write_stanford_cooccurrence",
]
