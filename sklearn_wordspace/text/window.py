"""Which tokens count as a token's context, and with what weight."""

from typing import Any, NamedTuple

import numpy as np

from .._core.checks import check_integer, check_option, refuse

DEFAULT_WINDOW = 10
#: With window="document", embedders pair each token with this many random others, twice over.
SAMPLED_WINDOW = 10
#: Each position of a permuted window is counted on its own.
MAX_PERMUTED_WINDOW = 50


class Window(NamedTuple):
    """The window settings of a corpus."""

    size: int | str
    weighting: str | tuple[float, ...] = "uniform"
    direction: str = "both"
    #: Which sides or positions are counted apart: None, "direction" or "permutation".
    order: str | None = None

    def ordered(self, order: str | None) -> Window:
        """Return this window with `order`, if it can have one."""
        check_option("order", order, ["direction", "permutation", None])
        if order and self.size == "document":
            raise ValueError(f"order={order!r} needs a numeric window, not 'document'.")
        if order == "permutation" and int(self.size) > MAX_PERMUTED_WINDOW:
            limit = f"at most {MAX_PERMUTED_WINDOW}"
            raise refuse("With order='permutation', window", self.size, limit)
        return self._replace(order=order)

    @property
    def slots(self) -> list[int]:
        """The signed distance, or the side, of each set of columns; [0] if all are together."""
        if self.order is None:
            return [0]
        reach = int(self.size) if self.order == "permutation" else 1
        return [slot for slot in range(-reach, reach + 1) if slot]

    def weights(self, longest_document: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each slot, the weight of each distance to the left and to the right."""
        distances = np.arange(1, min(int(self.size) + 1, longest_document))
        if self.weighting == "uniform":
            weights = np.ones(len(distances))
        elif self.weighting == "harmonic":
            weights = 1 / distances
        else:
            weights = np.array(self.weighting[: len(distances)], np.float64)
        sides = []
        for slot in self.slots:
            own = weights * (distances == abs(slot)) if self.order == "permutation" else weights
            left, right = (
                self.direction != "right" and slot <= 0,
                self.direction != "left" and slot >= 0,
            )
            sides.append((own if left else own[:0], own if right else own[:0]))
        return sides


def make_window(size: Any, weighting: Any, direction: Any) -> Window:
    """Check the three window parameters together."""
    check_integer("window", size, 1, others=["document"])
    check_option("direction", direction, ["both", "left", "right"])
    if not (isinstance(weighting, str) and weighting in ("uniform", "harmonic")):
        weights = np.asarray(weighting)
        numeric = weights.ndim == 1 and weights.dtype.kind in "iuf"
        if not (numeric and np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            allowed = "one finite weight per distance, none negative and not all 0,"
            raise refuse("window_weighting", weighting, allowed, ["uniform", "harmonic"])
        weighting = tuple(weights.astype(float).tolist())
    if size == "document" and (weighting, direction) != ("uniform", "both"):
        raise ValueError(
            "window='document' goes only with window_weighting='uniform' and direction='both'; "
            f"got {weighting!r} and {direction!r}. Use those, or a numeric window."
        )
    if isinstance(weighting, tuple) and len(weighting) != size:
        raise ValueError(
            f"window_weighting has {len(weighting)} weights, but window={size}. Give one weight "
            "per distance."
        )
    return Window(size, weighting, direction)
