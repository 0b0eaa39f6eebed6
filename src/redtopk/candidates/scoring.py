"""What the search and the selector may assume about a measure: its bounds, and its defaults.

A measure that has no class here is never pruned by another's bounds.
"""

from collections.abc import Callable

import numpy as np

from ..chance.bounds import AnySideBound, CountBound, SurpriseBound, ValueBound, most_by_item
from ..chance.copies import copy_effect
from ..chance.rules import are_productive
from ..chance.splits import MAX_SPLITS, worst_splits
from ..chance.surprise import upper_bound
from ..counting import Database, count_parts
from ..data.csr import distinct
from ..data.errors import UsageError
from ..data.patterns import Kind
from ..data.wording import option, quote, setting
from ..measures.formulas import MEASURES, Measure
from .counted import Candidates

MAX_CONDITIONS = 3  # of a rule by surprise, unless a size is given

# Gives an upper bound on each candidate's score, and −inf for what is no candidate after all.
Step = Callable[[Candidates], np.ndarray]


class Scoring:
    has_themes = False  # whether the conditional method can rank by it
    wants_productive = False  # whether rules must be productive
    max_conditions: int | None = None  # of a mined rule, by default
    shortfall = "has a score"  # "no itemset ..."

    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self.allows_for_chance = measure.of_excess is not None

    def check(self, database: Database) -> None:
        """Refuse transactions that it cannot score."""

    def evaluate(self, candidates: Candidates) -> np.ndarray:
        measure = self.measure
        return measure.of_excess(candidates) if measure.of_excess else measure(candidates.table)

    def max_size(self, kind: Kind, items: int, rhs_size: int) -> int:
        """The default limit on the items of a mined pattern."""
        return self.max_conditions + rhs_size if self.max_conditions and kind is Kind.RULE else items

    def bound(self, database: Database, grown: Kind, picked: Kind, max_size: int) -> CountBound:
        """The bound for a search that grows one kind of pattern, from which the kind to pick may be derived."""
        return CountBound(database, self.measure)

    def steps(self, candidates: Candidates, productive: bool) -> list[Step]:
        """Ever tighter and dearer bounds, and last the score itself."""

        def exact(some: Candidates) -> np.ndarray:
            scores = self.evaluate(some)
            is_endless = np.isnan(some.chance.expected) & (some.patterns.codes.sizes > 1)
            if some.patterns.kind is Kind.ITEMSET and is_endless.any():
                first = int(is_endless.argmax())
                name = quote(some.patterns.spell(first))
                cause = f"{name} has more splits to try than the limit of {MAX_SPLITS:,}; give {setting(max_size=17)}"
                raise some.error(first, cause)
            if productive:
                alive = np.flatnonzero(scores > -np.inf)
                scores[alive[~are_productive(some.take(alive).split_chance)]] = -np.inf
            return scores

        return [*self._bounding_steps(candidates, productive), exact]

    def _bounding_steps(self, candidates: Candidates, productive: bool) -> list[Step]:
        return []


class BySurprise(Scoring):
    has_themes = wants_productive = True
    max_conditions = MAX_CONDITIONS
    shortfall = "is more frequent than expected"

    def bound(self, database: Database, grown: Kind, picked: Kind, max_size: int) -> CountBound:
        if picked is Kind.SEQUENCE:  # its count says nothing of its steps
            return super().bound(database, grown, picked, max_size)
        return SurpriseBound(database, grown, copy_effect(database)) if grown is picked else AnySideBound(database)

    def _bounding_steps(self, candidates: Candidates, productive: bool) -> list[Step]:
        is_bounded = candidates.bounds is not None  # the search has then taken the first step
        if candidates.patterns.kind is Kind.ITEMSET:
            return [_by_single_items] if is_bounded else [_by_item_shares, _by_single_items]
        is_dear = productive or candidates.database.contexts
        if candidates.patterns.kind is Kind.SEQUENCE:
            return []
        return [_by_single_items] if is_dear and not is_bounded else []


def _by_item_shares(itemsets: Candidates) -> np.ndarray:
    items = itemsets.patterns.items
    used = distinct(items.values)
    most = most_by_item(itemsets.database, used)
    counts, bounds = count_parts(itemsets.database, items), np.empty(len(itemsets))
    for places, matrix in items.by_size(np.arange(len(itemsets))):
        bounds[places] = upper_bound(counts[places], (most[column] for column in used.searchsorted(matrix.T)))
    return np.where(bounds > 0, bounds, -np.inf)


def _by_single_items(itemsets: Candidates) -> np.ndarray:
    expected = worst_splits(itemsets.database, itemsets.patterns, itemsets.counts, singles_only=True).expected
    return itemsets.split_chance.surprise_against(expected)


class ByValue(Scoring):
    has_themes = True
    shortfall = "beats chance"

    def check(self, database: Database) -> None:
        if not database.sales:
            raise UsageError(f"{setting(measure='value')} needs {option('value_column')}")

    def max_size(self, kind: Kind, items: int, rhs_size: int) -> int:
        return 2

    def bound(self, database: Database, grown: Kind, picked: Kind, max_size: int) -> CountBound:
        return ValueBound(database, max_size) if grown is picked else CountBound(database, self.measure)

    def _bounding_steps(self, candidates: Candidates, productive: bool) -> list[Step]:
        return [_by_top_sales] if candidates.bounds is None else []


def _by_top_sales(candidates: Candidates) -> np.ndarray:
    items, sales = candidates.patterns.items, candidates.database.sales
    assert sales
    return items.fold(np.add, sales.most(items.values, candidates.counts.repeat(items.sizes)))


_CLASSES = {"surprise": BySurprise, "value": ByValue}


def scoring_of(name: str) -> Scoring:
    return _CLASSES.get(name, Scoring)(MEASURES[name])


def scoring_for(kind: Kind, name: str) -> Scoring:
    """The scoring of a measure, which must be defined for this kind of pattern."""
    fitting = {
        Kind.RULE: [name for name, measure in MEASURES.items() if measure.of_rules or measure.of_excess],
        Kind.ITEMSET: [name for name, measure in MEASURES.items() if measure.of_itemsets or measure.of_excess],
        Kind.SEQUENCE: ["surprise", "support"],
    }[kind]
    if name not in fitting:
        hint = f". Give {setting(rules=True)} to derive rules from the itemsets" if kind is Kind.ITEMSET else ""
        raise UsageError(f"{setting(measure=name)} is not defined for {kind}s, which take {', '.join(fitting)}{hint}")
    return scoring_of(name)
