"""What a new reader takes from the page: digits that show a difference, and words that say what was counted."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import redtopk
from helpers import ROOT
from pages import GIN, text_of
from redtopk.output.meanings import MEANINGS
from redtopk.results.digits import Digits


def axis_of(page):
    ends = re.search(r'class="ends[^>]*><span>(.*?)</span><span>(.*?)</span>', page).groups()
    return [float(end.replace(",", "").rstrip("%")) for end in ends]


def near_1000(**columns):
    """The mean of y is 1,000.2 with plan=a, and 1,000.0 overall."""
    y = np.r_[np.full(200, 1000.2), np.full(800, 999.95)] + np.tile([-0.1, 0.1], 500)
    return pd.DataFrame({"plan": ["a"] * 200 + ["b"] * 800, "y": y, **columns})


@pytest.mark.parametrize("is_share", [False, True])
def test_numbers_that_are_compared_keep_their_order_and_about_their_distance(is_share):
    random = np.random.default_rng(0)
    for size, gap in 10 ** random.uniform([-6, -6], [-0.4 if is_share else 6, 0], (500, 2)):
        pair = size, size * (1 + gap)
        texts = map(Digits.apart([pair], is_share).level, pair)
        low, high = (float(text.replace(",", "").rstrip("%")) / (100 if is_share else 1) for text in texts)
        assert 0.49 <= (high - low) / (size * gap) <= 2.01


def test_a_rare_outcome_has_digits_and_an_axis_that_show_the_difference():
    rows = [("a", "yes", 45), ("a", "no", 49_955), ("b", "yes", 15), ("b", "no", 149_985)]
    selection = redtopk.mine(pd.DataFrame(rows, columns=["plan", "y", "count"]), 1, target="y=yes")
    page = selection.render("html")
    assert re.search(r"0\.090% \(0\.0\d+% to 0\.1\d%\) had y=yes, against 0\.030% of all", text_of(page))
    assert "0.090%" in selection.render("table") and "0.030% overall" in selection.render("table")
    low, high = axis_of(page)
    assert low <= 0.03 and 0.09 < high <= 0.2


def test_close_means_have_digits_and_an_axis_that_show_the_difference():
    selection = redtopk.mine(near_1000(), 1, target="y")
    page = selection.render("html")
    assert "mean y of 1,000.20 (1,000.19 to 1,000.21), against 1,000.00 in all" in text_of(page)
    assert re.search(r"1,000\.2 +1,000\.0 ", selection.render("table"))
    low, high = axis_of(page)
    assert 999.9 <= low <= 1000 and 1000.2 < high <= 1000.3


def test_two_close_sides_have_digits_that_show_the_difference():
    text = text_of(redtopk.mine(near_1000(), target="y", versus="plan=a").render("html"))
    assert "Mean y: 999.95 to 1,000.20" in text and "that is +0.25" in text


def test_a_theme_of_two_items_needs_no_word_on_its_pair():
    text = text_of(redtopk.mine(GIN, 1).render("html"))
    assert "Together in 40 baskets" in text and "pair is together" not in text


def test_a_journey_starts_with_the_share_of_its_funnel():
    """Every session with both goes straight from checkout to the error, but only 29% of those at the checkout."""
    ends = [["error"]] * 58 + [[f"z{i}"] for i in range(142)]
    visits = [[f"a{i}", f"b{i}", f"c{i}", "checkout", *end] for i, end in enumerate(ends)]
    selection = redtopk.mine([[[page] for page in visit] for visit in visits], 1)
    assert (
        "checkout → error 29% of the 200 sequences that reached checkout went straight on to error. "
        f"In all, 58 sequences took this route, where {selection[0].expected:.1f} would be expected"
    ) in text_of(selection.render("html"))


def test_a_longer_journey_has_the_count_of_its_tested_step_beside_the_expected_one():
    selection = redtopk.mine(ROOT / "data/clicks.csv", 1, session_gap="30min")
    text, pick = text_of(selection.render("html")), selection[0]
    assert pick.count < pick.core_count
    assert f"{pick.count / pick.funnel[0]:.0%} of the {pick.funnel[0]} sessions that reached cart went" in text
    assert f"from cart to checkout, is in {pick.core_count}, where {pick.expected:.1f} would be expected" in text


def test_a_sure_group_says_why_its_interval_includes_the_expected_mean():
    random = np.random.default_rng(0)
    smokes, has_child = np.tile([0, 0, 0, 1], 250), np.repeat([0, 1], 500)
    y = 1000 * smokes + 15 * has_child + random.normal(0, 5, 1000)
    selection = redtopk.mine(pd.DataFrame({"smokes": smokes, "has_child": has_child, "y": y}), 2, target="y")
    wide = selection[1]
    assert wide.p_chance < 0.05 and wide.mean_low < wide.expected_mean < wide.mean_high
    findings = selection.render("html").split('class="rank"')[1:]
    assert ["The interval includes the expected mean" in finding for finding in findings] == [False, True]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("orders.csv", {"value_column": "UnitPrice"}),
        ("orders.csv", {"rules": True, "value_column": "UnitPrice", "method": "mms", "fdr": 0.05, "min_count": 40}),
        ("clicks.csv", {}),
        ("patients.csv", {"target": "readmitted"}),
        ("patients.csv", {"target": "readmitted", "method": "mms"}),
        ("subscribers.csv", {"target": "churned", "versus": "month=April"}),
    ],
)
def test_every_column_has_a_heading_and_a_meaning(name, options):
    selection = redtopk.mine(ROOT / "data" / name, 3, **options)
    page = selection.render("html")
    headings = re.findall(r'<th scope="col">(.*?)</th>', page)
    assert all(headings) and len(headings) == page.count("<td>", 0, page.index("</tbody>"))
    assert re.findall(r"<dt>(.*?)</dt> <dd>[A-Z][^{]+?\.</dd>", page) == headings
    assert set(selection.finding_type.table_columns(selection)) <= {*MEANINGS, *selection.finding_type.meanings}


def test_a_ratio_without_end_is_no_word_of_a_program():
    frame = pd.DataFrame([("a", "yes")] * 30 + [("a", "no")] * 70 + [("b", "no")] * 200, columns=["plan", "y"])
    text = text_of(redtopk.mine(frame, 1, target="y=yes").render("html").replace("</t", " </t"))
    assert " ∞ " in text[: text.index("rows How many")] and "It is ∞ if their rate is 0" in text
    assert not re.search(r"\binf\b", text)


def test_only_a_way_back_goes_up_on_the_map():
    """The way back from `pay` ranks above the step that leads to it, and `cart > done` skips ahead. x is any page."""
    ways = {"cart address pay done x x x x x x x x x x x": 200, "x x x x x cart done": 200}
    ways["cart address x pay address x x x x x x x x x x x"] = 400
    others = itertools.count()
    visits = [
        [[f"other{next(others)}" if page == "x" else page] for page in way.split()]
        for way, times in ways.items()
        for _ in range(times)
    ]
    selection = redtopk.mine(visits, max_size=2)
    ranks = {tuple(part[0] for part in pick.parts): pick.rank for pick in selection if not pick.could_be_chance}
    assert ranks["pay", "address"] < ranks["address", "pay"] and ("cart", "done") in ranks
    page = selection.render("html")
    order = re.findall(r'<div dir="auto">(.*?)</div>', page)
    assert [(a, b) for a, b in ranks if order.index(a) > order.index(b)] == [("pay", "address")]
    assert page.count('class="back"') == 1


def test_a_log_is_described_in_its_own_words():
    text = text_of(redtopk.mine(ROOT / "data/clicks.csv", 1).render("html"))
    assert "a row per event" in text and "events in column 'page'" in text
    assert not re.search(r"\b(items?|baskets?|per order)\b", text, re.IGNORECASE)


@pytest.mark.parametrize("exponent", ["e-20", "e+20"])
def test_means_of_extreme_size_have_an_exponent(exponent):
    y = np.r_[np.full(100, 5.0), np.full(100, 2.0)] + np.tile([-0.1, 0.1], 100)
    frame = pd.DataFrame({"plan": ["a"] * 100 + ["b"] * 100, "y": y * float(f"1{exponent}")})
    assert f"against 3.5{exponent} in all" in text_of(redtopk.mine(frame, 1, target="y").render("html"))
