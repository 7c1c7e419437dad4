"""How well names and keywords speak for their topics, beside c-TF-IDF, LDA and NMF."""

import re
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import stopwordsiso
from scipy import sparse
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer

from sklearn_wordspace import TopicModel

from .common import for_peers
from .topics import FOURTEEN, other_shapes

LANGUAGES = {"zh": "zh", "3,000 zh": "zh", "som": "so", "fra": "fr"}
NO_LIST = ("amh", "sna", "100 sna")
_WORDS = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+").findall


class Index:
    """Which distinct documents hold a word or a phrase, letter for letter but for its case."""

    def __init__(self, texts):
        self.lines = [f" {' '.join(_WORDS(text.lower()))} " for text in texts]
        self.distinct = np.zeros(len(texts), bool)
        self.distinct[list({line: row for row, line in enumerate(self.lines)}.values())] = True
        self.rows = defaultdict(list)
        for row in np.flatnonzero(self.distinct).tolist():
            for word in set(self.lines[row].split()):
                self.rows[word].append(row)
        self.holders = cache(self._holders)

    def _holders(self, term):
        words = _WORDS(term.lower())
        rows = min((self.rows[word] for word in words), key=len, default=[])
        sought = f" {' '.join(words)} "
        return {row for row in rows if len(words) == 1 or sought in self.lines[row]}

    def coherence(self, keywords):
        """Return the mean NPMI of all pairs of a topic's keywords, over whole documents."""

        def npmi(first, second):
            first, second, total = self.holders(first), self.holders(second), self.distinct.sum()
            if not (both := len(first & second)):
                return -1
            return np.log(both * total / len(first) / len(second)) / np.log((total + 1) / both)

        topics = (words for words in keywords if len(words) > 1)
        return np.mean([np.mean([npmi(*pair) for pair in combinations(w, 2)]) for w in topics])

    def coverage(self, names, labels):
        """Return the share of names with a rare first term, and of documents with any term."""
        rare, covered = [], 0
        for label, terms in enumerate(names):
            own = set(np.flatnonzero((labels == label) & self.distinct).tolist())
            rare.append(len(self.holders(terms[0]) & own) < 0.08 * len(own))
            covered += len(own & set().union(*map(self.holders, terms)))
        return np.mean(rare), covered / np.sum(self.distinct & (labels >= 0))


def diversity(keywords):
    terms = [term.lower() for words in keywords for term in words]
    return len(set(terms)) / len(terms)


def peers(name, texts, labels, k):
    """Return each peer's ten keywords for each topic. They get the language's stop words."""
    listed = stopwordsiso.stopwords(LANGUAGES[name]) if name in LANGUAGES else ()
    stop_words = [word for word in {*ENGLISH_STOP_WORDS, *listed} if re.fullmatch(r"\w+", word)]
    counter = CountVectorizer(stop_words=stop_words, min_df=3, max_df=0.5)
    counts, rows = counter.fit_transform(for_peers(texts)), np.flatnonzero(labels >= 0)
    members = sparse.csr_matrix((np.ones(len(rows)), (labels[rows], rows)), (k, len(texts)))
    by_topic = (members @ counts).toarray()
    rarity = np.log(1 + by_topic.sum(axis=1).mean() / np.maximum(by_topic.sum(axis=0), 1))
    lda = LatentDirichletAllocation(k, random_state=0)
    nmf = NMF(k, init="nndsvd", random_state=0, tol=1e-3)
    scores = {
        "c-TF-IDF": by_topic * rarity,
        "LDA": lda.fit(counts).components_,
        "NMF": nmf.fit(TfidfTransformer().fit_transform(counts)).components_,
    }
    words = counter.get_feature_names_out()
    return {peer: words[np.argsort(-table)[:, :10]].tolist() for peer, table in scores.items()}


@cache
def minilm():
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    model.max_seq_length = 128
    return lambda texts: model.encode(list(texts), normalize_embeddings=True)


def measure(name, texts, classes):
    k = len(set(classes))
    model = TopicModel(k, random_state=0).fit(texts)
    clusters, labels, index = model.describe(texts).clusters, model.labels_, Index(texts)
    keywords = {"ours": [one.keywords for one in clusters]} | peers(name, texts, labels, k)
    names = [[one.name.split(", ") for one in clusters], [w[:3] for w in keywords["c-TF-IDF"]]]
    (rare, covered), (_, theirs) = (index.coverage(own, labels) for own in names)
    picked = [np.nan, np.nan]
    if name not in (*LANGUAGES, *NO_LIST) and find_spec("sentence_transformers"):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))[:2000]
        documents = minilm()([texts[row] for row in rows])
        nearest = ((documents @ minilm()(map(", ".join, own)).T).argmax(axis=1) for own in names)
        picked = [np.mean(found == labels[rows]) for found in nearest]
    of_keywords = [*map(index.coherence, keywords.values()), *map(diversity, keywords.values())]
    return [rare, covered, theirs, *picked], of_keywords


def _tables(corpora):
    results = {name: measure(name, *corpus) for name, corpus in corpora.items()}
    headers = (
        ["rare first term", "hold a term", "c-TF-IDF", "MiniLM picks", "c-TF-IDF"],
        ["NPMI", "c-TF-IDF", "LDA", "NMF", "diversity", "c-TF-IDF", "LDA", "NMF"],
    )
    for part, header in enumerate(headers):
        rows = {name: figures[part] for name, figures in results.items()}
        rows["mean"] = np.nanmean(list(rows.values()), axis=0)
        cells = ([name, *("" if np.isnan(x) else x for x in row)] for name, row in rows.items())
        yield [["", *header], *cells]


def names_and_keywords(data):
    fourteen = _tables({name: data.labelled(name) for name in FOURTEEN})
    others = _tables(other_shapes(data))
    return {
        name: [*table, ["mean of the other corpora", *other[-1][1:]]]
        for name, table, other in zip(("names", "keywords"), fourteen, others, strict=True)
    }
