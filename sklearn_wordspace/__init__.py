"""Word and document vectors learned from your own text, as scikit-learn estimators.

Names are imported on first use. A program then pays only for what it needs, and the command line
is ready for Ctrl-C before scikit-learn and Numba load.
"""

lazy from .display.loss_curve import LossCurveDisplay
lazy from .display.maps import ClusterMapDisplay, WordMapDisplay
lazy from .documents.embedded_corpus import EmbeddedCorpus
lazy from .documents.vectorizer import DocumentVectorizer
lazy from .embedders.base import BaseEmbedder
lazy from .embedders.glove.embedder import GloVeEmbedder
lazy from .embedders.pretrained import PretrainedEmbedder
lazy from .embedders.random_indexing.embedder import RandomIndexingEmbedder
lazy from .embedders.svd import SVDEmbedder
lazy from .text.corpus import Corpus
lazy from .text.counting.context_counts import ContextCounts
lazy from .text.vectorizer import CooccurrenceVectorizer
lazy from .topics.clusterer import TopicClusterer
lazy from .topics.describe import describe_clusters
lazy from .topics.description import ClusterDescription
lazy from .topics.model.assignment import Assignment
lazy from .topics.model.model import TopicModel
lazy from .topics.novelty import novelty_scores
lazy from .topics.pipeline import topic_pipeline
lazy from .topics.scoring import topic_scorer
lazy from .vectors.formats.stanford import (
    read_stanford_cooccurrence,
    read_stanford_vectors,
    write_stanford_cooccurrence,
)
lazy from .vectors.word_vectors import WordVectors

__version__ = "0.2.0"

__all__ = [
    "Assignment",
    "BaseEmbedder",
    "ClusterDescription",
    "ClusterMapDisplay",
    "ContextCounts",
    "CooccurrenceVectorizer",
    "Corpus",
    "DocumentVectorizer",
    "EmbeddedCorpus",
    "GloVeEmbedder",
    "LossCurveDisplay",
    "PretrainedEmbedder",
    "RandomIndexingEmbedder",
    "SVDEmbedder",
    "TopicClusterer",
    "TopicModel",
    "WordMapDisplay",
    "WordVectors",
    "describe_clusters",
    "novelty_scores",
    "read_stanford_cooccurrence",
    "read_stanford_vectors",
    "topic_pipeline",
    "topic_scorer",
    "write_stanford_cooccurrence",
]
