"""The query must flag what `transform` flags, in each engine, whichever types it gave the columns."""

import csv
import re
import sqlite3
from contextlib import closing
from functools import cache, partial
from math import inf

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import sql_servers
from helpers import refused
from new_rows import baskets, customers
from redtopk import mine
from redtopk.output.sql_dialects import DIALECTS
from redtopk.plan import Plan
from sql_cases import AWKWARD, KINDS, assert_same, dates, expected_of, export, picks_of, times_in_utc, write

pytestmark = pytest.mark.xdist_group("sql")
ZONE = "Asia/Kathmandu"  # of each session: 5 hours and 45 minutes from UTC
IN_POSTGRES = {"DOUBLE": "DOUBLE PRECISION"}
IN_MARIADB = {"VARCHAR": "TEXT", "TIMESTAMP": "DATETIME", "TIMESTAMP WITH TIME ZONE": "DATETIME"}


def quoted(name, mark='"'):
    return mark + name.replace(mark, mark * 2) + mark


@pytest.fixture(scope="session")
def duck():
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"SET TimeZone = '{ZONE}'")
        yield database


def load(duck, path, as_text, types):
    """Into DuckDB, as text, or with the types that it finds and those that are given."""
    reader = f"""read_csv(?, header=true, delim=',', quote='"', escape='"', all_varchar={as_text or bool(types)})"""
    casts = ", ".join(f"CAST({name} AS {kind}) AS {name}" for name, kind in types.items())
    columns = f"* REPLACE ({casts})" if casts and not as_text else "*"
    duck.execute(f"CREATE OR REPLACE TABLE {quoted(path.stem)} AS SELECT {columns} FROM {reader}", [str(path)])


def in_process(duck, path, types):
    """Each dialect to try, with a cursor that has the file as a table: as text, and typed."""
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    typed = pd.read_csv(path, keep_default_na=False, na_values=[""])
    for frame in (pd.DataFrame(rows, columns=header), typed):
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql(path.stem, database, index=False)
            yield None, database.cursor()
            if frame is typed:
                yield "sqlite", database.cursor()
    for as_text in (True, False):
        load(duck, path, as_text, types)
        yield None, duck
    yield "duckdb", duck


def on_servers(request, duck, path, types):
    """Likewise, with copies of DuckDB's tables."""
    postgres, mariadb = request.getfixturevalue("servers")
    for as_text in (True, False):
        load(duck, path, as_text, types)
        kinds = {name: kind for name, kind, *_ in duck.execute(f"DESCRIBE {quoted(path.stem)}").fetchall()}
        rows = [list(row.values()) for row in duck.table(quoted(path.stem)).to_arrow_table().to_pylist()]
        cursor = create(postgres, "stored", kinds | {"line": "INT"}, IN_POSTGRES, '"')
        with cursor.copy("COPY stored FROM STDIN") as copy:
            for line, row in enumerate(rows):
                copy.write_row([*row, line])
        columns = ", ".join(map(quoted, kinds))
        cursor.execute(f"CREATE VIEW {quoted(path.stem)} AS SELECT {columns} FROM stored ORDER BY line")
        yield None, cursor
        if not any(inf in row for row in rows):  # MariaDB has no such number
            other = create(mariadb, path.stem, kinds, IN_MARIADB, "`")
            values = ", ".join(other.mogrify("%s", [list(map(without_zone, row))]) for row in rows)
            other.execute(f"INSERT INTO {quoted(path.stem, '`')} VALUES {values}")
            yield "mariadb", other
    yield "postgres", cursor


def create(connection, table, kinds, own_kinds, mark):
    cursor = connection.cursor()
    columns = ", ".join(f"{quoted(name, mark)} {own_kinds.get(kind, kind)}" for name, kind in kinds.items())
    cursor.execute(f"DROP TABLE IF EXISTS {quoted(table, mark)} CASCADE")
    cursor.execute(f"CREATE TABLE {quoted(table, mark)} ({columns})")
    return cursor


def without_zone(cell):
    return (cell - cell.utcoffset()).replace(tzinfo=None) if getattr(cell, "tzinfo", None) else cell


@pytest.fixture(scope="session")
def servers():
    with sql_servers.postgres() as postgres, sql_servers.mariadb() as mariadb:
        postgres.execute(f"SET TimeZone = '{ZONE}'")
        yield postgres, mariadb


@pytest.fixture
def check(request, duck):
    """Compare the query with `transform` on some files. The servers come last, since their lack skips the rest."""

    def check(picks, *paths, **types):
        query = cache(lambda dialect: picks.render("sql", dialect=dialect))
        expected = {path: expected_of(picks, path) for path in paths}
        for tables in (in_process, partial(on_servers, request)):
            for path in paths:
                for dialect, cursor in tables(duck, path, types):
                    cursor.execute(query(dialect))
                    assert_same(cursor.fetchall(), expected[path], (type(cursor), dialect))

    return check


