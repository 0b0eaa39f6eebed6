"""The histograms that sum tall tables, and the screening of tables with many conditions."""

import numpy as np
import pandas as pd
import pytest

import redtopk
from redtopk.counting import groups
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


def noise(shape, rng):
    rows, numbers, labels = {"tall": (20_000, 6, 0), "wide": (3000, 120, 0), "many labels": (20_000, 6, 3000)}[shape]
    frame = pd.DataFrame(rng.normal(size=(rows, numbers)).round(2)).add_prefix("x")
    frame["plan"], frame["region"] = rng.choice(list("abc"), rows), rng.choice(list("nesw"), rows)
    return frame.assign(town=[f"town {n}" for n in rng.integers(labels, size=rows)]) if labels else frame


PLANTED = {
    "a pair": lambda t: (t.x3 > 0.7) & (t.region == "n"),
    "a triple": lambda t: (t.x3 > 0) & (t.x4 <= 0) & (t.plan == "b"),
    "two that matter only together": lambda t: (t.x3 > 0) == (t.x4 > 0),
}
COLUMNS = {"a pair": {"x3", "region"}, "a triple": {"x3", "x4", "plan"}, "two that matter only together": {"x3", "x4"}}


@pytest.fixture(params=["tall", "wide", "many labels"])
def shape(request, monkeypatch):
    monkeypatch.setattr(groups, "_LARGE", 1000)
    return request.param


@pytest.mark.parametrize("planted", PLANTED)
def test_a_screened_search_finds_a_group_behind_a_stronger_one(shape, planted):
    rng = np.random.default_rng(1)
    frame = noise(shape, rng)
    y = rng.random(len(frame)) < 0.1 + 0.4 * (frame.x0 > 0) + 0.4 * PLANTED[planted](frame)
    picks = redtopk.mine(frame.assign(y=y), 2, target="y=True")
    assert [{condition.column for condition in pick.conditions} for pick in picks] == [{"x0"}, COLUMNS[planted]]
    assert all(pick.p_chance < 1e-3 for pick in picks)
    assert [pick.count for pick in picks] == [
        y[flags].sum() for flags in np.array([p.tids.tolist() for p in picks], bool)
    ]


def test_a_screened_search_finds_nothing_in_noise(shape):
    rng = np.random.default_rng(2)
    frame = noise(shape, rng)
    picks = redtopk.mine(frame.assign(y=rng.random(len(frame)) < 0.3), 4, target="y=True")
    assert len(picks) == 4
    assert all(pick.p_chance > 0.05 for pick in picks)


def test_a_screened_search_honours_the_filters(shape):
    rng = np.random.default_rng(3)
    frame = noise(shape, rng)
    y = rng.random(len(frame)) < 0.2 + 0.3 * (frame.x0 > 0)
    picks = redtopk.mine(frame.assign(y=y), 3, target="y=True", include="plan=b", min_size=3)
    assert len(picks) == 3
    assert all("plan=b" in pick.lhs and len(pick.lhs) > 1 for pick in picks)
