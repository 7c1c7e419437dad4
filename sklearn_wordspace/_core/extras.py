"""Optional dependencies."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra of this package installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This feature needs {error.name or module}. Install sklearn-wordspace with its "
            f'"{extra}" extra: pip install ".[{extra}]" in a copy of the project.'
        ) from error
