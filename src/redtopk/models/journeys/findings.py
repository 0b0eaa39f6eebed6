"""A journey as a finding."""

from dataclasses import dataclass
from typing import Any

from ...results.finding import Name
from ...results.patterns import Split
from ...results.result import Result
from ...results.sequences import SequentialPattern
from . import step_map


@dataclass(kw_only=True, repr=False, eq=False)
class Journey(SequentialPattern):
    noun, template = "journey", "models/journeys/journeys.html"

    goes_back_on: int | None  # the rank of an earlier journey whose step it reverses
    forward_shares: tuple[float, ...]  # for each step, how usual that order of its two events is, from 0 to 1

    def details(self) -> list[str]:
        if self.goes_back_on:
            return [*super().details(), f"goes back on pick {self.goes_back_on}"]
        return super().details()

    def _against_chance(self, result: Result, split: Split, expected: float, name: Name) -> str:
        text = super()._against_chance(result, split, expected, name)
        return f"{text} It reverses a step of finding {self.goes_back_on}." if self.goes_back_on else text

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        return {"step_map": step_map}
