"""Judging, describing and drawing clusters."""