def random_table(kind, seed, gaps):
    rng = np.random.default_rng(seed)
    numbers, other = rng.integers(0, 40, 500), rng.choice(["north", "south", ""], 500)
    is_gap = rng.random(500) < 0.15 * bool(gaps)
    cells = [rng.choice(gaps) if gap else KINDS[kind](int(n)) for n, gap in zip(numbers, is_gap, strict=True)]
    outcome = np.where(is_gap, 90, numbers // 4 * 7 % 10 * 3 + numbers) + 20 * (other == "north") + rng.random(500)
    return pd.DataFrame({"x": pd.Series(cells, dtype=object), "other": other, "y": outcome.round(2)})


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_every_kind_of_column(check, tmp_path, seed, kind):
    """New rows have no outcome, and spell their gaps in ways that the old ones did not."""
    old = write(random_table(kind, seed, [""] if seed % 3 else []), tmp_path / "rows.csv")
    picks = mine(old, 6, target="y")
    assert any(condition.column == "x" and condition.value is not None for p in picks for condition in p.conditions)
    gaps = ["", " ", "N/A", "null", "?", "\\N"] if seed % 2 else [""]
    check(picks, old, write(random_table(kind, 100 + seed, gaps).drop(columns="y"), tmp_path / "new/rows.csv"))


@pytest.mark.parametrize(
    "options", [{}, {"rules": True}, {"target": "churn=yes"}, {"target": "churn=yes", "method": "mms"}], ids=str
)
def test_every_kind_of_pick(check, tmp_path, options):
    table = customers()
    path = write(table.assign(also=table.plan.where(table.paper), twice=table.age * 2), tmp_path / "customers.csv")
    check(mine(path, 8, **options), path)


def test_conditions_from_a_file_of_patterns(check, tmp_path):
    path = write(customers(), tmp_path / "customers.csv")
    patterns = ["{30<age<=50,plan=pro}", "{age>=40,paper=True}", "{age<25,uses=tv}", "{age is missing,branch=007}"]
    check(picks_of([*patterns, "{joined<2021-01-05,plan!=pro}"], path), path)


def test_periods_and_weekdays_in_another_zone(check, tmp_path):
    path = tmp_path / "times.csv"
    check(times_in_utc(path), path, x="TIMESTAMPTZ", day="DATE")


@pytest.mark.parametrize(
    ("kind", "sql_type"), [("clock", "TIME"), ("y and n", "BOOLEAN"), ("bits", "DECIMAL(3,2)"), ("bits", "BOOLEAN")]
)
def test_a_type_that_spells_its_values_otherwise(check, tmp_path, kind, sql_type):
    path = write(random_table(kind, 0, [""]), tmp_path / "rows.csv")
    check(mine(path, 6, target="y"), path, x=sql_type)


def test_text_among_new_numbers_meets_no_limit(check, tmp_path):
    picks = mine(write(random_table("whole", 0, []), tmp_path / "rows.csv"), 6, target="y")
    gaps = ["refused", "20-29", "1.2.3", "-", "e", "3 kids", "1e1", " 7 ", "+5", "5.", "inf"]
    check(picks, write(random_table("whole", 1, gaps), tmp_path / "new/rows.csv"))


def test_names_that_an_engine_would_confuse(check, tmp_path):
    long = "n" * 62
    table = pd.DataFrame({long: list("pqrs") * 60, "gene": ["Aa", "AA", "aa"] * 80, "reason": ["😀", "no"] * 120})
    path = write(table, tmp_path / "rows.csv")
    check(picks_of([f"{{{long}=p}}", "{gene=Aa}", "{gene=AA}", "{reason=😀}"], path), path)
    table["y"] = table[long].map({"p": 0, "q": 9, "r": 30, "s": 70}) + table.gene.map({"Aa": 0, "AA": 9, "aa": 20})
    check(mine(write(table, path), 6, target="y"), path)


def test_the_columns_are_named_as_those_of_apply(duck, tmp_path):
    path = write(customers().assign(Reason="none"), tmp_path / "rows.csv")
    picks = mine(path, 3, target="churn=yes")
    for dialect, cursor in in_process(duck, path, {}):
        names = [column[0] for column in cursor.execute(picks.render("sql", dialect=dialect)).description]
        assert names == [*customers(), "Reason", *(pick.pattern for pick in picks), "predicted", "reason_2"]


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "tsql", "databricks", "mysql"])
def test_the_query_parses_back(tmp_path, dialect):
    table = random_table("awkward", 0, []).assign(other=customers(500).uses)
    table["y"] += table.other.str.contains("tv") * 20
    all_picks = [
        times_in_utc(tmp_path / "times.csv", ["x"]),
        mine(export(0), 3, target="late=yes"),
        mine(table, target="y"),
    ]
    for picks in all_picks:
        [query] = sqlglot.parse(
            picks.render("sql", dialect=dialect), DIALECTS[dialect].sqlglot.replace("spark", dialect)
        )
        flags = list(query.find_all(exp.Select))[-1].selects[1:]
        assert len({flag.alias.lower() for flag in flags}) == len(picks)
        assert dialect != "bigquery" or all(re.fullmatch(r"pick_\d+\w*", flag.alias, re.ASCII) for flag in flags)
    assert {"it's", "two\nlines"} & {literal.name for literal in query.find_all(exp.Literal)}


