"""The HTML page: its sentences, and how a browser shows it."""

import html
import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

import redtopk
from conftest import ROOT, need

NAMES = ["<script>alert(1)</script>", "$5 or $6", "牛乳", "\x1b[2J", "w" * 90]
GIN = [["gin", "tonic"]] * 30 + [["gin", "lime"]] * 10 + [["tonic", "ice"]] * 20 + [["tea", "jam"]] * 40


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", "", page)).split())


def test_a_finding_is_a_sentence_with_its_numbers():
    others = [["gin", "tonic"]] * 9 + [["tea", "jam"]] * 21
    selection = redtopk.select([["gin", "tonic"]], GIN, 1, measure="surprise", explain=True, validate=others)
    text = text_of(selection.render("html"))
    assert "Of the 40 baskets with gin, 75% also had tonic. In baskets of that size, 50% would be expected." in text
    assert "It held in validate: 9 baskets, where 2.7 would be expected." in text


def test_what_did_not_hold_and_what_could_be_chance_are_marked():
    selection = redtopk.mine([["a", "b"], ["c", "d"]] * 2, 1, validate=[["a", "c"], ["b", "d"]] * 10)
    assert all(words in text_of(selection.render("html")) for words in ("a + b could be chance", "It did not hold"))


def test_the_page_says_what_was_read_and_left_out(run, write, tmp_path):
    orders = write((ROOT / "data/orders.csv").read_text() + "C1,gin,-1,9\nC1,tonic,-2,1\n", "q1.csv")
    groups, path = ["--catalog", ROOT / "data/products.csv", "--across", "Department"], tmp_path / "page.html"
    assert run("mine", "-t", orders, *groups, "--title", "Q1 <sales>", "-o", path).status == 0
    text = text_of(path.read_text(encoding="utf-8"))
    expected = ("Q1 <sales>", "q1.csv has", "ids in column 'OrderID'", "Left out 2 rows", "differ in Department")
    assert [words for words in expected if words not in text] == []


def test_a_score_column_keeps_its_name():
    frame = pd.DataFrame({"items": [["gin", "tonic"]], "margin": [7.5]})
    assert "ranked by margin" in text_of(redtopk.select(frame, GIN, score_column="margin").render("html"))


def test_a_report_leaves_the_output_as_it_is(run, example, tmp_path):
    assert run(*example, "--report", tmp_path / "r.html") == run(*example)
    assert "--report" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.fixture(params=["itemsets", "rules", "journeys"])
def selection(request):
    baskets = [[name, f"{i}"] for i, name in enumerate(NAMES)] * 3
    given = [[[item] for item in basket] for basket in baskets] if request.param == "journeys" else baskets
    return redtopk.mine(given, rules=request.param == "rules", explain=True)


def test_pages_escape_names_and_need_no_network(selection, tmp_path):
    selection.save_report(tmp_path / "page.html", command="redtopk <b>")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for markup in (page, selection._repr_html_()):
        assert ("<script" in markup, "\x1b" in markup, "&lt;script&gt;" in markup) == (False, False, True)
    assert "redtopk &lt;b&gt;" in page
    assert not re.search(r"(src|href)=|url\(|@import", page)


# The page runs no script, so a frame around it takes the measurements.
PHONE = """<meta charset="utf-8"><iframe src="page.html" style="width:360px" onload="
const page = this.contentDocument;
document.body.textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  scripts: page.scripts.length,
  map: [...page.querySelectorAll('.map tbody th')].map(cell => cell.innerText),
  bars: [...page.querySelectorAll('section .bar i')].map(bar => bar.getBoundingClientRect().width),
})"></iframe>"""


def test_the_page_in_a_browser_on_a_phone(selection, tmp_path):
    need(browser := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    selection.save(tmp_path / "page.html")
    (tmp_path / "phone.html").write_text(PHONE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync allow-file-access-from-files dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    done = subprocess.run([*command, (tmp_path / "phone.html").as_uri()], capture_output=True, timeout=120)
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", done.stdout.decode(), re.DOTALL)[1]))
    assert (seen["overflow"], seen["scripts"]) == (0, 0)
    assert {name.replace("\x1b", r"\x1b") for name in NAMES} <= {*seen["map"]}
    assert seen["bars"][1] / seen["bars"][0] == pytest.approx(selection[0].expected / selection[0].count, abs=0.01)
