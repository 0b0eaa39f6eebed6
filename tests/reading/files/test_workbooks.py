"""Sheets are read as they look in Excel, and a small file cannot fill the memory."""

import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from helpers import prepared, refused, sets
from redtopk import Monitor
from redtopk.reading.files.opening import opened
from redtopk.reading.recognition.headers import with_header

ORDERS = [["order_id", "item"], [1, "tea"], [1, "jam"], [2, "tea"]]
BASKETS = sets([["tea", "jam"], ["tea"]])


@pytest.fixture
def save(tmp_path):
    def save(rows, change=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def cells(path):
    with opened(path, "book", "utf-8", Monitor()) as given:
        [(lines, columns)] = with_header(given).table.batches(range(len(with_header(given).table.sample.names)))
        return lines.tolist(), [column.to_pylist() for column in columns], given.notes


def test_a_hidden_sheet_is_read_only_if_named(read, save):
    def hide(sheet):
        shown = sheet.parent.create_sheet("Shown")
        for row in ORDERS:
            shown.append(row)
        sheet.parent.active, sheet.sheet_state = shown, "hidden"

    path = save([ORDERS[0], [9, "old"]], hide)
    assert read(path) == BASKETS
    assert read(path, sheet=1) == [("old",)]


def test_a_merged_cell_holds_for_its_rows(read, save):
    def merge(sheet):
        sheet.merge_cells("A1:B1")
        sheet.merge_cells("A3:A4")

    assert read(save([["Sales"], *ORDERS], merge)) == BASKETS


def test_an_error_is_an_empty_cell_with_a_note(save):
    def spill(sheet):
        sheet["B3"], sheet["B3"].data_type = "#SPILL!", "e"

    _, columns, notes = cells(save(ORDERS, spill))
    assert columns[1] == ["tea", "", "tea"]
    assert "#SPILL! in row 3" in notes[0]


def test_values_and_row_numbers_survive(save):
    numbers = [1e-12, 2.5e-300, 1234567890123456, -0.25]
    rows = [[None, number, datetime(2024, 3, 1, hour)] for hour, number in enumerate(numbers)]
    lines, columns, _ = cells(save([[], [None, "dose", "time"], *rows]))
    assert lines == [3, 4, 5, 6]
    assert list(map(float, columns[0])) == numbers
    assert columns[1] == [str(row[2]) for row in rows]


def test_a_title_of_two_cells(read, save):
    assert (
        read(save([["Sales", "March"], [], *([*row, "shop" if i == 0 else "a"] for i, row in enumerate(ORDERS))]))
        == BASKETS
    )


def test_a_pasted_header_is_no_row(read, save):
    assert read(save([*ORDERS[:3], ORDERS[0], ORDERS[3]])) == BASKETS


def test_a_second_workbook_is_not_passed_over(read, save):
    with refused("one at a time"):
        read([save(ORDERS)] * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")
@pytest.mark.parametrize(
    ("stray", "message"), [("XFD1048576", "column XFD and row 1048576"), ("CA1048576", "column CA"), (None, "text")]
)
def test_a_small_workbook_cannot_fill_the_memory(tmp_path, stray, message):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ORDERS[0])
        if stray:
            sheet.write(stray, "x")
        else:
            sheet.write_column(1, 1, ["long" * 8000] * 30_000)
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))\n"
        "import redtopk\n"
        "try: redtopk.mine(sys.argv[1])\n"
        "except redtopk.InputError as error: print(error)\n"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "book.xlsx"], capture_output=True, text=True)
    assert message in done.stdout and "past the limit" in done.stdout, done.stderr


def test_baskets_in_a_sheet_may_end_in_weights(save):
    rows = [["tea", 'jam, 12"', 3], ["tea", 2], ["oat", "tea", "fig", 4]]
    found, _ = prepared(save(rows), weighted=True)
    assert found.weights.tolist() == [row[-1] for row in rows]
    assert [set(found.vocabulary.items(found.baskets[i])) for i in range(3)] == [set(row[:-1]) for row in rows]
    with refused("row 5.*whole number, not 'jam'"):
        prepared(save([*rows, [], ["tea", "jam"]]), weighted=True)


@pytest.mark.parametrize("asked", [{}, {"transactions_format": "cspade"}])
def test_cspade_events_in_a_sheet(read, save, asked):
    rows = [[1, 10, 2, "tea", "jam"], [1, 20, 1, "oat"], [2, 10, 1, "tea"]]
    assert [list(map(set, events)) for events in read(save(rows), **asked)] in (
        [[{"tea", "jam"}, {"oat"}], [{"tea"}]],
        [[{"tea"}], [{"tea", "jam"}, {"oat"}]],
    )
