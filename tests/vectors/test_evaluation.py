import numpy as np
import pytest

from sklearn_wordspace.vectors.word_vectors import WordVectors


@pytest.mark.parametrize("ignore_case", [True, False])
@pytest.mark.parametrize("max_words", [200, 300])
def test_analogy_scores_match_gensim(vectors, gensim, gensim_files, ignore_case, max_words):
    path = gensim_files / "analogies.txt"
    score, counts = gensim[f"analogies {max_words, ignore_case}"]
    result = vectors.evaluate_analogies(path, max_words=max_words, ignore_case=ignore_case)
    assert result.score == pytest.approx(score) and 0.3 < score < 0.9
    assert [part.n_scored for part in (*result.sections.values(), result)] == counts
    assert result.coverage == result.n_scored / 200


def test_another_spelling_of_a_given_word_is_no_answer(write):
    matrix = [[4, 0, 0], [0, 4, 0], [4, 0, 3], [0, 4, 3], [-1, 5, 3]]
    vectors = WordVectors(["man", "woman", "king", "queen", "King"], matrix)
    assert vectors.analogy("man", "woman", "king")[0][0] == "King"
    assert vectors.evaluate_analogies(write("man woman king queen")).score == 1


def test_word_pair_scores_match_gensim(vectors, gensim, gensim_files):
    spearman, unknown_percent = gensim["pairs"]
    result = vectors.evaluate_word_pairs(gensim_files / "pairs.txt")
    assert result.score == pytest.approx(spearman)
    assert result.coverage == pytest.approx(1 - unknown_percent / 100) and result.coverage < 1


def test_no_known_item_scores_nan_and_an_empty_file_is_refused(vectors, write):
    for evaluate, line in (
        (vectors.evaluate_analogies, "a b c d"),
        (vectors.evaluate_word_pairs, "a b 1"),
        (WordVectors([], np.empty((0, 2))).evaluate_analogies, "a b c d"),
    ):
        result = evaluate(write(line))
        assert np.isnan(result.score) and result.coverage == 0
        with pytest.raises(ValueError, match="no questions"):
            evaluate(write("# nothing\n"))


def test_accents_match_in_either_normal_form(vectors, write):
    assert vectors.evaluate_word_pairs(write("cafe\u0301 w1 1"), ignore_case=False).coverage == 1
