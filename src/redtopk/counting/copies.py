"""How often the least likely transactions occur: the longest, and of equal ones those with the rarest items.

A transaction's key is its size, then its items' mean rarity, −ln(share), in whose last digits lies a hash.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..data.csr import CSR, distinct, places_within, ranges, scramble
from . import Database
from .postings import Postings
from .sums import Keyed, Ranker, tally

_SAMPLE = 200  # distinct transactions
_NAT, _HASH_BITS = 1 << 35, 22  # the unit of rarity, and a hash that is small beside it
_SIZE, _LONGEST = 64 * _NAT, 4095  # the unit of size, and the greatest that leaves a key exact as a float
_PARTS = 64  # of a transaction, that are fetched at most


class Rarest(NamedTuple):
    """Distinct transactions, by ascending key."""

    keys: np.ndarray
    counts: np.ndarray

    @property
    def rarity(self) -> np.ndarray:
        """−ln of each one's probability, if items are independent."""
        sizes, means = np.divmod(self.keys, _SIZE)
        return sizes * means / _NAT


def rarest(database: Database) -> Rarest:
    found = database.leaders(partial(_count_last_keys, item_keys=_item_keys(database)), Ranker(_by_key, _SAMPLE))
    order = np.argsort(found.keys)
    return Rarest(found.keys[order], found.sums[order, 0])


def parts_of(database: Database, keys: np.ndarray) -> list[tuple[int, ...]]:
    """Some of the rarest transactions, as the hashes of their items or events."""
    question = partial(_list_parts, item_keys=_item_keys(database), wanted=keys)
    cells, hashes = np.divmod(np.sort(database.leaders(question, Ranker(_by_key, 2**31 - 1)).keys), 1 << _HASH_BITS)
    return [tuple(hashes[cells // _PARTS == place].tolist()) for place in range(len(keys))]


def _item_keys(database: Database) -> np.ndarray:
    totals = database.item_counts.totals if database.sequential else database.item_totals  # exact for baskets
    counts = totals[: len(database.vocabulary)].clip(min=1)
    # A basket has each item or not. A sequence draws one for each place.
    shares = counts / (counts.sum(dtype=float) if database.sequential else database.total)
    return (-np.log(shares) * _NAT).astype(np.int64) + _hashed(database.vocabulary.ranks[: len(counts)])


def _by_key(found: Keyed, bar: float) -> np.ndarray:
    return found.keys.astype(float)


def _count_last_keys(index: Postings, item_keys: np.ndarray) -> Iterator[Keyed]:
    """The greatest keys of all are among the greatest of each shard that has them, so their counts add up."""
    tids, keys = _longest(index, item_keys)
    keys, counts = tally(keys, _SIZE * (_LONGEST + 1), None if index.weights is None else index.weights[tids])
    yield Keyed(keys[-_SAMPLE:], counts[-_SAMPLE:, None])


def _list_parts(index: Postings, item_keys: np.ndarray, wanted: np.ndarray) -> Iterator[Keyed]:
    """A key for each part, which tells its transaction, its place there, and its hash."""
    tids, keys = _longest(index, item_keys)
    _, owners, found = np.intersect1d(wanted, keys, return_indices=True)
    if index.transactions.events is None:
        baskets = index.baskets.take(tids[found])
        parts = baskets.with_values(item_keys[baskets.values]).sorted()
    else:
        parts = _events(index, tids[found], item_keys)
    places = places_within(parts.sizes)
    keys = ((owners.repeat(parts.sizes) * _PARTS + places << _HASH_BITS) + _hashed(parts.values))[places < _PARTS]
    yield Keyed(keys, np.ones((len(keys), 1)))


def _longest(index: Postings, item_keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the transactions from some size up, with their keys. They are enough for the sample, if any are."""
    offsets, events = index.baskets.offsets, index.transactions.events
    sizes = np.diff(offsets if events is None else offsets[events]).clip(max=_LONGEST)
    if index.weights is not None:
        sizes *= index.weights > 0
    at_least, wanted = np.cumsum(np.bincount(sizes)[::-1])[::-1], 2 * _SAMPLE
    while True:
        least = max(int(np.count_nonzero(at_least >= wanted)) - 1, 1)
        tids = np.flatnonzero(sizes >= least)
        keys = sizes[tids] * _SIZE + (_sums(index, tids, item_keys) // sizes[tids]).clip(max=_SIZE - 1)
        if least == 1 or len(distinct(keys)) >= _SAMPLE:
            return tids, keys
        wanted = 8 * len(tids)


def _sums(index: Postings, tids: np.ndarray, item_keys: np.ndarray) -> np.ndarray:
    """The sums of their items' keys. For sequences, the order is hashed too."""
    if index.transactions.events is not None:
        events = _events(index, tids, item_keys)
        return events.fold(np.add, events.values + _hashed(events.values + places_within(events.sizes)))
    if 4 * len(tids) > len(index.baskets):  # as in a table, whose rows are equally long
        return index.baskets.reduce(np.add, item_keys)[tids]
    return index.baskets.take(tids).reduce(np.add, item_keys)


def _events(index: Postings, tids: np.ndarray, item_keys: np.ndarray) -> CSR:
    """The key of each event of these sequences."""
    log = index.transactions
    assert log.events is not None
    lengths = log.events[tids + 1] - log.events[tids]
    events = ranges(log.events[tids], lengths)
    keys = index.baskets.take(events).reduce(np.add, item_keys)
    if log.times is not None:  # the cases of a strict process repeat each other's events, but not at the same times
        keys += _hashed(np.rint(log.start + log.times[events]).astype(np.int64))
    return CSR.from_sizes(keys, lengths)


def _hashed(values: np.ndarray) -> np.ndarray:
    return (scramble(values, 0) >> np.uint64(64 - _HASH_BITS)).view(np.int64)
