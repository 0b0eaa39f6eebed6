"""Files as other programs export them, each beside a near case that reads otherwise."""

import io
from zipfile import ZipFile

import pytest
import xlsxwriter

from redtopk import InputError


@pytest.mark.parametrize(
    "start",
    [
        "www.example.com:443 192.0.2.{} - -",
        "www.example.com:443 2001:db8::{} - Jane Roe",
        "192.0.2.{} - Jane Roe",
        "192.0.2.{}:5000 - -",
        "2001:db8::{} - Jane Roe",
    ],
)
def test_the_client_of_a_request_is_its_address(read, write, start):
    requests = enumerate([(1, "/a"), (2, "/c"), (1, "/b"), (2, "/a")])
    line = '{} [01/Mar/2024:09:00:0{} +0000] "GET {} HTTP/1.1" 200 5\n'
    log = "".join(line.format(start.format(client), second, path) for second, (client, path) in requests)
    assert read(write(log)) == [[("/a",), ("/b",)], [("/c",), ("/a",)]]


@pytest.mark.parametrize(
    ("keys", "activity"),
    [
        ("Activity code org:resource", "A1+Ann"),
        ("org:resource Activity code", "Ann+A1"),
        ("'Activity code' org:resource", "A1+Ann"),
        ("Activity code", "A1"),
        ("Activity org:resource", "pay+Ann"),
    ],
)
def test_a_classifiers_key_may_have_a_space(read, write, keys, activity):
    values = {"Activity": "pay", "Activity code": "A1", "org:resource": "Ann"}
    event = "".join(f'<string key="{key}" value="{value}"/>' for key, value in values.items())
    log = f'<log><classifier name="c" keys="{keys}"/><trace><event>{event}</event></trace></log>'
    assert read(write(log, "log.xes")) == [[(activity,)]]


def workbook_with(cell):
    """Two orders, and above them in the sheet's XML a far row with this cell."""
    plain, changed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(plain) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["order_id", "item"], [1, "tea"], [1, "jam"], [2, "tea"]]):
            sheet.write_row(number, 0, row)
    with ZipFile(plain) as source, ZipFile(changed, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            target.writestr(name, text.replace("<sheetData>", f'<sheetData><row r="210000">{cell}</row>'))
    return changed.getvalue()


@pytest.mark.parametrize("end", ["/>", "></c>", ">\n</c>"])
def test_a_styled_empty_cell_does_not_stretch_a_sheet(read, write, end):
    book = workbook_with(f'<c r="Z210000" s="0"{end}')
    assert read(write(book, "book.xlsx")) == [("jam", "tea"), ("tea",)]


@pytest.mark.parametrize("place", ['r="Z210000"', "r='Z210000'", 's="0"\nr = "z210000"'])
def test_a_far_cell_is_refused_however_it_is_written(read, write, place):
    with pytest.raises(InputError, match="column Z and row 210000, past the limit"):
        read(write(workbook_with(f"<c {place}><v>1</v></c>"), "book.xlsx"))


def order_lines(order, item_ids):
    skus = ["A-1", "B-2", "A-1", "C-3"] * 10
    rows = (f"{item_ids[line]},{100 + line // 2},{sku}\n" for line, sku in enumerate(skus))
    return f"item_id,{order},sku\n" + "".join(rows)


def test_an_id_of_each_line_is_not_the_item(read, write, run):
    baskets = [("A-1", "B-2")] * 10 + [("A-1", "C-3")] * 10
    assert read(write(order_lines("order_number", range(40)))) == baskets
    assert "--id-column Beleg --item-column sku" in run("mine", "-t", write(order_lines("Beleg", range(40)))).err


def test_an_item_id_that_recurs_is_the_item(read, write):
    assert set(read(write(order_lines("order_number", [7, 8, 7, 9] * 10)))) == {("7", "8"), ("7", "9")}


def test_names_beside_their_own_flags_get_options_that_work(read, write, run):
    rows = "Green Tea,Jam,1,1,0\nOat,,0,0,1\nJam,Oat,0,1,1\n" * 4
    path = write("V1,V2,GreenTea,Jam,Oat\n" + rows)
    status, _, err = run("mine", "-t", path)
    assert status != 0 and "line 1: each row has its items twice" in err
    assert "--transactions-format onehot" in err and "--transactions-format table" in err
    assert set(read(path, transactions_format="onehot")) == {("GreenTea", "Jam"), ("Oat",), ("Jam", "Oat")}
    assert "V1=Oat" in set().union(*read(path, transactions_format="table"))


def test_a_favourite_beside_flags_is_an_attribute(read, write):
    path = write("best,Tea,Jam,Oat\n" + "Tea,1,1,0\nOat,0,0,1\nJam,0,1,1\nTea,1,0,1\n" * 4)
    assert "best=Tea" in set().union(*read(path))


@pytest.mark.parametrize("start", [",Response", "Number,Response"])
@pytest.mark.parametrize("options", [("Baby", "Child", "Teen"), ("1", "2", "3 or more"), ("None yet", "7", "12")])
def test_a_surveys_options_are_no_respondent(read, write, start, options):
    answers = ["pro,{0},,{2}", "basic,,{1},", "pro,{0},{1},", "basic,,,{2}"] * 5
    lines = ["Respondent ID,Plan,Kids,,", start + ",{0},{1},{2}", *(f"{1000 + n},{a}" for n, a in enumerate(answers))]
    rows = read(write("\n".join(lines).format(*options)))
    assert len(rows) == 20
    assert {item.partition("=")[0] for row in rows for item in row} == {"Plan", *(f"Kids: {one}" for one in options)}


def test_a_number_may_be_an_option_under_a_full_header(read, write):
    assert len(read(write("Q1,Q2,Q3\nApple,Pear,7\n" + "Apple,,7\n,Pear,\nApple,Pear,\n" * 10))) == 30


@pytest.mark.parametrize("first", ["1,1,1", "2,1,3"])
def test_a_first_row_that_has_every_item_is_a_basket(read, write, first):
    rows = [first, *["1,,1", ",1,", "1,1,"] * 4]
    text = "name,tea,jam,oat\n" + "".join(f"{name},{row}\n" for name, row in zip("abcdefghijklm", rows, strict=True))
    assert len(read(write(text))) == 13


BANNER = "# ----------------\n# All Users\n# Start date: 20240301\n# ----------------\n"
CHANNELS = "Channel,Device,Users\nDirect,phone,1045\nEmail,phone,7\nDirect,desktop,31\nEmail,desktop,12\n"


@pytest.mark.parametrize("days", [3, 365])
def test_stacked_tables_are_refused(run, write, days):
    first = "Nth day,Users\n" + "".join(f"{day:04},{50 + day % 7}\n" for day in range(days))
    status, _, err = run("mine", "-t", write(f"{BANNER}{first}\n{BANNER}{CHANNELS}", "report.csv"))
    assert status != 0 and f"report.csv, line {days + 11}: a second table starts here" in err


def test_one_table_under_a_banner_is_read_even_in_parts(read, write):
    rows = read(write(CHANNELS))
    assert len(rows) == 4 and read(write(BANNER + CHANNELS)) == rows
    assert len(read(write(f"{BANNER}{CHANNELS}\n{BANNER}{CHANNELS}"))) == 8


def test_comments_may_part_baskets(read, write):
    text = "# Monday\ntea,jam\ntea,oat\n\n# Tuesday\njam,oat\ntea,jam\n"
    assert read(write(text)) == [("jam", "oat"), ("jam", "tea"), ("jam", "tea"), ("oat", "tea")]
