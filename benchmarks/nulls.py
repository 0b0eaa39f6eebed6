"""Data with nothing to find. A null is a seeded generator, and the ways in which it is mined."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import planting
from inputs import Inputs
from numpy.random import Generator

WAYS: dict[str, dict[str, Any]] = {"Itemsets": {}, "Rules": {"rules": True}, "`-m mms`": {"method": "mms"}}


class Null(NamedTuple):
    make: Callable[[Generator], Any]  # what `mine` reads
    options: dict[str, Any] | None = None
    ways: tuple[str, ...] = tuple(WAYS)


def nulls(files: Inputs) -> dict[str, Null]:
    groceries = planting.read(files["groceries.csv"])
    return {
        "1,000 baskets of 1 to 5 random items, and 40 of 70": Null(partial(_few_large, 1000, 40, 70)),
        "1,500 users of 1 to 5 random pages, and 20 bots of 150": Null(partial(_few_large, 1500, 20, 150)),
        "350 baskets of lognormal size": Null(_lognormal),
        "3,000 baskets of 20 and 190 of 60, from 100 items by Zipf's law": Null(_two_sizes),
        "200 households, each with habits of its own": Null(_habits),
        "Two independent questions that are skipped together": Null(_skipped),
        "groceries.csv, shuffled": Null(lambda rng: planting.shuffle(groceries, rng).tolil().rows.tolist()),
    }


def _baskets(sizes: Iterable[int], weights: np.ndarray, rng: Generator) -> list[list[int]]:
    return [rng.choice(len(weights), size, replace=False, p=weights / weights.sum()).tolist() for size in sizes]


def _few_large(small: int, large: int, size: int, rng: Generator) -> list[list[int]]:
    return _baskets([*rng.integers(1, 6, small), *[size] * large], np.ones(200), rng)


def _lognormal(rng: Generator) -> list[list[int]]:
    return _baskets(np.ceil(rng.lognormal(1.5, 1.1, 350)).clip(max=200).astype(int), np.ones(200), rng)


def _two_sizes(rng: Generator) -> list[list[int]]:
    return _baskets([20] * 3000 + [60] * 190, 1 / np.arange(1, 101), rng)


def _habits(rng: Generator) -> pd.DataFrame:
    """A household has four favourites among 500 items. A visit has each with a chance of 0.6, and four at random."""
    rows = []
    for household in range(200):
        favourites = rng.choice(500, 4, replace=False)
        for visit in range(rng.geometric(1 / 20)):
            items = {*favourites[rng.random(4) < 0.6], *rng.integers(500, size=4)}
            rows += [(f"{household}-{visit}", f"h{household}", f"item {item}") for item in sorted(items)]
    return pd.DataFrame(rows, columns=["basket_id", "household_id", "item"])


def _skipped(rng: Generator) -> pd.DataFrame:
    """Of 2,000 people, 40% skip both."""
    answers = {"region": ["north", "south", "west"], "pet": ["cat", "dog", "fish"], "drink": ["tea", "coffee", "milk"]}
    frame = pd.DataFrame({question: rng.choice(values, 2000) for question, values in answers.items()})
    frame.loc[rng.random(2000) < 0.4, ["pet", "drink"]] = None
    return frame
