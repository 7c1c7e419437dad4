"""Topics from their names, several topics in a document, and confidence."""

import json
import warnings
from importlib.util import find_spec
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix

from sklearn_wordspace import TopicModel, topic_pipeline

from .class_names import ASPECT_KEYWORDS, OTHER_NAMES, TWEET_KEYWORDS
from .common import EVERYDAY, SETS, for_peers, tfidf
from .names import minilm
from .topics import FOURTEEN

N_SEEDS = 2
NOT_ENGLISH = ("zh", "fra", "som", "sna", "amh")


def class_names(data):
    listed = json.loads((data.folder / "class_names.json").read_text(encoding="utf-8"))
    return {short: listed[name] for short, name in (SETS | EVERYDAY).items() if name in listed}


def numbered(data, name, names):
    texts, labels = data.labelled(name)
    numbers = {label: number for number, label in enumerate(names)}
    return texts, np.array([numbers[label] for label in labels.tolist()]), list(names.values())


def from_names(texts, names, n_clusters, seed):
    with warnings.catch_warnings(action="ignore"):
        return TopicModel(n_clusters, topics=names, random_state=seed).fit_predict(texts)


def nearest_name(texts, names, seed=0):
    vectors = topic_pipeline(random_state=seed)[:-1]
    return (vectors.fit_transform(texts) @ vectors.transform(names).T).argmax(axis=1)


