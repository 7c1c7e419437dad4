"""From parsed options to the sources and the estimators that they ask for."""

from argparse import Namespace
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .. import GloVeEmbedder, RandomIndexingEmbedder, SVDEmbedder, TopicModel, topic_pipeline
from ..tables import Source
from .messages import on_terminal

EMBEDDERS = {"glove": GloVeEmbedder, "random-indexing": RandomIndexingEmbedder, "svd": SVDEmbedder}


def source_of(args: Namespace, keep: bool = True) -> Source:
    """Return the input of a command."""
    named = {
        role: getattr(args, f"{role}_column", None) for role in ("text", "date", "group", "known")
    }
    columns = {role: names for role, names in named.items() if names is not None}
    for role in set(columns) - {"text"}:
        if len(columns[role]) > 1:
            raise ValueError(f"--{role}-column is given more than once. Name one column.")
    return Source(args.input, args.encoding, args.input_format, columns, args.sheet, keep)


def with_options(model: Pipeline, args: Namespace) -> Pipeline:
    """Set a pipeline's vectorizer and embedder; an option that was not given keeps its setting."""

    def given(*names: str) -> dict[str, Any]:
        chosen = {name: getattr(args, name, None) for name in (*names, "n_jobs")}
        settings = {name: value for name, value in chosen.items() if value is not None}
        return settings | {"verbose": on_terminal()}

    if args.embedder and not isinstance(model[1], kind := EMBEDDERS[args.embedder]):
        model.steps[1] = (kind.__name__.lower(), kind(subwords=model[1].subwords))
    model[0].set_params(**given("window", "min_count", "phrases", "boilerplate", "markup"))
    model[1].set_params(**given("n_components", "subwords", "random_state"))
    if getattr(args, "segmented", False):
        model[0].set_params(token_pattern=r"\S+")
    return model


def topic_model(
    n_clusters: int | str, args: Namespace, earlier: TopicModel | None = None
) -> TopicModel:
    """Return a new model, or an `earlier` one, with the options that were given."""
    model = earlier or TopicModel()
    pipeline = with_options(clone(earlier.pipeline_) if earlier else topic_pipeline(), args)
    pipeline[-1].set_params(n_clusters=n_clusters)
    settings = {"random_state": args.random_state, "n_jobs": getattr(args, "n_jobs", None)}
    return model.set_params(n_clusters=n_clusters, pipeline=pipeline, **settings)
