import numpy as np
import pandas as pd
import polars as pl
import pytest

from helpers import refused
from new_rows import baskets, customers, has, meets, orders, visits
from redtopk import mine, select

NEW, NEW_BASKETS = customers(40, 1).drop(columns="churn"), [*baskets(30, 1), ["unseen", "tea"]]


@pytest.fixture(scope="module")
def groups():
    found = mine(customers(), 12, target="churn=yes")
    assert {test.column for pick in found for test in pick.conditions} == {*NEW}
    return found


def check(found, table, given=None):
    flags = found.transform(table if given is None else given)
    assert {name: flags[name].to_list() for name in flags.columns} == {p.pattern: meets(table, p) for p in found}
    return flags


def check_baskets(found, given, rows):
    flags = found.transform(given)
    assert len(found)
    for pick in found:
        assert flags[pick.pattern].to_list() == [has(row, pick) for row in rows], pick.pattern
    return flags


TABLES = {
    "plain": NEW,
    "strings": NEW.set_axis([f"c{i}" for i in range(40)]),
    "duplicates": NEW.set_axis([5, 3] * 20),
    "levels": NEW.set_axis(pd.MultiIndex.from_product([["a", "b"], range(20)], names=["shop", None])),
    "index named as a column": NEW.set_axis(pd.Index(range(40, 0, -1), name="age")),
    "reordered": NEW.iloc[::-1, ::-1],
    "extra columns": NEW.assign(order_id=1, item="x", quantity=-1, note=[{"a": 1}] * 40),
    "unseen": NEW.assign(plan="gold", branch="C3", uses="radio"),
    "empty rows": NEW.reindex([0, 99, 1, 98]),
    "only empty rows": NEW.reindex([98, 99]),
    "codes like numbers": NEW.assign(branch=["007", "7"] * 20),
    "no rows": NEW[:0],
}


@pytest.mark.parametrize("name", TABLES)
def test_groups_mark_the_rows_that_meet_their_conditions(groups, name):
    assert check(groups, TABLES[name]).index.equals(TABLES[name].index)


def test_a_row_alone_gets_the_same_flags(groups):
    for row in range(12):
        check(groups, NEW.loc[[row]])


def test_a_code_is_not_the_number_that_it_looks_like(groups):
    check(groups, NEW.assign(branch="7"))


def test_other_containers_and_types(groups, write):
    check(groups, NEW, pl.from_pandas(NEW))
    check(groups, NEW[:0], pl.from_pandas(NEW)[:0])
    check(groups, NEW, pl.from_pandas(NEW).lazy())
    check(groups, NEW, NEW.astype(str))
    check(groups, NEW, NEW.convert_dtypes())
    check(groups, NEW, NEW.astype({"paper": int}))
    check(groups, NEW, write(NEW.to_csv(index=False), "new.csv"))


def test_a_missing_column_is_named(groups):
    for given in (NEW.drop(columns="age"), NEW[["plan"]], [["a"]]):
        with refused("lacks what the picks test: .*'age'"):
            groups.transform(given)


def test_the_tested_column_is_enough():
    found = mine(customers()[["plan", "churn"]], 2, target="churn=yes")
    check(found, NEW[["plan"]])


def test_where_is_not_applied():
    check(mine(customers(), 3, target="churn=yes", where="age>30"), NEW)


@pytest.mark.parametrize("cells", [["none"], [None], ["none", None], [None, "mild"], ["none", None, "mild"]])
def test_none_as_an_answer_is_no_missing_value(cells):
    pain = ["none", "mild", "bad", None] * 50
    found = mine(pd.DataFrame({"pain": pain, "ok": [cell == "none" for cell in pain]}), 1, target="ok=True")
    assert found.transform(pd.DataFrame({"pain": cells})).iloc[:, 0].tolist() == [cell == "none" for cell in cells]


@pytest.mark.parametrize("options", [{}, {"target": "churn=yes"}])
def test_selected_patterns_of_a_table(options):
    found = select([(["plan=pro", "churn=yes"], 0.2), (["branch=007", "churn=yes"], 0.1)], customers(), 2, **options)
    new = customers(40, 1)
    flags = found.transform(NEW if options else new)
    for pick in found:
        tests = [item.split("=") for item in (pick.lhs if options else pick.items)]
        assert flags[pick.pattern].tolist() == np.all([new[column] == value for column, value in tests], 0).tolist()


def one_hot(rows):
    return pd.DataFrame([dict.fromkeys(row, 1) for row in rows]).notna()


LAYOUTS = {"lists": list, "cells": lambda rows: pd.DataFrame({"items": rows}), "one-hot": one_hot, "long": orders}


@pytest.mark.parametrize("options", [{}, {"rules": True}], ids=["themes", "rules"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_baskets_in_any_layout(layout, options):
    found = mine(LAYOUTS[layout](baskets()), 3, **options)
    for make in LAYOUTS.values():
        check_baskets(found, make(NEW_BASKETS), NEW_BASKETS)
    for rows in (
        [["tea", "milk"]],
        [["tea"]],
        [["pen", "ink"], ["tea", "cup"]],
        *[[[], ["pen", "ink"], []]] * (layout != "long"),
    ):
        check_baskets(found, LAYOUTS[layout](rows), rows)


def test_orders_keep_their_ids():
    found, new = mine(orders(baskets()), 3), orders(NEW_BASKETS)
    assert found.transform(new).index.tolist() == found.transform(pl.from_pandas(new))["order_id"].to_list()
    assert found.transform(new).index.equals(pd.Index(new.order_id.unique()))
    with refused("'item'"):
        found.transform(new.assign(sku=range(len(new))).drop(columns="item"))


def test_letter_case_and_catalogues():
    shouted = [[item.upper() for item in row] for row in NEW_BASKETS]
    check_baskets(mine(baskets(), 3, ignore_case=True), shouted, NEW_BASKETS)
    items = sorted({item for row in baskets() for item in row})
    catalog = pd.DataFrame({"sku": items, "name": [item + "s" for item in items]})
    for options, spell in [({}, "{0}s ({0})"), ({"item_column": "name"}, "{0}s")]:
        found = mine(baskets(), 3, catalog=catalog, **options)
        for rows in (NEW_BASKETS, [["unseen"]]):
            check_baskets(found, rows, [list(map(spell.format, row)) for row in rows])


@pytest.mark.parametrize("target", ["event=buy", "won=True", "duration"])
def test_a_log_with_a_target(target):
    ignored = [] if "won" in target else ["won"]
    found = mine(visits(300, 0)[1], 3, target=target, time_column="time", ignore_column=ignored)
    paths, new = visits(30, 1)
    flags = found.transform(new.drop(columns="won"))
    seen = [path[: path.index("buy")] if "buy" in target and "buy" in path else path for path in paths]
    assert len(found)
    for pick in found:
        assert flags[pick.pattern].tolist() == [{test.value for test in pick.conditions} <= {*row} for row in seen]


def test_journeys_by_session():
    found, (paths, new) = (
        mine(visits(300, 0)[1], 3, time_column="time", session_gap="30m", max_gap="any"),
        visits(30, 1),
    )
    flags = found.transform(new[::-1]).loc[new.user_id.unique()]
    assert len(found)
    assert flags.index.names == ["user_id", "time"]
    for pick in found:
        assert flags[pick.pattern].tolist() == [all(e in rest for (e,) in pick.events) for rest in map(iter, paths)]
