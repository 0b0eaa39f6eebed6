"""A column that gives the target away is set aside, and its rule is shown."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import redtopk

N = 2000


def machines(seed=0):
    """The night shift is the real cause."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"shift": rng.choice(["day", "late", "night"], N), "load": rng.integers(0, 50, N)})
    return table.assign(failed=rng.random(N) < np.where(table["shift"] == "night", 0.3, 0.1)), rng


def overheated(n=N):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"line": rng.choice(list("abc"), n), "temp": rng.normal(75, 8, n).round(3)})
    return table.assign(failed=np.where(table.temp > 85, "yes", "no"))


def check(rule, inside, y):
    assert rule.rows == inside.sum()
    assert (rule.inside, rule.outside) == pytest.approx((y[inside].mean(), y[~inside].mean()))


@pytest.mark.parametrize("n", [N, 50_000])  # the larger is tested on a sample
def test_the_cut_is_exact_and_short(n):
    table = overheated(n)
    found = redtopk.mine(table, 2, target="failed")
    [rule] = found.set_aside
    assert (rule.column, rule.condition, rule.outcome) == ("temp", "temp>85", "failed=yes")
    check(rule, table.temp > 85, table.failed == "yes")
    assert not any("temp" in text for text in [*found.notes, *(pick.pattern for pick in found)])
    assert not redtopk.mine(table, 1, target="failed", column=["temp=attribute"]).set_aside


# By its rule: whether a column's unusual rows are failures, their values, and the value of the others.
UNUSUAL = {
    "x>0": (True, np.arange(5, 900) / 4, 0),
    "x<=-1": (True, [-1, -2, -3.5], 0),
    "x!=0": (True, [-2, -1, 1, 2], 0),
    "x!=none": (True, ["part", "full"], "none"),
    "x is filled": (True, np.arange(5, 900) / 4, None),
    "x=ticked": (False, ["ticked"], None),
    "x=sent": (True, ["sent"], "none"),
}


@pytest.mark.parametrize("condition", UNUSUAL)
def test_unusual_values_with_one_outcome(condition):
    (table, rng), (outcome, values, usual) = machines(), UNUSUAL[condition]
    inside = (table.failed == outcome) & (rng.random(N) < (0.8 if outcome else 0.3))
    table["x"] = pd.Series(rng.choice(values, N)).where(inside, usual)
    found = redtopk.mine(table, 1, target="failed")
    assert [rule.condition for rule in found.set_aside] == [condition]
    check(found.set_aside[0], inside, table.failed)
    assert found[0].lhs == ("shift=night",)


def test_the_real_cause_is_found_beside_a_refund():
    hits = 0
    for seed in range(10):
        table, rng = machines(seed)
        table["refund"] = rng.uniform(5, 90, N).round(2) * (table.failed & (rng.random(N) < 0.9))
        [pick] = redtopk.mine(table, 1, target="failed")
        hits += pick.lhs == ("shift=night",) and pick.p_chance <= 0.05
    assert hits >= 9


def test_a_date_of_failure_does_not_hide_the_real_cause():
    table, _ = machines()
    table["repaired"] = pd.Series(pd.date_range("2020", periods=N)).where(table.failed)
    found = redtopk.mine(table, 1, target="failed")
    assert [rule.condition for rule in found.set_aside] == ["repaired is filled"]
    assert found[0].lhs == ("shift=night",) and found[0].p_chance <= 0.05


def test_a_cause_with_exceptions_is_a_pick_and_stays_one_where_it_has_none():
    table, rng = machines()
    table["alarms"] = rng.integers(1, 9, N) * (rng.random(N) < np.where(table.failed, 0.7, 0.01))
    found = redtopk.mine(table, 1, target="failed")
    assert not found.set_aside and found[0].lhs == ("alarms>0",)
    [again] = redtopk.select(found, table.assign(alarms=table.alarms * table.failed), target="failed")
    assert (again.lhs, again.rate) == (("alarms>0",), 1)


def test_several_values_and_a_number_as_targets():
    table, rng = machines()
    table["fee"] = ((table["shift"] == "late") & (rng.random(N) < 0.5)) * 5
    [rule] = redtopk.mine(table, 1, target="shift").set_aside
    assert (rule.condition, rule.outcome) == ("fee>0", "shift=late")
    check(rule, table.fee > 0, table["shift"] == "late")
    [rule] = redtopk.mine(table.assign(twice=2 * table.load), 1, target="load").set_aside
    assert rule.statistic == "mean"
    check(rule, table.assign(twice=2 * table.load).eval(rule.condition), table.load)


def test_counted_rows_weigh_as_many():
    table = overheated().round().assign(failed=lambda table: table.temp > 85)
    counted = table.value_counts().rename("count").reset_index()
    [rule] = redtopk.mine(counted, 1, target="failed", column=["count=weight"]).set_aside
    check(rule, table.temp > 85, table.failed)


@pytest.mark.parametrize("is_log", [False, True])
def test_baskets_and_logs_count_transactions(is_log):
    table = overheated()
    lines = table.rename_axis("case_id" if is_log else "order_id").reset_index().loc[np.arange(N).repeat(3)]
    lines["activity" if is_log else "product"] = np.random.default_rng(1).choice(list("pqrstuvw"), 3 * N)
    if is_log:
        lines["timestamp"] = pd.date_range("2024-01-01", periods=3 * N, freq="min")
    [rule] = redtopk.mine(lines, 1, target="failed=yes").set_aside
    assert rule.condition == "temp>85"
    check(rule, table.temp > 85, table.failed == "yes")


def test_versus_shows_it():
    found = redtopk.mine(overheated().assign(year=np.resize(["old", "new"], N)), target="failed", versus="year=new")
    assert all("decides it" in found.render(format) for format in ("table", "text", "html"))


def test_with_no_other_column_the_rule_is_the_pick():
    assert redtopk.mine(overheated().assign(line="a"), 1, target="failed")[0].lhs == ("temp>85",)


def test_with_no_group_left_the_error_has_the_rule():
    with pytest.raises(redtopk.InputError) as caught:
        redtopk.mine(overheated(), target="failed", min_count=N - 1)
    assert "'temp>85' decides it" in caught.value.notes[-1]


@pytest.mark.parametrize("format", ["table", "text", "csv", "json"])
def test_the_command_says_it_once(format, run, write):
    path = write(overheated().to_csv(index=False), "machines.csv")
    _, out, err = run("mine", "-t", path, "--target", "failed", "--format", format)
    assert (out + err).count("decides it") == 1
    assert "--column temp=attribute keeps it" in " ".join((err if format in ("csv", "json") else out).split())


def test_files_show_it_and_read_back(tmp_path):
    table = overheated().rename(columns={"temp": "<b>t"})
    found = redtopk.mine(table, 2, target="failed")
    assert json.loads(found.render("json"))["set_aside"] == [found.set_aside[0]._asdict()]
    for page in (found.render("html"), found._repr_html_()):
        assert "&lt;b&gt;t&gt;85" in page and "<b>t" not in page
    found.save(tmp_path / "picks.xlsx")
    assert b"decides it" in zipfile.ZipFile(tmp_path / "picks.xlsx").read("xl/sharedStrings.xml")
    for name in ("picks.txt", "picks.json"):
        found.save(tmp_path / name)
        again = redtopk.select(tmp_path / name, table, target="failed")
        assert {pick.pattern for pick in again} == {pick.pattern for pick in found}
    assert again.set_aside == found.set_aside
