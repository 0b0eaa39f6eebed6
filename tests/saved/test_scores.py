"""Saved picks keep their scores on the data they came from, and on no other."""

import csv
import json
import random

import pytest

import redtopk
from helpers import ROOT, as_text
from redtopk.cli.flags import GROUPS

NOTE = "saved with other counts"
LOG = {"time_column": "timestamp"}
# The file, the options that mine it, and those that also read it back.
KINDS = {
    "themes": ("shop.csv", {}, {}),
    "rules": ("shop.csv", {"rules": True}, {}),
    "per item": ("shop.csv", {"per_item": 1}, {}),
    "higher and lower groups": ("patients.csv", {}, {"target": "readmitted=yes"}),
    "means": ("patients.csv", {}, {"target": "age"}),
    "journeys": ("clicks.csv", {}, LOG),
    "journeys with a gap": ("clicks.csv", {"max_gap": 1}, LOG),
    "journeys with any gap": ("clicks.csv", {"max_gap": "any"}, LOG),
}


def rows_of(name):
    with open(ROOT / "data" / name, encoding="utf-8") as file:
        return list(csv.reader(file))


def is_noted(selection):
    return any(NOTE in note for note in selection.notes)


def scores(selection):
    return sorted(pick.significance for pick in selection)


def assert_scored_anew(read, mined):
    assert is_noted(read)
    assert not {round(score, 6) for score in scores(read)} & {round(score, 6) for score in scores(mined)}


@pytest.fixture(scope="module", params=KINDS)
def mined(request):
    name, mining, reading = KINDS[request.param]
    return name, reading, redtopk.mine(ROOT / "data" / name, **mining, **reading)


@pytest.mark.parametrize("extension", ["json", "csv", "xlsx"])
def test_the_same_data_keeps_the_scores(mined, extension, tmp_path):
    name, reading, selection = mined
    selection.save(saved := tmp_path / f"picks.{extension}")
    read = redtopk.select(saved, ROOT / "data" / name, len(selection), **reading)
    assert not is_noted(read)
    assert scores(read) == pytest.approx(scores(selection))


