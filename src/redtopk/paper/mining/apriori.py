"""Candidate generation for itemsets, and for rules with one item on the right.

A pattern's items stand in one fixed order, after the right side if it is a rule. It grows at the end: by Apriori's
join with its later siblings, or, where most of those never meet it, by reading the baskets that contain it.
"""

from collections.abc import Iterator

import numpy as np

from ...candidates.filters import Filters, are_confident
from ...chance.bounds import CountBound
from ...chance.surprise import expected_count
from ...counting import count_parts
from ...counting.index import Index
from ...counting.pairs import OrderedBaskets
from ...data.csr import CSR, ranges, run_starts, scramble, spans
from ...data.patterns import Kind, Patterns
from .projection import FEW_STRATA, count_extensions, count_type, spans_to_read
from .search import Level, Wanted

_JOINS = 1 << 17  # counted at once
_ENDS = 1 << 24  # of occurrences that one level remembers


class ItemsetSpace:
    kind = Kind.ITEMSET

    def __init__(self, index: Index, filters: Filters) -> None:
        self.index = index
        self.item_counts = index.item_counts
        self._totals = self.item_counts.totals
        self._required = self._required_items(filters)
        # Required items go first, so that each is a prefix; then rare ones, whose few extensions keep the joins small.
        order = np.lexsort((self._totals, ~self._required)).astype(np.min_scalar_type(2 * len(self._totals)))
        self._order = order[(self._totals[order] > 0) & ~filters.marks("exclude", index.vocabulary)[order]]
        self._hashes = scramble(np.arange(2 * len(self._totals)), 0).reshape(2, -1)  # for the first place, and the rest
        self._fixed = int(not self._required.all())  # leading items without which a pattern is not in the search
        # Of one run: the items that may follow another, the count that each needs, and the baskets with only those.
        self._items = self._least_counts = self._order
        self._baskets: OrderedBaskets | None = None

    def _required_items(self, filters: Filters) -> np.ndarray:
        """A pattern needs one of these."""
        marks = (filters.marks(name, self.index.vocabulary) for name in ("rhs", "lhs", "include"))
        return next((mark for mark in marks if mark.any()), np.ones(len(self._totals), bool))

    def roots(self) -> Level:
        return Level(self._order[:, None], self._totals[self._order, None], np.zeros(len(self._order), int))

    def codes(self, patterns: np.ndarray) -> np.ndarray:
        return patterns

    def scores(self, children: Level, level: Level, bound: CountBound) -> np.ndarray:
        """Bounds from the one split whose sides are already counted: a child's parent and its last item."""
        expected, patterns, blanks = np.zeros(0), children.patterns, self.index.blanks
        if bound.needs_expected and blanks:
            is_left = np.arange(patterns.size) % patterns.shape[1] < patterns.shape[1] - 1
            expected = expected_count(*blanks.count_sides(CSR.from_matrix(patterns), is_left))
        elif bound.needs_expected:
            is_pair = patterns.shape[1] == 2
            parent = self.item_counts.rows(patterns[:, 0]) if is_pair else level.counts.take(children.parents, axis=0)
            expected = expected_count(parent, self.item_counts.rows(patterns[:, -1]), self.index.strata)
        return bound.of_itself(patterns, children.counts, expected)

    def children(self, level: Level, least_counts: np.ndarray, wanted: Wanted, is_last: bool) -> Iterator[Level]:
        size, words = level.patterns.shape[1], self.index.universe.words
        if size == 1:
            (self._items, self._least_counts), self._baskets = self._viable_items(level, least_counts), None
        partners, starts, numbers = self._partners(level)
        has_ends = level.ends.sizes > 0 if level.ends else np.full(len(numbers), self.kind is Kind.ITEMSET)

        # The cost of each way, in words of bits.
        baskets = np.minimum(level.counts.sum(axis=1), self.index.postings.sizes.take(level.patterns).min(axis=1))
        kept_share = self.index.postings.sizes[self._items].sum() / len(self.index.baskets.values)
        reading = baskets * (1 + kept_share) / 2 * self.index.words_per_basket
        is_sparse = np.where(has_ends, reading / 2, reading + words) < numbers * words * (1 + size) / 2

        for batch in self._join(level, np.flatnonzero(~is_sparse & (numbers > 0)), partners, starts, numbers):
            frequent = batch.counts.sum(axis=1) >= least_counts.take(batch.parents)
            yield _without_ends(batch.take(np.flatnonzero(frequent & wanted(batch.patterns, batch.counts))))
        if not is_sparse.any():
            return
        ordered = self._baskets = self._baskets or OrderedBaskets(self.index, self._items)
        room = 0 if is_last else _ENDS
        for rows in np.flatnonzero(is_sparse & has_ends), np.flatnonzero(is_sparse & ~has_ends):
            for span in spans_to_read(self.index, baskets[rows] * (1 + ordered.mean_size) / 2, least_counts[rows]):
                some = rows[span]
                ends = (level.ends or ordered.ends).take(some) if has_ends[some[0]] else None
                tids, following = self._following(ordered, level.patterns[some], ends, partners.take(starts[some]))
                entries = following.with_values(ordered.rows.values.take(following.values))
                found = count_extensions(self.index, tids, entries, least_counts[some], self._least_counts)
                patterns, kept = self._extend(level, some[found.parents], self._items[found.items])
                kept &= wanted(patterns, found.counts)
                batch = _without_ends(Level(patterns[kept], found.counts[kept], some[found.parents[kept]]))
                if room > 0:
                    alive = found.occurrences(kept)
                    batch = batch._replace(ends=alive.with_values(following.values[alive.values].astype(np.uint32)))
                    room -= len(alive.values)
                yield batch

    def _viable_items(self, roots: Level, least_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return roots.patterns[:, 0], least_counts

    def _partners(self, level: Level) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A list of items, and for each pattern the start and the number of those that may follow it."""
        rows = np.arange(len(level.patterns))
        firsts = np.flatnonzero(run_starts(level.parents))
        later = np.repeat(np.append(firsts[1:], len(rows)), np.diff(firsts, append=len(rows))) - rows - 1
        return level.patterns[:, -1], rows + 1, later * self._may_grow(level.patterns)

    def _may_grow(self, patterns: np.ndarray) -> np.ndarray:
        return self._required.take(patterns[:, 0])

    def _extend(self, level: Level, parents: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The larger patterns, and whether each is allowed."""
        patterns = np.column_stack([level.patterns.take(parents, axis=0), items.astype(level.patterns.dtype)])
        allowed = patterns[:, 0] != items
        for place in range(level.patterns.shape[1]) if self.index.vocabulary.groups else ():
            allowed &= self.index.vocabulary.may_meet(patterns[:, place], items, place > 0 or self.kind is Kind.ITEMSET)
        return patterns, allowed

    def _join(
        self, level: Level, rows: np.ndarray, partners: np.ndarray, starts: np.ndarray, numbers: np.ndarray
    ) -> Iterator[Level]:
        # Apriori's pruning: all of a candidate's subsets must be in the level. A false match only costs a count.
        shift = np.uint64(60 - len(level.patterns).bit_length())
        hashes, in_level = self._hash(level.patterns), np.zeros(2 ** (64 - int(shift)), bool)
        in_level[hashes >> shift] = True
        for span in spans(numbers[rows], _JOINS * min(FEW_STRATA / len(self.index.strata), 1)):
            some = rows[span]
            parents, items = some.repeat(numbers[some]), partners.take(ranges(starts[some], numbers[some]))
            patterns, allowed = self._extend(level, parents, items)
            whole = hashes.take(parents) + self._hashes[1].take(items)
            for place in range(self._fixed, level.patterns.shape[1] - 1):
                allowed &= in_level.take((whole - self._hashes[1].take(patterns[:, place]) >> shift).view(np.int64))
            if allowed.any():
                itemsets = Patterns(Kind.ITEMSET, self.index.vocabulary, CSR.from_matrix(patterns[allowed]))
                counts = self.index.tidsets(itemsets).by_stratum(np.arange(len(itemsets)))
                yield Level(patterns[allowed], counts.astype(count_type(self.index)), parents[allowed])

    def _hash(self, patterns: np.ndarray) -> np.ndarray:
        first = self._hashes[int(self.kind is Kind.ITEMSET)].take(patterns[:, 0])
        return first + self._hashes[1].take(patterns[:, 1:]).sum(axis=1)

    def _following(
        self, ordered: OrderedBaskets, patterns: np.ndarray, ends: CSR | None, first_partners: np.ndarray
    ) -> tuple[CSR, CSR]:
        """The tid-list of each pattern, and for each tid the positions of the items that may follow."""
        tids = ends.with_values(ordered.owners[ends.values]) if ends else self.index.tid_lists(patterns)
        starts = ends.values + np.int64(1) if ends else ordered.rows.offsets[tids.values]
        sizes = ordered.rows.offsets[1:][tids.values] - starts
        following = CSR.from_sizes(ranges(starts, sizes), sizes)
        if ends or patterns.shape[1] == 1:
            return tids, following
        places = np.zeros(len(self._totals), ordered.rows.values.dtype)
        places[self._items] = np.arange(len(self._items))
        firsts = places.take(first_partners).repeat(np.diff(following.offsets[tids.offsets]))
        return tids, following.keep(ordered.rows.values.take(following.values) >= firsts)


def _without_ends(level: Level) -> Level:
    return level._replace(ends=CSR(np.zeros(0, np.uint32), np.zeros(len(level.patterns) + 1, np.int64)))


class RuleSpace(ItemsetSpace):
    """The right side comes first, so that its bound holds for all the rules that grow out of it."""

    kind = Kind.RULE

    def __init__(self, index: Index, filters: Filters) -> None:
        heads = filters.marks("rhs", index.vocabulary)
        self._heads = heads if heads.any() else ~heads
        self._min_confidence = filters.share("min_confidence")
        self._by_left_side = bool(filters.lhs)
        super().__init__(index, filters)
        self._fixed += 1

    def _required_items(self, filters: Filters) -> np.ndarray:
        marks = filters.marks("lhs" if filters.lhs else "include", self.index.vocabulary)
        return marks if marks.any() else ~marks

    def _may_grow(self, patterns: np.ndarray) -> np.ndarray:
        return np.logical_or.reduce(self._required.take(patterns[:, int(self._by_left_side) : 2]), axis=1)

    def roots(self) -> Level:
        roots = super().roots()
        return roots.take(np.flatnonzero(self._heads[self._order]))

    def codes(self, patterns: np.ndarray) -> np.ndarray:
        return np.column_stack([patterns[:, 1:], patterns[:, 0] + len(self._totals)])

    def scores(self, children: Level, level: Level, bound: CountBound) -> np.ndarray:
        patterns = children.patterns
        if patterns.shape[1] == 2:
            left = self.item_counts.rows(patterns[:, 1])
        else:
            left = count_parts(self.index, CSR.from_matrix(patterns[:, 1:]))
        expected = expected_count(left, self.item_counts.rows(patterns[:, 0]), self.index.strata)
        if self.index.blanks:
            is_head = np.arange(patterns.size) % patterns.shape[1] == 0
            expected = expected_count(*self.index.blanks.count_sides(CSR.from_matrix(patterns), is_head))
        scores = bound.of_itself(patterns, children.counts, expected)
        if self._min_confidence and len(scores):
            scores[~are_confident(children.counts.sum(axis=1), left.sum(axis=1), self._min_confidence)] = -np.inf
        return scores

    def _viable_items(self, roots: Level, least_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        items = self._order[self._totals[self._order] >= least_counts.min()]
        return items, np.zeros(len(items), int)

    def _partners(self, level: Level) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if level.patterns.shape[1] > 1:
            return super()._partners(level)
        return self._items, np.zeros(len(level.patterns), int), np.full(len(level.patterns), len(self._items))
