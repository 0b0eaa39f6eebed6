"""True findings in baskets, each of the very shape that an allowance discounts.

Along a row the finding gets stronger or larger, or moves. It must never be found less often.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shops
from numpy.random import Generator

import redtopk

Trial = Callable[[Generator], bool]


def is_found(lines: pd.DataFrame) -> bool:
    return any(shops.is_planted(pick) and not pick.could_be_chance for pick in redtopk.mine(lines))


def among_regulars(rng: Generator, share: float = 0.5, regulars: int = 36, first: int = 50) -> bool:
    """Of 400 customers, the busiest has some fifteen times the orders of the idlest. `first` is a rank among them."""
    lines, appetite = shops.plain(rng), 1 / np.arange(28, 428)
    rank = rng.choice(400, shops.ORDERS, p=appetite / appetite.sum())[lines.basket_id]
    lines = lines.assign(customer_id=rank + 1000)
    return is_found(shops.with_bundle(lines, (rank >= first) & (rank < first + regulars), share, rng))


def with_heavy_buyers(rng: Generator, part: float = 0.05, share: float = 0.5, heavy: int = 1) -> pd.DataFrame:
    """Of 400 customers, 36 have the pair in a `share` of their orders. The `heavy` of those each place `part` more."""
    lines, is_heavy = shops.plain(rng), rng.random(shops.ORDERS) < part * heavy
    customer = np.where(is_heavy, rng.integers(heavy, size=shops.ORDERS), rng.integers(400, size=shops.ORDERS))
    lines = lines.assign(customer_id=customer[lines.basket_id] + 1000)
    return shops.with_bundle(lines, lines.customer_id < 1036, share, rng)


def beside_heavy_buyers(rng: Generator, **shape: Any) -> bool:
    return is_found(with_heavy_buyers(rng, **shape))


def whole_basket(rng: Generator, share: float = 0.5) -> bool:
    """This share of the orders of one week are the pair and nothing else."""
    lines = shops.dated(rng)
    is_host = ((lines.time.dt.day_of_year - 1) // 7 == 5) & (rng.random(shops.ORDERS) < share)[lines.basket_id]
    hosts = lines[is_host].drop_duplicates("basket_id")
    return is_found(pd.concat([lines[~is_host], *(hosts.assign(item=item) for item in shops.PLANTED)]))


def on_one_size(rng: Generator, share: float = 0.05) -> bool:
    """The pair joins this share of orders that otherwise all have four items."""
    lines = shops.plain(rng)
    lines = lines[lines.groupby("basket_id").item.transform("size") >= 4].groupby("basket_id").head(4)
    return is_found(shops.with_bundle(lines, lines.basket_id >= 0, share, rng))


def in_weeks(rng: Generator, share: float = 0.5, weeks: int = 1, first: int = 5, store: int | None = None) -> bool:
    """The export has sixteen weeks and eight stores."""
    lines = shops.dated(rng)
    week = (lines.time.dt.day_of_year - 1) // 7
    is_host = week.between(first, first + weeks - 1) & (store is None or lines.store == store)
    return is_found(shops.with_bundle(lines, is_host, share, rng))


def in_copies(rng: Generator, share: float = 0.02, times: int = 2, part: float = 1) -> bool:
    """The first `part` of 2,000 orders come so many times."""
    lines = shops.plain(rng).query("basket_id < 2000")
    return is_found(shops.copied(shops.with_bundle(lines, lines.basket_id >= 0, share, rng), times, part))


def best_seller(rng: Generator, sold: int = 200, others: int = 0) -> bool:
    """The pair is a whole order, so many times. So are some other fixed bundles of eight, each about 30 times."""
    bundles = [[f"part {kit}.{part}" for part in range(8)] for kit in range(others)]
    orders = [bundle for bundle in bundles for _ in range(rng.poisson(30))] + [list(shops.PLANTED)] * sold
    rows = [(shops.ORDERS + order, item) for order, items in enumerate(orders) for item in items]
    lines = pd.concat([shops.plain(rng), pd.DataFrame(rows, columns=["basket_id", "item"])])
    picks = redtopk.mine(lines, include=shops.PLANTED[0])
    return any(shops.is_planted(pick) and not pick.could_be_chance for pick in picks)


def _steps(trial: Callable[..., bool], name: str, label: str, *values: Any) -> dict[str, Trial]:
    return {label.format(value): partial(trial, **{name: value}) for value in values}


def sweeps() -> Iterator[tuple[str, dict[str, Trial]]]:
    shares = "share", "{:.0%}"
    yield "Customers: a pair in this share of 36 regulars' orders", _steps(among_regulars, *shares, 0.1, 0.3, 0.6, 1)
    yield "Customers: in half the orders of so many", _steps(among_regulars, "regulars", "{}", 12, 24, 48, 200)
    yield "Customers: of 36 from this rank, by orders", _steps(among_regulars, "first", "{}", 0, 50, 200, 360)
    parts, always = ("part", "{:.0%}", 0, 0.02, 0.05, 0.2), partial(beside_heavy_buyers, share=1)
    yield "Customers: one of the 36 also places this share of all orders", _steps(beside_heavy_buyers, *parts)
    yield "Customers: the same, with the pair in all their orders", _steps(always, *parts)
    yield "Customers: so many of the 36 each place 5%", _steps(beside_heavy_buyers, "heavy", "{}", 1, 2, 4, 8)
    yield "Sizes: a pair is the whole basket in this share of one week", _steps(whole_basket, *shares, 0.2, 0.5, 0.8, 1)
    yield "Sizes: it joins this share of baskets of one size", _steps(on_one_size, *shares, 0.01, 0.05, 0.2, 0.5)
    yield "Days and places: a bundle in this share of one week", _steps(in_weeks, *shares, 0.1, 0.2, 0.5, 0.7)
    yield "Days and places: in half the orders of so many weeks", _steps(in_weeks, "weeks", "{}", 1, 2, 4, 8)
    yield (
        "Days and places: in half the orders of",
        {
            "one store's week": partial(in_weeks, store=3),
            "the first week": partial(in_weeks, first=0),
            "the last week": partial(in_weeks, first=15),
            "one store": partial(in_weeks, first=0, weeks=16, store=3),
        },
    )
    yield "Copies: a pair in this share of a doubled export", _steps(in_copies, *shares, 0.01, 0.05, 0.2, 0.5)
    yield "Copies: in 2% of an export that comes so many times", _steps(in_copies, "times", "{}", 1, 2, 5, 10)
    yield "Copies: where this share of it is doubled", _steps(in_copies, "part", "{:.0%}", 0.1, 0.25, 0.5, 1)
    yield "Copies: a fixed bundle that sells so many times", _steps(best_seller, "sold", "{:,}", 30, 100, 1000, 5000)
    beside = partial(best_seller, sold=30)
    yield "Copies: one that sells 30 times, beside so many others", _steps(beside, "others", "{}", 10, 60, 120, 200)
