"""What a column means comes from its values, once, and can be corrected."""

import io
import json
import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import openpyxl
import pandas as pd
import pytest

import redtopk
from helpers import ROOT, as_text, prepared, refused, sets
from redtopk.data.notes import worded


def text(lines):
    return io.StringIO(lines.replace(" / ", "\n") + "\n")


def schema(given, **keywords):
    return {name: (type, role) for name, type, role in prepared(given, **keywords)[1].schema}


def survey(seed, number=400):
    rng = np.random.default_rng(seed)
    age, ward = rng.integers(18, 90, number), rng.choice(["east", "west", "north"], number)
    income = 500 * (age + rng.integers(0, 60, number)) + 0.5
    ill = rng.random(number) < 0.1 + 0.4 * (age > 60) + 0.3 * (ward == "east")
    columns = {"age": age, "income": income, "ward": ward, "smoker": rng.choice(["yes", "no"], number)}
    table = {
        name: [None if rng.random() < 0.04 else cell for cell in cells.tolist()] for name, cells in columns.items()
    }
    return table | {"ill": np.where(ill, "yes", "no").tolist()}


NAMES = ["spend_per_month", "distance_to_store", "zip", "price", "count", "Quantity", "code", "time", "score"]
NUMBERS = [str, lambda n: f"${n:,.2f}", lambda n: f"{n:,.2f} EUR".translate(str.maketrans(",.", ".,")), "{:.1f}".format]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("target", [None, "ill=yes"])
def test_names_spellings_and_order_never_change_the_picks(seed, target):
    rng, table = random.Random(seed), survey(seed)
    new_names = dict(zip(list(table)[:4], rng.sample(NAMES, 4), strict=True)) | {"ill": "ill"}

    def respelled(cells):
        missing, number = rng.choice(["", "NA", "NULL", "NaN", "N/A", "#N/A", "\\N", "?"]), rng.choice(NUMBERS)
        return [missing if c is None else c if isinstance(c, str) else number(c) for c in cells]

    def picks(header, rows, separator):
        selection = redtopk.mine(io.StringIO(as_text([header, *rows], separator)), 4, target=target)
        return [(round(pick.gain, 6), pick.count) for pick in selection]

    order = rng.sample(list(table), len(table))
    rows = rng.sample(list(zip(*(respelled(table[name]) for name in order), strict=True)), 400)
    plain = picks(list(table), zip(*table.values(), strict=True), ",")
    assert picks([new_names[name] for name in order], rows, rng.choice(",;\t")) == plain


@pytest.mark.parametrize(("yes", "other", "no"), [("yes", "Yes", "no"), ("1", "1.0", "0")])
def test_two_spellings_are_one_value(read, yes, other, no):
    rows = read(text("site,churn" + f" / a,{yes} / a,{no} / b,{other} / b,{no}" * 25 + f" / a,{yes}"))
    assert {item for row in rows for item in row} == {"site=a", "site=b", f"churn={yes}", f"churn={no}"}
    lines = "site,churn" + f" / a,{yes} / a,{no} / b,{other} / b,{no}" * 25
    assert len(read(text(lines), where=f"churn={yes}")) == 50


def test_genotypes_keep_their_case(read):
    assert len(set(read(text("gene,kind" + " / Aa,x / AA,x / aa,x" * 9)))) == 3


@pytest.mark.parametrize("spelling", ["NULL", "NaN", "N/A", "#N/A", "\\N", "NA", "None"])
def test_a_missing_target_is_no_no(spelling):
    lines = "site,churn" + " / a,yes / a,no / b,yes / b,no" * 20 + f" / b,{spelling}" * 60
    transactions, provenance = prepared(text(lines), target="churn=yes")
    assert (len(transactions), worded(provenance.notes)) == (80, ["left out 60 rows with no value in 'churn'"])


@pytest.mark.parametrize("spelling", ["NULL", "(not set)"])
def test_a_missing_id_is_no_order(read, spelling):
    lines = f"order_id,item / 1,a / 1,b / {spelling},x / {spelling},y"
    with refused("line 4: the row has an item but no id.*--where 'order_id!='"):
        read(text(lines))
    assert read(text(lines), where="order_id!=") == sets(["ab"])


def test_na_among_codes_and_none_among_words_are_values(read):
    rows = read(text("region,pain,sex" + " / NA,none,F / EU,mild,NA / APAC,bad,M" * 5), transactions_format="table")
    items = {item for row in rows for item in row}
    assert {"region=NA", "pain=none", "sex=NA"} & items == {"region=NA", "pain=none"}


