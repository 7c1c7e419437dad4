"""The topic stage with each embedder, and a transformer as its teacher."""

import warnings
from functools import cache
from importlib.util import find_spec
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics.cluster import contingency_matrix

from sklearn_wordspace import RandomIndexingEmbedder, SVDEmbedder, TopicClusterer, TopicModel

from .common import duration, seconds, timed, topic_recipe
from .steering import class_names, numbered
from .topics import FOURTEEN, other_shapes
from .transformer import SHORT_SETS

ENGLISH, MULTILINGUAL = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"
N_SEEDS = 3
N_SAMPLES = 10
#: Makes English a language that no encoder knows.
CIPHER = str.maketrans("aeioubcdfghklmnprstvw", "ouaeitkgsdmrnblwhpfcv")


class Encoder:
    """Encodes each text only once."""

    def __init__(self, name):
        from sentence_transformers import SentenceTransformer

        self.model, self.seen = SentenceTransformer(f"sentence-transformers/{name}"), {}

    def __call__(self, texts):
        new = [text for text in dict.fromkeys(texts) if text not in self.seen]
        self.seen.update(zip(new, self.model.encode(new), strict=True))
        return np.array([self.seen[text] for text in texts])


encoder = cache(Encoder)


def embedders(data):
    def scores(texts, labels):
        for kind in (None, RandomIndexingEmbedder, SVDEmbedder):
            chain, found = topic_recipe(kind and kind()), []
            for seed in range(5):
                chain[1].set_params(random_state=seed)
                clusterer = TopicClusterer(len(set(labels)), random_state=seed)
                found.append(nmi(labels, clusterer.fit_predict(chain.fit_transform(texts))))
            yield np.mean(found)

    table = [["", "GloVe", "Random Indexing", "SVD"]]
    fourteen = {name: data.labelled(name) for name in FOURTEEN}
    for title, corpora in (("fourteen sets", fourteen), ("other corpora", other_shapes(data))):
        table.append([title, *np.mean([list(scores(*one)) for one in corpora.values()], axis=0)])
    return {"embedders": table}


def _fit(texts, n_clusters, teacher, seed, **options):
    with warnings.catch_warnings(action="ignore"):
        return TopicModel(n_clusters, encoder=teacher, random_state=seed, **options).fit(texts)


def _sample(texts, labels, size, seed):
    """Return documents of up to eight classes, and the other documents of those classes."""
    rng = np.random.default_rng(50 + seed)
    rows = rng.permutation(np.flatnonzero(np.isin(labels, rng.permutation(np.unique(labels))[:8])))
    return [([texts[row] for row in own], labels[own]) for own in (rows[:size], rows[size:][:1000])]


def _three_ways(texts, labels, seed, later=None):
    """Return the NMI of ours, the encoder alone and ours taught; then their `later` accuracy."""
    k, teacher = len(set(labels)), encoder(ENGLISH)
    alone = TopicClusterer(k, random_state=seed).fit(teacher(texts))
    models = [_fit(texts, k, None, seed), alone, _fit(texts, k, teacher, seed)]
    figures = [nmi(labels, model.labels_) for model in models]
    for model in models * bool(later):
        commonest = np.unique(labels)[contingency_matrix(model.labels_, labels).argmax(axis=1)]
        classes = dict(zip(np.unique(model.labels_), commonest, strict=True))
        found = model.predict(teacher(later[0]) if model is alone else later[0])
        figures.append(np.mean([classes.get(topic) for topic in found] == later[1]))
    return figures


