"""What the three comparisons share: of an outcome's groups, of the items of baskets, and of the steps of a log."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...chance.copies import copy_effect
from ...chance.sides import Sides
from ...counting import Database
from ...counting.index import Index, as_bits
from ...results.result import Summary
from ..subgroups.study import Definition

if TYPE_CHECKING:
    from .findings import Change


class Claim(NamedTuple):
    """A finding by its names, so that any transactions can be asked about it."""

    change: str
    names: tuple[str, ...]  # a group's conditions, an item, or the two events of a step
    is_up: bool  # whether it raises the outcome, or its share rose
    surprise: float = 0  # in the search that found it, if that counts
    p_chance: float = 1
    group: Definition | None = None  # in the ids of the transactions that it was found in


class Contrast(ABC):
    finding_type: ClassVar[type["Change"]]

    def __init__(self, database: Database) -> None:
        assert isinstance(database, Index) and database.transactions.side
        self.index, transactions = database, database.transactions
        weights, side = transactions.float_weights(), database.transactions.side
        self.side = side
        self.sides = Sides(side.is_after, weights, transactions.all_clusterings(), copy_effect(database))

    @property
    @abstractmethod
    def possible(self) -> int:
        """How many findings there could be."""

    @abstractmethod
    def search(self, filters: Filters, k: int) -> list[Claim]:
        """At most k that beat chance, in the order in which to list them."""

    @abstractmethod
    def measure(self, claims: Sequence[Claim]) -> list[dict[str, Any]]:
        """The fields of each. Its `significance` is 0 unless it goes the claimed way, and `inside` has its rows."""

    @abstractmethod
    def summary(self, findings: Sequence[Any], unit: str) -> Summary: ...

    def findings(self, claims: Sequence[Claim], as_found: bool) -> list["Change"]:
        """With `as_found`, they keep the surprise and the p-value of their search, which these transactions had."""
        rows, covered, weights = self.measure(claims), np.zeros(len(self.sides.weights), bool), self.sides.weights
        for claim, row in zip(claims, rows, strict=True):
            inside = row.pop("inside")
            covered |= inside
            if as_found and claim.surprise:
                row |= {"significance": claim.surprise, "p_chance": claim.p_chance}
            row |= {"claim": claim, "contrast_type": type(self)}
            row |= {"change": claim.change, "gain": row["significance"], "sides": self.side.names}
            row |= {"versus": str(self.side.condition), "against": self._against}
            row |= {"count": int(weights @ inside), "support": float(weights @ inside / weights.sum())}
            row |= {"covered": float(weights @ covered / weights.sum()), "find_tids": partial(as_bits, inside)}
        return self.finding_type.ranked(rows)

    def notes(self) -> list[str]:
        return []

    @property
    def _against(self) -> str | None:
        return str(self.side.against) if self.side.against else None

    def _record(self, **figures: Any) -> dict[str, Any]:
        before, after = self.sides.totals.astype(int).tolist()
        sides = {"condition": str(self.side.condition), "against": self._against, "names": self.side.names}
        return {"versus": sides | {"n_before": before, "n_after": after} | figures}


def interval(before: float, after: float, margin: float) -> dict[str, float]:
    difference = after - before
    return {"difference": difference, "difference_low": difference - margin, "difference_high": difference + margin}
