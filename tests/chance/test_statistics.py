"""Verdicts, corrections for the search and bounds, on counts that are made to lie at their edges."""

import math
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import redtopk
from helpers import refused
from redtopk.chance import inference
from redtopk.chance.bounds import AnySideBound

RULE = (["a"], ["b"])


def two_by_two(n, a, b, ab, left="a", right="b"):
    """Of n baskets, `a` have the left items, `b` the right ones, and `ab` both."""
    return [[*left, *right]] * ab + [[*left]] * (a - ab) + [[*right]] * (b - ab) + [["z"]] * (n - a - b + ab)


def hoeffding(count, expected, trials):
    return math.exp(-trials * stats.entropy([count, trials - count], [expected, trials - expected]))


def harmonic(n):
    return math.log(n) + np.euler_gamma + 1 / (2 * n)


def order_lines(baskets, prices):
    rows = [(order, item, prices[item]) for order, basket in enumerate(baskets) for item in basket]
    return pd.DataFrame(rows, columns=["order", "item", "amount"])


def by_value(lines, k, **keywords):
    return redtopk.mine(lines, k, "mms", measure="value", value_column="amount", adjust="none", **keywords)


@pytest.mark.parametrize("pattern", [["a", "b"], RULE], ids=["itemset", "rule"])
@pytest.mark.parametrize("ab", range(10, 19))
def test_a_pick_holds_by_fishers_test_at_five_percent(pattern, ab):
    other = two_by_two(100, 30, 40, ab)
    [pick] = redtopk.select([pattern], two_by_two(100, 30, 40, 28), measure="surprise", adjust="none", validate=other)
    p = stats.fisher_exact([[ab, 30 - ab], [40 - ab, 30 + ab]], alternative="greater").pvalue
    assert pick.held == (p <= 0.05)
    assert pick.validation["significance"] == pytest.approx(ab * math.log(ab / 12) - (ab - 12) if ab > 12 else 0)


@pytest.mark.parametrize(("ab", "held"), [(11, None), (12, None), (13, True)])
def test_only_a_pick_above_its_expected_count_has_a_verdict(ab, held):
    baskets, other = two_by_two(100, 30, 40, ab), two_by_two(100, 30, 40, 28)
    assert redtopk.select([RULE], baskets, measure="support", adjust="none", validate=other)[0].held is held


@pytest.mark.parametrize(("measure", "is_recounted"), [("implication-intensity", True), ("pdi", False)])
def test_a_score_that_depends_on_the_other_candidates_is_not_recounted(measure, is_recounted):
    baskets = two_by_two(100, 30, 40, 20)
    selection = redtopk.select([RULE, RULE[::-1]], baskets, measure=measure, adjust="none", validate=baskets)
    assert ["significance" in pick.validation for pick in selection] == [is_recounted] * 2


@pytest.mark.parametrize(("a", "b", "given"), [(30, 40, "a"), (40, 30, "b")])
def test_the_rarer_side_of_an_itemset_is_the_given_one(a, b, given):
    [pick] = redtopk.select([["a", "b"]], two_by_two(100, a, b, 25), measure="surprise", adjust="none")
    assert (pick.split.given, pick.split.count) == ([[given]], 30)


@pytest.mark.parametrize("ab", range(17, 25))
def test_value_ranks_only_what_beats_chance(ab):
    lines = order_lines(two_by_two(100, 30, 40, ab), {"a": 7.5, "b": 2.5, "z": 1.5})
    keywords = {"measure": "value", "value_column": "amount", "adjust": "none"}
    for find in (lambda: by_value(lines, 1), lambda: redtopk.select([["a", "b"]], lines, **keywords)):
        if math.comb(3, 2) * 2 * hoeffding(ab, 12, 30) <= 0.05:
            assert find()[0].significance == pytest.approx(10 * (ab - 12))
        else:
            with refused("no itemset beats chance"):
                find()


@pytest.mark.parametrize(("left", "right"), [("a", "bc"), ("ab", "cd"), ("a", "bcd"), ("abc", "d")])
def test_a_rule_stands_for_all_rules_of_its_form(left, right):
    baskets = two_by_two(200, 50, 60, 45, left, right) + [[item] for item in "abcdefg" if item not in left + right]
    n, items = len(baskets), 8
    forms = [(sides.count("left"), sides.count("right")) for sides in product(["left", "right", None], repeat=items)]
    possible = forms.count((len(left), len(right)))
    [pick] = redtopk.select([([*left], [*right])], baskets, measure="lift", fdr=0.05, adjust="none")

    tail = hoeffding(45, 50 * 60 / n, 50)
    assert pick.p_chance == pytest.approx(tail * possible * 2 ** (len(left + right) - 1), rel=1e-6, abs=0)
    share = 2.0 ** -len(left) * (2.0 ** -len(right) if len(right) > 1 else 1)
    p = stats.hypergeom.sf(44, n, 50, 60)
    assert pick.p_adjusted == pytest.approx(p * possible / share * harmonic(3**items), rel=1e-6, abs=0)


