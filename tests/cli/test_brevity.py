"""What the command leaves unsaid unless it is asked, and what it must still say."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import redtopk
from helpers import ROOT


@pytest.fixture
def export(write):
    orders = pd.read_csv(ROOT / "data/orders.csv")
    orders["CustomerID"] = orders.OrderID % 700
    orders.loc[::100, "Quantity"] = -1
    orders.loc[1::200, "Product"] = None
    return orders, write(orders.to_csv(index=False), "orders.csv")


def test_routine_notes_become_two_lines_and_are_kept_elsewhere(run, export):
    orders, path = export
    command = ["mine", "-t", path, "--value-column", "UnitPrice", "-k", 3, "--format", "json"]
    brief, verbose = run(*command), run(*command, "-v")
    read, left_out = brief.err.splitlines()
    assert all(name in read for name in ("OrderID", "Product", "CustomerID"))
    assert f"{(orders.Product.isna() | (orders.Quantity < 0)).sum()} of {len(orders):,} rows" in left_out
    notes = json.loads(brief.out)["notes"]
    assert len(notes) == verbose.err.count("note:") > 3


def test_what_changes_the_answer_is_still_said(run, export):
    assert "asked for 5,000 picks" in run("mine", "-t", export[1], "--value-column", "UnitPrice", "-k", 5000).err


def test_picks_of_pure_chance_are_folded_unless_k_is_given(run, tmp_path):
    command = ["mine", "-t", ROOT / "data/subscribers.csv", "--target", "churned", "--format", "table"]
    picks = redtopk.mine(ROOT / "data/subscribers.csv", target="churned")
    kept = [str(pick.rank) for pick in picks if pick.p_chance < 1]
    table = run(*command, "--report", tmp_path / "page.html").out
    assert re.findall(r"^ ?(\d+)\??  ", table, re.MULTILINE) == kept
    line = f"{10 - len(kept)} more groups that chance could easily give"
    assert line in table
    assert f"<summary>{line}" in (tmp_path / "page.html").read_text()
    assert len(re.findall(r"^ ?(\d+)\??  ", run(*command, "-k", 10).out, re.MULTILINE)) == 10
    assert len(json.loads(run(*command[:-1], "json").out)["picks"]) == 10


def test_picks_by_support_are_never_folded(run):
    table = run("mine", "-t", ROOT / "data/shop.csv", "--measure", "support", "--format", "table").out
    assert "chance could" not in table


def test_the_staples_bring_an_offer_of_surprise():
    files = ROOT / "data/shop-itemsets.txt", ROOT / "data/shop.csv"
    assert redtopk.select(*files, measure="support").is_repetitive
    assert not redtopk.select(*files, measure="surprise").is_repetitive


def test_higher_than_expected_does_not_read_as_high(run, write):
    rng, n = np.random.default_rng(0), 20_000
    frame = pd.DataFrame({"plan": rng.choice(["month", "year"], n), "app": rng.choice(list("abcde"), n)})
    rate = np.where(frame.plan == "month", 0.5, np.where(frame.app == "a", 0.15, 0.01))
    picks = redtopk.mine(frame.assign(left=rng.random(n) < rate), 2, target="left=True")
    assert picks[1].expected_rate < picks[1].rate < picks[1].overall_rate
    for format in ("table", "text", "html"):
        assert picks.render(format).count("higher than expected, yet below the overall") == 1

    saved, rows = write(picks.render("json"), "picks.json"), write(frame.head(500).to_csv(index=False), "new.csv")
    assert f"yet below the overall level: {picks[1].pattern!r};" in run("apply", "-i", saved, "-t", rows).err
