import math
import random
from fractions import Fraction

import pytest

import oracle
import redtopk
from helpers import refused
from oracle import BASKETS, PATTERNS

RULES = oracle.rules_of(oracle.all_itemsets(BASKETS), 2)


def sides(selection):
    return [(pick.lhs, pick.rhs) for pick in selection]


@pytest.mark.parametrize("measure", oracle.RULE_MEASURES)
@pytest.mark.parametrize("seed", range(12))
def test_given_and_derived_rules_equal_the_oracle(seed, measure):
    rng = random.Random(seed)
    baskets = [list("abc"), *oracle.random_baskets(rng, rng.choice([4, 15, 64]), "abcdef", most=4)]
    itemsets = oracle.all_itemsets(baskets)
    itemsets = rng.sample(itemsets, len(itemsets) // 2)  # their subsets are often missing, as for closed itemsets
    heads, method = rng.choice([1, 2]), rng.choice(["mas", "mms"])
    rules = oracle.rules_of(itemsets, heads)
    expected = oracle.select_rules(baskets, rules, 6, method, measure)
    assert sides(redtopk.select(rules, baskets, 6, method, measure=measure)) == expected
    derived = redtopk.select(itemsets, baskets, 6, method, measure=measure, rules=True, max_rhs_size=heads)
    assert (sides(derived), derived.n_candidates) == (expected, len(rules))


@pytest.mark.parametrize(
    ("keywords", "passes"),
    [
        ({"lhs": ["a", "e"]}, lambda lhs, rhs, a, ab: {"a", "e"} & {*lhs}),
        ({"rhs": "d"}, lambda lhs, rhs, a, ab: "d" in rhs),
        ({"include": ["e"]}, lambda lhs, rhs, a, ab: "e" in lhs + rhs),
        ({"exclude": ["a", "e"]}, lambda lhs, rhs, a, ab: not {"a", "e"} & {*lhs, *rhs}),
        ({"min_size": 3, "max_size": 3}, lambda lhs, rhs, a, ab: len(lhs + rhs) == 3),
        ({"max_rhs_size": 1}, lambda lhs, rhs, a, ab: len(rhs) == 1),
        ({"min_support": "30%"}, lambda lhs, rhs, a, ab: ab >= 3),
        ({"min_count": 4}, lambda lhs, rhs, a, ab: ab >= 4),
        ({"min_confidence": 0.6}, lambda lhs, rhs, a, ab: Fraction(ab, a) >= Fraction(3, 5)),
    ],
)
def test_filters_apply_before_selection(keywords, passes):
    kept = [rule for rule in RULES if passes(*rule, *oracle.rule_counts(BASKETS, rule)[1::2])]
    selection = redtopk.select(RULES, BASKETS, k=4, measure="leverage", **keywords)
    assert (sides(selection), selection.n_candidates) == (oracle.select_rules(BASKETS, kept, 4), len(kept))


def test_thresholds_are_exact():
    baskets = [["a", "b"]] * 7 + [["a"]] * 18
    assert 0.28 * 25 > 7
    assert len(redtopk.select([(["a"], ["b"])], baskets, min_support=0.28, min_confidence="28%", measure="lift")) == 1
    with refused(r"--min-support 0.2801 removed the last 1 rule; .* is 0.28 \(7 "):
        redtopk.select([(["a"], ["b"])], baskets, min_support=0.2801)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"min_support": 10}, "ambiguous: write 10% .* or --min-count 10"),
        ({"min_support": "-1"}, "takes a fraction"),
        ({"rhs": "a"}, "--rhs applies to rules.*--rules"),
        (
            {"measure": "confidence"},
            "not defined for itemsets, which take surprise, value, support, lift, all-confidence",
        ),
        ({"measure": "levrage"}, "Did you mean leverage.*teii"),
        ({"include": "A"}, "--include 'A': no transaction has this item; the transactions have 'a'"),
        ({"min_size": 4}, "--min-size 4 removed the last 10 itemsets; the largest size is 3"),
        ({"rules": True, "exclude": "e", "rhs": "b", "lhs": "d", "min_confidence": 0.9}, "highest confidence is 0.75"),
        ({"rules": True, "fdr": 0.01}, "--fdr 0.01 removed the last 23 rules"),
    ],
)
def test_messages(keywords, message):
    with refused(message):
        redtopk.select(PATTERNS, BASKETS, **keywords)


def test_a_misspelt_item_gets_a_suggestion():
    with pytest.raises(redtopk.InputError, match="did you mean 'whole milk'"):
        redtopk.mine([["whole milk", "bread"]], rules=True, rhs="whole mlik")


@pytest.mark.parametrize("from_other_data", [True, False])
def test_false_discovery_rate(from_other_data):
    rng = random.Random(5)
    baskets = [basket + ["x", "y"] * ("a" in basket) for basket in oracle.random_baskets(rng, 90, "abcd", most=2)]
    rules = oracle.rules_of([itemset for itemset in oracle.all_itemsets(baskets) if len(itemset) <= 3])

    def fisher(n, a, b, ab):
        return sum(math.comb(a, i) * math.comb(n - a, b - i) for i in range(ab, min(a, b) + 1)) / math.comb(n, b)

    def weight(lhs):
        return 1 / len(rules) if from_other_data else 1 / (6 * math.comb(5, len(lhs)) * 2 ** len(lhs))

    p = {rule: fisher(*oracle.rule_counts(baskets, rule)) for rule in rules}
    weighted = {rule: value / weight(rule[0]) for rule, value in p.items()}
    step = 0.05 / sum(1 / i for i in range(1, (len(rules) if from_other_data else 3**6) + 1))
    cutoff = max(value for rank, value in enumerate(sorted(weighted.values()), 1) if value <= rank * step)
    expected = {rule: value for rule, value in p.items() if weighted[rule] <= cutoff}

    keywords = {"measure": "lift", "fdr": 0.05, "adjust": "none", "skip_unseen": from_other_data}
    selection = redtopk.select(rules, baskets, len(rules), **keywords)
    assert 0 < len(expected) < len(rules) == selection.n_tests
    assert {(pick.lhs, pick.rhs): pick.p_value for pick in selection} == pytest.approx(expected, rel=1e-9, abs=0)


def test_itemset_measures():
    def support(items):
        return len(oracle.tidset(BASKETS, items)) / 10

    for pick in redtopk.select(PATTERNS, BASKETS, measure="lift"):
        assert pick.significance == pytest.approx(support(pick.items) / math.prod(map(support, pick.items)))
    for pick in redtopk.select(PATTERNS, BASKETS, measure="all-confidence"):
        assert pick.significance == pytest.approx(support(pick.items) / max(map(support, pick.items)))


def test_too_many_rules_are_refused_at_once():
    items = list(map(str, range(60)))
    with pytest.raises(redtopk.InputError, match="more rules than the limit"):
        redtopk.select([items], [items], rules=True, max_rhs_size=30)
