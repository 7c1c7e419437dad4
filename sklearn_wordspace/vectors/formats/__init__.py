"""The file formats of vectors, counts and evaluation questions."""
