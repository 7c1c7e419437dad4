"""What makes word vectors good for topics, after any embedder has learned them."""
