"""Sums of per-transaction vectors over groups. A group is a few conditions, and a condition a run of bins."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ..data.csr import CSR, batches, ranges, spans
from ..data.threads import in_threads, threads_for
from ..data.transactions import BinRanges
from .bitsets import BitsetCache, Intersections
from .packs import Packs
from .postings import Postings

Conjunction = tuple[int, ...]
Sums = Iterator[tuple[slice, np.ndarray]]  # some of the groups, and their sums by vector, group and condition

_LARGE = 1 << 21  # transactions times bins
_CELLS_PER_ITEM = 4  # of those, for which one item of a basket counts
_TALL = 1 << 14  # transactions, from which histograms are quicker than products
_PRODUCTS_PER_ITEM = 1000  # reading one item of a basket takes about as long as so many products in a matrix
_WORDS = 32  # of transactions multiplied at once: float32 is exact for their counts, and close for the rest
_WORK_PER_THREAD = 1 << 19  # pairs of words; fewer do not pay for a thread
_CELLS = 1 << 18  # sums, or items read, at once


class Groups:
    def __init__(self, index: Postings, conditions: BinRanges | None) -> None:
        items = np.arange(len(index.vocabulary))
        self._index, self._bins = index, len(items)
        conditions = conditions or BinRanges(index.vocabulary, items, items + 1)
        self.vocabulary, self._starts, self._stops, self.scales, self._column_sizes = conditions
        self.dates = conditions.dates
        self._cache = BitsetCache(index.universe, len(self._starts), self._build)
        sizes = index.baskets.sizes
        self.is_dense = self._bins**2 * len(sizes) <= _PRODUCTS_PER_ITEM * int(sizes @ sizes)
        self._has_columns = self.is_dense or sum(self._column_sizes) == self._bins
        self.is_large = (len(sizes) * self._bins if self._has_columns else _CELLS_PER_ITEM * sizes.sum()) > _LARGE

    @cached_property
    def _packs(self) -> Packs | None:
        length = len(self._index.transactions)
        if length < _TALL or not (self.is_large and self._has_columns):
            return None
        return Packs.of(self._index.postings, self._bins, self._column_sizes, length)

    def _tids(self, conditions: np.ndarray) -> CSR:
        """The transactions that meet each condition. Its bins are neighbours, and share no transaction."""
        offsets = self._index.postings.offsets
        starts = offsets[self._starts[conditions]]
        sizes = offsets[self._stops[conditions]] - starts
        return CSR.from_sizes(self._index.postings.values.take(ranges(starts, sizes)), sizes)

    def _build(self, conditions: np.ndarray) -> np.ndarray:
        index = self._index
        if self.is_dense:
            return np.array([np.bitwise_or.reduce(self._bits[self._starts[c] : self._stops[c]]) for c in conditions])
        lists = (self._tids(condition).values for condition in conditions[:, None])
        return np.array([index.universe.bitset(index.positions.take(tids)) for tids in lists])

    @cached_property
    def _bits(self) -> np.ndarray:
        """The bitset of each bin."""
        return self._index.build_bitsets(np.arange(self._bins))

    def tidsets(self, groups: Sequence[Conjunction]) -> Intersections:
        return Intersections(self._index.universe, CSR.from_lists(groups), self._cache)

    def bitsets(self, groups: Sequence[Conjunction]) -> np.ndarray:
        return self.tidsets(groups).bitsets(np.arange(len(groups)))

    def members(self, groups: Sequence[Conjunction]) -> CSR:
        """The transactions of each group."""
        if all(len(group) == 1 for group in groups):
            return self._tids(np.array(groups)[:, 0])
        return self._index.tids_of(self.bitsets(groups))

    def flags(self, group: Conjunction) -> np.ndarray:
        if not group:
            return np.ones(len(self._index.transactions), bool)
        return self._index.flags(self.bitsets([group]))

    def _of_conditions(self, by_bin: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Turn sums by bin into sums by condition, along the last axis."""
        if (stops - starts == 1).all():
            return by_bin.take(starts, axis=-1)
        running = np.zeros((*by_bin.shape[:-1], by_bin.shape[-1] + 1))
        np.cumsum(by_bin, axis=-1, out=running[..., 1:])
        return running.take(stops, axis=-1) - running.take(starts, axis=-1)

    def singles(self, vectors: np.ndarray, inside: np.ndarray | None = None) -> np.ndarray:
        """The sum of each vector over each condition, in all the transactions or in those that are flagged."""
        if self._packs:
            by_bin = self._packs.singles(vectors, None if inside is None else np.flatnonzero(inside))
        else:
            vectors = vectors if inside is None else vectors * inside
            by_bin = np.array([self._index.postings.reduce(np.add, vector) for vector in vectors])
        return self._of_conditions(by_bin, self._starts, self._stops)

    def all_pairs(self, vectors: np.ndarray) -> np.ndarray:
        """The sum of each vector over each pair of conditions. Only for dense data."""
        by_bins = self._packs.pairs(vectors) if self._packs else self._products(self._bits, self._bits, vectors)
        by_bin = self._of_conditions(by_bins, self._starts, self._stops)
        return self._of_conditions(by_bin.transpose(0, 2, 1), self._starts, self._stops)

    def pairs_of(self, conditions: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The sum of each vector over each pair of these few conditions."""
        bitsets = self.bitsets(list(zip(conditions.tolist())))
        return self._products(bitsets, bitsets, vectors)

    def extend(self, groups: Sequence[Conjunction], among: np.ndarray, vectors: np.ndarray) -> Sums:
        """The sums over each group with each of these conditions."""
        starts, stops = self._starts[among], self._stops[among]
        if self.is_dense and not self._packs:
            by_bin = self._products(self.bitsets(groups), self._bits, vectors)
            yield slice(0, len(groups)), self._of_conditions(by_bin, starts, stops)
            return
        is_used = np.zeros(self._bins + 1, bool)
        is_used[ranges(starts, stops - starts)] = True
        before = np.append(0, np.cumsum(is_used))
        if self._packs:
            by_bin = self._by_histograms(self._packs.only(is_used), self.bitsets(groups), vectors)
            yield slice(0, len(groups)), self._of_conditions(by_bin, before[starts], before[stops])
            return
        baskets, width = self._index.baskets.mapped(np.where(is_used, before[:-1], -1)), int(before[-1])
        lists = self.members(groups)
        for span in spans(lists.reduce(np.add, baskets.sizes) + width, _CELLS):
            some = lists.take(np.arange(span.start, span.stop))
            tids = some.values.astype(np.intp)
            inside = baskets.take(tids)
            cells = (some.owners() * width).repeat(inside.sizes) + inside.values
            sums = [np.bincount(cells, vector.take(tids).repeat(inside.sizes), len(some) * width) for vector in vectors]
            by_bin = np.reshape(sums, (len(vectors), -1, width))
            yield span, self._of_conditions(by_bin, before[starts], before[stops])

    def _by_histograms(self, packs: Packs, bitsets: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The sum of each vector over what each bitset shares with each bin."""

        def within(bitset: np.ndarray) -> np.ndarray:
            return packs.singles(vectors, np.flatnonzero(self._index.flags(bitset)))

        return np.stack(list(in_threads(within, bitsets)), axis=1)

    def _products(self, these: np.ndarray, those: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The sum of each vector over what each of these bitsets shares with each of those."""
        words = self._index.universe.words
        laid_out = np.zeros((len(vectors), 64 * words), np.float32)
        laid_out[:, self._index.positions] = vectors

        def over(places: np.ndarray) -> np.ndarray:
            sums = np.zeros((len(vectors), len(these), len(those)))
            for some in batches(places, _WORDS):
                first, stop = int(some[0]), int(some[-1]) + 1
                rows, columns = (_unpacked(bits[:, first:stop]) for bits in (these, those))
                for total, vector in zip(sums, laid_out[:, 64 * first : 64 * stop], strict=True):
                    total += rows @ (columns * vector).T if len(those) < len(these) else (rows * vector) @ columns.T
            return sums

        threads = threads_for(min(words, words * len(these) * len(those) // _WORK_PER_THREAD))
        # The command runs BLAS on one thread, since starting its own takes longer than most runs' sums.
        if threads < 2 or os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            return over(np.arange(words))
        return np.sum(list(in_threads(over, np.array_split(np.arange(words), threads))), axis=0)


def _unpacked(bitsets: np.ndarray) -> np.ndarray:
    return np.unpackbits(np.ascontiguousarray(bitsets).view(np.uint8), axis=1, bitorder="little").astype(np.float32)
