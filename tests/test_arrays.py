"""Each piece of array code against its plain twin."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import oracle
from conftest import prepared
from redtopk.counting import itemsets
from redtopk.counting.bitsets import EVERYTHING
from redtopk.counting.index import Index
from redtopk.data import csr
from redtopk.data.csr import CSR, stable_order
from redtopk.data.patterns import Kind, Patterns
from redtopk.reading.files.tokens import KeyTable, Tokenizer


def lists(rows):
    return [rows[i].tolist() for i in range(len(rows))]


@pytest.mark.parametrize("largest", [3, 200, 2**20, 2**40])
def test_csr_operations(largest):
    rng = random.Random(largest)
    pool = [rng.randint(0, largest) for _ in range(9)]
    plain = [rng.choices(pool, k=rng.randint(0, 6)) for _ in range(30_000)]
    rows = CSR.from_lists(plain).compact()
    which = rng.choices(range(len(plain)), k=40_000)
    assert lists(rows.take(np.array(which))) == [plain[i] for i in which]
    assert lists(rows.keep(rows.values % 2 == 0)) == [[v for v in row if v % 2 == 0] for row in plain]
    assert lists(rows.as_sets().sorted()) == [sorted(set(row)) for row in plain]
    assert lists(rows.beside(rows.take(np.arange(len(plain))[::-1]))) == [
        a + b for a, b in zip(plain, plain[::-1], strict=True)
    ]
    if largest <= 200:
        assert lists(rows.as_sets().transposed(201)) == [
            [i for i, row in enumerate(plain) if v in row] for v in range(201)
        ]
    first = {}
    assert rows.as_sets().first_equal().tolist() == [first.setdefault(frozenset(r), i) for i, r in enumerate(plain)]


def test_rows_with_equal_hashes_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(csr, "scramble", lambda values, seed: np.zeros(len(values), np.uint64))
    assert CSR.from_lists([[1, 2], [3, 0], [2, 1], [3], [0, 3]]).first_equal().tolist() == [0, 1, 0, 3, 1]


def test_stable_order_is_lexsort():
    rng = np.random.default_rng(0)
    keys = [rng.integers(0, top, 5000) for top in (2**34, 70_000, 3)]
    assert (stable_order(*keys) == np.lexsort(keys)).all()


def test_key_table_numbers_keys_as_it_grows():
    rng, table, seen = np.random.default_rng(1), KeyTable(), []
    for size in (10, 100_000, 0, 200_000):
        keys = rng.integers(0, 150_000, size).astype(np.uint64) << np.uint64(20)
        codes, new = table.number(keys)
        seen += keys[new].tolist()
        assert [seen[code] for code in codes.tolist()] == keys.tolist()
    assert len(seen) == len(set(seen)) == table.size


@pytest.mark.parametrize("colliding", [False, True])
def test_tokenizer_splits_as_re_does(monkeypatch, colliding):
    if colliding:
        monkeypatch.setattr("redtopk.reading.files.tokens._MULTIPLIERS", np.zeros(8, np.uint64))
    rng, tokenizer = random.Random(2), Tokenizer(" ,")
    words = [
        "".join(rng.choices("ab牛é", k=size)) for size in (0, 1, 2, 3, 7, 8, 9, 16, 17, 25, 64, 65) for _ in range(9)
    ]
    words += ["x" * size for size in range(70)]
    for longest in (3, 8, 12, 2, 30, 200, 20, 200):
        some = [word for word in words if len(word.encode()) <= longest]
        lines = [rng.choice(" ,").join(rng.choices(some, k=rng.randint(0, 9))) for _ in range(300)]
        rows = lists(tokenizer.split(("\n".join(lines) + "\n").encode()))
        assert [[tokenizer.words[code] for code in row] for row in rows] == [re.split("[ ,]", line) for line in lines]
    assert len(set(tokenizer.words)) == len(tokenizer.words)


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


@pytest.mark.parametrize("length", [0, 1, 7, 25_000])
def test_rows_from_columns(length):
    rng, sizes = np.random.default_rng(length), [3, 127, 1, 40_000]
    firsts = np.cumsum([0, *sizes])
    for least in 0, -1:
        columns = [rng.integers(least, size, length).astype(np.min_scalar_type(-size)) for size in sizes]
        cells = zip(*(column.tolist() for column in columns), strict=True)
        expected = [[first + cell for first, cell in zip(firsts, row, strict=False) if cell >= 0] for row in cells]
        rows = CSR.from_columns(columns, firsts)
        assert [rows[row].tolist() for row in range(len(rows))] == expected


@pytest.mark.parametrize("length", [1, 2, 7, 8])
def test_median(length):
    values = np.random.default_rng(length).normal(size=length)
    assert csr.median(values) == np.median(values)
