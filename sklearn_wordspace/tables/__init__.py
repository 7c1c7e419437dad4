"""Documents from tables, text files and folders, and tables written back with their topics.

The ``wordspace`` command reads and writes with this, so errors name that command's options.
"""

from .._core.files import all_or_none, discard_drafts
from .._core.readable import printable
from .dates import ORDERS as DATE_ORDERS
from .formats import INPUT_FORMATS
from .output import cell, check_outputs
from .sources import Source, naming_encoding
from .word_lists import read_topics, read_words

__all__ = [
    "DATE_ORDERS",
    "INPUT_FORMATS",
    "Source",
    "all_or_none",
    "cell",
    "check_outputs",
    "discard_drafts",
    "naming_encoding",
    "printable",
    "read_topics",
    "read_words",
]
