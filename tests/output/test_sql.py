"""The query must flag what `transform` flags, in SQLite and DuckDB, whichever types they gave the columns."""

import csv
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

from helpers import refused
from new_rows import baskets, customers, orders
from redtopk import mine, select
from redtopk.plan import Plan


def tables(path):
    """Each database with the file as a table: as text, and with the types that its usual loader finds."""
    name = '"' + path.stem.replace('"', '""') + '"'
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    for frame in (pd.DataFrame(rows, columns=header), pd.read_csv(path, keep_default_na=False, na_values=[""])):
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql(path.stem, database, index=False)
            yield database
    for as_text in (True, False):
        with duckdb.connect(config={"threads": 1}) as database:
            reader = f"""read_csv(?, header=true, delim=',', quote='"', escape='"', all_varchar={as_text})"""
            database.execute(f"CREATE TABLE {name} AS FROM {reader}", [str(path)])
            yield database


def write(frame, path):
    path.parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    return path


def assert_same_rows(picks, path):
    cells = pd.read_csv(path, dtype=str, keep_default_na=False).replace("\r\n", "\n", regex=True)
    header, expected = list(cells), picks.transform(cells)
    assert expected.any(axis=None) and not expected.all(axis=None)
    for database in tables(path):
        cursor = database.execute(picks.render("sql"))
        assert [column[0] for column in cursor.description] == [*header, *expected]
        found = np.array([row[len(header) :] for row in cursor.fetchall()])
        assert [name for name, flags in zip(expected, found.T, strict=True) if (flags != expected[name]).any()] == []


def assert_same_orders(picks, path):
    flags = picks.transform(path)
    expected = dict(zip(map(str, flags.index), flags.to_numpy().tolist(), strict=True))
    assert flags.any(axis=None)
    for database in tables(path):
        assert {str(order): row for order, *row in database.execute(picks.render("sql")).fetchall()} == expected


def dates(form):
    return lambda n: (pd.Timestamp("2023-11-20") + pd.Timedelta(days=9, minutes=7) * n).strftime(form)


