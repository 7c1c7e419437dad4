"""Random Indexing (Sahlgren, 2005)."""

from .embedder import RandomIndexingEmbedder as RandomIndexingEmbedder

# The name under which saved models, and users' lists of types that skops may trust, know it.
RandomIndexingEmbedder.__module__ = __name__
