"""Which layout a sample has, and which columns hold its ids, items and times."""

import io
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import as_text, refused, sets
from redtopk import InputError
from redtopk.data.errors import Origin
from redtopk.reading.columns.names import Hint, proposed
from redtopk.reading.columns.sample import Sample
from redtopk.reading.parameters import TransactionOptions
from redtopk.reading.question import PatternText
from redtopk.reading.recognition.headers import HeaderSearch, sample_rows
from redtopk.reading.recognition.layouts import choose_layout
from redtopk.reading.recognition.roles import Roles, has_usual_names


def sample_of(rows):
    rows = [line.split(",") for line in rows.split(" / ")] if isinstance(rows, str) else rows
    found = [(line, list(map(str, row))) for line, row in enumerate(rows, 1)]
    return sample_rows(Origin("t.csv", "line"), found, HeaderSearch(has_usual_names))


def layout_of(rows, **roles):
    """The format, and the titles of the ids, the items and the time."""
    sample = sample_of(rows)
    layout, titles = choose_layout(sample, TransactionOptions(), Roles(**roles), PatternText()), sample.titles
    time = None if layout.time is None else titles[layout.time]
    return layout.format, [titles[c] for c in layout.ids], [titles[c] for c in layout.columns], time


@pytest.mark.parametrize(
    ("hint", "yes", "no"),
    [
        (Hint.QUANTITY, "Qty Sold,Quantity Ordered,units,Lineitem quantity,ORDERQTY", "quantity_in_stock"),
        (
            Hint.UNIT_PRICE,
            "Unit Price (EUR),list_price,item-price,Lineitem price,PRICEEACH",
            "Lineitem compare at price",
        ),
        (Hint.CUSTOMER, "CustomerID,household_id,user_id,member,patient_id,Email", "customer_type,users"),
        (Hint.ORDER, "InvoiceNo,Order #,txn,TID,amazon-order-id", "order_date,ticket_price"),
        (Hint.SESSION, "session,SessionID,ga_session_id", "pages_per_session"),
        (Hint.KEY, "id,PassengerId,store_key", "paid,monkey"),
    ],
)
def test_names_propose_by_their_words(hint, yes, no):
    names = [*yes.split(","), *no.split(",")]
    assert {names[column] for column in proposed(names, hint)} == set(yes.split(","))


def test_every_column_has_a_title_of_its_own():
    sample = Sample(Origin("t.csv", "line"), ["", "Other", "Other", "Other (2)", "column 1", "Other"], [])
    assert sample.titles == ["column 1 (2)", "Other", "Other (3)", "Other (2)", "column 1", "Other (4)"]
    assert list(map(sample.lookup, sample.titles)) == list(range(6))


MEASUREMENTS = {
    "ages": lambda rng, n: [rng.randint(18, 70) for _ in range(n)],
    "distinct incomes": lambda rng, n: rng.sample(range(20_000, 90_000), n),
    "decimals": lambda rng, n: [round(rng.uniform(1, 9), 4) for _ in range(n)],
    "ratings": lambda rng, n: [rng.randint(1, 5) for _ in range(n)],
}
BESIDE = {
    "flags": lambda rng: [rng.randint(0, 1) for _ in range(3)],
    "rare flags": lambda rng: [int(rng.random() < 0.1) for _ in range(8)],
    "labels": lambda rng: [rng.choice("MF"), rng.choice(["north", "south", "east"]), rng.choice(["yes", "no"])],
    "several answers": lambda rng: [", ".join(rng.sample(["Rust", "Go", "C", "R"], 2)), rng.choice(["yes", "no"])],
}


