"""Lower a floor on the score until nothing below it could win or tie any round of the selection."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..candidates.choice import MARGIN, Choice, Ranking, choose, nothing_beats_chance
from ..candidates.counted import Candidates
from ..candidates.filters import Filters, narrow, spell_support
from ..candidates.rules import rules_per_itemset
from ..candidates.significance import SURPRISE, VALUE
from ..counting.index import Index
from ..data.csr import CSR
from ..data.errors import NoCandidatesError, Origin, UsageError
from ..data.monitor import Monitor
from ..data.patterns import Kind, Patterns
from ..data.wording import option, quote, setting
from ..measures.formulas import MEASURES, Measure
from .apriori import Itemsets, Rules
from .bounds import AnySideBound, CountBound, SurpriseBound, ValueBound
from .prefixspan import Sequences
from .search import Found, Search

MAX_CONDITIONS = 3  # of a rule by surprise, unless max_size says otherwise
# The floor falls by at most this factor at a time, since patterns multiply as it falls; faster while they are few.
_STEP, _FAST_STEP, _FEW = 0.6, 0.3, 500


class Mined(NamedTuple):
    choice: Choice
    notes: list[str]
    visited: int
    max_size: int | None  # up to which all were searched, if the limit left out larger ones that might have mattered
    min_count: int | None  # likewise, where the bound is one on the count


@dataclass(repr=False, eq=False)
class Task:
    index: Index
    origin: Origin
    measure: Measure
    filters: Filters
    ranking: Ranking
    max_candidates: int
    monitor: Monitor
    similar: float | None = None  # also find what is in this share of a pick's transactions, if counts bound the search


def descend(task: Task) -> Mined:
    search, max_size = _search_for(task)
    conditions = (
        MAX_CONDITIONS if task.measure is SURPRISE and not (task.filters.max_size or task.filters.min_size) else None
    )
    if task.filters.fdr is None and search.bound.is_bound:
        floor = _STEP * float(np.sort(search.root_bounds)[-2:].min(initial=np.inf))
    elif task.filters.min_support is None and task.filters.min_count is None:
        raise _needs_threshold(task)
    else:  # a test ranks all the rules, and a measure with no bound needs them all too
        floor = 0.0

    size, larger, visited = max_size, list[Found](), 0  # `larger` keeps the sizes that no longer fit
    complete, overflowed = math.inf, -math.inf  # the lowest floor at which all sizes fitted; the highest at which not
    while True:
        floor = floor if search.bound.negligible <= floor < math.inf else 0.0
        outcome = search.run(floor, size)
        if outcome.overflow:
            overflowed, size = max(overflowed, floor), max(outcome.overflow - 1, 2)
            if outcome.overflow == 2:
                outcome = search.run(floor, size)
        is_stuck = outcome.floor > floor
        if size == max_size:
            complete = outcome.floor
        larger = outcome.levels + [level for level in larger if level.codes.shape[1] > size]

        notes: list[str] = []
        try:
            candidates = narrow(_candidates(task, search, larger), task.filters, notes, max_conditions=conditions)
            choice = choose(candidates, task.measure, task.ranking, task.monitor, notes)
            needed = wanted = max(choice.contending(task.ranking.k), 0.0) if floor else 0.0
        except NoCandidatesError:
            if floor and not is_stuck:
                is_far = outcome.visited < _FEW or not any(len(level.counts) for level in larger)
                floor *= _FAST_STEP if is_far else _STEP
                continue
            if complete > 0:
                raise _nothing_fits(task, search, size, outcome.floor) from None
            raise
        if task.similar and task.measure.ceiling:
            least = math.ceil(choice.candidates.counts[choice.picks].min() * task.similar)
            wanted = min(needed, float(task.measure.ceiling(np.array(least), task.index.total)))
        if floor > wanted and not is_stuck:
            is_easy = outcome.visited < _FEW or outcome.visited < 1.5 * visited or size == 2
            floor, visited = max(wanted, floor * (_FAST_STEP if is_easy else _STEP)), outcome.visited
        elif overflowed < needed * (1 - MARGIN) and needed < complete and size < max_size:
            floor, size = needed, max_size  # the floor had fallen further than it needed to
        else:
            break

    needed = max(choice.contending(task.ranking.k), 0.0) if task.filters.fdr is None and floor else 0.0
    if complete <= needed:
        if complete > wanted:
            notes.append(f"the explanation counts only the patterns that {search.bound.spell(complete)}")
        return Mined(choice, notes, outcome.visited, None, None)
    notes.append(_what_was_searched(task, search, size, outcome.floor if is_stuck else None, complete))
    by_count = not task.measure.of_excess and complete < math.inf
    return Mined(choice, notes, outcome.visited, size - is_stuck, search.bound.count_at(complete) if by_count else None)


def _search_for(task: Task) -> tuple[Search, int]:
    """The search that fits the kind of pattern and the measure, and the most items in a pattern."""
    index, measure, filters = task.index, task.measure, task.filters
    is_rule = filters.kind_of_picks(Kind.SEQUENCE if index.sequential else Kind.ITEMSET, index.vocabulary) is Kind.RULE
    rhs_size = filters.max_rhs_size or 1
    usual = (
        2
        if measure is VALUE
        else MAX_CONDITIONS + rhs_size
        if is_rule and measure is SURPRISE
        else len(index.vocabulary)
    )
    max_size = filters.max_size or max(usual, filters.min_size or 2)
    by_right_side = is_rule and rhs_size == 1 and filters.fdr is None and measure.of_excess is not None
    space = Sequences(index, filters) if index.sequential else (Rules if by_right_side else Itemsets)(index, filters)
    derives = is_rule and not by_right_side

    bound = CountBound(index, measure)
    if measure is VALUE:
        if not index.sales:
            raise UsageError(f"{setting(measure='value')} needs {option('value_column')}")
        bound = CountBound(index, measure) if derives else ValueBound(index, max_size)
    elif measure is SURPRISE:
        bound = (
            AnySideBound(index) if derives else SurpriseBound(index, space.item_counts, space.kind is not Kind.ITEMSET)
        )

    def cost(size: int) -> int:
        return rules_per_itemset(size, rhs_size) if derives else 1

    min_count = max(filters.least_count(index.total), 1)
    return Search(space, bound, min_count, task.max_candidates, cost, task.monitor), max_size


def _candidates(task: Task, search: Search, levels: list[Found]) -> Candidates:
    if not any(len(level.counts) for level in levels):
        raise _nothing_found(task, search)
    codes = CSR.concatenate([CSR.from_matrix(level.codes) for level in levels])
    patterns = Patterns(search.space.kind, task.index.vocabulary, codes.compact())
    candidates = Candidates(patterns, task.index, task.origin, np.concatenate([level.counts for level in levels]))
    if search.bound.needs_expected:
        candidates.bounds = np.concatenate([level.bounds for level in levels])
    return candidates


def _what_was_searched(task: Task, search: Search, size: int, pairs_from: float | None, complete: float) -> str:
    searched = (
        f"the pairs that {search.bound.spell(pairs_from)}" if pairs_from else f"the patterns of up to {size} items"
    )
    if complete < math.inf and complete != pairs_from:
        searched += f", and the larger ones that {search.bound.spell(complete)}"
    limit = setting(max_candidates=task.max_candidates)
    return f"the picks are exact among {searched}. The rest were not searched: they are more than {limit}"


def _nothing_fits(task: Task, search: Search, size: int, floor: float) -> NoCandidatesError:
    searched = f"the pairs that {search.bound.spell(floor)}" if floor else f"the patterns of up to {size} items"
    return NoCandidatesError(
        f"no candidates are left among {searched}, and the rest are more than "
        f"{setting(max_candidates=task.max_candidates)}. Raise that, or loosen the filters"
    )


def _highest_pair_count(task: Task) -> int:
    """With room for no pair at all, the floor ends up just above the commonest."""
    index, filters = task.index, task.filters
    bound, space = CountBound(index, MEASURES["support"]), (Sequences if index.sequential else Itemsets)(index, filters)
    search = Search(space, bound, 1, 0, lambda size: 1, task.monitor)
    floor = float(search.root_bounds.max(initial=0))
    while (reached := search.run(floor := floor / 2, 2).floor) == floor >= bound.negligible:
        pass
    return max(bound.count_at(reached) - 1, 0) if reached > floor else 0


def _needs_threshold(task: Task) -> UsageError:
    """Suggests a count that is not a handful of baskets, and that leaves some thousands of patterns."""
    total = task.index.total
    count = max(2, min(total // 100, max(20, total // 1000)))
    search = Search(
        Itemsets(task.index, Filters()),
        CountBound(task.index, MEASURES["support"]),
        1,
        20_000,
        lambda _: 1,
        task.monitor,
    )
    while search.run(count / total, len(task.index.vocabulary) + 2).overflow:
        count = math.ceil(count * 1.25)
    what = setting(measure=task.measure.name) if task.filters.fdr is None else option("fdr")
    return UsageError(
        f"{what} needs {option('min_support')} or {option('min_count')}, since no bound limits its search. "
        f"For these transactions, try {setting(min_count=count)} (a support of {count / total:.2g})"
    )


def _nothing_found(task: Task, search: Search) -> NoCandidatesError:
    index, filters = task.index, task.filters
    if (index.sizes() + bool(index.vocabulary.targets)).max() < 2:
        if index.sequential:
            return NoCandidatesError(
                "no sequence has more than one event. Are the ids and the times the right columns?"
            )
        example = "".join(f", such as {quote(name)}" for name in index.vocabulary.names[:1])
        question = f"Is the separator wrong ({option('transactions_separator')})?"
        return NoCandidatesError(f"no transaction has more than one item{example}. {question}")
    names = ("min_support", "min_count", "max_size", "rhs", "lhs", "include", "exclude", "min_confidence")
    given = ", ".join(option(name) for name in names if filters.given(name))
    if task.measure.of_excess and not given:
        return nothing_beats_chance(search.space.kind, task.measure)
    best = _highest_pair_count(task) if search.min_count > 1 else 0
    also = " and is more frequent than expected" * bool(task.measure.of_excess)
    also = f"; the highest support is {spell_support(best, index.total)}" if 0 < best < search.min_count else also
    return NoCandidatesError(
        f"no candidates are left: no pattern of two or more items passes {given or 'at all'}{also}"
    )