def _half_named(texts, classes, names, everything, seed):
    """Return the macro-F1 of half of the classes, named alone, over that with all named."""
    half = np.random.default_rng(seed).permutation(len(names))[: len(names) // 2]
    found = from_names(texts, [names[at] for at in half], "auto", seed)
    alone = [f1_score(classes == own, found == number) for number, own in enumerate(half)]
    return np.sum(alone) / np.sum([f1_score(classes == own, everything == own) for own in half])


def _uneven(texts, classes, names, seed):
    """Return the accuracy on four classes, of which one is 90%."""
    rng, counts = np.random.default_rng(10 + seed), np.bincount(classes)
    large = rng.choice(np.flatnonzero(counts >= 0.9 * min(counts.max(), 900)))
    chosen = [large, *rng.choice(np.delete(np.arange(len(counts)), large), 3, replace=False)]
    parts = [rng.permutation(np.flatnonzero(classes == own))[:1000] for own in chosen]
    parts[1:] = [part[: max(len(parts[0]) // 27, 3)] for part in parts[1:]]
    own = [texts[row] for row in np.concatenate(parts)]
    found = from_names(own, [names[at] for at in chosen], 4, seed)
    return np.mean(found == np.repeat(range(4), list(map(len, parts))))


def _row(data, name, names):
    texts, classes, names = numbered(data, name, names)
    figures = []
    for seed in range(N_SEEDS):
        found = from_names(texts, names, len(names), seed)
        figures.append(
            [
                np.mean(found == classes),
                np.mean(from_names(texts, names, "auto", seed) == classes),
                _uneven(texts, classes, names, seed),
                _half_named(texts, classes, names, found, seed),
            ]
        )
    peer = ""
    if name not in NOT_ENGLISH and find_spec("sentence_transformers"):
        rows = np.random.default_rng(0).permutation(len(texts))[:2000]
        nearest = (minilm()(texts[row] for row in rows) @ minilm()(names).T).argmax(axis=1)
        peer = np.mean(nearest == classes[rows])
    ours, plain = np.mean(figures, axis=0), np.mean(nearest_name(texts, names) == classes)
    more = [np.mean(from_names(texts, names, len(names), s) == classes) for s in range(N_SEEDS, 5)]
    return [name, np.mean([*(row[0] for row in figures), *more]), plain, peer, *ours[1:]]


def own_topics(data):
    table = [["", "accuracy", "nearest name", "MiniLM", 'with `"auto"`', "uneven", "half named"]]
    for title, sets in (("mean", class_names(data)), ("mean of the others", OTHER_NAMES)):
        rows = [_row(data, name, names) for name, names in sets.items()]
        means = np.mean([[*row[1:3], *row[4:]] for row in rows], axis=0)
        table += [*rows, [title, *means[:2], "", *means[2:]]]
    return {"own-topics": table}


def joined_answers(texts, labels, seed, n_answers=5000):
    """Join one, two or three texts of up to 20 classes; return them and answers × classes."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.unique(labels))[:20]
    rows = rng.permutation(np.flatnonzero(np.isin(labels, classes)))
    ends = np.cumsum(rng.choice([1, 2, 3], n_answers, p=[0.4, 0.4, 0.2]))
    groups = np.split(rows, ends[ends < len(rows)])[:-1]
    answers = [". ".join(texts[row].rstrip(". ") for row in own) + "." for own in groups]
    return answers, np.array([np.isin(classes, labels[own]) for own in groups])


def micro_f1(truth, found):
    """Match topics to classes one to one."""
    both = truth.T.astype(int) @ found
    return 2 * both[linear_sum_assignment(-both)].sum() / (truth.sum() + found.sum())


def _several(texts, labels, seed):
    answers, truth = joined_answers(texts, labels, seed)
    k, words = truth.shape[1], for_peers(answers)
    whole, parts = (
        TopicModel(k, unit=unit, random_state=seed).fit(answers)
        for unit in ("document", "sentence")
    )
    counts = CountVectorizer(max_df=0.5, min_df=3, stop_words="english").fit_transform(words)
    weights = NMF(k, init="nndsvd", random_state=seed).fit_transform(tfidf().fit_transform(words))
    shares = [
        whole.transform(answers),
        parts.transform(answers),
        whole.labels_[:, None] == whole.topics_,
        LatentDirichletAllocation(k, random_state=seed).fit_transform(counts),
        weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9),
    ]
    figures = [micro_f1(truth, table >= 0.15) for table in shares[:3]]
    best = (max(micro_f1(truth, one >= t) for t in np.arange(0.1, 0.5, 0.05)) for one in shares[3:])
    return [*figures, *best]


def several_topics(data):
    rows = [
        [name, *np.mean([_several(*data.labelled(name), seed) for seed in range(N_SEEDS)], axis=0)]
        for name in ("agnews", "stackov.", "snippets", "zh", "banking", "clinc", "som")
    ]
    header = ["", "default", '`unit="sentence"`', "one label", "LDA", "NMF"]
    return {"several": [header, *rows, ["mean", *np.mean([row[1:] for row in rows], axis=0)]]}


def real_categories(data):
    if not (folder := data.folder / "exports").exists():
        return {}
    tweets = pd.read_csv(folder / "Tweets.csv")
    tweets = tweets[tweets.negativereason.isin(list(TWEET_KEYWORDS))]
    texts, reasons = (
        tweets.text.tolist(),
        list(map(list(TWEET_KEYWORDS).index, tweets.negativereason)),
    )
    found = [from_names(texts, TWEET_KEYWORDS, 10, seed) for seed in range(5)]
    plain = [nearest_name(texts, list(TWEET_KEYWORDS.values()), seed) for seed in range(5)]
    rows = [
        ["tweets: accuracy", np.mean(np.equal(found, reasons))],
        ["tweets: accuracy of the nearest keywords", np.mean(np.equal(plain, reasons))],
    ]
    sentences = list(ElementTree.parse(folder / "Restaurants_Train.xml").getroot())
    order = np.random.default_rng(0).permutation(len(sentences))[: len(sentences) // 3 * 3]
    groups = [[sentences[row] for row in own] for own in order.reshape(-1, 3)]
    answers = [" ".join(one.findtext("text") for one in own) for own in groups]
    aspects = [
        {a.get("category") for one in own for a in one.iter("aspectCategory")} for own in groups
    ]
    truth = np.array([[name in own for name in ASPECT_KEYWORDS] for own in aspects])
    for title, topics in (("without names", None), ("with keywords", ASPECT_KEYWORDS)):
        for unit in ("document", "sentence"):
            model = TopicModel(5, topics=topics, unit=unit, random_state=0).fit(answers)
            score = micro_f1(truth, model.transform(answers) >= 0.15)
            rows.append([f'restaurants: micro-F1 {title}, `unit="{unit}"`', score])
    return {"real-categories": [["", "figure"], *rows]}


def _is_kept(first, second):
    table, (_, own) = contingency_matrix(first, second), np.unique(first, return_inverse=True)
    matches = np.full(len(table), -2)
    rows, columns = linear_sum_assignment(-table)
    matches[rows] = np.unique(second)[columns]
    return matches[own] == second


def confidence(data):
    rows = []
    for name in FOURTEEN:
        texts, labels = data.labelled(name)
        model = TopicModel(len(set(labels)), random_state=0).fit(texts)
        placed = model.labels_ >= 0
        sure, k = model.confidence(texts)[placed], len(model.topics_)
        others = (topic_pipeline(k, random_state=seed).fit_predict(texts) for seed in (1, 2, 3))
        kept = [_is_kept(model.labels_[placed], other[placed]) for other in others]
        area = np.mean([roc_auc_score(own, sure) for own in kept])
        words = np.array(" ".join(for_peers(texts[:5000])).split())
        drawn = np.random.default_rng(0).choice(words, (2000, 12))
        noise = TopicModel(random_state=0).fit(map(" ".join, drawn))
        verdicts = ("yes" if one.is_clear_ else "no" for one in (model, noise))
        rows.append([name, area, sure.mean(), np.mean(kept), *verdicts])
    header = ["", "AUC", "mean confidence", "kept", "clear topics", "in random words"]
    means = np.mean([row[1:4] for row in rows], axis=0)
    return {"confidence": [header, *rows, ["mean", *means, "", ""]]}
