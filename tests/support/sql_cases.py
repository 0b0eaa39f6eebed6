"""Tables for the SQL output, and the comparison of what an engine returns with `transform`."""

import csv

import numpy as np
import pandas as pd

from new_rows import baskets, orders
from redtopk import select


def write(frame, path):
    path.parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    return path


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
    "a\tb\v${x}`]",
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
    "answers": lambda n: ["tv;web", "web", "tv", "5%;  Web", "5%;tv", "5%", "web   ;5%;tv", "web tv"][n // 5],
    "accents": lambda n: ["cote", "côte", "coté", "Aa", "AA"][n // 8],
    "clock": lambda n: ["08:00", "9:30", "12:00", "17:45"][n // 10],
    "y and n": lambda n: "NY"[n // 20],
    "huge": lambda n: 2**53 + 1 + 3 * n,
    "utc": dates("%Y-%m-%dT%H:%M:%SZ"),
    "awkward": lambda n: AWKWARD[n // 4],
}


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


def picks_of(patterns, path):
    file = path.with_name("patterns.txt")
    file.write_text("\n".join(patterns))
    picks = select(file, path, len(patterns), measure="support")
    assert len(picks) == len(patterns)
    return picks


def times_in_utc(path, columns=("x", "day")):
    """At all hours, in centuries with and without a leap day."""
    starts = np.array(["1899-12-20", "1900-02-20", "2000-02-20", "2024-02-20", "2100-02-20"], "M8[s]")
    times = (starts[:, None] + np.arange(60) * np.timedelta64(5, "h")).ravel()
    write(pd.DataFrame({"x": [f"{time}Z" for time in times], "day": times.astype("M8[D]").astype(str), "z": "a"}), path)
    tests = ["=Sat", "=Fri..Mon", "=2024-02-22..2024-02-29", "=2000-Q1", "<=2024-02-25", ">2000-02-21 06:00:00"]
    return picks_of([f"{{{column}{test}}}" for column in columns for test in tests], path)


def expected_of(picks, path):
    """What `transform` gives for a table's rows, or for an export's orders under their ids."""
    data = path
    if picks.provenance.unit == "row":
        data = pd.read_csv(path, dtype=str, keep_default_na=False).replace("\r\n", "\n", regex=True)
    expected = picks.transform(data, predict=bool(picks.marker.predictors))
    flags = expected.select_dtypes(bool)
    assert flags.any(axis=None) and not flags.all(axis=None)
    return expected


def assert_same(rows, expected, engine):
    """The last columns of the rows. Those of an export start with its id."""
    if isinstance(expected.index[0], str):
        assert sorted(str(row[0]).strip() for row in rows) == sorted(expected.index), engine
        expected = expected.loc[[str(row[0]).strip() for row in rows]]
    found = list(zip(*rows, strict=True))[-expected.shape[1] :]
    for name, cells in zip(expected, found, strict=True):
        wanted = [None if pd.isna(cell) else cell for cell in expected[name].tolist()]
        is_same = np.allclose(cells, wanted, 1e-12, 0) if name == "predicted" else list(cells) == wanted
        assert is_same, (engine, name)
