"""Itemsets, rules and sequential patterns as arrays."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .csr import CSR
from .errors import Origin
from .vocabulary import Vocabulary
from .wording import plural


class Kind(StrEnum):
    ITEMSET = "itemset"
    RULE = "rule"
    SEQUENCE = "sequential pattern"


class Patterns:
    """A pattern is a list of parts, each a set of items: one for an itemset, two sides for a rule, or events.

    A row of `codes` is the set of `part * stride + item`, so equal patterns have equal sets. The item
    `len(vocabulary)` stands for any name that no transaction has.
    `lines` says where each pattern was read, `scores` holds the number that came with it, and `claims` the support
    that the file gives, on whatever scale.
    """

    def __init__(
        self,
        kind: Kind,
        vocabulary: Vocabulary,
        codes: CSR,
        lines: np.ndarray | None = None,
        scores: np.ndarray | None = None,
        claims: np.ndarray | None = None,
    ) -> None:
        self.kind = kind
        self.vocabulary = vocabulary
        self.stride = len(vocabulary) + 1
        self.codes = codes
        self.lines = lines
        self.scores = scores
        self.claims = claims

    @classmethod
    def concatenate(cls, batches: Sequence["Patterns"]) -> "Patterns":
        first = batches[0]
        lines, scores, claims = (
            None if getattr(first, name) is None else np.concatenate([getattr(batch, name) for batch in batches])
            for name in ("lines", "scores", "claims")
        )
        codes = CSR.concatenate([batch.codes for batch in batches])
        return cls(first.kind, first.vocabulary, codes, lines, scores, claims)

    @classmethod
    def named(cls, kind: Kind, vocabulary: Vocabulary, patterns: Iterable[Iterable[Iterable[Hashable]]]) -> "Patterns":
        """Patterns given as parts of names, which the vocabulary may lack."""
        stride = len(vocabulary) + 1
        codes = [
            [place * stride + vocabulary.id_of(str(item)) for place, part in enumerate(parts) for item in part]
            for parts in patterns
        ]
        return cls(kind, vocabulary, CSR.from_lists(codes).as_sets().compact())

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, which: np.ndarray) -> "Patterns":
        columns = (None if column is None else column[which] for column in (self.lines, self.scores, self.claims))
        return Patterns(self.kind, self.vocabulary, self.codes.take(which), *columns)

    @cached_property
    def items(self) -> CSR:
        """The item of each code. A sequential pattern may have one several times."""
        if self.kind is Kind.ITEMSET:
            return self.codes
        return self.codes.with_values(self.codes.values % np.min_scalar_type(self.stride).type(self.stride))

    @property
    def whole(self) -> CSR:
        """The codes of what is counted: a rule is in a transaction as the itemset of both its sides."""
        return self.items if self.kind is Kind.RULE else self.codes

    @property
    def places(self) -> np.ndarray:
        """The part of each code."""
        return self.codes.values.astype(np.int64) // self.stride

    def side(self, part: int) -> CSR:
        """The items of each rule's left (0) or right (1) side."""
        return self.items.keep((self.codes.values >= self.stride) == bool(part))

    def last_parts(self) -> CSR:
        """The items of each rule's right side, or of each sequence's last event."""
        places = self.places
        return self.items.keep(places == self.codes.fold(np.maximum, places).repeat(self.codes.sizes))

    def parts(self, pattern: int) -> list[tuple[int, ...]]:
        return self._parts_of(self.codes[pattern])

    def mirror_image(self, pattern: int) -> list[tuple[int, ...]]:
        """The parts of a rule with its sides swapped. Other patterns have none."""
        return self.parts(pattern)[::-1] if self.kind is Kind.RULE else []

    def _parts_of(self, codes: np.ndarray) -> list[tuple[int, ...]]:
        parts: dict[int, list[int]] = {}
        for code in sorted(codes.tolist()):
            parts.setdefault(code // self.stride, []).append(code % self.stride)
        return list(map(tuple, parts.values()))

    def spell_parts(self, codes: np.ndarray) -> list[list[str]]:
        return list(map(self.vocabulary.spell, self._parts_of(codes)))

    def named_parts(self, pattern: int) -> list[tuple[Hashable, ...]]:
        return [self.vocabulary.items(part) for part in self.parts(pattern)]

    def spell(self, pattern: int) -> str:
        return self.join(self.spell_parts(self.codes[pattern]))

    def join(self, parts: list[list[str]]) -> str:
        """`{a,b}`, `{a,b} => {c}` or `<{a,b},{c}>`."""
        sets = ["{" + ",".join(names) + "}" for names in parts]
        return f"<{','.join(sets)}>" if self.kind is Kind.SEQUENCE else " => ".join(sets)

    def without_repeats(self, by_score: bool) -> "Patterns":
        """Each pattern once: the first copy, or with `by_score` the first of those with the highest score."""
        first = self.codes.first_equal()
        if (first == np.arange(len(self))).all():
            return self
        order = np.arange(len(self))
        if by_score and self.scores is not None:
            order = np.argsort(-self.scores, kind="stable")
        return self.take(np.sort(order[np.unique(first[order], return_index=True)[1]]))


class Saved(NamedTuple):
    """The counts with which one of our own picks was written."""

    line: int
    support_count: int
    support: float
    rows: int | None  # of a group
    is_lower: bool
    has_mean: bool
    max_gap: str | None  # of a mined journey
    gain: float
    p_chance: float
    cells: Mapping[str, str]  # what else its model needs, by column


class PatternFile(NamedTuple):
    """Patterns as they were read."""

    patterns: Patterns
    origin: Origin
    score_name: str  # what the scores are, if there are any
    notes: list[str]
    is_unterminated: bool  # whether its last line has no end
    misfit: str | None  # the likely cause, if they turn out not to fit the transactions
    saved: Sequence[Saved] = ()

    def saved_by_pattern(self) -> list[Saved]:
        """The saved pick of each pattern, in their order."""
        by_line = {pick.line: pick for pick in self.saved}
        return [by_line[line] for line in np.asarray(self.patterns.lines).tolist()]

    def other_data_note(self, unit: str) -> str:
        then = next((round(pick.support_count / pick.support) for pick in self.saved if pick.support), 0)
        return (
            f"the picks in {self.origin.name} were saved with other counts, from {plural(then, unit)}, "
            "so every number here is counted anew and their old scores are not used"
        )

    @property
    def scores_are_supports(self) -> bool:
        scores, claims = self.patterns.scores, self.patterns.claims
        return scores is not None and claims is not None and np.array_equal(scores, claims, equal_nan=True)