def test_ids_are_told_from_measurements():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"price": rng.choice(400_000, 300, replace=False), "zone": rng.choice([*"xy"], 300)})
    frame["PID"] = rng.choice(10**8, 300, replace=False) + 5 * 10**8
    frame["parcel"] = 10 * rng.choice(900, 300, replace=False)
    assert [role for _, role in schema(frame).values()] == ["attribute", "attribute", "id", "id"]
    assert "'PID', 'parcel'" in prepared(frame)[1].notes[0]
    assert schema(frame, column="parcel=attribute")["parcel"] == ("number", "attribute")


@pytest.mark.parametrize(
    ("cells", "separator", "total"),
    [
        (["$51,000", "$900"], ",", 51_900),
        (["45.2%", "3%"], ",", 48.2),
        (["(2.50)", "₹250"], ",", 247.5),
        (["2.50 EUR", "1,200 EUR"], ",", 1202.5),
        (["1.250 €", "9,90 €"], ";", 1259.9),
        (["1.250", "9,90"], ";", 1259.9),
        (["1.234,56", "1"], ",", 1235.56),
        (["1.250", "2.500"], ",", 3.75),
        (["1,23,456", "1'000.5"], ",", 124_456.5),
        (["1.250 €", "9 €"], ";", None),
        (["1,250", "9"], ",", None),
    ],
)
def test_numbers(cells, separator, total):
    given = io.StringIO(
        as_text([["order_id", "item", "amount"], [1, "tv", cells[0]], [1, "cable", cells[1]]], separator)
    )
    if total is None:
        with refused(r"line 2: in 'amount', '1.250.*' may mean 1.25 or 1250; write it as 1.2500 or as 1250"):
            prepared(given, value_column="amount")
    else:
        assert prepared(given, value_column="amount")[0].amounts.sum() == pytest.approx(total)


def test_a_number_in_a_condition_is_read_as_its_column_is_written(read):
    assert len(read(text('town,income / a,"4,000.50" / a,"6,000" / b,7 / b,7'), where="income>=5,000")) == 1
    assert len(read(text("town;income / a;4,5 / a;6 / b;7 / b;7"), where="income>=5,000")) == 3
    with refused("'5,000' may mean 5 or 5000"):
        read(text("town,income / a,4000 / a,6000 / b,7 / b,7"), where="income>=5,000")


@pytest.mark.parametrize("price", ["Unit Price (EUR)", "list_price", "x"])
@pytest.mark.parametrize("quantity", ["Qty Sold", "Quantity Ordered"])
def test_the_data_tells_a_unit_price_from_an_amount(price, quantity):
    orders = pd.read_csv(ROOT / "data/orders.csv", usecols=range(4)).set_axis(
        ["order-id", "product-name", quantity, price], axis=1
    )
    amounts = orders[price] * orders[quantity]
    for frame, role in (orders, "unit price"), (orders.assign(**{price: amounts}), "amount"):
        transactions, provenance = prepared(frame, value_column=price)
        assert (provenance.schema[3].role, transactions.amounts.sum()) == (role, pytest.approx(amounts.sum()))
    assert prepared(orders, column={price: "amount"})[0].amounts.sum() == pytest.approx(orders[price].sum())


def test_quantities(read):
    lines = "order,item,Quantity / 1,a,1 / 1,b,0 / 2,a,-1 / 2,c,a dozen"
    assert read(text(lines)) == sets(["a", "c"])
    assert read(text(lines), ignore_column="Quantity") == sets(["ab", "ac"])
    assert read(text(lines.replace("Quantity", "Menge")), column="Menge=quantity") == sets(["a", "c"])


def test_counts_are_weights_unless_they_are_sizes():
    assert prepared(text('items,count / "fig,oat,rye",30 / "fig,oat",40'))[0].weights.tolist() == [30, 40]
    assert prepared(text('items,count / "fig,oat,rye",3 / "fig,oat",2'))[0].weights is None
    assert prepared(text('items,count / "fig,oat",3 / "fig,oat",4 / "fig,rye",4'))[0].weights is None


def test_a_column_filled_once_holds_for_the_order_or_the_case(read):
    shop = "Name,Financial Status,Lineitem name,Id / #1,paid,gin,11 / #1,,tonic, / #2,voided,cap,12 / #2,,mug,"
    assert read(text(shop), where="Financial Status=paid") == [("gin", "tonic")]
    log = "case_id,activity,t,Age / 1,a,1,80 / 1,b,2, / 2,a,1,30 / 2,c,2,"
    assert read(text(log), time_column="t", where="Age>70") == [[("a",), ("b",)]]
    lines = "order,item,promo / 1,a,yes / 1,b,yes / 1,c, / 2,a,"
    assert read(text(lines), where="promo=yes") == sets(["ab"])


@pytest.mark.parametrize("nobody", ["", "NA"])
def test_a_session_is_one_sequence_before_and_after_sign_in(read, nobody):
    log = f"session_id,user_id,time,event / 1,{nobody},1,a / 1,u7,2,b / 2,{nobody},3,a / 2,{nobody},4,c"
    assert read(text(log), time_column="time") == [[("a",), ("b",)], [("a",), ("c",)]]


