"""The answer about the whole, in words. `figures` is what JSON has under `versus`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...data.transactions import Side
from ...data.wording import plural
from ...results.digits import Digits, decimals_for, percent
from ...results.result import Summary

Figures = Mapping[str, Any]


def digits_for(statistic: str, before: float, after: float, margin: float) -> Digits:
    """Those that show the interval of the whole difference."""
    if statistic == "rate":
        least = max(decimals_for(100 * max(before, after), 3), 1)
        return Digits.apart([(0, margin or after - before)], is_share=True, least=least)
    return Digits.apart(
        [(0, margin)] if margin > 1e-6 * abs(before) else [], least=decimals_for(max(abs(before), abs(after)), 4)
    )


def digits_of(figures: Figures) -> Digits:
    margin = figures["difference_high"] - figures["difference"]
    return digits_for(figures["statistic"], figures["before"], figures["after"], margin)


def with_interval(digits: Digits, difference: float, low: float, high: float) -> str:
    """`+4.1 points (+3.2 to +5.0)`."""
    text = digits.signed(difference) + digits.points
    return f"{text} ({digits.signed(low)} to {digits.signed(high)})" if math.isfinite(low + high) else text


def up_or_down(before: float, after: float) -> str:
    """`up 26%`. A change from nothing, or from a loss, has no percentage."""
    word = "up" if after > before else "down" if after < before else "unchanged"
    return f"{word} {percent(abs(after / before - 1))}" if before > 0 and after >= 0 and after != before else word


def in_words(figures: Figures, findings: Sequence[Any], side: Side, unit: str) -> Summary:
    digits, statistic, before, after = digits_of(figures), figures["statistic"], figures["before"], figures["after"]
    name = f"{side.factor} × {figures['outcome']}" if side.factor else figures["outcome"]
    what = {"rate": "Rate of ", "ratio": "", "mean": "Mean ", "total": "Total "}[statistic] + name
    title = f"{what}: {digits.level(before)} to {digits.level(after)}, {up_or_down(before, after)}"
    low, high = figures["difference_low"], figures["difference_high"]
    sides = (f"{name} ({_size(figures, end, unit)})" for name, end in zip(side.names, ("before", "after"), strict=True))
    difference = f"From {' to '.join(sides)}, that is {with_interval(digits, after - before, low, high)}"
    sentences = [title, difference + (", which could be chance" if low <= 0 <= high and statistic != "total" else "")]
    if figures.get("days_before") != figures.get("days_after"):
        then, now = before / figures["days_before"], after / figures["days_after"]
        days = f"On {figures['days_after']:,} days against {figures['days_before']:,}"
        sentences.append(f"{days}: {digits.level(then)} to {digits.level(now)} a day, {up_or_down(then, now)}")
    if "at_same_mix" in figures and (side.adjusted or figures["at_same_mix"] * (after - before) < 0):
        sentences.append(f"At the same mix, it is {digits.signed(figures['at_same_mix'])}{digits.points}")
    if "others" in figures:
        others = ", ".join(f"{name} {digits.level(value)}" for name, value in figures["others"].items())
        sentences.append(f"The rest is {others}")
    if all(finding.change == "mix" or finding.could_be_chance for finding in findings) and statistic != "total":
        has_moved = not findings and not low <= 0 <= high
        sentences.append(("All moved alike: no" if has_moved else "No") + " group differs beyond chance")
    return Summary(title, ". ".join(sentences) + ".", _closing(figures, digits, bool(findings)), {"versus": figures})


def _size(figures: Figures, end: str, unit: str) -> str:
    if f"denominator_{end}" in figures:
        return f"{figures[f'denominator_{end}']:,.0f} {figures['outcome'].rpartition('/')[2]}"
    return plural(figures[f"n_{end}"], unit)


def rest_parts(figures: Figures, digits: Digits) -> list[tuple[str, float]]:
    """What the findings leave. Shifts between them are no change of anyone's, so they stand apart if they show."""
    before = digits.level(figures["rest_before"])
    if (like := digits.level(figures.get("rest_reweighted_before", figures["rest_before"]))) != before:
        before += f" ({like} at the later mix)"
    levels = f"{before} -> {digits.level(figures['rest_after'])}"
    mix = figures["rest_mix"] if digits.shows(figures["rest_mix"]) else 0
    return [(f"everyone else: {levels}", figures["rest"] - mix), *([("other changes of mix", mix)] if mix else [])]


def split_parts(figures: Figures, digits: Digits) -> list[tuple[str, float]]:
    """An export's second split of the same difference, less the parts that round to nothing."""
    return [(name.replace("_", " "), part) for name, part in figures.get("split", {}).items() if digits.shows(part)]


def _closing(figures: Figures, digits: Digits, has_findings: bool) -> list[str]:
    lines = []
    if has_findings:
        lines.append(
            "; ".join(f"{name}, {digits.signed(part)}{digits.points}" for name, part in rest_parts(figures, digits))
        )
    if split := split_parts(figures, digits):
        lines.append("by volume and price: " + ", ".join(f"{name} {digits.signed(part)}" for name, part in split))
    return lines
