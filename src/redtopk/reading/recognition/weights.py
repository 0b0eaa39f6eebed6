"""Whether a column that is named as a count says how many like rows each row stands for."""

import numpy as np

from ...data.notes import Note
from ...data.schema import Role
from ...data.transactions import Transactions
from ...data.wording import option, setting
from ..columns.names import words
from ..columns.rows import Rows
from ..columns.values import numbers
from ..columns.whole_profile import WholeProfile
from ..layouts.weights import weights
from ..parameters import TransactionOptions

_LIKELY_REPEATS = 1 / 2  # pairs of equal rows that chance would give; with fewer, their absence says nothing
_COUNTS_AMONG_TYPOS = 1 / 2  # of the cells, more are counts; reading the weights then names the line of an odd one
_MOSTLY_ONES = 1 / 2  # the share of the counts that are 1, where a wide table was tallied


def are_counts(rows: Rows, col: int, notes: list[Note]) -> bool:
    """Whether a table's column that is named as a count is one. A note says how to have it otherwise."""
    counts, name = numbers(rows, col, strict=False), rows.sample.titles[col]
    if np.mean(counts >= 0) <= _COUNTS_AMONG_TYPOS:
        return False
    is_tally, may_be_mass = _is_tally(rows, col, counts), words(name) == "weight"
    if is_tally and not may_be_mass:
        undo = setting(column=f"{name}=attribute")
        notes.append(f"took {rows.title(col)} for how many like rows each stands for; {undo} turns that off")
        return True
    if not (counts % 1 > 0).any() and (is_tally or not may_be_mass):
        fix = setting(column=f"{name}=weight")
        notes.append(f"each row counts once; if {rows.title(col)} says how many like rows it stands for, give {fix}")
    return False


def _is_tally(rows: Rows, col: int, counts: np.ndarray) -> bool:
    """Whether the other columns have each combination once, and that is no accident."""
    others = [profile for other, profile in rows.profiles.items() if other != col and rows.sample.keys[other]]
    if not others or any(_is_too_fine(profile, len(rows)) for profile in others):
        return False
    combinations, repeats = np.zeros(len(rows), np.int64), len(rows) * (len(rows) - 1) / 2
    for profile in others:
        codes, values = profile.column
        combinations = np.unique(combinations * len(values) + codes, return_inverse=True)[1]
        repeats *= profile.agreement
    is_no_accident = repeats >= _LIKELY_REPEATS or np.mean(counts == 1) > _MOSTLY_ONES
    return bool(combinations.max() + 1 == len(rows) and is_no_accident)


def _is_too_fine(profile: WholeProfile, rows: int) -> bool:
    """Whether nobody would count rows by it: it has a value for each row, or is a fine measurement."""
    values = len(profile.column.values)
    return values >= rows or (profile.is_measurement and (not profile.are_whole or values > rows / 4))


def basket_weights(
    found: Transactions, rows: Rows, options: TransactionOptions, notes: list[Note]
) -> np.ndarray | None:
    """How often each basket occurs, if a column beside the baskets says so."""
    col = rows.having(Role.WEIGHT)
    if col is None:
        if options.weighted:
            cause = f"{option('weighted')} needs a column named count or weight, beside the baskets"
            raise rows.sample.origin.error(None, cause)
        return None
    if options.weighted:
        return weights(rows, col)
    if options.gives(Role.WEIGHT) or _is_tally_of_baskets(found, rows, col):
        notes.append(f"took {rows.title(col)} for how often each basket occurs")
        return weights(rows, col)
    fix = setting(weighted=True)
    notes.append(f"each row counts once; if {rows.title(col)} says how often its basket occurs, give {fix}")
    return None


def _is_tally_of_baskets(found: Transactions, rows: Rows, col: int) -> bool:
    """Whether each basket comes once, with no id, and with counts that are not the baskets' sizes."""
    counts, baskets = numbers(rows, col, strict=False), found.baskets
    if found.events is not None or (counts % 1).any() or (counts == baskets.sizes).all():
        return False
    has_ids = any(rows.sample.keys[column] for column in rows.reading.layout.ids)
    return not has_ids and bool((baskets.as_sets().first_equal() == np.arange(len(baskets))).all())
