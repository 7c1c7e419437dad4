"""The module names in files saved by 0.1.0; a saved search names its scorer's. Not for import."""

import sys

from .display import loss_curve, maps
from .topics import description, scoring

for _module in (description, loss_curve, maps, scoring):
    sys.modules[f"{__name__}.{_module.__name__.rpartition('.')[2]}"] = _module
