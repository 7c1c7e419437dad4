"""The rules by which a model cuts documents into passages."""

from itertools import compress
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ...text.tokenizing.rules import TextRules, rules_for
from ...text.vectorizer import CooccurrenceVectorizer
from ..fitted_pipeline import flat_steps
from ..sample import checksums

#: Boilerplate is learned from about so many whole documents.
_WHOLE_DOCUMENTS = 20_000


def fitted_rules(pipeline: Pipeline, boilerplate: np.ndarray | None) -> TextRules:
    """Return how a fitted pipeline reads text, with any `boilerplate` of whole documents."""
    readers = (step for step in flat_steps(pipeline) if hasattr(step, "text_rules_"))
    rules: TextRules = getattr(next(readers, None), "text_rules_", rules_for(()))
    return rules if boilerplate is None else rules | {"boilerplate": boilerplate}


def rules_of_whole(pipeline: Pipeline, documents: list[Any]) -> TextRules:
    """Return the rules that a pipeline would learn from whole documents."""
    if not isinstance(first := flat_steps(pipeline)[0], CooccurrenceVectorizer):
        return rules_for(())
    step = 1 + len(documents) // _WHOLE_DOCUMENTS
    sample = list(compress(documents, checksums(documents) % step == 0)) or documents
    return clone(first).set_params(min_count=1, min_df=1, verbose=False).fit(sample).text_rules_
