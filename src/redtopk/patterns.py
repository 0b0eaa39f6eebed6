"""Itemsets, rules and sequential patterns as arrays."""

from collections.abc import Hashable, Sequence
from enum import StrEnum
from functools import cached_property

import numpy as np

from .ragged import Ragged
from .vocabulary import Vocabulary


class Kind(StrEnum):
    ITEMSET = "itemset"
    RULE = "rule"
    SEQUENCE = "sequential pattern"


class Patterns:
    """A pattern is a list of parts, each a set of items: one for an itemset, two sides for a rule, or events.

    A row of `codes` is the set of `part * stride + item`, so equal patterns have equal sets. The item
    `len(vocabulary)` stands for any name that no transaction has.
    `lines` says where each pattern was read, and `scores` holds the number that came with it.
    """

    def __init__(
        self,
        kind: Kind,
        vocabulary: Vocabulary,
        codes: Ragged,
        lines: np.ndarray | None = None,
        scores: np.ndarray | None = None,
    ) -> None:
        self.kind = kind
        self.vocabulary = vocabulary
        self.stride = len(vocabulary) + 1
        self.codes = codes
        self.lines = lines
        self.scores = scores

    @classmethod
    def concatenate(cls, batches: Sequence["Patterns"]) -> "Patterns":
        first = batches[0]
        lines = [batch.lines for batch in batches if batch.lines is not None]
        scores = [batch.scores for batch in batches if batch.scores is not None]
        return cls(
            first.kind,
            first.vocabulary,
            Ragged.concatenate([batch.codes for batch in batches]),
            np.concatenate(lines) if lines else None,
            np.concatenate(scores) if scores else None,
        )

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, which: np.ndarray) -> "Patterns":
        lines = None if self.lines is None else self.lines[which]
        scores = None if self.scores is None else self.scores[which]
        return Patterns(self.kind, self.vocabulary, self.codes.take(which), lines, scores)

    @cached_property
    def items(self) -> Ragged:
        """The item of each code. A sequential pattern may have one several times."""
        if self.kind is Kind.ITEMSET:
            return self.codes
        return self.codes.with_values(self.codes.values % np.min_scalar_type(self.stride).type(self.stride))

    def side(self, part: int) -> Ragged:
        """The items of each rule's left (0) or right (1) side."""
        return self.items.keep((self.codes.values >= self.stride) == bool(part))

    def parts(self, pattern: int) -> list[tuple[int, ...]]:
        parts: dict[int, list[int]] = {}
        for code in sorted(self.codes[pattern].tolist()):
            parts.setdefault(code // self.stride, []).append(code % self.stride)
        return list(map(tuple, parts.values()))

    def named_parts(self, pattern: int) -> list[tuple[Hashable, ...]]:
        return [self.vocabulary.items(part) for part in self.parts(pattern)]

    def spell(self, pattern: int) -> str:
        """`{a,b}`, `{a,b} => {c}` or `<{a,b},{c}>`."""
        sets = ["{" + ",".join(map(str, part)) + "}" for part in self.named_parts(pattern)]
        return f"<{','.join(sets)}>" if self.kind is Kind.SEQUENCE else " => ".join(sets)

    def translate(self, vocabulary: Vocabulary) -> "Patterns":
        """The same patterns in the ids of other transactions."""
        used = np.flatnonzero(np.bincount(self.items.values, minlength=self.stride)[:-1])
        ids = np.full(self.stride, len(vocabulary))
        ids[used] = [vocabulary.find(self.vocabulary.names[item]) for item in used.tolist()]
        ids[ids < 0] = len(vocabulary)
        part = self.codes.values.astype(np.int64) // self.stride
        codes = self.codes.with_values(part * (len(vocabulary) + 1) + ids[self.items.values])
        return Patterns(self.kind, vocabulary, codes.as_sets().compact())

    def without_repeats(self, by_score: bool) -> "Patterns":
        """Each pattern once: the first copy, or with `by_score` the first of those with the highest score."""
        first = self.codes.first_equal()
        if (first == np.arange(len(self))).all():
            return self
        order = (
            np.argsort(-self.scores, kind="stable") if by_score and self.scores is not None else np.arange(len(self))
        )
        return self.take(np.sort(order[np.unique(first[order], return_index=True)[1]]))
