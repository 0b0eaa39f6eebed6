"""Baskets, or sequences of baskets, as arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .ragged import Ragged
from .vocabulary import Vocabulary


class Transactions:
    """`baskets` holds item ids, in any order and perhaps repeated.

    With `events`, each basket is an event, and transaction i is the sequence of baskets `events[i]:events[i + 1]`.
    `weights` says how many times each transaction counts; `labels` are the user's own ids for them.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        baskets: Ragged,
        *,
        events: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        labels: Sequence[Any] | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.baskets = baskets
        self.events = events
        self.weights = weights
        self.labels = labels

    def __len__(self) -> int:
        return len(self.baskets) if self.events is None else len(self.events) - 1

    def occurrences(self) -> dict[str, int]:
        """How often each name is written."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        for _, block in self.baskets.blocks():
            np.add.at(counts, block.values, 1)
        return dict(zip(self.vocabulary.names, counts.tolist(), strict=True))

    def rename(self, new_names: Mapping[str, str]) -> None:
        """Items that get the same name become one."""
        old, self.vocabulary = self.vocabulary, Vocabulary()
        ids = np.array(self.vocabulary.add(new_names.get(name, name) for name in old.names), self.baskets.values.dtype)
        self.vocabulary.objects = old.objects
        self.vocabulary.aliases = {alias: int(ids[i]) for alias, i in old.aliases.items()}
        self.baskets = self.baskets.with_values(ids[self.baskets.values])

    def merge_case(self) -> None:
        self.rename(commonest_spellings(self.vocabulary, self.occurrences()))
        self.vocabulary.ignore_case = True


def commonest_spellings(vocabulary: Vocabulary, occurrences: Mapping[str, int]) -> dict[str, str]:
    """For each name that has case variants, the one written most often."""
    return {name: max(group, key=occurrences.__getitem__) for group in vocabulary.case_variants() for name in group}
