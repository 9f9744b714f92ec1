"""The kernels that trade plainness for speed give what NumPy and SciPy give."""

from contextlib import nullcontext

import numpy as np
import pytest
import scipy.sparse

from tagwright.compute import sparse
from tagwright.compute.kernel import uncompiled
from tagwright.compute.packed import pack
from tagwright.compute.rows import add_products, pick_best
from tagwright.compute.table import KeyTable


@pytest.fixture(params=[nullcontext, uncompiled], autouse=True)
def either_way(request):
    with request.param():
        yield


@pytest.mark.parametrize(("width", "density"), [(1, 1), (5, 0.1), (40, 0.4), (1500, 0.9)])
def test_a_product_with_rows_of_any_length(width, density):
    left, right = (
        scipy.sparse.random_array(shape, density=share, format="csr", dtype=np.float32, rng=0)
        for shape, share in [((4, 30), 0.5), ((30, width), density)]
    )
    totals = np.ones((4, width), np.float32)
    add_products(sparse.from_scipy(left), sparse.from_scipy(right), totals)
    assert totals == pytest.approx(1 + (left @ right).toarray(), rel=1e-5)


@pytest.mark.parametrize("length", [1, 63, 64, 65, 700, 3000])
def test_the_best_scores_come_in_order_and_ties_go_to_the_earlier(length):
    random = np.random.default_rng(length)
    for levels in 1, 5, 10_000:
        scores = random.integers(levels, size=length).astype(np.float32)
        scores[random.random(length) < 0.3] = -np.inf
        for count in {min(count, length) for count in (1, 24, 64, 65, 200)}:
            best = np.empty(count, np.int32)
            pick_best(scores, best, np.empty(count, np.float32))
            assert best.tolist() == np.argsort(-scores, kind="stable")[:count].tolist()


@pytest.mark.parametrize("size", [0, 1, 1300])
def test_a_table_finds_its_keys_and_no_others(size):
    keys = np.random.default_rng(0).integers(2**64, size=size + 1500, dtype=np.uint64)
    assert KeyTable(keys[:size]).find(keys).tolist() == [*range(size), *[-1] * 1500]


def test_packed_rows_keep_their_columns_and_their_values_to_three_percent():
    random = np.random.default_rng(0)
    columns = np.r_[0, 2**24 - 1, random.integers(2**24, size=998)].astype(np.uint32)
    values = np.exp(random.uniform(-10, 0.6, 1000)).astype(np.float32)
    matrix = sparse.Sparse(np.array([0, 0, 400, 401, 1000]), columns, values)
    for rows in slice(1, 4), np.array([3, 0, 1]):
        found, wanted = pack(matrix).take(rows), matrix.take(rows)
        assert found.starts.tolist() == wanted.starts.tolist()
        assert found.columns.tolist() == wanted.columns.tolist()
        assert found.values == pytest.approx(wanted.values, rel=0.031)
