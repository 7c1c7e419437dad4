import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    PretrainedEmbedder,
    WordVectors,
    describe_clusters,
)
from sklearn_wordspace._core.readable import excerpt
from sklearn_wordspace.topics.describing.distinctive import distinctive_words

VECTORS = WordVectors(
    ["the", "cat", "dog", "catt", "bank", "loan"], [[1, 1], [6, 0], [6, 2], [6, 1], [0, 6], [2, 6]]
)
TEXTS = [
    "the cat",
    "the bank",
    "?!",
    "the cat the dog",
    "the dog catt catt catt cat",
    "the bank the loan",
    "the loan bank bank",
    "unseen",
]


def kmeans():
    return KMeans(2, init=[[1, 0], [0, 1]])


def fit(*steps, texts=TEXTS):
    return make_pipeline(PretrainedEmbedder(VECTORS), *(steps or [kmeans()])).fit(texts)


def outline(description):
    return [(cluster.size, cluster.words) for cluster in description.clusters]


EXPECTED = [(3, ("cat", "dog")), (3, ("bank", "loan"))]
KNOWN = [text for text in TEXTS if text.startswith("the")]


def test_words_leave_out_common_words_and_typos_and_unknown_documents_stand_apart():
    description = describe_clusters(fit(texts=KNOWN), TEXTS)
    assert outline(description) == EXPECTED
    assert description.unknown_positions == (2, 7)
    assert str(description).endswith("No known word in 2 documents: [2] [7]")


def test_typical_documents_are_distinct_and_nearest_to_the_mean():
    texts = ["cat", "catt", "catt", "dog dog cat dog", "bank"]
    pets = describe_clusters(fit(texts=texts), texts).clusters[0]
    assert pets.positions == pets.keys == (1, 3, 0)
    assert pets.documents == ("catt", "dog dog cat dog", "cat")


def test_document_length_does_not_make_a_common_word_distinctive():
    random = np.random.default_rng(0)
    rates = np.r_[0.04, np.full(199, 0.96 / 199)]
    counts = np.r_[random.multinomial(200, rates, 300), random.multinomial(5, rates, 300)]
    counts = np.c_[counts, np.arange(600) < 250, np.arange(600) >= 450]
    words = ["the", *map(str, range(199)), "long", "short"]
    members = [np.arange(300), np.arange(300, 600)]
    ranked = distinctive_words(sparse.csr_matrix(counts), members)
    found = [[words[column] for column in columns] for columns in ranked]
    assert [cluster[0] for cluster in found] == ["long", "short"]
    assert "the" not in found[0] + found[1]


@pytest.mark.parametrize(
    "container",
    [iter, np.array, pd.DataFrame, lambda texts: (text.split() for text in texts)],
)
def test_every_container_gives_the_same_description(container):
    model = fit(texts=KNOWN)
    assert describe_clusters(model, container(TEXTS)) == describe_clusters(model, TEXTS)


def test_a_series_gives_its_row_labels_and_the_frame_has_a_row_for_each_cluster():
    description = describe_clusters(fit(texts=KNOWN), pd.Series(TEXTS, index=list("hgfedcba")))
    assert description.unknown_keys == ("f", "a")
    frame = description.to_frame()
    assert frame["size"].to_dict() == {0: 3, 1: 3}
    assert frame.loc[1, "keys"] == tuple("hgfedcba"[row] for row in frame.loc[1, "positions"])


def test_other_steps_nesting_tables_and_searches():
    features = make_pipeline(CooccurrenceVectorizer(), PretrainedEmbedder(VECTORS))
    model = make_pipeline(features, DocumentVectorizer(), "passthrough", Normalizer(), kmeans())
    model.set_output(transform="pandas")
    everything = [(np.arange(6), np.arange(6))]
    search = GridSearchCV(model, {"kmeans__max_iter": [5]}, cv=everything).fit(KNOWN)
    assert outline(describe_clusters(search, TEXTS)) == EXPECTED

    table = pd.DataFrame({"id": range(6), "text": KNOWN})
    pick = ColumnTransformer([("text", "passthrough", ["text"])])
    model = make_pipeline(pick, PretrainedEmbedder(VECTORS), kmeans()).fit(table)
    assert set(describe_clusters(model, table).clusters[0].documents) < set(KNOWN)


def test_documents_are_tokenized_once():
    seen = []
    vectorizer = CooccurrenceVectorizer(tokenizer=lambda text: seen.append(text) or text.split())
    model = make_pipeline(vectorizer, PretrainedEmbedder(VECTORS), kmeans()).fit(TEXTS)
    seen.clear()
    describe_clusters(model, TEXTS)
    assert seen == TEXTS


def test_a_clusterer_without_predict_needs_its_labels():
    model = fit(DocumentVectorizer(), AgglomerativeClustering(2), texts=KNOWN)
    with pytest.raises(TypeError, match=r"no predict.*labels=pipeline\[-1\].labels_"):
        describe_clusters(model, KNOWN)
    given = describe_clusters(model, KNOWN, labels=model[-1].labels_)
    assert sorted(outline(given)) == sorted(EXPECTED)
    with pytest.raises(ValueError, match="one label for each of the 8 documents"):
        describe_clusters(model, TEXTS, labels=model[-1].labels_)


def test_clusters_without_documents_are_listed():
    model = fit(texts=KNOWN)
    assert outline(describe_clusters(model, ["cat", "dog"])) == [(2, ()), (0, ())]
    assert outline(describe_clusters(model, [""])) == [(0, ()), (0, ())]
    classifier = make_pipeline(PretrainedEmbedder(VECTORS), LogisticRegression())
    classifier.fit(["cat", "bank"], ["pets", "money"])
    assert describe_clusters(classifier, ["dog"]).to_frame()["size"].to_dict() == {
        "money": 0,
        "pets": 1,
    }


def test_text_cannot_command_a_terminal_or_a_browser():
    description = describe_clusters(fit(), ["cat \x1b[2J\x9b\u202e\ud800\r\n<img src=x>", "bank"])
    assert r"[0] cat \x1b[2J\x9b\u202e\ud800 <img src=x>" in str(description)
    assert "&lt;img src=x&gt;" in description._repr_html_()


def test_excerpts_count_terminal_columns():
    assert excerpt("猫" * 5, 10) == "猫" * 5
    assert excerpt("猫" * 6, 10) == "猫猫猫..."
    assert excerpt("a " * 50, 10) == "a a a a..."


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        describe_clusters(make_pipeline(PretrainedEmbedder(VECTORS), kmeans()), TEXTS)
    with pytest.raises(TypeError, match="a clusterer at its end"):
        describe_clusters(fit(DocumentVectorizer()), TEXTS)
    with pytest.raises(ValueError, match="read already"):
        describe_clusters(fit(), iter([]))
    with pytest.raises(ValueError, match="bare string"):
        describe_clusters(fit(), "the cat")
    with pytest.raises(ValueError, match="n_words"):
        describe_clusters(fit(), TEXTS, n_words=-1)


@pytest.mark.parametrize("missing", [None, pd.NA, np.nan])
@pytest.mark.parametrize(("label", "dtype"), [("a", "string"), (3, "Int64")])
def test_a_missing_label_is_no_topic(missing, label, dtype):
    for labels in ([label, missing], pd.Series([label, missing], dtype=dtype)):
        description = describe_clusters(fit(), ["cat", "dog"], labels=labels)
        assert {str(one.label) for one in description.clusters} == {str(label), "-1"}
        assert description.unassigned_positions == (1,)
