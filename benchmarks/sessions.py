"""Logs whose order has a shape, as real ones have, but in which no page leads to another.

Each has a row per `case`, `step` and `event`. The events that are drawn at random are named `page …`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from logs import COLUMNS
from numpy.random import Generator
from shops import copied

PAGES = np.array([f"page {number}" for number in range(12)])
PLANTED = ("quote", "order")
_START, _DAY = 1_700_000_000, 86_400  # Unix seconds

Session = Callable[[Generator], list[str]]


class Null(NamedTuple):
    make: Callable[[Generator], pd.DataFrame]
    options: dict[str, Any] = COLUMNS
    copies: int = 1  # of the whole log, under new ids, after any planting

    def exported(self, log: pd.DataFrame) -> pd.DataFrame:
        return copied(log, self.copies, key="case")


def nulls(retail: pd.DataFrame) -> dict[str, Null]:
    any_gap = COLUMNS | {"max_gap": "any"}
    return {
        "Online Retail's orders, dealt to random customers within each week": Null(partial(_dealt, retail), any_gap),
        "`home`, then 1 to 6 of 12 pages at random": Null(partial(_log, _from_home)),
        "The same, in 30,000 sessions": Null(partial(_log, _from_home, number=30_000)),
        "With a fixed last page": Null(partial(_log, lambda rng: [*_from_home(rng), "checkout"])),
        "With a fixed block within": Null(partial(_log, _with_block)),
        "With pages by interest": Null(partial(_log, _by_interest)),
        "With a bot that has ten times anyone's sessions": Null(_with_bot),
        "With three landing pages": Null(partial(_log, lambda rng: [f"landing {rng.integers(3)}", *_pages(rng)])),
        "With reloads and bursts": Null(partial(_log, _reloaded)),
        "With a fifth of the lines logged twice": Null(_logged_twice),
        "With times cut to the minute": Null(_tied),
        "Early pages, then late ones": Null(partial(_log, _in_phases)),
        "Users over half a year, with pages launched and retired midway": Null(_launched, any_gap),
        "Users over two weeks, with pages that are news for a day": Null(_news, any_gap),
        "Users over two weeks, with morning pages and evening pages": Null(_by_hour),
        "A fifth of the sessions exported twice, under new ids": Null(_exported_twice),
        "The whole log twice, under new ids": Null(partial(_log, _from_home), copies=2),
        "The whole log ten times": Null(partial(_log, _from_home), copies=10),
        "Four pages at random, and a fixed last page": Null(partial(_log, _small_site)),
        "The same with five pages": Null(partial(_log, partial(_small_site, pages=5))),
    }


def planted(log: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """One sequence in twenty gets the two events of PLANTED, right after one of its own."""
    hosts = log.groupby("case").sample(1, random_state=rng).sample(frac=0.05, random_state=rng)
    added = [hosts.assign(step=hosts.step + delay, event=event) for delay, event in enumerate(PLANTED, 1)]
    return pd.concat([log, *added], ignore_index=True)


def is_false(core: tuple[str, ...]) -> bool:
    """Only a step between two fixed events, as within a block, is real."""
    return any(event.startswith("page") for event in core)


def _log(session: Session, rng: Generator, number: int = 3000) -> pd.DataFrame:
    """The sessions start within 90 days, and their events are 40 seconds apart."""
    events = pd.Series([session(rng) for _ in range(number)]).explode()
    starts = _START + rng.integers(90 * _DAY, size=number)
    steps = starts[events.index] + 40 * events.groupby(level=0).cumcount().to_numpy()
    return pd.DataFrame({"case": events.index, "step": steps, "event": events.to_numpy()})


def _pages(rng: Generator, pages: np.ndarray = PAGES) -> list[str]:
    return pages[rng.permutation(len(pages))[: rng.integers(1, 7)]].tolist()


def _from_home(rng: Generator) -> list[str]:
    return ["home", *_pages(rng)]


def _with_block(rng: Generator) -> list[str]:
    session = _from_home(rng)
    at = rng.integers(1, len(session) + 1)
    return [*session[:at], "login", "code", "account", *session[at:]]


def _by_interest(rng: Generator) -> list[str]:
    return ["home", *_pages(rng, PAGES.reshape(3, 4)[rng.integers(3)])]


def _in_phases(rng: Generator) -> list[str]:
    return [*_pages(rng, PAGES[:6]), *_pages(rng, PAGES[6:])]


def _small_site(rng: Generator, pages: int = 4) -> list[str]:
    return ["home", *_pages(rng, PAGES[:pages]), "checkout"]


def _reloaded(rng: Generator) -> list[str]:
    """Some pages are reloaded far more than others."""
    return ["home", *(page for page in _pages(rng) for _ in range(rng.geometric(0.3 if page in PAGES[:3] else 0.9)))]


def _with_bot(rng: Generator) -> pd.DataFrame:
    users = rng.integers(1000, size=3000)
    route, visits = ["home", *rng.permutation(PAGES)[:4].tolist()], 10 * np.bincount(users).max()
    log, bot = _log(_from_home, rng), _log(lambda _: route, rng, visits)
    return pd.concat([log.assign(user_id=users[log.case]), bot.assign(case=bot.case + 3000, user_id=4711)])


def _logged_twice(rng: Generator) -> pd.DataFrame:
    """The copy has the same time, or comes a second later."""
    log = _log(_from_home, rng)
    again = log.sample(frac=0.2, random_state=rng)
    return pd.concat([log, again.assign(step=again.step + rng.integers(2, size=len(again)))])


def _exported_twice(rng: Generator) -> pd.DataFrame:
    log = _log(_from_home, rng)
    again = log[log.case % 5 == 0]
    return pd.concat([log, again.assign(case=again.case + 3000)])


def _tied(rng: Generator) -> pd.DataFrame:
    log = _log(_from_home, rng)
    return log.assign(step=log.step // 60 * 60)


def _visits(rng: Generator, weights: np.ndarray, period: int = _DAY) -> pd.DataFrame:
    """3,000 users, each with about six views at random times. `weights` has those of the pages, for each period."""
    seconds = rng.integers(len(weights) * period, size=18_000)
    pages = (weights[seconds // period] / rng.exponential(size=(len(seconds), weights.shape[1]))).argmax(axis=1)
    events = [f"page {page}" for page in pages]
    return pd.DataFrame({"case": rng.integers(3000, size=len(seconds)), "step": _START + seconds, "event": events})


def _launched(rng: Generator) -> pd.DataFrame:
    weights = np.ones((182, 12))
    weights[:90, :2] = weights[60:, 2:4] = 0
    return _visits(rng, weights)


def _news(rng: Generator) -> pd.DataFrame:
    """Interest in a story halves each day after it breaks."""
    ages = np.arange(14)[:, None] - np.arange(14)
    return _visits(rng, np.where(ages >= 0, 0.5**ages, 0))


def _by_hour(rng: Generator) -> pd.DataFrame:
    morning = np.repeat([1, 0.1], 6)
    return _visits(rng, np.tile([morning, morning[::-1]], (14, 1)), _DAY // 2)


def _dealt(retail: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Only the 60 commonest products, or each run takes many seconds."""
    lines = retail.query("Quantity > 0").dropna(subset="CustomerID")
    lines = lines[lines.StockCode.isin(lines.StockCode.value_counts().index[:60])]
    times = pd.to_datetime(lines.InvoiceDate)
    orders = lines.assign(week=times.dt.to_period("W")).groupby("InvoiceNo")[["CustomerID", "week"]].first()
    owners = orders.groupby("week").CustomerID.transform(lambda own: rng.permutation(own.to_numpy())).astype(int)
    seconds = times.astype("M8[s]").astype(np.int64)
    return pd.DataFrame({"case": lines.InvoiceNo.map(owners), "step": seconds, "event": "page " + lines.StockCode})
