"""From whatever holds the documents to numbered tokens."""
