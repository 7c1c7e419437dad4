"""What release 0.1.0 saved opens, and gives what it gave."""

import json
from pathlib import Path

import joblib
import numpy as np
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from sklearn_wordspace import GloVeEmbedder, SVDEmbedder, topic_scorer
from tests.samples import THREE_SENTENCES, run_python
from tests.saved.release_0_1.write import BATCH, LATER, TRAINING

FOLDER = Path(__file__).with_name("release_0_1")
OUTPUTS = json.loads((FOLDER / "outputs.json").read_text(encoding="utf-8"))
BATCHES = ["batches", "batches_used", "batches_after_fit"]
MODELS = ["glove", "indexing", "svd", "pretrained", "counts", *BATCHES]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
needs_numpy_2 = pytest.mark.skipif(
    np.__version__.startswith("1."), reason="NumPy 1 cannot read the masked arrays of NumPy 2"
)


@pytest.fixture(params=["joblib", "skops"])
def load(request):
    def load(name):
        path = FOLDER / f"{name}.{request.param}"
        if request.param == "joblib":
            return joblib.load(path)
        return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))

    return load


@pytest.mark.parametrize("name", MODELS)
def test_a_model_transforms_as_it_did_also_when_saved_again(load, name):
    model = load(name)
    data = skops.io.dumps(model)
    again = skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
    for loaded in (model, again):
        assert_allclose(loaded.transform(LATER), OUTPUTS[name], atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_repr_clone_and_a_refit_work(load, name):
    model = load(name)
    assert repr(clone(model)) == repr(model)
    assert_array_equal(clone(model).fit_transform(TRAINING), model.fit_transform(TRAINING))


@pytest.mark.parametrize("name", ["glove", "indexing", "svd", "pretrained"])
def test_an_embedder_alone_tokenizes_as_its_pipeline_did(load, name):
    assert_allclose(Pipeline(load(name).steps[1:]).transform(LATER), OUTPUTS[name], atol=1e-5)


@pytest.mark.parametrize("name", BATCHES)
def test_partial_fit_goes_on_as_it_would_have(load, name):
    resumed = load(name).partial_fit(BATCH).transform([*LATER, *BATCH])
    assert_allclose(resumed, OUTPUTS[f"{name} resumed"], atol=1e-5)


def test_a_pooler_goes_on_as_it_would_have(load):
    embedded = load("embedded")
    assert_allclose(embedded, OUTPUTS["embedded"], atol=1e-6)
    resumed = load("pooler").partial_fit(embedded[5:])
    assert_allclose(resumed.transform(embedded), OUTPUTS["pooler resumed"], atol=1e-5)


def test_warm_start_keeps_the_words(load):
    embedder = load("glove")[1].set_params(warm_start=True)
    assert {*embedder.vectors_, "milk"} <= set(embedder.fit(BATCH).vectors_)


def test_a_corpus_keeps_its_counts_and_its_tokenizer(load):
    corpus = load("corpus")
    assert [list(corpus.words), corpus.cooccurrence.toarray().tolist()] == OUTPUTS["corpus"]
    for saved in (corpus, load("numbered")):
        assert SVDEmbedder(1).fit(saved).transform(["Don't"]).term_counts.sum() == 2


@needs_numpy_2
def test_a_search_finds_its_scorer(load):
    search = load("search")
    assert search.scoring is topic_scorer
    assert search.predict(LATER).tolist() == OUTPUTS["search"]


def test_a_description_opens(load):
    description = load("description")
    assert [list(cluster.words) for cluster in description.clusters] == OUTPUTS["description"]
    assert OUTPUTS["description"][0][0] in repr(description)


def test_unfitted_estimators_stay_unfitted(load):
    for estimator in load("unfitted"):
        with pytest.raises(NotFittedError):
            estimator.transform(LATER)
        assert len(estimator.fit_transform(TRAINING)) == len(TRAINING)


def test_a_list_of_trusted_classes_fits_old_and_new_files():
    path = FOLDER / "counts.skops"
    trusted = skops.io.get_untrusted_types(file=path)
    assert skops.io.get_untrusted_types(data=skops.io.dumps(GloVeEmbedder(2).fit(BATCH))) == trusted


@needs_numpy_2
def test_a_new_process_opens_a_search():
    code = f"import joblib; print(joblib.load({str(FOLDER / 'search.joblib')!r}).scoring.__name__)"
    assert run_python(code).strip() == "topic_scorer"


def test_pipelines_of_three_sentences_open():
    saved = joblib.load(FOLDER / "pipelines.joblib")
    assert len(saved) == 4
    for pipeline, expected in saved:
        assert_allclose(pipeline.transform([*THREE_SENTENCES, "zzz"]), expected, atol=1e-6)
    assert "later" in saved[1][0][1].partial_fit(["I like later"]).vectors_
