"""The tidsets of sequential patterns: the one thing in which they differ from itemsets."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from ..data.csr import CSR, run_starts
from ..data.patterns import Patterns
from .bitsets import WORD, BitsetCache, Intersections, Universe
from .postings import Postings

Event = tuple[int, ...]


class Matching(NamedTuple):
    max_gap: int | None = None  # the most other events between two steps
    allows_reloads: bool = False  # whether a sequence may stay on a step, beyond the gap


def matcher_of(index: Postings, matching: Matching) -> "Matcher":
    return index.remember(_new_matcher, matching)


def _new_matcher(index: Postings, matching: Matching) -> "Matcher":
    return Matcher(index.postings.__getitem__, index.positions.take(index.owners), matching)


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

    def __init__(self, postings: Callable[[int], np.ndarray], owners: np.ndarray, matching: Matching) -> None:
        self._postings = postings
        self._owners = owners
        self._max_gap = matching.max_gap
        self._allows_reloads = matching.allows_reloads
        self.events_with = lru_cache(maxsize=256)(self._intersect)
        self._trail: list[tuple[Event, np.ndarray]] = []  # the last pattern, with where each of its prefixes ends

    def match(self, pattern: list[Event]) -> np.ndarray:
        """The owners that contain `pattern`, perhaps repeated."""
        return self._owners.take(self.ends(pattern))

    def ends(self, pattern: list[Event]) -> np.ndarray:
        """Events at which it ends, in order. The earliest in each sequence is among them."""
        trail = self._trail
        for depth, event in enumerate(pattern):
            if depth >= len(trail) or trail[depth][0] != event:
                del trail[depth:]
                ends = self.events_with(event)
                trail.append((event, self._following(trail[-1][1], ends) if trail else ends))
        return trail[len(pattern) - 1][1]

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
        if self._max_gap is None:
            return events[fits]
        fits &= events - ends <= self._max_gap + 1
        if self._allows_reloads:  # an event also fits if an earlier one of its stay does
            places, is_new = np.arange(len(events)), run_starts(owners.take(events))
            is_new[1:] |= np.diff(events) > self._max_gap + 1
            fits = np.maximum.accumulate(np.where(fits, places, -1)) >= np.maximum.accumulate(places * is_new)
        return events[fits]

    def _intersect(self, event: Event) -> np.ndarray:
        lists = (self._postings(item) for item in event)
        return reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), lists).astype(np.int64)
