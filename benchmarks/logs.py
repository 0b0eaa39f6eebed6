"""Logs with nothing to find. Each has a row per `case`, `step` and `event`, and steps count from 0 in each case."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from inputs import Inputs
from numpy.random import Generator

COLUMNS: dict[str, Any] = {"id_column": "case", "time_column": "step", "item_column": "event"}
TARGET = "the target"

Maker = Callable[[Generator], pd.DataFrame]


def logs(files: Inputs) -> dict[str, Maker]:
    tickets = pd.read_csv(files["helpdesk.csv"])
    lines = pd.read_csv(files["two-stores.csv"]).query("quantity > 0").dropna(subset="product_type")
    clicks = pd.Series(files["gazelle.seq"].read_text().splitlines()).str.findall(r"(\d+) -1").explode()
    real = {
        "helpdesk.csv": _log(tickets.CaseID, tickets.CompleteTimestamp, tickets.ActivityID),
        "gazelle.seq": _log(clicks.index, np.arange(len(clicks)), clicks.to_numpy()),
        "The households' visits in two-stores.csv": _log(
            lines.household_id, lines.transaction_timestamp, lines.product_type
        ),
    }
    makers: dict[str, Maker] = {name: lambda _, log=log: log for name, log in real.items()}
    return makers | {"1,500 users of 1 to 8 pages, and 20 bots of 500": _bots}


def nulls() -> dict[str, tuple[Callable[[pd.DataFrame, Generator], pd.DataFrame], dict[str, Any]]]:
    """What is done to a log, and how it is then mined."""
    targeted = COLUMNS | {"target": f"event={TARGET}"}
    return {
        "Shuffled": (_shuffled, COLUMNS),
        "A target in random sequences": (partial(_with_target, by_length=False), targeted),
        "A target at random events": (partial(_with_target, by_length=True), targeted),
    }


def _log(cases: Any, times: Any, events: Any) -> pd.DataFrame:
    log = pd.DataFrame({"case": cases, "step": times, "event": events}).astype({"event": str})
    return log.assign(step=log.groupby("case").step.rank(method="dense").astype(int) - 1)


def _bots(rng: Generator) -> pd.DataFrame:
    """Users draw from 200 pages by Zipf's law. Bots crawl the pages in one order, round and round."""
    sizes, weights = rng.integers(1, 9, 1500), 1 / np.arange(1, 201)
    pages = np.r_[rng.choice(200, sizes.sum(), p=weights / weights.sum()), np.tile(np.arange(500) % 200, 20)]
    return _log(np.repeat(np.arange(1520), [*sizes, *[500] * 20]), np.arange(len(pages)), pages)


def _shuffled(log: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Events of one time move together."""
    moments = log.groupby(["case", "step"]).ngroup().to_numpy()
    return _log(log.case, rng.permutation(moments.max() + 1)[moments], log.event)


def _with_target(log: pd.DataFrame, rng: Generator, by_length: bool) -> pd.DataFrame:
    """Three for every ten sequences, each at a random place. By length, a long sequence is likelier to get one."""
    lengths = log.groupby("case").step.max() + 1
    shares = lengths / lengths.sum() if by_length else None
    chosen = lengths.sample(frac=0.3, weights=shares, replace=by_length, random_state=rng)
    steps = rng.integers(chosen.to_numpy() + 1) - 0.5
    both = pd.concat([log, pd.DataFrame({"case": chosen.index, "step": steps, "event": TARGET})], ignore_index=True)
    return _log(both.case, both.step, both.event)
