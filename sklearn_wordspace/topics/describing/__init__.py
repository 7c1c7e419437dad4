"""Saying what topics are about, and how they change."""
