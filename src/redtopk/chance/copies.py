"""The design effect of transactions that were copied under new ids, as in an export that was appended to itself.

The evidence must be of the file as a whole, since one bundle that is bought again and again is a finding.
"""

import math
from collections import Counter

import numpy as np

from ..counting import Database
from ..counting.copies import parts_of, rarest
from ..counting.index import Index

_ACCIDENT = 0.05  # a transaction is unlikely if its items' frequencies give it fewer times than this
_FEWEST, _LEAST_SHARE = 40, 1 / 5  # of the unlikely transactions must have copies
_OFTEN = 10  # times, more than which a join seldom repeats a transaction
_BUNDLES = 0.05  # the share of them whose counts are cut down to that of the next


def copy_effect(database: Database) -> float:
    """The least design effect of any finding. It is 1 unless many unlikely transactions have exact copies."""
    if database.conditions and sum(database.conditions.column_sizes) == len(database.vocabulary):
        return 1.0  # a table with a target, whose copied rows are clusters
    if database.copy_effect is None:
        log = database.transactions.log if isinstance(database, Index) else None
        database.copy_effect = _estimate(database if log is None else Index(log, by_size=False))
    return database.copy_effect


def _estimate(database: Database) -> float:
    """Kish's Σ m² / Σ m, where m is the count of an unlikely transaction."""
    sample = rarest(database)
    is_unlikely = sample.rarity > math.log(database.total / _ACCIDENT)
    counts, is_repeated = np.sort(sample.counts[is_unlikely]), is_unlikely & (sample.counts > 1)
    if is_repeated.sum() < max(_FEWEST, _LEAST_SHARE * len(counts)) or _are_bundles(counts):
        return 1.0
    # Where items go together, as a survey's answers do, exact repeats are accidents, and near ones abound too.
    if _have_near_twins(parts_of(database, sample.keys))[is_repeated].mean() > 1 / 2:
        return 1.0
    counts = counts.clip(max=counts[-1 - int(_BUNDLES * len(counts))])
    return float(counts @ counts / counts.sum())


def _are_bundles(counts: np.ndarray) -> bool:
    """Fixed bundles sell often and unevenly, among baskets that are sold once. Copies are few, even, or of all."""
    repeats = counts[counts > 1]
    is_uneven = 2 * np.unique(repeats, return_counts=True)[1].max() < len(repeats)
    return bool(np.median(repeats) > _OFTEN and is_uneven and (counts == 1).mean() > _LEAST_SHARE)


def _have_near_twins(transactions: list[tuple[int, ...]]) -> np.ndarray:
    """Whether each is the same as another, once each of the two may drop an item."""
    variants = [{whole[:at] + whole[at + 1 :] for at in range(len(whole) + 1)} for whole in transactions]
    owners = Counter(variant for own in variants for variant in own)
    return np.array([any(owners[variant] > 1 for variant in own) for own in variants])
