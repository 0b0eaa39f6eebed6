"""Σ A / Σ B as the target."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import redtopk

KINDS = ["shares", "counts", "amounts"]


def cells(kind, seed, is_dated=False, lift=1):
    """A table from a GROUP BY, whose cells vary far more than their counts say. `plan=b` has the lift."""
    rng = np.random.default_rng(seed)
    levels = {"plan": "abcde", "region": "nesw", "device": "xyz"}
    levels |= {"date": pd.date_range("2024-01-01", periods=14)} if is_dated else {}
    table = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    below, rate = np.ceil(rng.lognormal(6, 1, len(table))), 0.05 * np.where(table.plan == "b", lift, 1)
    if is_dated:
        rate *= np.tile(rng.lognormal(0, 0.1, 14), len(table) // 14)
    if kind == "shares":
        return table.assign(A=rng.binomial(below.astype(int), rng.beta(150 * rate, 150 * (1 - rate))), B=below)
    due = below * rate * rng.gamma(8, 1 / 8, len(table))
    if kind == "counts":
        return table.assign(A=rng.poisson(due), B=below / 7)
    return table.assign(A=100 * due - 4 * below + rng.normal(0, 20 * below**0.5), B=below)


@pytest.mark.parametrize("seed", range(12))
def test_counts_give_the_groups_of_their_rows_written_out(seed):
    rng = np.random.default_rng(seed)
    table = cells("shares", seed, is_dated=seed % 3 == 0)
    table["B"] = rng.integers(1, 40, len(table))
    table["A"] = rng.binomial(table.B, 0.1 + 0.2 * (table.plan == "b") + 0.1 * (table.region == "n"))
    rows = table.loc[table.index.repeat(table.B)]
    rows = rows.assign(y=(rows.groupby(level=0).cumcount() < rows.A).astype(int)).drop(columns=["A", "B"])
    ours, theirs = redtopk.mine(table, 4, target="A/B"), redtopk.mine(rows.reset_index(drop=True), 4, target="y=1")
    for our, their in zip(ours, theirs, strict=True):
        assert (our.lhs, our.numerator, our.denominator) == (their.lhs, pytest.approx(their.count), their.rows)
        assert (our.rate, our.expected_rate) == pytest.approx((their.rate, their.expected_rate))


@pytest.mark.parametrize("is_dated", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_dispersion_makes_no_sure_group_and_hides_no_real_one(kind, is_dated):
    runs = [redtopk.mine(cells(kind, seed, is_dated), 2, target="A/B") for seed in range(20)]
    untrue = [
        [pick for pick in picks if not re.match(r"\{date=[-\d.]+\}", pick.pattern)] for picks in runs
    ]  # days vary
    assert sum(any(pick.p_chance <= 0.05 for pick in picks) for picks in untrue) <= 1
    [pick] = redtopk.mine(cells(kind, 0, is_dated, lift=5), 1, target="A/B")
    assert (pick.lhs, pick.could_be_chance) == (("plan=b",), False)


@pytest.mark.parametrize("exposure", [1000, 1000.5])
@pytest.mark.parametrize("rows", [3, 5, 10])
def test_one_row_of_a_tiny_table_is_a_sure_group(rows, exposure):
    table = pd.DataFrame({"plan": list("abcdefghij"), "A": [250, 50, 100, 80, 60, 90, 70, 75, 85, 65], "B": exposure})
    [pick] = redtopk.mine(table[:rows], 1, target="A/B")
    assert (pick.pattern, pick.rows, pick.could_be_chance) == ("{plan=a} => {A/B higher}", 1, False)


@pytest.mark.parametrize("kind", KINDS)
def test_the_expected_rate_is_that_of_a_glm(kind):
    table = cells(kind, 1, lift=3)
    first, second = redtopk.mine(table, 2, target="A/B")
    family = {"shares": sm.families.Binomial, "counts": sm.families.Poisson, "amounts": sm.families.Gaussian}[kind]
    terms, inside = sm.add_constant(np.array(first.tids.tolist(), float)), np.array(second.tids.tolist(), bool)
    fitted = sm.GLM(table.A / table.B, terms, family(), var_weights=table.B).fit().fittedvalues
    assert second.expected_rate == pytest.approx(np.average(fitted[inside], weights=table.B[inside]), rel=0.01)
    assert second.rate == pytest.approx(table.A[inside].sum() / table.B[inside].sum())
    assert second.overall_rate == pytest.approx(table.A.sum() / table.B.sum())


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_share_is_a_percentage(kind):
    picks = redtopk.mine(cells(kind, 0, lift=5), 1, target="A/B")
    assert ("%" in picks[0].sentence(picks)) == (kind == "shares")
    assert " A in " in picks[0].sentence(picks)


def test_a_tiny_unit_of_the_denominator_changes_only_the_scale():
    table = cells("counts", 0, lift=5)
    [usual], [tiny] = (redtopk.mine(table.assign(B=table.B * unit), 1, target="A/B") for unit in (1, 1e-6))
    assert tiny.lhs == usual.lhs
    assert (tiny.rate / 1e6, tiny.significance) == pytest.approx((usual.rate, usual.significance))


@pytest.mark.parametrize("below", [0, -2])
def test_a_denominator_must_be_above_zero(tmp_path, below):
    (path := tmp_path / "t.csv").write_text(f"plan,A,B\na,1,10\nb,3,{below}\nc,2,10\n")
    with pytest.raises(redtopk.RedtopkError, match=r"(line |:)3.*a denominator must be above 0"):
        redtopk.mine(path, target="A/B")


def test_the_papers_methods_refuse_a_ratio():
    with pytest.raises(redtopk.RedtopkError, match="is a ratio, which only"):
        redtopk.mine(cells("shares", 0), target="A/B", method="mms")


@pytest.mark.parametrize("kind", KINDS)
def test_weights_are_repeated_rows(kind):
    table = cells(kind, 0, lift=5).assign(n=np.arange(60) % 3 + 1)
    weighted = redtopk.mine(table, 2, target="A/B", column={"n": "weight"})
    repeated = redtopk.mine(table.loc[table.index.repeat(table.n)].drop(columns="n"), 2, target="A/B")
    for ours, theirs in zip(weighted, repeated, strict=True):
        assert ours.numbers() == pytest.approx(theirs.numbers())


@pytest.mark.parametrize("suffix", ["json", "csv"])
@pytest.mark.parametrize("kind", KINDS)
def test_saved_ratios_are_read_back(tmp_path, kind, suffix):
    table, saved = tmp_path / "t.csv", tmp_path / f"picks.{suffix}"
    cells(kind, 0, lift=5).to_csv(table, index=False)
    redtopk.mine(table, 2, target="A/B").save(saved)
    theirs, ours = redtopk.mine(table, 2, target="A/B"), redtopk.select(saved, table, 2)
    assert [pick.sentence(ours) for pick in ours] == [pick.sentence(theirs) for pick in theirs]