@pytest.mark.parametrize("measurement", MEASUREMENTS)
@pytest.mark.parametrize("beside", BESIDE)
def test_a_table_is_one_under_any_name_and_in_any_order(measurement, beside):
    rng = random.Random(measurement + beside)
    rows = [[value, *BESIDE[beside](rng)] for value in MEASUREMENTS[measurement](rng, 200)]
    for name in ("age", "spend_per_month", "price", "count", "page_no", "quantity", "time", "distance_to_store"):
        header = [name, *(f"is_{letter}" for letter in "abcdefgh")][: len(rows[0])]
        for order in (range(len(header)), rng.sample(range(len(header)), len(header))):
            for body in (rows, sorted(rows)):
                table = [[row[c] for c in order] for row in (header, *body)]
                assert layout_of(table) == ("table", [], table[0], None)


def test_one_hot_keeps_its_index_and_its_quantities():
    rng, items = random.Random(0), ["fig", "oat", "rye", "tea", "jam", "gin"]
    for quantities in ([1], [1, 2, 3], [1, 6, 48]):
        rows = [[536365 + 7 * i, *(rng.choice(quantities) * (rng.random() < 0.3) for _ in items)] for i in range(60)]
        assert layout_of([["Beleg", *items], *rows]) == ("onehot", ["Beleg"], items, None)
    with pytest.raises(InputError, match="mostly zero, but not whole and small"):
        layout_of([items, *([2.5 * (rng.random() < 0.3) for _ in items] for _ in range(60))])


def test_scattered_numbers_before_many_flags_get_a_question():
    rng, items = random.Random(0), [f"is_{letter}" for letter in "abcdefghijkl"]
    rows = [["Kunde", *items], *([n, *(rng.randint(0, 1) for _ in items)] for n in rng.sample(range(9000), 40))]
    with refused("an index or a measurement.*--transactions-format onehot.*--transactions-format table"):
        layout_of(rows)
    assert layout_of(rows, wants_table=True) == ("table", [], rows[0], None)


def test_orders_under_unknown_names_still_get_a_question():
    rng, goods = random.Random(0), ["fig", "oat", "rye", "tea", "jam", "gin"]
    rows = [[100 + order, item, 1.5] for order in range(40) for item in rng.sample(goods, 3)]
    for name, body in (("Bon", rows), ("Bon_Nr", rng.sample(rows, len(rows)))):
        with refused(f"--id-column {name} --item-column Ware"):
            layout_of([[name, "Ware", "Preis"], *body])


