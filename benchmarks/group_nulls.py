"""Tables in which nothing explains the outcome but what is named. Each can also have one real group planted in it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import redtopk

REAL = "kind=a"  # the group that is planted


class GroupNull(NamedTuple):
    make: Callable[[Generator, bool], pd.DataFrame]  # with the planted group, or without
    options: dict[str, Any] | None = None
    true: frozenset[str] = frozenset()  # columns that really matter
    allowed: int = 1  # runs of 20 with a false finding


def run(null: GroupNull, seed: int, planted: bool) -> list[redtopk.Pick]:
    """The picks that are not marked as chance."""
    frame = null.make(np.random.default_rng(seed), planted)
    target = "y=True" if frame["y"].dtype == bool else "y"
    picks = redtopk.mine(frame, 3, target=target, transactions_format="table", **null.options or {})
    return [pick for pick in picks if not pick.could_be_chance]


def has_false_finding(null: GroupNull, seed: int) -> bool:
    """Where days have rates of their own, a pick of days is true. A weekday or an open cut is false."""
    conditions = (condition for pick in run(null, seed, False) for condition in pick.conditions)
    return any(c.column not in null.true and not (c.operator == "=" and c.period) for c in conditions)


def finds_planted(null: GroupNull, seed: int) -> bool:
    return any(REAL in pick.lhs and pick.direction == "higher" for pick in run(null, seed, True))


def _things(rng: Generator, number: int) -> pd.DataFrame:
    labels = {"kind": "abc", "plan": "pqr", "region": "vwxyz"}
    frame = pd.DataFrame({name: rng.choice(list(values), number) for name, values in labels.items()})
    return frame.assign(age=rng.integers(18, 80, number), income=rng.lognormal(10, 0.5, number).round(2))


def _cases(frame: pd.DataFrame, rng: Generator, rate: Any, lift: float) -> pd.DataFrame:
    return frame.assign(y=rng.random(len(frame)) < rate + lift * (frame.kind == "a"))


def _repeated(frame: pd.DataFrame, times: np.ndarray) -> pd.DataFrame:
    return frame.loc[frame.index.repeat(times)].reset_index(drop=True)


def _accounts(rng: Generator, planted: bool, name: str | None = "account_id") -> pd.DataFrame:
    accounts = _cases(_things(rng, 1500), rng, 0.3, 0.25 * planted)
    if name:
        accounts[name] = [f"A{number}" for number in rng.permutation(1500)]
    return _repeated(accounts, rng.integers(1, 8, 1500))


def _few_regulars(rng: Generator, planted: bool) -> pd.DataFrame:
    """400 customers of one row, and 30 of 40. The planted group is of rows, since 30 regulars could hide any other."""
    customers = _things(rng, 430).assign(customer_id=np.arange(430), y=rng.random(430) < 0.3)
    rows = _repeated(customers, np.repeat([1, 40], [400, 30]))
    rows["kind"] = rng.choice(list("abc"), len(rows))
    return rows.assign(y=rows.y | ((rows.kind == "a") & (rng.random(len(rows)) < 0.4 * planted)))


def _dated(rng: Generator, days: int, each: int) -> tuple[pd.DataFrame, np.ndarray]:
    day = np.arange(days).repeat(each)
    dates = pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D")
    return _things(rng, len(day)).assign(date=dates.strftime("%Y-%m-%d"), weekday=dates.day_name()), day


def _shocks(rng: Generator, planted: bool, period: int = 1, days: int = 60, each: int = 300) -> pd.DataFrame:
    frame, day = _dated(rng, days, each)
    return _cases(frame, rng, rng.uniform(0.1, 0.5, days)[day // period], 0.08 * planted)


def _walks(rng: Generator, planted: bool) -> pd.DataFrame:
    frame, _ = _dated(rng, 730, 1)
    first, second, y = rng.normal(size=(3, 730)).cumsum(axis=1).round(2)
    return frame.assign(first=first, second=second, y=y + 1.5 * y.std() * planted * (frame.kind == "a"))


def _unequal_spread(rng: Generator, planted: bool) -> pd.DataFrame:
    frame = _things(rng, 5000)
    sigma = np.where(frame.plan == "p", 1.5, 1)
    return frame.assign(y=rng.lognormal(-(sigma**2) / 2, sigma) * (1 + planted * (frame.kind == "a")))


def _claims(rng: Generator, planted: bool) -> pd.DataFrame:
    frame = _things(rng, 20_000).assign(exposure=rng.uniform(0.02, 1, 20_000).round(2))
    return frame.assign(y=rng.poisson(0.2 * frame.exposure * (1 + planted * (frame.kind == "a"))) / frame.exposure)


def _majority(rng: Generator, planted: bool) -> pd.DataFrame:
    frame = _things(rng, 5000).assign(channel=rng.choice(list("hijkl"), 5000, p=[0.6, 0.1, 0.1, 0.1, 0.1]))
    return _cases(frame, rng, np.where(frame.channel == "h", 0.4, 0.15), 0.15 * planted)


def _arms(rng: Generator, planted: bool) -> pd.DataFrame:
    frame = _things(rng, 6000).assign(arm=rng.choice(list("AB"), 6000))
    return _cases(frame, rng, np.where(frame.plan == "p", 0.5, 0.15), 0.25 * planted * (frame.arm == "B"))


def _schools(rng: Generator, planted: bool) -> pd.DataFrame:
    """Pupils within 60 schools, each with a level and some attributes of its own."""
    schools = _things(rng, 60).assign(school_id=np.arange(60), level=rng.normal(size=60))
    pupils = _repeated(schools, rng.integers(20, 120, 60))
    pupils["kind"] = rng.choice(list("abc"), len(pupils))
    y = pupils.pop("level") + rng.normal(size=len(pupils)) + 0.5 * planted * (pupils.kind == "a")
    return pupils.assign(y=y)


def _joined(rng: Generator, planted: bool) -> pd.DataFrame:
    """A join that repeats each order once for each of its payments, which differ."""
    orders = _cases(_things(rng, 1500), rng, 0.3, 0.25 * planted).assign(order_no=np.arange(1500))
    rows = _repeated(orders, rng.geometric(0.3, 1500))
    return rows.assign(payment=rng.choice(["card", "cash", "voucher"], len(rows)))


def _appended_twice(rng: Generator, planted: bool) -> pd.DataFrame:
    frame = _cases(_things(rng, 1500), rng, 0.3, 0.25 * planted)
    return pd.concat([frame] * 3, ignore_index=True)


def _towns(rng: Generator, planted: bool) -> pd.DataFrame:
    """200 towns under their names, each with a rate of its own. Its region and its age are the town's."""
    towns = _things(rng, 200).assign(town=[f"town {number}" for number in range(200)], rate=rng.uniform(0.1, 0.5, 200))
    rows = _repeated(towns.drop(columns="income"), rng.integers(10, 80, 200))
    rows["kind"] = rng.choice(list("abc"), len(rows))
    return _cases(rows.drop(columns="rate"), rng, rows.rate, 0.12 * planted)


