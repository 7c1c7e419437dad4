"""What every Display starts with: something fitted to draw, and axes to draw it on."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from .._core.extras import import_extra
from ..topics.fitted_pipeline import flat_steps


def axes(ax: Any, size: tuple[float, float] | None = None) -> Any:
    """Return `ax`, or the axes of a new figure if it is None."""
    if ax is not None:
        return ax
    return import_extra("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]


def fitted_attribute(estimator: Any, name: str, owner: str) -> Any:
    """Return the attribute `name` of an estimator, or of the first of its steps that has it."""
    for step in flat_steps(estimator):
        if hasattr(step, name):
            return getattr(step, name)
    if hasattr(estimator, "fit"):
        check_is_fitted(estimator)
    raise TypeError(
        f"estimator must be a fitted {owner}, or a pipeline that holds one; this "
        f"{type(estimator).__name__} has no {name}."
    )
