"""scikit-learn's common checks. They feed numbers, so an adapter turns each row into a document."""

import numpy as np
from sklearn.utils.estimator_checks import estimator_checks_generator, parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    PretrainedEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    TopicClusterer,
    TopicModel,
    WordVectors,
)

WORDS = ["start", *map(str, range(16))]
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(17, 4)))


class Adapter:
    def documents(self, X, reset):
        rows = validate_data(self, X, reset=reset, dtype=np.float64)
        return [["start", *(str(int(value * 4) % 16) for value in row)] for row in rows]

    def call(self, method, X, reset):
        # The estimator calls its own public methods, with input that is converted already.
        if "inside" in vars(self):
            return method(X)
        documents, self.inside = self.documents(X, reset), True
        try:
            result = method(documents)
        finally:
            del self.inside
        return result if result is self else self.numbers(result)

    def numbers(self, result):
        return np.asarray(result)

    def fit(self, X, y=None):
        return self.call(super().fit, X, True)

    def fit_transform(self, X, y=None):
        return self.call(super().fit_transform, X, True)

    def transform(self, X):
        check_is_fitted(self)
        return self.call(super().transform, X, False)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags


class BatchAdapter(Adapter):
    def partial_fit(self, X, y=None):
        return self.call(super().partial_fit, X, not hasattr(self, "n_features_in_"))


class Cooccurrence(Adapter, CooccurrenceVectorizer):
    def numbers(self, result):
        return result.term_counts.toarray()


class GloVe(Adapter, GloVeEmbedder):
    pass


class Indexing(BatchAdapter, RandomIndexingEmbedder):
    pass


class SVD(Adapter, SVDEmbedder):
    pass


class Pretrained(Adapter, PretrainedEmbedder):
    pass


class Document(BatchAdapter, DocumentVectorizer):
    def documents(self, X, reset):
        return PretrainedEmbedder(VECTORS).fit_transform(super().documents(X, reset))


class Topics(Adapter, TopicModel):
    def documents(self, X, reset):
        """Words for fine and for coarse ranges of each column, so that near rows share some."""
        rows = validate_data(self, X, reset=reset, dtype=np.float64)
        return [
            [f"{at} {step} {value // step}" for at, value in enumerate(row) for step in (0.5, 1, 2)]
            for row in rows
        ]

    def predict(self, X):
        check_is_fitted(self)
        return self.call(super().predict, X, False)


ESTIMATORS = [
    Cooccurrence(),
    GloVe(4, max_iter=3),
    Indexing(4),
    SVD(4),
    Pretrained(VECTORS),
    Document(),
    TopicClusterer(),
    Topics(),
]


@parametrize_with_checks(ESTIMATORS)
def test_common_check(estimator, check):
    check(estimator)


def test_dozens_of_checks_are_collected_for_each_estimator():
    assert min(len(list(estimator_checks_generator(e))) for e in ESTIMATORS) >= 36
