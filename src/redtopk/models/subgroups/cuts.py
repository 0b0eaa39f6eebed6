"""The search cuts a column at a few percentiles. A pick's cuts then move to where its outcome changes."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...chance.regression import Fit
from ...data.conditions import Condition, Operator
from ...data.csr import run_starts
from ...data.transactions import Scale
from ...data.vocabulary import plain
from ...data.wording import shortest

PER_CONDITION = 0.9  # a further condition, or a moved cut, must add a tenth to the surprise


class Cut(NamedTuple):
    condition: Condition
    limit: float = math.nan  # its value on the column's scale, unless it names a period
    tried: int = 1  # the cuts of which it is the best, if it was moved

    def flags(self, scale: Scale) -> np.ndarray:
        if math.isnan(self.limit) and (period := self.condition.period):
            return period.has(scale.days).take(scale.codes)
        return self.condition.compare(scale.values, self.limit).take(scale.codes)


def sharpened(
    condition: Condition, scale: Scale, others: np.ndarray, fit: Fit, score: Callable[..., np.ndarray], effect: float
) -> Cut:
    """The best cut among the transactions that meet the `others`, if it gains more than trying all could by chance.

    `score` gives the surprise of groups from their sums, and `effect` is the group's design effect.
    """
    limit = _on_scale(condition, scale)
    tids = np.flatnonzero(others)
    codes = scale.codes.take(tids).astype(np.intp)
    occurring = np.flatnonzero((np.bincount(codes, minlength=len(scale.values)) > 0) & ~np.isnan(scale.values))
    occurring = occurring[np.argsort(scale.values[occurring])]
    lasts = np.flatnonzero(np.append(run_starts(scale.values[occurring])[1:], True))
    values = scale.values[occurring[lasts]]
    by_code = (np.bincount(codes, vector.take(tids)) for vector in (*fit.fixed, *fit.varying))
    below = np.array([np.cumsum(sums[occurring])[lasts] for sums in by_code])
    below = np.column_stack([np.zeros(len(below)), below])  # the present cut may lie below all these rows
    scores = score(*(below if condition.operator is Operator.AT_MOST else below[:, -1:] - below))
    now, best = scores[values.searchsorted(limit, "right")], int(scores[1:-1].argmax()) if len(values) > 1 else -1
    tried, share = 1, 1 if scale.unit else PER_CONDITION  # no day is rounder than another
    if best >= 0 and share * scores[best + 1] > now + effect * math.log(len(values)):
        limit, tried = float(values[best]), len(values)
    if scale.unit:
        return Cut(condition._replace(value=str(np.int64(limit).view(scale.unit))), limit, tried)
    limit = shortest(limit, float(scale.values[scale.values > limit].min(initial=math.inf)))
    return Cut(condition._replace(value=plain(limit)), limit, tried)


def _on_scale(condition: Condition, scale: Scale) -> float:
    if scale.unit:
        return float(np.datetime64(condition.text).astype(scale.unit).view(np.int64))
    return float(condition.text)
