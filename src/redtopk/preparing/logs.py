"""A target in a log. The outcome model then takes each sequence as the basket of its events."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.csr import CSR, ranges
from ..data.errors import InputError, UsageError
from ..data.transactions import Outcome, Provenance, Transactions
from ..data.wording import option, quote, quote_all
from ..reading.question import Needs
from .waits import longest_waits

_UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_RARE = 2.5  # standard errors by which an event is rarer before the target than elsewhere
_STILL_LACKING = 1 / 2  # of that shortfall must remain in whole sequences, for the event to be a condition


def as_baskets(log: Transactions, target: str, needs: Needs, provenance: Provenance) -> Transactions:
    """The log as baskets with an outcome: the column that it has for one already, its duration, or an event."""
    assert log.events is not None
    lengths = np.diff(log.events)
    if log.outcome:
        return _first_events(log, lengths)
    condition = Condition.parse(target, is_column=lambda name: True)
    name = str(condition.column) if condition else target.strip()
    if is_duration(target):
        log = replace(log, outcome=_duration(log, condition, needs))
        provenance.waits = longest_waits(log)
        return _first_events(log, lengths)
    if condition is None or condition.operator is not Operator.EQUAL:
        raise UsageError(f"{option('target')} names an event as {quote(f'{name}=EVENT')}, not as {quote(target)}")
    item = log.vocabulary.find(condition.text)
    if item < 0 and not needs.cases:
        cause = f"{option('target')} {quote(target)}: no sequence has this event"
        why = log.vocabulary.why_unseen(condition.text, typed=True)
        raise InputError(f"{cause}; {why}" if why else cause)

    events, owners, before = occurrences(log, item)
    is_case = np.bincount(owners, minlength=len(log)) > 0
    if is_case.all() and not needs.cases:
        raise InputError(f"{option('target')} {quote(target)} is in every sequence, so there is nothing to explain")
    log = replace(log, outcome=Outcome(name, (~is_case).view(np.int8), (condition,), condition.text))
    others = lengths - np.bincount(owners[log.baskets.sizes[events] == 1], minlength=len(log))
    if (before >= others)[is_case].all():
        return _first_events(log, before)
    # A longer sequence has more occasions for the target, so these are compared by their whole length.
    alike = replace(_first_events(log, _truncated_lengths(log, before, others, is_case)), sizes=others)
    own = _first_events(log, before)
    if not needs.cases:
        is_late = _only_come_later(alike, _first_events(log, lengths), is_case)
        is_late[item] = False
        if is_late.any():
            names = quote_all([log.vocabulary.names[late] for late in np.flatnonzero(is_late)])
            provenance.notes.append(f"left out {names}: rare before {quote(condition.text)}, but not after it")
            own, alike = (
                replace(some, baskets=some.baskets.keep(~is_late[some.baskets.values])) for some in (own, alike)
            )
    return replace(own, truncated=alike)


def is_duration(target: str) -> bool:
    """Whether the target is `duration`, or a limit on it."""
    condition = Condition.parse(target, is_column=lambda name: True)
    if condition is None:
        return target.strip().lower() == "duration"
    return str(condition.column).lower() == "duration" and condition.operator.is_order


def _only_come_later(cut: Transactions, whole: Transactions, is_case: np.ndarray) -> np.ndarray:
    """Which events are rare before the target only because they come after it, as a logout does.

    One that prevents the target is also rarer with it when whole sequences are counted.
    """
    assert cut.sizes is not None
    lengths = np.unique(cut.sizes, return_inverse=True)[1]
    rates = (np.bincount(lengths, is_case) / np.bincount(lengths))[lengths]

    def total(some: Transactions, values: np.ndarray) -> np.ndarray:
        return np.bincount(some.baskets.values, values.repeat(some.baskets.sizes), len(some.vocabulary))

    lacking, lacking_in_whole = total(cut, rates - is_case), total(whole, rates - is_case)
    is_rare = lacking > _RARE * np.sqrt(total(cut, rates * (1 - rates)))
    return is_rare & (lacking_in_whole < _STILL_LACKING * lacking)


def events_before(log: Transactions, event: str | None) -> Transactions:
    """Each sequence as the basket of its events before that one, or of all."""
    return _first_events(log, occurrences(log, log.vocabulary.find(event or ""))[2])


def occurrences(log: Transactions, item: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An item's events, their sequences, and how many events each sequence has before the first."""
    assert log.events is not None
    events = log.baskets.owners()[log.baskets.values == item]
    owners, before = log.events.searchsorted(events, "right") - 1, np.diff(log.events)
    np.minimum.at(before, owners, events - log.events[owners])
    return events, owners, before