def test_a_named_right_side_narrows_the_possible_rules():
    baskets = two_by_two(200, 50, 60, 45, "a", "bc") + [[item] for item in "defg"]
    forms = product(["left", "right", None], repeat=8)
    possible = sum((sides.count("left"), sides.count("right"), sides[1]) == (1, 2, "right") for sides in forms)
    [pick] = redtopk.select([(["a"], ["b", "c"])], baskets, measure="surprise", rhs="b", adjust="none")
    assert possible == 42
    assert pick.p_chance == pytest.approx(hoeffding(45, 50 * 60 / 204, 50) * possible * 2**2, rel=1e-6, abs=0)


def test_the_limit_on_rules_is_the_most_that_could_be_discovered():
    baskets = two_by_two(100, 30, 40, 28) + [[f"item{i}"] for i in range(27)]
    [pick] = redtopk.select([RULE], baskets, measure="lift", fdr=0.05, adjust="none")
    p = stats.hypergeom.sf(27, 127, 30, 40)
    assert pick.p_adjusted == pytest.approx(p * 30 * 29 * 2 * harmonic(20_000_000), rel=1e-6, abs=0)


def test_discoveries_beyond_the_most_do_not_lower_the_rate():
    rates = inference.false_discovery_rates(np.full(10, 1e-4), np.full(10, math.log(0.1)), 3)
    assert rates == pytest.approx([1e-4 / 0.1 / 3 * (1 + 1 / 2 + 1 / 3)] * 10)


def test_the_stratified_p_value_bounds_the_exact_one_close_to_the_expected_count():
    n, a, b = np.array([[200, 300], [1, 1], [150, 3]])
    exact = np.convolve(*(stats.hypergeom.pmf([0, 1], *margins) for margins in zip(n, a, b, strict=True)))
    ours = inference.p_values(n, np.tile(a, (2, 1)), np.tile(b, (2, 1)), np.array([1, 2]))
    assert ours[0] >= exact[1:].sum() and ours[1] >= exact[2]


def test_the_bound_on_rules_of_any_form_is_the_best_that_a_rarer_rule_could_score():
    n, counts = 500, np.arange(1, 501)
    expected = counts * counts / n  # at its lowest, where neither side occurs without the other
    scores = counts * np.log(counts / expected) - (counts - expected)
    bound, patterns = AnySideBound(SimpleNamespace(strata=np.array([n]))), np.zeros((n, 2), int)
    assert bound.of_growth(patterns, counts[:, None]) == pytest.approx(np.maximum.accumulate(scores), rel=1e-4)
    for count, score in zip(counts, scores, strict=True):
        assert bound.least_counts(patterns[:1], score)[0] <= count


def test_cheap_items_grow_into_the_most_valuable_bundle():
    baskets = [list("abcdef")] * 20 + [list("xy")] * 20 + [["z"]] * 160
    lines = order_lines(baskets, dict.fromkeys("abcdefz", 1.5) | {"x": 4.25, "y": 4.25})
    [pick] = by_value(lines, 1, max_size=6)
    assert (pick.items, pick.significance) == (tuple("abcdef"), pytest.approx(6 * 1.5 * (20 - 20 * 20 / 200)))


@pytest.mark.parametrize("elsewhere", [0.25, -30.5], ids=["a low price", "a discount"])
def test_an_items_cheap_sales_do_not_hide_its_dear_ones(elsewhere):
    baskets = [list("ab")] * 20 + [list("xy")] * 20 + [["a"], ["b"]] * 20 + [["z"]] * 320
    lines = order_lines(baskets, {"a": 10.5, "b": 10.5, "x": 8.5, "y": 8.5, "z": 0.5})
    lines.loc[lines.order.between(40, 79), "amount"] = elsewhere
    [pick] = by_value(lines, 1, count_returns=True)
    assert (pick.items, pick.significance) == (("a", "b"), pytest.approx(21 * (20 - 40 * 40 / 400)))


def test_a_discount_does_not_hide_the_rest_of_its_bundle():
    baskets = [list("abc")] * 20 + [list("xy")] * 20 + [["z"]] * 160
    lines = order_lines(baskets, {"a": -30.5, "b": 10.5, "c": 10.5, "x": 8.5, "y": 8.5, "z": 0.5})
    assert [pick.items for pick in by_value(lines, 2, count_returns=True, max_size=3)] == [("b", "c"), ("x", "y")]


def test_items_that_most_baskets_have_grow_into_the_highest_leverage():
    baskets = [list("abcd")] * 30 + [[*pair, *more] for pair in ("ab", "ac", "bc") for more in [""] + ["xy"] * 9]
    [pick] = redtopk.mine(baskets, 1, "mms", rules=True, measure="leverage", adjust="none")
    assert (pick.lhs, pick.rhs, pick.significance) == (("a", "b", "c"), ("d",), pytest.approx(0.5 - 0.5 * 0.5))
