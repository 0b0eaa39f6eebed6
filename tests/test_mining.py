import random

import pytest

import oracle
import redtopk
from redtopk.mining import frequent


def best_itemsets(baskets, itemsets, k, method):
    sets = [oracle.tidset(baskets, items) for items in itemsets]
    return [itemsets[p] for p, _ in oracle.greedy([len(tids) / len(baskets) for tids in sets], sets, k, method)]


@pytest.fixture(params=[-(10**6), 10**9], ids=["pairs from baskets", "pairs from bitsets"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(frequent, "_WORDS_PER_ITEM", request.param)
    monkeypatch.setattr(frequent, "_CHUNK", 7)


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
    picks = [pick.items for pick in redtopk.mine(baskets, k, method, **keywords)]
    assert picks == best_itemsets(baskets, itemsets, k, method)

    heads, rhs = rng.choice([1, 2]), rng.choice([[], ["10", "B"]])
    rules = [rule for rule in oracle.rules_of(itemsets, heads) if not rhs or {*rhs} & {*rule[1]}]
    selection = redtopk.mine(baskets, k, method, rules=True, max_rhs_size=heads, rhs=rhs, **keywords)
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
def test_the_limit_leaves_the_lowest_support_that_fits(limit):
    baskets = oracle.random_baskets(random.Random(1), 60, "abcdefgh", most=8)
    counts = {items: len(oracle.tidset(baskets, items)) for items in oracle.all_itemsets(baskets)}
    lowest = min(least for least in range(1, 61) if sum(count >= least for count in counts.values()) <= limit)
    selection = redtopk.mine(baskets, k=8, method="mms", max_candidates=limit)
    assert (selection.min_count, selection.min_support) == (lowest, lowest / 60)
    assert f"({lowest} transactions)" in selection.notes[0]
    fitting = [items for items, count in counts.items() if count >= lowest]
    assert [pick.items for pick in selection] == best_itemsets(baskets, fitting, 8, "mms")


@pytest.mark.parametrize("size", [40, 50_000])
def test_one_large_basket_does_not_blow_up(size):
    large = list(map(str, range(size)))
    selection = redtopk.mine([large, ["0", "1"], ["2", "3"]], max_candidates=20_000)
    assert ([pick.items for pick in selection], selection.min_count) == ([("0", "1"), ("2", "3")], 2)
    with pytest.raises(redtopk.InputError, match="--max-candidates 20000"):
        redtopk.mine([large], max_candidates=20_000)


def test_the_explanation_counts_all_itemsets():
    baskets = oracle.random_baskets(random.Random(2), 50, "abcdef", most=6)
    mined = redtopk.mine(baskets, k=2, explain=True)
    assert mined.picks == redtopk.select(oracle.all_itemsets(baskets), baskets, k=2, explain=True).picks
    assert mined[0].stands_for > 3


def test_a_measure_without_a_ceiling_needs_a_threshold():
    with pytest.raises(redtopk.UsageError, match=r"--measure lift needs --min-support .* try --min-count 2"):
        redtopk.mine(oracle.BASKETS, measure="lift")
    rules = oracle.rules_of(i for i in oracle.all_itemsets(oracle.BASKETS) if len(oracle.tidset(oracle.BASKETS, i)) > 2)
    selection = redtopk.mine(oracle.BASKETS, 4, rules=True, measure="confidence", min_support=0.3)
    assert [(p.lhs, p.rhs) for p in selection] == oracle.select_rules(oracle.BASKETS, rules, 4, measure="confidence")


@pytest.mark.parametrize(
    ("baskets", "keywords", "message"),
    [
        (oracle.BASKETS, {"min_count": 7}, r"--min-count; the highest support is 0.6 \(6 transactions\)"),
        ([["a|b"], ["a|c"]], {}, "no transaction has more than one item, such as 'a|b'"),
        ([[["a"], ["b"]]], {}, "these are sequences"),
    ],
)
def test_messages(baskets, keywords, message):
    with pytest.raises(redtopk.InputError, match=message):
        redtopk.mine(baskets, **keywords)


def test_letter_case():
    baskets = [["Milk", "tea"], ["milk", "tea"], ["milk", "MILK", "Tea"]]
    assert "'MILK', 'Milk', 'milk' and 1 more" in redtopk.mine(baskets, k=1).notes[0]
    merged = redtopk.mine(baskets, k=1, ignore_case=True, include="TEA")
    assert (merged.render(), merged.notes) == ("{milk,tea} 1\n", ())
    assert redtopk.select([["MILK", "TEA"]], baskets, ignore_case=True)[0].count == 3
