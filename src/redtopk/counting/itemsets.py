"""The tidsets of itemsets and rules, with short cuts for dense data and for rare patterns."""

from collections.abc import Iterator
from functools import reduce
from operator import iand

import numpy as np

from ..data.csr import CSR, batches, spans
from .bitsets import EVERYTHING, WORD, BitsetCache, Intersections, Universe, set_bits
from .by_stratum import CELLS
from .postings import Postings

_GROUP = 20  # items per group: a phrase is then a 20-bit mask, and a table of all masks is small
_MANY = 1 << 14  # patterns that must be asked for before phrases can pay
_PROJECTION = 200_000  # words that can be counted in the time that it takes to set one up
_PROJECTED = 1 << 19  # words that are counted in one projection that serves several patterns
_MOST_WORDS = 256  # of a bitset in such a projection
_LISTING = 8  # listing the members of a bitset takes about as long as counting it so many times
_ASKED = 1 / 8  # the share of all the patterns that must be asked for too
_LEAST_SAVING = 1.5  # items of an itemset for each of its phrases
_MOST_PHRASES = 1 / 4  # per itemset; with more, too few are shared


class ItemsetTidsets(Intersections):
    """Starts with items as terms, and changes to phrases once a good share of the patterns has been asked for."""

    def __init__(self, index: Postings, items: CSR) -> None:
        super().__init__(index.universe, items, index.item_bitsets)
        self._index = index
        self._items = items
        self._until_phrases = max(int(_ASKED * len(items)), _MANY)

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        self._consider_phrases(len(these))
        index, work = self._index, len(these) * self.universe.words
        if work < _PROJECTION:
            return super().overlaps(these, those)
        is_rare = those != EVERYTHING
        if not is_rare.any():
            slices = batches(these, CELLS // len(index.strata) or 1)
            counts = np.concatenate([self.by_stratum(some).sum(axis=1, keepdims=True) for some in slices])
            return counts.repeat(len(those), axis=1)
        sizes = super().overlaps(those[is_rare], np.array([EVERYTHING]))[:, 0]
        pays = sizes * (index.words_per_basket + len(these) // 16) + _PROJECTION < work
        is_rare[is_rare], words, step = pays, sizes[pays] // 64 + 1, self.universe.step
        if not is_rare.any():
            return super().overlaps(these, those)
        result, rows = np.empty((len(these), len(those)), np.int64), self._items.take(these)
        if not is_rare.all():
            result[:, ~is_rare] = super().overlaps(these, those[~is_rare])
        rare = np.flatnonzero(is_rare)
        for span in spans(words, min(_PROJECTED // len(these), _MOST_WORDS) or 1):
            lists = CSR.concatenate([index.tids_of(self.bitsets(some)) for some in batches(those[rare[span]], step)])
            result[:, rare[span]] = count_within(index, rows, lists)
        return result

    def by_stratum(self, these: np.ndarray) -> np.ndarray:
        self._consider_phrases(len(these))
        index = self._index
        if self.universe.words < index.words_per_basket or len(these) * self.universe.words < _PROJECTION:
            return super().by_stratum(these)
        rows = self._items.take(these)
        is_rare = index.are_rare(rows)
        result = np.empty((len(these), len(index.strata)), np.int64)
        if not is_rare.all():
            result[~is_rare] = super().by_stratum(these[~is_rare])
        rare = np.flatnonzero(is_rare)
        for places, itemsets in rows.by_size(rare):
            result[rare[places]] = index.count_tid_lists(index.scan(itemsets))
        return result

    def covered(self, these: np.ndarray) -> np.ndarray:
        if not self._pays_to_scan(these):
            return super().covered(these)
        index = self._index
        first_covered_by = np.full(len(index.positions), len(these))
        for places, itemsets in index.in_batches(self._items.take(these)):
            lists = index.scan(itemsets)
            np.minimum.at(first_covered_by, lists.values, places.repeat(lists.sizes))
        return np.bincount(first_covered_by, index.weights, len(these))[: len(these)].astype(np.int64).cumsum()

    def _members(self, these: np.ndarray) -> Iterator[tuple[np.ndarray, CSR]]:
        if not self._pays_to_scan(these):
            yield from super()._members(these)
            return
        for places, itemsets in self._index.in_batches(self._items.take(these)):
            lists = self._index.scan(itemsets)
            yield places, lists.with_values(self._index.positions.take(lists.values))

    def _pays_to_scan(self, these: np.ndarray) -> bool:
        """Whether the patterns are many, and their transactions are quicker to list from baskets than from bitsets."""
        work = len(these) * self.universe.words
        if work < _PROJECTION:
            return False
        baskets = self._items.take(these).reduce(np.minimum, self._index.postings.sizes).sum()
        return baskets * self._index.words_per_basket < _LISTING * work

    def _consider_phrases(self, asked: int) -> None:
        if 0 < self._until_phrases <= asked and (found := phrases(self.terms, self.universe.capacity)):
            self.terms, members = found
            by_item = Intersections(self.universe, members, self.cache)
            self.cache = BitsetCache(self.universe, len(members), by_item.bitsets)
        self._until_phrases -= asked


def count_within(index: Postings, itemsets: CSR, lists: CSR) -> np.ndarray:
    """The count of each itemset (rows) within each short tid-list (columns).

    It counts in a projected database: these few transactions, with a stratum for each list.
    """
    universe, baskets = Universe(lists.sizes), index.baskets.take(lists.values)
    positions = universe.place(lists.owners(), None if index.weights is None else index.weights[lists.values])
    present = np.zeros(len(index.vocabulary) + 1, bool)
    held = baskets.values.astype(np.intp)
    present[held] = True
    possible = np.flatnonzero(itemsets.fold(np.logical_and, present.take(itemsets.values)))
    result, terms = np.zeros((len(itemsets), len(lists)), np.int64), itemsets.take(possible)
    row = np.zeros(len(present), np.intp)  # row 0 takes the items that no itemset has
    row[terms.values] = 1
    used = np.flatnonzero(row)
    row[used] = np.arange(1, len(used) + 1)
    bitsets = np.zeros((len(used) + 1, universe.words), WORD)
    set_bits(bitsets, row.take(held), positions.repeat(baskets.sizes))
    for places, items in terms.by_size(np.arange(len(terms))):
        block = reduce(iand, (bitsets.take(column, axis=0) for column in row.take(items.T)))
        result[possible[places]] = universe.count_by_stratum(block)
    return result


def phrases(itemsets: CSR, most: int) -> tuple[CSR, CSR] | None:
    """Spell long itemsets over few items with a few shared phrases each, or return None if that saves little.

    The items are dealt into groups, and an itemset's phrases are its parts in each group. A million itemsets of
    chess share a few thousand, so a tidset takes one AND and not eight.
    Returns the phrases of each itemset and the items of each phrase.
    """
    items = int(itemsets.values.max()) + 1
    uses = itemsets.histogram(items)
    used = np.argsort(-uses)[: np.count_nonzero(uses)]
    groups = max(-(-len(used) // _GROUP), 2)
    if len(used) < 2 or _LEAST_SAVING * groups * len(itemsets) > len(itemsets.values):
        return None
    columns, members, known = [], [], 0
    for group in (used[start::groups] for start in range(groups)):
        bits = np.zeros(items, np.int32)
        bits[group] = 1 << np.arange(len(group))
        masks = itemsets.reduce(np.bitwise_or, bits)
        occurs = np.bincount(masks) > 0
        columns.append((np.cumsum(occurs, dtype=np.int32) + (known - 1)).take(masks))
        phrase, bit = np.nonzero(np.flatnonzero(occurs)[:, None] & bits[group])
        members.append(CSR.from_pairs(phrase, group[bit], int(np.count_nonzero(occurs))))
        known += len(members[-1])
        if known > min(most, _MOST_PHRASES * len(itemsets)):
            return None
    terms, spelled = np.stack(columns, axis=1), CSR.concatenate(members)
    # An empty phrase has no bitset. Another phrase of the same itemset stands in: AND does not mind repeats.
    empty = (spelled.sizes == 0)[terms]
    stand_in = np.where(empty, -1, terms).max(axis=1, keepdims=True)
    numbers = np.cumsum(spelled.sizes > 0, dtype=np.int32) - 1
    return CSR.from_matrix(numbers.take(np.where(empty, stand_in, terms))), spelled.take(np.flatnonzero(spelled.sizes))
