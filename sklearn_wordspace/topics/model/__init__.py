"""`TopicModel`, with its file and its topic list."""
