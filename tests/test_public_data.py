"""Real miners' files and the public data sets. These tests are skipped where the data is missing."""

import lzma
from itertools import product

import numpy as np
import pytest

import oracle
import redtopk
from redtopk import Monitor, Options
from redtopk.counting import count
from redtopk.formats.patterns import read_patterns
from redtopk.loading import index_of
from redtopk.mining.frequent import Miner

ITEMSETS = ["retail-0.1", "retail-0.01", "T10I4D100K-0.1", "mushroom-20", "mushroom-10", "chess-70", "chess-50"]


def inputs(shared, name):
    return next((shared / "data").glob(f"{name}.txt*")), shared / "data" / f"{name.split('-')[0]}.dat"


def expected(shared, name):
    return (shared / "data/expected" / name).read_text()


@pytest.mark.parametrize(("name", "method"), list(product(ITEMSETS, ["mas", "mms"])))
def test_itemsets(shared, run, name, method):
    patterns, transactions = inputs(shared, name)
    assert run("-i", patterns, "-t", transactions, "-m", method) == (0, expected(shared, f"{name}.{method}"), "")


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("-i groceries-arules-rules.csv.xz -t groceries.csv", "groceries-rules.mms"),
        ("-i groceries-fpgrowth-rules.txt.xz -t groceries.csv", "groceries-rules.mms"),
        ("-i gazelle-0.1.spmf.xz -t gazelle.seq --min-size 2", "gazelle-0.1.mms"),
        ("mine -t groceries.csv --rules", "groceries-rules.mms"),
        ("mine -t retail.dat", "retail-0.1.mas"),
        ("mine -t retail.dat -m mms", "retail-0.1.mms"),
        ("mine -t T10I4D100K.dat", "T10I4D100K-0.1.mas"),
    ],
)
def test_rules_sequences_and_mining(shared, run, monkeypatch, arguments, name):
    monkeypatch.chdir(shared / "data")
    assert run(*arguments.split()) == (0, expected(shared, name), "")


@pytest.mark.parametrize(
    ("name", "min_count"), [("retail-0.1", 89), ("T10I4D100K-0.1", 100), ("mushroom-20", 1625), ("chess-70", 2238)]
)
def test_the_miner_finds_what_fpgrowth_found(shared, name, min_count):
    patterns, transactions = inputs(shared, name)
    index = index_of(transactions, Options())
    with lzma.open(patterns, "rt") if patterns.suffix == ".xz" else open(patterns) as file:
        theirs = {frozenset(items.split(",")): round(float(s) * index.total) for items, s in map(str.split, file)}
    found = Miner(index, Monitor()).mine(min_count, 10**6)
    assert {frozenset(found.itemsets.named_parts(i)[0]): n for i, n in enumerate(found.counts.tolist())} == theirs


@pytest.mark.parametrize(("name", "number"), [("gazelle-0.1", 3991), ("sign-20", 9718)])
def test_recounted_supports_equal_spmfs(shared, name, number):
    index = index_of(shared / "data" / f"{name.split('-')[0]}.seq", Options())
    patterns = read_patterns(shared / "data" / f"{name}.spmf.xz", index, Options()).patterns
    assert len(patterns) == number
    assert np.array_equal(count(index, patterns), patterns.scores)


SPELLINGS = {
    "letters": list("abcde"),
    "ints": list("12345"),
    "names": ["whole milk", "rolls/buns", "crème fraîche", "牛乳", "salt, coarse"],
}
NEEDS = {
    "single": {"transactions_format": "long"},
    "weighted-letters.tab": {"weighted": True},
    "weighted-names.tab": {"weighted": True},
    "count-ints": {"patterns_format": "fpgrowth"},
}


def samples(shared, folder, spelling, sequential):
    for path in sorted((shared / "formats" / folder).glob(f"*-{spelling}.*")):
        other_data = any(word in path.name for word in ("fcomma", "unquoted", "seqrules"))
        if not other_data and sequential == any(word in path.name for word in ("sequences", "cspade")):
            yield path, next((options for word, options in NEEDS.items() if word in path.name), {})


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("sequential", [False, True])
def test_every_pairing_of_samples(shared, spelling, sequential):
    """Files list patterns in different orders, which decides ties, so compare all the candidates and their counts."""
    names = dict(zip("abcde", SPELLINGS[spelling], strict=True))
    baskets = [[names[item] for item in basket] for basket in oracle.BASKETS]
    frequent = {itemset for itemset in oracle.all_itemsets(baskets) if len(oracle.tidset(baskets, itemset)) >= 3}
    pairings = 0
    for patterns, these in samples(shared, "patterns", spelling, sequential):
        results = set()
        for transactions, those in samples(shared, "transactions", spelling, sequential):
            selection = redtopk.select(patterns, transactions, k=99, **these, **those)
            results.add((selection.render(), selection.n_transactions))
            pairings += 1
        assert len(results) == 1, patterns.name
        for pick in selection:
            assert pick.count == (pick.significance if sequential else len(oracle.tidset(baskets, pick.items)))
        if "itemsets" in patterns.name:
            assert {pick.items for pick in selection if len(pick.items) > 1} == frequent
        if "-rules" in patterns.name:
            assert len(selection) == {"arules": 15, "spark": 15, "fpgrowth": 17}.get(patterns.name.split("-")[0], 16)
            assert all(pick.confidence >= 0.6 for pick in selection)
    assert pairings >= 2


def test_spmf_numbers_stand_for_their_names(shared):
    formats = shared / "formats"
    selection = redtopk.select(
        formats / "patterns/spmf-itemsets-ints.txt", formats / "transactions/spmf-items-names.txt"
    )
    assert selection[0].items == ("crème fraîche", "rolls/buns")
