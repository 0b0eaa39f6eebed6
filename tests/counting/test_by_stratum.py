"""Counts by item and stratum that are held sparsely, against plain matrices."""

import numpy as np
import pandas as pd
import pytest

import redtopk
from redtopk import counting
from redtopk.counting import by_stratum
from redtopk.counting.by_stratum import ByStratum


def never_in_full(monkeypatch):
    monkeypatch.setattr(ByStratum, "is_dense", False)
    monkeypatch.setattr(by_stratum, "_SPREAD", 30)
    monkeypatch.setattr(by_stratum, "BLOCK", 20)


@pytest.mark.parametrize("is_dense", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_sums_equal_those_of_the_matrix(seed, is_dense, monkeypatch):
    if not is_dense:
        never_in_full(monkeypatch)
    rng = np.random.default_rng(seed)
    matrix = rng.poisson(rng.choice([0, 0.2, 3], (25, 1)), (25, 1 + 3 * seed))
    table, weights, other = ByStratum.of_matrix(matrix), rng.random(matrix.shape[1]), rng.random(matrix.shape)
    pairs = rng.integers(25, size=(40 * seed, 2))
    a, b = pairs.T
    assert (table.rows(a) == matrix[a]).all()
    assert (table.totals == matrix.sum(axis=1)).all()
    assert table.dot(a, other, b) == pytest.approx((matrix[a] * other[b]).sum(axis=1))
    assert table.products(pairs, weights) == pytest.approx((matrix[a] * matrix[b]) @ weights)
    assert table.take(a).running_squares(weights) == pytest.approx(matrix[a].cumsum(axis=0) ** 2 @ weights)


@pytest.mark.parametrize("options", [{}, {"rules": True}, {"per_item": 2}, {"method": "mms"}])
def test_picks_are_the_same_however_the_counts_are_held(options, monkeypatch):
    rng = np.random.default_rng(0)
    lines = [
        (order, f"store {order % 7}", f"product {item}")
        for order in range(600)
        for item in {*rng.integers(25, size=3), *(3 * rng.integers(4) + np.arange(rng.integers(4)))}
    ]
    frame = pd.DataFrame(lines, columns=["order_id", "store", "product"])
    in_full = list(redtopk.mine(frame, adjust="store", **options))
    never_in_full(monkeypatch)
    monkeypatch.setattr(counting, "CELLS", 500)
    sparse = list(redtopk.mine(frame, adjust="store", **options))
    assert len(sparse) > 3
    assert [(pick.pattern, pick.count) for pick in sparse] == [(pick.pattern, pick.count) for pick in in_full]
    assert [pick.p_chance for pick in sparse] == pytest.approx([pick.p_chance for pick in in_full], rel=1e-9, abs=0)
