"""From word vectors to document vectors."""
