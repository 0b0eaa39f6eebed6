"""Order exports in which no item leads to another, though some share their times, places or buyers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

ORDERS, ITEMS, DAYS, STORES = 8000, 80, 112, 8
PLANTED = ("planted a", "planted b")
_TOGETHER = 60  # baskets with the planted pair, at most. Each item is alone in half as many


def _orders(rng: Generator) -> pd.DataFrame:
    """Sixteen weeks from a Monday, between 8:00 and 20:00."""
    day, hour = rng.integers(DAYS, size=ORDERS), rng.integers(8, 20, ORDERS)
    seconds = 86_400 * day + 3600 * hour + rng.integers(3600, size=ORDERS)
    time = np.datetime64("2024-01-01T00:00:00") + seconds
    return pd.DataFrame({"basket_id": np.arange(ORDERS), "time": time, "store": rng.integers(STORES, size=ORDERS)})


def _lines(orders: pd.DataFrame, appeal: np.ndarray | float, rng: Generator) -> pd.DataFrame:
    """Each order draws 1 to 7 different items, by Zipf's law times their `appeal` (columns) to it (rows)."""
    weights = appeal / np.arange(10, ITEMS + 10)
    preferred = np.argsort(rng.exponential(size=(len(orders), ITEMS)) / weights, axis=1)[:, :7]
    order, place = np.nonzero(np.arange(7) < rng.integers(1, 8, (len(orders), 1)))
    return orders.iloc[order].assign(item=[f"item {item}" for item in preferred[order, place]])


def _liked_by(groups: Any, rng: Generator, times: float = 6) -> np.ndarray:
    """Each group of orders likes a fifth of the items so many times as much."""
    groups = np.asarray(groups, int)
    return np.where(rng.random((groups.max() + 1, ITEMS)) < 0.2, times, 1)[groups]


def _seasons(rng: Generator) -> pd.DataFrame:
    orders = _orders(rng)
    return _lines(orders, _liked_by(orders.time.dt.month, rng), rng)


def _ranges(rng: Generator) -> pd.DataFrame:
    orders = _orders(rng).assign(channel=rng.integers(2, size=ORDERS))
    return _lines(orders, _liked_by(orders.store, rng) * _liked_by(orders.channel, rng), rng)