def test_a_renamed_product_is_one_item(read):
    lines = "order,product_id,product_name / 1,7,Cup / 2,7,Mug / 3,7,Mug / 3,8,Tea / 4,9,Jam"
    assert read(text(lines)) == sets([["Mug"], ["Mug"], ["Mug", "Tea"], ["Jam"]])
    assert redtopk.select([["Cup", "Tea"]], text(lines))[0].pattern == "{Mug,Tea}"
    sizes = "order,product_id,product_name / 1,7,Cap S / 2,7,Cap L / 3,8,Tee S / 3,8,Tee L"
    assert len({item for basket in read(text(sizes)) for item in basket}) == 4


def test_a_multiple_choice_has_an_item_per_answer(read):
    lines = "region,languages,town" + ' / south,"Rust, Go","Lyon, F" / north,Go,"Metz, F" / south,"C, Rust",Bern' * 4
    assert ("languages=Go", "languages=Rust", "region=south", "town=Lyon, F") in read(text(lines))
    assert len(read(text(lines), where="languages=Go")) == 8


def test_a_type_lies_in_its_commonest_department():
    catalog = pd.DataFrame({"sku": [*"abcd"], "type": ["tea", "tea", "tea", "coffee"], "dept": [*"xxyx"]})
    vocabulary = prepared([["c", "d"], ["a", "b"]], catalog=catalog, item_column="type", across="dept")[0].vocabulary
    assert vocabulary.groups == {"tea": "x", "coffee": "x"}


def test_notes_come_before_an_error_and_the_advice_applies(run, write):
    path = write("id,a,b\n" + "".join(f"r{i},{'xy'[i % 2]},{'pq'[i // 2 % 2]}\n" for i in range(40)), "t.csv")
    status, _, errors = run("mine", "-t", path)
    assert (status, "--adjust none" in errors) == (1, False)
    assert errors.startswith("redtopk: note: left out the columns of ids or free text: 'id'")


ORDERS = [(order, item) for order in range(60) for item in "ab"]


@pytest.mark.parametrize("name", ["CustomerID", "household_id", "user_id", "member", "patient_id", "Email"])
def test_the_customer(name):
    frame = pd.DataFrame(ORDERS, columns=["order", "item"]).assign(**{name: lambda f: 100 + f.order % 20})
    transactions, provenance = prepared(frame)
    assert (transactions.customers == np.arange(60) % 20).all()
    assert f"took '{name}' for the customer: 20" in provenance.notes[0]
    assert prepared(frame, ignore_column=name)[0].customers is None
    assert prepared(frame.assign(**{name: frame.order}))[0].customers is None
    assert prepared(frame.assign(**{name: np.where(frame.order % 2, "yes", "no")}))[0].customers is None
    assert prepared(frame.rename(columns={name: "card"}), column="card=customer")[0].customers.max() == 19


def test_a_placeholder_and_a_blank_are_no_customers():
    who = ["Guest"] * 30 + [None] * 10 + [f"c{i // 2}" for i in range(20)]
    frame = pd.DataFrame(ORDERS, columns=["order", "item"]).assign(customer=np.repeat(who, 2))
    assert sorted(np.bincount(prepared(frame)[0].customers)) == [1] * 40 + [2] * 10


def test_the_user_of_sessions_is_the_customer():
    transactions, _ = prepared(ROOT / "data/clicks.csv", time_column="timestamp", session_gap="30min")
    assert transactions.customers.max() + 1 == pd.read_csv(ROOT / "data/clicks.csv").user_id.nunique()
    assert prepared(ROOT / "data/clicks.csv", time_column="timestamp")[0].customers is None


def test_the_schema_is_shown_and_stored(run, tmp_path):
    job = ["mine", "-t", ROOT / "data/patients.csv", "--column", "age=label", "--ignore-column", "sex"]
    assert "attribute (label): 'age', 'smoker'" in run(*job, "-v").err
    stored = json.loads(run(*job, "--format", "json").out)["schema"]
    assert [column["role"] for column in stored[:3]] == ["id", "attribute", "left out"]
    run(*job, "-o", tmp_path / "p.xlsx", "--report", tmp_path / "p.html")
    assert [list(row) for row in openpyxl.load_workbook(tmp_path / "p.xlsx")["columns"].values][1:] == [
        list(column.values()) for column in stored
    ]
    assert "Left out (label): <bdi>sex</bdi>" in (tmp_path / "p.html").read_text()
    assert run(*job[:3], "--column", "age=colour").status == 2


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M:%S %z",
        "%d-%b-%Y %H:%M:%S",
        "%b %d, %Y %I:%M:%S %p",
        "%d %B %Y %H:%M:%S",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%y %H:%M:%S",
        "%d/%m/%y %H:%M:%S",
        "%d/%b/%Y:%H:%M:%S %z",
        "%a, %d %b %Y %H:%M:%S %z",
    ],
)
def test_times_go_in_order_and_keep_their_day(read, form):
    rng = random.Random(form)
    times = sorted(datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=s) for s in rng.sample(range(4 * 10**6), 200))
    times = [t.astimezone(timezone(timedelta(minutes=rng.choice([-300, 330])))) if "%z" in form else t for t in times]
    rows = rng.sample([[1, time.strftime(form), f"{i:03}"] for i, time in enumerate(times)], 200)
    log, day = as_text([["user", "t", "page"], *rows]), times[100].date()
    assert read(io.StringIO(log), time_column="t") == [[(f"{i:03}",) for i in range(200)]]
    [kept] = read(io.StringIO(log), time_column="t", where=f"t={day}")
    assert kept == [(f"{i:03}",) for i, time in enumerate(times) if time.date() == day]