AWKWARD = [
    "it's",
    'a "b"',
    "back\\",
    "\\'); DROP TABLE t; --",
    "two\nlines",
    "c\r\nd",
    "*/ x /*",
    "50%_",
    "Ünï",
    "a\tb",
]
# Each spells the numbers from 0 to 39 as the cells of one kind of column.
KINDS = {
    "whole": lambda n: n - 10,
    "long floats": lambda n: (n + 1) / 7,
    "tiny": lambda n: (n + 1) * 1.1e-9,
    "money": lambda n: f"${n * 97.5:,.2f}",
    "accounts": lambda n: f"({20 - n}.50)" if n < 20 else f"{n}.50",
    "percent": lambda n: f"{n * 2.5}%",
    "comma": lambda n: f"{n * 97.5:_.2f} EUR".replace(".", ",").replace("_", "."),
    "some text": lambda n: {39: "10+", 38: "unknown", 37: "E5"}.get(n, n),
    "infinite": lambda n: {39: "inf", 0: "-inf"}.get(n, n),
    "two numbers": lambda n: 3 + 2 * (n > 19),
    "days": dates("%Y-%m-%d"),
    "times": dates("%Y-%m-%d %H:%M:%S"),
    "day first": dates("%d.%m.%Y"),
    "month first": lambda n: "/".join(part.lstrip("0") for part in dates("%m %d %Y")(n).split()),
    "yes and no": lambda n: ["No", "no", "Yes", "YES"][n // 10],
    "bits": lambda n: n // 20,
    "t and f": lambda n: "tf"[n // 20],
    "labels": lambda n: ["basic", " Basic ", "plus", "Été", "none"][n // 8],
    "codes": lambda n: ["007", "7", "A1", "a1"][n // 10],
    "regions": lambda n: ["EU", "NA", "AS", "APAC"][n // 10],
    "answers": lambda n: ["tv;web", "web", "tv", "5%; web", "5%;tv", "5%", "web;5%;tv", "web tv"][n // 5],
    "awkward": lambda n: AWKWARD[n // 4],
}


def random_table(kind, seed, gaps):
    rng = np.random.default_rng(seed)
    numbers, other = rng.integers(0, 40, 500), rng.choice(["north", "south", ""], 500)
    is_gap = rng.random(500) < 0.15 * bool(gaps)
    cells = [rng.choice(gaps) if gap else KINDS[kind](int(n)) for n, gap in zip(numbers, is_gap, strict=True)]
    outcome = np.where(is_gap, 90, numbers // 4 * 7 % 10 * 3 + numbers) + 20 * (other == "north") + rng.random(500)
    return pd.DataFrame({"x": pd.Series(cells, dtype=object), "other": other, "y": outcome.round(2)})


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_every_kind_of_column(tmp_path, seed, kind):
    """New rows have no outcome, and spell their gaps in ways that the old ones did not."""
    old = write(random_table(kind, seed, [""] if seed % 3 else []), tmp_path / "rows.csv")
    picks = mine(old, 12, target="y")
    assert any(condition.column == "x" and condition.value is not None for p in picks for condition in p.conditions)
    assert_same_rows(picks, old)
    gaps = ["", " ", "N/A", "null", "?", "\\N"] if seed % 2 else [""]
    assert_same_rows(picks, write(random_table(kind, 100 + seed, gaps).drop(columns="y"), tmp_path / "new/rows.csv"))


@pytest.mark.parametrize(
    "options", [{}, {"rules": True}, {"target": "churn=yes"}, {"target": "churn=yes", "method": "mms"}], ids=str
)
def test_every_kind_of_pick(tmp_path, options):
    table = customers()
    path = write(table.assign(also=table.plan.where(table.paper), twice=table.age * 2), tmp_path / "customers.csv")
    assert_same_rows(mine(path, 8, **options), path)


def test_conditions_from_a_file_of_patterns(tmp_path):
    path = write(customers(), tmp_path / "customers.csv")
    patterns = ["{30<age<=50,plan=pro}", "{age>=40,paper=True}", "{age<25,uses=tv}", "{age is missing,branch=007}"]
    (tmp_path / "patterns.txt").write_text("\n".join([*patterns, "{joined<2021-01-05,plan!=pro}"]))
    picks = select(tmp_path / "patterns.txt", path, 5, measure="support")
    assert len(picks) == 5
    assert_same_rows(picks, path)


@pytest.mark.parametrize("name", [name for name in AWKWARD if "\r" not in name])
def test_names_stay_text(tmp_path, name):
    table = pd.DataFrame({name: ["yes", "no"] * 30, "other": list("abc") * 20, "y": [1, 9, 2, 8] * 15})
    path = write(table, tmp_path / (name.replace("/", "") + ".csv"))
    assert_same_rows(mine(path, 1, target="y"), path)


def test_a_column_that_the_table_lacks_is_an_error(tmp_path):
    picks = mine(write(customers(), tmp_path / "rows.csv"), 8, target="churn=yes")
    for database in tables(write(customers().drop(columns="plan"), tmp_path / "new/rows.csv")):
        with pytest.raises((sqlite3.Error, duckdb.Error), match="plan"):
            database.execute(picks.render("sql"))


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (False, True), ("", "x"), (0, 2.5)])
def test_one_hot(tmp_path, no, yes):
    rows = [{"id": f"o{i}"} | dict.fromkeys(basket, yes) for i, basket in enumerate(baskets())]
    table = pd.DataFrame(rows).map(lambda cell: no if pd.isna(cell) else cell)
    path = write(table, tmp_path / "ticks.csv")
    assert_same_rows(mine(path, 3, transactions_format="onehot", id_column="id"), path)


def export(seed):
    """With returns, gaps, a renamed product, and another that once bore its name."""
    rng, lines = np.random.default_rng(seed), orders(baskets(seed=seed))
    number = lines.order_id.str[1:].astype(int)
    lines["product_id"] = "P" + lines.item.astype("category").cat.codes.astype(str)
    lines["quantity"] = rng.choice(["1", "2", "6", "-1", "0", ""], len(lines), p=[0.6, 0.2, 0.1, 0.04, 0.03, 0.03])
    lines["country"] = np.array(["UK", "France", ""])[number % 3]
    lines["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(number // 8, "D")
    has_tea = (lines.item == "tea").groupby(number).transform("any")
    lines["late"] = np.where(has_tea.astype(int) + (number % 3 > 1) + (number > 300) > 1, "yes", "no")
    is_odd = rng.random(len(lines)) < 0.15
    lines.loc[is_odd, "item"] = lines.item[is_odd].replace({"tea": "old tea", "saw": "tea", "pen": "", "ink": "INK"})
    return lines.replace({"milk": AWKWARD[3], "nails": AWKWARD[4]}).rename(columns={"item": "description"})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": True},
        {"method": "mms"},
        {"per_item": 1},
        {"count_returns": True},
        {"count_empty": True},
        {"ignore_case": True, "ignore_column": "product_id"},
        {"item_column": "product_id", "label_column": "description"},
        {"target": "late=yes"},
    ],
    ids=str,
)
def test_an_export_gives_a_row_per_order(tmp_path, options):
    path = write(export(len(str(options))), tmp_path / "orders.csv")
    assert_same_orders(mine(path, **options), path)


def test_the_command_writes_it(run, tmp_path):
    path = tmp_path / "my rows.csv.gz"
    customers().to_csv(path, index=False)
    job = ["mine", "-t", path, "--target", "churn=yes"]
    assert run(*job, "-o", tmp_path / "picks.sql").status == 0
    query = (tmp_path / "picks.sql").read_text()
    assert query == run(*job, "--format", "sql").out == mine(path, target="churn=yes").render("sql")
    assert query.endswith('\nFROM "my rows" AS t;\n')
    assert "--tids does not work" in run(*job, "--format", "sql", "--tids").err


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a b c\na b\n" * 9, [], "named columns"),
        ("user,time,event\n" + "u,2024-01-01 09:00,a\nu,2024-01-01 09:05,b\nv,2024-01-02 09:00,a\n", [], "order of"),
        ("order_id,item\n1,a\n1,b\n2,a\n", ["--catalog", "c.csv", "--item-column", "kind"], "cannot rename"),
    ],
    ids=["baskets", "log", "catalogue"],
)
def test_what_sql_cannot_express_is_refused_before_the_search(run, tmp_path, monkeypatch, text, options, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Plan, "find", lambda *_: pytest.fail("the search began"))
    (tmp_path / "in.csv").write_text(text)
    (tmp_path / "c.csv").write_text("item,kind\na,food\nb,drink\n")
    status, _, error = run("mine", "-t", "in.csv", *options, "-o", "picks.sql")
    assert status == 2 and cause in error and "redtopk apply" in error
    assert not (tmp_path / "picks.sql").exists()


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (dates("%d %b %Y"), "cannot read the dates in 'x'"),
        (dates("%Y-%m-%d %H:%M:%S+02:00"), "with no zone"),
        (lambda n: pd.Timedelta(minutes=n), "durations in 'x'"),
        (lambda n: "a\x1b[2J" if n < 20 else "b\x00", "control character"),
    ],
)
def test_cells_that_sql_cannot_read_are_refused(cell, cause):
    table = pd.DataFrame([(cell(n), "good" if n < 20 else "bad") for n in range(40)] * 3, columns=["x", "y"])
    picks = mine(table, 1, target="y=bad")
    with refused(cause):
        picks.render("sql")
