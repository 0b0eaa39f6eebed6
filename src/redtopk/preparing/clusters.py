"""The ways in which a table's rows may not be independent: a repeated id, a shared day, or being copies."""

import numpy as np

from ..data.calendar import week_of
from ..data.csr import distinct, scramble
from ..data.schema import Role, Type
from ..data.transactions import Clustering, Transactions
from ..reading.columns.rows import Rows
from ..reading.columns.times import instants

# Repeats matter if each row has so many others in its cluster on average, or one cluster has so many rows.
_FEW_REPEATS, _LARGE_CLUSTER = 0.05, 10


def clusterings(rows: Rows, transactions: Transactions, targets: list[int]) -> list[Clustering]:
    """`targets` are the columns of the outcome."""
    weights = transactions.float_weights()
    ignored = {col for col in rows.reading.given_roles if rows.schema[col].role is Role.LEFT_OUT}
    found = []
    for col in sorted(rows.columns.keys() - ignored - {*targets}):
        field = rows.schema[col]
        if field.type is Type.DATE:
            found.append(_by_date(rows, col, len(transactions)))
        elif field.role in (Role.ATTRIBUTE, Role.ID, Role.LEFT_OUT) and rows.profiles[col].names_things:
            codes, changes = rows.by_transaction(rows.columns[col].known_codes())
            if not changes.any():
                found.append(Clustering(field.name, _numbered(codes)))
    if rows.owners is None:
        found += _copies(rows, targets, weights)
    return [clustering for clustering in found if _repeats(clustering, weights)]


def _numbered(codes: np.ndarray) -> np.ndarray:
    """Codes from 0 with none unused. An empty cell is a cluster of its own."""
    is_used, is_blank = np.bincount(codes[codes >= 0], minlength=1) > 0, codes < 0
    numbers = (np.cumsum(is_used) - 1)[codes]
    numbers[is_blank] = np.count_nonzero(is_used) + np.arange(np.count_nonzero(is_blank))
    return numbers


def _by_date(rows: Rows, col: int, length: int) -> Clustering:
    """The day on which each transaction starts. Those with no date are together."""
    days = instants(rows, col, as_written=True).astype("M8[D]")
    if rows.owners is not None:
        firsts = np.full(length, np.datetime64("NaT"), days.dtype)
        np.fmin.at(firsts, rows.owners, days)
        days = firsts
    days, codes = np.unique(days, return_inverse=True)
    weeks = week_of(days.view(np.int64))
    months = days.astype("M8[M]").view(np.int64)
    coarser = (np.unique(periods, return_inverse=True)[1] for periods in (weeks, months, months // 3))
    return Clustering(rows.schema[col].name, codes, tuple(coarser), days)


def _copies(rows: Rows, targets: list[int], weights: np.ndarray) -> list[Clustering]:
    """Rows that agree in every attribute are one thing, if a measurement makes that unlikely to be an accident."""
    cols = [col for col in rows.columns if rows.schema[col].role is Role.ATTRIBUTE and col not in targets]
    if rows.weights is None and len(distinct(_hashes(rows, _most_varied(rows, cols)))) == len(rows):
        return []
    profiles = [rows.profiles[col] for col in cols]
    accidents = weights.sum() * np.prod([profile.agreement for profile in profiles])
    if accidents > 1 or not any(profile.is_measurement for profile in profiles):
        return []
    return [Clustering(None, np.unique(_hashes(rows, cols), return_inverse=True)[1])]


def _most_varied(rows: Rows, cols: list[int]) -> list[int]:
    """The few columns that are likeliest to tell all rows apart, so that the others need no look."""
    return sorted(cols, key=lambda col: len(rows.columns[col].values))[-5:]


def _hashes(rows: Rows, cols: list[int]) -> np.ndarray:
    hashes = np.zeros(len(rows), np.uint64)
    for col in cols:
        hashes += scramble(np.arange(len(rows.columns[col].values)), col).take(rows.columns[col].codes)
    return hashes


def _repeats(clustering: Clustering, weights: np.ndarray) -> bool:
    sizes = np.bincount(clustering.codes, weights)
    if clustering.coarser:
        return len(sizes) > 1
    return len(sizes) > 1 and (sizes @ (sizes - 1) >= _FEW_REPEATS * sizes.sum() or sizes.max() >= _LARGE_CLUSTER)
