"""Frequent itemsets, level by level, on the index's bitsets."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..counting import count
from ..counting.index import Index
from ..monitor import Monitor
from ..patterns import Kind, Patterns
from ..ragged import Ragged, ranges, stable_order

_CHUNK = 1 << 18  # itemsets counted at once
_WORDS_PER_ITEM = 10  # reading one item of a basket takes about as long as counting this many words of bits


class Level(NamedTuple):
    itemsets: np.ndarray  # a row each, in lexicographic order
    counts: np.ndarray

    def at_least(self, min_count: int) -> "Level":
        kept = self.counts >= min_count
        return self if kept.all() else Level(self.itemsets[kept], self.counts[kept])


class Frequent(NamedTuple):
    """All the itemsets of two or more items in `min_count` transactions or more, by size and then by name."""

    itemsets: Patterns
    counts: np.ndarray
    min_count: int


class Miner:
    """Only itemsets with none of `excluded`, with one of `required` if there are any, and up to `max_size` items.

    An itemset of a given size uses up `cost(size)` of the `limit` that `mine` gets.
    """

    def __init__(
        self,
        index: Index,
        monitor: Monitor,
        excluded: Sequence[int] = (),
        required: Sequence[int] = (),
        max_size: int | None = None,
        cost: Callable[[int], int] = lambda size: 1,
    ) -> None:
        self._index = index
        self._monitor = monitor
        self._max_size = max_size or len(index.vocabulary)
        self._cost = cost
        self.item_counts = index.item_counts()
        self.item_counts[list(excluded)] = 0
        self._is_required = np.full(len(self.item_counts), not required)
        self._is_required[list(required)] = True

    def mine(self, min_count: int, limit: int) -> Frequent:
        """Whenever the itemsets pass the limit, the count goes up to the lowest that fits."""
        items = np.flatnonzero(self.item_counts >= min_count)
        # Itemsets grow to the right. Required items go first, so that each is a prefix; then rare ones, whose
        # few extensions keep the joins small.
        items = items[np.lexsort((self.item_counts[items], ~self._is_required[items]))]
        tally = _Tally(min_count, limit, self._cost)
        levels: list[Level] = []
        while len(levels) + 2 <= self._max_size and (not levels or len(levels[-1].counts) > 1):
            chunks = self._joins(levels, items, tally) if levels else self._pairs(items, tally)
            if not (found := [tally.add(chunk) for chunk in chunks]):
                break
            level = Level(*map(np.concatenate, zip(*found, strict=True)))
            levels.append(level.at_least(tally.min_count))
            self._monitor.progress("Mining", tally.spent)
        return self._by_name([level.at_least(tally.min_count) for level in levels], items, tally.min_count)

    def highest_pair_count(self) -> int:
        # With room for no itemset at all, the count ends up just above the highest.
        asked = int(self.item_counts.max())
        while (reached := self.mine(asked := max(asked // 2, 1), 0).min_count) == asked > 1:
            pass
        return reached - 1

    def _count(self, itemsets: np.ndarray, items: np.ndarray) -> Level:
        rows = Ragged.from_matrix(items.astype(np.min_scalar_type(len(self.item_counts))).take(itemsets))
        return Level(itemsets, count(self._index, Patterns(Kind.ITEMSET, self._index.vocabulary, rows)))

    def _pairs(self, items: np.ndarray, tally: "_Tally") -> Iterator[Level]:
        """Itemsets hold positions in `items`."""
        dtype = np.min_scalar_type(len(items))
        firsts = np.flatnonzero(self._is_required[items])
        partners = len(items) - 1 - firsts
        lengths = self._index.postings.lengths[items]
        per_basket = 1 + lengths.sum() / self._index.universe.size
        by_baskets = lengths[firsts].sum() * per_basket * _WORDS_PER_ITEM + len(self._index.transactions.baskets.values)
        if partners.sum() * self._index.universe.words <= by_baskets:
            for left, right in _pairs_within(firsts, partners, self.item_counts[items], tally):
                yield self._count(np.stack([left, right], axis=1).astype(dtype), items)
            return

        # Most pairs of many rare items never meet, so read the baskets that each item is in.
        transactions = self._index.transactions
        position = np.full(len(self.item_counts), -1, np.int32)
        position[items] = np.arange(len(items))
        placed = (block.with_values(position.take(block.values)) for _, block in transactions.baskets.blocks())
        baskets = Ragged.concatenate([block.keep(block.values >= 0).compact().as_sets() for block in placed])
        pending: list[Level] = []
        waiting = 0
        for first in firsts.tolist():
            if self.item_counts[items[first]] >= tally.min_count:
                tids = self._index.postings[items[first]]
                sizes = baskets.sizes[tids]
                weights = None if transactions.weights is None else np.repeat(transactions.weights[tids], sizes)
                counts = np.bincount(baskets.values.take(ranges(baskets.offsets[tids], sizes)), weights)
                others = first + 1 + np.flatnonzero(counts[first + 1 :] >= tally.min_count)
                pairs = np.full((len(others), 2), first, dtype)
                pairs[:, 1] = others
                pending.append(Level(pairs, counts[others].astype(np.int64)))
                waiting += len(others)
            if pending and (waiting > _CHUNK or first == firsts[-1]):
                yield Level(*map(np.concatenate, zip(*pending, strict=True)))
                pending, waiting = [], 0

    def _joins(self, levels: list[Level], items: np.ndarray, tally: "_Tally") -> Iterator[Level]:
        """Join each two itemsets of the last level that differ only in their last item."""
        itemsets, counts = levels[-1]
        starts = np.flatnonzero(np.append(True, (itemsets[1:, :-1] != itemsets[:-1, :-1]).any(axis=1)))
        ends = np.append(starts[1:], len(itemsets))
        rows = np.arange(len(itemsets))
        last = itemsets[:, -1].astype(np.int64)
        pairs = levels[0].itemsets.astype(np.int64) @ [len(items), 1]
        for left, right in _pairs_within(rows, np.repeat(ends, ends - starts) - rows - 1, counts, tally):
            viable = counts[right] >= tally.min_count
            if self._is_required.all():  # then every frequent pair is known, and the two last items must be one
                wanted = last[left] * len(items) + last[right]
                viable &= pairs.take(pairs.searchsorted(wanted), mode="clip") == wanted
            if viable.any():
                yield self._count(np.hstack([itemsets[left[viable]], itemsets[right[viable], -1:]]), items)

    def _by_name(self, levels: list[Level], items: np.ndarray, min_count: int) -> Frequent:
        vocabulary = self._index.vocabulary
        by_name = np.array(
            sorted(items.tolist(), key=vocabulary.names.__getitem__), np.min_scalar_type(len(vocabulary))
        )
        rank = np.empty(len(vocabulary), np.min_scalar_type(len(items)))
        rank[by_name] = np.arange(len(items))
        rows, counts = [], [np.zeros(0, np.int64)]
        for level in levels:
            ranked = np.sort(rank[items].take(level.itemsets), axis=1)
            order = stable_order(*ranked.T[::-1])
            rows.append(Ragged.from_matrix(by_name.take(ranked[order])))
            counts.append(level.counts[order])
        return Frequent(Patterns(Kind.ITEMSET, vocabulary, Ragged.concatenate(rows)), np.concatenate(counts), min_count)


def _pairs_within(
    rows: np.ndarray, partners: np.ndarray, counts: np.ndarray, tally: "_Tally"
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each row with each of the `partners` rows that follow it, in chunks, for as long as the row is frequent."""
    rows, partners, min_count = rows[partners > 0], partners[partners > 0], 0
    while True:
        if min_count < tally.min_count:
            min_count = tally.min_count
            rows, partners = rows[counts[rows] >= min_count], partners[counts[rows] >= min_count]
        if not len(rows):
            return
        size = int(np.searchsorted(np.cumsum(partners[:_CHUNK]), _CHUNK)) + 1
        yield np.repeat(rows[:size], partners[:size]), ranges(rows[:size] + 1, partners[:size])
        rows, partners = rows[size:], partners[size:]


class _Tally:
    """What the itemsets found so far cost, by count."""

    def __init__(self, min_count: int, limit: int, cost: Callable[[int], int]) -> None:
        self.min_count = min_count
        self.spent = 0
        self._limit = limit
        self._cost = cost
        self._counts = self._costs = np.zeros(0, np.int64)

    def add(self, found: Level) -> Level:
        """Those of `found` that are frequent, once the count has gone up if it must."""
        found = found.at_least(self.min_count)
        counts, numbers = np.unique(found.counts, return_counts=True)
        counts = np.append(self._counts, counts)
        costs = np.append(self._costs, numbers * self._cost(found.itemsets.shape[1]))
        order = np.argsort(-counts)
        if len(over := order[np.cumsum(costs[order]) > self._limit]):
            self.min_count = int(counts[over[0]]) + 1
        self._counts, self._costs = counts[counts >= self.min_count], costs[counts >= self.min_count]
        self.spent = int(self._costs.sum())
        return found.at_least(self.min_count)
