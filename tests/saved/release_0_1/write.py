"""How the files beside this one were written, with release 0.1.0 installed.

Never write them again: a change that breaks one needs a migration. Later releases add a folder.
"""

import json
from pathlib import Path
from zipfile import ZIP_DEFLATED

import joblib
import numpy as np
import skops.io
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sklearn_wordspace as ws

TRAINING = [
    "I don't like New York's ﬁlter coffee",
    "New York won’t ﬁlter C++ or C# at https://t.co/Ab1",
    "the ＰＣ in New York likes İzmir and ｶﾒﾗ",
    "col·lecció co\xadop of New York, ข่าว バス",
    "自然语言 in New York, the pc\u200bfilter Café",
    "coffee and tea, don't filter the tea",
] * 2
LATER = [
    "Don't ﬁlter the ＰＣ in New York",
    "C++ https://t.co/Ab1 İzmir",
    "ข้าว パス cafe",
    "zzz",
    "",
]
BATCH = ["tea won't like milk", "milk and ﬁlter coffee"]


def chain(embedder, pooling=None, **counting):
    pooler = ws.DocumentVectorizer(**(pooling or {}))
    return make_pipeline(ws.CooccurrenceVectorizer(**counting), embedder, pooler).fit(TRAINING)


def indexing(**settings):
    return ws.RandomIndexingEmbedder(6, random_state=0, **settings)


def models():
    given = ws.WordVectors(["don", "t", "ﬁlter", "c", "co", "York"], np.eye(6)[:, :4] + 1)
    tfidf = {"weighting": "tfidf", "normalize": True}
    glove = ws.GloVeEmbedder(4, rescale=True, random_state=0)
    yield "glove", chain(glove, tfidf, window="document", phrases=True, stop_words=["The", "of"])
    yield "indexing", chain(indexing(), {"remove_components": 1}, strip_accents="unicode")
    yield (
        "svd",
        chain(ws.SVDEmbedder(3, random_state=0), {"weighting": "sif"}, token_pattern=r"\S+"),
    )
    yield "pretrained", chain(ws.PretrainedEmbedder(given), lowercase=False)
    counts = [[0, 9, 1], [9, 0, 2], [1, 2, 0]]
    yield "counts", ws.GloVeEmbedder(2, random_state=0).fit_cooccurrence(counts, ["don", "t", "c"])
    yield "batches", indexing().partial_fit(TRAINING[:4]).partial_fit(TRAINING[4:5])
    used = indexing(context="document", weighting="tfidf").partial_fit(TRAINING)
    used.transform(LATER)
    yield "batches_used", used
    yield "batches_after_fit", indexing(normalize="smooth").fit(TRAINING).partial_fit(LATER)


def write(folder):
    saved, outputs = {}, {}
    for name, model in models():
        saved[name] = skops.io.dumps(model, compression=ZIP_DEFLATED)
        joblib.dump(model, folder / f"{name}.joblib", compress=9)
        outputs[name] = np.asarray(model.transform(LATER)).tolist()
        if name.startswith("batches"):
            outputs[f"{name} resumed"] = np.asarray(
                model.partial_fit(BATCH).transform([*LATER, *BATCH])
            ).tolist()

    corpus = ws.CooccurrenceVectorizer(window=2).fit_transform(TRAINING)
    embedded = ws.SVDEmbedder(3, random_state=0).fit_transform(corpus)
    outputs["corpus"] = [corpus.words, corpus.cooccurrence.toarray().astype(int).tolist()]
    outputs["embedded"] = np.asarray(embedded).tolist()
    pooler = ws.DocumentVectorizer(weighting="tfidf").partial_fit(embedded[:5])
    clusterer = make_pipeline(indexing(), ws.DocumentVectorizer(), KMeans(random_state=0))
    search = GridSearchCV(clusterer, {"kmeans__n_clusters": [2]}, scoring=ws.topic_scorer, cv=2)
    outputs["search"] = search.fit(TRAINING).predict(LATER).tolist()
    description = ws.describe_clusters(search, TRAINING)
    outputs["description"] = [cluster.words for cluster in description.clusters]
    others = {
        "corpus": corpus,
        "numbered": ws.Corpus([0, 1, 0], [0, 3], ["don", "t"]),
        "embedded": embedded,
        "pooler": pooler,
        "search": search,
        "description": description,
        "unfitted": [ws.CooccurrenceVectorizer(), ws.GloVeEmbedder(4), indexing()],
    }
    for name, value in others.items():
        joblib.dump(value, folder / f"{name}.joblib", compress=9)
        saved[name] = skops.io.dumps(value, compression=ZIP_DEFLATED)
    outputs["pooler resumed"] = pooler.partial_fit(embedded[5:]).transform(embedded).tolist()
    for name, data in saved.items():
        (folder / f"{name}.skops").write_bytes(data)
    (folder / "outputs.json").write_text(json.dumps(outputs), encoding="utf-8")


if __name__ == "__main__":
    write(Path(__file__).parent)
