"""What the estimators have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from .checks import check_option
from .state import SavedState


class Estimator(SavedState, BaseEstimator):
    """An estimator whose saved files open in every later release."""

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """Let a failed or interrupted fit leave the previous one whole."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise


class FrameOutput(TransformerMixin):
    """Lets `transform` finish what ``set_output`` does, which takes row labels only from pandas."""

    def transform(self, X: Any) -> Any:
        """Return `X`; scikit-learn wraps this, and puts it in the container that was asked for."""
        return X

    def _as_output(self, features: np.ndarray, index: Any = None) -> Any:
        output = FrameOutput.transform(self, features)
        if index is not None and hasattr(output, "iloc"):
            output.index = index
        return output


class TextStep(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer that takes documents and returns a carrier with a row for each."""

    def __init_subclass__(cls, **options: Any) -> None:
        # scikit-learn would otherwise turn wrapping back on for each subclass.
        super().__init_subclass__(auto_wrap_output_keys=None, **options)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Accept a pipeline's output setting, which takes effect in the later steps."""
        check_option("transform", transform, ["default", "pandas", "polars", None])
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags
