"""Learning from a whole corpus what is no part of its subjects."""
