"""Tables: reading some of their columns, and writing them back with more."""
