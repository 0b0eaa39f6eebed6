"""The rows of a log as sequences of events."""

from dataclasses import replace

import numpy as np

from ...data.csr import CSR
from ...data.notes import RowsLeftOut
from ...data.schema import Layout, Role
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import Vocabulary
from ...data.wording import option, setting
from ..columns.names import TRANSITIONS
from ..columns.rows import Rows
from ..columns.times import duration, moments
from ..parameters import TransactionOptions
from .spmf import as_sequences

_TIED = 0.1  # of the events: so many with a shared time get a note


def from_log(
    rows: Rows,
    vocabulary: Vocabulary,
    items: np.ndarray,
    layout: Layout,
    options: TransactionOptions,
    provenance: Provenance,
) -> tuple[Transactions, Rows]:
    """The sequences, and the rows that are their events, each with its sequence as its owner."""
    assert layout.time is not None and rows.owners is not None
    options.refuse(["value_column"], "does not apply to sequences")
    (times, per_second) = moments(rows, layout.time)
    gap = np.inf
    is_ordered = rows.sample.is_ordered
    if options.session_gap is not None:
        if not (per_second or rows.notation(layout.time).unit):
            doubt = f"{option('session_gap')} needs to know the unit of the times in {rows.title(layout.time)}"
            raise rows.error(times > 0, f"{doubt}. Write ISO dates, or Unix seconds or milliseconds")
        per_second, provenance.session_gap = per_second or 1, str(options.session_gap)
        gap = duration(options.session_gap, "session_gap") * per_second
    log, firsts, owners = as_sequences(vocabulary, items, rows.owners, times, gap, None, per_second, is_ordered)
    if layout.end is not None and per_second:
        log.durations = _durations(rows, layout.end, times / per_second, owners, firsts)
        if layout.end != layout.time:
            provenance.notes.append(f"a sequence lasts until its last {rows.title(layout.end)}")
    if layout.end is not None and layout.end != layout.time:
        rows = _without(rows, layout.end)

    is_event = _completions(rows, layout.lifecycle, provenance)
    if not is_event.any():
        return Transactions(vocabulary, CSR.from_lists([])), rows.keep(is_event)
    if not is_event.all():
        rows = rows.keep(is_event)
        items = items[is_event]
        owners = owners[is_event]
        times = times[is_event]
        durations, earlier = log.durations, owners
        log, firsts, owners = as_sequences(vocabulary, items, owners, times, np.inf, None, per_second, is_ordered)
        log.durations = None if durations is None else durations[earlier[firsts]]
    provenance.notes += _ties(log, len(rows))
    return log, replace(rows, owners=owners, starts=firsts)


def _durations(rows: Rows, end: int, starts: np.ndarray, owners: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The seconds from each sequence's first start to its last end. An activity that is still open has no end."""
    has_end, last = ~rows.columns[end].is_blank(), starts[firsts]
    np.maximum.at(last, owners, starts)
    if has_end.any():
        ends, per_second = moments(rows.keep(has_end), end)
        np.maximum.at(last, owners[has_end], ends / (per_second or 1))
    return (last - starts[firsts]).round(6)


def _without(rows: Rows, col: int) -> Rows:
    """The rows less a column that has served, so that no later stage takes it for the time of the events."""
    columns = {other: column for other, column in rows.columns.items() if other != col}
    return replace(rows, columns=columns, reading=rows.reading.with_role([rows.schema[col].name], Role.LEFT_OUT))


def _completions(rows: Rows, lifecycle: int | None, provenance: Provenance) -> np.ndarray:
    """Which rows are events. With its start as well, each activity would seem to repeat itself."""
    if lifecycle is None:
        return np.ones(len(rows), bool)
    column, others = rows.columns[lifecycle], TRANSITIONS - {"complete"}
    is_event = np.array([str(stage).lower() not in others for stage in column.cells()])[column.codes]
    if not is_event.all():
        why = f"whose {rows.title(lifecycle)} is not 'complete', so that an activity is one event"
        advice = setting(ignore_column=rows.sample.name(lifecycle))
        provenance.notes.append(RowsLeftOut(int((~is_event).sum()), f"{why}; {advice} keeps them"))
    return is_event


def _ties(sequences: Transactions, n_rows: int) -> list[str]:
    """A note, if many events have no known order."""
    if (n_rows - len(sequences.baskets)) / n_rows < _TIED / 2:  # too few rows were merged, so spare the count
        return []
    sizes = sequences.baskets.as_sets().sizes
    tied = int(sizes[sizes > 1].sum()) / n_rows
    if tied < _TIED:
        return []
    return [f"{tied:.0%} of the events share their time with another, so their order is unknown"]
