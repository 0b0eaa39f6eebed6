"""What the three comparisons share: of an outcome's groups, of the items of baskets, and of the steps of a log."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...chance.copies import copy_effect
from ...chance.inference import Z_95
from ...chance.sides import Sides
from ...counting import Database
from ...counting.index import Index, as_bits
from ...results.result import Summary

if TYPE_CHECKING:
    from .findings import Change


class Claim(NamedTuple):
    """A finding by its names, so that any transactions can be asked about it."""

    change: str
    names: tuple[str, ...]  # a group's conditions, an item, or the two events of a step
    is_up: bool  # whether it raises the outcome, or its share rose
    surprise: float = 0  # in the search that found it
    p_chance: float = 1


class Contrast(ABC):
    finding_type: ClassVar[type["Change"]]

    def __init__(self, database: Database) -> None:
        assert isinstance(database, Index) and database.transactions.side
        self.index, transactions = database, database.transactions
        weights, side = transactions.float_weights(), database.transactions.side
        self.side = str(side.condition)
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
            if as_found:
                row |= {"significance": claim.surprise, "p_chance": claim.p_chance}
            row |= {"claim": claim, "contrast_type": type(self)}
            row |= {"change": claim.change, "versus": self.side, "gain": row["significance"]}
            row |= {"count": int(weights @ inside), "support": float(weights @ inside / weights.sum())}
            row |= {"covered": float(weights @ covered / weights.sum()), "find_tids": partial(as_bits, inside)}
        return self.finding_type.ranked(rows)

    def _record(self, **figures: Any) -> dict[str, Any]:
        before, after = self.sides.totals.astype(int).tolist()
        return {"versus": {"condition": self.side, "n_before": before, "n_after": after, **figures}}


def interval(before: float, after: float, error: float) -> dict[str, float]:
    difference = after - before
    low, high = difference - Z_95 * error, difference + Z_95 * error
    return {"difference": difference, "difference_low": low, "difference_high": high}
