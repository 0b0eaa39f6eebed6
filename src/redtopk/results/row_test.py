"""A finding as a test that any transaction passes or fails."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..counting.index import Index
from ..counting.sequences import Matching
from ..data.patterns import Kind, Patterns


class RowTest(NamedTuple):
    parts: list[list[str]]  # the events of a sequential pattern, or else one list of items
    needed: int = 0  # how many of those items, if not all
    matching: Matching | None = None  # for events

    @classmethod
    def of_items(cls, items: Iterable[Any], needed: int = 0) -> "RowTest":
        return cls([list(map(str, items))], needed)

    @classmethod
    def of_pick(cls, pick: Mapping[str, Any]) -> "RowTest":
        """What a pick of the JSON output tests, as far as its own keys show."""
        if "sequence" in pick:
            gap = pick.get("max_gap")
            matching = Matching(None if gap == "any" else gap, allows_reloads=gap is not None)
            return cls([list(map(str, event)) for event in pick["sequence"]], matching=matching)
        if "theme" in pick and "rhs" not in pick:
            return cls.of_items(pick["theme"], needed=2)
        return cls.of_items(pick["lhs" if "direction" in pick else "items"])

    @property
    def names(self) -> list[str]:
        return [name for part in self.parts for name in part]

    def renamed(self, new_names: Mapping[str, str]) -> "RowTest":
        return self._replace(parts=[[new_names.get(name, name) for name in part] for part in self.parts])

    def flags(self, index: Index, conditions: Mapping[str, np.ndarray]) -> np.ndarray:
        """`conditions` has the transactions that meet each name that is no item."""
        if self.matching:
            pattern = Patterns.named(Kind.SEQUENCE, index.vocabulary, [self.parts])
            return index.flags(index.matched(self.matching).tidsets(pattern).bitsets(np.array([0])))
        met = np.zeros(len(index.baskets), np.int32)
        for name in self.names:
            if name in conditions:
                met += conditions[name]
            else:
                met[index.postings[index.vocabulary.id_of(name)]] += 1
        return met >= (self.needed or len(self.names))
