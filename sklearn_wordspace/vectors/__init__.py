"""Word vectors: queries, evaluation and files."""
