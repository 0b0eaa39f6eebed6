"""The histograms that sum tall tables."""

import numpy as np
import pytest

from redtopk.counting.packs import Packs
from redtopk.data.csr import CSR


@pytest.mark.parametrize("seed", range(10))
def test_histograms_give_the_plain_sums(seed):
    rng = np.random.default_rng(seed)
    rows, sizes = int(rng.integers(50, 3000)), [*rng.integers(0, 9, rng.integers(1, 7)).tolist(), 60]
    columns = [rng.integers(-rng.integers(2), max(size, 1), rows)[:, None] == np.arange(size) for size in sizes]
    has = np.hstack([*columns, rng.random((rows, rng.integers(12))) < 0.3])  # the last are items
    postings = CSR.from_lists([np.flatnonzero(column) for column in has.T])
    packs, vectors = Packs.of(postings, has.shape[1], sizes, rows), rng.normal(size=(2, rows))
    tids, wanted = np.flatnonzero(rng.random(rows) < 0.4), rng.random(has.shape[1]) < 0.1
    assert np.allclose(packs.singles(vectors), vectors @ has)
    assert np.allclose(packs.only(wanted).singles(vectors, tids), vectors[:, tids] @ has[tids][:, wanted])
    assert np.allclose(packs.pairs(vectors), [has.T * vector @ has for vector in vectors])
