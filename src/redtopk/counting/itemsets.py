"""The tidsets of itemsets and rules, with a short cut for dense data."""

import numpy as np

from ..ragged import Ragged
from .bitsets import BitsetCache, Intersections, Universe

_GROUP = 20  # items per group: a phrase is then a 20-bit mask, and a table of all masks is small
_MANY = 1 << 14  # patterns that must be asked for before phrases can pay


class ItemsetTidsets(Intersections):
    """Starts with items as terms, and changes to phrases once a good share of the patterns has been asked for."""

    def __init__(self, universe: Universe, items: Ragged, cache: BitsetCache) -> None:
        super().__init__(universe, items, cache)
        self._until_phrases = max(len(items) // 8, _MANY)

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        if 0 < self._until_phrases <= len(these) and (found := phrases(self.terms, self.universe.capacity)):
            self.terms, members = found
            by_item = Intersections(self.universe, members, self.cache)
            self.cache = BitsetCache(self.universe, len(members), by_item.bitsets)
        self._until_phrases -= len(these)
        return super().overlaps(these, those)


def phrases(itemsets: Ragged, most: int) -> tuple[Ragged, Ragged] | None:
    """Spell long itemsets over few items with a few shared phrases each, or return None if that saves little.

    The items are dealt into groups, and an itemset's phrases are its parts in each group. A million itemsets of
    chess share a few thousand, so a tidset takes one AND and not eight.
    Returns the phrases of each itemset and the items of each phrase.
    """
    items = int(itemsets.values.max()) + 1
    uses = sum(np.bincount(block.values, minlength=items) for _, block in itemsets.blocks())
    used = np.argsort(-uses)[: np.count_nonzero(uses)]
    groups = max(-(-len(used) // _GROUP), 2)
    if len(used) < 2 or 1.5 * groups * len(itemsets) > len(itemsets.values):
        return None
    columns, members, known = [], [], 0
    for group in (used[start::groups] for start in range(groups)):
        bits = np.zeros(items, np.int32)
        bits[group] = 1 << np.arange(len(group))
        masks = itemsets.reduce(np.bitwise_or, bits)
        occurs = np.bincount(masks) > 0
        columns.append((np.cumsum(occurs, dtype=np.int32) + (known - 1)).take(masks))
        phrase, bit = np.nonzero(np.flatnonzero(occurs)[:, None] & bits[group])
        members.append(Ragged.from_pairs(phrase, group[bit], int(np.count_nonzero(occurs))))
        known += len(members[-1])
        if known > min(most, len(itemsets) // 4):
            return None
    terms, spelled = np.stack(columns, axis=1), Ragged.concatenate(members)
    # An empty phrase has no bitset. Another phrase of the same itemset stands in: AND does not mind repeats.
    empty = (spelled.sizes == 0)[terms]
    stand_in = np.where(empty, -1, terms).max(axis=1, keepdims=True)
    return Ragged.from_matrix(np.where(empty, stand_in, terms)), spelled
