"""Groups in rows that are not independent, and the other ways in which a false one could pass for sure."""

import numpy as np
import pandas as pd
import pytest
import shops
from group_nulls import NULLS, finds_planted, has_false_finding, run

import redtopk
from oracle_outcomes import moulton
from redtopk.chance.clusters import Clusters
from redtopk.data.csr import CSR
from redtopk.data.transactions import Clustering
from redtopk.data.wording import shortest


@pytest.mark.parametrize("name", NULLS)
def test_a_null_has_no_finding_but_the_planted_one(name):
    null = NULLS[name]
    assert sum(has_false_finding(null, seed) for seed in range(3)) <= 1
    assert finds_planted(null, 0)


@pytest.mark.parametrize("seed", range(5))
def test_design_effects_equal_an_analysis_of_variance_of_the_rows_written_out(seed):
    rng = np.random.default_rng(seed)
    days, weights = rng.permutation(np.arange(400) % 40), rng.integers(1, 4, 400)
    residuals = rng.normal(size=400) + rng.normal(size=40)[days] + rng.normal(size=8)[days // 5]
    groups = [days < 13, rng.random(400) < 0.3, (days % 3 == 0) & (rng.random(400) < 0.5)]
    clusters = Clusters([Clustering("date", days, (np.arange(40) // 5,))], weights.astype(float))
    members = CSR.from_lists([np.flatnonzero(inside).tolist() for inside in groups])
    expected = [
        max(moulton(*(values.repeat(weights) for values in (inside, residuals, codes))) for codes in (days, days // 5))
        for inside in groups
    ]
    assert clusters.design_effects(members, residuals, [()] * 3) == pytest.approx(expected)
    assert clusters.design_effects(members, residuals, [{"date"}] * 3).tolist() == [1, 1, 1]


def test_the_interval_of_a_group_of_a_few_regulars_covers_the_truth():
    null, covers = NULLS["400 customers of one row, and 30 of 40"], []
    for seed in range(20):
        frame = null.make(np.random.default_rng(seed), False)
        [pick] = redtopk.mine(frame, 1, target="y=True", include="plan=p", max_size=2)
        covers.append(pick.risk_ratio_low <= 1 <= pick.risk_ratio_high)
    assert sum(covers) >= 17


def test_a_real_step_in_time_is_found_to_the_day_among_shocks():
    frame = NULLS["60 days of 300 rows, each with a rate of its own"].make(np.random.default_rng(0), False)
    frame["y"] |= (frame.date > "2023-02-09") & (np.random.default_rng(1).random(len(frame)) < 0.6)
    pick = redtopk.mine(frame, 1, target="y=True")[0]
    assert pick.lhs == ("date>2023-02-09",) and not pick.could_be_chance


def test_a_group_is_never_sure_against_the_mean_that_is_shown():
    rng = np.random.default_rng(0)
    group = rng.choice(list("abcde"), 50_000)
    y = np.where(group == "a", 10_000 * (rng.random(50_000) < 0.01), 250 * (rng.random(50_000) < 0.2))
    for pick in redtopk.mine(
        pd.DataFrame({"group": group, "other": rng.choice(list("xy"), 50_000), "y": y}), target="y"
    ):
        assert (pick.direction == "higher") == (pick.mean > pick.expected_mean)


def test_a_label_that_holds_most_rows_is_one_group():
    [pick] = run(NULLS["One label of five holds 60% of the rows, and raises the rate"], 0, False)
    assert pick.lhs == ("channel=h",) and pick.rows > 2900


def test_a_sharp_cut_is_short_and_serves_on_other_rows():
    rng = np.random.default_rng(0)
    amount = rng.lognormal(4, 1.15, 40_000).round(2)
    frame = pd.DataFrame({"amount": amount, "shop": rng.choice(list("abc"), 40_000)})
    frame["fraud"] = rng.random(40_000) < np.where(amount > 799, 0.6, 0.01)
    here, there = frame[:20_000], frame[20_000:]
    picks = redtopk.mine(here, 1, target="fraud", validate=there)
    [(column, operator, limit)] = picks[0].conditions
    assert (column, operator) == ("amount", ">") and 780 <= limit <= 820 and limit == int(limit)
    assert picks[0].rows == (here.amount > limit).sum()
    assert picks[0].held and picks[0].validation["rows"] == (there.amount > limit).sum()
    assert picks.transform(there).iloc[:, 0].tolist() == (there.amount > limit).tolist()


@pytest.mark.parametrize(
    ("low", "high", "written"),
    [(798.61, 801.2, 800), (28, 29, 28), (0.34871, 0.3611, 0.35), (-2.47, -2.2, -2.4), (-1.5, 0.2, 0), (9, 12, 9)],
)
def test_the_fewest_digits_that_keep_the_rows(low, high, written):
    assert shortest(low, high) == written


def test_a_filter_is_honoured_or_refused_with_a_target_and_noted_elsewhere():
    frame = NULLS["Claims divided by exposure"].make(np.random.default_rng(0), True)[:2000]
    assert {len(pick.conditions) for pick in redtopk.mine(frame, 3, target="y", min_size=3)} <= {2, 3}
    with pytest.raises(redtopk.UsageError, match="min_confidence needs a target that is yes or no"):
        redtopk.mine(frame, target="y", min_confidence="1%")
    with pytest.raises(redtopk.UsageError, match=r"fdr does not go with the groups of target; .* add method='mms'"):
        redtopk.mine(frame, target="kind=a", fdr=0.05)
    picks = redtopk.mine([["a", "b", "c"], ["d", "e", "f"]] * 20, 1, min_size=3)
    assert picks.method == "mms" and any("min_size=3 chose method='mms'" in note for note in picks.notes)


@pytest.mark.parametrize("name", ["Each month has its favourites", "Each item is on sale for six weeks"])
def test_rules_for_an_item_allow_for_its_season(name):
    rng = np.random.default_rng(0)
    lines = shops.with_pair(shops.NULLS[name](rng), rng)
    picks = redtopk.mine(lines, 3, rules=True, rhs=["item 3", "item 11", "item 30", "planted b"])
    assert [pick.items for pick in picks if not pick.could_be_chance] == [shops.PLANTED]
