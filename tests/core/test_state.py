import pickle
from typing import ClassVar

import pytest
from sklearn.base import BaseEstimator, clone

import sklearn_wordspace as ws
from sklearn_wordspace._core import state

VECTORS = ws.WordVectors(["a"], [[1]])
CORPUS = ws.Corpus([0], [0, 1], ["a"])
ESTIMATORS = [
    ws.CooccurrenceVectorizer(),
    ws.GloVeEmbedder(),
    ws.RandomIndexingEmbedder(),
    ws.SVDEmbedder(),
    ws.PretrainedEmbedder("vectors.npz"),
    ws.DocumentVectorizer(),
    ws.TopicClusterer(),
    ws.TopicModel(),
]


def test_every_public_estimator_is_listed():
    public = {getattr(ws, name) for name in ws.__all__} - {ws.BaseEmbedder}
    kinds = {kind for kind in public if isinstance(kind, type) and issubclass(kind, BaseEstimator)}
    assert kinds == set(map(type, ESTIMATORS))


@pytest.mark.parametrize(
    "saved", [*ESTIMATORS, VECTORS, CORPUS, ws.EmbeddedCorpus(CORPUS, VECTORS)], ids=type
)
def test_a_newer_file_is_refused_with_a_request_to_upgrade(monkeypatch, saved):
    with monkeypatch.context() as later:
        later.setattr(state, "STATE_VERSION", state.STATE_VERSION + 1)
        data = pickle.dumps(saved)
    with pytest.raises(ValueError, match=r"saved by a newer release.*Upgrade"):
        pickle.loads(data)


class Grown(ws.BaseEmbedder):
    _former_values: ClassVar = {"changed": "before"}

    def __init__(self, kept=1, added=2, changed="now"):
        self.kept, self.added, self.changed = kept, added, changed

    def _embed(self, corpus):
        return VECTORS


def test_a_missing_parameter_gets_its_former_value_or_its_default():
    older = Grown(kept=5)
    del older.added, older.changed
    loaded = clone(pickle.loads(pickle.dumps(older)))
    assert loaded.get_params() == {"kept": 5, "added": 2, "changed": "before"}
    assert pickle.loads(pickle.dumps(Grown())).changed == "now"


def test_the_version_is_a_release_number():
    assert tuple(map(int, ws.__version__.split(".")[:2])) > (0, 1)
