"""Word and document vectors learned from your own text, as scikit-learn estimators."""
