"""The way out where allowing for size leaves nothing: in a toy file, each kind of basket has a size of its own."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ..chance.pairs import PairChance, may_pair
from ..counting import Database
from ..counting.pairs import count_pairs
from ..counting.sums import Ranker
from ..data.errors import NoCandidatesError
from ..data.patterns import Kind
from .problem import Dataset
from .scoring import Scoring, scoring_of

Found = TypeVar("Found")
_FIRST_ITEMS = 64  # whose pairs are tried first. In all but toy files, one of those settles it


def unless_size_explains_all(
    find: Callable[[Dataset, list[str]], Found], data: Dataset, scoring: Scoring | None, adjust: Collection[Any]
) -> Found:
    """Call `find` with the data and the notes so far, and again without the strata by size if those left nothing."""
    database = data.database
    if scoring:
        scoring.check(database)
    try:
        return find(data, [])
    except NoCandidatesError:
        is_default = database.by_size and "size" not in adjust and not database.outcome and len(database.strata) > 1
        if not (scoring and scoring.allows_for_chance and is_default) or _has_surprising_pair(database):
            raise
    note = f"the {data.provenance.unit}s' sizes alone explain every pair, so the picks do not allow for size"
    return find(data.without_size(), [note])


def _has_surprising_pair(database: Database) -> bool:
    totals = database.item_counts.totals
    items = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals > 1)]
    bound = scoring_of("surprise").bound(database, Kind.ITEMSET, Kind.ITEMSET, 2)
    are_apart = partial(may_pair, database.vocabulary.grouping[0], [])
    done = 0
    while done < len(items):
        some = items[: max(4 * done, _FIRST_ITEMS)]
        chance = PairChance.of(database, some, bound, 2, are_apart)
        if database.leaders(partial(count_pairs, items=some, start=done), Ranker(chance.bounds, 0)).bar > -np.inf:
            return True
        done = len(some)
    return False
