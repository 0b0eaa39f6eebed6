"""Transactions on this machine, indexed by item."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..data.csr import CSR, batches, spans
from ..data.transactions import Transactions
from .bitsets import BUDGET, WORD, BitsetCache, Intersections, Universe, set_bits
from .by_stratum import ByStratum
from .sums import tally

Made = TypeVar("Made")
_WORDS_PER_ITEM = 12  # reading one item of a basket takes about as long as counting this many words of bits
_SHORT_LIST = 256  # tids, below which one call for each item costs more than setting its bits
_TIDS = 1 << 18  # in the lists that are held together


def size_classes(sizes: np.ndarray) -> np.ndarray:
    """The class of each size, in half octaves: `(size² − 1).bit_length()`."""
    squares = np.arange(sizes.max(initial=0) + 1, dtype=float) ** 2
    return np.frexp(np.maximum(squares - 1, 0))[1].astype(np.uint8)[sizes]


def _both_ways(baskets: CSR, items: int) -> tuple[CSR, CSR]:
    """The baskets as sets, and each item's tid-list. An item twice in a basket shows as a repeat in its list."""
    postings = baskets.transposed(items)
    is_new = postings.run_starts()
    return (baskets, postings) if is_new.all() else (baskets.as_sets(), postings.keep(is_new))


