import random
import re

import pytest

import oracle
import redtopk
from helpers import refused


def best_itemsets(baskets, itemsets, k, method):
    sets = [oracle.tidset(baskets, items) for items in itemsets]
    return [itemsets[p] for p, _ in oracle.greedy([len(tids) / len(baskets) for tids in sets], sets, k, method)]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(40))
def test_equals_brute_force(seed):
    rng = random.Random(seed)
    names = ["10", "9", "a", "B", "ab", "é", "z"]
    baskets = [names[:3], names[2:6], *oracle.random_baskets(rng, rng.choice([2, 12, 64, 65]), names)]
    baskets[0] += names[:1]  # a repeat counts once
    k, method = rng.choice([1, 4, 9]), rng.choice(["mas", "mms"])
    keywords, passes = rng.choice(
        [
            ({}, lambda items: True),
            ({"include": ["a", "9"]}, lambda items: {"a", "9"} & {*items}),
            ({"exclude": "a", "max_size": 2}, lambda items: "a" not in items and len(items) == 2),
            ({"min_size": 3}, lambda items: len(items) >= 3),
        ]
    )
    itemsets = list(filter(passes, oracle.all_itemsets(baskets)))
    picks = [pick.items for pick in redtopk.mine(baskets, k, method, measure="support", **keywords)]
    assert picks == best_itemsets(baskets, itemsets, k, method)

    heads, rhs = rng.choice([1, 2]), rng.choice([[], ["10", "B"]])
    rules = [rule for rule in oracle.rules_of(itemsets, heads) if not rhs or {*rhs} & {*rule[1]}]
    selection = redtopk.mine(
        baskets, k, method, rules=True, measure="leverage", max_rhs_size=heads, rhs=rhs, **keywords
    )
    assert [(pick.lhs, pick.rhs) for pick in selection] == oracle.select_rules(baskets, rules, k, method)
    assert selection.min_support is None


@pytest.mark.usefixtures("either_way")
def test_weights_count_as_repeats(write):
    rng = random.Random(0)
    weighted = [(basket, rng.randint(0, 5)) for basket in oracle.random_baskets(rng, 40)]
    path = write("".join(f"{' '.join(basket)} {weight}\n" for basket, weight in weighted))
    repeated = [basket for basket, weight in weighted for _ in range(weight)]
    assert redtopk.mine(path, weighted=True, rules=True).picks == redtopk.mine(repeated, rules=True).picks


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("limit", [8, 20, 50, 100])
def test_the_limit_finishes_the_short_patterns_first(limit):
    baskets = oracle.random_baskets(random.Random(1), 60, "abcdefgh", most=8)
    selection = redtopk.mine(baskets, 12, "mms", measure="support", max_candidates=limit)
    size, count = selection.max_size, selection.min_count or 61
    for_pairs = re.search(r"the pairs that are in at least (\d+)", selection.notes[0])
    least = dict.fromkeys(range(size + 1), 1) | ({2: int(for_pairs[1])} if for_pairs else {})
    searched = [i for i in oracle.all_itemsets(baskets) if len(oracle.tidset(baskets, i)) >= least.get(len(i), count)]
    assert size == {8: 1, 20: 1, 50: 2, 100: 3}[limit]
    assert "The rest were not searched: they are more than max_candidates" in selection.notes[0]
    assert [pick.items for pick in selection] == best_itemsets(baskets, searched, 12, "mms")


@pytest.mark.parametrize("size", [40, 5000])
def test_one_large_basket_does_not_blow_up(size):
    large = list(map(str, range(size)))
    selection = redtopk.mine([large, ["0", "1"], ["2", "3"]], measure="support", max_candidates=20_000)
    assert [pick.items for pick in selection[:2]] == [("0", "1"), ("2", "3")]
    assert (selection.max_size, selection.min_count) == (3 if size == 40 else 1, 2)


@pytest.mark.parametrize("measure", ["surprise", "leverage"])
def test_a_rare_item_gets_its_rules(measure):
    baskets = [["rare", *map(str, range(25))], *oracle.random_baskets(random.Random(0), 50, list(map(str, range(30))))]
    selection = redtopk.mine(
        baskets, 10, "mms", rules=True, rhs="rare", measure=measure, adjust="none", max_candidates=5000
    )
    assert [pick.rhs for pick in selection] == [("rare",)] * 10


def test_the_explanation_counts_all_itemsets():
    baskets = oracle.random_baskets(random.Random(2), 50, "abcdef", most=6)
    mined = redtopk.mine(baskets, k=2, measure="support", explain=True)
    read = redtopk.select(oracle.all_itemsets(baskets), baskets, k=2, explain=True)
    assert mined.render() == read.render()
    assert mined[0].stands_for > 3


def test_a_measure_without_a_ceiling_needs_a_threshold():
    with refused(r"--measure lift needs --min-support .* try --min-count 2"):
        redtopk.mine(oracle.BASKETS, measure="lift")
    rules = oracle.rules_of(i for i in oracle.all_itemsets(oracle.BASKETS) if len(oracle.tidset(oracle.BASKETS, i)) > 2)
    selection = redtopk.mine(oracle.BASKETS, 4, rules=True, measure="confidence", min_support=0.3)
    assert [(p.lhs, p.rhs) for p in selection] == oracle.select_rules(oracle.BASKETS, rules, 4, measure="confidence")


@pytest.mark.parametrize(
    ("baskets", "keywords", "message"),
    [
        (
            oracle.BASKETS,
            {"min_count": 7, "method": "mms"},
            r"--min-count; the highest support is 0.6 \(6 transactions\)",
        ),
        (oracle.BASKETS, {"min_count": 7}, "no pattern of two or more items passes --min-count"),
        ([["a|b"], ["a|c"]], {}, r"no transaction has more than one item, such as 'a\|b'"),
        ([[["a", "b"]]], {}, "no sequence has more than one event"),
        ([["a", "b"], ["a", "b"]], {}, "no itemset is more frequent than expected. .*--adjust none.*--measure support"),
    ],
)
def test_messages(baskets, keywords, message):
    with refused(message):
        redtopk.mine(baskets, **keywords)


def test_letter_case():
    baskets = [["Milk", "tea"], ["milk", "tea"], ["milk", "MILK", "Tea"]]
    assert "'MILK', 'Milk', 'milk' and 1 more" in redtopk.mine(baskets, k=1, measure="support").notes[0]
    merged = redtopk.mine(baskets, k=1, measure="support", ignore_case=True, include="TEA")
    assert (merged.render(), merged.notes) == ("{milk,tea} 1\n", ())
    assert redtopk.select([["MILK", "TEA"]], baskets, ignore_case=True)[0].count == 3
