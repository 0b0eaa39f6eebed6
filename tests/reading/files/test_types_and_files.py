"""A column's type, a folder's files and a stray quote change no answer; what cannot be read names its cause."""

import random
import re
import zipfile
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from combinations import endings

import redtopk
from helpers import ROOT, as_text, prepared, refused, sets
from redtopk.output.terminal import _wrap
from redtopk.reading.files import workbook_limits

MINUTES = np.random.default_rng(0).permutation(400) * 10
LATE = (MINUTES > 3000).astype(int)


def waits(unit):
    return pd.DataFrame({"wait": pd.to_timedelta(MINUTES, "min").as_unit(unit), "late": LATE ^ (MINUTES % 170 == 0)})


def in_container(frame, container, folder):
    if container == "polars":
        return pl.from_pandas(frame)
    if container == "parquet":
        frame.to_parquet(folder / "waits.parquet")
        return folder / "waits.parquet"
    if container == "excel":
        with xlsxwriter.Workbook(folder / "waits.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, frame.columns)
            sheet.write_column(1, 0, frame.wait / timedelta(days=1), book.add_format({"num_format": "[h]:mm"}))
            sheet.write_column(1, 1, frame.late.tolist())
        return folder / "waits.xlsx"
    return frame


@pytest.mark.parametrize(
    ("container", "unit"), [("pandas", "s"), ("pandas", "ns"), ("polars", "ms"), ("parquet", "us"), ("excel", "s")]
)
def test_durations_are_seconds_whatever_their_ticks(container, unit, tmp_path):
    given = in_container(waits(unit), container, tmp_path)
    picks = redtopk.mine(given, k=1, target="late=1")
    [(column, operator, limit)] = picks[0].conditions
    assert column == "wait" and abs(limit - 3000 * 60) <= 6000
    assert any("'wait' are shown in seconds" in note for note in picks.notes)
    expected = limit < MINUTES * 60 if operator == ">" else limit >= MINUTES * 60
    assert picks.transform(waits("us")).iloc[:, 0].tolist() == expected.tolist()
    for where in ("wait<=10h", "wait<=36000"):
        assert len(prepared(given, transactions_format="table", where=where)[0]) == (MINUTES <= 600).sum()


@pytest.mark.parametrize("kind", [pa.float32(), pa.decimal32(4, 1), pa.decimal64(12, 1)])
@pytest.mark.parametrize(("where", "count"), [("x<=7.3", 74), ("x>=7.2", 28), ("x=7.3", 1), ("x>7.3", 26)])
def test_a_narrow_number_is_the_decimal_that_it_shows(kind, where, count, tmp_path):
    tenths = pa.array([n / 10 if kind == pa.float32() else Decimal(n) / 10 for n in range(100)], kind)
    pq.write_table(pa.table({"x": tenths, "shop": ["a", "b"] * 50}), tmp_path / "x.parquet")
    assert len(prepared(tmp_path / "x.parquet", transactions_format="table", where=where)[0]) == count


def baskets_of(seed, count=150):
    rng = random.Random(seed)
    return [rng.sample(["tea", "jam", "oat", "fig", "egg", "ham"], rng.randint(2, 3)) for _ in range(count)]


def export(baskets, month, first=1, header=("order_id", "date", "item")):
    rows = [(first + n, f"2024-{month:02}-{n % 28 + 1:02}", item) for n, items in enumerate(baskets) for item in items]
    return as_text([row if len(header) == 3 else row[::2] for row in [header[:1] + header[-2:], *rows]])


@pytest.mark.parametrize("count", [3, 150])
@pytest.mark.parametrize("options", [{}, {"adjust": "none"}, {"id_column": "order_id"}])
def test_files_that_number_their_orders_anew_are_kept_apart(read, write, count, options):
    one, two, notes = baskets_of(1, count), baskets_of(2, count), []
    files = [write(export(one, 1), "jan.csv"), write(export(two, 2), "feb.csv")]
    assert sets(read(files, notes, **options)) == sets(one + two)
    assert any("kept apart; to merge them, join the files" in note for note in notes)
    joined = write(export(one, 1) + export(two, 2), "both.csv")
    assert sets(read(joined, **options)) == sets(a + b for a, b in zip(one, two, strict=True))


def test_files_that_number_their_orders_anew_are_not_left_to_spark(write):
    files = [write(export([["tea", "jam"]] * 150, 1), "jan.csv"), write(export([["oat", "fig"]] * 150, 2), "b.csv")]
    picks = redtopk.mine(files, spark="local[1]")
    assert picks.n_transactions == 300 and "on this machine: several files start with the same id" in picks.notes[0]


def test_an_order_or_a_customer_may_go_on_in_another_file(read, write):
    one, two = baskets_of(1), baskets_of(2)
    merged = sets(a + b for a, b in zip(one, two, strict=True))
    assert sets(read([write(export(one, 1), "food.csv"), write(export(two, 1), "drink.csv")])) == merged
    header = ("customer", "date", "item")
    files = [write(export(one, 1, header=header), "jan.csv"), write(export(two, 2, header=header), "feb.csv")]
    assert sets(read(files, id_column="customer")) == merged


def test_shared_ids_with_no_dates_get_a_note_whose_advice_works(read, write):
    one, two, notes, header = baskets_of(1), baskets_of(2), [], ("order_id", "item")
    first = write(export(one, 1, header=header), "a.csv")
    read([first, write(export(two, 2, header=header), "b.csv")], notes)
    assert any("share 150 ids" in note and "ids of its own" in note for note in notes)
    assert sets(read([first, write(export(two, 2, 1001, header), "b.csv")])) == sets(one + two)


def test_a_skipped_file_gets_a_note_whose_advice_works(read, write, tmp_path):
    one, two, notes = baskets_of(1), baskets_of(2), []
    write(export(one, 1), "a.csv"), write("", "_SUCCESS")
    skipped = write(export(two, 2, first=1001), "_b.csv")
    assert sets(read(tmp_path, notes)) == sets(one)
    assert "skipped '_b.csv'; to read a file in a folder, drop the _ from its name" in notes
    skipped.rename(tmp_path / "b.csv")
    assert sets(read(tmp_path)) == sets(one + two)


def test_a_zip_archive_gives_all_its_csv_files(read, tmp_path):
    one, two = baskets_of(1), baskets_of(2)
    members = {"a.csv": export(one, 1), "_b.csv": export(two, 2, 1001), "__MACOSX/._a.csv": "\0", "_SUCCESS": ""}
    with zipfile.ZipFile(tmp_path / "orders.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    assert sets(read(tmp_path / "orders.zip")) == sets(one + two)


@pytest.mark.parametrize("between", [3, 3000, 30_000])
@pytest.mark.parametrize("above", [2, 300])
@pytest.mark.parametrize("is_export", [False, True])
def test_a_stray_quote_cannot_swallow_rows(read, write, between, above, is_export):
    items = ["tea"] * above + ['"big pizza'] + ["jam"] * between + ['pizza 12"'] + ["tea"] * 20
    others = [",".join(basket[: 1 + n % 3]) for n, basket in enumerate(baskets_of(1, len(items)))]
    lines = [f"{n // 2 if is_export else others[n]},{item}" for n, item in enumerate(items)]
    text = "order_id,item\n" * is_export + "\n".join(lines) + "\n"
    with refused(f"line {above + 1 + is_export}: a quote opens here.*close it on this line, or remove it"):
        read(write(text))
    for mended in ('"big pizza"', "big pizza"):
        found = read(write(text.replace('"big pizza', mended)))
        assert len(found) == ((len(items) + 1) // 2 if is_export else len(items))
        assert {"big pizza", 'pizza 12"'} <= {item for basket in found for item in basket}


def test_a_cell_may_hold_many_lines_of_prose(read, write):
    baskets, letter = baskets_of(1), "Dear all, hello\n" + "well, so it goes\n" * 200 + "Yours, me"
    rows = [(n, item, letter if n == 7 else "") for n, items in enumerate(baskets) for item in items]
    assert sets(read(write(as_text([("order_id", "item", "remark"), *rows])))) == sets(baskets)


def test_what_cannot_be_read_names_its_cause(read, write, tmp_path):
    with zipfile.ZipFile(tmp_path / "whole.zip", "w") as archive:
        archive.writestr("orders.csv", export(baskets_of(1), 1))
    with refused("cut short"):
        read(write((tmp_path / "whole.zip").read_bytes()[:2000], "cut.zip"))
    assert sets(read(tmp_path / "whole.zip")) == sets(baskets_of(1))
    with zipfile.ZipFile(tmp_path / "orders.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    with refused("OpenDocument.*save it as .xlsx or CSV"):
        read(tmp_path / "orders.ods")
    for text, options in [("order_id,item\n", {}), ("age,sex,churn\n", {"target": "churn"})]:
        with refused("only a header"):
            read(write(text), **options)
    for text in ("[]", "[ ]\n"):
        with refused("there are no transactions"):
            read(write(text))


def xls(path, stray=None, texts=()):
    book = xlwt.Workbook()
    sheet, other = book.add_sheet("orders"), book.add_sheet("other")
    for line, row in enumerate([("order_id", "item"), (1, "tea"), (1, "jam"), (2, "tea")]):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell)
    for line, text in enumerate(texts):
        other.write(line, 0, text)
    if stray:
        other.write(65535, 255, stray)
    book.save(path)
    return path


@pytest.mark.parametrize("stray", ["x", 7, 0.1234567])
def test_a_stray_cell_in_any_sheet_of_an_xls_is_refused(read, tmp_path, stray):
    with refused("column IV and row 65536, past the limit.*delete the stray cells"):
        read(xls(tmp_path / "book.xls", stray))
    assert sets(read(xls(tmp_path / "book.xls"))) == [("jam", "tea"), ("tea",)]


def test_the_text_of_an_xls_is_counted_to_the_character(read, tmp_path, monkeypatch):
    rng = random.Random(0)
    texts = [rng.choice("aé茶") * rng.choice([1, 30, 5000, 20_000]) + str(n) for n in range(40)] * 50
    counted, check = [], workbook_limits._check_text
    monkeypatch.setattr(workbook_limits, "_check_text", lambda *given: counted.append(given) or check(*given))
    read(xls(tmp_path / "book.xls", texts=texts))
    sizes, used, *_ = counted[0]
    assert sum(sizes[text] for text in used) == len("".join(texts) + "order_iditemteajamtea")
    with refused("past the limit.*delete its long texts"):
        read(xls(tmp_path / "book.xls", texts=["long" * 8000] * 4000))


@pytest.mark.parametrize("container", ["text", "frame", "list", "iterator"])
def test_a_condition_is_found_on_any_line_of_the_patterns(write, container):
    table = pd.read_csv(ROOT / "data/patients.csv")
    patterns = [(["sex=M", "smoker=no", "drug=new"], 1)] * 6000 + [(["age>37", "sex=F"], 9)]
    given = {
        "text": write("".join(f"{{{','.join(items)}}} {score}\n" for items, score in patterns)),
        "frame": pd.DataFrame(patterns, columns=["items", "score"]),
        "list": patterns,
        "iterator": iter(patterns),
    }[container]
    assert redtopk.select(given, table, k=1)[0].count == ((table.age > 37) & (table.sex == "F")).sum()


def test_a_one_hot_table_is_filtered_by_one_of_its_items(read, write):
    path = write("tea,jam,oat\n1,0,1\n0,1,1\n1,1,0\n0,0,1\n")
    assert sets(read(path, where="tea=1")) == [("jam", "tea"), ("oat", "tea")]


def test_any_k_will_do():
    example = ROOT / "data/example.dat"
    assert [pick.pattern for pick in redtopk.mine(example, k=2**64)] == [p.pattern for p in redtopk.mine(example, k=99)]


def test_an_error_shows_as_it_reads():
    with pytest.raises(redtopk.UsageError) as caught:
        redtopk.mine([["a"]], k=0)
    assert repr(caught.value) == "UsageError('k must be a whole number, 1 or more, not 0')"


@pytest.mark.parametrize("width", range(12, 50))
def test_a_line_breaks_between_items_and_not_inside_a_number(width):
    lines = _wrap("stands for 1,134 of 2,500,000 patterns, such as {101,202,303,404,505}", width)
    assert {"1,134", "2,500,000", "101", "202", "303", "404", "505"} <= {
        number for line in lines for number in re.findall(r"\b\d(?:,\d{3})+|\d{3}", line)
    }


def test_random_options_end_in_picks_or_a_message(tmp_path):
    found = list(endings([*range(90), 2760, 3075, 3381], tmp_path))  # the last three reach rare paths
    assert not "\n".join(told for ending, told in found if ending == "traceback")
    assert Counter(ending for ending, _ in found)["picks"] >= 25
