"""The ``wordspace`` command."""
