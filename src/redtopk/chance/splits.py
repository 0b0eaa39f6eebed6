"""The splits of a pattern into two sides: a rule has one, and an itemset one per subset."""

from typing import NamedTuple

import numpy as np

from ..counting import Database, count_sides
from ..data.csr import CSR, places_within, ranges
from ..data.patterns import Kind, Patterns
from .factors import factors_of_splits
from .surprise import expected_count, log_tail

MAX_SPLITS = 1 << 16  # of one itemset that may be open at once; an itemset of up to 17 items has no more in all
_AT_ONCE = 5  # items whose splits are all tried before any is pruned


class Splits(NamedTuple):
    """For each pattern. The numbers are NaN where it has no split, or more than the limit."""

    expected: np.ndarray  # the highest
    log_tail: np.ndarray  # the highest, which may be another split's
    is_left: np.ndarray  # in line with the codes: the side that each is on, in the split of the highest expected


def worst_splits(database: Database, patterns: Patterns, counts: np.ndarray, singles_only: bool = False) -> Splits:
    """`singles_only` bounds the surprise: an itemset is split into one item and the rest, and there are no factors."""
    search = _WorstSplits(database, patterns, counts)
    if patterns.kind is Kind.RULE:
        search.try_sides()
    else:
        search.try_single_items()
        if not singles_only:
            search.branch_and_bound()
    if database.contexts and not singles_only:
        search.try_with_factors()
    expected, tail = np.where(search.worst > -np.inf, search.worst, np.nan).T
    return Splits(expected, tail, search.is_left)


class _WorstSplits:
    def __init__(self, database: Database, patterns: Patterns, counts: np.ndarray) -> None:
        self._database = database
        self._patterns = patterns
        self._counts = counts
        self.worst = np.full((len(patterns), 2), -np.inf)  # expected count and tail
        self.is_left = np.zeros(len(patterns.codes.values), bool)
        self._has_factors = False

    def try_sides(self) -> None:
        rules, owners = self._patterns, np.arange(len(self._patterns))
        is_left = rules.places == 0
        self._record(owners, rules.items.with_values(is_left), self._evaluate(owners, rules.items, is_left))

    def try_single_items(self) -> None:
        sizes = self._patterns.codes.sizes
        splits = np.where(sizes > 2, sizes, sizes - 1)
        owners = np.repeat(np.arange(len(sizes)), splits)
        codes = self._patterns.codes.take(owners)
        is_left = np.zeros(len(codes.values), bool)
        is_left[codes.offsets[:-1] + places_within(splits)] = True
        self._record(owners, codes.with_values(is_left), self._evaluate(owners, codes, is_left))

    def try_with_factors(self) -> None:
        """Try the worst split again, and each item against the rest: it may ride along only by its season."""
        self._has_factors = True
        items, owners = self._patterns.items, np.flatnonzero(self.worst[:, 0] > -np.inf)
        sides = items.with_values(self.is_left).take(owners)
        self._record(owners, sides, self._evaluate(owners, items.take(owners), sides.values))
        if self._patterns.kind is Kind.ITEMSET and (items.sizes > 2).any():
            self.try_single_items()

    def branch_and_bound(self) -> None:
        """Deal the items to the sides one by one. A further item lowers the expected count and the tail.

        Not so with empty cells, since its column also changes the rows that are compared.
        """
        codes = self._patterns.codes
        long = np.flatnonzero(codes.sizes > 3)
        for places, items in codes.by_size(long):
            pending = [(np.arange(len(places)), np.ones((len(places), 1), bool))]
            while pending:
                rows, sides = pending.pop()
                if len(rows) > MAX_SPLITS // 2 and rows[0] != rows[-1]:
                    is_first = rows <= (rows[0] + rows[-1]) // 2
                    pending += [(rows[is_first], sides[is_first]), (rows[~is_first], sides[~is_first])]
                elif len(rows) > MAX_SPLITS // 2:
                    self.worst[long[places[rows[0]]]] = np.nan
                elif len(rows):
                    pending.append(self._deal(long[places], items, rows, sides))

    def _deal(
        self, patterns: np.ndarray, items: np.ndarray, rows: np.ndarray, sides: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Put the next item on each side in turn, and return the partial splits that could still be the worst."""
        rows, sides = rows.repeat(2), np.column_stack([sides.repeat(2, axis=0), np.tile([True, False], len(rows))])
        owners, dealt = patterns[rows], sides.shape[1]
        if dealt < (items.shape[1] if self._database.blanks else min(items.shape[1], _AT_ONCE)):
            return rows, sides
        found = self._evaluate(owners, CSR.from_matrix(items[rows, :dealt]), sides.ravel())
        if dealt < items.shape[1]:
            is_open = (found > self.worst[owners]).any(axis=1)
            return rows[is_open], sides[is_open]
        found[sides.all(axis=1)] = -np.inf
        self._record(owners, CSR.from_matrix(sides), found)
        return rows[:0], sides[:0]

    def _evaluate(self, owners: np.ndarray, codes: CSR, is_left: np.ndarray) -> np.ndarray:
        expected, rarer = np.empty((2, len(codes)))
        for span, left, right, totals in count_sides(self._database, codes, is_left):
            expected[span] = expected_count(left, right, totals)
            rarer[span] = np.minimum(left.sum(axis=1), right.sum(axis=1))
        if self._has_factors:
            expected = np.minimum(expected * factors_of_splits(self._database, codes, is_left), rarer)
        return np.column_stack([expected, log_tail(self._counts[owners], expected, rarer)])

    def _record(self, owners: np.ndarray, sides: CSR, found: np.ndarray) -> None:
        np.maximum.at(self.worst, owners, found)
        leading = np.flatnonzero(found[:, 0] == self.worst[owners, 0])
        codes = self._patterns.codes
        self.is_left[ranges(codes.offsets[owners[leading]], codes.sizes[owners[leading]])] = sides.take(leading).values
