"""The HTML page: its sentences, and how a browser shows it."""

import html
import json
import os
import re
import shutil
import subprocess
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import redtopk
from helpers import ROOT, need
from pages import GIN, text_of
from redtopk.models.journeys import step_map

NAMES = ["<script>alert(1)</script>", "$5 or $6", "牛乳", "\x1b[2J", "w" * 90]


def table():
    """y is yes in 93% of the rows with plan=a, and in 90% of the rest."""
    rows = [("a", "yes")] * 9300 + [("a", "no")] * 700 + [("b", "yes")] * 18000 + [("b", "no")] * 2000
    return pd.DataFrame(rows, columns=["plan", "y"])


def test_a_finding_is_a_sentence_with_its_numbers():
    others = [["gin", "tonic"]] * 9 + [["tea", "jam"]] * 21
    selection = redtopk.select([["gin", "tonic"]], GIN, 1, measure="surprise", explain=True, validate=others)
    text = text_of(selection.render("html"))
    assert "Together in 30 baskets: 1.50 times as often as chance." in text  # 40 * 50 / 100 are expected
    assert "It held in validate: 9 baskets, where 2.7 would be expected." in text


def test_a_theme_is_named_in_full_with_its_customers_and_sales():
    baskets = [["gin", "tonic", "lime"]] * 40 + [["gin", "tonic", "tea"]] * 10 + [["a", "b", "c"]] * 150
    rows = [(order, order // 2, item, 3.0) for order, basket in enumerate(baskets) for item in basket]
    frame = pd.DataFrame(rows, columns=["order_id", "customer_id", "product", "amount"])
    text = text_of(redtopk.mine(frame, 1, value_column="amount").render("html"))
    assert "gin + tonic + lime (80%)" in text
    assert "Its strongest pair is together in 50 baskets (25 customers): 4.0 times as often as chance." in text
    assert "The pair's sales: 300, of which 225 is beyond chance" in text  # all three are in only 40


def test_a_lower_group_does_not_read_as_a_rule_for_the_outcome():
    text = text_of(redtopk.mine(table(), 1, target="y=no").render("html"))
    assert "plan=a ▼ y=no lower than expected" in text
    assert "7.0% (6.5% to 7.5%) had y=no, against 9.0% of all" in text
    assert "→" not in text and "!=" not in text


def test_a_mean_has_its_interval():
    frame = pd.DataFrame({"plan": ["a"] * 100 + ["b"] * 300, "y": np.r_[np.arange(100) + 1000, np.arange(300)]})
    half = 1.984 * frame.y[:100].std() / 10
    words = f"mean y of 1,050 ({1049.5 - half:,.0f} to {1049.5 + half:,.0f}), against {frame.y.mean():.0f} in all"
    assert words in text_of(redtopk.mine(frame, 1, target="y").render("html"))


@pytest.mark.parametrize(
    ("gap", "words"),
    [
        (None, "50% of the 200 sequences that reached a went straight on to b."),
        (1, "75% of the 200 sequences that reached a went on to b, with at most 1 event between steps."),
        ("any", "100% of the 200 sequences that reached a went on to b."),
    ],
)
def test_a_journey_says_how_far_apart_its_steps_may_be(gap, words):
    visits = [["a", *(f"x{i}.{j}" for j in range(between)), "b"] for i, between in enumerate([0, 0, 1, 2] * 50)]
    sequences = [
        [[page] for page in [*(f"y{i}.{j}" for j in range(5)), *visit, f"z{i}"]] for i, visit in enumerate(visits)
    ]
    assert words in text_of(redtopk.mine(sequences, 1, max_gap=gap).render("html"))


def test_a_funnel_labels_its_percentages():
    selection = redtopk.mine(ROOT / "data/clicks.csv", 1, session_gap="30min")
    text, (first, second, *_) = text_of(selection.render("html")), selection[0].funnel
    assert f"{second} · {second / first:.0%} of the step before, after a median" in text
    assert "A session is the events with the same 'user_id', until a pause of over 30min." in text


@pytest.mark.parametrize("seed", range(20))
def test_the_map_has_every_step_and_among_equals_the_best_journey_goes_down(seed):
    random = np.random.default_rng(seed)
    journeys = [random.permutation(list("abcdefg"))[: random.integers(2, 5)].tolist() for _ in range(8)]
    picks = [
        SimpleNamespace(rank=i + 1, parts=[[event] for event in events], forward_shares=[0.5] * (len(events) - 1))
        for i, events in enumerate(journeys)
    ]
    drawn = step_map.draw(picks)
    order = [box.event for box in drawn.boxes]
    assert sorted(order) == sorted({event for events in journeys for event in events})
    assert len(drawn.arrows) == len({step for events in journeys for step in pairwise(events)})
    assert [event for event in order if event in journeys[0]] == journeys[0]


@pytest.mark.parametrize(("others", "held"), [([["a", "c"], ["b", "d"]], False), ([["a", "b"], ["c", "d"]], True)])
def test_what_could_be_chance_stands_apart_unless_it_held(others, held):
    selection = redtopk.mine([["a", "b"], ["c", "d"]] * 2, 1, validate=others * 10)
    text = text_of(selection.render("html"))
    assert selection[0].could_be_chance
    assert ("Could be chance" in text, "It did not hold" in text, "It held" in text) == (not held, not held, held)


@pytest.mark.parametrize(
    ("method", "words"), [("conditional", "no earlier theme"), ("mas", "average overlap"), ("mms", "largest overlap")]
)
def test_the_method_is_the_one_that_was_used(method, words):
    text = text_of(redtopk.mine(GIN, 2, method=method).render("html"))
    assert words in text and ("KDD 2006" in text) == (method != "conditional")


def test_partners_are_listed_under_their_item():
    baskets = [["gin", "tonic"]] * 30 + [["gin", "<lime>"]] * 20 + [["tea", "jam"]] * 150
    page = redtopk.mine(baskets, per_item=2, lhs=["gin", "tea"]).render("html")
    text = text_of(page.replace("</t", " </t"))
    assert "gin baskets × chance tonic 30 of 50 4.0 <lime> 20 of 50 4.0" in text
    assert "tea baskets × chance jam 150 of 150 1.33" in text
    assert "2 items with partners" in text and "<figure" not in page
    assert "no list" not in text and "Index" not in text


def test_many_lists_have_an_index_in_a_readers_order_and_name_the_items_without_one():
    items = [f"{word} {number}" for word in ("apple", "Bread", "éclair", "FIG") for number in range(1, 21)]
    baskets = [[item, f"{item} refill"] for item in items] * 2 + [["Zinc"], ["<salt>"], ["oil"]]
    page = redtopk.mine(baskets, per_item=3).render("html")
    assert re.findall("<th><bdi>(.*?)</bdi>", page) == [name for item in items for name in (item, f"{item} refill")]
    links = re.findall(r'<li><a href="#(.*?)"><bdi>(.*?)</bdi>', page)
    assert len(links) > 3 and links == re.findall(r'(?s)<section id="(.*?)">.*?<th><bdi>(.*?)</bdi>', page)
    assert page.count("<td>2 of 2</td>") == 160
    assert "3 items with no list <salt> · oil · Zinc" in text_of(page)
    assert "1 item with no list oil" in text_of(redtopk.mine(baskets, per_item=3, lhs=["oil", "FIG 1"]).render("html"))


def test_the_page_says_what_was_read_and_left_out(run, write, tmp_path):
    orders = write((ROOT / "data/orders.csv").read_text() + "C1,gin,-1,9,\nC1,tonic,-2,1,\n", "q1.csv")
    groups, path = ["--catalog", ROOT / "data/products.csv", "--across", "Department"], tmp_path / "page.html"
    assert run("mine", "-t", orders, *groups, "--title", "Q1 <sales>", "-o", path).status == 0
    text = text_of(path.read_text(encoding="utf-8"))
    expected = ("Q1 <sales>", "q1.csv has", "ids in column 'OrderID'", "Left out 2 rows", "differ in Department")
    top = text[: text.index("A theme is")]
    assert "A basket is the rows with the same 'OrderID'." in top
    assert f"Left out: 2 of the {len(pd.read_csv(orders)):,} rows read" in top
    assert [words for words in expected if words not in text] == []


def test_a_score_column_keeps_its_name():
    frame = pd.DataFrame({"items": [["gin", "tonic"]], "margin": [7.5]})
    assert "ranked by margin" in text_of(redtopk.select(frame, GIN, score_column="margin").render("html"))


def test_a_report_leaves_the_output_as_it_is(run, example, tmp_path):
    assert run(*example, "--report", tmp_path / "r.html") == run(*example)
    assert "--report" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.fixture(params=["themes", "rules", "journeys", "outcomes", "patterns", "partners"])
def selection(request):
    kind, baskets = request.param, [[name, f"{i}"] for i, name in enumerate(NAMES)] * 30
    if kind == "outcomes":
        return redtopk.mine(pd.DataFrame({"x": NAMES * 30, NAMES[0]: [1, 0, 1, 0, 0] * 30}), target=f"{NAMES[0]}=1")
    given = [[[item] for item in basket] for basket in baskets] if kind == "journeys" else baskets
    method = "mms" if kind == "patterns" else "conditional"
    if kind == "partners":
        return redtopk.mine(given, per_item=1)
    return redtopk.mine(given, rules=kind == "rules", method=method, explain=True)


def test_pages_escape_names_and_need_no_network(selection, tmp_path):
    selection.save_report(tmp_path / "page.html", command="redtopk <b>")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for markup in (page, selection._repr_html_()):
        assert ("<script" in markup, "\x1b" in markup, "&lt;script&gt;" in markup) == (False, False, True)
    assert "redtopk &lt;b&gt;" in page
    assert not re.search(r"src=|href=(?!.#)|url\(|@import", page)


# The page runs no script, so a frame around it takes the measurements.
FRAME = """<meta charset="utf-8"><iframe src="page.html" style="width:WIDTHpx" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect(), scroller = page.querySelector('.scroll');
const span = node => { const range = page.createRange(); range.selectNode(node); return range.getBoundingClientRect() };
if (scroller) scroller.scrollLeft = 10000;
document.body.textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  scripts: page.scripts.length,
  text: page.body.innerText,
  hidden: scroller && scroller.scrollLeft,
  labels: all('.label').map(label => [label.innerText, box(label).left, box(label).right]),
  cells: all('.numbers td').map(cell => box(cell).width - span(cell.firstChild).width),
  bars: all('.findings figure').map(figure => [...figure.querySelectorAll('.bar i')].map(bar => box(bar).width)),
  pieces: all('.sentence').map(p => [...p.childNodes].map(node => [span(node).left, span(node).right])),
  boxes: all('.map div').map(event => [event.textContent, box(event).height]),
  cut: all('.map div').filter(event => event.scrollWidth > event.clientWidth || event.scrollHeight > event.clientHeight
    || box(event).height > box(event.parentNode).height + 1).length,
})"></iframe>"""


@pytest.fixture
def browse(tmp_path):
    need(browser := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync allow-file-access-from-files dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]

    def measure(selection, width):
        selection.save(tmp_path / "page.html")
        (tmp_path / "frame.html").write_text(FRAME.replace("WIDTH", str(width)))
        done = subprocess.run([*command, (tmp_path / "frame.html").as_uri()], capture_output=True, timeout=120)
        return json.loads(html.unescape(re.search(r"<body>(.*)</body>", done.stdout.decode(), re.DOTALL)[1]))

    return measure


def test_every_kind_fits_a_phone(selection, browse):
    seen = browse(selection, 360)
    assert (seen["overflow"], seen["scripts"]) == (0, 0)
    assert NAMES[0] in seen["text"]


def test_forty_findings_on_a_phone_keep_their_pictures_and_names(browse):
    baskets = [[f"LONG PRODUCT NAME NUMBER {i}", f"ITS PARTNER {i}"] for i in range(40) for _ in range(20 + i)]
    selection = redtopk.mine(baskets, 40)
    seen = browse(selection, 390)
    scale = seen["bars"][0][0] / selection[0].count
    assert len(seen["bars"]) == len(seen["labels"]) == 40
    assert [found for found, _ in seen["bars"]] == pytest.approx([scale * pick.count for pick in selection], abs=1)
    assert seen["bars"][0][1] == pytest.approx(scale * selection[0].expected, abs=1)
    assert seen["hidden"] > 0 and all(left >= 0 and right <= 390 for _, left, right in seen["labels"])
    assert min(seen["cells"]) > 8


def test_the_map_says_where_it_stops(browse):
    seen = browse(redtopk.mine([[[f"a{i}"], [f"b{i}"], ["end"]] for i in range(12)] * 60, 12), 390)
    assert "stops at the first 10 journeys" in seen["text"]
    assert len(seen["boxes"]) >= 20 and min(height for _, height in seen["boxes"]) > 20


def test_the_map_shows_long_names_whole(browse):
    names = [*(f"/shop/checkout/step-{i}" for i in range(1, 5)), "SEND THE CUSTOMER A SECOND REMINDER OF PAYMENT"]
    seen = browse(redtopk.mine([[[name] for name in names]] * 60, 1), 390)
    assert [name for name, _ in seen["boxes"]] == names
    assert (seen["cut"], seen["overflow"]) == (0, 0)


def test_names_that_run_right_to_left_leave_the_sentence_in_order(browse):
    seen = browse(redtopk.mine([["حليب", "خبز"]] * 73 + [["קפה", "סוכר"]] * 90, rules=True), 1920)
    assert len(seen["pieces"]) == 2
    for before, name, percentage, partner, _ in seen["pieces"]:
        assert all(a[1] <= b[0] + 1 for a, b in pairwise([before, name, percentage, partner]))


def test_a_wide_screen_shows_a_small_ratio_and_the_whole_table_with_its_names(browse):
    seen = browse(redtopk.mine(table(), 1, target="y=yes"), 1920)
    assert "1.03 (1.03 to 1.04) times" in seen["text"]
    assert (seen["hidden"], seen["labels"][0][0]) == (0, "1. plan=a")


def test_the_widest_table_is_whole_on_a_wide_screen(browse):
    options = {"rules": True, "value_column": "UnitPrice", "method": "mms", "fdr": 0.05, "min_count": 40}
    rules = redtopk.mine(ROOT / "data/orders.csv", **options)
    assert browse(rules, 1920)["hidden"] == 0


@pytest.mark.parametrize(
    ("data", "keywords", "words"),
    [
        (GIN, {}, "in baskets of the same size"),
        (GIN, {"adjust": "none"}, "in baskets taken all together"),
        (table(), {}, "in rows taken all together"),
    ],
)
def test_the_baseline_is_the_one_that_was_used(browse, data, keywords, words):
    text = browse(redtopk.mine(data, 1, **keywords), 1280)["text"]
    assert words in text and ("size" in text) == ("size" in words)
