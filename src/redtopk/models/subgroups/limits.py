"""Which groups may be picked."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...chance.regression import Fit
from ...counting.groups import Conjunction
from ...data.vocabulary import Vocabulary

MOST_CONDITIONS = 3


class Limits(NamedTuple):
    allowed: np.ndarray  # by condition
    marks: list[np.ndarray]  # a group needs a condition from each
    is_higher_only: bool
    sizes: range  # in conditions
    least_count: int
    least_confidence: float

    @classmethod
    def of(
        cls, filters: Filters, vocabulary: Vocabulary, head: int | None, total: int, is_higher_only: bool
    ) -> "Limits":
        """The limits that the filters set. `head` is the outcome, if that is an item."""
        exclude, include, lhs = (filters.marks(name, vocabulary)[:-1] for name in ("exclude", "include", "lhs"))
        allowed, marks = ~exclude, [include, lhs]
        if head is not None:
            kinds = vocabulary.grouping[0][:-1]
            allowed &= (kinds != kinds[head]) & allowed[head]
            marks = [lhs] if include[head] else marks
        # A size counts the outcome as one more item.
        sizes = range((filters.min_size or 0) - 1, int(min(filters.max_size or math.inf, MOST_CONDITIONS + 1)))
        least, confidence = max(filters.least_count(total), 2), float(filters.share("min_confidence") or 0)
        return cls(allowed, [named for named in marks if named.any()], is_higher_only, sizes, least, confidence)

    def is_asked(self, condition: int) -> bool:
        return any(named[condition] for named in self.marks)

    def given(self, group: Conjunction) -> Conjunction:
        """The conditions within which the asked ones are tested: else any true group would do, with those added."""
        return tuple(condition for condition in group if not self.is_asked(condition)) if self.marks else ()

    def are_borne_out(self, fit: Fit, *sums: np.ndarray) -> np.ndarray:
        """Whether enough transactions agree with each group."""
        return fit.agreeing(*sums) > np.maximum(self.least_count - 0.5, self.least_confidence * sums[0] - 1e-6)


def without_opposite(vocabulary: Vocabulary) -> np.ndarray:
    """By condition: whether it is a label or an item whose opposite is no condition. Only those may hold most rows."""
    labels = [name for name in vocabulary.names if name not in vocabulary.thresholds]
    columns = {name: vocabulary.groups.get(name) for name in labels if name in vocabulary.conditions}
    values = Counter(columns.values())
    paired = {name for name, column in columns.items() if column is not None and values[column] == 2}
    return np.array([name not in paired and name not in vocabulary.thresholds for name in vocabulary.names], bool)
