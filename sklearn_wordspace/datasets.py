"""Real labelled text that needs no download."""

import inspect
import re
import warnings
from importlib import import_module

import numpy as np
from sklearn.utils import Bunch

_SUBPACKAGES = (
    "fft",
    "integrate",
    "interpolate",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "sparse",
    "special",
    "stats",
)
_MIN_WORDS = 20
_SECTION_START = re.compile(r"^(?=\S.*\n-{3,}$)", re.MULTILINE)
_NOT_PROSE = ("examples", "see also", "references")
#: SciPy prints a Python set into some docstrings, in an order that changes with the process.
_SET_ITEMS = re.compile(r"(?<=\{)'\w+'(?:, '\w+')+(?=\})")
_GIVEAWAY = re.compile(
    rf">>>.*|https?://\S+|\bscipy\b[\w.]*|\b(?:{'|'.join(_SUBPACKAGES)})[._]\w[\w.]*", re.IGNORECASE
)


def load_docstrings() -> Bunch:
    """Load the docstrings of SciPy's public functions and classes, labelled by subpackage.

    They come from the installed SciPy, so they change a little with its version. Examples,
    references, "See Also" sections, links and names such as ``scipy.signal.butter`` or
    ``linalg_batch`` are taken out, because they spell out the label.

    Returns
    -------
    Bunch
        ``data`` is a list of about a thousand strings, ``target`` an array with each one's place
        in ``target_names``, the list of ten subpackages.

    Examples
    --------
    >>> docstrings = load_docstrings()
    >>> docstrings.target_names[docstrings.target[0]]
    'fft'
    """
    targets: dict[str, int] = {}
    for target, name in enumerate(_SUBPACKAGES):
        for text in map(_prose, _docstrings(f"scipy.{name}")):
            if len(text.split()) >= _MIN_WORDS:
                targets.setdefault(text, target)
    if len(set(targets.values())) < len(_SUBPACKAGES):
        raise RuntimeError("SciPy has no docstrings here. Run without -OO or PYTHONOPTIMIZE=2.")
    return Bunch(
        data=list(targets),
        target=np.array(list(targets.values())),
        target_names=list(_SUBPACKAGES),
    )


def _docstrings(subpackage: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # Deprecated names warn when they are fetched.
        module = import_module(subpackage)
        members = [getattr(module, name) for name in sorted(module.__all__)]
    # Other callables are the distributions of scipy.stats, which all repeat one template.
    return [
        inspect.cleandoc(member.__doc__ or "")
        for member in members
        if inspect.isroutine(member) or isinstance(member, type | np.ufunc)
    ]


def _prose(docstring: str) -> str:
    sections = _SECTION_START.split(docstring)
    kept = "".join(section for section in sections if not section.lower().startswith(_NOT_PROSE))
    kept = _SET_ITEMS.sub(lambda items: ", ".join(sorted(items[0].split(", "))), kept)
    return " ".join(_GIVEAWAY.sub(" ", kept).split())
