"""The conditional method and the bounds, against an oracle that tries everything."""

import csv
import io
import json
import random
from itertools import combinations
from string import ascii_lowercase

import numpy as np
import openpyxl
import pytest

import oracle
import redtopk
from helpers import ROOT, as_text, prepared, refused
from oracle_themes import NONE, Method, rules_of
from redtopk.candidates.scoring import scoring_of
from redtopk.counting import count_parts
from redtopk.counting.index import Index
from redtopk.data.csr import CSR
from redtopk.data.patterns import Kind
from redtopk.measures.formulas import MEASURES, Measure
from theme_cases import SHAPES, assert_numbers, assert_themes, case, in_small_steps, planted, survey


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("shape", SHAPES)
def test_themes_and_their_rules(shape, seed, write, monkeypatch):
    rng, rules = random.Random(f"{shape}{seed}"), seed % 5 > 2
    path, keywords, truth = case(shape, rng, write, 14 if rules else rng.choice([14, 26]))
    if seed % 2:
        in_small_steps(monkeypatch, rng)
    some, k = rng.sample(truth.items, 5), rng.choice([1, 5, 50])
    choices = [{}, {}, {"include": some[:2]}, {"exclude": some[:2]}, {"min_count": 15}]
    choices += [{"lhs": some[:3]}, {"lhs": some[:3], "include": some[2:]}] * rules
    filters = rng.choice(choices) | {"rules": rules}
    method = Method(truth, truth.surprise, **filters)
    selection = redtopk.mine(path, k, explain=True, **keywords, **filters)
    themes = assert_themes(selection, method, k)

    last = method.pairs[themes[-1].items[:2]]
    for pick, theme in zip(selection, themes, strict=True):
        others = sorted((method.pairs[pair] for pair in theme.explained - {theme.items[:2]}), reverse=True)
        others = [score for score in others if score >= last - 1e-9]
        assert pick.stands_for == len(others)
        assert [neighbour.significance for neighbour in pick.neighbours] == pytest.approx(others[:3])


@pytest.mark.parametrize("seed", range(16))
def test_themes_by_value(seed, write, monkeypatch):
    rng, rules = random.Random(seed), seed % 4 > 1
    path, keywords, truth = case(rng.choice(["orders", "customers"]), rng, write, 20, 600)
    if seed % 2:
        in_small_steps(monkeypatch, rng)
    method, keywords = Method(truth, truth.value, rules), keywords | {"measure": "value", "rules": rules}
    if method.pairs:
        assert_themes(redtopk.mine(path, 20, **keywords), method, 20, largest_rule=2)
    else:
        with refused("beats chance"):
            redtopk.mine(path, **keywords)


@pytest.mark.parametrize("rules", [False, True])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", ["customers", "gaps", "gaps and customers"])
def test_the_papers_method_allows_for_customers_and_empty_cells(shape, seed, rules, write):
    path, keywords, truth = case(shape, random.Random(f"{shape}{seed}"), write, 8)
    itemsets = truth.itemsets(4)
    patterns = [(items,) for items in itemsets]
    if rules:
        patterns = [rule for items in itemsets for rule in rules_of(items) if truth.is_productive(*rule)]
    scores = {parts: score for parts in patterns if (score := truth.surprise(parts)) > NONE}
    rows, keywords = {parts: truth.rows(sum(parts, ())) for parts in scores}, keywords | {"rules": rules}
    mined = redtopk.mine(path, 8, "mms", max_size=4, **keywords)
    for selection in (mined, redtopk.select(itemsets, path, 8, measure="surprise", **keywords)):
        oracle.assert_greedy(selection, scores, rows, 8)
        for pick in selection:
            assert_numbers(pick, truth, truth.surprise)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES)
