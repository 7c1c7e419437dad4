"""`TopicModel` with an encoder. Only the last test uses a real one."""

import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_wordspace import TopicClusterer, TopicModel, describe_clusters, topic_pipeline
from sklearn_wordspace.cli.main import main
from sklearn_wordspace.datasets import load_docstrings
from sklearn_wordspace.topics.model import encoding
from tests.samples import hard_documents, knowing_vectors

TEXTS, CLASSES = hard_documents(400, own=0.25, length=14)
NAMES = [f"unwritten{letter}" for letter in "abcdefghijkl"]
VECTORS = dict(zip(TEXTS + NAMES, knowing_vectors(np.r_[CLASSES, :12]), strict=True))


def encode(texts):
    return [VECTORS[text] for text in texts]


def fit(encoder=encode, texts=TEXTS, **options):
    return TopicModel(12, encoder=encoder, random_state=0, **options).fit(texts)


@pytest.fixture
def library(monkeypatch):
    """Stands in for sentence-transformers, and knows one model."""

    def load(name):
        if name != "small":
            raise RuntimeError("no such repository")
        return SimpleNamespace(encode=lambda texts, **_: encode(texts))

    module = SimpleNamespace(SentenceTransformer=load)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)


def test_the_topics_gain_and_the_saved_model_needs_no_encoder(tmp_path):
    model = fit()
    assert nmi(CLASSES, model.labels_) > nmi(CLASSES, fit(None).labels_) + 0.15
    model.save(tmp_path / "model.skops")
    loaded = TopicModel.load(tmp_path / "model.skops")
    assert loaded.encoder is None and model.encoder is encode
    assert_array_equal(loaded.predict(TEXTS), model.labels_)
    assert loaded.describe(TEXTS).clusters and loaded.teacher_share_ > 0.5
    with pytest.warns(UserWarning, match="earlier fit learned from an encoder"):
        loaded.set_params(warm_start=True).fit(TEXTS)


def test_names_that_the_text_lacks_are_placed_by_the_encoder():
    assert np.mean(fit(topics=NAMES).labels_ == CLASSES) > 0.8


@pytest.mark.parametrize("limit", ["MOST_ENCODED", "MOST_ENCODED_CHARACTERS"])
def test_only_a_sample_of_distinct_documents_is_encoded(limit, monkeypatch, capsys):
    monkeypatch.setattr(encoding, limit, 300 if limit == "MOST_ENCODED" else 300 * len(TEXTS[0]))
    seen = []
    model = fit(lambda texts: seen.extend(texts) or encode(texts), TEXTS * 2, verbose=True)
    model.predict(TEXTS)
    assert len(seen) == len(set(seen)) == 300 and "Encoding" in capsys.readouterr().err


def test_the_encoder_sees_no_footer_and_no_markup():
    footer = "\nThis message is meant only for the person to whom it is addressed, so delete it."
    texts = [f"<p>{text}</p>{footer * (row % 2)}" for row, text in enumerate(TEXTS)]
    assert_array_equal(fit(texts=texts).labels_, fit().labels_)


def test_an_encoder_that_knows_nothing_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match="agrees too little"):
        model = fit(lambda texts: np.ones((len(texts), 4)))
    assert_array_equal(model.labels_, fit(None).labels_)


@pytest.mark.parametrize(
    ("encoder", "cause"),
    [
        (3, "a sentence-transformers name or folder"),
        ("", "a sentence-transformers name or folder"),
        (lambda texts: np.ones((3, 4)), r"encoder's result .* shape is \(3, 4\)"),
        (lambda texts: None, "encoder's result"),
        (lambda texts: np.full((len(texts), 4), np.nan), "NaN or infinity for '[g-z]+ "),
        (lambda texts: np.zeros((len(texts), 4)), "all zeros"),
        (lambda texts: np.eye(len(texts)), "256 numbers, and then of 144"),
    ],
)
def test_a_bad_encoder_is_refused(encoder, cause):
    with pytest.raises(ValueError, match=cause):
        fit(encoder)


def test_a_pipeline_that_cannot_learn_from_it_is_refused():
    with pytest.raises(ValueError, match="window='document'"):
        fit(pipeline=topic_pipeline().set_params(cooccurrencevectorizer__window=5))


def test_a_transformer_in_front_of_the_clusterer_can_be_described():
    steps = make_pipeline(FunctionTransformer(encode), TopicClusterer(12, random_state=0))
    model = TopicModel(pipeline=steps).fit(TEXTS)
    for description in (model.describe(TEXTS), describe_clusters(steps.fit(TEXTS), TEXTS)):
        assert [one.size for one in description.clusters] == np.bincount(model.labels_).tolist()
        assert all(one.name for one in description.clusters)


def test_a_missing_folder_is_not_looked_for_elsewhere(tmp_path):
    for folder in (tmp_path / "model", "./model"):
        with pytest.raises(FileNotFoundError, match="no such folder"):
            fit(folder)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match='"encoder" extra'):
        fit("small")


def test_the_command_takes_a_name_and_says_why_it_cannot_be_loaded(library, tmp_path, capsys):
    (path := tmp_path / "in.txt").write_text("\n".join(TEXTS))
    assert main(["cluster", str(path), "-k", "12", "--encoder", "small"]) == 0
    assert list(map(int, capsys.readouterr().out.split())) == fit().labels_.tolist()
    assert main(["cluster", str(path), "--encoder", "large"]) == 1
    assert "Cannot load the encoder 'large'" in capsys.readouterr().err


@pytest.mark.skipif(not os.environ.get("WORDSPACE_ENCODER"), reason="it downloads a model")
def test_a_real_encoder_improves_the_topics_of_short_texts():
    docstrings = load_docstrings()
    texts = [" ".join(text.split()[:12]) for text in docstrings.data]
    plain, taught = (
        TopicModel(10, encoder=encoder, random_state=0).fit_predict(texts)
        for encoder in (None, os.environ["WORDSPACE_ENCODER"])
    )
    assert nmi(docstrings.target, taught) > nmi(docstrings.target, plain) + 0.03
