"""Plots of topics, words and training."""
