"""The screening of tables with many conditions."""

import numpy as np
import pandas as pd
import pytest

import redtopk
from redtopk.models.subgroups.study import Study


def noise(shape, rng):
    """Large enough to be screened: rows times bins are above 2**21."""
    rows, numbers, labels = {"tall": (40_000, 6, 0), "wide": (3000, 120, 0), "many labels": (20_000, 6, 3000)}[shape]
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
def shape(request):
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


@pytest.mark.parametrize("target", ["y=True", "x5"])
def test_copies_get_the_same_picks_from_few_counts_of_their_clusters(monkeypatch, target):
    rng = np.random.default_rng(4)
    frame = noise("tall", rng)[:1000]
    frame["y"] = rng.random(len(frame)) < 0.2 + 0.3 * (frame.x0 > 0)
    frame = pd.concat([frame] * 10 + [frame[:30]], ignore_index=True)
    counted, count = [], Study.design_effects
    monkeypatch.setattr(Study, "design_effects", lambda *args: counted.extend(args[1]) or count(*args))
    quick, few = redtopk.mine(frame, 4, target=target), len(counted)
    monkeypatch.setattr(Study, "whole_clusters", None)
    slow = redtopk.mine(frame, 4, target=target)
    assert [(pick.pattern, pick.p_chance) for pick in quick] == [(pick.pattern, pick.p_chance) for pick in slow]
    assert few < len(counted) / 10
