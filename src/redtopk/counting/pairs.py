"""Count the pairs of items, and the items that come with a theme."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.csr import CSR, batches, ranges, spans
from .bitsets import CUSTOMER_SUMS, WORD, Intersections
from .postings import Postings
from .sums import Keyed, tally

_ENTRIES = 1 << 17  # pairs read at once
_DENSE_AT_ONCE = 32  # items whose pairs are counted by bitsets in one step
_READING = 8  # reading one pair in a basket takes about as long as counting this many words of bits


class OrderedBaskets:
    """The baskets with some items only, each as its place in their order. What may follow an item stands after it."""

    def __init__(self, index: Postings, items: np.ndarray) -> None:
        lists = index.postings.take(items)
        sizes = np.bincount(lists.values, minlength=len(index.baskets))
        self.rows = CSR.from_sizes(np.empty(len(lists.values), np.min_scalar_type(len(items))), sizes)
        self.owners = np.repeat(np.arange(len(sizes), dtype=lists.values.dtype), sizes)
        self.ends = lists.with_values(np.empty(len(lists.values), np.uint32))  # where each item stands
        free = self.rows.offsets[:-1].copy()
        for place in range(len(items)):
            tids = lists[place].astype(np.intp)
            positions = free.take(tids)
            self.ends[place][:] = positions
            self.rows.values[positions] = place
            free[tids] = positions + 1
        self.mean_size = self.rows.size_seen_by_values()


def count_pairs(index: Postings, items: np.ndarray, start: int) -> Iterator[Keyed]:
    """The pairs of `items[i]` and `items[j]` that occur, for i < j and j ≥ `start`, keyed by j · len(items) + i."""
    sizes, places = index.postings.sizes.take(items), np.arange(len(items))
    by_reading = _READING * sizes * (1 + (np.cumsum(sizes) - sizes) / len(index.baskets))
    is_dense = places * index.universe.words < by_reading
    singles = Intersections(index.universe, CSR.from_matrix(items[:, None]), index.item_bitsets)
    dense, sparse = places[start:][is_dense[start:]], places[start:][~is_dense[start:]]
    for some in batches(dense, _DENSE_AT_ONCE):
        counts = singles.overlaps(some, places[: some[-1]]) * (places[: some[-1]] < some[:, None])
        rows, earlier = np.nonzero(counts)
        yield Keyed(some[rows] * len(items) + earlier, counts[rows, earlier, None])
    if len(sparse):
        yield from _read_pairs(index, items, sparse, index.weights)


def count_pairs_and_shares(index: Postings, items: np.ndarray) -> Iterator[Keyed]:
    """As `count_pairs`, with a second sum in which a basket of n items counts 1 / (n − 1)."""
    if not len(items):
        return
    places, weights = np.arange(len(items)), index.weights
    shares = (1 if weights is None else weights) / (index.sizes() - 1).clip(min=1)
    by_count, by_share = _read_pairs(index, items, places, weights), _read_pairs(index, items, places, shares)
    for counted, shared in zip(by_count, by_share, strict=True):
        yield Keyed(counted.keys, np.hstack([counted.sums, shared.sums]))


def _read_pairs(index: Postings, items: np.ndarray, later: np.ndarray, weights: np.ndarray | None) -> Iterator[Keyed]:
    """Sum the baskets' weights for each pair whose later item has one of these places."""
    ordered = OrderedBaskets(index, items)
    ends, tids = ordered.ends.take(later), index.postings.take(items[later])
    firsts = ordered.rows.offsets.take(tids.values)
    earlier = ends.values - firsts  # how many items stand before it in each basket
    for span in spans(ends.fold(np.add, earlier), _ENTRIES):
        entries = slice(ends.offsets[span.start], ends.offsets[span.stop])
        width, rows = int(later[span.stop - 1]) + 1, np.arange(span.stop - span.start)
        cells = np.repeat((rows * width).repeat(ends.sizes[span]), earlier[entries])
        cells += ordered.rows.values.take(ranges(firsts[entries], earlier[entries]))
        of_cells = None if weights is None else weights.take(tids.values[entries]).repeat(earlier[entries])
        cells, counts = tally(cells, len(rows) * width, of_cells)
        rows, partners = np.divmod(cells, width)
        yield Keyed(later[span].take(rows) * len(items) + partners, counts[:, None])


def with_two_of(index: Postings, theme: Sequence[int]) -> np.ndarray:
    """The bitset of the baskets with two or more of these items."""
    once, twice = np.zeros((2, index.universe.words), WORD)
    for item in theme:
        [bits] = index.item_bitsets.take(np.array([item]))
        twice |= once & bits
        once |= bits
    return twice


def count_with_theme(index: Postings, theme: Sequence[int], items: np.ndarray, few: np.ndarray) -> list[np.ndarray]:
    """In the baskets with two of the theme: how many there are, the count of `items`, and that of a `few` by customer.

    The first is by stratum, with a row for each column that has blanks and a last one for all.
    """
    universe, baskets = index.universe, with_two_of(index, theme)[None]
    totals = universe.count_by_stratum(np.vstack([baskets & index.filled, baskets]))

    def within(some: np.ndarray) -> Iterator[np.ndarray]:
        return (index.item_bitsets.take(step) & baskets for step in batches(some, universe.step))

    if np.bitwise_count(baskets).sum() * index.words_per_basket < len(items) * universe.words:
        tids = index.tids_of(baskets).values.astype(np.intp)
        inside = index.baskets.take(tids)
        weights = None if index.weights is None else index.weights.take(tids).repeat(inside.sizes)
        counts = np.bincount(inside.values, weights, len(index.postings)).take(items)
    else:
        counts = np.concatenate([np.zeros(0, int), *map(universe.count, within(items))])
    members = map(universe.members, within(few))
    by_customer = np.concatenate([np.zeros((0, CUSTOMER_SUMS)), *map(universe.count_by_customer, members)])
    return [totals, counts, by_customer]