def _first_events(log: Transactions, numbers: np.ndarray) -> Transactions:
    assert log.events is not None
    starts = log.baskets.offsets[log.events[:-1]]
    sizes = log.baskets.offsets[log.events[:-1] + numbers] - starts
    baskets = CSR.from_sizes(log.baskets.values.take(ranges(starts, sizes)), sizes)
    return replace(log, baskets=baskets.as_sets(), events=None, times=None, sizes=numbers, log=log)


def _truncated_lengths(log: Transactions, before: np.ndarray, lengths: np.ndarray, is_case: np.ndarray) -> np.ndarray:
    """How many events to keep: a sequence without the target is cut where one of its length had it.

    Otherwise only those would show their late events, which would then seem to prevent the target.
    """
    cases = np.flatnonzero(is_case)[np.lexsort((before[is_case], lengths[is_case]))]
    low = lengths[cases].searchsorted(lengths)
    high = lengths[cases].searchsorted(lengths, "right")
    is_unmatched = low == high
    low, high = (low - is_unmatched).clip(min=0), (high + is_unmatched).clip(max=len(cases))
    draws = np.random.default_rng(0).random(len(log))[_ranks(log)]
    like = cases[low + (draws * (high - low)).astype(int)]
    return np.where(is_case | (before[like] >= lengths[like]), before, np.minimum(before, before[like]))


def _ranks(log: Transactions) -> np.ndarray:
    """Each sequence's place by a hash of its events, then its start and its id. The rows' order plays no part."""
    assert log.events is not None
    hashes = np.random.default_rng(0).integers(2**62, size=len(log.vocabulary))[log.vocabulary.ranks]
    lengths = np.diff(log.events)
    by_event = log.baskets.as_sets().reduce(np.add, hashes) * (ranges(np.zeros_like(lengths), lengths) + 1)
    keys = [CSR(by_event, log.events).fold(np.add, by_event)]
    if log.times is not None:
        keys.append(log.times[log.events[:-1]])
    if log.labels is not None:
        keys.append(np.array(list(map(str, log.labels))))
    return np.argsort(np.lexsort(keys[::-1]))


def durations(log: Transactions) -> np.ndarray:
    """How many seconds each sequence lasts."""
    assert log.times is not None and log.events is not None
    if log.durations is not None:
        return log.durations
    return log.times[log.events[1:] - 1] - log.times[log.events[:-1]]


def _duration(log: Transactions, condition: Condition | None, needs: Needs) -> Outcome:
    from ..reading.columns.times import duration

    if log.times is None or log.events is None:
        raise InputError(f"{option('target')} 'duration' needs times of a known unit: dates, or Unix times")
    seconds = durations(log)
    if condition:
        condition = condition._replace(column="duration")
        is_case = condition.compare(seconds, duration(condition.text, "target"))
        outcome = Outcome("duration", (~is_case).view(np.int8), (condition,))
    else:
        unit = next((unit for unit, size in _UNITS.items() if seconds.mean() >= 2 * size), "seconds")
        unit = needs.outcome.split()[-1] if needs.outcome else unit
        outcome = Outcome(f"duration in {unit}", seconds / _UNITS[unit])
    if np.ptp(outcome.values) == 0 and not needs.outcome:
        raise InputError(f"{option('target')} {quote(condition or 'duration')} is the same in every sequence")
    return outcome
