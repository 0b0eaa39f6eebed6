"""Each item's best partners, against an oracle that scores every pair."""

import csv
import io
import json
import random
from collections import Counter
from itertools import groupby

import numpy as np
import openpyxl
import pytest

import redtopk
from helpers import ROOT, as_text, refused
from null_baskets import large_baskets, lognormal_sizes, private_habits, two_sizes_by_zipf
from oracle_themes import Truth, partners, size_class
from theme_cases import SHAPES, case, planted

SHOP = ROOT / "data/shop.csv"


def assert_lists(path, number, keywords, truth, filters):
    wanted, lists = partners(truth, **filters), {}
    for pick in redtopk.mine(path, per_item=number, **keywords, **filters):
        [item], [partner], rows = pick.lhs, pick.rhs, truth.rows(pick.items)
        assert (pick.significance, pick.p_chance) == pytest.approx(wanted[item][partner], rel=1e-6, abs=1e-300)
        assert (pick.count, pick.customers) == (len(rows), truth.customers and len(truth.visits(rows)))
        assert pick.confidence == pytest.approx(len(rows) / len(truth.rows([item])))
        assert pick.could_be_chance == (wanted[item][partner][1] > 0.05)
        lists.setdefault(item, {})[partner] = pick.significance
    assert lists.keys() == wanted.keys()
    for item, scores in lists.items():
        best = sorted((score for score, _ in wanted[item].values()), reverse=True)[:number]
        assert list(scores.values()) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(7))
