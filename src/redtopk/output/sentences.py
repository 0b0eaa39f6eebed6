"""Findings in plain words."""

import math
import os
from collections.abc import Callable
from typing import NamedTuple

from ..data.patterns import Kind
from ..data.schema import Role
from ..data.wording import plural, printable, quote
from ..results.result import Findings, Pick
from .fields import brief, risk_ratio

Name = Callable[[str], str]  # marks an item's name up


class Estimate(NamedTuple):
    """A group's rate or mean, its interval, and what it is compared with."""

    seen: float
    low: float
    high: float
    overall: float
    expected: float


def estimate(pick: Pick) -> Estimate:
    rates = pick.rate, pick.rate_low, pick.rate_high, pick.overall_rate, pick.expected_rate
    means = pick.mean, pick.mean_low, pick.mean_high, pick.overall_mean, pick.expected_mean
    return Estimate(*(value or 0.0 for value in (rates if pick.mean is None else means)))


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


def unit(findings: Findings) -> str:
    return "session" if findings.provenance.session_gap else findings.provenance.unit


def times(pick: Pick) -> str:
    """Its count over the count that chance would give."""
    ratio = pick.count / pick.expected if pick.expected else math.inf
    return "over 1,000" if ratio > 1000 else f"{ratio:.{2 if ratio < 2 else 1 if ratio < 10 else 0}f}"


def finding(findings: Findings, pick: Pick, name: Name = printable) -> str:
    if pick.direction:
        return _group(findings, pick, name)
    if not pick.split or pick.expected is None:
        return (
            f"{pick.count:,} of the {plural(findings.n_transactions, unit(findings))} had {_steps(pick.parts, name)}."
        )
    if pick.core:
        return _journey(findings, pick, name)
    return _rule(findings, pick, name) if findings.kind is Kind.RULE else _itemset(findings, pick)


def _itemset(findings: Findings, pick: Pick) -> str:
    together = f"Together in {plural(pick.count, unit(findings))}{_customers(pick)}"
    return f"{together}: {times(pick)} times as often as chance."


def _rule(findings: Findings, pick: Pick, name: Name) -> str:
    assert pick.split and pick.expected is not None
    given, then, count = pick.split
    text = f"Of the {plural(count, unit(findings))} with {_steps(given, name)}, {percent(pick.count / count)} "
    expected = f"{_baseline(findings)}, {percent(pick.expected / count)} would be expected."
    if pick.overall_rate is None:
        return f"{text}also had {_steps(then, name)}{_customers(pick)}. {expected}"
    text += f"had {_steps(then, name)}, against {percent(pick.overall_rate)} of all.{_risk(pick)}"
    return f"{text} {expected}" if findings.adjusted_for else text


def _journey(findings: Findings, pick: Pick, name: Name) -> str:
    assert pick.split
    (first, then), both = (_steps(side, name) for side in pick.split[:2]), pick.split.count
    taken, expected = (percent((count or 0) / max(both, 1)) for count in (pick.core_count, pick.expected))
    gap = findings.matching.max_gap if findings.matching else None
    way = "straight from the first to the second" if gap == 0 else "from the first to the second"
    way += f", with at most {plural(gap, 'event')} between" if gap else ""
    text = f"Of the {plural(both, unit(findings))} with both {first} and {then}, {taken} went "
    text += f"{way}. With their events shuffled, {expected} would."
    if len(pick.items) > 2 or pick.core_count != pick.count:
        text = f"{plural(pick.count, unit(findings))}{_customers(pick)} took the whole journey. {text}"
    if pick.rate is not None and pick.overall_rate is not None:
        text += (
            f" Of those on the step before, {percent(pick.rate)} reached its end; of all, {percent(pick.overall_rate)}."
        )
    return text + f" It goes back on finding {pick.goes_back_on}." * bool(pick.goes_back_on)


def _group(findings: Findings, pick: Pick, name: Name) -> str:
    members = f"{plural(pick.rows or 0, unit(findings))} in this group"
    seen, low, high, overall, expected = (level(pick, value) for value in estimate(pick))
    outcome, interval = name(pick.outcome or ""), f" ({low} to {high})" * math.isfinite(estimate(pick).low)
    if pick.mean is None:
        text = f"Of the {members}, {seen}{interval} had {outcome}, against {overall} of all."
    else:
        text = f"The {members} had a mean {outcome} of {seen}{interval}, against {overall} in all."
    sources = ["the findings before it"] * (pick.rank > 1)
    sources += [f"their {alike(findings)}"] * bool(findings.adjusted_for)
    if sources:
        text += f" That is {pick.direction} than the {expected} expected from {' and '.join(sources)}."
    return text + _risk(pick)


