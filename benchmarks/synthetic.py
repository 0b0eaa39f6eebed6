"""Large inputs with no public counterpart: `python synthetic.py NAME SIZE OUTPUT`. All are seeded.

They are made in a process of their own, since a child's peak memory counts its parent's.
"""

import sys
from itertools import groupby

import numpy as np
import pandas as pd

RNG = np.random.default_rng(0)


def _zipf(items: int, number: int) -> np.ndarray:
    shares = 1 / np.arange(1, items + 1)
    return np.searchsorted(np.cumsum(shares) / shares.sum(), RNG.random(number))


def _owners(number: int, mean_size: float) -> np.ndarray:
    return np.repeat(np.arange(number), RNG.geometric(1 / mean_size, number))


def zipf_baskets(number: int, path: str) -> None:
    """Ten draws a basket on average, from 50,000 items."""
    sizes = 1 + RNG.poisson(9, number)
    names = np.array([f"{item} " for item in range(50_000)], object)[_zipf(50_000, sizes.sum())]
    names[np.cumsum(sizes) - 1] += "\n"
    lines = "".join(names).splitlines()
    with open(path, "w") as file:
        file.writelines(" ".join(dict.fromkeys(line.split())) + "\n" for line in lines)


def export(rows: int, path: str) -> None:
    """A dozen columns. A tenth of the lines bring the next product with them."""
    orders, products = _owners(rows // 5, 10)[:rows], _zipf(20_000, rows)
    follows = np.flatnonzero(RNG.random(rows - 1) < 0.1)
    products[follows + 1] = products[follows] ^ 1
    columns = {
        "order_id": orders + 10**6,
        "date": np.datetime64("2024-01-01T08:00:00") + orders * 180,
        "store": orders % 37,
        "customer_id": orders * 7919 % 80_000,
        "sku": products + 10**5,
        "product": "product name no. " + pd.Series(products).astype(str),
        "department": "department " + pd.Series(products % 24).astype(str),
        "quantity": RNG.geometric(0.6, rows),
        "unit_price": (products % 900 + 49) / 100,
        "discount": RNG.choice([0, 0, 0, 0.1, 0.25], rows),
        "payment": np.array(["card", "cash", "voucher"])[orders % 3],
        "city": np.array(["Lyon", "Porto", "Leeds", "Graz"])[orders % 4],
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def experiment(rows: int, path: str) -> None:
    """Six labels of 2 to 14 values. In arm B, one pair of them converts better."""
    labels = {f"c{size}": RNG.integers(size, size=rows) for size in (2, 3, 4, 6, 9, 14)}
    is_b = RNG.random(rows) < 0.5
    rate = 0.1 + 0.02 * labels["c4"] + 0.2 * (is_b & (labels["c2"] == 1) & (labels["c3"] == 0))
    table = "v" + pd.DataFrame(labels).astype(str)
    table.assign(arm=np.where(is_b, "B", "A"), y=(RNG.random(rows) < rate).astype(int)).to_csv(path, index=False)


def many_stores(rows: int, path: str) -> None:
    """Order lines of 500 stores, from 20,000 products. A tenth of the lines bring the next product with them."""
    orders, products = _owners(rows // 4, 8)[:rows], _zipf(20_000, rows)
    follows = np.flatnonzero(RNG.random(rows - 1) < 0.1)
    products[follows + 1] = products[follows] ^ 1
    stores = "store " + pd.Series(RNG.integers(500, size=rows)[orders]).astype(str)
    columns = {"order_id": orders, "store": stores, "product": products}
    pd.DataFrame(columns).to_csv(path, index=False)


def log(events: int, path: str) -> None:
    """Sessions over 2,000 pages, in order of time. A fifth of the views lead on to a fixed next page."""
    sessions, pages = _owners(events // 5, 8)[:events], _zipf(2000, events)
    follows = np.flatnonzero(RNG.random(events - 1) < 0.2)
    pages[follows + 1] = (pages[follows] * 7 + 3) % 2000
    steps = np.arange(events) - np.searchsorted(sessions, sessions)
    seconds = RNG.integers(0, 90 * 86_400, sessions[-1] + 1)[sessions] + 40 * steps
    columns = {
        "user_id": "u" + pd.Series(sessions * 7919 % 200_000).astype(str),
        "timestamp": np.datetime64("2024-01-01T00:00:00") + seconds,
        "page": "/page/" + pd.Series(pages).astype(str),
    }
    pd.DataFrame(columns).sort_values("timestamp").to_csv(path, index=False)


def _cases(events: int) -> pd.DataFrame:
    """Cases of about ten events, with 20 activities and 50 people."""
    cases = _owners(events // 5, 10)[:events]
    steps = np.arange(events) - np.searchsorted(cases, cases)
    seconds = RNG.integers(0, 365 * 86_400, cases[-1] + 1)[cases] + 3600 * steps
    columns = {
        "case:concept:name": "case " + pd.Series(cases).astype(str),
        "concept:name": "activity " + pd.Series((steps + _zipf(20, events)) % 20).astype(str),
        "time:timestamp": (np.datetime64("2024-01-01T00:00:00") + seconds).astype(str),
        "org:resource": "person " + pd.Series(_zipf(50, events)).astype(str),
    }
    return pd.DataFrame(columns)


def cases_as_csv(events: int, path: str) -> None:
    _cases(events).to_csv(path, index=False)


def cases_as_xes(events: int, path: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<log>\n')
        for case, rows in groupby(_cases(events).to_numpy().tolist(), key=lambda row: row[0]):
            file.write(f'<trace>\n<string key="concept:name" value="{case}"/>\n')
            for _, activity, time, person in rows:
                file.write(f'<event>\n<string key="concept:name" value="{activity}"/>\n')
                file.write(f'<date key="time:timestamp" value="{time}"/>\n')
                file.write(f'<string key="org:resource" value="{person}"/>\n</event>\n')
            file.write("</trace>\n")
        file.write("</log>\n")


def long_sequence(events: int, path: str) -> None:
    """One SPMF sequence over 500 items."""
    with open(path, "w") as file:
        file.write("".join(f"{item + 1} -1 " for item in _zipf(500, events)) + "-2\n")


def long_sequences(number: int, path: str) -> None:
    """SPMF sequences of 5,000 events over 500 items. A fifth of the events lead on to a fixed next one."""
    items = _zipf(500, number * 5000)
    follows = np.flatnonzero(RNG.random(len(items) - 1) < 0.2)
    items[follows + 1] = (items[follows] * 7 + 3) % 500
    with open(path, "w") as file:
        file.writelines("".join(f"{item + 1} -1 " for item in row) + "-2\n" for row in items.reshape(number, -1))


def process(cases: int, path: str) -> None:
    """A log in which every case takes the same 30 steps, an hour apart."""
    case, step = np.divmod(np.arange(cases * 30), 30)
    times = np.datetime64("2024-01-01T00:00:00") + 600 * case + 3600 * step
    pd.DataFrame({"case_id": case, "timestamp": times, "activity": [f"step {n:02}" for n in step]}).to_csv(
        path, index=False
    )


def _table(rows: int, numbers: int, words: int, path: str) -> None:
    """Independent columns. The log odds of `y` depend on four of the numbers."""
    x = RNG.normal(size=(numbers, rows)).round(3)
    columns = {f"number{i}": column for i, column in enumerate(x)}
    columns |= {f"word{i}": RNG.choice(list("abcdefghijklmnop"[: i + 2]), rows) for i in range(words)}
    log_odds = x[0] - x[1] / 2 + 1.5 * ((x[2] > 0.5) & (x[3] < 0)) - 1.5
    pd.DataFrame(columns).assign(y=np.where(RNG.logistic(size=rows) < log_odds, "yes", "no")).to_csv(path, index=False)


def wide_table(rows: int, path: str) -> None:
    _table(rows, 60, 0, path)


def columns(number: int, path: str) -> None:
    _table(5000, number, 0, path)


def many_labels(rows: int, path: str) -> None:
    """Five numbers, and two columns of 20,000 labels."""
    _table(rows, 5, 5, path)
    labels = {name: f"{name} " + pd.Series(RNG.integers(20_000, size=rows)).astype(str) for name in ("town", "model")}
    pd.read_csv(path).assign(**labels).to_csv(path, index=False)


def many_values(rows: int, path: str) -> None:
    """A target `kind` of 20 values, each of which has two numbers that make it likelier."""
    _table(rows, 15, 15, path)
    table = pd.read_csv(path)
    x = table.filter(like="number").to_numpy()
    appeal = np.array([x[:, kind % 15] - x[:, (3 * kind + 1) % 15] / 2 for kind in range(20)]).T
    kinds = (appeal + RNG.gumbel(size=appeal.shape)).argmax(axis=1)
    table.assign(kind="kind " + pd.Series(kinds).astype(str)).to_csv(path, index=False)


def weak_table(rows: int, path: str) -> None:
    """Boosting soon stops here: one group has a rate of 23% against 20%, and nothing else matters."""
    _table(rows, 15, 15, path)
    table = pd.read_csv(path)
    rates = np.where((table["number5"] > 0.7) & (table["word3"] == "b"), 0.23, 0.2)
    table.assign(y=np.where(RNG.random(rows) < rates, "yes", "no")).to_csv(path, index=False)


def tall_table(rows: int, path: str) -> None:
    _table(rows, 15, 15, path)


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]), sys.argv[3])
