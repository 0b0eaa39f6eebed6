"""An export ends while cases are open. Those that began last seem quick, and seem never to reach a late event."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Condition
from ..data.csr import ranges
from ..data.schema import Role
from ..data.transactions import Provenance, Transactions
from ..data.wording import plural
from ..reading.columns.column import Labels
from ..reading.columns.rows import Rows
from .logs import durations, is_duration, occurrences

_ENOUGH_TIME = 0.95  # a sequence had enough time, if this share of the waits is no longer
_MOST_LATE = 1 / 4  # of the sequences
_SHORTFALL = 2  # standard errors by which the late ones must fall short, or else the end has not cut them off


def without_late_starts(
    log: Transactions, rows: Rows, target: str, provenance: Provenance
) -> tuple[Transactions, Rows]:
    """The log and its rows, less the sequences that began too late for their duration or event to be known."""
    if log.times is None or log.events is None or rows.having(Role.TIME) in rows.reading.given_roles:
        return log, rows
    starts = log.times[log.events[:-1]]
    if is_duration(target):
        seen = waits = durations(log)
    else:
        event = Condition.parse(target, is_column=lambda name: True)
        _, owners, before = occurrences(log, log.vocabulary.find(event.text if event else ""))
        seen = np.bincount(owners, minlength=len(log)) > 0
        waits = log.times[(log.events[:-1] + before)[seen]] - starts[seen]
    if not len(waits):
        return log, rows
    limit = max(log.times.max() - np.quantile(waits, _ENOUGH_TIME), np.quantile(starts, 1 - _MOST_LATE))
    is_late = starts > limit
    cut_off = len(waits) - np.sort(waits).searchsorted(log.times.max() - starts[is_late], "right")
    if not _fall_short(seen, is_late, cut_off.sum() / len(log)):
        return log, rows
    late = plural(int(is_late.sum()), "sequence")
    day = np.datetime64(int(log.start + limit), "s").astype("M8[D]")
    provenance.notes.append(f"left out the last {late}, from {day} on: the log ends too soon to show their outcome")
    return _only(log, rows, ~is_late)


def _fall_short(values: np.ndarray, is_late: np.ndarray, cut_off: float) -> bool:
    """Whether the late values rank lower than the others, beyond chance (Mann and Whitney's test).

    The log's end should have cut off that many of them. Any greater shortfall is a finding, and does not count.
    """
    _, value_of, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[value_of]
    error = ranks.std() * np.sqrt(is_late.sum() * (1 - is_late.mean()))
    shortfall = min((ranks.mean() - ranks[is_late]).sum(), cut_off * np.ptp(ranks))
    return bool(shortfall > _SHORTFALL * error)


def _only(log: Transactions, rows: Rows, is_kept: np.ndarray) -> tuple[Transactions, Rows]:
    assert log.events is not None and log.times is not None and isinstance(log.labels, Labels)
    assert rows.owners is not None and rows.starts is not None
    lengths = np.diff(log.events)[is_kept]
    events = ranges(log.events[:-1][is_kept], lengths)
    log = replace(
        log,
        baskets=log.baskets.take(events),
        events=np.append(0, np.cumsum(lengths)),
        times=log.times[events],
        durations=None if log.durations is None else log.durations[is_kept],
        labels=log.labels.keep(is_kept),
    )
    is_row_kept = is_kept[rows.owners]
    owners = (np.cumsum(is_kept, dtype=np.int32) - 1)[rows.owners[is_row_kept]]
    starts = (np.cumsum(is_row_kept) - 1)[rows.starts[is_kept]]
    return log, replace(rows.keep(is_row_kept), owners=owners, starts=starts)
