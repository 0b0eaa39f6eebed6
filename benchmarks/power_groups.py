"""True findings of the very shape that clusters discount: bad days, weekends, trends, and groups of whole clusters."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

import redtopk

Trial = Callable[[Generator], bool]
START = pd.Timestamp("2023-01-01")


def dated(rng: Generator, rates: np.ndarray, each: int = 40) -> pd.DataFrame:
    """So many rows a day, at each day's rate."""
    day = np.arange(len(rates)).repeat(each)
    frame = pd.DataFrame({name: rng.choice(list("abc"), len(day)) for name in ("kind", "plan", "region")})
    dates = (START + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    return frame.assign(date=dates, age=rng.integers(18, 80, len(day)), y=rng.random(len(day)) < rates[day])


def _sure_flags(frame: pd.DataFrame) -> Iterator[tuple[redtopk.Pick, np.ndarray]]:
    picks = redtopk.mine(frame, 3, target="y=True")
    flags = picks.transform(frame)
    return ((pick, flags[pick.pattern].to_numpy()) for pick in picks if not pick.could_be_chance)


def _is_named(frame: pd.DataFrame, inside: np.ndarray) -> bool:
    """Whether a sure pick has just these rows, or all the others."""
    return any((own == inside).all() or (own != inside).all() for _, own in _sure_flags(frame))


def incident(rng: Generator, days: int = 365, first: int = 151, length: int = 30, rate: float = 0.5) -> bool:
    """Whether a run of bad days among days at 5% is named to the day."""
    is_bad = (np.arange(days) >= first) & (np.arange(days) < first + length)
    return _is_named(dated(rng, np.where(is_bad, rate, 0.05), 100), is_bad.repeat(100))


def weekends(rng: Generator) -> bool:
    is_weekend = (START + pd.to_timedelta(np.arange(180), "D")).day_of_week >= 5
    return _is_named(dated(rng, np.where(is_weekend, 0.3, 0.05)), is_weekend.repeat(40))


def trend(rng: Generator) -> bool:
    picks = _sure_flags(dated(rng, np.linspace(0.1, 0.3, 365)))
    return any({condition.column for condition in pick.conditions} == {"date"} for pick, _ in picks)


def schools(rng: Generator, rate: float = 0.7, number: int = 20, first: int = 0) -> bool:
    """Of 100 schools with rates of their own, some of one kind have a far higher one."""
    school = np.arange(100).repeat(30)
    is_special = (school >= first) & (school < first + number)
    rates = np.where(is_special, rate, 0.15) + rng.uniform(-0.1, 0.1, 100)[school]
    frame = pd.DataFrame({"school_id": school, "kind": np.where(is_special, "special", np.where(school % 2, "a", "b"))})
    frame = frame.assign(age=rng.integers(6, 18, len(school)), y=rng.random(len(school)) < rates)
    return _is_named(frame, is_special)


CASES: dict[str, Trial] = {
    "A year at 5%, with June at 50%": incident,
    "One week of 90 days": partial(incident, days=90, first=38, length=7),
    "One day of 30": partial(incident, days=30, first=11, length=1),
    "Weekends at 30% against 5%": weekends,
    "A rise from 10% to 30% over a year": trend,
}


def sweeps() -> Iterator[tuple[str, dict[str, Trial]]]:
    week = partial(incident, days=90, first=38, length=7)
    yield "A bad week: its rate", {f"{rate:.0%}": partial(week, rate=rate) for rate in (0.2, 0.4, 0.7, 1)}
    yield "Its days, of 90", {str(length): partial(week, first=10, length=length) for length in (1, 7, 30, 70)}
    yield "Its first day", {str(first + 1): partial(week, first=first) for first in (0, 20, 60, 83)}
    yield "Whole schools: their rate", {f"{rate:.0%}": partial(schools, rate=rate) for rate in (0.3, 0.5, 0.7, 0.9)}
    yield "Their number, of 100", {str(number): partial(schools, number=number) for number in (2, 5, 20, 50)}
    yield "The first one's id", {str(first): partial(schools, first=first) for first in (0, 25, 55, 80)}