def test_no_pattern_scores_above_the_bound_of_a_part(shape, seed, write):
    path, keywords, truth = case(shape, random.Random(f"{shape}{seed}"), write, 12 if "gaps" in shape else 8, 150)
    database = Index(prepared(path, **keywords)[0], by_size="size" in keywords["adjust"])
    itemsets = random.Random(seed).sample(every := truth.itemsets(4), min(len(every), 100))

    def check(measure, picked, scores):
        bound = scoring_of(measure).bound(database, Kind.ITEMSET, picked, 4)
        for items, score in ((items, score - 1e-9) for items, score in scores.items() if score > 1e-9):
            for size in range(1, len(items) + 1):
                parts = np.array(list(combinations(map(database.vocabulary.find, items), size)))
                counts = count_parts(database, CSR.from_matrix(np.sort(parts)))
                assert bound.of_growth(parts, counts).min() >= score
                assert bound.least_counts(parts, score).max() <= len(truth.rows(items))
            if picked is Kind.ITEMSET:
                assert bound.of_itself(parts, counts, np.array([truth.expected((items,))]))[0] >= score

    def best_rule(items):
        sides = (left for size in range(1, len(items)) for left in combinations(items, size))
        return max(truth.surprise((left, tuple(sorted({*items} - {*left})))) for left in sides)

    check("surprise", Kind.ITEMSET, {items: truth.surprise((items,)) for items in itemsets})
    check("surprise", Kind.RULE, {items: best_rule(items) for items in itemsets})
    check("support", Kind.ITEMSET, {items: len(truth.rows(items)) / len(truth.baskets) for items in itemsets})
    if "value_column" in keywords:
        check("value", Kind.ITEMSET, {items: truth.value((items,)) for items in itemsets})


@pytest.mark.parametrize("seed", range(3))
def test_a_new_measure_is_not_pruned_by_the_bounds_of_surprise(seed, write, monkeypatch):
    def excess(patterns):
        beyond = patterns.counts - patterns.chance.expected
        return np.where(beyond > 0, 1000 * beyond, -np.inf)

    monkeypatch.setitem(MEASURES, "excess", Measure("excess", "1000 (O - E)", "for this test", of_excess=excess))
    path, keywords, truth = case("baskets", random.Random(seed), write, 7)
    rows = {(items,): truth.rows(items) for items in truth.itemsets(7)}
    scores = {parts: score for parts in rows if (score := 1000 * (len(rows[parts]) - truth.expected(parts))) > 0}
    oracle.assert_greedy(redtopk.mine(path, 6, "mms", measure="excess", min_count=1, **keywords), scores, rows, 6)
    selection = redtopk.select(truth.itemsets(7), path, 6, "mms", measure="excess", **keywords)
    oracle.assert_greedy(selection, scores, rows, 6)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("groceries.csv", {}),
        ("retail.dat", {}),
        ("two-stores.csv.xz", {"item_column": "product_type", "adjust": "size"}),
    ],
)
def test_public_data_gives_the_expected_themes(name, keywords, shared):
    lines = (shared / f"data/expected/conditional/{name.split('.')[0]}.txt").read_text().splitlines()
    for pick, line in zip(redtopk.mine(shared / "data" / name, **keywords), lines, strict=True):
        theme, surprise, count, expected, p_chance = line.split("\t")
        ours, theirs = list(map(str, pick.theme)), theme.split(" | ")
        assert (sorted(ours[:2]), ours[2:]) == (sorted(theirs[:2]), theirs[2:])
        numbers = [float(number) for number in (surprise, count, expected)]
        assert [pick.significance, pick.count, pick.expected] == pytest.approx(numbers, rel=1e-5)
        assert pick.p_chance == pytest.approx(float(p_chance), rel=0.01, abs=1e-300)


BUNDLE = [f"part {letter}" for letter in ascii_lowercase[:20]]


@pytest.fixture
def shop_with_bundle(write):
    return write((ROOT / "data/shop.csv").read_text() + as_text([BUNDLE] * 60), "shop.csv")


@pytest.mark.parametrize("rules", [False, True])
def test_a_bundle_takes_one_pick(shop_with_bundle, rules):
    [pick] = [pick for pick in redtopk.mine(shop_with_bundle, adjust="none", rules=rules) if {*pick.theme} & {*BUNDLE}]
    assert (pick.theme, pick.theme_count, pick.theme_shares) == (tuple(BUNDLE[:12]), 60, (1,) * 12)


