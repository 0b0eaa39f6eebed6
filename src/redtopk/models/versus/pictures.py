"""Where the page's bars lie, in percent of their width."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ...results.finding import Finding
from .words import Figures, digits_of


class Bar(NamedTuple):
    label: str
    left: float
    width: float
    text: str
    style: str
    finding: Finding | None = None


class Ruler:
    """One axis for some values."""

    def __init__(self, values: Iterable[float]) -> None:
        finite = list(filter(math.isfinite, values))
        self._low = min(finite)
        self._range = max(finite) - self._low or 1

    def at(self, value: float) -> float:
        return round(100 * (value - self._low) / self._range, 1)

    def bar(self, label: str, start: float, stop: float, text: str, style: str) -> Bar:
        low, high = sorted((self.at(start), self.at(stop if math.isfinite(stop) else start)))
        return Bar(label, low, round(high - low, 1), text, style)


def waterfall(figures: Figures, names: Sequence[str], parts: Sequence[tuple[Any, float]]) -> list[Bar]:
    """From one side's figure to the other's. The two are marks and the parts are bars, so no zero is needed.

    A part is a finding or a label, with its contribution.
    """
    digits = digits_of(figures)
    levels = list(accumulate((part for _, part in parts), initial=figures["before"]))
    ruler, bars = Ruler(levels), []
    for (name, part), start in zip(parts, levels, strict=False):
        is_finding = isinstance(name, Finding)
        style = "rest" if is_finding and name.is_doubtful else "up" if part > 0 else "lower"
        bar = ruler.bar("" if is_finding else name.replace("->", "→"), start, start + part, digits.signed(part), style)
        bars.append(bar._replace(finding=name if is_finding else None))
    ends = zip(names, (levels[0], levels[-1]), strict=True)
    first, last = (ruler.bar(name, level, level, digits.level(level), "mark") for name, level in ends)
    return [first, *bars, last]
