"""Real miners' files and the public data sets. These tests are skipped where the data is missing."""

import lzma
from itertools import product

import pytest

import oracle
import redtopk
from helpers import prepared
from redtopk import Monitor
from redtopk.candidates.filters import Filters
from redtopk.chance.bounds import CountBound
from redtopk.counting.index import Index
from redtopk.data.csr import CSR
from redtopk.data.patterns import Patterns
from redtopk.measures.formulas import MEASURES
from redtopk.paper.mining.apriori import ItemsetSpace
from redtopk.paper.mining.prefixspan import SequenceSpace
from redtopk.paper.mining.search import Search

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
        ("-i groceries-arules-rules.csv.xz -t groceries.csv --measure leverage", "groceries-rules.mms"),
        ("-i groceries-fpgrowth-rules.txt.xz -t groceries.csv --measure leverage", "groceries-rules.mms"),
        ("-i gazelle-0.1.spmf.xz -t gazelle.seq --min-size 2", "gazelle-0.1.mms"),
        ("mine -t groceries.csv --rules --measure leverage", "groceries-rules.mms"),
        ("mine --measure support -t retail.dat", "retail-0.1.mas"),
        ("mine --measure support -t retail.dat -m mms", "retail-0.1.mms"),
        ("mine --measure support -t T10I4D100K.dat", "T10I4D100K-0.1.mas"),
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
    with lzma.open(patterns, "rt") if patterns.suffix == ".xz" else open(patterns) as file:
        theirs = {frozenset(items.split(",")): float(share) for items, share in map(str.split, file)}
    found, total = all_frequent(transactions, min_count)
    assert {frozenset(parts[0]): count for parts, count in found.items()} == {
        i: round(s * total) for i, s in theirs.items()
    }


def all_frequent(path, min_count):
    index = Index(prepared(path)[0])
    space = (SequenceSpace if index.sequential else ItemsetSpace)(index, Filters())
    search = Search(space, CountBound(index, MEASURES["support"]), min_count, 10**6, lambda size: 1, Monitor())
    found = {}
    for level in search.run(0, 99).levels:
        patterns = Patterns(space.kind, index.vocabulary, CSR.from_matrix(level.codes))
        found |= {tuple(patterns.named_parts(i)): count for i, count in enumerate(level.counts.tolist())}
    return found, index.total


@pytest.mark.parametrize(("name", "number"), [("gazelle-0.1", 3991), ("sign-20", 9718)])
def test_sequential_patterns_equal_spmfs(shared, name, number):
    patterns, sequences = shared / "data" / f"{name}.spmf.xz", shared / "data" / f"{name.split('-')[0]}.seq"
    with lzma.open(patterns, "rt") as file:
        lines = (line.split(" -1 #SUP: ") for line in file)
        theirs = {tuple(tuple(event.split()) for event in events.split(" -1 ")): int(count) for events, count in lines}
    assert len(theirs) == number
    simple = {
        events: count
        for events, count in theirs.items()
        if len({*sum(events, ())}) == len(sum(events, ())) == len(events) > 1
    }
    assert all_frequent(sequences, min(theirs.values()))[0] == simple
    recounted = redtopk.select(patterns, sequences, 300, redundancy="items")
    assert all(pick.count == pick.significance for pick in recounted)


@pytest.mark.parametrize(
    ("data", "keywords", "name"),
    [
        ("groceries.csv", {}, "surprise/groceries.txt"),
        ("groceries.csv", {"rules": True}, "surprise/groceries-rules.txt"),
        ("groceries.csv", {"adjust": "none"}, "groceries-unadjusted.surprise"),
        ("retail.dat", {}, "surprise/retail.txt"),
        ("chess.dat", {}, "chess.surprise"),
        ("chess.dat", {"rules": True}, "chess-rules.surprise"),
    ],
)
def test_surprise(shared, data, keywords, name):
    selection = redtopk.mine(shared / "data" / data, method="mms", **keywords)
    for pick, line in zip(selection, expected(shared, name).splitlines(), strict=True):
        pattern, *numbers, p_chance = line.split("\t")
        assert (pick.pattern, [pick.significance, pick.count, pick.expected]) == (
            pattern,
            pytest.approx(list(map(float, numbers)), rel=1e-5),
        )
        assert pick.p_chance == pytest.approx(max(float(p_chance), 1e-300), rel=0.01, abs=0)


def test_the_first_journeys_in_gazelle(shared):
    lines = (shared / "data/gazelle.seq").read_text().splitlines()
    sequences = [[event.split() for event in line.split(" -1")[:-1]] for line in lines]
    picks = redtopk.mine(shared / "data/gazelle.seq", 2)
    assert len(picks) == 2
    for pick in picks:
        a, b = pick.core
        with_both = [s for s in sequences if {a, b} <= {item for event in s for item in event}]
        assert pick.core_count == sum(oracle.contains(s, [[a], [b]], max_gap=0) for s in with_both)
        assert pick.expected < pick.core_count <= len(with_both)
        assert pick.p_chance < 0.05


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
        results, measure = set(), "leverage" if "-rules" in patterns.name else None
        for transactions, those in samples(shared, "transactions", spelling, sequential):
            selection = redtopk.select(patterns, transactions, k=99, min_size=1, measure=measure, **these, **those)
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