def test_a_further_item_needs_a_tenth_of_the_baskets():
    rng = random.Random(0)
    baskets = [rng.sample("mnopqrstuvwxyz", 3) for _ in range(3000)]
    for place in range(1200):  # a and b are in 900 each, and together in 600
        items = "ab" if place < 600 else "ab"[place % 2]
        baskets[place][: len(items)] = items
    for sold, theme in (45, ("a", "b")), (90, ("a", "b", "c")):
        with_c = [["a", "b", "c"]] * sold + baskets[sold:]
        assert redtopk.mine(with_c, 1)[0].theme == theme


def test_a_search_that_is_cut_short_says_so(shop_with_bundle):
    notes = redtopk.mine(shop_with_bundle, method="mms", adjust="none", max_candidates=2000).notes
    assert any("exact among" in note and "max_candidates=2000" in note for note in notes)
    rng = random.Random(0)
    baskets = [rng.sample(range(200), 40) for _ in range(200)]
    assert any("not searched" in note for note in redtopk.mine(baskets, 3000, max_candidates=10).notes)
    assert not any("not searched" in note for note in redtopk.mine(baskets, 3).notes)


def test_twin_columns_get_one_note_and_no_pick(write):
    rows = [[*row, "code " + row[0]] for row in survey(random.Random(0), 300, "abcd", 0)]
    path = write(as_text([[*"abcd", "twin"], *rows]), "table.csv")
    selection = redtopk.mine(path)
    [note] = [note for note in selection.notes if "determine each other" in note]
    assert "twin" in note
    assert [pick.theme for pick in selection] == [pick.theme for pick in redtopk.mine(path, ignore_column="twin")]
    assert "twin=code x" in redtopk.mine(path, include="twin=code x")[0].items


@pytest.mark.parametrize("rules", [False, True])
def test_the_theme_is_in_every_format_and_reads_back(rules, run, write, tmp_path):
    shop = write(
        as_text(planted(random.Random(0), 600, [f"item {c}" for c in ascii_lowercase], range(600))), "shop.csv"
    )
    selection = redtopk.mine(shop, 4, rules=rules, adjust="none")
    pick = max(selection, key=lambda pick: len(pick.theme))
    further = [pair for pair in zip(pick.theme, pick.theme_shares, strict=True) if pair[0] not in pick.items]
    table, page = selection.render("table", width=200), selection.render("html")
    assert further
    for item, share in further:
        assert f"{item} {share:.0%}" in table and f"{item}</bdi> ({share:.0%})" in page

    record = json.loads(selection.render("json"))["picks"][pick.rank - 1]
    assert (record["theme"], record["theme_count"]) == (list(pick.theme), pick.theme_count)
    assert record["theme_shares"] == pytest.approx(pick.theme_shares)
    row, braced = list(csv.DictReader(io.StringIO(selection.render("csv"))))[pick.rank - 1], ",".join(pick.theme)
    assert (row["theme"], int(row["theme_count"])) == ("{" + braced + "}", pick.theme_count)
    assert list(map(float, row["theme_shares"][1:-1].split(","))) == pytest.approx(pick.theme_shares, abs=1e-4)
    assert len(selection.render("text").splitlines()) == len(selection)

    for extension in ("txt", "csv", "json", "xlsx"):
        path = tmp_path / f"picks.{extension}"
        assert run("mine", "-t", shop, "-k", 4, "--adjust", "none", *["--rules"] * rules, "-o", path).status == 0
        assert {pick.pattern for pick in redtopk.select(path, shop, adjust="none")} == {
            pick.pattern for pick in selection
        }
    sheet = openpyxl.load_workbook(tmp_path / "picks.xlsx").worksheets[0]
    assert any(row["theme"] in cells and row["theme_shares"] in cells for cells in sheet.values)
