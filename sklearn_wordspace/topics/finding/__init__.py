"""From rows of document vectors to the centres of topics and subtopics."""