def test_dates_that_prove_no_order(read):
    with refused("line 2: in 't', the time '23/12/31' is ambiguous"):
        read(text("user,t,page / 1,23/12/31,a / 1,24/01/01,b"), time_column="t")
    assert read(text("user,t,page / 1,01.03.2024,b / 1,02.02.2024,a"), time_column="t") == [[("a",), ("b",)]]


def test_dates_in_a_table_are_cut_like_numbers(read):
    days = pd.date_range("2024-01-01 10:00", periods=100)
    rows = read(pd.DataFrame({"day": days.strftime("%Y-%m-%dT%H:%M:%S"), "kind": [*"xy"] * 50}))
    assert sum("day<=2024-02-19" in row for row in rows) == (days < "2024-02-20").sum() == 50


def test_what_is_adjusted_for():
    days = pd.date_range("2023-11-01", periods=500)
    frame = pd.DataFrame({"day": days.astype(str), "age": np.arange(500) % 40, "x": np.arange(500) / 7, "k": "x"})
    assert (prepared(frame, adjust="day")[0].groups == pd.factorize(days.to_period("M"))[0]).all()
    assert prepared(frame, adjust="age")[0].groups.max() == 39
    assert (prepared(frame, adjust="x")[0].groups == np.arange(500) // 5).all()
    crossed = len(set(zip(days.to_period("M"), frame.age, strict=True)))
    assert prepared(frame, adjust=["day", "age"])[0].groups.max() + 1 == crossed


def test_counted_empty_baskets_with_strata(write):
    baskets = write('tid,store,items\n1,x,"a,b"\n2,y,"a,b"\n3,x,"a,c"\n4,y,\n', "b.csv")
    assert redtopk.select(write("a b (50)\na c (25)\n"), baskets, adjust="store")[0].support == 0.5


def amounts(lines):
    transactions = prepared(text(lines), value_column="amount")[0]
    items = [transactions.vocabulary.names[item] for item in transactions.baskets.values]
    return dict(zip(items, transactions.amounts.tolist(), strict=True))


def test_many_commas_before_three_digits_are_thousands():
    lines = "order,item,amount" + "".join(f' / 1,i{n},"{n},250"' for n in range(1, 13))
    assert amounts(lines) == {f"i{n}": 1000 * n + 250 for n in range(1, 13)}


def test_a_column_with_both_decimal_marks_settles_nothing():
    with refused("'1,250' may mean 1.25 or 1250"):
        amounts('order,item,amount / 1,a,"2,5" / 1,b,2.5 / 1,c,"1,250"')


def test_amounts_follow_their_items_when_orders_interleave():
    assert amounts("order,item,amount / 1,a,1 / 2,b,2 / 1,c,4 / 2,d,8") == {"a": 1, "b": 2, "c": 4, "d": 8}


def test_a_session_of_two_users_gives_its_blank_rows_to_neither(read):
    log = "session_id,user_id,time,event / 1,u7,1,a / 1,,2,b / 1,u8,3,c"
    assert read(text(log), time_column="time") == [[("a",)], [("b",)], [("c",)]]


def test_a_user_who_changes_within_orders_is_no_customer():
    lines = "order,item,user_id" + "".join(f" / {n // 2},i{n % 5},{20 + n % 11}" for n in range(60))
    assert schema(text(lines))["user_id"][1] == "left out"


def test_a_catch_all_product_id_keeps_its_names(read):
    lines = "order,product_id,product_name" + "".join(f" / {n},99,gift {n}" for n in range(12)) + " / 1,7,Tea"
    assert len({item for basket in read(text(lines)) for item in basket}) == 13


def test_an_empty_cell_is_not_on_another_day(read):
    lines = "order,item,created / 1,a,2024-03-01 / 2,b,2024-03-02 / 3,c,"
    assert read(text(lines), where="created!=2024-03-01") == [("b",)]
