"""From numbered tokens to the counts of their contexts."""
