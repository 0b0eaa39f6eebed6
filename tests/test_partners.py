"""Each item's best partners, against an oracle that scores every pair."""

import csv
import io
import json
import random

import numpy as np
import openpyxl
import pytest
from oracle_themes import Truth, size_class
from test_chance import large_baskets, lognormal_sizes, private_habits, two_sizes_by_zipf
from test_themes import SHAPES, case, planted

import redtopk
from conftest import ROOT, as_text, refused
from redtopk.data.errors import NoCandidatesError

SHOP = ROOT / "data/shop.csv"


def partners(truth, include=(), exclude=(), lhs=(), rhs=(), min_count=2, min_confidence=0):
    """{item: {partner: (surprise, p_chance)}}"""
    found, items = {}, len(truth.items)
    for pair in truth.itemsets(2):
        rows = truth.rows(pair)
        if len(rows) < min_count or len(truth.visits(rows)) < 2 or set(exclude) & set(pair):
            continue
        for a, b in pair, pair[::-1]:
            p = truth.p_chance(((a,), (b,)), possible=len(rhs) or items - 1)
            is_named = a in (lhs or [a]) and b in (rhs or [b]) and set(include or pair) & set(pair)
            if p <= 0.05 and is_named and len(rows) / len(truth.rows([a])) >= min_confidence:
                found.setdefault(a, {})[b] = truth.surprise(((a,), (b,))), p
    return found


def assert_lists(path, number, keywords, truth, filters):
    wanted, lists = partners(truth, **filters), {}
    for pick in redtopk.mine(path, per_item=number, **keywords, **filters):
        [item], [partner], rows = pick.lhs, pick.rhs, truth.rows(pick.items)
        assert (pick.significance, pick.p_chance) == pytest.approx(wanted[item][partner], rel=1e-6, abs=1e-300)
        assert (pick.count, pick.customers) == (len(rows), truth.customers and len(truth.visits(rows)))
        assert pick.confidence == pytest.approx(len(rows) / len(truth.rows([item])))
        lists.setdefault(item, {})[partner] = pick.significance
    assert lists.keys() == wanted.keys()
    for item, scores in lists.items():
        best = sorted((score for score, _ in wanted[item].values()), reverse=True)[:number]
        assert list(scores.values()) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(7))
@pytest.mark.parametrize("shape", SHAPES)
def test_the_lists_are_the_best_that_beat_chance(shape, seed, write):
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
    "flags", ["-k 3", "-m mms", "--measure lift", "--min-size 3", "--max-size 3", "--max-rhs-size 2", "--fdr 0.05"]
)
def test_options_that_do_not_fit(flags, run):
    status, out, err = run("mine", "-t", SHOP, "--per-item", 2, *flags.split())
    assert (status, out) == (2, "")
    assert "does not go with --per-item" in err


def test_the_note_counts_among_the_items_that_were_asked_for():
    baskets = [["gin", "tonic"]] * 40 + [[f"a{i % 20}", f"b{i // 20}"] for i in range(400)]
    assert redtopk.mine(baskets, per_item=1).notes == ("2 of 42 items have a partner that beats chance",)
    assert redtopk.mine(baskets, per_item=1, lhs=["gin", "a0"]).notes == (
        "1 of 2 items has a partner that beats chance",
    )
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
    assert len(patterns) > 10
    assert [line.rsplit(" ", 1)[0] for line in selection.render("text").splitlines()] == patterns
    assert [row["pattern"] for row in csv.DictReader(io.StringIO(selection.render("csv")))] == patterns
    assert [pick["pattern"] for pick in json.loads(selection.render("json"))["picks"]] == patterns
    table, page = selection.render("table", width=200), selection.render("html")
    assert all(pattern in table for pattern in patterns)
    assert all(pick.lhs[0] in page for pick in selection)
    selection.save(tmp_path / "lists.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "lists.xlsx").worksheets[0].values for cell in row]
    assert [cell for cell in cells if cell in patterns] == patterns


@pytest.mark.parametrize("null", [large_baskets, lognormal_sizes, two_sizes_by_zipf, private_habits])
def test_a_null_gives_one_item_of_twenty_a_partner_at_most(null, write):
    listed = 0
    for seed in range(3):
        try:
            listed += len(redtopk.mine(write(null(np.random.default_rng(seed))), per_item=1))
        except NoCandidatesError as error:
            assert "no item has a partner that beats chance" in str(error)
    assert listed <= 0.05 * 3 * 100
