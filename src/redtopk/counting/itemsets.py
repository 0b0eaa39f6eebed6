"""The tidsets of itemsets and rules, with short cuts for dense data and for rare patterns."""

import numpy as np

from ..data.csr import CSR, batches
from .bitsets import EVERYTHING, WORD, BitsetCache, Intersections, Universe
from .by_stratum import CELLS
from .postings import Postings

_GROUP = 20  # items per group: a phrase is then a 20-bit mask, and a table of all masks is small
_MANY = 1 << 14  # patterns that must be asked for before phrases can pay
_PROJECTION = 200_000  # words that can be counted in the time that it takes to set one up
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
        is_rare[is_rare] = sizes * (index.words_per_basket + len(these) // 16) + _PROJECTION < work
        if not is_rare.any():
            return super().overlaps(these, those)
        result, rows = np.empty((len(these), len(those)), np.int64), self._items.take(these)
        if not is_rare.all():
            result[:, ~is_rare] = super().overlaps(these, those[~is_rare])
        for column in np.flatnonzero(is_rare).tolist():
            result[:, column] = self._count_within(rows, index.tids_of(self.bitsets(those[column : column + 1])).values)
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

    def _count_within(self, itemsets: CSR, tids: np.ndarray) -> np.ndarray:
        """Count in a projected database: these few transactions, with bitsets a few words long."""
        index = self._index
        universe, baskets = Universe(np.array([len(tids)])), index.baskets.take(tids)
        if index.weights is not None:
            universe.place(np.zeros(len(tids), int), index.weights[tids])
        present = np.zeros(len(index.vocabulary) + 1, bool)
        present[baskets.values] = True
        possible = np.flatnonzero(itemsets.fold(np.logical_and, present.take(itemsets.values)))
        result, terms = np.zeros(len(itemsets), np.int64), itemsets.take(possible)
        if len(possible):
            row = np.zeros(len(present), np.intp)  # row 0 takes the items that no itemset has
            row[terms.values] = 1
            used = np.flatnonzero(row)
            row[used] = np.arange(1, len(used) + 1)
            bitsets, owners = np.zeros((len(used) + 1, universe.words), WORD), baskets.owners()
            bits = np.left_shift(1, owners & 63, dtype=WORD, casting="unsafe")
            np.add.at(bitsets.ravel(), row.take(baskets.values) * universe.words + (owners >> 6), bits)
            for places, items in terms.by_size(np.arange(len(terms))):
                block = np.bitwise_and.reduce(bitsets.take(row.take(items.T), axis=0))
                result[possible[places]] = universe.count(block)
        return result

    def _consider_phrases(self, asked: int) -> None:
        if 0 < self._until_phrases <= asked and (found := phrases(self.terms, self.universe.capacity)):
            self.terms, members = found
            by_item = Intersections(self.universe, members, self.cache)
            self.cache = BitsetCache(self.universe, len(members), by_item.bitsets)
        self._until_phrases -= asked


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
