"""Where S comes from, and how candidates of equal S rank."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..counting import Database, count_parts
from ..data.errors import NoCandidatesError, UsageError
from ..data.patterns import Kind, Patterns
from ..data.wording import option, plural, quote, setting
from ..measures.formulas import MEASURES, Measure
from ..measures.surprise import deviance, most_per_transaction, upper_bound
from .counted import Candidates
from .evidence import are_productive
from .splits import MAX_SPLITS, worst_splits

MAX_SCORE = 1e300  # sums of scores must stay finite
SURPRISE, VALUE = MEASURES["surprise"], MEASURES["value"]

# Gives an upper bound on each candidate's score, and −inf for what is no candidate after all.
Step = Callable[[Candidates], np.ndarray]


def measure_for(kind: Kind, name: str | None, mined: bool, scored: bool) -> Measure | None:
    """The measure to compute, or None to take the scores that came with the patterns."""
    if name is None:
        return None if scored else SURPRISE if mined or kind is Kind.RULE else MEASURES["support"]
    fitting = {
        Kind.RULE: [name for name, measure in MEASURES.items() if measure.of_rules or measure.of_excess],
        Kind.ITEMSET: [name for name, measure in MEASURES.items() if measure.of_itemsets or measure.of_excess],
        Kind.SEQUENCE: ["surprise", "support"],
    }[kind]
    if name not in fitting:
        hint = f". Give {setting(rules=True)} to derive rules from the itemsets" * (kind is Kind.ITEMSET)
        raise UsageError(f"{setting(measure=name)} is not defined for {kind}s, which take {', '.join(fitting)}{hint}")
    return MEASURES[name]


def evaluate(measure: Measure, candidates: Candidates) -> np.ndarray:
    return measure.of_excess(candidates) if measure.of_excess else measure(candidates.table)


class Scored(NamedTuple):
    candidates: Candidates
    scores: np.ndarray  # as shown: may be +inf
    significance: np.ndarray  # as selected with: +inf counts as the largest finite score

    def break_tie(self, tied: np.ndarray) -> int:
        """Infinite scores first; among rules then the higher confidence, larger count, fewer items.

        Last comes the earlier line, or for mined patterns the fewer items and then their names.
        """
        patterns, infinite = self.candidates.patterns, np.isinf(self.scores[tied])
        tied = tied[infinite] if infinite.any() else tied
        if len(tied) > 1 and patterns.kind is Kind.RULE:
            counts, best = self.candidates.take(tied).rule_counts, np.arange(len(tied))
            for merit in (counts.ab / counts.a.clip(min=1), counts.ab, -patterns.codes.sizes[tied]):
                best = best[merit[best] == merit[best].max()]
            tied = tied[best]
        return int(tied[0] if len(tied) == 1 or patterns.lines is not None else _first_by_name(patterns, tied))


def _first_by_name(patterns: Patterns, these: np.ndarray) -> int:
    places, codes = next(patterns.codes.by_size(these))
    codes = codes.astype(np.int64)
    parts, ranks = codes // patterns.stride, patterns.vocabulary.ranks.take(codes % patterns.stride)
    order = (parts if patterns.kind is Kind.SEQUENCE else ranks).argsort(axis=1)
    ranks, parts = np.take_along_axis(ranks, order, axis=1), np.take_along_axis(parts, order, axis=1)
    return int(these[places[np.lexsort([*parts.T[::-1], parts.sum(axis=1), *ranks.T[::-1]])[0]]])


def check_sales(measure: Measure | None, database: Database) -> None:
    if measure is VALUE and not database.sales:
        raise UsageError(f"{setting(measure='value')} needs {option('value_column')}")


def score_all(candidates: Candidates, measure: Measure | None, productive: bool, notes: list[str]) -> Scored:
    scores = evaluate(measure, candidates) if measure else candidates.patterns.scores
    assert scores is not None
    usable = scores > -np.inf
    if not usable.all():
        name = measure.name if measure else "score"
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: the {name} of every pattern is undefined or -inf")
        notes.append(f"left out {plural(int((~usable).sum()), 'pattern')} whose {name} is undefined or -inf")
    if productive:
        usable &= np.concatenate([are_productive(some) for some in candidates.slices()])
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: {option('productive')} removed every rule")
    candidates, scores = candidates.keep(usable), scores if usable.all() else scores[usable]
    finite = scores < np.inf
    if (extreme := finite & (np.abs(scores) > MAX_SCORE)).any():
        raise candidates.error(int(extreme.argmax()), f"the score is beyond the limit of ±{MAX_SCORE:g}")
    if finite.all():
        return Scored(candidates, scores, scores)
    return Scored(candidates, scores, np.where(finite, scores, scores[finite].max() if finite.any() else 1))


def steps_to_score(candidates: Candidates, measure: Measure, productive: bool) -> list[Step]:
    """For a measure that allows for chance: ever tighter and dearer bounds, and last the score itself."""

    def exact(some: Candidates) -> np.ndarray:
        scores = evaluate(measure, some)
        if (
            some.patterns.kind is Kind.ITEMSET
            and (endless := np.isnan(some.expected) & (some.patterns.codes.sizes > 1)).any()
        ):
            name = quote(some.patterns.spell(int(endless.argmax())))
            cause = f"{name} has more splits to try than the limit of {MAX_SPLITS:,}; give {setting(max_size=17)}"
            raise some.error(int(endless.argmax()), cause)
        if productive:
            alive = np.flatnonzero(scores > -np.inf)
            scores[alive[~are_productive(some.take(alive))]] = -np.inf
        return scores

    def before_the_test(some: Candidates) -> np.ndarray:
        return evaluate(measure, some)

    is_bounded = candidates.bounds is not None  # the search has then taken the first step
    if measure is VALUE:
        return [exact] if is_bounded else [_by_top_sales, exact]
    if candidates.patterns.kind is Kind.ITEMSET:
        return [_by_single_items, exact] if is_bounded else [_by_item_shares, _by_single_items, exact]
    return [before_the_test, exact] if productive and not is_bounded else [exact]


def _by_item_shares(itemsets: Candidates) -> np.ndarray:
    items, database = itemsets.patterns.items, itemsets.database
    most = most_per_transaction(itemsets.item_counts() / database.strata)
    counts, bounds = count_parts(database, items), np.empty(len(itemsets))
    for places, matrix in items.by_size(np.arange(len(itemsets))):
        bounds[places] = upper_bound(counts[places], most, matrix)
    return np.where(bounds > 0, bounds, -np.inf)


def _by_single_items(itemsets: Candidates) -> np.ndarray:
    return deviance(itemsets.counts, worst_splits(itemsets.database, itemsets.patterns, itemsets.counts, True).expected)


def _by_top_sales(candidates: Candidates) -> np.ndarray:
    items, sales = candidates.patterns.items, candidates.database.sales
    assert sales
    return items.fold(np.add, sales.most(items.values, candidates.counts.repeat(items.sizes)))
