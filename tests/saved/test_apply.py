"""Saved picks on new rows: `redtopk apply` and `redtopk.load`."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from helpers import SHARED, refused
from new_rows import baskets, customers, has, meets, orders, visits
from redtopk import load, mine, select

RELEASED = SHARED / "released"


def reloaded(found):
    return load(io.StringIO(found.render("json")))


def cells(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def continental(n, seed):
    """Cells as text, of which many can be read in two ways, and the same as values."""
    rng = np.random.default_rng(seed)
    values = pd.DataFrame(
        {
            "region": rng.choice(["NA", "EU", "AS", None], n),
            "price": rng.choice([1.25, 2.5, 3.125, 1250, 2500, 3125, np.nan], n),
            "since": pd.to_datetime([f"2024-{month}-{day}" for month, day in rng.integers(1, [13, 15], (n, 2))]),
            "pain": rng.choice(["none", "mild", "bad"], n),
            "code": rng.choice(["007", "7", "07"], n),
            "uses": rng.choice(["tv|web, fast", "web, fast", "tv", "web, fast|tv", "phone|tv", "phone"], n),
        }
    )
    risks = [values.region == "NA", values.price > 1000, values.since > "2024-06-30", values.pain == "none"]
    risks += [values.code == "007", values.uses.str.contains("web")]
    values["churn"] = np.where(sum(risks) + rng.normal(0, 0.3, n) > 2.5, "yes", "no")
    spelled = {1.25: "1,250", 2.5: "2,5", 3.125: "3,125", 1250: "1.250", 2500: "2.500", 3125: "3.125,0"}
    texts = values.assign(price=values.price.map(spelled), since=values.since.dt.strftime("%d/%m/%Y"))
    return texts, values.assign(uses=values.uses.str.replace("|", ";"))


@pytest.fixture(scope="module")
def groups():
    found = mine(continental(2000, 0)[0], 14, target="churn=yes")
    assert len({test.column for pick in found for test in pick.conditions}) == 6
    return found


@pytest.fixture
def picks(groups, write):
    return write(groups.render("json"), "picks.json")


@pytest.mark.parametrize("seed", range(3))
def test_a_row_is_read_as_at_the_fit_whatever_comes_with_it(groups, seed):
    rng, (texts, values), saved = np.random.default_rng(seed), continental(25, seed + 1), reloaded(groups)
    expected = pd.DataFrame({pick.pattern: meets(values, pick) for pick in groups})
    subsets = [[row] for row in range(25)] + [rng.permutation(25)[:size] for size in (2, 2, 3, 5, 10, 25)]
    for rows in subsets:
        some = texts.iloc[rows].drop(columns="churn")
        as_text = io.StringIO(some.to_csv(index=False, sep=rng.choice([",", ";", "\t"])))
        for flags in (groups.transform(some), saved.transform(as_text)):
            assert flags.to_numpy().tolist() == expected.iloc[rows].to_numpy().tolist(), some


@pytest.mark.parametrize("separator", ",;\t")
def test_the_rows_come_back_as_they_came(run, write, groups, picks, separator):
    texts, values = continental(8, 1)
    notes = ["=1+1", ' say "hi" ', "two\nlines", "a,b;c\td", "", "NULL", "crème", "+49 30"]
    texts = texts.drop(columns="churn").assign(note=notes)
    given = texts.to_csv(index=False, sep=separator)
    done = run("apply", "-i", picks, "-t", "-", stdin=given.encode() + b"\n")
    header, *rows = cells(done.out, separator)
    assert [row[:7] for row in (header, *rows)] == cells(given, separator)
    assert header[7:] == [*(pick.pattern for pick in groups), "predicted", "reason"]
    assert [row[7:-2] for row in rows] == np.transpose([meets(values, pick) for pick in groups]).astype(str).tolist()


def test_a_row_whose_tested_cells_are_all_empty_keeps_its_place(run, write):
    table = customers()
    found = mine(table[["age"]].assign(lost=table.age.isna()), 1, target="lost=True", column="age=attribute")
    new = write("name,age\nann,30\nbob,\n\ncy,NA\n", "new.csv")
    flags = [str(flag) for flag in meets(pd.DataFrame({"age": [30, None, None]}), found[0])]
    done = run("apply", "-i", write(found.render("json")), "-t", new)
    written = [row[:3] for row in cells(done.out)[1:]]
    assert written == [["ann", "30", flags[0]], ["bob", "", flags[1]], ["cy", "NA", flags[2]]]
    assert len(found.transform(new)) == 3


def test_names_may_differ_in_letter_case(run, write, groups, picks, tmp_path):
    new = continental(5, 1)[0]
    shouted = write(new.rename(columns=str.upper).to_csv(index=False), "new.csv")
    run("apply", "-i", picks, "-t", shouted, "-o", tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written.CODE.tolist() == new.code.tolist()
    assert written.iloc[:, 7:-2].equals(groups.transform(new))


def test_an_id_may_be_written_as_a_float():
    saved = reloaded(select([([1, 2], 0.5)], orders([[1, 2], [3]] * 5)))
    assert saved.transform(io.StringIO("order_id,item\na,1.0\na,2\nb,1\nb,20\n")).iloc[:, 0].tolist() == [True, False]


def test_parquet_keeps_its_types(run, write, tmp_path):
    found, new = mine(customers(), 6, target="churn=yes"), customers(30, 1).drop(columns="churn").astype({"plan": str})
    new.assign(tags=[["a", "b"]] * 30).to_parquet(tmp_path / "new.parquet")
    for name in ("out.parquet", "out.csv.gz"):
        run("apply", "-i", write(found.render("json")), "-t", tmp_path / "new.parquet", "-o", tmp_path / name)
    written, text = pd.read_parquet(tmp_path / "out.parquet"), pd.read_csv(tmp_path / "out.csv.gz")
    pd.testing.assert_frame_equal(written[new.columns], new)
    assert json.loads(text.tags[0]) == ["a", "b"]
    for pick in found:
        assert written[pick.pattern].tolist() == text[pick.pattern].tolist() == meets(new, pick)


def test_an_export_gives_a_row_per_order(run, write):
    found, rows = mine(orders(baskets()), 3), baskets(20, 1)
    new = orders(rows).assign(order_id=lambda lines: lines.order_id.str.replace("o", "00"))
    done = run("apply", "-i", write(found.render("json")), "-t", write(new.to_csv(index=False), "new.csv"))
    expected = [[f"00{number}", *(str(has(row, pick)) for pick in found)] for number, row in enumerate(rows)]
    assert cells(done.out) == [["order_id", *(pick.pattern for pick in found)], *expected]


def shop(n, seed):
    """Orders in which the tea has two names, some lines are returns, and a country has an outcome."""
    rng, lines = np.random.default_rng(seed), orders(baskets(n, seed))
    number = lines.order_id.str[1:].astype(int)
    lines["stock_code"] = "s" + lines.item
    lines["description"] = lines.pop("item").mask(lambda items: (items == "tea") & (number % 4 == 0), "chai")
    lines["how many"] = rng.choice([1, 2, -1], len(lines), p=[0.5, 0.4, 0.1])
    lines.loc[~number.duplicated(keep="last"), "how many"] = 1  # an order of returns alone gets no row
    lines["country"] = rng.choice(["NA", "EU", "AS"], n)[number]
    is_late = (lines.country == "NA") | (lines.stock_code == "spen").groupby(number).transform("any")
    return lines.assign(late=np.where(is_late ^ (rng.random(n) < 0.1)[number], "yes", "no"))


def log(n, seed):
    return visits(n, seed)[1].drop(columns="won")


def arms(n, seed):
    table = customers(n, seed).assign(arm=np.arange(n) % 2)
    return table.assign(churn=table.churn.mask((table.arm == 1) & (table.plan == "plus"), "yes"))


def rerouted(n, seed):
    events = log(n, seed).assign(arm=lambda events: events.user_id.str[1:].astype(int) % 2)
    return events.assign(event=events.event.mask((events.arm == 1) & (events.event == "quit"), "buy"))


RETURNS = {"column": "how many=quantity"}
KINDS = {
    "patterns": (customers, {"method": "mms"}),
    "rules of a table": (customers, {"rules": True}),
    "rules for a target": (customers, {"target": "churn=yes", "method": "mms"}),
    "means": (customers, {"target": "age"}),
    "themes": (shop, RETURNS),
    "labelled themes": (shop, {"item_column": "stock_code", "label_column": "description"}),
    "rules": (shop, {"rules": True}),
    "lists": (shop, {"per_item": 1}),
    "groups of an export": (shop, {"target": "late=yes", **RETURNS}),
    "journeys": (log, {"session_gap": pd.Timedelta(minutes=30)}),
    "journeys with gaps": (log, {"max_gap": 1}),
    "groups of a log": (log, {"target": "event=buy"}),
    "changes of a rate": (arms, {"versus": "arm=1", "target": "churn=yes"}),
    "changes of steps": (rerouted, {"versus": "arm=1"}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_reads_back_and_flags_any_subset_alike(kind):
    make, options = KINDS[kind]
    found, new, rng = mine(make(600, 0), **options), make(30, 1), np.random.default_rng(0)
    saved, whole = reloaded(found), found.transform(new).to_numpy()
    assert whole.any() and saved.patterns == [pick.pattern for pick in found]
    owners = pd.factorize(new.iloc[:, 0])[0] if make in (shop, log, rerouted) else np.arange(30)
    assert len(whole) == 30
    for size in (1, 1, 1, 1, 1, 1, 2, 3, 10, 30):
        chosen = np.sort(rng.permutation(30)[:size])
        text = new[np.isin(owners, chosen)].to_csv(index=False)
        assert saved.transform(io.StringIO(text)).to_numpy().tolist() == whole[chosen].tolist(), text


def test_the_orders_of_the_fit_are_flagged_as_they_were_counted():
    found = mine(shop(600, 0), 3, **RETURNS)
    assert reloaded(found).transform(shop(600, 0)).sum().tolist() == [pick.theme_count for pick in found]


def test_a_renamed_product_keeps_its_usual_name():
    found = mine(shop(600, 0), 3)
    [theme] = [pick.pattern for pick in found if "tea" in pick.theme]
    new = pd.DataFrame({"order_id": "o1", "stock_code": ["stea", "ssugar"], "description": ["chai", "sugar"]})
    assert reloaded(found).transform(new)[theme].tolist() == [True]


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_a_few_lines_of_baskets_are_split_as_many_were(separator):
    def named(rows):
        return rows if separator == " " else [[f"fine {item}" for item in row] for row in rows]

    def text(rows):
        return io.StringIO("".join(separator.join(row) + "\n" for row in rows))

    found, rng, new = mine(text(named(baskets())), 3), np.random.default_rng(0), named(baskets(50, 1))
    for size in [1, 2, 3, 4, 6, 10] * 8:
        rows = [new[place] for place in rng.permutation(50)[:size]]
        expected = [[has(row, pick) for pick in found] for row in rows]
        assert reloaded(found).transform(text(rows)).to_numpy().tolist() == expected, rows


def test_a_lone_basket_keeps_the_spaces_in_its_names(write):
    found = select([(["whole milk"], 0.5)], write("whole milk,tea\nwhole milk\ntea,rye bread\n" * 5))
    assert reloaded(found).transform(write("whole milk\n")).iloc[:, 0].tolist() == [True]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_have_one_unit(unit):
    table = pd.DataFrame({"wait": pd.to_timedelta(np.arange(400) % 100, "min").as_unit("s")})
    is_long = (table.wait > "74min").tolist()
    saved = reloaded(mine(table.assign(left=table.wait > "74min", x=1), 1, target="left=True", column="wait=attribute"))
    flags = saved.transform(table.astype(f"timedelta64[{unit}]")).iloc[:, 0]
    assert is_long in (flags.tolist(), (~flags).tolist())
    with refused("row 0: in 'wait', '0 days 00:00:00' is not a number.*durations"):
        saved.transform(table.map(str))


def test_cells_that_contradict_the_fit_are_refused(groups):
    texts = continental(2, 1)[0]
    with refused("row 1: in 'price', the picks read a decimal comma, and other cells have a point"):
        groups.transform(texts.assign(price=["1.5", "1.250"]))
    with refused("row 0: in 'since'.*in the order d/m/y"):
        groups.transform(texts.assign(since=["03/25/2024", "01/02/2024"]))


def test_a_catalogue_that_named_the_items_is_asked_for():
    items = sorted({item for row in baskets() for item in row})
    catalog = pd.DataFrame({"sku": items, "name": [item + "s" for item in items]})
    found = mine(baskets(), 3, catalog=catalog, item_column="name")
    with refused("give it as --catalog"):
        reloaded(found)
    assert load(io.StringIO(found.render("json")), catalog=catalog)(baskets()).equals(found.transform(baskets()))


def test_mistakes_are_named_and_lose_nothing(run, write, groups, picks, tmp_path):
    texts = continental(5, 1)[0]
    new, out = write(texts.to_csv(index=False), "new.csv"), write("earlier", "out.csv")
    flagged = write(run("apply", "-i", picks, "-t", new).out, "flagged.csv")
    cases = {
        "lacks what the picks test: 'price'": (picks, write(texts.drop(columns="price").to_csv(), "less.csv"), out),
        "already has a column": (picks, flagged, out),
        "new.csv is also an input": (picks, new, new),
        "apply writes .csv, .tsv and .parquet": (picks, new, tmp_path / "out.xlsx"),
        "line 1: expected redtopk's picks as JSON": (write(groups.render("csv"), "picks.csv"), new, out),
        "holds no picks": (write("[1]", "list.json"), new, out),
        "damaged": (write('{"picks": [{}]}', "odd.json"), new, out),
        "cannot read": (picks, tmp_path / "absent.csv", out),
    }
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for message, (saved, rows, output) in cases.items():
        done = run("apply", "-i", saved, "-t", rows, "-o", output)
        assert done.status and message in done.err and not done.out, done.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("lacking", [["reading"], ["reading", "schema"]])
def test_picks_without_their_reading(lacking):
    found, new = mine(customers().drop(columns="uses"), 8, target="churn=yes"), customers(30, 1).drop(columns="churn")
    older = {key: value for key, value in json.loads(found.render("json")).items() if key not in lacking}
    flags = load(io.StringIO(json.dumps(older))).transform(new)
    assert flags.to_dict("list") == {pick.pattern: meets(new, pick) for pick in found}


def test_older_journeys_ask_for_their_session_gap(run, write):
    older = json.loads(mine(log(300, 0), 2, session_gap="30min").render("json"))
    del older["reading"]
    files = ["-i", write(json.dumps(older)), "-t", write(log(5, 1).to_csv(index=False), "new.csv")]
    assert "found with --session-gap" in run("apply", *files).err
    assert "found with" not in run("apply", *files, "--session-gap", "30min").err


OLDER = [("itemsets", "baskets.csv"), ("rules", "baskets.csv"), ("patterns", "sequences.txt")]
OLDER += [(f"0.2.0/{name}", f"0.2.0/{data}.csv") for name, data in [("groups", "table"), ("itemsets", "orders")]]
OLDER += [(f"0.3.0/{name}", "0.2.0/table.csv") for name in ("groups", "means")]
OLDER += [
    ("0.3.0/themes", "0.2.0/orders.csv"),
    ("0.3.0/journeys", "0.2.0/log.csv"),
    ("0.2.0/journeys", "0.2.0/log.csv"),
]


@pytest.mark.skipif(not RELEASED.exists(), reason="needs the output of earlier releases")
@pytest.mark.parametrize(("name", "data"), OLDER)
def test_released_picks_flag_what_they_counted(name, data):
    path, options = RELEASED / f"{name}.json", {"session_gap": "30min"} if "journeys" in name else {}
    counts = []
    for pick in json.loads(path.read_text())["picks"]:
        rows = round(pick["count"] / pick["confidence"]) if name == "0.2.0/groups" else pick["count"]
        counts.append(pick.get("theme_count", pick.get("rows", rows)))
    assert load(path, **options).transform(RELEASED / data).sum().tolist() == counts
