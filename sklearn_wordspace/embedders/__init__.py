"""Estimators that turn a corpus into word vectors."""
