"""Candidates with their significance S, and how those of equal S rank."""

from typing import NamedTuple

import numpy as np

from ..data.patterns import Kind, Patterns
from .counted import Candidates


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
