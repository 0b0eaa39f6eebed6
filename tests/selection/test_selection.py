import math
import random
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import oracle
import redtopk
from helpers import refused
from oracle import BASKETS, PATTERNS
from redtopk.selection.greedy import LazyGreedy, greedy
from redtopk.selection.objectives import OBJECTIVES


@pytest.mark.parametrize(
    ("method", "gains", "objective"),
    [
        ("mas", {"bc": 0.6, "ad": 0.3, "de": 0.275, "ab": 0.338095, "cd": 0.282738}, 1.9238),
        ("mms", {"bc": 0.6, "ad": 0.3, "de": 0.25, "cd": 0.228571, "ab": 0.214286}, 1.4929),
    ],
)
def test_worked_example(method, gains, objective):
    selection = redtopk.select(PATTERNS, BASKETS, k=5, method=method)
    assert [("".join(pick.items), round(pick.gain, 6)) for pick in selection] == list(gains.items())
    assert selection.objective == pytest.approx(objective, abs=5e-5)


@pytest.mark.parametrize("method", ["mas", "mms"])
@pytest.mark.parametrize("seed", range(60))
def test_equals_the_oracle(seed, method):
    rng = random.Random(seed)
    baskets = oracle.random_baskets(rng, rng.choice([1, 5, 63, 64, 65, 127, 128, 129]), "abcdefghi", most=7)
    baskets[0] = list("abc")
    itemsets = oracle.all_itemsets(baskets)
    itemsets = rng.sample(itemsets, min(len(itemsets), rng.choice([1, 6, 30, 300])))
    values = rng.choice([[1.0], [0.0], [0.1, 0.2, 0.3], [-2.0, -1.0, 0.0, 1.0], [rng.gauss(1, 1) for _ in range(99)]])
    scores = [rng.choice(values) for _ in itemsets]
    k, by_items = rng.choice([1, 3, 12] + [50] * (len(itemsets) < 50)), seed % 4 == 0
    tids = [oracle.tidset(baskets, items) for items in itemsets]
    sets = list(map(set, itemsets)) if by_items else tids
    expected = oracle.greedy(scores, sets, k, method)

    patterns = list(zip(itemsets, scores, strict=True))
    selection = redtopk.select(patterns, baskets, k, method, redundancy="items" if by_items else "tids")

    assert [(pick.items, pick.significance) for pick in selection] == [patterns[p] for p, _ in expected]
    assert [pick.gain for pick in selection] == pytest.approx([gain for _, gain in expected])
    assert selection.objective == pytest.approx(oracle.objective(scores, sets, [p for p, _ in expected], method))
    for pick, (p, _) in zip(selection, expected, strict=True):
        assert (set(pick.tids.search(1)), len(pick.tids), pick.count) == (tids[p], len(baskets), len(tids[p]))


@pytest.mark.parametrize("method", ["mas", "mms"])
@pytest.mark.parametrize("seed", range(8))
def test_the_search_is_lazy_and_still_eager_in_its_answer(seed, method):
    rng = random.Random(seed)
    sets = [set(rng.sample(range(30), rng.randint(1, 12))) for _ in range(400)]
    scores = [round(rng.paretovariate(1.5), seed % 3) for _ in sets]
    asked = Counter()

    def similarity(these, those):
        asked.update((p, q) for p in these.tolist() for q in those.tolist())
        return np.array([[oracle.jaccard(sets[p], sets[q]) for q in those] for p in these])

    picks = list(islice(LazyGreedy(np.array(scores), similarity, OBJECTIVES[method], batch=1), 20))
    expected = oracle.greedy(scores, sets, 20, method)
    assert [p for p, _ in picks] == [p for p, _ in expected]
    assert asked.total() < 20 * len(sets) / 3


@pytest.mark.parametrize("method", ["mas", "mms"])
@pytest.mark.parametrize("batch", [1, 40, 200])
@pytest.mark.parametrize("seed", range(4))
def test_looking_ahead_changes_no_pick_and_no_gain(seed, batch, method):
    rng = np.random.default_rng(seed)
    scores, alike = rng.pareto(1.5, 150).round(seed), rng.random((150, 150)) ** (1 + 20 * seed)
    problem = (scores, lambda these, those: alike[np.ix_(these, those)], OBJECTIVES[method])
    assert list(LazyGreedy(*problem, batch=batch, looks_ahead=True)) == list(greedy(*problem))


@pytest.mark.parametrize("method", ["mas", "mms"])
def test_objective_of_a_large_selection(method):
    baskets = oracle.random_baskets(random.Random(0), 40, "abcdefgh", most=8)
    selection = redtopk.select(oracle.all_itemsets(baskets), baskets, 140, method)
    scores, sets = [p.significance for p in selection], [oracle.tidset(baskets, p.items) for p in selection]
    assert selection.objective == pytest.approx(oracle.objective(scores, sets, range(140), method))


def test_infinite_and_undefined_scores():
    scores = {"ab": 5, "de": math.inf, "cd": math.nan, "ad": -math.inf}
    selection = redtopk.select({tuple(items): score for items, score in scores.items()}, BASKETS)
    assert selection.render() == "{d,e} inf\n{a,b} 5\n"
    assert selection[0].gain == 5
    assert "left out 2 patterns" in selection.notes[0]
    assert redtopk.select([(["a"], math.inf)], BASKETS)[0].gain == 1


def test_a_pattern_is_picked_once_and_an_empty_one_never():
    selection = redtopk.select([(["a", "b"], 1), ([], 9), (["b", "a", "b"], 2), (["a", "b"], 2)], BASKETS)
    assert selection.render() == "{a,b} 2\n"
    assert "only 1 candidate" in selection.notes[0]


def test_patterns_that_do_not_occur():
    patterns = [(["a", "b"], 1), (["b", "e"], 2), (["a", "zz"], 3)]
    with refused(r"position 2: no transaction has the item 'zz'.*--skip-unseen"):
        redtopk.select(patterns, BASKETS)
    with pytest.raises(redtopk.InputError, match=r"position 1: '\{b,e\}' was picked, but no transaction"):
        redtopk.select(patterns[:2], BASKETS)
    selection = redtopk.select(patterns, BASKETS, k=1, skip_unseen=True)
    assert (selection.render(), selection.notes) == ("{a,b} 1\n", ("skipped 2 patterns that no transaction contains",))


@pytest.mark.parametrize(
    "keywords",
    [{"k": 0}, {"k": 1.5}, {"method": "best"}, {"min_suport": 1}, {"min_size": 3, "max_size": 2}, {"encoding": "hex"}],
)
def test_bad_options(keywords):
    with pytest.raises(redtopk.UsageError):
        redtopk.select(PATTERNS, BASKETS, **keywords)
