"""Candidate generation for sequential patterns of single items, with no item twice.

As in PrefixSpan, a pattern keeps the events at which its occurrences end, and grows by the items that follow them.
With no limit on gaps, the earliest end in each sequence is enough.
"""

from collections.abc import Iterator

import numpy as np

from ...candidates.filters import Filters
from ...chance.bounds import CountBound
from ...counting.index import Index
from ...data.csr import CSR, ranges, run_starts, stable_order
from ...data.patterns import Kind
from .projection import count_extensions, spans_to_read
from .search import Level, Wanted


class SequenceSpace:
    """Patterns that must end in given items grow backwards from them, through the sequences in reverse."""

    kind = Kind.SEQUENCE

    def __init__(self, index: Index, filters: Filters) -> None:
        self.index, self._max_gap = index, index.matching.max_gap
        ends, events = filters.marks("rhs", index.vocabulary), index.transactions.events
        assert events is not None
        self._backwards = bool(ends.any())
        self._allowed = ~filters.marks("exclude", index.vocabulary)
        self._starts = self._allowed & ends if self._backwards else self._allowed
        self._owners = index.owners
        self._events, self._postings = index.baskets, index.postings
        if self._backwards:
            self._events = index.baskets.take(ranges(-events[1:] + 1, np.diff(events)) * -1)
            self._postings = self._events.transposed(len(ends))
        self._stops = events[1:]

        # The first and the last event of each item in each sequence.
        postings, items = self._postings, self._postings.owners().astype(np.int32)
        is_first = run_starts(items) | run_starts(self._owners.take(postings.values))
        self._firsts = postings.keep(is_first)
        is_last = np.append(is_first[1:], True)[: len(is_first)]
        self._lasts = CSR.from_pairs(postings.values[is_last], items[is_last], len(self._events))  # by event
        self._keys = items * np.int64(len(self._events)) + postings.values  # ascending, for searching

    def roots(self) -> Level:
        items = np.flatnonzero(self._starts & (self._postings.sizes > 0))
        ends = (self._firsts if self._max_gap is None else self._postings).take(items)
        totals = self.index.item_counts.totals[items, None]
        return Level(items[:, None].astype(np.int32), totals, np.zeros(len(items), int), ends)

    def codes(self, patterns: np.ndarray) -> np.ndarray:
        in_order = patterns[:, ::-1] if self._backwards else patterns
        return in_order + np.arange(patterns.shape[1]) * len(self._allowed)

    def scores(self, children: Level, level: Level, bound: CountBound) -> np.ndarray:
        return bound.of_growth(children.patterns, children.counts)

    def children(self, level: Level, least_counts: np.ndarray, wanted: Wanted, is_last: bool) -> Iterator[Level]:
        assert level.ends is not None
        per_end = 1 + len(self._lasts.values) / len(self._stops) if self._max_gap is None else self._max_gap + 1
        for span in spans_to_read(self.index, level.ends.sizes * per_end, least_counts):
            ends = level.ends.take(np.arange(span.start, span.stop))
            ends = ends.with_values(ends.values.astype(np.int64))
            tids = ends.with_values(self._owners.take(ends.values))
            entries, events, is_new = self._following(ends, tids)
            counted = entries if is_new is None else entries.keep(is_new)
            found = count_extensions(self.index, tids, counted, least_counts[span], np.zeros(len(self._allowed), int))
            parents, last, counts = found[:3]
            patterns = np.column_stack([level.patterns[span][parents], last.astype(np.int32)])
            kept = self._allowed[last] & (patterns[:, :-1] != last[:, None]).all(axis=1) & wanted(patterns, counts)
            for place in range(patterns.shape[1] - 1) if self.index.vocabulary.groups else ():
                kept &= self.index.vocabulary.may_meet(patterns[:, place], last, False)
            children = Level(patterns[kept], counts[kept], span.start + parents[kept])
            if not is_last:
                alive = found.occurrences(kept)
                if events is None or is_new is None:
                    alive = alive.with_values(self._next_events(ends, entries, alive.values))
                else:  # the repeats in one sequence follow the entry that was counted
                    repeats = CSR(events, np.append(np.flatnonzero(is_new), len(events))).take(alive.values)
                    alive = CSR(repeats.values, repeats.offsets.take(alive.offsets))
                children = children._replace(ends=alive.with_values(alive.values.astype(np.uint32)))
            yield children

    def _following(self, ends: CSR, tids: CSR) -> tuple[CSR, np.ndarray | None, np.ndarray | None]:
        """For each end, the items that may come next. With a gap, also their events, and which count."""
        starts, stops = ends.values + 1, self._stops.take(tids.values)
        if self._max_gap is None:  # an item follows if its last event does, so each is there once
            first, sizes = self._lasts.offsets.take(starts), self._lasts.offsets.take(stops)
            return CSR.from_sizes(self._lasts.values.take(ranges(first, sizes - first)), sizes - first), None, None

        # A window stops where the next end's begins, so that no event is read twice.
        is_last = np.append((run_starts(ends.owners()) | run_starts(tids.values))[1:], True)
        stops = np.minimum(np.where(is_last, stops, np.roll(starts, -1)), starts + self._max_gap + 1)
        events = ranges(starts, stops - starts)
        contents = self._events.take(events)
        entries = CSR(contents.values, contents.offsets.take(np.append(0, np.cumsum(stops - starts))))
        sequence = np.repeat(np.cumsum(is_last) - is_last, entries.sizes)
        order = stable_order(entries.values, sequence)
        items = entries.values[order]
        return (
            entries.with_values(items),
            events.repeat(contents.sizes)[order],
            run_starts(items) | run_starts(sequence),
        )

    def _next_events(self, ends: CSR, entries: CSR, alive: np.ndarray) -> np.ndarray:
        """The first event after its end that has each of these entries' items."""
        after = entries.values.take(alive) * np.int64(len(self._events)) + ends.values.repeat(entries.sizes).take(alive)
        return self._postings.values.take(self._keys.searchsorted(after, "right"))
