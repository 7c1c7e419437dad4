import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_wordspace._core.jit import kernel
from sklearn_wordspace._core.row_sums import add_row
from sklearn_wordspace.embedders.weighting import multiply

WIDTHS = st.sampled_from([1, 15, 16, 17, 63, 64, 65, 100, 129])


@kernel
def add(sums, to, matrix, row, weight):
    add_row(sums, to, matrix, row, weight)


@given(st.integers(0, 99), WIDTHS, st.sampled_from([0, 0.1, 1]))
def test_sums_of_rows_are_scipys_product(seed, width, density):
    weights = sparse.random(7, 9, density, "csr", np.float32, random_state=seed)
    matrix = np.random.default_rng(seed).normal(size=(9, width)).astype(np.float32)
    assert_allclose(multiply(weights, matrix), weights @ matrix, atol=1e-5)
    assert_array_equal(multiply(weights, np.asfortranarray(matrix)), multiply(weights, matrix))


@given(st.integers(0, 99), WIDTHS)
def test_a_row_is_added_once_and_its_neighbours_stay(seed, width):
    sums, matrix = np.random.default_rng(seed).normal(size=(2, 3, width)).astype(np.float32)
    expected = sums.copy()
    expected[1] += 0.5 * matrix[2]
    add(sums, 1, matrix, 2, np.float32(0.5))
    assert_allclose(sums, expected, atol=1e-6)
