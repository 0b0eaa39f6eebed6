"""Data with nothing to find. A null is a seeded generator, and the ways in which it is mined."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import planting
import shops
from inputs import Inputs
from numpy.random import Generator

WAYS: dict[str, dict[str, Any]] = {"Itemsets": {}, "Rules": {"rules": True}, "`-m mms`": {"method": "mms"}}
ROWS = 5000  # of a table with an outcome


class Null(NamedTuple):
    make: Callable[[Generator], Any]  # what `mine` reads
    options: dict[str, Any] | None = None
    ways: tuple[str, ...] = tuple(WAYS)
    then: Callable[[Any, Generator], Any] = lambda data, _: data  # what befalls it, after any planting


class OutcomeNull(NamedTuple):
    make: Callable[[Generator], pd.DataFrame]
    options: dict[str, Any]
    planted: int = 0  # findings that are true


def nulls(files: Inputs) -> dict[str, Null]:
    groceries, retail = planting.read(files["groceries.csv"]), _retail(files)
    return {
        "1,000 baskets of 1 to 5 random items, and 40 of 70": Null(partial(_few_large, 1000, 40, 70)),
        "1,500 users of 1 to 5 random pages, and 20 bots of 150": Null(partial(_few_large, 1500, 20, 150)),
        "350 baskets of lognormal size": Null(_lognormal),
        "3,000 baskets of 20 and 190 of 60, from 100 items by Zipf's law": Null(_two_sizes),
        "200 households, each with habits of its own": Null(_habits),
        "Two independent questions that are skipped together": Null(_skipped),
        "groceries.csv, shuffled": Null(lambda rng: planting.shuffle(groceries, rng).tolil().rows.tolist()),
        "online-retail.csv, shuffled within each day": Null(partial(_shuffled, retail, "day"), ways=("Itemsets",)),
        "The same, within each country": Null(partial(_shuffled, retail, "country"), ways=("Itemsets",)),
        **{name: Null(make, ways=("Itemsets", "Rules")) for name, make in shops.NULLS.items()},
        **{name: Null(shops.plain, then=copy) for name, copy in shops.COPIES.items()},
    }


def _retail(files: Inputs) -> pd.DataFrame:
    names = {"InvoiceNo": "basket_id", "StockCode": "item", "CustomerID": "customer_id", "Country": "country"}
    lines = pd.read_csv(files["online-retail.csv"], dtype=dict.fromkeys(names, str)).query("Quantity > 0")
    return lines[list(names)].rename(columns=names).assign(day=lines.InvoiceDate.str[:10])


def _shuffled(lines: pd.DataFrame, within: str, rng: Generator) -> pd.DataFrame:
    groups = pd.factorize(lines[within])[0]
    dealt = np.empty(len(lines), int)
    dealt[np.argsort(groups, kind="stable")] = np.lexsort((rng.random(len(lines)), groups))
    return lines.assign(item=lines.item.to_numpy()[dealt])


def outcome_nulls(files: Inputs) -> dict[str, OutcomeNull]:
    lines = pd.read_csv(files["two-stores.csv"], usecols=["household_id", "basket_id", "product_type"])
    case, number = {"target": "y=yes"}, {"target": "y"}

    def unrelated(draw: Callable[[Generator], np.ndarray], options: dict[str, Any]) -> OutcomeNull:
        return OutcomeNull(lambda rng: _people(ROWS, rng).assign(y=draw(rng)), options)

    return {
        "An outcome in 30% of the rows": unrelated(lambda rng: _cases(np.full(ROWS, 0.3), rng), case),
        "An outcome in 1%": unrelated(lambda rng: _cases(np.full(ROWS, 0.01), rng), case),
        "A normal number": unrelated(lambda rng: rng.normal(size=ROWS), number),
        "A lognormal number": unrelated(lambda rng: rng.lognormal(0, 1.5, ROWS), number),
        "A number that is 90% zeros": unrelated(
            lambda rng: rng.lognormal(size=ROWS) * (rng.random(ROWS) < 0.1), number
        ),
        "two-stores.csv, with a label shuffled among households": OutcomeNull(
            partial(_labelled, lines), case | {"item_column": "product_type"}
        ),
        "A drug and an outcome that depend on age alone, `--adjust age`": OutcomeNull(
            _confounded, case | {"adjust": "age"}
        ),
        "A second finding, after one planted group": OutcomeNull(_one_group, case, planted=1),
    }


def _people(rows: int, rng: Generator) -> pd.DataFrame:
    """Five independent columns of 2 to 12 words, and five of numbers."""
    words = {f"word{n}": rng.choice(list("abcdefghijkl"[:n]), rows) for n in (2, 3, 5, 8, 12)}
    return pd.DataFrame(words | {f"number{i}": rng.normal(size=rows).round(2) for i in range(5)})


def _cases(chances: np.ndarray, rng: Generator) -> np.ndarray:
    return np.where(rng.random(len(chances)) < chances, "yes", "no")


def _labelled(lines: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    households = lines.household_id.unique()
    chosen = rng.choice(households, round(0.3 * len(households)), replace=False)
    return lines.assign(y=np.where(lines.household_id.isin(chosen), "yes", "no"))


def _confounded(rng: Generator) -> pd.DataFrame:
    age = rng.integers(20, 90, 50_000)
    chances = 1 / (1 + np.exp((60 - age) / 10))
    return _people(len(age), rng).assign(age=age, drug=_cases(chances, rng), y=_cases(chances / 2, rng))


def _one_group(rng: Generator) -> pd.DataFrame:
    people = _people(ROWS, rng)
    return people.assign(y=_cases(np.where((people.word2 == "a") & (people.word5 == "b"), 0.5, 0.2), rng))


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
