"""Why a figure moved: real incidents, several planted causes, and sides with nothing to find."""

import logging
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

import redtopk

LABELS = {"device": list("ptd"), "country": list("ABCDEFGH"), "channel": list("uvwx"), "plan": list("mn")}
Cause = frozenset[str]
Question = tuple[pd.DataFrame, dict]


def named(picks: redtopk.Selection) -> list[Cause]:
    return [frozenset(map(str, pick.conditions)) for pick in picks if pick.change != "mix"]


def f1(pairs: list[tuple[list[Cause], list[Cause]]]) -> float:
    """Over all the runs' lines and causes. A line is right if its conditions are exactly a cause's."""
    right = sum(len({*lines} & {*causes}) for lines, causes in pairs)
    return 2 * right / sum(len(lines) + len(causes) for lines, causes in pairs)


def incidents(table: Path, answers: Path) -> list[tuple[list[Cause], list[Cause]]]:
    causes = pd.read_csv(answers).groupby("incident").cause.agg(lambda own: [frozenset(c.split(";")) for c in own])
    rows = pd.read_csv(table, dtype=dict.fromkeys(["cdn", "bitrate", "device", "p2p", "isp"], str))
    pairs = []
    for incident, own in rows.groupby("incident"):
        own = own.drop(columns="incident").dropna(axis=1, how="all").reset_index(drop=True)
        labels = dict.fromkeys(own.columns.difference(["minute", "stalled", "viewers"]), "label")
        picks = redtopk.mine(own, target="stalled/viewers", versus="minute=0", column=labels)
        pairs.append((named(picks), causes[incident]))
    return pairs


def cells(rng: Generator, days: int = 28) -> pd.DataFrame:
    """An analytics tool's table, whose second half is the side after, with a level for each cell."""
    table = pd.DataFrame(product(range(days), *LABELS.values()), columns=["day", *LABELS])
    size, level = 60.0, 0.08
    for name, values in LABELS.items():
        size = size * table[name].map(dict(zip(values, rng.lognormal(0, 0.5, len(values)), strict=True)))
        level = level * table[name].map(dict(zip(values, rng.lognormal(0, 0.25, len(values)), strict=True)))
    dates = (pd.Timestamp("2024-03-04") + pd.to_timedelta(table.day, "D")).dt.strftime("%Y-%m-%d")
    return table.assign(date=dates, after=table.day >= days // 2, visits=1 + rng.poisson(size), level=level)


def _asked(table: pd.DataFrame, figure: str, rng: Generator) -> Question:
    """The table as rows, as sums or as revenue, and the options that ask about it."""
    table = table.assign(orders=rng.binomial(table.visits, table.level.clip(0, 1)))
    if figure == "ratio":
        return table[["date", *LABELS, "after", "visits", "orders"]], {"target": "orders/visits"}
    if figure == "total":
        revenue = rng.gamma(4 * table.orders + 1e-9, 10).round(2)
        return table[["date", *LABELS, "after"]].assign(revenue=revenue), {"value_column": "revenue"}
    rows = table.sample(100_000, replace=True, weights="visits", random_state=rng.integers(2**31))
    return rows[[*LABELS, "after"]].assign(y=rng.random(len(rows)) < rows.level * 2), {"target": "y=True"}


def planted(figure: str, number: int, rng: Generator) -> tuple[Question, list[Cause]]:
    """Causes in different countries, so that they do not overlap. The first is a whole country."""
    table, causes = cells(rng), []
    for position, country in enumerate(rng.choice(LABELS["country"], number, replace=False)):
        other = str(rng.choice(["device", "plan"]))
        cause = {"country": country} | ({other: rng.choice(LABELS[other])} if position else {})
        inside = table.after & np.logical_and.reduce([table[name] == value for name, value in cause.items()])
        table.loc[inside, "level"] *= rng.choice([0.3, 2.2] if position else [0.6, 1.5])
        causes.append(frozenset(f"{name}={value}" for name, value in cause.items()))
    return _asked(table, figure, rng), causes


def ours(question: Question) -> list[Cause]:
    table, options = question
    return named(redtopk.mine(table, versus="after=True", **options))


def wise_pizza(question: Question, segments: int) -> list[Cause]:
    """It is told how many causes there are."""
    from wise_pizza import explain_changes_in_average, explain_changes_in_totals

    logging.disable(logging.WARNING)
    table, options = question
    total = table[next(name for name in ("orders", "revenue", "y") if name in table)].astype(float)
    table = table.assign(total=total, size=table.get("visits", 1.0)).astype(dict.fromkeys(LABELS, object))
    sums = (
        table[side].groupby([*LABELS], as_index=False)[["total", "size"]].sum() for side in (~table.after, table.after)
    )
    explain = explain_changes_in_totals if "value_column" in options else explain_changes_in_average
    with warnings.catch_warnings(action="ignore"):
        found = explain(*sums, [*LABELS], "total", "size", max_segments=segments)
    return [frozenset(f"{name}={value}" for name, value in own["segment"].items()) for own in found.segments]


def row_nulls(
    rows: pd.DataFrame, y: np.ndarray, is_moved: np.ndarray, rng: Generator
) -> Iterator[tuple[str, Question]]:
    """Real rows on two sides. `is_moved` are those of a value that a change of mix favours."""

    def asked(rows: pd.DataFrame, y: np.ndarray, is_after: np.ndarray) -> Question:
        return rows.assign(y=y, after=is_after), {"target": "y=True" if y.dtype == bool else "y"}

    n = len(y)
    is_after = rng.random(n) < 0.5
    yield "An A/A test", asked(rows, y, is_after)
    yield "A constant lift", asked(rows, y + 0.05 * is_after, is_after)
    yield "A relative lift", asked(rows, y & (is_after | (rng.random(n) < 1 / 1.3)), is_after)
    yield "A pure change of mix", asked(rows, y, rng.random(n) < np.where(is_moved, 0.65, 0.35))
    yield "Heavy tails, split 95 to 5", asked(rows, (1 + y) * rng.lognormal(0, 2, n), rng.random(n) < 0.05)
    day = rng.integers(60, size=n)
    dates = pd.Timestamp("2024-03-04") + pd.to_timedelta(day, "D")
    dated = rows.assign(date=dates.strftime("%Y-%m-%d"), weekday=dates.day_name())
    yield "Days with shocks of their own", asked(dated, y | (rng.random(n) < rng.uniform(0, 0.3, 60)[day]), day >= 30)


def cell_nulls(rng: Generator) -> Iterator[tuple[str, Question]]:
    table = cells(rng)
    table["visits"] *= 20
    varied = table.assign(level=table.level * rng.gamma(10, 0.1, len(table)))
    by_day, options = _asked(varied, "ratio", rng)
    yield "Sums that vary more than their counts say", (by_day, options)
    yield "The same with no dates, a row a cell", (by_day[table.day.isin([0, 27])].drop(columns="date"), options)
    yield "Sums with a relative lift", _asked(table.assign(level=table.level * (1 + 0.3 * table.after)), "ratio", rng)
    yield "A total that grew alike", _asked(varied.assign(level=varied.level * (1 + 0.3 * table.after)), "total", rng)


def has_sure_group(question: Question) -> bool:
    """A bad day that is named as one is no false finding, and neither is a change of mix."""
    table, options = question
    picks = redtopk.mine(table, versus="after=True", **options)
    lines = (pick for pick in picks if pick.change != "mix" and not pick.could_be_chance)
    return any(all(condition.column != "date" for condition in pick.conditions) for pick in lines)
