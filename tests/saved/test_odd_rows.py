"""New rows that differ from the picks' data, what `apply` says of them, and what saved picks give away."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

from new_rows import baskets, customers, meets, orders
from redtopk import load, mine
from redtopk.reading.files import source


def members(n=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"smoker": rng.choice(["yes", "no"], n), "plan": rng.choice(["basic", "plus", "pro"], n)})
    table["age"] = rng.integers(18, 90, n)
    risk = 2 * (table.smoker == "yes") + (table.plan == "pro") + (table.age > 75) + rng.normal(0, 0.5, n)
    return table.assign(left=np.where(risk > 1.7, "yes", "no"))


@pytest.fixture(scope="module")
def groups():
    found = mine(members(), 4, target="left=yes")
    assert {test.column for pick in found for test in pick.conditions} == {"smoker", "plan", "age"}
    return found


@pytest.fixture
def apply(run, write, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 16)

    def apply(found, new, *options):
        path = write(new.to_csv(index=False), "new.csv") if isinstance(new, pd.DataFrame) else new
        done = run("apply", "-i", write(found.render("json"), "picks.json"), "-t", path, *options)
        return list(csv.reader(io.StringIO(done.out, newline=""))), done.err

    return apply


def flags_of(rows, found):
    return [[row[rows[0].index(pick.pattern)] == "True" for row in rows[1:]] for pick in found]


@pytest.mark.parametrize("names", [["1", "# 2", "## 3", "####", "#", "# a, b"], ["# 1", "##"], ["a", "# b\nc"]])
def test_a_full_row_is_no_comment(apply, write, groups, names):
    new = members(len(names), 1)
    new.insert(0, "name", names)
    rows, _ = apply(groups, write(f"# made today\n{new.to_csv(index=False)}# the end\n", "new.csv"))
    assert [row[0] for row in rows] == ["name", *names]
    assert flags_of(rows, groups) == [meets(new, pick) for pick in groups]


def test_no_name_is_saved_that_no_pick_has():
    table = customers().drop(columns=["uses", "branch"]).astype({"plan": str, "joined": str})
    table.loc[:5, "plan"] = ["Jane Roe", "Jane Roe", "JANE ROE", "PRO", "pro", "pro"]
    table.loc[9, ["joined", "churn"]] = ["ask Jane Roe", None]
    saved = mine(table, 8, target="churn=yes").render("json")
    assert json.loads(saved)["reading"]["columns"]["plan"]["aliases"] == {"PRO": "pro"}
    assert "jane" not in json.dumps(json.loads(saved)["reading"]).lower()


def test_a_renamed_product_is_saved_only_if_a_pick_has_one_of_its_names():
    lines = orders(baskets()).assign(stock_code=lambda lines: "s" + lines.item)
    lines["description"] = lines.pop("item")
    for code, name in (("sother1", "gift for Jane"), ("sother2", "tea"), ("smilk", "cream")):
        lines.loc[lines.index[lines.stock_code == code][0], "description"] = name
    found = mine(lines, 10)
    saved = json.loads(found.render("json"))["reading"]["columns"]["stock_code"]["aliases"]
    assert saved.keys() == {"sother2", "smilk"}
    counts = load(io.StringIO(found.render("json"))).transform(lines).sum().tolist()
    assert counts == [pick.theme_count for pick in found]


def test_initials_say_yes_and_no(apply, groups):
    new = members(50, 1)
    rows, notes = apply(groups, new.assign(smoker=new.smoker.str[0].str.upper()))
    assert flags_of(rows, groups) == [meets(new, pick) for pick in groups] and not notes


@pytest.mark.parametrize("column", ["smoker", "plan", "age"])
def test_a_column_with_no_known_value_gets_a_note(apply, groups, column):
    known = members(300, 1).astype(str).assign(plan="pro")
    new = known.assign(**{column: "oui"})
    rows, notes = apply(groups, new)
    assert len(rows) == 301 and notes.count(f"no value in '{column}' is one that the picks know") == 1
    with pytest.warns(UserWarning, match=column):
        groups.transform(new)
    for place in (0, 299):
        assert not apply(groups, pd.concat([new[:place], known[:1], new[place:]]))[1]


def test_rows_outside_the_filter_are_counted_and_flagged(apply):
    def with_month(table):
        return table.assign(month=np.resize(["May", "May", "June"], len(table)))

    found = mine(with_month(members(1500)), 2, target="left=yes", where=["AGE>=65", "month=May"])
    new = with_month(members(300, 1))
    for rows, inside in ((new, (new.age >= 65) & (new.month == "May")), (new.drop(columns="month"), new.age >= 65)):
        written, notes = apply(found, rows)
        assert f"'age>=65' and 'month=May'; flagged {(~inside).sum()} other rows" in notes
        assert flags_of(written, found) == [meets(new, pick) for pick in found]
    assert "flagged 300 other rows" in apply(found, new.assign(month="July"))[1]


def test_the_lines_of_an_export_outside_the_filter_are_counted(apply):
    lines = orders(baskets()).assign(country=lambda lines: np.where(lines.order_id.str[-1] == "0", "FR", "UK"))
    rows, notes = apply(mine(lines, 2, where="country=UK"), lines)
    assert len(rows) == 401 and f"flagged {(lines.country == 'FR').sum()} other rows" in notes


def test_a_workbooks_text_does_not_become_a_formula(apply, groups, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["smoker", "plan", "age", "remark"])
    for remark in ("=1+1", "@home", "-2+3", -5, -1e-20, "-", "a=b"):
        book.active.append(["yes", "pro", 30, remark])
    book.active["D2"].data_type = "s"
    book.save(tmp_path / "new.xlsx")
    rows, _ = apply(groups, tmp_path / "new.xlsx")
    assert [row[3] for row in rows[1:]] == ["'=1+1", "'@home", "'-2+3", "-5", "-1e-20", "-", "a=b"]


def test_too_many_picks_are_refused(run, write):
    picks = [{"pattern": f"{{{item}}}", "items": [item]} for item in range(5001)]
    done = run("apply", "-i", write(json.dumps({"picks": picks})), "-t", write("1 2\n", "new.dat"))
    assert done.status == 1 and "has 5,001 picks, and apply writes a column for at most 5,000" in done.err


def test_the_advice_names_only_options_of_apply(apply):
    themes, lines = mine(orders(baskets()).assign(quantity=1), 2), orders(baskets(20, 1)).assign(quantity=1)
    dated = mine(customers()[["joined", "churn"]], 1, target="churn=yes")
    said = {
        "as returns\n": apply(themes, lines.assign(quantity=np.resize([1, 1, -1], len(lines)))),
        "remove totals\n": apply(themes, lines.assign(order_id=lines.order_id.mask(lines.order_id.duplicated()))),
        "Write ISO dates, as in 2024-02-01\n": apply(dated, pd.DataFrame({"joined": ["01/02/2024"], "n": 1})),
        "--session-gap needs a log with times\n": apply(themes, lines, "--session-gap", "1h"),
    }
    for end, (_, message) in said.items():
        assert message.endswith(end) and set(re.findall(r"--[\w-]+", message)) <= {"--session-gap"}, message


@pytest.mark.parametrize(("connect", "client"), [(sqlite3.connect, "sqlite3"), (duckdb.connect, "duckdb")])
def test_a_database_is_named(run, tmp_path, connect, client):
    with closing(connect(str(tmp_path / "shop.db"))) as database:
        database.execute("CREATE TABLE orders (item TEXT)")
    assert f"database; pipe a query in, as in {client} -csv" in run("mine", "-t", tmp_path / "shop.db").err
