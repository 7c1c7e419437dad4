"""Model files: a fitted pipeline in the skops format, which holds data and runs no code."""

import inspect
from importlib import import_module
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._core.files import open_archive, reading, refusing_damage, writing
from ..topics.fitted_pipeline import flat_steps
from .messages import listing

_KIND = "a model from wordspace cluster --save"


def save_model(model: Pipeline, names: dict[int, str], columns: Any, path: str) -> None:
    """Write a pipeline, with the `names` of its topics and the `columns` that it learned from."""
    import skops.io  # Slow to import, and needed only here.

    model.topic_names_, model.text_column_ = (
        names,
        columns[0] if len(columns) == 1 else list(columns) or None,
    )
    _quiet(model)
    with writing(path) as file:
        file.write(skops.io.dumps(model))


def load_model(path: str) -> Pipeline:
    """Read a pipeline of this package's and scikit-learn's estimators, and refuse anything else."""
    import skops.io

    with reading(path) as contents:
        if not contents.head().startswith(b"PK"):
            raise ValueError(
                f"It is not {_KIND}. The model comes before the input, and a pickle or joblib "
                "file is not opened, since it could run code."
            )
        open_archive(data := contents.read(), _KIND)
        with refusing_damage(_KIND):
            types = skops.io.get_untrusted_types(data=data)
        if foreign := sorted(set(types) - _own_types()):
            raise ValueError(
                f"It holds {listing(foreign)}, which could run code and is no part of {_KIND}."
            )
        with refusing_damage(_KIND):
            model = skops.io.loads(data, trusted=types)
            steps = flat_steps(model) if isinstance(model, Pipeline) else []
            for step in steps:
                check_is_fitted(step)
        reads_text = any(hasattr(step, "vectors_") for step in steps)
        if not (reads_text and hasattr(steps[-1], "cluster_centers_")):
            raise ValueError(f"It is not {_KIND}, nor another pipeline from text to clusters.")
    return _quiet(model)


def _own_types() -> set[str]:
    package = import_module("sklearn_wordspace")
    classes = filter(inspect.isclass, (getattr(package, name) for name in package.__all__))
    return {f"{kind.__module__}.{kind.__name__}" for kind in classes}


def _quiet(model: Pipeline) -> Any:
    """Turn progress bars off: whether there was a terminal is no part of a model."""
    return model.set_params(**{key: False for key in model.get_params() if key.endswith("verbose")})
