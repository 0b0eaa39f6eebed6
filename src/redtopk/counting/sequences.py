"""The tidsets of sequential patterns: the one thing in which they differ from itemsets."""

from functools import lru_cache, reduce

import numpy as np

from ..patterns import Patterns
from ..ragged import Ragged, run_starts
from .bitsets import WORD, BitsetCache, Intersections, Universe
from .index import Postings

Event = tuple[int, ...]


def sequence_tidsets(universe: Universe, postings: Postings, events: np.ndarray, patterns: Patterns) -> Intersections:
    """Each pattern is its own single term, so that it is matched once and then cached."""
    matcher = Matcher(postings, events)

    def build(these: np.ndarray) -> np.ndarray:
        bitsets = np.empty((len(these), universe.words), WORD)
        # In sorted order, a pattern shares its first events with the one before.
        for parts, row in sorted((patterns.parts(pattern), row) for row, pattern in enumerate(these.tolist())):
            bitsets[row] = universe.bitset(matcher.match(parts))
        return bitsets

    terms = Ragged.from_matrix(np.arange(len(patterns))[:, None])
    return Intersections(universe, terms, BitsetCache(universe, len(patterns), build))


class Matcher:
    """Matches one pattern against all sequences at once. Events are numbered through all the sequences.

    Taking the earliest event that fits never loses a match, so the state is one position per sequence.
    """

    def __init__(self, postings: Postings, events: np.ndarray) -> None:
        self._postings = postings
        self._end = int(events[-1])
        # One more position, in no sequence, ends every list of holders.
        self._owner = np.append(np.repeat(np.arange(len(events) - 1), np.diff(events)), -1)
        self._holders = lru_cache(maxsize=256)(self._find_holders)
        self._trail: list[tuple[Event, np.ndarray]] = []  # the last pattern, with the positions after each event

    def match(self, pattern: list[Event]) -> np.ndarray:
        """The sequences that contain `pattern`."""
        trail = self._trail
        for depth, event in enumerate(pattern):
            if depth < len(trail) and trail[depth][0] == event:
                continue
            del trail[depth:]
            holders = self._holders(event)
            if trail:
                positions = trail[-1][1]
                following = holders.take(holders.searchsorted(positions, side="right"))
                trail.append((event, following[self._owner.take(following) == self._owner.take(positions)]))
            else:
                trail.append((event, holders[run_starts(self._owner[holders])][:-1]))
        return self._owner.take(trail[len(pattern) - 1][1])

    def _find_holders(self, event: Event) -> np.ndarray:
        """The positions of the events that have all these items."""
        lists = (self._postings[item] for item in event)
        return np.append(reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), lists), self._end)