def _meals(rng: Generator) -> pd.DataFrame:
    orders = _orders(rng)
    return _lines(orders, _liked_by(orders.time.dt.hour // 4, rng), rng)


def _launches(rng: Generator) -> pd.DataFrame:
    orders = _orders(rng)
    since = orders.time.dt.day_of_year.to_numpy()[:, None] - rng.integers(-30, DAYS, ITEMS)
    return _lines(orders, np.where((since >= 0) & (since < 42), 1, 1e-9), rng)


def _promotions(rng: Generator) -> pd.DataFrame:
    """In three weeks of single stores, three slow items are in most baskets."""
    orders, appeal = _orders(rng), np.ones((ORDERS, ITEMS))
    cell = (orders.time.dt.day_of_year.to_numpy() - 1) // 7 * STORES + orders.store.to_numpy()
    for promoted in rng.choice(cell, 3):
        appeal[:, rng.choice(ITEMS, 3, replace=False)] = np.where(cell == promoted, 100, 0.2)[:, None]
    return _lines(orders, appeal, rng)


def _segments(rng: Generator) -> pd.DataFrame:
    customers = rng.integers(1000, size=ORDERS)
    orders = _orders(rng).assign(customer_id=customers, segment=customers % 4)
    return _lines(orders, _liked_by(orders.segment, rng), rng)


def _anonymous(rng: Generator) -> pd.DataFrame:
    is_known = rng.random(ORDERS) < 0.7
    orders = _orders(rng).assign(customer_id=np.where(is_known, rng.integers(1000, 3000, ORDERS), np.nan))
    return _lines(orders, _liked_by(is_known, rng), rng)


def _twice(rng: Generator) -> pd.DataFrame:
    """Two copies of one export, whose orders were numbered anew."""
    lines = _lines(_orders(rng).assign(customer_id=rng.integers(5000, size=ORDERS)), 1, rng)
    return pd.concat([lines, lines.assign(basket_id=lines.basket_id + ORDERS)])


def copied(lines: pd.DataFrame, times: int, share: float = 1, key: str = "basket_id") -> pd.DataFrame:
    """The first `share` of the orders come so many times in all, under new ids."""
    number = lines[key].max() + 1
    again = lines[lines[key] < share * number]
    return pd.concat([lines, *(again.assign(**{key: again[key] + copy * number}) for copy in range(1, times))])


def plain(rng: Generator) -> pd.DataFrame:
    """Orders with no time, place or customer."""
    return _lines(_orders(rng)[["basket_id"]], 1, rng)


def dated(rng: Generator) -> pd.DataFrame:
    """Orders with a time and a store, on which nothing depends."""
    return _lines(_orders(rng), 1, rng)


def _joined(lines: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """A join repeats each order for its parcels, of which it has two on average."""
    parcels = rng.geometric(0.5, ORDERS)[lines.basket_id]
    return pd.concat(lines[parcels > n].assign(basket_id=lambda o, n=n: o.basket_id + n * ORDERS) for n in range(20))


def _bot(rng: Generator) -> pd.DataFrame:
    orders = _orders(rng).assign(customer_id=np.maximum(rng.integers(-200, 3000, ORDERS), 0) + 10_000)
    appeal = np.ones((ORDERS, ITEMS))
    appeal[np.ix_(orders.customer_id == 10_000, rng.choice(ITEMS, 3, replace=False))] = 1000
    return _lines(orders, appeal, rng)


def _heavy_households(rng: Generator) -> pd.DataFrame:
    """What they like, the others also buy together now and then by chance."""
    household = np.where(rng.random(ORDERS) < 0.3, rng.choice(4, ORDERS, p=[0.6, 0.25, 0.1, 0.05]), -1)
    customers = np.where(household < 0, rng.integers(4, 3000, ORDERS), household) + 10_000
    appeal = np.ones((ORDERS, ITEMS))
    appeal[np.ix_(household >= 0, rng.choice(ITEMS, 3, replace=False))] = 30
    return _lines(_orders(rng).assign(customer_id=customers), appeal, rng)


NULLS: dict[str, Callable[[Generator], pd.DataFrame]] = {
    "Each month has its favourites": _seasons,
    "So has each store, and each of two channels": _ranges,
    "So have morning, noon and evening": _meals,
    "So has each segment of the customers, which a column names": _segments,
    "Anonymous orders have favourites of their own": _anonymous,
    "Each item is on sale for six weeks": _launches,
    "Promotions in one store in one week": _promotions,
    "An export twice over, with new order ids and the same customers": _twice,
    "A bot that makes 6% of the orders, always of the same items": _bot,
    "Four households with the same favourites make 30% of the orders": _heavy_households,
}


# Each copies the `plain` orders. A pair is planted before that, or it would make the copies differ.
COPIES: dict[str, Callable[[pd.DataFrame, Generator], pd.DataFrame]] = {
    "Orders with no customer, twice over under new ids": lambda lines, _: copied(lines, 2),
    "The same, ten times over": lambda lines, _: copied(lines, 10),
    "The same, half of them twice": lambda lines, _: copied(lines, 2, share=0.5),
    "The same, repeated by a join": _joined,
}


def with_pair(data: Any, rng: Generator) -> Any:
    """Baskets, lines of orders or a table, with two more items or columns that do go together."""
    if isinstance(data, pd.DataFrame) and "item" not in data:
        first = rng.random(len(data)) < 0.5
        second = first ^ (rng.random(len(data)) < 0.35)
        return data.assign(**dict(zip(PLANTED, np.where([first, second], "high", "low"), strict=True)))
    baskets = data if isinstance(data, list) else data.drop_duplicates("basket_id")
    half = min(_TOGETHER, len(baskets) // 8) // 2
    chosen = rng.choice(len(baskets), 4 * half, replace=False)
    having = dict(zip(PLANTED, (chosen[: 3 * half], chosen[half:]), strict=True))
    if isinstance(data, list):
        return [basket + [item for item in PLANTED if row in having[item]] for row, basket in enumerate(data)]
    # Each replaces a line. Larger baskets could have a class of size to themselves, which would explain the pair.
    line = data.groupby("basket_id").cumcount()
    is_replaced = [
        (line == place) & data.basket_id.isin(baskets.basket_id.iloc[rows])
        for place, rows in enumerate(having.values())
    ]
    kept = data[~np.logical_or(*is_replaced)]
    return pd.concat([kept, *(baskets.iloc[rows].assign(item=item) for item, rows in having.items())])


def with_bundle(lines: pd.DataFrame, is_host: pd.Series, share: float, rng: Generator) -> pd.DataFrame:
    """Two items that are sold only together join this share of the hosts' orders, which grow by them."""
    hosts = lines[is_host].drop_duplicates("basket_id")
    hosts = hosts[rng.random(len(hosts)) < share]
    return pd.concat([lines, *(hosts.assign(item=item) for item in PLANTED)])


def is_planted(pick: Any) -> bool:
    return {str(item).partition("=")[0] for item in pick.items} == set(PLANTED)
