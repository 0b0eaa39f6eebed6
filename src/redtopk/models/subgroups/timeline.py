"""The figure by day, for the page. Places are in percent of the picture."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...chance.figure import Figure
from ...counting import Database
from ...counting.index import Index
from ...data.calendar import spell_day
from ...data.conditions import Operator
from ...results.digits import Digits, decimals_for

_MOST_POINTS, _FEWEST_POINTS = 400, 5
_CASES_A_POINT = 3  # on average, or the line would only jump between none and all


class Shade(NamedTuple):
    rank: int
    left: float
    width: float


class Timeline(NamedTuple):
    column: str
    days_a_point: int
    points: str  # as SVG has them
    shades: list[Shade]
    first: str
    last: str
    low: str
    high: str


def timeline(index: Database, picks: Sequence[Any], outcome: str) -> Timeline | None:
    """Along the date of the first picked period, or else the first date."""
    assert isinstance(index, Index)
    scales = index.conditions.dates if index.conditions else {}
    if not scales or not index.outcome:
        return None
    periods = [
        (pick.rank, str(condition.column), condition.period)
        for pick in picks
        for condition in pick.conditions
        if condition.column in scales and condition.operator is Operator.EQUAL and condition.period
    ]
    column = periods[0][1] if periods else next(iter(scales))
    days, weights = scales[column].days[scales[column].codes], index.transactions.float_weights()
    is_known = ~np.isnan(days) & (weights > 0)
    days = days[is_known].astype(np.int64)
    figure = Figure.of(index.outcome, list(map(str, index.outcome.cases)).index(outcome) if index.outcome.cases else 0)
    above, below = (weights * figure.a)[is_known], (weights * figure.b)[is_known]
    first, span = int(days.min()), int(np.ptp(days)) + 1
    cases = above.sum() if figure.are_counts else len(days)
    step = math.ceil(span / np.clip(cases / _CASES_A_POINT, _FEWEST_POINTS, _MOST_POINTS))
    sums, sizes = (np.bincount((days - first) // step, values) for values in (above, below))
    points = np.flatnonzero(sizes)
    if len(points) < _FEWEST_POINTS:
        return None
    levels = sums[points] / sizes[points]
    low, high = min(levels.min(), 0), max(levels.max(), 0)
    xs, ys = np.minimum((points + 0.5) * step / span, 1), (high - levels) / (high - low or 1)
    shades = [
        Shade(rank, round(100 * (period.first - first) / span, 2), round(100 * period.length / span, 2))
        for rank, name, period in periods
        if name == column
    ]
    is_share = figure.statistic == "rate"
    digits = Digits(decimals_for((high - low) * (100 if is_share else 1), 2), is_share)
    line = " ".join(f"{100 * x:.2f},{100 * y:.1f}" for x, y in zip(xs, ys, strict=True))
    ends = spell_day(first), spell_day(first + span - 1), digits.level(low), digits.level(high)
    return Timeline(column, step, line, shades, *ends)