def test_an_id_on_each_first_line_gives_way_to_one_on_every_line(read, write):
    text = "Name,Financial Status,Lineitem name,Id\n#1,paid,gin,11\n#1,,tonic,\n#2,voided,cap,12\n#2,,mug,\n"
    assert read(write(text)) == sets([["gin", "tonic"], ["cap", "mug"]])
    assert layout_of("user_id,item,order_id / 7,a,1 / 7,b, / 8,a,2")[1] == ["order_id"]


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("Case ID,Activity,Start,Customer ID,Product", "{case},{step},{time},C7,loan", (0, 1, 2)),
        ("CaseID,ActivityID,CompleteTimestamp", "{case},{number},{time}", (0, 1, 2)),
        ("case:concept:name,concept:name,time:timestamp", "{case},{step},{time}", (0, 1, 2)),
        ("user_id,user_pseudo_id,event_name,event_timestamp", ",{case},{step},170925120000000{number}", (1, 2, 3)),
        ("user_id,visitor,event_name,at", ",{case},{step},{time}", (1, 2, 3)),
        ("event_id,case,activity,due,timestamp", "{number},{case},{step},2024-05-01,{time}", (1, 2, 4)),
    ],
)
def test_logs(header, row, expected):
    cells = ({"case": 1 + i // 3, "step": "abc"[i % 3], "time": f"2024-03-0{i + 1} 10:00:00"} for i in range(6))
    text = " / ".join([header, *(row.format(number=i + 2, **values) for i, values in enumerate(cells))])
    case, activity, time = (header.split(",")[column] for column in expected)
    assert layout_of(text) == layout_of(text, time=expected[2]) == ("long", [case], [activity], time)


def test_sessions():
    text = "session_id,user_id,time,event / s1,,1,home / s1,{0},2,cart / s2,{0},3,home"
    assert layout_of(text.format("u1"), time=2) == ("long", ["user_id", "session_id"], ["event"], "time")
    assert layout_of(text.format(""), time=2) == ("long", ["session_id"], ["event"], "time")


def test_a_list_of_tags_is_not_the_basket(read, tmp_path):
    path, columns = tmp_path / "t.parquet", {"item": ["a", "b", "a"], "tags": [["x", "y"], ["x"], []]}
    pq.write_table(pa.table({"order_id": [1, 1, 2], **columns}), path)
    assert read(path) == read(path, id_column="order_id") == sets(["ab", "a"])
    assert read(path, item_column="tags") == sets(["xy", "x", ""])
    pq.write_table(pa.table({"order_id": [1, 2, 3], **columns}), path)
    with refused("may be in 'tags' or in 'item'"):
        read(path)


def test_unnamed_and_repeated_columns_are_attributes():
    rows = [[["north", "south"][i % 2], "xyz"[i % 3], "uv"[i % 5 > 1]] for i in range(30)]
    assert layout_of([["", "Other", "Other"], *rows]) == ("table", [], ["column 1", "Other", "Other (2)"], None)


def test_several_answers_in_a_cell_leave_it_a_table():
    rows = [["south", "Rust, Go", "yes"], ["north", "Go", "no"], ["south", "C, Go", "no"], ["north", "Rust, C", "yes"]]
    header = ["region", "languages", "happy"]
    assert layout_of([header, *rows * 5]) == ("table", [], header, None)


@pytest.mark.parametrize("types", [["continuous", "discrete", "discrete"], ["c", "M F", "d"]])
@pytest.mark.parametrize("flags", [["", "", "class"], ["", "", ""]])
def test_oranges_rows_of_types_and_flags_are_skipped(read, types, flags):
    header, rows, notes = ["size", "sex", "kind"], [[1.5, "M", "x"], [2.5, "F", "y"]] * 6, []
    with_them = read(io.StringIO(as_text([header, types, flags, *rows], "\t")), notes)
    assert with_them == read(io.StringIO(as_text([header, *rows], "\t")))
    assert any("for the header" in note for note in notes)


@pytest.mark.parametrize("header", ["order_id,item,amount", "ward,smoker,age"])
@pytest.mark.parametrize("length", [4, 40])
@pytest.mark.parametrize("title", ["Sales,,March", "Sales,,", "Sales,,March / Shop,,North"])
def test_a_title_may_be_as_wide_as_its_table(header, length, title):
    rows = " / ".join(f"w{i // 2 % 3},{'ab'[i % 2]},{20 + i % 4}.5" for i in range(length))
    sample = sample_of(f"{title} / {header} / {rows}")
    assert (sample.names, len(sample.rows)) == (header.split(","), length)


def test_a_header_with_a_gap_is_no_title():
    sample = sample_of("ward,,smoker" + " / east,x,yes / west,y,no / east,y,no" * 9)
    assert (sample.names, len(sample.rows)) == (["ward", "", "smoker"], 27)


def test_small_numbers_order_a_log_if_they_rise_within_each_case():
    log = "case,activity,time / 1,a,1 / 1,b,2 / 2,a,{} / 2,c,5"
    assert layout_of(log.format(3)) == ("long", ["case"], ["activity"], "time")
    assert layout_of(log.format(9), wants_table=True)[3] is None


def test_an_export_with_no_item_names_is_no_table():
    lines = "OrderID,Product,Quantity,UnitPrice / 1,,1,1.20 / 1,,2,1.90 / 2,,1,1.20"
    assert layout_of(lines) == ("long", ["OrderID"], ["Product"], None)


def test_a_spreadsheets_days_are_offered_as_the_time():
    with refused("--time-column timestamp"):
        layout_of("user_id,timestamp,page / 7,45352.1,home / 7,45352.2,cart / 8,45352.3,home")