class Postings:
    """Each item's tid-list, and bitsets of them. It may hold all the transactions, or one machine's share."""

    def __init__(self, transactions: Transactions) -> None:
        self.transactions = transactions
        self.vocabulary = transactions.vocabulary
        self.weights = transactions.weights
        # The item one past the last is in no basket.
        self.baskets, self.postings = _both_ways(transactions.baskets, len(self.vocabulary) + 1)
        self._made: dict[object, tuple[Any, ...]] = {}
        self.words_per_basket = _WORDS_PER_ITEM * (1 + self.baskets.size_seen_by_values())

    def remember(self, make: Callable[["Postings", Any], Made], key: Hashable) -> Made:
        """`make(self, key)`, kept for later questions. Only the latest result of each `make` is kept."""
        if self._made.get(make, (None,))[0] != key:
            self._made[make] = key, make(self, key)
        return self._made[make][1]

    def sizes(self) -> np.ndarray:
        """The events of each sequence, or the items of each basket other than a target."""
        if self.transactions.sizes is not None:
            return self.transactions.sizes
        events = self.transactions.events
        sizes = np.diff(self.baskets.offsets if events is None else events)
        for name in self.vocabulary.targets:
            sizes[self.postings[self.vocabulary.find(name)]] -= 1
        return sizes

    def classes(self) -> np.ndarray:
        """Two for each class of size: anonymous baskets are a channel of their own, unless there is a target."""
        found, classes = self.transactions, 2 * size_classes(self.sizes())
        if found.customers is None or found.outcome or found.vocabulary.targets:
            return classes
        return classes + (found.customers < found.known_customers)

    def stratify(self, stratum: np.ndarray, strata: int, budget: int = BUDGET) -> None:
        """Lay the transactions out by the stratum of each. Nothing can be counted before."""
        self.stratum, self._made = stratum, {}
        self.strata = np.bincount(stratum, self.weights, strata).astype(np.int64)
        self.universe = Universe(np.bincount(stratum, minlength=strata), budget)
        customers, known = self.transactions.customers, self.transactions.known_customers
        self.positions = self.universe.place(stratum, self.weights, customers, known)
        self.item_bitsets = BitsetCache(self.universe, len(self.postings), self.build_bitsets)
        filled = (np.delete(self.positions, empty) for empty in self.transactions.blanks.values())
        # For each column that has blanks, the rows in which it has a value.
        self.filled = np.array(list(map(self.universe.bitset, filled)), WORD).reshape(-1, self.universe.words)

    def build_bitsets(self, items: np.ndarray) -> np.ndarray:
        """The bitset of each item, made anew. `item_bitsets` keeps those that were asked for lately."""
        bitsets = np.zeros((len(items), self.universe.words), WORD)
        is_short = self.postings.sizes.take(items) < _SHORT_LIST
        for row in np.flatnonzero(~is_short).tolist():
            bitsets[row] = self.universe.bitset(self.positions.take(self.postings[items[row]]))
        lists = self.postings.take(items[is_short])
        set_bits(bitsets, np.flatnonzero(is_short).repeat(lists.sizes), self.positions.take(lists.values))
        return bitsets

    @cached_property
    def owners(self) -> np.ndarray:
        """The sequence of each event."""
        assert self.transactions.events is not None
        return np.repeat(np.arange(len(self.transactions), dtype=np.int32), np.diff(self.transactions.events))

    @cached_property
    def item_counts(self) -> ByStratum:
        lists = self.postings
        if self.transactions.events is not None:
            lists = lists.with_values(self.owners.take(lists.values))
            lists = lists.keep(lists.run_starts())
        return ByStratum.of_cells((self._tally(block) for _, block in lists.blocks()), len(self.strata))

    def _tally(self, lists: CSR) -> tuple[int, np.ndarray, np.ndarray]:
        """How many tid-lists these are, the cells list · strata + stratum that they reach, and the counts there."""
        width = len(self.strata)
        weights = None if self.weights is None else self.weights.take(lists.values)
        cells, counts = tally(lists.owners() * width + self.stratum.take(lists.values), len(lists) * width, weights)
        return len(lists), cells, counts.astype(np.int64, copy=False)

    def flags(self, bitset: np.ndarray) -> np.ndarray:
        """Whether each transaction is in the bitset."""
        return np.unpackbits(bitset.view(np.uint8), bitorder="little").view(bool).take(self.positions)

    def tids_of(self, bitsets: np.ndarray) -> CSR:
        members = self.universe.members(bitsets)
        return members.with_values(self._tid_at.take(members.values))

    @cached_property
    def _tid_at(self) -> np.ndarray:
        tids = np.zeros(64 * self.universe.words, self.postings.values.dtype)
        tids[self.positions] = np.arange(len(self.positions))
        return tids

    def are_rare(self, itemsets: CSR) -> np.ndarray:
        """Whether reading the baskets of each itemset's rarest item is quicker than intersecting bitsets."""
        return itemsets.reduce(np.minimum, self.postings.sizes) * self.words_per_basket < self.universe.words

    def scan(self, itemsets: np.ndarray) -> CSR:
        """The tid-lists of a matrix of itemsets, from the baskets of each one's rarest item."""
        rarest = np.take_along_axis(itemsets, self.postings.sizes.take(itemsets).argmin(axis=1)[:, None], axis=1)
        lists, found = self.postings.take(rarest[:, 0]), []
        if itemsets.shape[1] == 1:
            return lists
        for span, block in lists.blocks(1 << 14):
            baskets = self.baskets.take(block.values.astype(np.intp))
            lengths = np.diff(baskets.offsets.take(block.offsets))
            wanted = np.logical_or.reduce([baskets.values == items.repeat(lengths) for items in itemsets[span].T])
            hits = np.diff(np.searchsorted(np.flatnonzero(wanted), baskets.offsets))
            found.append(block.keep(hits >= itemsets.shape[1]))
        return CSR.concatenate(found)

    def tid_lists(self, itemsets: np.ndarray) -> CSR:
        """The tid-lists of a matrix of itemsets, each by the quicker way: scanning baskets, or intersecting bitsets."""
        rows = CSR.from_matrix(itemsets)
        is_rare = self.are_rare(rows) | (itemsets.shape[1] == 1)
        if is_rare.all():
            return self.scan(itemsets)
        tidsets = Intersections(self.universe, rows, self.item_bitsets)
        lists = [self.tids_of(tidsets.bitsets(some)) for some in batches(np.flatnonzero(~is_rare), self.universe.step)]
        if not is_rare.any():
            return CSR.concatenate(lists)
        common_then_rare = CSR.concatenate([*lists, self.scan(itemsets[is_rare])])
        return common_then_rare.take(np.argsort(np.argsort(is_rare, kind="stable")))

    def in_batches(self, itemsets: CSR) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The places and the matrix of some itemsets, so few at a time that their tid-lists take little memory."""
        for span in spans(itemsets.reduce(np.minimum, self.postings.sizes), _TIDS):
            for places, matrix in itemsets.by_size(np.arange(span.start, span.stop)):
                yield span.start + places, matrix

    def count_tid_lists(self, lists: CSR) -> np.ndarray:
        """The support count of each tid-list (rows) in each stratum (columns)."""
        counts = np.zeros((len(lists), len(self.strata)), np.int64)
        for span, block in lists.blocks():
            _, cells, found = self._tally(block)
            counts[span].put(cells, found)
        return counts