@pytest.mark.parametrize("name", [name for name in AWKWARD if "\r" not in name])
def test_names_stay_text(check, tmp_path, name):
    table = pd.DataFrame({name: ["yes", "no"] * 30, "other": list("abc") * 20, "y": [1, 9, 2, 8] * 15})
    path = write(table, tmp_path / (name.replace("/", "") + ".csv"))
    check(mine(path, 1, target="y"), path)


def test_a_column_that_the_table_lacks_is_an_error(duck, tmp_path):
    picks = mine(write(customers(), tmp_path / "rows.csv"), 8, target="churn=yes")
    for _, database in in_process(duck, write(customers().drop(columns="plan"), tmp_path / "new/rows.csv"), {}):
        with pytest.raises((sqlite3.Error, duckdb.Error), match="plan"):
            database.execute(picks.render("sql"))


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (False, True), ("", "x"), (0, 2.5)])
def test_one_hot(check, tmp_path, no, yes):
    rows = [{"id": f"o{i}"} | dict.fromkeys(basket, yes) for i, basket in enumerate(baskets())]
    table = pd.DataFrame(rows).map(lambda cell: no if pd.isna(cell) else cell)
    path = write(table, tmp_path / "ticks.csv")
    check(mine(path, 3, transactions_format="onehot", id_column="id"), path)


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
def test_an_export_gives_a_row_per_order(check, tmp_path, options):
    path = write(export(len(str(options))), tmp_path / "orders.csv")
    check(mine(path, **options), path)


@pytest.mark.parametrize("sql_type", ["BIGINT", "UUID"])
def test_ids_keep_their_type_and_lose_their_spaces(check, tmp_path, sql_type):
    lines = export(0)
    lines["order_id"] = lines.order_id.str[1:]
    if sql_type == "UUID":
        lines["order_id"] = "123e4567-e89b-12d3-a456-" + lines.order_id.str.zfill(12)
    else:
        lines.loc[lines.order_id.duplicated(), "order_id"] += " "
    path = write(lines, tmp_path / "orders.csv")
    check(mine(path, 3), path, order_id=sql_type)


def test_the_command_writes_it(run, tmp_path):
    path = tmp_path / "my rows.csv.gz"
    customers().to_csv(path, index=False)
    job = ["mine", "-t", path, "--target", "churn=yes"]
    assert run(*job, "-o", tmp_path / "picks.sql").status == 0
    query = (tmp_path / "picks.sql").read_text()
    assert query == run(*job, "--format", "sql").out == mine(path, target="churn=yes").render("sql")
    assert 'FROM "my rows" AS t' in query
    assert "FROM `my rows` AS t" in run(*job, "--format", "sql", "--dialect", "MySQL").out
    assert "--dialect is for SQL" in run(*job, "--dialect", "mysql").err
    assert all(name in run(*job, "--format", "sql", "--dialect", "oracle").err for name in DIALECTS)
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


def test_a_frames_zoned_times_are_not_read_in_the_sessions_zone(duck):
    times = pd.Series(pd.date_range("2024-03-01", periods=24 * 30, freq="h", tz="UTC"))
    frame = pd.DataFrame({"x": times, "y": (times.dt.day == 9) | (times.index % 17 == 0)})
    picks = mine(frame, 1, target="y=True", column="x=attribute")
    duck.register("transactions", frame)
    assert duck.sql(picks.render("sql")).df()[picks[0].pattern].tolist() == (times.dt.day == 9).tolist()
    duck.unregister("transactions")
    with refused("with no zone"):
        mine(frame.assign(x=times.dt.tz_convert("Europe/Paris")), 1, target="y=True", column="x=attribute").render(
            "sql"
        )


def test_a_dialect_in_python(tmp_path):
    picks = mine(customers(), 1, target="churn=yes")
    picks.save(tmp_path / "picks.sql", dialect="tsql")
    assert "FROM [transactions] AS t" in (tmp_path / "picks.sql").read_text()
    with refused("one of sqlite, duckdb, .*, not 'oracle'"):
        picks.render("sql", dialect="oracle")
    with refused("is for SQL"):
        picks.save(tmp_path / "picks.csv", dialect="tsql")


def test_columns_that_differ_only_in_letter_case_are_refused():
    picks = mine(customers().rename(columns={"plan": "noise", "branch": "NOISE"}), target="churn=yes")
    with refused("(?i)takes 'noise' and 'noise' for one column"):
        picks.render("sql")