def _short_set(data, name):
    texts, labels = data.labelled(name)
    order = np.random.default_rng(0).permutation(len(texts))
    old, new = (
        ([texts[r] for r in own], labels[own]) for own in np.split(order, [len(order) * 4 // 5])
    )
    whole = np.mean([_three_ways(texts, labels, seed) for seed in range(N_SEEDS)], axis=0)
    held = np.mean([_three_ways(*old, seed, new)[3:] for seed in range(N_SEEDS)], axis=0)
    samples = ((seed, *_sample(texts, labels, 200, seed)) for seed in range(N_SAMPLES))
    small = np.mean([_three_ways(*own, seed, rest) for seed, own, rest in samples], axis=0)
    return [*whole, *small[:3], *held, *small[3:]]


def short_sets(data):
    if not find_spec("sentence_transformers"):
        return {}
    figures = np.array([_short_set(data, name) for name in SHORT_SETS]).T
    titles = [
        f"{what}: {who}"
        for what in ("NMI", "NMI, 200 documents", "held out", "held out, 200 documents")
        for who in ("ours", "MiniLM", "ours, taught")
    ]
    rows = [[title, *row, row.mean()] for title, row in zip(titles, figures, strict=True)]
    named = []
    for name in SHORT_SETS:
        if name in class_names(data):
            texts, classes, names = numbered(data, name, class_names(data)[name])
            fits = (
                _fit(texts, len(names), one, 0, topics=names) for one in (None, encoder(ENGLISH))
            )
            named.append([np.mean(model.labels_ == classes) for model in fits])
        else:
            named.append(["", ""])
    for who, row in zip(("ours", "ours, taught"), zip(*named, strict=True), strict=True):
        rows.append([f"from names: {who}", *row, np.mean([one for one in row if one != ""])])
    return {"teacher": [["", *SHORT_SETS, "mean"], *rows]}


def other_sets(data):
    if not find_spec("sentence_transformers"):
        return {}
    corpora = {name: data.labelled(name) for name in FOURTEEN if name not in SHORT_SETS}
    for name, size in (("banking", 1000), ("clinc", 1000), ("stackov.", 200), ("snippets", 200)):
        texts, labels = _sample(*data.labelled(name), size, 0)[0]
        ciphered = [text.lower().translate(CIPHER) for text in texts]
        corpora[f"{size:,} {name}, in cipher"] = ciphered, labels
    for name, corpus in _answers(data).items():
        corpora |= {f"{size:,} {name}": _sample(*corpus, size, 0)[0] for size in (200, 1000)}
    table = [["", "ours", "taught", "the teacher's share"]]
    for name, (texts, labels) in corpora.items():
        k, runs = len(set(labels)), []
        for seed in range(5):
            plain, taught = (_fit(texts, k, one, seed) for one in (None, encoder(ENGLISH)))
            runs.append(
                [nmi(labels, plain.labels_), nmi(labels, taught.labels_), taught.teacher_share_]
            )
        table.append([name, *np.mean(runs, axis=0)])
    return {"teacher-others": table}


def _answers(data):
    """Return the restaurant sentences that have one aspect, and the tweets that have a reason."""
    if not (folder := data.folder / "exports").exists():
        return {}
    sentences = ElementTree.parse(folder / "Restaurants_Train.xml").getroot()
    aspects = ((one.findtext("text"), list(one.iter("aspectCategory"))) for one in sentences)
    texts, labels = zip(
        *((text, own[0].get("category")) for text, own in aspects if len(own) == 1), strict=True
    )
    tweets = pd.read_csv(folder / "Tweets.csv").dropna(subset="negativereason")
    return {
        "restaurant sentences": (texts, np.array(labels)),
        "airline tweets": (tweets.text.tolist(), tweets.negativereason.to_numpy(str)),
    }


def two_languages(data):
    if not find_spec("sentence_transformers"):
        return {}
    news = {"agnews": ["Business", "Sci/Tech", "Sports"], "zh": ["stocks", "science", "sports"]}
    articles = {"bbc": ["business", "politics", "sport"], "fra": ["business", "politics", "sports"]}
    table = [["", "ours", "the encoder alone", "taught", 'taught, `"auto"`']]
    for parts, size in ((news, 2000), (news, 300), (articles, 300)):
        rows = []
        for language, (name, classes) in enumerate(parts.items()):
            texts, labels = data.labelled(name)
            own = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(labels, classes)))
            rows += [(texts[row], classes.index(labels[row]), language) for row in own[:size]]
        (texts, *truths), teacher = map(list, zip(*rows, strict=True)), encoder(MULTILINGUAL)
        models = [_fit(texts, 3, None, 0), TopicClusterer(3, random_state=0).fit(teacher(texts))]
        models += [_fit(texts, k, teacher, 0) for k in (3, "auto")]
        cells = ["; ".join(f"{nmi(one, model.labels_):.2f}" for one in truths) for model in models]
        table.append([f"{size:,} each of {' and '.join(parts)}", *cells])
    return {"teacher-languages": table}


def cost(data):
    if not find_spec("sentence_transformers"):
        return {}
    table, teacher = (
        [["", "fit", "taught fit", "`predict`", "taught", "encoding 1,000"]],
        encoder(ENGLISH),
    )
    for name in ("agnews", "banking", "clinc", "20news"):
        texts = data.labelled(name)[0]
        models = [_fit(texts, "auto", one, 0) for one in (None, teacher)]
        spent = [
            seconds(getattr(one, verb), texts) for verb in ("fit", "predict") for one in models
        ]
        table.append([name, *map(duration, [*spent, timed(teacher.model.encode, texts[:1000])[1]])])
    return {"teacher-cost": table}
