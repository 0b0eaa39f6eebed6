"""Sums by bin from histograms. A few columns are packed into one code, so that a pass over the rows serves them all."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.csr import CSR
from ..data.threads import in_threads

_MOST_CODES = 400  # of a pack, so that the histogram of two stays in the cache


class _Pack(NamedTuple):
    codes: np.ndarray  # of each transaction
    size: int  # of the codes
    bins: np.ndarray
    has: np.ndarray | None  # whether each code has each of the bins. None for one column, whose codes are its bins

    @classmethod
    def of(cls, columns: list[np.ndarray], radices: list[int], postings: CSR, length: int) -> "_Pack":
        size, bins = math.prod(radices), np.concatenate(columns)
        codes, has, unit = np.zeros(length, np.min_scalar_type(size)), [], 1
        for column, radix in zip(columns, radices, strict=True):
            tids = postings.values[postings.offsets[column[0]] : postings.offsets[column[-1] + 1]]
            digits = np.full(length, (radix - 1) * unit, codes.dtype)
            digits[tids] = (np.arange(len(column)) * unit).astype(codes.dtype).repeat(postings.sizes[column])
            codes += digits
            if len(columns) > 1:
                has.append(np.arange(size)[:, None] // unit % radix == np.arange(len(column)))
            unit *= radix
        return cls(codes, size, bins, np.hstack(has).astype(float) if has else None)

    def by_bin(self, by_code: np.ndarray) -> np.ndarray:
        """Along the last axis."""
        return by_code[..., : len(self.bins)] if self.has is None else by_code @ self.has


class Packs:
    def __init__(self, packs: list[_Pack], wanted: np.ndarray) -> None:
        """`wanted` flags the bins that `singles` gives."""
        self._packs, self._wanted, self._bins = packs, np.flatnonzero(wanted), len(wanted)

    @classmethod
    def of(cls, postings: CSR, bins: int, column_sizes: Sequence[int], length: int) -> "Packs":
        """The first bins lie in columns of these sizes, and a transaction has at most one bin of each column."""
        ends = np.cumsum([*column_sizes, *[1] * (bins - sum(column_sizes))])
        columns = [column for column in np.split(np.arange(bins), ends[:-1]) if len(column)]
        # A column's last digit is for the transactions that have none of its bins.
        radices = [len(column) + int(postings.sizes[column].sum() < length) for column in columns]
        packed = _first_fit(radices, min(_MOST_CODES, math.isqrt(length // 2)))
        packs = [_Pack.of([columns[c] for c in some], [radices[c] for c in some], postings, length) for some in packed]
        return cls(packs, np.ones(bins, bool))

    def only(self, wanted: np.ndarray) -> "Packs":
        return Packs([pack for pack in self._packs if wanted[pack.bins].any()], wanted)

    def singles(self, vectors: np.ndarray, tids: np.ndarray | None = None) -> np.ndarray:
        """The sum of each vector over each bin, in all transactions or in these."""
        vectors = vectors if tids is None else vectors.take(tids, axis=1)
        sums = np.zeros((len(vectors), self._bins))
        for pack in self._packs:
            codes = (pack.codes if tids is None else pack.codes.take(tids)).astype(np.intp)
            sums[:, pack.bins] = pack.by_bin(np.array([np.bincount(codes, vector, pack.size) for vector in vectors]))
        return sums.take(self._wanted, axis=1)

    def pairs(self, vectors: np.ndarray) -> np.ndarray:
        """The sum of each vector over each two bins."""

        def of_two(this: _Pack, that: _Pack) -> np.ndarray:
            codes = (this.codes * np.uint32(that.size) + that.codes).astype(np.intp)
            by_codes = np.array([np.bincount(codes, vector, this.size * that.size) for vector in vectors])
            return that.by_bin(by_codes.reshape(-1, this.size, that.size))

        def with_later(place: int) -> np.ndarray:
            this = self._packs[place]
            return this.by_bin(np.dstack([of_two(this, that) for that in self._packs[place:]]).transpose(0, 2, 1))

        sums = np.zeros((len(vectors), self._bins, self._bins))
        for place, both in enumerate(in_threads(with_later, range(len(self._packs)))):
            own, later = self._packs[place].bins, np.concatenate([pack.bins for pack in self._packs[place:]])
            sums[:, later[:, None], own], sums[:, own[:, None], later] = both, both.transpose(0, 2, 1)
        return sums


def _first_fit(radices: list[int], most: int) -> list[list[int]]:
    """The columns of each pack. Their radices multiply to at most so many codes, unless one alone has more."""
    packs: list[list[int]] = []
    sizes: list[int] = []
    for column in sorted(range(len(radices)), key=lambda column: -radices[column]):
        place = next((place for place, size in enumerate(sizes) if size * radices[column] <= most), len(packs))
        if place == len(packs):
            packs.append([])
            sizes.append(1)
        packs[place].append(column)
        sizes[place] *= radices[column]
    return packs
