"""Where S comes from, and how candidates of equal S rank."""

from typing import NamedTuple

import numpy as np

from ..errors import NoCandidatesError, UsageError, plural
from ..measures.formulas import MEASURES, Measure
from ..options import Options
from ..patterns import Kind
from . import Candidates

MAX_SCORE = 1e300  # sums of scores must stay finite


def measure_for(kind: Kind, scored: bool, options: Options) -> Measure | None:
    """The measure to compute, or None to take the scores that came with the patterns."""
    if options.measure is None:
        return None if scored else MEASURES["leverage" if kind is Kind.RULE else "support"]
    fitting = {
        Kind.RULE: [name for name, measure in MEASURES.items() if measure.of_rules],
        Kind.ITEMSET: [name for name, measure in MEASURES.items() if measure.of_itemsets],
        Kind.SEQUENCE: ["support"],
    }[kind]
    if options.measure not in fitting:
        hint = ". Give --rules to derive rules from the itemsets" if kind is Kind.ITEMSET else ""
        raise UsageError(
            f"--measure {options.measure} is not defined for {kind}s, which take {', '.join(fitting)}{hint}"
        )
    return MEASURES[options.measure]


class Scored(NamedTuple):
    candidates: Candidates
    scores: np.ndarray  # as shown: may be +inf
    significance: np.ndarray  # as selected with: +inf counts as the largest finite score

    def break_tie(self, tied: np.ndarray) -> int:
        """Infinite scores first; among rules then the higher confidence, larger count, fewer items; then the first."""
        infinite = np.isinf(self.scores[tied])
        tied = tied[infinite] if infinite.any() else tied
        if len(tied) == 1 or self.candidates.patterns.kind is not Kind.RULE:
            return int(tied[0])
        rules = self.candidates.take(tied)
        counts, best = rules.rule_counts, np.arange(len(tied))
        for merit in (counts.ab / counts.a.clip(min=1), counts.ab, -rules.patterns.codes.sizes):
            best = best[merit[best] == merit[best].max()]
        return int(tied[best[0]])


def score(candidates: Candidates, measure: Measure | None, notes: list[str]) -> Scored:
    scores = measure(candidates.table) if measure else candidates.patterns.scores
    assert scores is not None
    usable = scores > -np.inf
    if not usable.all():
        name = measure.name if measure else "score"
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: the {name} of every pattern is undefined or -inf")
        notes.append(f"left out {plural(int((~usable).sum()), 'pattern')} whose {name} is undefined or -inf")
        candidates, scores = candidates.keep(usable), scores[usable]
    finite = scores < np.inf
    if (extreme := finite & (np.abs(scores) > MAX_SCORE)).any():
        raise candidates.error(int(extreme.argmax()), f"the score is beyond the limit of ±{MAX_SCORE:g}")
    if finite.all():
        return Scored(candidates, scores, scores)
    return Scored(candidates, scores, np.where(finite, scores, scores[finite].max() if finite.any() else 1))
