"""Where S comes from, and how candidates of equal S rank."""

from typing import NamedTuple

import numpy as np

from ..chance.rules import are_productive
from ..data.errors import NoCandidatesError, UsageError
from ..data.patterns import Kind, Patterns
from ..data.wording import option, plural, setting
from ..measures.formulas import MEASURES
from .counted import Candidates
from .scoring import Scoring, scoring_of

MAX_SCORE = 1e300  # sums of scores must stay finite


def scoring_for(kind: Kind, name: str | None, mined: bool, scored: bool) -> Scoring | None:
    """The measure to compute, or None to take the scores that came with the patterns."""
    if name is None:
        return None if scored else scoring_of("surprise" if mined or kind is Kind.RULE else "support")
    fitting = {
        Kind.RULE: [name for name, measure in MEASURES.items() if measure.of_rules or measure.of_excess],
        Kind.ITEMSET: [name for name, measure in MEASURES.items() if measure.of_itemsets or measure.of_excess],
        Kind.SEQUENCE: ["surprise", "support"],
    }[kind]
    if name not in fitting:
        hint = f". Give {setting(rules=True)} to derive rules from the itemsets" * (kind is Kind.ITEMSET)
        raise UsageError(f"{setting(measure=name)} is not defined for {kind}s, which take {', '.join(fitting)}{hint}")
    return scoring_of(name)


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


def score_all(candidates: Candidates, scoring: Scoring | None, productive: bool, notes: list[str]) -> Scored:
    scores = scoring.evaluate(candidates) if scoring else candidates.patterns.scores
    assert scores is not None
    usable = scores > -np.inf
    if not usable.all():
        name = scoring.measure.name if scoring else "score"
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: the {name} of every pattern is undefined or -inf")
        notes.append(f"left out {plural(int((~usable).sum()), 'pattern')} whose {name} is undefined or -inf")
    if productive:
        usable &= np.concatenate([are_productive(some.split_chance) for some in candidates.slices()])
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: {option('productive')} removed every rule")
    candidates, scores = candidates.keep(usable), scores if usable.all() else scores[usable]
    finite = scores < np.inf
    if (extreme := finite & (np.abs(scores) > MAX_SCORE)).any():
        raise candidates.error(int(extreme.argmax()), f"the score is beyond the limit of ±{MAX_SCORE:g}")
    if finite.all():
        return Scored(candidates, scores, scores)
    return Scored(candidates, scores, np.where(finite, scores, scores[finite].max() if finite.any() else 1))
