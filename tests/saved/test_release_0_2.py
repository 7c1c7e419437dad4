"""What release 0.2.0 saved opens, and gives what it gave."""

import json

import joblib
import pytest
import skops.io
from numpy.testing import assert_allclose

from sklearn_wordspace import TopicModel, WordVectors
from tests.saved.release_0_2.write import FOLDER, LATER, TRAINING, outputs_of

OUTPUTS = json.loads((FOLDER / "outputs.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load_model(path):
    return TopicModel.load(path).pipeline_


@pytest.mark.parametrize(("load", "name"), [(joblib.load, "joblib"), (load_model, "skops")])
def test_a_topic_model_drops_its_footer_and_places_typos_as_it_did(load, name):
    model = load(str(FOLDER / f"topics.{name}"))
    for key, values in outputs_of(model).items():
        assert_allclose(values, OUTPUTS[key], atol=1e-5)
    assert len(model.fit_predict(LATER)) == len(LATER)


def test_the_command_lines_model_keeps_its_names():
    model = TopicModel.load(FOLDER / "topics.skops")
    assert (model.names_, model.text_columns_) == ({0: "first", 1: "second"}, ["body"])
    assert model.predict(LATER).tolist() == OUTPUTS["labels"]
    model.set_params(warm_start=True).fit(TRAINING)
    assert model.predict(LATER[:2]).tolist() == OUTPUTS["labels"][:2]
    assert model.merge(1, 0).names_[1] == "second" and set(model.labels_) == {1}


def test_its_names_do_not_outlast_a_new_fit(tmp_path):
    types = skops.io.get_untrusted_types(file=(file := FOLDER / "topics.skops"))
    skops.io.dump(skops.io.load(file, trusted=types).fit(TRAINING), path := tmp_path / "new.skops")
    assert TopicModel.load(path).names_ == {}


def test_vectors_keep_their_subwords():
    assert_allclose(WordVectors.load(FOLDER / "vectors.npz")["intrest"], OUTPUTS["typo"], atol=1e-6)


def test_a_description_prints_and_writes_its_report(tmp_path):
    description = joblib.load(FOLDER / "description.joblib")
    assert repr(description) == OUTPUTS["description"]
    assert {type(node) for node in description.themes} == {type(description.clusters[0])}
    assert sorted(label for theme in description.themes for label in theme.clusters) == [0, 1]
    description.write_html(path := tmp_path / "topics.html")
    assert description.clusters[0].name in path.read_text(encoding="utf-8")