NULLS = {
    "1,500 accounts of 1 to 7 rows, under `account_id`": GroupNull(_accounts),
    "The same as identical rows, with no id": GroupNull(partial(_accounts, name=None)),
    "400 customers of one row, and 30 of 40": GroupNull(_few_regulars),
    "60 days of 300 rows, each with a rate of its own": GroupNull(_shocks),
    "Three independent random walks over 730 days": GroupNull(_walks),
    "Lognormal numbers with equal means and unequal spread": GroupNull(_unequal_spread),
    "Claims divided by exposure": GroupNull(_claims),
    "One label of five holds 60% of the rows, and raises the rate": GroupNull(_majority, true=frozenset(["channel"])),
    "A random arm, a rate that depends on the plan, `--include arm=B`": GroupNull(_arms, {"include": "arm=B"}),
    "52 weeks, each with a rate of its own": GroupNull(partial(_shocks, period=7, days=364, each=40)),
    "Pupils in 60 schools, each with a level of its own": GroupNull(_schools, true=frozenset(["school_id"])),
    "A join that repeats each order for its payments": GroupNull(_joined),
    "An export appended to itself twice": GroupNull(_appended_twice),
    "200 named towns, each with a rate of its own": GroupNull(_towns, true=frozenset(["town"])),
}
