"""How often planted changes are found, and how often chance is taken for one."""

from collections import defaultdict

import numpy as np

from sklearn_wordspace import TopicModel

START = np.datetime64("2021-01-01")
SIZES = {1000: ("agnews", 3, 8), 10_000: ("stackov.", 12, 4), 100_000: (None, 40, 2)}


def _trials(assignment, n_days, rng):
    """Yield what was planted, and whether the description called it by the right word."""
    labels = assignment.labels()
    sizes, n_rows = np.bincount(labels + 1)[1:], len(labels)

    def found(times, groups=None):
        dates = START + (n_days * times).astype("m8[D]")
        description = assignment.describe(dates=dates, groups=groups, n_words=1, n_documents=0)
        return {(one.kind, one.label) for one in description.findings}

    def pick(least, most=n_rows, other=None):
        fitting = [n for n, size in enumerate(sizes) if least <= size <= most and n != other]
        return rng.choice(fitting) if fitting else None

    def doubling(topic):
        times = rng.random(n_rows)
        return np.where(labels == topic, np.sqrt(1 + 3 * times) - 1, times)

    def with_spike(times, topic):
        length = rng.integers(1, 3)
        count = min(max(50, 2 * length * sizes[topic] // n_days), sizes[topic])
        rows = rng.permutation(np.flatnonzero(labels == topic))[:count]
        times[rows] = (rng.integers(n_days - 1) + length * rng.random(count)) / n_days
        return times

    # The latest third of 675 documents that double has 50 more than a third of them.
    for name, span in (("", (675, n_rows)), (" of 150 to 675 documents", (150, 675))):
        if (topic := pick(*span)) is not None:
            yield f"doubling{name}", ("rise", topic) in found(doubling(topic))
            yield f"halving{name}", ("fall", topic) in found((1 - doubling(topic)) * 0.99999)
    topic = pick(60)
    kinds = {kind for kind, label in found(with_spike(rng.random(n_rows), topic)) if label == topic}
    yield "spike", kinds == {"spike"}
    if (rising := pick(675)) is not None and (topic := pick(60, other=rising)) is not None:
        both = found(with_spike(doubling(rising), topic))
        yield "doubling and spike", {("rise", rising), ("spike", topic)} <= both
    groups, topic = rng.integers(5, size=n_rows), pick(375)
    groups[labels == topic] = rng.integers(6, size=sizes[topic]) % 5
    yield "twice the share in a group", ("group", topic) in found(rng.random(n_rows), groups)
    for _ in range(4):
        kinds = {kind for kind, _ in found(rng.random(n_rows), rng.integers(5, size=n_rows))}
        yield "shuffled dates: any finding", bool(kinds - {"group"})
        yield "shuffled groups: any finding", "group" in kinds


def new_subjects(data):
    """Train without one class, and describe later documents without it and with 5% of it."""
    rows = []
    for name in ("agnews", "stackov.", "snippets", "zh", "clinc", "bbc", "20news"):
        (texts, labels), rng = data.labelled(name), np.random.default_rng(0)
        figures = []
        for held_back in rng.permutation(np.unique(labels))[:2]:
            others = rng.permutation(np.flatnonzero(labels != held_back))[:9000]
            training, usual = np.split(others, [3 * len(others) // 4])
            new = rng.permutation(np.flatnonzero(labels == held_back))[: len(usual) // 20]
            model = TopicModel(random_state=0).fit([texts[row] for row in training])
            calm = model.describe([texts[row] for row in usual])
            mixed = model.describe([texts[row] for row in (*usual, *new)])
            is_found = any(np.median(one.positions) >= len(usual) for one in mixed.new_subjects)
            figures.append([len(calm.misfit_positions) / len(usual), bool(calm.findings), is_found])
        misfits, alarms, found = np.transpose(figures)
        rows.append([name, misfits.mean(), f"{alarms.sum():.0f} of 2", f"{found.sum():.0f} of 2"])
    header = ["", "usual documents: misfits", "any finding", "new class: described"]
    return {"new-subjects": [header, *rows]}


def planted(data):
    rng, results = np.random.default_rng(0), defaultdict(lambda: defaultdict(list))
    names = ["stackov.", "clinc", "banking", "agnews", "snippets", "zh", "r8"]
    for n_rows, (name, n_topics, n_repeats) in SIZES.items():
        texts = [text for one in ([name] if name else names) for text in data.labelled(one)[0]]
        texts = [texts[row] for row in rng.permutation(len(texts))[:n_rows]]
        assignment = TopicModel(n_topics, random_state=0).fit_assign(texts)
        for n_days in [10, 90, 1095] * n_repeats:
            for kind, is_found in _trials(assignment, n_days, rng):
                results[kind][n_rows].append(is_found)
    rows = [
        [kind, *(f"{sum(own[n])} of {len(own[n])}" if own[n] else "" for n in SIZES)]
        for kind, own in sorted(results.items())
    ]
    return {"findings": [["", *(f"{n_rows:,} rows" for n_rows in SIZES)], *rows]}
