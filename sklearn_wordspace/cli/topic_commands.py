"""The commands that give documents their topics, and correct those."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from .. import Assignment, TopicModel
from ..tables import Source, all_or_none, check_outputs, naming_encoding, read_topics, read_words
from .messages import tell
from .options import source_of, topic_model


def cluster(args: Namespace) -> None:
    """Find the topics of the input, and write all that was asked for."""
    source = source_of(args)
    check_outputs([args.output, args.report], _any_of(source, args.earlier))
    for listed in (args.stop_words, args.topics):
        check_outputs([args.output, args.report, args.save], _any_of(source, listed))
    if args.earlier is None:
        model = topic_model(args.clusters, args)
    else:
        model = TopicModel.load(args.earlier)
        model = topic_model(args.clusters, args, model.set_params(warm_start=True))
        source.text_columns = model.text_columns_
    if args.stop_words:
        model.stop_words = read_words(args.stop_words)
    if args.topics:
        model.topics = names = read_topics(args.topics)
        if args.clusters != "auto" and args.clusters < len(names):
            raise ValueError(f"-k must be at least the {len(names):,} topics of --topics.")
    model.unit, model.encoder = args.unit or model.unit, args.encoder
    documents, dates = _read(source, args)
    _tell_of_absent(model.stop_words if args.stop_words else (), documents)
    known = source.known_labels(documents)
    n_before = len(model.topics_) if args.earlier else 0
    assignment = model.fit_assign(documents, known_labels=known)
    model.text_columns_ = list(source.text_columns)
    if args.earlier:
        tell(f"{n_before:,} topic(s) stay, and {len(model.topics_) - n_before:,} are new.")
    elif args.topics and args.clusters == "auto":
        if n_more := len(model.topics_) - len(names):
            tell(
                f"Besides your {len(names):,} topic(s) there are {n_more:,} more. "
                f"For yours alone, give -k {len(names)}."
            )
    elif known is not None and args.clusters == "auto":
        n_known = len({topic for topic, label in zip(model.labels_, known, strict=True) if label})
        tell(
            f"Rows without a label joined the {n_known:,} known topic(s) and opened "
            f"{len(model.topics_) - n_known:,} more; -k sets the total."
        )
    _write_results(source, model, assignment, dates, {}, args)


def predict(args: Namespace) -> None:
    """Give the input a saved model's topics."""
    source = source_of(args)
    check_outputs([args.output, args.report], _any_of(source, args.model))
    model = TopicModel.load(args.model)
    source.text_columns = model.text_columns_
    documents, dates = _read(source, args)
    assignment = model.assign(documents)
    more = {"novelty": assignment.novelty().astype(float).round(3).tolist()} if source.table else {}
    _write_results(source, model, assignment, dates, more, args)


def topics(args: Namespace) -> None:
    """Write a model's topic list, or make the corrections in one."""
    if bool(args.edit) != bool(args.save):
        raise ValueError("--edit LIST and --save FILE go together. Give both, or neither.")
    check_outputs([args.output], _any_of(None, args.model))
    check_outputs([args.output, args.save], _any_of(None, args.edit))
    model = TopicModel.load(args.model)
    with all_or_none():
        if args.edit:
            with naming_encoding("--encoding"):
                model.edit_topics(args.edit, args.encoding).save(args.save)
            tell(f"{args.save} has {len(model.topics_):,} topic(s).")
        if args.output or not args.edit:
            model.write_topics(args.output)


def _tell_of_absent(stop_words: Any, documents: list[str]) -> None:
    """Several words on one line are a phrase, which may not be what was meant."""
    if phrases := [entry for entry in stop_words if " " in entry]:
        text = "\n".join(documents).lower()
        if absent := [entry for entry in phrases if entry.lower() not in text]:
            tell(f"No document has {absent[0]!r:.60}. If those are several stop words, add commas.")


def _any_of(source: Source | None, file: str | None) -> Any:
    """Return a test for the paths that are the `source` or the `file`."""

    def is_input(path: Path) -> bool:
        is_file = file is not None and path.exists() and path.samefile(Path(file).expanduser())
        return is_file or (source is not None and source.holds(path))

    return is_input


def _read(source: Source, args: Namespace) -> tuple[list[str], Any]:
    documents = list(source)
    source.check_output(args.output)
    return documents, source.dates(args.date_order, args.date_format)


def _write_results(
    source: Source,
    model: TopicModel,
    assignment: Assignment,
    dates: Any,
    more: dict[str, list[Any]],
    args: Namespace,
) -> None:
    names, description = model.names_, None
    is_asked = args.output or args.report or args.date_column or args.group_column
    if is_asked or (source.table and not names):
        description = assignment.describe(dates=dates, groups=source.groups(), keys=source.keys())
        if not names:
            tell("The model has no names, so the names come from this input.")
            names = {one.label: one.name for one in (*description.clusters, *description.subtopics)}
    columns: dict[str, list[Any]] = {}
    for level, name in enumerate(("topic", "subtopic")):
        columns[name] = assignment.labels(level).tolist()
        columns[f"{name}_name"] = [names.get(node, "") for node in columns[name]]
    if source.table and model.names_:
        columns["confidence"] = assignment.confidence().astype(float).round(3).tolist()
        if model.unit != "document":
            others = assignment.other_topics()
            columns["other_topics"] = ["; ".join(f"{n}: {names[n]}" for n in own) for own in others]
    if not model.is_clear_:
        tell("There are no clear topics in this text, or there is too little of it.", "warning")
    with all_or_none():
        if getattr(args, "save", None):
            model.save(args.save)
        if description and args.report:
            description.write_html(args.report, f"Topics in {source.title}")
        # Columns that 0.2.0 wrote keep their places.
        first = {name: columns.pop(name) for name in ("topic", "topic_name")}
        source.write(args.output, first | more | columns)
    if args.output:
        print(description)
    elif description:
        for sentence in description.headlines:
            tell(sentence)
