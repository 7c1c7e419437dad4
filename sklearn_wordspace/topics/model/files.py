"""Model files, in the skops format, which holds data and runs no code."""

import inspect
from importlib import import_module
from typing import Any

lazy import skops.io

from ..._core.files import FilePath, open_archive, reading, refusing_damage, writing
from ..._core.readable import listing

KIND = "a model from TopicModel.save or wordspace cluster --save"


def write_model(model: Any, path: FilePath) -> None:
    """Write a model, unless `read_model` would refuse it."""
    data = skops.io.dumps(model)
    if foreign := _foreign(skops.io.get_untrusted_types(data=data)):
        raise ValueError(
            f"The model holds {foreign}, which could run code, so it would not be loaded again. "
            "Save such a model with joblib."
        )
    with writing(path) as file:
        file.write(data)


def read_model(path: FilePath) -> Any:
    """Read this package's and scikit-learn's estimators, and refuse anything else."""
    with reading(path) as contents:
        if not contents.head().startswith(b"PK"):
            raise ValueError(
                f"It is not {KIND}. The model comes before the input, and a pickle or joblib "
                "file is not opened, since it could run code."
            )
        open_archive(data := contents.read(), KIND)
        with refusing_damage(KIND):
            types = skops.io.get_untrusted_types(data=data)
        if foreign := _foreign(types):
            raise ValueError(f"It holds {foreign}, which could run code and is no part of {KIND}.")
        with refusing_damage(KIND):
            return skops.io.loads(data, trusted=types)


def _foreign(types: list[str]) -> str:
    """List those of `types` that are not this package's public classes."""
    package = import_module("sklearn_wordspace")
    classes = filter(inspect.isclass, (getattr(package, name) for name in package.__all__))
    return listing(sorted(set(types) - {f"{kind.__module__}.{kind.__name__}" for kind in classes}))
