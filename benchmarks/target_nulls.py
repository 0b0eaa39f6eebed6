"""Logs and baskets whose target nothing explains. With `planted`, the item or event `PLANTED` raises it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import redtopk

PLANTED = "offer"
PAGES = [f"page {number}" for number in range(12)]
START, DAYS = pd.Timestamp("2024-01-01"), 365  # of every export
_MINUTE = 1 / 1440  # in days

Case = list[tuple[float, str]]  # the day and the name of each event


class TargetNull(NamedTuple):
    make: Callable[[Generator, int, bool], pd.DataFrame]  # from a size, and whether to plant a finding
    target: str
    true: tuple[str, ...] = ()  # the columns by which the target does differ

    def run(self, seed: int, size: int, planted: bool) -> tuple[bool, bool]:
        """Whether a sure pick has a condition that explains nothing, and whether one has the planted item."""
        picks = redtopk.mine(self.make(np.random.default_rng(seed), size, planted), k=5, target=self.target)
        sure = [pick for pick in picks if pick.p_chance <= 0.05]
        named = {condition.column or condition.value for pick in sure for condition in pick.conditions}
        return bool(named - {PLANTED, *self.true}), PLANTED in named


def target_nulls() -> dict[str, TargetNull]:
    return {
        "A `logout` ends 40% of sessions, with or without the target": TargetNull(_logout, "event=pay"),
        "First orders, where late customers had little time to return and some products are new": TargetNull(
            _first_orders, "came_back", ("date",)
        ),
        "A step was renamed two weeks before the export, `--target duration`": TargetNull(
            partial(_tickets, renamed=DAYS - 14), "duration"
        ),
        "The same, where the target is a late step": TargetNull(
            partial(_tickets, renamed=DAYS - 14), "activity=refund"
        ),
        "`cancel_reason` is filled for 90% of those who left": TargetNull(_cancellations, "left"),
        "Each variant has a banner of its own, and A pays more": TargetNull(_banners, "event=pay", ("variant",)),
        "A step was renamed in mid-year": TargetNull(partial(_tickets, renamed=DAYS / 2), "duration"),
        "A column has the date on which each case was closed": TargetNull(_with_closing_date, "duration"),
        "Returns rise all year, while the range of products changes": TargetNull(_drift, "returned", ("date",)),
        "Each day has a rate of its own, and a product of the day": TargetNull(_daily_deals, "returned", ("date",)),
        "The export begins while cases are under way": TargetNull(partial(_tickets, first=-60), "duration"),
        "Some users always pay, and each has favourite pages": TargetNull(_regulars, "event=pay"),
    }


def _pages(rng: Generator, has_offer: bool) -> list[str]:
    pages = [PAGES[page] for page in rng.integers(len(PAGES), size=rng.integers(2, 8))]
    if has_offer:
        pages[rng.integers(len(pages))] = PLANTED
    return pages


def _log(cases: list[Case], columns: tuple[str, str] = ("user_id", "event")) -> pd.DataFrame:
    """The events that fall within the export."""
    rows = [(number, name, day) for number, case in enumerate(cases) for day, name in case if 0 <= day < DAYS]
    log = pd.DataFrame(rows, columns=[*columns, "timestamp"])
    return log.assign(timestamp=START + pd.to_timedelta(log.timestamp, "D").dt.round("s"))


def _session(rng: Generator, pages: list[str]) -> Case:
    start = rng.uniform(0, DAYS - 1)
    return [(start + place * _MINUTE, page) for place, page in enumerate(pages)]


def _logout(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    sessions = []
    for has_offer in rng.random(size) < 0.3:
        pages = _pages(rng, has_offer)
        if rng.random() < 0.25 + 0.3 * (planted and has_offer):
            pages.append("pay")
        if rng.random() < 0.4:
            pages.append("logout")
        sessions.append(_session(rng, pages))
    return _log(sessions)


def _banners(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    variants, sessions = rng.choice(["A", "B"], size), []
    for variant, has_offer in zip(variants, rng.random(size) < 0.3, strict=True):
        pages = _pages(rng, has_offer)
        if rng.random() < 0.6:
            pages.insert(0, f"banner {variant}")
        if rng.random() < (0.58 if variant == "A" else 0.2) + 0.3 * (planted and has_offer):
            pages.append("pay")
        sessions.append(_session(rng, pages))
    log = _log(sessions)
    return log.assign(variant=variants[log.user_id])


def _regulars(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    users = rng.integers(size // 10, size=size)
    keenness, favourites = rng.beta(1, 3, size // 10), rng.choice(PAGES, size // 10)
    sessions = []
    for user, has_offer in zip(users, rng.random(size) < 0.3, strict=True):
        pages = [favourites[user], *_pages(rng, has_offer)]
        if rng.random() < keenness[user] + 0.4 * (planted and has_offer):
            pages.append("pay")
        sessions.append(_session(rng, pages))
    log = _log(sessions, ("case_id", "event"))
    return log.assign(user_id=users[log.case_id])


def _tickets(rng: Generator, size: int, planted: bool, renamed: float = DAYS, first: float = 0) -> pd.DataFrame:
    """A case lasts 12 days on average, however many steps it has, and 30% get a refund before they close."""
    cases = []
    for start, has_offer in zip(rng.uniform(first, DAYS, size), rng.random(size) < 0.3, strict=True):
        is_raised = planted and has_offer
        steps = ["open", "review", *_pages(rng, has_offer), "decide"]
        days = start + rng.gamma(4, 4.5 if is_raised else 3) * np.r_[0, np.sort(rng.random(len(steps) - 2)), 1]
        if days[1] > renamed:
            steps[1] = "assess"
        case = list(zip(days, steps, strict=True))
        if rng.random() < 0.3 + 0.3 * is_raised:
            case.append((days[-1] + _MINUTE, "refund"))
        cases.append([*case, (days[-1] + 2 * _MINUTE, "close")])
    return _log(cases, ("case_id", "activity"))


def _with_closing_date(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    log = _tickets(rng, size, planted)
    closed = log[log.activity == "close"].set_index("case_id").timestamp.dt.floor("D")
    return log.assign(closed=log.case_id.map(closed))


def _orders(rng: Generator, days: np.ndarray, seasonal: list[list[str]]) -> pd.DataFrame:
    """A row for each order, with a list of products. `seasonal` has those that are on sale only for a time."""
    has_offer = rng.random(len(days)) < 0.3
    items = [[*_pages(rng, offer), *more] for offer, more in zip(has_offer, seasonal, strict=True)]
    dates = START + pd.to_timedelta(days.astype(int), "D")
    return pd.DataFrame({"order_id": range(len(days)), "date": dates, "item": items, "has_offer": has_offer})


def _lines(orders: pd.DataFrame, **outcomes: np.ndarray) -> pd.DataFrame:
    words = {name: np.where(flags, "yes", "no") for name, flags in outcomes.items()}
    return orders.drop(columns="has_offer").assign(**words).explode("item", ignore_index=True)


def _first_orders(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    """Half of the customers return, after 60 days on average. The export shows it only if that day has come."""
    days, launches = rng.uniform(0, DAYS, size), DAYS - np.array([10, 25, 45, 70, 120])
    new = [[f"new {launch}" for launch in launches if day > launch and rng.random() < 0.6] for day in days]
    orders = _orders(rng, days, new)
    returns = rng.random(size) < 0.45 + 0.3 * planted * orders.has_offer
    return _lines(orders, came_back=returns & (days + rng.exponential(60, size) < DAYS))


def _drift(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    days, launches = rng.uniform(0, DAYS, size), rng.uniform(-60, DAYS, 12)
    on_sale = [
        [f"range {n}" for n, at in enumerate(launches) if 0 < day - at < 90 and rng.random() < 0.6] for day in days
    ]
    orders = _orders(rng, days, on_sale)
    return _lines(orders, returned=rng.random(size) < 0.05 + 0.5 * days / DAYS + 0.3 * planted * orders.has_offer)


def _daily_deals(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    days, rates = rng.integers(30, size=size), rng.beta(3, 7, 30)
    orders = _orders(rng, days, [[f"deal {day}"] if rng.random() < 0.6 else [] for day in days])
    return _lines(orders, returned=rng.random(size) < rates[days] + 0.3 * planted * orders.has_offer)


def _cancellations(rng: Generator, size: int, planted: bool) -> pd.DataFrame:
    orders = _orders(rng, rng.uniform(0, DAYS, size), [[]] * size)
    left = rng.random(size) < 0.2 + 0.3 * planted * orders.has_offer
    reasons = np.where(left & (rng.random(size) < 0.9), rng.choice(["price", "moved", "service"], size), None)
    return _lines(orders.assign(cancel_reason=reasons), left=left)
