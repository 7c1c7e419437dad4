"""How well each method's document vectors cluster."""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_wordspace import (
    DocumentVectorizer,
    GloVeEmbedder,
    PretrainedEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    WordVectors,
)
from sklearn_wordspace.datasets import load_docstrings

from .common import SETS, for_peers, lsa, nmi, plain_chain, tfidf, timed, topic_recipe, word2vec

OURS = {
    "topic recipe": topic_recipe,
    "default GloVe": lambda: plain_chain(GloVeEmbedder()),
    "default Random Indexing": lambda: plain_chain(RandomIndexingEmbedder()),
    "topic recipe with Random Indexing": lambda: topic_recipe(RandomIndexingEmbedder()),
    "topic recipe with SVD": lambda: topic_recipe(SVDEmbedder()),
}


def skip_gram(texts):
    """Return gensim's document vectors, plain and pooled as in the topic recipe."""
    tokens = list(map(CountVectorizer(token_pattern=r"\w+").build_analyzer(), texts))
    learned = word2vec(tokens, sg=1)
    vectors = WordVectors(learned.index_to_key, learned.vectors)
    embedded = PretrainedEmbedder(vectors).fit_transform(tokens)
    pooler = DocumentVectorizer(weighting="tfidf", normalize=True)
    return np.asarray(embedded), pooler.fit_transform(embedded)


def all_features(texts):
    """Yield each method's name, document vectors and seconds."""
    for name, make in OURS.items():
        yield name, *timed(make().fit_transform, texts)
    segmented = for_peers(texts)
    yield "TF-IDF", *timed(tfidf().fit_transform, segmented)
    yield "LSA", *timed(lsa().fit_transform, segmented)
    (plain, weighted), spent = timed(skip_gram, segmented)
    yield "skip-gram, plain mean", plain, spent
    yield "skip-gram, tf-idf, unit length", weighted, spent


def warm_up():
    for make in OURS.values():
        make().fit(load_docstrings().data)


def eight_sets(data):
    warm_up()
    scores, times = {}, {}
    for name in SETS:
        texts, labels = data.labelled(name)
        for method, features, spent in all_features(texts):
            scores.setdefault(method, []).append(nmi(features, labels))
            times.setdefault(method, f"{spent:.1f}")
    rows = [[method, *row, np.mean(row), times[method]] for method, row in scores.items()]
    return {"clustering": [["", *SETS, "mean", "20news, s"], *rows]}


def reshaped(data):
    """Return corpora of other shapes, on which no default was chosen."""

    def part(name, rows):
        texts, labels = data.labelled(name)
        chosen = rows(np.array([len(text) for text in texts]), labels)
        return [texts[i] for i in chosen], labels[chosen]

    def sample(size):
        return lambda lengths, _: np.random.default_rng(1).permutation(len(lengths))[:size]

    # An article's paragraphs belong together: a set with as many classes as one likes.
    articles = [words for line in data.articles() if len(words := line.split()) > 3000][:150]
    passages = [" ".join(words[i : i + 60]) for words in articles for i in range(0, 3000, 100)]
    docstrings = load_docstrings()
    subjects, topics = data.labelled("20news")
    return {
        "500 longest bbc": part("bbc", lambda lengths, _: np.argsort(lengths)[-500:]),
        "500 longest 20news": part("20news", lambda lengths, _: np.argsort(lengths)[-500:]),
        "5 comp.* groups": part(
            "20news", lambda _, y: np.flatnonzero(np.char.startswith(y, "comp"))
        ),
        "20news subjects": ([text.partition("\n")[0] for text in subjects], topics),
        "3,000 zh": part("zh", sample(3000)),
        "150 articles": (passages, np.arange(len(passages)) // 30),
        "SciPy docs": (docstrings.data, docstrings.target),
    }


def other_corpora(data):
    corpora, scores = reshaped(data), {}
    for texts, labels in corpora.values():
        for method, features, _ in all_features(texts):
            scores.setdefault(method, []).append(nmi(features, labels))
    rows = [[method, *row, np.mean(row)] for method, row in scores.items()]
    return {"other-corpora": [["", *corpora, "mean"], *rows]}


def departures(data):
    """Add the departures from each published model one at a time."""
    raw = {"order": False, "regularization": 0}
    ladder = {
        "published GloVe": GloVeEmbedder(negative=0, subsample=None, alpha=0.75),
        "+ lower `alpha`": GloVeEmbedder(negative=0, subsample=None),
        "+ `subsample`": GloVeEmbedder(negative=0),
        "+ `negative`": GloVeEmbedder(rescale=False, **raw),
        "+ `rescale`": GloVeEmbedder(**raw),
        "+ `order`": GloVeEmbedder(regularization=0),
        "+ `regularization` (the default)": GloVeEmbedder(),
        "+ `subwords=True`": GloVeEmbedder(subwords=True),
        "published Random Indexing": RandomIndexingEmbedder(
            weighting="count", normalize=False, subsample=None
        ),
        '+ `weighting="ppmi"`, `subsample`': RandomIndexingEmbedder(normalize=False),
        "+ `normalize=True`": RandomIndexingEmbedder(normalize=True),
        '+ `normalize="smooth"` (the default)': RandomIndexingEmbedder(),
    }
    sets, rows = [data.labelled(name) for name in SETS], []
    for name, embedder in ladder.items():
        chain = plain_chain(embedder)
        score = np.mean([nmi(chain.fit_transform(texts), labels) for texts, labels in sets])
        rows.append([name, score, *data.word_scores(chain.fit(data.articles())[1].vectors_)])
    return {"departures": [["", "mean NMI", "analogies", "WS-353", "MEN", "SimLex"], *rows]}
