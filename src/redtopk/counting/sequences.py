"""The tidsets of sequential patterns: the one thing in which they differ from itemsets."""

from collections.abc import Callable
from functools import lru_cache, reduce

import numpy as np

from ..data.csr import CSR, run_starts
from ..data.patterns import Patterns
from .bitsets import WORD, BitsetCache, Intersections, Universe

Event = tuple[int, ...]


def sequence_tidsets(universe: Universe, matcher: "Matcher", patterns: Patterns) -> Intersections:
    """Each pattern is its own single term, so that it is matched once and then cached."""

    def build(these: np.ndarray) -> np.ndarray:
        bitsets = np.empty((len(these), universe.words), WORD)
        # In sorted order, a pattern shares its first events with the one before.
        for parts, row in sorted((patterns.parts(pattern), row) for row, pattern in enumerate(these.tolist())):
            bitsets[row] = universe.bitset(matcher.match(parts))
        return bitsets

    terms = CSR.from_matrix(np.arange(len(patterns))[:, None])
    return Intersections(universe, terms, BitsetCache(universe, len(patterns), build))


class Matcher:
    """Matches one pattern against all sequences at once. Events are numbered through all the sequences.

    `postings` gives the events that have an item, and `owners` names the sequence of each event.
    """

    def __init__(self, postings: Callable[[int], np.ndarray], owners: np.ndarray, max_gap: int | None) -> None:
        self._postings = postings
        self._owners = owners
        self._max_gap = max_gap
        self._events_with = lru_cache(maxsize=256)(self._intersect)
        self._trail: list[tuple[Event, np.ndarray]] = []  # the last pattern, with where each of its prefixes ends

    def match(self, pattern: list[Event]) -> np.ndarray:
        """The owners that contain `pattern`, perhaps repeated."""
        trail = self._trail
        for depth, event in enumerate(pattern):
            if depth >= len(trail) or trail[depth][0] != event:
                del trail[depth:]
                ends = self._events_with(event)
                trail.append((event, self._following(trail[-1][1], ends) if trail else ends))
        return self._owners.take(trail[len(pattern) - 1][1])

    def _following(self, ends: np.ndarray, events: np.ndarray) -> np.ndarray:
        """Where a prefix that ends at `ends` can go on to one of `events`."""
        owners = self._owners
        if not len(ends) or not len(events):
            return events[:0]
        if self._max_gap is None and len(ends) < len(events):
            # The earliest event that fits never loses a match, so one per sequence is enough.
            ends = ends[run_starts(owners.take(ends))]
            events = events.take(events.searchsorted(ends, "right"), mode="clip")
        else:
            ends = ends.take(ends.searchsorted(events) - 1, mode="clip")
        fits = (ends < events) & (owners.take(ends) == owners.take(events))
        return events[fits if self._max_gap is None else fits & (events - ends <= self._max_gap + 1)]

    def _intersect(self, event: Event) -> np.ndarray:
        lists = (self._postings(item) for item in event)
        return reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), lists).astype(np.int64)
