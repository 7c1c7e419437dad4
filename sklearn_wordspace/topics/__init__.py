"""From document vectors to topics: finding, describing and scoring them."""
