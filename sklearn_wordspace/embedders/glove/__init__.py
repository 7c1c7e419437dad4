"""GloVe (Pennington, Socher and Manning, 2014)."""

from .embedder import GloVeEmbedder as GloVeEmbedder

# The name under which saved models, and users' lists of types that skops may trust, know it.
GloVeEmbedder.__module__ = __name__