@pytest.mark.parametrize(("change", "extension"), [("fewer", "json"), ("doubled", "csv"), ("fewer", "xlsx")])
def test_other_rows_are_scored_anew(mined, change, extension, write, tmp_path):
    name, reading, selection = mined
    selection.save(saved := tmp_path / f"picks.{extension}")
    rows = rows_of(name)
    again = rows if name == "shop.csv" else [[int(row[0]) + 10**6, *row[1:]] for row in rows[1:]]
    other = write(as_text(rows + again if change == "doubled" else rows[: len(rows) * 2 // 3]), name)
    read = redtopk.select(saved, other, len(selection), **reading)
    if change == "doubled" and "target" not in reading:  # copies are no new evidence
        assert is_noted(read) and any("exact copies" in note for note in read.notes)
        assert sorted(pick.count for pick in read) == sorted(2 * pick.count for pick in selection)
    else:
        assert_scored_anew(read, selection)


def test_a_shuffled_target_is_other_data(write, tmp_path):
    selection = redtopk.mine(ROOT / "data/patients.csv", target="readmitted=yes")
    selection.save(saved := tmp_path / "picks.json")
    header, *rows = rows_of("patients.csv")
    outcomes = random.Random(0).sample([row[-1] for row in rows], len(rows))
    other = write(as_text([header, *([*row[:-1], y] for row, y in zip(rows, outcomes, strict=True))]), "other.csv")
    assert_scored_anew(redtopk.select(saved, other, target="readmitted=yes"), selection)


def test_a_pick_whose_item_is_gone_is_skipped(write, tmp_path):
    selection = redtopk.mine(ROOT / "data/shop.csv")
    selection.save(saved := tmp_path / "picks.json")
    gone = selection[0].items[0]
    read = redtopk.select(saved, write(as_text(row for row in rows_of("shop.csv") if gone not in row), "other.csv"))
    assert_scored_anew(read, selection)
    assert {pick.pattern for pick in read} == {pick.pattern for pick in selection if gone not in pick.items}
    assert any(note.startswith("skipped") for note in read.notes)


RELEASED = [
    ("itemsets", "baskets.csv", {}),
    ("rules", "baskets.csv", {}),
    ("patterns", "sequences.txt", {}),
    ("0.2.0/itemsets", "0.2.0/orders.csv", {}),
    ("0.2.0/groups", "0.2.0/table.csv", {"target": "readmitted=yes"}),
    ("0.3.0/groups", "0.2.0/table.csv", {}),
    ("0.3.0/means", "0.2.0/table.csv", {}),
    ("0.2.0/journeys", "0.2.0/log.csv", LOG | {"session_gap": "30min"}),
]


@pytest.mark.parametrize(("stem", "data", "reading"), RELEASED)
def test_results_of_earlier_releases(stem, data, reading, shared):
    if not (folder := shared / "released").is_dir():
        pytest.skip("the results of earlier releases are not in ../shared")
    picks = json.loads((folder / f"{stem}.json").read_text("utf-8"))["picks"]
    for saved in set(folder.glob(f"{stem}.*")) - {folder / f"{stem}.txt"}:
        read = redtopk.select(saved, folder / data, **reading)
        assert not is_noted(read), saved
        assert scores(read) == pytest.approx(sorted(pick["significance"] for pick in picks))


def test_short_and_whole_help(run):
    flags = {flag.split()[-1] for entries in GROUPS.values() for flag, *_ in entries}
    short = run("mine", "-h").out
    assert 8 <= sum(line.startswith("  -") for line in short.splitlines()) <= 14
    assert "--per-item" in short
    assert "mine --help` shows all" in short
    assert flags <= set((run("--help").out + run("mine", "--help").out).split())


def test_a_narrow_terminal_keeps_chance_customers_and_rate(write):
    header, *rows = rows_of("patients.csv")
    path = write(as_text([["customer_id", *header[1:]], *([i // 2, *row[1:]] for i, row in enumerate(rows))]), "t.csv")
    selection = redtopk.mine(path, target="readmitted=yes", method="mms", column={"customer_id": "customer"})
    wide, narrow = (set(selection.render("table", width=width).split("─")[0].split()) for width in (250, 60))
    assert {"gain", "surprise"} <= wide - narrow
    assert {"p_chance", "customers", "rate"} <= narrow


@pytest.mark.parametrize("extension", ["json", "csv", "xlsx"])
@pytest.mark.parametrize(
    "options", [{"target": "readmitted"}, {"target": "age"}, {"target": "readmitted", "include": "smoker=yes"}]
)
def test_groups_read_back_with_the_numbers_and_the_verdict_of_a_validation(options, extension, write, tmp_path):
    header, *rows = rows_of("patients.csv")
    here, there = (write(as_text([header, *rows[half::2]]), f"half{half}.csv") for half in (0, 1))
    selection = redtopk.mine(here, validate=there, **options)
    selection.save(saved := tmp_path / f"picks.{extension}")
    read = redtopk.select(saved, there)
    assert [pick.pattern for pick in read] == [pick.pattern for pick in selection]
    assert [pick.rows for pick in read] == [pick.validation["rows"] for pick in selection]
    assert redtopk.select(selection, there).picks == read.picks
    assert False in {pick.held for pick in selection}
    for mined, again in zip(selection, read, strict=True):
        assert again.significance == pytest.approx(mined.validation["significance"]) or again.is_rarer
        assert mined.held or again.could_be_chance


@pytest.mark.parametrize(
    ("name", "mining", "reading"),
    [
        ("shop.csv", {"rules": True, "rhs": "tonic"}, {}),
        ("clicks.csv", {"target": "page=payment_done"}, {"session_gap": "30min"}),
        ("clicks.csv", {"target": "duration"}, {"session_gap": "30min"}),
        ("patients.csv", {"target": "case"}, {}),
    ],
)
def test_groups_of_any_data_read_back_without_their_target(name, mining, reading, tmp_path):
    selection = redtopk.mine(ROOT / "data" / name, 4, **mining, **reading)
    selection.save(saved := tmp_path / "picks.csv")
    read = redtopk.select(saved, ROOT / "data" / name, 4, **reading)
    assert not is_noted(read) and [pick.pattern for pick in read] == [pick.pattern for pick in selection]
    assert scores(read) == pytest.approx(scores(selection))
