import csv
import io
import json
import random
import re
import unicodedata

import openpyxl
import pytest

import oracle
import redtopk
from helpers import ROOT, refused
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
THEMED = [HOSTILE[:3], HOSTILE[3:6], HOSTILE[6:]] * 20
SELECTIONS = {
    "itemsets": (AWKWARD, lambda: redtopk.mine(AWKWARD, 30, "mms", explain=True, validate=AWKWARD[:4])),
    "themes": (THEMED, lambda: redtopk.mine(THEMED, explain=True, validate=THEMED[:4])),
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


@pytest.mark.parametrize("name", ["out.txt", "out.csv", "out.JSON", "out.csv.gz", "out.xlsx"])
def test_output_reads_back(awkward, tmp_path, name):
    transactions, selection = awkward
    selection.save(tmp_path / name, tids=True)
    again = redtopk.select(tmp_path / name, transactions, k=99)
    assert {p.pattern: p.significance for p in again} == pytest.approx(
        {p.pattern: p.significance for p in selection}, rel=1e-5
    )


def test_json_reads_back_even_where_text_is_ambiguous(tmp_path):
    baskets = [["a", "b"], ["a,b", "c"]] * 2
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
    lines = redtopk.mine([["牛乳", "パン"], ["tea", "jam"]] * 2).render("table").splitlines()
    assert len(set(map(cells, lines[:4]))) == 1


def test_csv_has_no_formulas(tmp_path):
    redtopk.mine({f"={i}": basket for i, basket in enumerate(AWKWARD + THEMED)}, explain=True).save(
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
    assert document["picks"][0]["validation"]["confidence"] == 0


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
        "expected": 1 * 2 / 2,  # only the two baskets of three items have b
    }
    assert selection[0].validation == pytest.approx(expected)
    assert selection[1].validation["count"] == 0
    assert selection[1].validation["lift"] == 0
    assert redtopk.select(PATTERNS, BASKETS, k=1, validate=other)[0].validation == pytest.approx(
        {"count": 2, "support": 0.4, "expected": 2 * 2 / 2}
    )


def test_ten_picks_take_ten_lines_of_eighty_columns():
    for rules in (False, True):
        lines = redtopk.mine(ROOT / "data/shop.csv", method="mms", rules=rules).render("table").splitlines()
        assert [line.split()[0].rstrip("?") for line in lines[2:12]] == list(map(str, range(1, 11)))
        assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("rules", [False, True])
def test_a_theme_adds_one_line_to_its_pick(rules):
    selection = redtopk.mine(ROOT / "data/shop.csv", rules=rules)
    lines = selection.render("table").splitlines()
    starts = [word for pick in selection for word in [str(pick.rank), *["with"] * ({*pick.theme} > {*pick.items})]]
    assert [line.split()[0].rstrip("?") for line in lines[2 : 2 + len(starts)]] == starts
    assert len(selection) == 10 < len(starts)
    assert max(map(len, lines)) <= 80


def test_a_long_name_is_not_cut_in_two():
    names = ["x" * 60, "y" * 70]
    table = redtopk.mine([names, ["z"]] * 2).render("table")
    assert all(name in table for name in names)


def test_a_workbook_holds_numbers_as_numbers_and_text_as_text(tmp_path):
    selection = redtopk.mine({f"={i}": basket for i, basket in enumerate(AWKWARD)}, rules=True, measure="leverage")
    selection.save(tmp_path / "out.xlsx", tids=True)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *rows = book["picks"].rows
    first = {heading.value: cell for heading, cell in zip(header, rows[0], strict=True)}
    assert (book["picks"].freeze_panes, first["support"].number_format) == ("A2", "0.00%")
    assert (first["count"].value, first["lift"].value) == (selection[0].count, pytest.approx(selection[0].lift))
    assert f"{first['lhs'].value} => {first['rhs'].value}" == first["pattern"].value
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.rows for cell in row)
    assert book["tids"]["B2"].value.startswith("=")


def test_a_name_may_not_promise_another_format(tmp_path):
    selection = redtopk.mine(BASKETS)
    with refused("not .pdf"):
        selection.save(tmp_path / "out.pdf")
    with refused("named as .csv, but would hold --format json"):
        selection.save(tmp_path / "out.csv", "json")
    assert not list(tmp_path.iterdir())


def test_a_mirror_image_is_neither_a_neighbour_nor_in_the_plain_top_k():
    baskets = [["a", "b"]] * 5 + [["c", "d"]] * 4 + [["a"], ["c"], ["e"]]
    selection = redtopk.mine(baskets, 2, rules=True, measure="leverage", explain=True)
    assert [pick.stands_for for pick in selection] == [0, 0]
    assert selection.comparison.top_k.patterns == ["{b} => {a}", "{d} => {c}"]
