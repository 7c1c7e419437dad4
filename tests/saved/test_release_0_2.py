"""What release 0.2.0 saved opens, and gives what it gave."""

import json

import joblib
import pytest
from numpy.testing import assert_allclose

from sklearn_wordspace import WordVectors
from sklearn_wordspace.cli.models import load_model
from tests.saved.release_0_2.write import FOLDER, LATER, outputs_of

OUTPUTS = json.loads((FOLDER / "outputs.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize(("load", "name"), [(joblib.load, "joblib"), (load_model, "skops")])
def test_a_topic_model_drops_its_footer_and_places_typos_as_it_did(load, name):
    model = load(str(FOLDER / f"topics.{name}"))
    for key, values in outputs_of(model).items():
        assert_allclose(values, OUTPUTS[key], atol=1e-5)
    assert len(model.fit_predict(LATER)) == len(LATER)


def test_the_command_lines_model_keeps_its_names():
    model = load_model(str(FOLDER / "topics.skops"))
    assert (model.topic_names_, model.text_column_) == ({0: "first", 1: "second"}, "body")


def test_vectors_keep_their_subwords():
    assert_allclose(WordVectors.load(FOLDER / "vectors.npz")["intrest"], OUTPUTS["typo"], atol=1e-6)


def test_a_description_prints_and_writes_its_report(tmp_path):
    description = joblib.load(FOLDER / "description.joblib")
    assert repr(description) == OUTPUTS["description"]
    description.write_html(path := tmp_path / "topics.html")
    assert description.clusters[0].name in path.read_text(encoding="utf-8")
