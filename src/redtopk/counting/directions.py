"""Which way a sequence first goes between two items, and how far the calendar alone would send it that way."""

from collections.abc import Iterator

import numpy as np

from ..data.calendar import week_of
from ..data.csr import run_starts
from .postings import Postings
from .sums import Keyed, tally

_DAY = 86400  # seconds
_PERIODS = 1 << 32  # between the keys of two items
_UNSEEN = 0.1  # added to an item's count in each period. More would let a late launch pass for a journey


def first_taken(
    index: Postings, reach: int, of_a: np.ndarray, n_a: np.ndarray, of_b: np.ndarray, n_b: np.ndarray
) -> np.ndarray:
    """Where each of some sequences first takes `a > b`. It has `n_a` of the events `of_a`, in turn.

    The answer has a row of the events at which the step starts, and one of those at which it ends. Both are past the
    last event where it is not taken.
    """
    never = len(index.baskets)
    stride = 2 * never  # so that no event is within reach of another sequence's
    bases = np.arange(len(n_a)) * stride
    a, b = bases.repeat(n_a) + of_a, bases.repeat(n_b) + of_b
    starts = a.take(a.searchsorted(b - reach), mode="clip")
    taken = np.flatnonzero((starts < b) & (starts >= b - reach))
    taken = taken[run_starts(b[taken] // stride)]
    events = np.full((2, len(bases)), never)
    events[:, b[taken] // stride] = starts[taken] % stride, b[taken] % stride
    return events


def _periods(index: Postings, events: np.ndarray) -> np.ndarray:
    """A row of the events' days, and one of their weeks. No day has the number of a week."""
    log = index.transactions
    assert log.times is not None
    days = np.floor((log.times.take(events) + log.start) / _DAY).astype(np.int64)
    return np.array([2 * days, 2 * week_of(days) + 1])


def count_periods(index: Postings, items: np.ndarray) -> Iterator[Keyed]:
    """How many events have each of these items on each day, and in each week."""
    for item in items.tolist():
        if len(events := index.postings[item]):
            periods = _periods(index, events).ravel()
            weights = None if index.weights is None else np.tile(index.weights.take(index.owners.take(events)), 2)
            found, counts = tally(periods - periods.min(), int(np.ptp(periods)) + 1, weights)
            yield Keyed(item * _PERIODS + periods.min() + found, counts[:, None])


def calendar_odds(
    index: Postings, calendar: Keyed, steps: np.ndarray, events: np.ndarray, is_forth: np.ndarray
) -> np.ndarray:
    """The odds that a has the earlier of two events and b the later, by how common each is at those times.

    They are those by day or by week, whichever are greater, and at least 1. `is_forth` says where a does have the
    earlier one: the two events themselves are left out of the counts.
    """

    def others(items: np.ndarray, periods: np.ndarray, is_own: np.ndarray) -> np.ndarray:
        keys = items * _PERIODS + periods
        places = calendar.keys.searchsorted(keys).clip(max=len(calendar.keys) - 1)
        return np.where(calendar.keys[places] == keys, calendar.sums[places, 0], 0) - is_own + _UNSEEN

    odds = np.ones(len(steps))
    for early, late in zip(_periods(index, events[0]), _periods(index, events[1]), strict=True):
        apart = np.flatnonzero(early != late)
        (a, b), early, late, is_so = steps[apart].T, early[apart], late[apart], is_forth[apart]
        forth = others(a, early, is_so) * others(b, late, is_so)
        back = others(b, early, ~is_so) * others(a, late, ~is_so)
        odds[apart] = np.maximum(odds[apart], forth / back)
    return odds
