"""Findings in plain words."""

import math
import os
from collections.abc import Callable

from ..data.patterns import Kind
from ..data.wording import plural, printable
from ..results.result import Findings, Pick
from .fields import brief

Name = Callable[[str], str]  # marks an item's name up


def percent(share: float) -> str:
    """Never rounded to 0% or 100%."""
    if 0 < share < 0.095 or 0.995 <= share < 1:
        return "under 0.1%" if share < 0.00095 else f"{min(share, 0.999):.1%}"
    return f"{share:.0%}"


def _all_of(names: list[str], name: Name) -> str:
    *others, last = map(name, names)
    return f"{', '.join(others)} and {last}" if others else last


def _steps(parts: list[list[str]], name: Name) -> str:
    return ", then ".join(_all_of(part, name) for part in parts)


def finding(findings: Findings, pick: Pick, name: Name = printable) -> str:
    unit, split = findings.provenance.unit, pick.split
    if pick.direction:
        return group(findings, pick, name)
    if not split or pick.expected is None:
        return f"{pick.count:,} of the {plural(findings.n_transactions, unit)} had {_steps(pick.parts, name)}."
    given, then, count = split
    if pick.core:
        return journey(findings, pick, name)
    verb = "also had" if pick.rate is None else "had"
    text = f"Of the {plural(count, unit)} with {_steps(given, name)}, "
    text += f"{percent(pick.count / count)} {verb} {_steps(then, name)}"
    if pick.overall_rate is None:
        return f"{text}. {_baseline(findings)}, {percent(pick.expected / count)} would be expected."
    text += f", against {percent(pick.overall_rate)} of all {unit}s."
    if pick.risk_ratio is not None and math.isfinite(pick.risk_ratio):
        interval = f"95% interval {pick.risk_ratio_low:.1f} to {pick.risk_ratio_high:.1f}"
        text += f" That is {pick.risk_ratio:.1f} times the rate in the rest ({interval})."
    if findings.adjusted_for and findings.kind is Kind.RULE:
        text += f" {_baseline(findings)}, {percent(pick.expected / count)} would be expected."
    return text


def journey(findings: Findings, pick: Pick, name: Name) -> str:
    assert pick.split
    (first, then), both = (_steps(side, name) for side in pick.split[:2]), pick.split.count
    taken, expected = (percent((count or 0) / max(both, 1)) for count in (pick.core_count, pick.expected))
    text = f"Of the {plural(both, 'sequence')} with both {first} and {then}, {taken} went from the one to the other. "
    text += f"With their events in another order, {expected} would."
    if len(pick.items) > 2 or pick.core_count != pick.count:
        text = f"{plural(pick.count, 'sequence')} took the whole journey. {text}"
    if pick.rate is not None and pick.overall_rate is not None:
        text += (
            f" Of those on the step before, {percent(pick.rate)} reached its end; of all, {percent(pick.overall_rate)}."
        )
    return text + f" It goes back on finding {pick.goes_back_on}." * bool(pick.goes_back_on)


def group(findings: Findings, pick: Pick, name: Name) -> str:
    unit, conditions, outcome = findings.provenance.unit, _all_of(pick.parts[0], name), name(pick.outcome or "")
    if pick.mean is None:
        seen, overall, expected = (percent(rate or 0) for rate in (pick.rate, pick.overall_rate, pick.expected_rate))
        text = f"Of the {plural(pick.rows or 0, unit)} with {conditions}, {seen} had {outcome}"
    else:
        seen, overall, expected = (brief(mean or 0) for mean in (pick.mean, pick.overall_mean, pick.expected_mean))
        interval = f"95% interval {brief(pick.mean_low or 0)} to {brief(pick.mean_high or 0)}"
        text = f"The {plural(pick.rows or 0, unit)} with {conditions} had a mean {outcome} of {seen} ({interval})"
    sources = ["the findings above"] * (pick.rank > 1) + [f"their {_alike(findings)}"] * bool(findings.adjusted_for)
    also = f", and {expected} expected from {' and '.join(sources)}" * bool(sources)
    return f"{text}, against {overall} {'of' if pick.mean is None else 'in'} all{also}."


def _alike(findings: Findings) -> str:
    size = "length" if findings.provenance.unit == "sequence" else "size"
    return " and ".join(size if name == "size" else printable(name) for name in findings.adjusted_for)


def _baseline(findings: Findings) -> str:
    alike = _alike(findings)
    return f"In {findings.provenance.unit}s of that {alike}" if alike else "With no association"


def worth(pick: Pick) -> str:
    if pick.value is None:
        return ""
    text = f"In the {plural(pick.count, 'basket')} that had them together, they sold for {_amount(pick.value)}"
    if pick.excess_value is None or pick.excess_value <= 0:
        return f"{text}."
    return f"{text}, of which {_amount(pick.excess_value)} is beyond chance."


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:,.2f}"


def validation(findings: Findings, pick: Pick) -> str:
    if not pick.validation:
        return ""
    count, expected = int(pick.validation["count"]), pick.validation.get("expected", math.nan)
    verdict = {True: "It held", False: "It did not hold", None: "Recounted"}[pick.held]
    against = "" if math.isnan(expected) else f", where {expected:,.1f} would be expected"
    name = os.path.basename(findings.validation_name or "")
    return f"{verdict} in {name}: {plural(count, findings.provenance.unit)}{against}."


def source(findings: Findings) -> str:
    provenance = findings.provenance
    sizes = f"{plural(findings.n_transactions, provenance.unit)} and {plural(findings.n_items, 'item')}"
    kept = f" Kept: {provenance.kept}." if provenance.kept else ""
    return f"{provenance.name} has {sizes}. Read as: {provenance.layout}.{kept}"