@pytest.mark.parametrize("shape", SHAPES)
def test_the_lists_are_the_best_by_baskets_beyond_expected(shape, seed, write):
    rng = random.Random(f"{shape} {seed}")
    path, keywords, truth = case(shape, rng, write, 16, 400 if shape in SHAPES[4:] else 2000)
    named = {name: rng.sample(truth.items, 5) for name in ("include", "exclude", "lhs", "rhs")}
    named |= {"min_count": len(truth.baskets) // 12, "min_confidence": 0.4}
    filters = [{}, *({name: value} for name, value in named.items())]
    assert_lists(path, rng.randint(1, 3), keywords, truth, filters[seed])


def test_across_the_groups_of_a_catalogue(write):
    items = list("abcdefghijklmnop")
    baskets = list(planted(random.Random(0), 500, items, range(500)))
    groups = {item: f"aisle {place % 3}" for place, item in enumerate(items)}
    keywords = {"catalog": write(as_text([("item", "aisle"), *groups.items()]), "catalog.csv"), "across": "aisle"}
    truth = Truth(baskets, list(map(size_class, baskets)), groups=groups)
    assert_lists(baskets, 2, keywords, truth, {})


@pytest.mark.parametrize(
    "flags", ["-k 3", "-m mms", "--measure surprise", "--min-size 3", "--max-size 3", "--max-rhs-size 2", "--fdr 0.05"]
)
def test_options_that_do_not_fit(flags, run):
    status, out, err = run("mine", "-t", SHOP, "--per-item", 2, *flags.split())
    assert (status, out) == (2, "")
    assert "does not go with --per-item" in err


def test_the_note_counts_among_the_items_that_were_asked_for():
    baskets = [["gin", "tonic"]] * 40 + [[f"a{i % 20}", f"b{i // 20}"] for i in range(400)]
    assert redtopk.mine(baskets, per_item=1).notes[0].startswith("2 of 42 items have a list")
    assert redtopk.mine(baskets, per_item=1, lhs=["gin", "a0"]).notes[0].startswith("1 of 2 items has a list")
    assert not redtopk.mine(baskets, per_item=1, lhs=["gin", "tonic"]).notes


def test_other_refusals():
    with refused("--per-item must be"):
        redtopk.mine(SHOP, per_item=0)
    with refused("--per-item applies only to mining"):
        redtopk.select(ROOT / "data/shop-itemsets.txt", SHOP, per_item=2)
    with refused("--target does not go with --per-item"):
        redtopk.mine(ROOT / "data/patients.csv", per_item=2, target="readmitted=yes")
    with refused("--per-item needs baskets"):
        redtopk.mine(ROOT / "data/clicks.csv", per_item=2, time_column="timestamp")


def test_every_format_has_every_rule(tmp_path):
    selection = redtopk.mine(SHOP, per_item=2)
    patterns = [pick.pattern for pick in selection]
    lines = selection.render("text").splitlines()
    assert [line.rsplit(" ", 1)[0] for line in lines if line[0] != "#"] == patterns
    assert 0 < lines.count("#   could be chance") == sum(pick.could_be_chance for pick in selection) < len(patterns)
    assert [row["pattern"] for row in csv.DictReader(io.StringIO(selection.render("csv")))] == patterns
    assert [pick["pattern"] for pick in json.loads(selection.render("json"))["picks"]] == patterns
    table, page = selection.render("table", width=200), selection.render("html")
    assert all(pattern in table for pattern in patterns)
    assert all(pick.lhs[0] in page for pick in selection)
    selection.save(tmp_path / "lists.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "lists.xlsx").worksheets[0].values for cell in row]
    assert [cell for cell in cells if cell in patterns] == patterns


@pytest.mark.parametrize("null", [large_baskets, lognormal_sizes, two_sizes_by_zipf, private_habits])
def test_on_a_null_one_item_of_twenty_at_most_has_a_partner_that_is_not_marked(null, write):
    picks = [pick for seed in range(3) for pick in redtopk.mine(write(null(np.random.default_rng(seed))), per_item=5)]
    assert len(picks) > 300
    assert len({pick.lhs for pick in picks if not pick.could_be_chance}) <= 0.05 * 3 * 100


def test_where_not_all_pairs_are_kept_a_note_counts_the_lists_that_may_differ():
    def lists(selection):
        return {item: [pick.rhs for pick in picks] for item, picks in groupby(selection, lambda pick: pick.lhs)}

    whole, cut = lists(redtopk.mine(SHOP, per_item=2)), redtopk.mine(SHOP, per_item=2, max_candidates=60)
    [note] = [note for note in cut.notes if "may lack a weak partner" in note]
    differing = sum(partners != whole[item] for item, partners in lists(cut).items())
    assert 0 < differing <= int(note.split()[0]) < len(lists(cut))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES[:4])
def test_the_likeliest_have_the_largest_share_of_the_rest_of_the_baskets(shape, seed, write):
    path, keywords, truth = case(shape, random.Random(f"{shape} {seed}"), write, 16)
    sizes, wanted = Counter(row for item in truth.items for row in truth.rows([item])), {}
    for pair in truth.itemsets(2):
        if len(truth.visits(rows := truth.rows(pair))) > 1:
            for a, b in pair, pair[::-1]:
                wanted.setdefault(a, {})[b] = sum(1 / (sizes[row] - 1) for row in rows) / len(truth.rows([a]))
    picks = redtopk.mine(path, per_item=3, likeliest=True, validate=path, **keywords)
    for pick in picks:
        assert pick.significance == pytest.approx(wanted[pick.lhs[0]][pick.rhs[0]])
        assert pick.expected == pytest.approx(truth.expected((pick.lhs, pick.rhs)))
    best = [share for item in sorted(wanted) for share in sorted(wanted[item].values(), reverse=True)[:3]]
    assert [pick.significance for pick in picks] == pytest.approx(best)


def test_the_likeliest_need_lists(run):
    status, _, err = run("mine", "-t", SHOP, "--likeliest")
    assert status == 2 and "--likeliest ranks the lists of --per-item" in err


def test_the_page_marks_the_partners_that_could_be_chance():
    picks = redtopk.mine(SHOP, per_item=2)
    assert picks.render("html").count('<tr class="soft"') == sum(pick.could_be_chance for pick in picks) > 0


def test_the_page_files_names_as_a_browser_shows_them():
    names = ["red apple", "red  bean", "red cherry", "red  date"]
    page = redtopk.mine([names[:2], names[2:]] * 20, per_item=1, adjust="none").render("html")
    assert sorted(names, key=lambda name: page.index(f"<th><bdi>{name}<")) == names
