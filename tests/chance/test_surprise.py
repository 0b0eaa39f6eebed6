"""Surprise, mined or read, against brute force over all patterns and all their splits."""

import math
import random
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import oracle
import redtopk
from helpers import refused
from redtopk.chance import inference
from redtopk.counting.postings import size_classes
from surprise_cases import check

FILTERS = [
    ({}, lambda items, count: True),
    ({"include": ["a", "c"]}, lambda items, count: {"a", "c"} & {*items}),
    ({"exclude": "b", "max_size": 3}, lambda items, count: "b" not in items and len(items) <= 3),
    ({"min_count": 9}, lambda items, count: count >= 9),
]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(24))
def test_itemsets_and_rules(seed, write):
    rng = random.Random(seed)
    weighted = [(basket, rng.randint(1, 1 + 2 * (seed % 2))) for basket in oracle.themed_baskets(rng, 150) if basket]
    baskets = [basket for basket, weight in weighted for _ in range(weight)]
    given = write("".join(f"{' '.join(b)} {w}\n" for b, w in weighted)) if seed % 2 else baskets
    k, method, adjust = rng.choice([1, 4, 12]), rng.choice(["mms", "mas"]), rng.choice(["size", "none"])
    keywords, passes = FILTERS[seed // 2 % 4]
    keywords = keywords | {"k": k, "method": method, "adjust": adjust, "weighted": bool(seed % 2)}
    strata = oracle.strata([len(b) * (adjust == "size") for b in baskets])
    everything = oracle.all_itemsets(baskets)
    itemsets = [items for items in everything if passes(items, len(oracle.tidset(baskets, items)))]

    truth = oracle.Surprise(baskets, strata)
    for find in (redtopk.mine, partial(redtopk.select, everything, measure="surprise")):
        if any(truth.score((items,)) for items in itemsets):
            check(find(given, **keywords), truth, [(items,) for items in itemsets], k, method)
        else:
            with refused("no itemset is more frequent than expected"):
                find(given, **keywords)

    more, wanted = rng.choice(
        [
            ({}, lambda lhs, rhs: True),
            ({"rhs": ["a", "d", "e"]}, lambda lhs, rhs: {"a", "d", "e"} & {*rhs}),
            ({"lhs": ["c", "d", "f"]}, lambda lhs, rhs: {"c", "d", "f"} & {*lhs}),
            ({"min_confidence": 0.5}, lambda lhs, rhs: 2 * len(truth.tids((lhs, rhs))) >= len(truth.tids((lhs,)))),
            ({"max_rhs_size": 2}, lambda lhs, rhs: True),
        ]
    )
    rules = [rule for rule in oracle.rules_of(itemsets, more.get("max_rhs_size", 1)) if wanted(*rule)]
    truth, heads = oracle.Surprise(baskets, strata, "rule"), len(more.get("rhs", ()))
    short = [rule for rule in rules if len(rule[0]) <= 3]
    if all(truth.score(rule) is None for rule in rules):
        with refused("no rule is more frequent than expected"):
            redtopk.mine(given, rules=True, **keywords, **more)
        return
    check(redtopk.mine(given, rules=True, **keywords, **more), truth, short, k, method, heads)
    check(redtopk.select(everything, given, rules=True, **keywords, **more), truth, rules, k, method, heads)


@pytest.mark.parametrize("seed", range(6))
def test_long_itemsets_have_their_worst_split(seed):
    rng = random.Random(seed)
    blocks = ["abc", "de", "fgh"]
    baskets = [[i for block in blocks if rng.random() < 0.6 for i in block if rng.random() < 0.95] for _ in range(120)]
    truth = oracle.Surprise(baskets, oracle.strata(list(map(len, baskets))))
    itemsets = [tuple(sorted(rng.sample("abcdefgh", size))) for size in (4, 5, 6, 7, 8)]
    for pick in redtopk.select(itemsets, baskets):
        assert pick.expected == pytest.approx(truth.expected((pick.items,)))
        assert pick.p_chance == pytest.approx(truth.p_chance((pick.items,)))


def test_too_many_splits_are_refused_only_when_they_score():
    rng, items = random.Random(0), [f"i{item}" for item in range(30)]
    baskets = [[item for item in items if rng.random() < 0.9] for _ in range(60)] + [items] * 30
    assert redtopk.select([items], baskets, adjust="none")[0].expected is None
    with pytest.raises(redtopk.InputError, match=r"position 0: .* more splits to try than the limit"):
        redtopk.select([items], baskets, measure="surprise", adjust="none")


def test_the_size_classes_are_half_octaves():
    sizes = [*range(300), 4096, 4097, 10**6]
    assert size_classes(np.array(sizes)).tolist() == [(s * s - 1).bit_length() if s else 0 for s in sizes]


def test_large_baskets_are_no_association():
    rng = random.Random(0)
    baskets = [rng.sample(range(40), rng.choice([2, 20])) for _ in range(600)]
    adjusted = redtopk.mine(baskets, k=3, max_size=2)
    assert all(pick.could_be_chance for pick in adjusted)
    assert "nothing here beats chance" in adjusted.notes[0]
    assert "--adjust none" in adjusted.notes[0].with_flags and "--measure support" in adjusted.notes[0].with_flags
    assert "1?" in adjusted.render("table") and "could be chance" in adjusted.render("html")
    assert not redtopk.mine(baskets, k=3, max_size=2, adjust="none")[0].could_be_chance


def test_no_probability_is_zero():
    selection = redtopk.mine([["a", "b"], ["c", "d"]] * 5000, k=1, rules=True, fdr=0.05, min_count=2)
    assert min(selection[0].p_chance, selection[0].p_value, selection[0].p_adjusted) > 0
    assert "<1e-300" in selection.render("table", width=200)


def test_the_productive_filter_works_with_any_measure():
    baskets = oracle.themed_baskets(random.Random(3), 300)
    truth = oracle.Surprise(baskets, oracle.strata(list(map(len, baskets))), "rule")
    rules = [rule for rule in oracle.rules_of(oracle.all_itemsets(baskets)) if truth.is_productive(*rule)]
    selection = redtopk.mine(baskets, 8, rules=True, measure="leverage", productive=True)
    assert [(pick.lhs, pick.rhs) for pick in selection] == oracle.select_rules(baskets, rules, 8)


def test_independent_items_pass_no_false_discovery_rate():
    rng = np.random.default_rng(0)
    baskets = [np.flatnonzero(row).tolist() for row in rng.random((5000, 200)) < 0.02]
    for adjust in ("size", "none"):
        with pytest.raises(redtopk.InputError, match=r"fdr=0\.05 removed the last"):
            redtopk.mine(baskets, rules=True, fdr=0.05, min_count=8, adjust=adjust)
    frequent = [(pick.lhs, pick.rhs) for pick in redtopk.mine(baskets, 30, rules=True, measure="lift", min_count=8)]
    with pytest.raises(redtopk.InputError, match=r"fdr=0\.05 removed the last"):
        redtopk.select(frequent, baskets, fdr=0.05)


def test_fishers_test_equals_scipys():
    rng = np.random.default_rng(0)
    for n in (12, 500, 90_000):
        a, b = rng.integers(1, n, (2, 100))
        ab = np.minimum(a * b // n + 1 + rng.integers(0, 2 + math.isqrt(n), 100), np.minimum(a, b))
        ours = inference.p_values(np.array([n]), a[:, None], b[:, None], ab)
        assert ours == pytest.approx(stats.hypergeom.sf(ab - 1, n, a, b).clip(min=1e-300), rel=1e-7)


def test_the_stratified_p_value_bounds_the_exact_one():
    n, a, b = np.array([[200, 300, 250], [10, 40, 60], [20, 25, 30]])
    exact = np.ones(1)
    for margins in zip(n, a, b, strict=True):
        exact = np.convolve(exact, stats.hypergeom.pmf(np.arange(31), *margins))
    counts = np.arange(14, 30)
    ours = inference.p_values(n, np.tile(a, (16, 1)), np.tile(b, (16, 1)), counts)
    tails = exact[::-1].cumsum()[::-1][counts]
    assert (ours >= tails).all() and (np.log(ours) < 0.75 * np.log(tails)).all()


def test_mantel_haenszel_equals_statsmodels():
    from statsmodels.stats.contingency_tables import StratifiedTable

    for tables in np.random.default_rng(0).integers(2, 30, (20, 2, 2, 3)) * np.array([[4, 1], [1, 4]])[:, :, None]:
        margins = tables.sum(axis=(0, 1)), tables[0].sum(axis=0), tables[:, 0].sum(axis=0), tables[0, 0]
        z = inference.mantel_haenszel(*(counts[None] for counts in margins))[0]
        assert z**2 == pytest.approx(StratifiedTable(tables).test_null_odds(correction=True).statistic)


def test_equal_weights_give_benjamini_yekutieli():
    p = np.random.default_rng(0).random(50) ** 6
    rates = inference.false_discovery_rates(p, np.full(50, -math.log(50)), 50)
    assert rates == pytest.approx(stats.false_discovery_control(p, method="by"))


def test_the_rate_is_shared_among_all_possible_rules():
    baskets = [["a", "b"]] * 30 + [list(pair) for pair in combinations("acdefg", 2)] * 4
    [pick] = redtopk.mine(baskets, 1, rules=True, fdr=0.05, min_count=20, adjust="none")
    harmonic = sum(1 / i for i in range(1, 3**7 + 1))
    assert pick.p_value == pytest.approx(stats.hypergeom.sf(29, 90, 30, 50))
    assert pick.p_adjusted == pytest.approx(pick.p_value * (7 * 6 * 2) * harmonic / 2)
