"""What the steps that pass on a carrier, rather than an array, have in common."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from .checks import check_option


class TextStep(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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
