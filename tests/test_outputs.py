import csv
import io
import json
import math
import random
import re
import unicodedata

import pytest

import oracle
import redtopk
from oracle import BASKETS, PATTERNS

HOSTILE = [
    "=1+1",
    "@cmd",
    "<script>alert(1)</script>",
    "\x1b[2J\x9b",
    "two\nlines",
    'a "b", c',
    "牛乳" * 30,
    "{x} \\",
    "7",
]
AWKWARD = [[name, "-plain"] for name in HOSTILE] + [HOSTILE[:3]]
SELECTIONS = {
    "itemsets": (AWKWARD, lambda: redtopk.mine(AWKWARD, k=30, explain=True, validate=AWKWARD[:4])),
    "rules": (
        AWKWARD,
        lambda: redtopk.mine(AWKWARD, k=40, rules=True, measure="conviction", min_count=1, fdr=1, explain=True),
    ),
    "sequences": (
        [[[name], ["-plain", "z"]] for name in HOSTILE],
        lambda: redtopk.select(
            [[[name], ["z", "-plain"]] for name in HOSTILE], SELECTIONS["sequences"][0], explain=True
        ),
    ),
}


@pytest.fixture(params=SELECTIONS)
def awkward(request):
    transactions, make = SELECTIONS[request.param]
    return transactions, make()


@pytest.mark.parametrize("name", ["out.txt", "out.csv", "out.JSON", "out.csv.gz"])
def test_output_reads_back(awkward, tmp_path, name):
    transactions, selection = awkward
    selection.save(tmp_path / name, tids=True)
    again = redtopk.select(tmp_path / name, transactions, k=99)
    assert {p.pattern: p.significance for p in again} == pytest.approx(
        {p.pattern: p.significance for p in selection}, rel=1e-5
    )


def test_json_reads_back_even_where_text_is_ambiguous(tmp_path):
    baskets = [["a", "b"], ["a,b", "c"]]
    redtopk.mine(baskets).save(tmp_path / "out.json")
    assert [pick.items for pick in redtopk.select(tmp_path / "out.json", baskets)] == [("a", "b"), ("a,b", "c")]


@pytest.mark.parametrize("format", ["text", "table", "csv", "json"])
def test_control_characters_are_neutralised(awkward, format):
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", awkward[1].render(format, tids=True))


@pytest.mark.parametrize("width", [50, 80, 200])
def test_the_table_fits(awkward, width):
    lines = awkward[1].render("table", tids=True, width=width).splitlines()
    assert max(map(cells, lines)) <= width


def cells(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)


def test_the_table_aligns_japanese_names():
    lines = redtopk.mine([["牛乳", "パン"], ["tea", "jam"]]).render("table").splitlines()
    assert len(set(map(cells, lines[:4]))) == 1


def test_csv_has_no_formulas(tmp_path):
    redtopk.mine({f"={i}": basket for i, basket in enumerate(AWKWARD)}, explain=True).save(
        tmp_path / "a.csv", tids=True
    )
    text = (tmp_path / "a.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffrank,pattern,significance,gain,count,support,covered")
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in csv.reader(io.StringIO(text)) for cell in row)


def test_json_is_strict_and_complete():
    baskets = {f"order {i}": basket for i, basket in enumerate(BASKETS)}
    selection = redtopk.select([(["e"], ["d"]), (["a"], ["b"])], baskets, measure="conviction", validate=[["a", "c"]])
    document = json.loads(selection.render("json", tids=True), parse_constant=pytest.fail)
    about = {"method": "mms", "measure": "conviction", "n_transactions": 10, "n_items": 5, "n_patterns": 2}
    assert about.items() <= document.items()
    first = {
        "rank": 1,
        "lhs": ["e"],
        "rhs": ["d"],
        "items": ["d", "e"],
        "significance": "inf",
        "count": 3,
        "confidence": 1,
    }
    assert first.items() <= document["picks"][0].items()
    assert document["picks"][0]["tids"] == ["order 1", "order 6", "order 8"]
    assert document["picks"][0]["validation"]["confidence"] is None


@pytest.mark.parametrize("seed", range(6))
def test_the_explanation_equals_the_oracle(seed):
    baskets = oracle.random_baskets(random.Random(seed), 30, "abcdef", most=6)
    itemsets = oracle.all_itemsets(baskets)
    sets = [oracle.tidset(baskets, items) for items in itemsets]
    scores = [len(tids) / 30 for tids in sets]
    selection = redtopk.select(itemsets, baskets, k=5, explain=True)
    picks = [itemsets.index(pick.items) for pick in selection]

    groups = {p: [] for p in picks}
    for other in sorted(set(range(len(sets))) - set(picks), key=lambda p: (-scores[p], p)):
        nearest = max(picks, key=lambda p: oracle.jaccard(sets[p], sets[other]))
        if oracle.jaccard(sets[nearest], sets[other]) >= 0.5:
            groups[nearest].append("{" + ",".join(itemsets[other]) + "}")
    explained = [(pick.stands_for, [neighbour.pattern for neighbour in pick.neighbours]) for pick in selection]
    assert explained == [(len(group), group[:3]) for group in groups.values()]

    top = sorted(range(len(sets)), key=lambda p: -scores[p])[:5]
    for profile, members in zip(selection.comparison, (picks, top), strict=True):
        assert profile.objective == pytest.approx(oracle.objective(scores, sets, members, "mas"))
        assert profile.covered == [len(set().union(*(sets[p] for p in members[: i + 1]))) / 30 for i in range(5)]
        assert profile.largest_overlap == max(
            oracle.jaccard(sets[p], sets[q]) for p in members for q in members if p < q
        )
    assert [pick.covered for pick in selection] == selection.comparison.selection.covered


def test_validation_recounts_on_other_transactions():
    other = [["z", "b", "c"], ["a", "c", "b"], ["c"], ["a", "c"], ["q"]]
    selection = redtopk.select([(["a", "c"], ["b"]), (["e"], ["d"])], BASKETS, measure="leverage", validate=other)
    leverage = 1 / 5 - 2 / 5 * 2 / 5
    expected = {
        "significance": leverage,
        "count": 1,
        "support": 0.2,
        "confidence": 0.5,
        "lift": 1.25,
        "leverage": leverage,
        "expected": 2 * 2 / 5,
    }
    assert selection[0].validation == pytest.approx(expected)
    assert selection[1].validation["count"] == 0
    assert math.isnan(selection[1].validation["lift"])
    assert redtopk.select(PATTERNS, BASKETS, k=1, validate=other)[0].validation == pytest.approx(
        {"count": 2, "support": 0.4, "expected": 2 * 4 / 5}
    )


def test_pages_escape_names_and_need_no_network(awkward, tmp_path):
    awkward[1].save_report(tmp_path / "report.html", command="redtopk <b>")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for html in (page, awkward[1]._repr_html_()):
        assert "<script" not in html
        assert "&lt;script&gt;" in html
        assert "\x1b" not in html
    assert "redtopk &lt;b&gt;" in page
    assert not re.search(r"(src|href)=|url\(|@import", page)


def test_a_report_leaves_the_output_as_it_is(run, example, tmp_path):
    assert run(*example, "--report", tmp_path / "r.html") == run(*example)
    assert "--report" in (tmp_path / "r.html").read_text(encoding="utf-8")
