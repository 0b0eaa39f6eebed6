"""The page's way from one side's figure to the other's, a finding at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...results.finding import Finding
from ...results.result import Result


class Step(NamedTuple):
    finding: Finding | None
    label: str
    left: float  # in percent of the width
    width: float
    text: str
    style: str


def waterfall(result: Result) -> list[Step]:
    """The two figures are marks and the parts are bars, so the scale need not start at zero."""
    findings: Sequence[Any] = result.findings
    if not findings or not result.summary:
        return []
    overall, digits = result.summary.record["versus"], findings[0].digits
    levels = [overall["before"]]
    for part in (*(finding.contribution for finding in findings), overall["rest"]):
        levels.append(levels[-1] + part)
    places = [100 * (level - min(levels)) / (max(levels) - min(levels) or 1) for level in levels]
    steps = [Step(None, "before", places[0], 0, digits.level(overall["before"]), "mark")]
    for place, finding in enumerate([*findings, None]):
        (start, stop), part = places[place : place + 2], levels[place + 1] - levels[place]
        style = "rest" if finding is None else "up" if part > 0 else "lower"
        steps.append(Step(finding, "the rest", min(start, stop), abs(stop - start), digits.signed(part), style))
    return [*steps, Step(None, "after", places[-1], 0, digits.level(overall["after"]), "mark")]
