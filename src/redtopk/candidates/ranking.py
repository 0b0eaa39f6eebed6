"""The options that say how many to pick, and by which method and measure."""

from dataclasses import dataclass

from ..data.settings import Settings
from ..data.wording import option
from ..measures.formulas import measure_named
from ..selection.objectives import OBJECTIVES

CONDITIONAL = "conditional"
METHODS = (CONDITIONAL, *OBJECTIVES)
REDUNDANCIES = ("tids", "items")


@dataclass(repr=False, eq=False)
class Ranking(Settings):
    k: int = 10
    method: str | None = None
    measure: str | None = None
    redundancy: str = "tids"
    productive: bool = False
    per_item: int | None = None
    likeliest: bool = False

    def __post_init__(self) -> None:
        self._check_whole("k", "per_item")
        self._check_choice("method", METHODS)
        self._check_choice("redundancy", REDUNDANCIES)
        if not self.per_item:
            self.refuse(["likeliest"], f"ranks the lists of {option('per_item')}, which is not given")
        if self.measure is not None:
            self.measure = measure_named(self.measure).name
