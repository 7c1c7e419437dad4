"""The commands that give documents their topics."""

import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from .._core.files import all_or_none, writing
from ..topics.clusterer import NO_TOPIC
from ..topics.describe import summarize
from ..topics.description import ClusterDescription
from ..topics.fitted_pipeline import Clustered, fit_clusters, flat_steps, read_clusters
from ..topics.novelty import score_novelty
from .known_labels import number_labels
from .messages import tell
from .models import load_model, save_model
from .options import source_of, topic_model
from .output import cell, check_outputs
from .sources import Source
from .tables.columns import new_names
from .tables.dates import Reading, read_dates


def cluster(args: Namespace) -> None:
    """Find the topics of the input, and write all that was asked for."""
    source = source_of(args)
    check_outputs([args.output, args.report, args.save], source.holds)
    documents, dates = _read(source, args)
    known, names = None, None
    if "known" in source.cells:
        known, names = number_labels(source.cells["known"], documents)
        n_known = len(set(known.tolist()) - {NO_TOPIC})
        if args.clusters != "auto" and args.clusters < n_known:
            raise ValueError(
                f"-k {args.clusters} is fewer than the {n_known:,} topics that --known-column "
                "names. Raise it, or leave it out."
            )
    model = topic_model(args.clusters, args)
    clustered = fit_clusters(model, documents, known)
    if known is not None and args.clusters == "auto":
        tell(
            f"Rows without a label joined the {n_known:,} known topic(s) and opened "
            f"{len(set(model[-1].topics_) - set(known.tolist())):,} more; -k sets the total."
        )
    if source.table is None and not (args.output or args.report or args.save):
        _write_labels(source, clustered.labels, None)
        return
    description = _describe(source, clustered, model[-1], dates, names)
    names = _names(description) | (names or {})
    with all_or_none():
        if args.save is not None:
            save_model(model, names, source.text_columns, args.save)
        _write_results(source, clustered.labels, names, {}, description, args)
    if args.output is not None:
        print(description)


def predict(args: Namespace) -> None:
    """Give the input a saved model's topics."""
    source, saved = source_of(args), Path(args.model).expanduser()
    check_outputs(
        [args.output, args.report],
        lambda path: source.holds(path) or (path.exists() and path.samefile(saved)),
    )
    model = load_model(args.model)
    learned_from = getattr(model, "text_column_", None) or []
    source.text_columns = [learned_from] if isinstance(learned_from, str) else learned_from
    documents, dates = _read(source, args)
    clustered, clusterer = read_clusters(model, documents), flat_steps(model)[-1]
    # KMeans gives a topic to anything.
    labels = np.where(clustered.embedded.has_vector, clustered.labels, NO_TOPIC)
    names, description = getattr(model, "topic_names_", {}), None
    if args.output or args.report or (source.table is not None and not names):
        description = _describe(source, clustered, clusterer, dates, names)
        if not names:
            tell("The model has no topic_names_, so the names come from this input.")
            names = _names(description)
    novelty = score_novelty(clustered.embedded, clustered.features, clusterer)
    with all_or_none():
        more = {"novelty": novelty.astype(float).round(3).tolist()}
        _write_results(source, labels, names, more, description, args)
    if args.output is not None:
        print(description)


def _read(source: Source, args: Namespace) -> tuple[list[str], np.ndarray | None]:
    documents = list(source)
    source.check_output(args.output)
    if source.table is None or "date" not in source.cells:
        return documents, None
    reading = Reading(args.date_order, args.date_format, source.table.first_day)
    return documents, read_dates(source.cells["date"], source.numbers, source.table.unit, reading)


def _describe(
    source: Source, clustered: Clustered, clusterer: Any, dates: Any, names: dict[int, str] | None
) -> ClusterDescription:
    return summarize(clustered, 10, 3, source.keys(), clusterer, dates, given_names=names)


def _names(description: ClusterDescription) -> dict[int, str]:
    return {cluster.label: cluster.name for cluster in description.clusters}


def _write_results(
    source: Source,
    labels: np.ndarray,
    names: dict[int, str],
    more: dict[str, list[Any]],
    description: ClusterDescription | None,
    args: Namespace,
) -> None:
    if description and args.report is not None:
        description.write_html(args.report, f"Topics in {source.title}")
    if source.table is None:
        _write_labels(source, labels, args.output)
    else:
        topics = labels.tolist()
        added = {"topic": topics, "topic_name": [names.get(topic, "") for topic in topics]} | more
        added = dict(zip(new_names(source.table, added), added.values(), strict=True))
        with writing(args.output) if args.output else nullcontext(sys.stdout.buffer) as file:
            source.table.write(file, added)


def _write_labels(source: Source, labels: np.ndarray, path: str | None) -> None:
    rows = list(map(str, labels.tolist()))
    if source.files is not None:
        rows = [f"{row}\t{cell(name)}" for row, name in zip(rows, source.files, strict=True)]
    if path is None:
        print("\n".join(rows))
        return
    with writing(path) as file:
        file.write(("\n".join(rows) + "\n").encode())