def level(pick: Pick, value: float) -> str:
    """A value of the pick's outcome."""
    return percent(value) if pick.mean is None else brief(value)


def _risk(pick: Pick) -> str:
    ratio, low, high = pick.risk_ratio, pick.risk_ratio_low, pick.risk_ratio_high
    if ratio is None or low is None or high is None or not 0 < ratio < math.inf:
        return ""
    return f" The rate is {risk_ratio(ratio, low, high, to=' to ')} times that of the rest."


def _customers(pick: Pick) -> str:
    return "" if pick.customers is None else f" ({plural(pick.customers, 'customer')})"


def alike(findings: Findings, name: Name = printable) -> str:
    """What was adjusted for."""
    size = "length" if findings.provenance.unit == "sequence" else "size"
    return " and ".join(size if column == "size" else name(column) for column in findings.adjusted_for)


def _baseline(findings: Findings) -> str:
    return f"In {unit(findings)}s of that {alike(findings)}" if findings.adjusted_for else "With no association"


def chance(findings: Findings, name: Name = printable) -> str:
    """The baseline that was used."""
    if findings.kind is Kind.SEQUENCE:
        return f"Chance is the same events in another order, within each {unit(findings)}."
    among = f"of the same {alike(findings, name)}" if findings.adjusted_for else "taken all together"
    return f"Chance is what unrelated items would give, in {unit(findings)}s {among}."


def sales(pick: Pick) -> str:
    assert pick.value is not None
    text = f"Their sales together: {_amount(pick.value)}"
    if pick.excess_value is None or pick.excess_value <= 0:
        return f"{text}."
    return f"{text}, of which {_amount(pick.excess_value)} is beyond chance."


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:,.2f}"


def validation(findings: Findings, pick: Pick, name: Name = printable) -> str:
    assert pick.validation
    verdict = {True: "It held", False: "It did not hold", None: "Recounted"}[pick.held]
    text = f"{verdict} in {name(os.path.basename(findings.validation_name or ''))}: "
    there = {key: value for key, value in pick.validation.items() if value is not None and not math.isnan(value)}
    if pick.direction and (seen := there.get("mean", there.get("rate"))) is not None:
        text += f"a {'rate' if pick.mean is None else 'mean'} of {level(pick, seen)}"
        expected = there.get("expected_mean", there.get("expected_rate"))
        return text + ("." if expected is None else f", where {level(pick, expected)} would be expected.")
    text += plural(int(there.get("core_count", there.get("count", 0))), unit(findings))
    text += " took the tested step" * ("core_count" in there)
    return text + (f", where {there['expected']:,.1f} would be expected." if "expected" in there else ".")


def scope(findings: Findings) -> str:
    """How many transactions there are, what one is, and how much was left out."""
    provenance, one = findings.provenance, unit(findings)
    text = f"From {plural(findings.n_transactions, one)}."
    if provenance.keys:
        rows = "events" if provenance.unit == "sequence" else "rows"
        pause = f", until a pause of over {provenance.session_gap}" * bool(provenance.session_gap)
        text += f" A {one} is the {rows} with the same {' and '.join(provenance.keys)}{pause}."
    elif ids := [quote(column.name) for column in findings.schema if column.role is Role.ID]:
        text += f" A {one} is one {' and '.join(ids)}."
    else:
        text += f" A {one} is one record of the data."
    if provenance.n_left_out:
        share = percent(provenance.n_left_out / provenance.n_rows)
        text += f" Left out: {provenance.n_left_out:,} of the {plural(provenance.n_rows, 'row')} read ({share})."
    elif provenance.n_rows:
        text += " No row was left out."
    return text + f" Kept: {provenance.kept}." * bool(provenance.kept)


def source(findings: Findings) -> str:
    provenance = findings.provenance
    sizes = f"{plural(findings.n_transactions, unit(findings))} and {plural(findings.n_items, 'item')}"
    kept = f" Kept: {provenance.kept}." if provenance.kept else ""
    return f"{provenance.name} has {sizes}. Read as: {provenance.layout}.{kept}"
