"""Overlaps and counts against those of sets."""

import random
from dataclasses import replace

import numpy as np
import pytest

import oracle
from helpers import prepared
from redtopk.counting import itemsets
from redtopk.counting.bitsets import EVERYTHING
from redtopk.counting.index import Index
from redtopk.data.csr import CSR
from redtopk.data.patterns import Kind, Patterns


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("squeezed", [False, True])
@pytest.mark.parametrize(
    "short_cut",
    [
        ("redtopk.counting.bitsets._SHORT", 0),
        ("redtopk.counting.bitsets._THREADS_FROM", 10),
        ("redtopk.counting.itemsets._PROJECTION", -(10**15)),
    ],
    ids=["long rows", "threads", "projections and scans"],
)
def test_overlaps_whatever_the_budget_and_the_short_cuts(monkeypatch, weighted, squeezed, short_cut):
    rng = random.Random(3)
    baskets = oracle.random_baskets(rng, 130, "abcdefghijkl", most=12)
    transactions, _ = prepared(baskets)
    weights = [rng.randint(0, 10**6) if weighted else 1 for _ in baskets]
    transactions = replace(transactions, weights=np.array(weights) if weighted else None)
    monkeypatch.setattr(*short_cut)
    monkeypatch.setattr(itemsets, "_MANY", 100)
    monkeypatch.setattr("redtopk.counting.postings._WORDS_PER_ITEM", 0.005)
    if squeezed:
        monkeypatch.setattr("redtopk.counting.bitsets._STEP", 9)
    index = Index(transactions, budget=1 if squeezed else 1 << 20)
    wanted = oracle.random_baskets(rng, 700, "abcdefghijkl", most=10)
    codes = CSR.from_lists([list(map(index.vocabulary.find, items)) for items in wanted])
    tidsets = index.tidsets(Patterns(Kind.ITEMSET, index.vocabulary, codes))
    sets = [oracle.tidset(baskets, items) for items in wanted] + [set(range(len(baskets)))]
    for these, those in ([range(700), [5, EVERYTHING]], [[3, 1], range(40)], [range(50), [EVERYTHING, *range(7)]]):
        expected = [[sum(weights[tid] for tid in sets[p] & sets[q]) for q in those] for p in these]
        assert tidsets.overlaps(np.array(these), np.array(those)).tolist() == expected
    assert (tidsets.terms is codes) == squeezed  # phrases were used, unless they did not fit
    strata = [set(np.flatnonzero(index.stratum == stratum)) for stratum in range(len(index.strata))]
    assert tidsets.by_stratum(np.arange(700)).tolist() == [
        [sum(weights[t] for t in s & part) for part in strata] for s in sets[:-1]
    ]
    unions = [sum(weights[tid] for tid in set().union(*sets[: i + 1])) for i in range(20)]
    assert tidsets.covered(np.arange(20)).tolist() == unions

    customers = np.arange(len(baskets)) % 7
    tidsets = Index(replace(transactions, customers=customers, known_customers=7)).tidsets(
        Patterns(Kind.ITEMSET, index.vocabulary, codes)
    )
    each = np.array([[sum(weights[t] for t in s if customers[t] == c) for c in range(7)] for s in sets[:50]])
    sums = np.column_stack([each.sum(axis=1), (each**2).sum(axis=1), (each > 0).sum(axis=1)])
    assert tidsets.by_customer(np.arange(50))[:, :3].tolist() == sums.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_counts_within_tid_lists_equal_those_of_sets(seed):
    rng = random.Random(seed)
    index = Index(prepared(oracle.random_baskets(rng, 200, "abcdefgh", most=6))[0])
    wanted = [rng.sample(range(9), rng.randint(1, 4)) for _ in range(40)]
    lists = [rng.sample(range(200), rng.choice([0, 1, 64, 150])) for _ in range(1 + 12 * seed)]
    baskets = [set(index.baskets[tid].tolist()) for tid in range(200)]
    plain = [[sum(baskets[tid] >= set(items) for tid in tids) for tids in lists] for items in wanted]
    assert itemsets.count_within(index, CSR.from_lists(wanted), CSR.from_lists(lists)).tolist() == plain
