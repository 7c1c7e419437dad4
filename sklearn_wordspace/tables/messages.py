"""What reading a table has to say. The command line prints these notes."""

import logging

#: A note on a choice that was made for the user, such as which column holds the text.
tell = logging.getLogger(__package__).info
