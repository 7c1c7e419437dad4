"""From documents to tokens, a vocabulary and co-occurrence counts."""
