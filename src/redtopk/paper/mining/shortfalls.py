"""What to say when the search cannot start, finds nothing, or stops short."""

import math

from ...candidates.filters import Filters, spell_support
from ...candidates.shortfalls import filtered_out, nothing_beats_chance, single_items
from ...chance.bounds import CountBound
from ...data.errors import NoCandidatesError, UsageError
from ...data.wording import option, setting
from ...measures.formulas import MEASURES
from .apriori import ItemsetSpace
from .prefixspan import SequenceSpace
from .search import Search
from .task import Task


def _searched(search: Search, size: int, pairs_from: float | None) -> str:
    return f"the pairs that {search.bound.spell(pairs_from)}" if pairs_from else f"the patterns of up to {size} items"


def what_was_searched(task: Task, search: Search, size: int, pairs_from: float | None, complete: float) -> str:
    searched = _searched(search, size, pairs_from)
    if complete < math.inf and complete != pairs_from:
        searched += f", and the larger ones that {search.bound.spell(complete)}"
    limit = setting(max_candidates=task.max_candidates)
    return f"the picks are exact among {searched}. The rest were not searched: they are more than {limit}"


def nothing_fits(task: Task, search: Search, size: int, floor: float) -> NoCandidatesError:
    return NoCandidatesError(
        f"no candidates are left among {_searched(search, size, floor)}, and the rest are more than "
        f"{setting(max_candidates=task.max_candidates)}. Raise that, or loosen the filters"
    )


def _by_support(task: Task, filters: Filters, limit: int) -> Search:
    space = (SequenceSpace if task.index.sequential else ItemsetSpace)(task.index, filters)
    return Search(space, CountBound(task.index, MEASURES["support"]), 1, limit, lambda size: 1, task.monitor)


def _highest_pair_count(task: Task) -> int:
    """With room for no pair at all, the floor ends up just above the commonest."""
    search = _by_support(task, task.filters, limit=0)
    floor = float(search.root_bounds.max(initial=0))
    while True:
        floor /= 2
        reached = search.run(floor, 2).floor
        if reached > floor:
            return max(search.bound.count_at(reached) - 1, 0)
        if floor < search.bound.negligible:
            return 0


def needs_threshold(task: Task) -> UsageError:
    """Suggests a count that is not a handful of baskets, and that leaves some thousands of patterns."""
    total, search = task.index.total, _by_support(task, Filters(), limit=20_000)
    count = max(2, min(total // 100, max(20, total // 1000)))
    while search.run(count / total, len(task.index.vocabulary) + 2).overflow:
        count = math.ceil(count * 1.25)
    what = setting(measure=task.scoring.measure.name) if task.filters.fdr is None else option("fdr")
    return UsageError(
        f"{what} needs {option('min_support')} or {option('min_count')}, since no bound limits its search. "
        f"For these transactions, try {setting(min_count=count)} (a support of {count / total:.2g})"
    )


def nothing_found(task: Task, search: Search) -> NoCandidatesError:
    index, filters = task.index, task.filters
    if error := single_items(index):
        return error
    best = _highest_pair_count(task) if search.min_count > 1 else 0
    if 0 < best < search.min_count:
        error = filtered_out(filters, task.scoring, f"; the highest support is {spell_support(best, index.total)}")
    return error or filtered_out(filters, task.scoring) or nothing_beats_chance(search.space.kind, task.scoring, index)
