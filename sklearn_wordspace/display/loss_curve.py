"""The plot of GloVe's loss."""

import re
from collections.abc import Sequence
from typing import Any, Self

from .._core.extras import import_extra
from .._core.readable import printable
from .canvas import axes, fitted_attribute
from .lettering import literal_style


class LossCurveDisplay:
    """The loss of each epoch of training.

    Make one with `from_estimator`. It needs the "plot" extra.

    Parameters
    ----------
    losses : sequence of float
    name : str, default=None
        The curve's name in the legend, to compare several on the same axes.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    line_ : matplotlib Line2D

    Examples
    --------
    >>> from sklearn_wordspace import GloVeEmbedder
    >>> glove = GloVeEmbedder(4, max_iter=3).fit(["cats chase mice", "dogs chase cats"])
    >>> LossCurveDisplay.from_estimator(glove).line_.get_xdata().tolist()
    [1, 2, 3]
    """

    def __init__(self, losses: Sequence[float], *, name: str | None = None) -> None:
        self.losses = losses
        self.name = name

    @classmethod
    def from_estimator(cls, estimator: Any, *, name: str | None = None, ax: Any = None) -> Self:
        """Draw the ``loss_curve_`` of a fitted GloVeEmbedder.

        Parameters
        ----------
        estimator : GloVeEmbedder, or a pipeline or search that holds one
        name : str, default=None
            The curve's name in the legend.
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.
        """
        return cls(fitted_attribute(estimator, "loss_curve_", "GloVeEmbedder"), name=name).plot(ax)

    def plot(self, ax: Any = None, **line_options: Any) -> Self:
        """Draw the curve on `ax` or a new figure; `line_options` go to ``Axes.plot``."""
        self.ax_ = ax = axes(ax)
        self.figure_ = ax.figure
        epochs = range(1, len(self.losses) + 1)
        (self.line_,) = ax.plot(epochs, self.losses, **({"marker": "."} | line_options))
        ax.set(xlabel="Epoch", ylabel="Mean loss per cell")
        ticker = import_extra("matplotlib.ticker", "plot")
        ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True, min_n_ticks=1))
        if self.name is not None:
            self.line_.set_label(printable(self.name))
            _draw_legend(ax)
        return self


def _draw_legend(ax: Any) -> None:
    # matplotlib calls an unnamed line "_child0", and hides any name with a leading underscore.
    lines = [
        line for line in ax.lines if not re.fullmatch(r"_child\d+|_nolegend_", line.get_label())
    ]
    names = [line.get_label() for line in lines]
    style = literal_style(names)
    for text, name in zip(ax.legend(lines, ["-"] * len(lines)).get_texts(), names, strict=True):
        text.set(text=name, **style)
