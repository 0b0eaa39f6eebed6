"""Data with planted findings, and the flags that plain pandas and sets give."""

import re

import numpy as np
import pandas as pd


def customers(n=800, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "plan": pd.Categorical(rng.choice(["basic", "plus", "pro"], n)),
            "age": np.where(rng.random(n) < 0.15, np.nan, rng.integers(18, 80, n)),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "paper": rng.random(n) < 0.4,
            "branch": rng.choice(["007", "7", "A1", "B2"], n),
            "uses": rng.choice(["tv;web", "web", "tv", "phone;web", "phone;tv", "phone", "phone;tv;web"], n),
        }
    )
    risks = [table.plan == "pro", table.age.isna(), table.age > 60, table.joined > "2021-06-01", table.paper]
    risks += [table.branch == "007", table.uses.str.contains("tv")]
    return table.assign(churn=np.where(sum(risks) + rng.normal(0, 0.2, n) > 2.5, "yes", "no"))


DAYS = r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun|\.\.|\d{4}-\d\d-\d\d)+"


def in_days(cells, value):
    """Which dates lie in a picked period, or on its weekdays."""
    dates, ends = pd.to_datetime(cells), value.split("..")
    return dates.dt.strftime("%a").isin(ends) if value[0].isalpha() else dates.dt.normalize().between(ends[0], ends[-1])


def meets(table, pick):
    flags = np.ones(len(table), bool)
    for column, operator, value in pick.conditions:
        cells = table[column]
        if operator == "is missing":
            met = cells.isna()
        elif operator == "=" and re.fullmatch(DAYS, str(value)):
            met = in_days(cells, value)
        elif operator in ("=", "has"):
            met = [str(value).lower() in str(cell).lower().split(";") for cell in cells]
        else:
            met = cells > value if operator == ">" else cells <= value
        flags &= np.asarray(met, bool)
    return flags.tolist()


def baskets(n=400, seed=0):
    rng = np.random.default_rng(seed)
    themes = [["tea", "milk", "sugar", "cup"], ["nails", "hammer", "saw"], ["pen", "ink"]]
    return [
        [item for theme in themes if rng.random() < 0.25 for item in theme if rng.random() < 0.85]
        + [f"other{i}" for i in rng.choice(30, 2, replace=False)]
        for _ in range(n)
    ]


def has(basket, pick):
    return len({*basket} & {*pick.theme}) >= 2 if pick.theme and not pick.rhs else {*pick.items} <= {*basket}


def orders(rows):
    return pd.DataFrame([(f"o{i}", item) for i, row in enumerate(rows) for item in row], columns=["order_id", "item"])


def visits(n, seed):
    rng = np.random.default_rng(seed)
    paths = [[f"page{i}" for i in rng.integers(0, 8, 4)] for _ in range(n)]
    ends = [["search", "cart", "buy", "help"], ["help", "quit"], ["buy", "cart"], [], []]
    paths = [path + ends[rng.integers(5)] for path in paths]
    rows = [
        (f"u{user}", pd.Timestamp("2024-01-01") + pd.Timedelta(minutes=step), event, "search" in path)
        for user, path in enumerate(paths)
        for step, event in enumerate(path)
    ]
    return paths, pd.DataFrame(rows, columns=["user_id", "time", "event", "won"])
