"""Saved state that outlives a release, for pickle, joblib and skops alike."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar

from .. import __version__

#: Raised by each release that saves something which the one before would misread or ignore.
#: Release 0.1.0 wrote no number, and counts as 1.
STATE_VERSION = 3


class SavedState:
    """Stamps an object's state when it is saved, and brings an older one up to date on loading.

    A class that gains a parameter lists it in `_former_values`, unless its default is what the
    class did before. Any other change to its attributes goes into `_upgrade`.
    """

    #: For parameters that older files lack, the values that give the behaviour of their time.
    _former_values: ClassVar[Mapping[str, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self._state() | {"_state_version": STATE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_state_version", 1)
        if version > STATE_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved by a newer release, with state version "
                f"{version}; release {__version__} reads up to version {STATE_VERSION}. Upgrade "
                "sklearn-wordspace."
            )
        if hasattr(self, "get_params"):
            for name, parameter in inspect.signature(type(self)).parameters.items():
                if parameter.default is not parameter.empty:
                    state.setdefault(name, self._former_values.get(name, parameter.default))
        if version < STATE_VERSION:
            self._upgrade(state, version)
        self._restore(state)

    def _state(self) -> dict[str, Any]:
        """Return what is saved: plain data and public classes, so that skops can be trusted."""
        return dict(vars(self))

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        """Change `state`, which has an earlier `version`, into what `_state` gives today."""

    def _restore(self, state: dict[str, Any]) -> None:
        """Undo `_state`."""
        vars(self).update(state)
