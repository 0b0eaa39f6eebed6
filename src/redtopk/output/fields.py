"""The columns and phrases that all the outputs share."""

import math
from itertools import zip_longest
from typing import Any

from ..chance.surprise import CHANCE, LEAST_P
from ..data.patterns import Kind
from ..data.wording import plural
from ..results.result import Findings, Pick

NUMBERS = (
    *("significance", "gain", "count", "customers", "support", "covered", "confidence", "lift", "leverage"),
    *("p_value", "p_adjusted", "expected", "p_chance", "rate", "overall_rate"),
    *("risk_ratio", "risk_ratio_low", "risk_ratio_high", "cases_covered", "value", "excess_value"),
    *("rows", "rate_low", "rate_high", "expected_rate"),
    *("mean", "mean_low", "mean_high", "overall_mean", "expected_mean", "explained", "core_count", "goes_back_on"),
)
SHARES = (
    *("support", "covered", "confidence", "coverage", "cases_covered", "explained"),
    *("rate", "rate_low", "rate_high", "overall_rate", "expected_rate"),
)
COMPARED = ("objective", "coverage", "largest_overlap")
# For people. The significance goes first.
_OF_PATTERNS = (
    *("count", "customers", "rate", "overall_rate", "excess_value", "expected", "p_adjusted", "confidence", "p_chance"),
    *("value", "gain", "support", "lift", "covered", "leverage", "p_value"),
)
_OF_GROUPS = (
    *("rows", "customers", "rate", "mean", "expected_rate", "expected_mean", "direction", "overall_rate"),
    *("overall_mean", "risk_ratio", "p_chance", "explained", "cases_covered", "significance", "gain"),
)
# What a narrow table gives up, in this order. It keeps a rate, the customers and p_chance.
SPARE = (
    *("p value", "leverage", "covered", "lift", "support", "gain", "cases", "surprise", "overall", "risk ratio"),
    *("value", "explained", "expected"),
)
_HEADINGS = {"overall_rate": "overall", "overall_mean": "overall", "cases_covered": "cases", "p_chance": "p_chance"}
_HEADINGS |= {"expected_rate": "expected", "expected_mean": "expected", "direction": ""}


def numbers(pick: Pick) -> dict[str, Any]:
    return {name: value for name in NUMBERS if (value := getattr(pick, name)) is not None}


def in_braces(names: Any) -> str:
    """So that a spreadsheet takes no name for a formula or a number."""
    return "{" + ",".join(map(str, names)) + "}"


def gap(findings: Findings) -> dict[str, Any]:
    """What it takes to count mined journeys again."""
    if not (findings.matching and findings.matching.allows_reloads):
        return {}
    return {"max_gap": "any" if findings.matching.max_gap is None else findings.matching.max_gap}


def flat(findings: Findings, explain: bool) -> list[dict[str, Any]]:
    """The picks as rows of plain values, all with the same columns."""
    used, rows = {name for pick in findings for name in numbers(pick)}, []
    for pick in findings:
        row = {"rank": pick.rank, "pattern": pick.pattern} | {n: getattr(pick, n) for n in NUMBERS if n in used}
        if findings.kind is Kind.RULE:
            row |= {"lhs": in_braces(pick.parts[0]), "rhs": in_braces(pick.parts[1])}
        if findings.kind is Kind.SEQUENCE:
            row |= {"core": pick.core and "<" + ",".join(in_braces([item]) for item in pick.core) + ">"}
        row |= gap(findings) | {
            name: in_braces(steps) for name in ("funnel", "step_seconds") if (steps := getattr(pick, name)) is not None
        }
        if pick.direction:
            row |= {"outcome": in_braces([pick.outcome]), "direction": pick.direction}
        if pick.theme and pick.theme_shares:
            shares = in_braces(f"{share:.4g}" for share in pick.theme_shares)
            row |= {"theme": in_braces(pick.theme), "theme_count": pick.theme_count, "theme_shares": shares}
        if pick.validation:
            row |= {f"validation_{name}": value for name, value in pick.validation.items()} | {"held": pick.held}
        if explain and findings.comparison:
            row |= {"stands_for": pick.stands_for, "neighbours": "; ".join(n.pattern for n in pick.neighbours or ())}
        rows.append(row)
    return rows


def shown(findings: Findings) -> list[tuple[Pick, dict[str, str], dict[str, str]]]:
    """Each pick with its numbers and its recounted numbers, for people, by column heading."""
    rows = [(pick, numbers(pick) | _direction(pick), pick.validation or {}) for pick in findings]
    own = {"value": "excess_value"}.get(findings.measure, findings.measure) if findings.computed else "significance"
    names = list(_OF_GROUPS if findings[0].rows is not None else ("significance", *_OF_PATTERNS))
    if own in names[1:] and findings[0].rows is None:  # the significance appears once, under its own name
        names = [own, *(name for name in names[1:] if name != own)]
    names = [name for name in names if any(row.get(name) is not None for _, row, _ in rows)]
    names = [name for name in names if name != "gain" or findings.method in ("mas", "mms")]
    headings = {name: _HEADINGS.get(name, name.replace("_", " ")) for name in names} | {
        "significance": findings.measure
    }

    def largest(name: str) -> float:
        values = (row.get("mean" if name.endswith("_mean") else name, 0) for _, row, _ in rows)
        return max(abs(value) if math.isfinite(value) else 0 for value in values)

    scales = {name: largest(name) for name in names if name != "direction"}

    def cells(row: dict[str, Any]) -> dict[str, str]:
        texts = {
            name: brief(row[name], name, scales[name]) if name in scales else row[name] for name in names if name in row
        }
        if "risk_ratio" in texts:
            texts["risk_ratio"] = risk_ratio(row["risk_ratio"], row["risk_ratio_low"], row["risk_ratio_high"])
        return {headings[name]: text for name, text in texts.items()}

    blank = dict.fromkeys((headings[name] for name in names), "-")
    return [
        (pick, blank | cells(row), cells({"rate": there.get("confidence", math.nan)} | there) if there else {})
        for pick, row, there in rows
    ]


def _direction(pick: Pick) -> dict[str, Any]:
    return {"direction": pick.direction} if pick.direction else {}


def one_target(findings: Findings) -> str | None:
    """What all the groups explain, with its rate or mean in all the transactions."""
    names = {pick.outcome or ",".join(pick.parts[-1]) for pick in findings}
    if (first := findings[0]).rows is None or len(names) > 1:
        return None
    if first.overall_mean is not None:
        return f"{names.pop()}: mean {brief(first.overall_mean)} overall"
    return f"{names.pop()}: {brief(first.overall_rate or 0, 'rate')} overall"


def risk_ratio(ratio: float, low: float, high: float, to: str = "-") -> str:
    if not math.isfinite(ratio):
        return "-" if math.isnan(ratio) else "inf"
    digits = 2 if ratio < 2 else 1 if ratio < 20 else 0
    return f"{ratio:.{digits}f}" + f" ({low:.{digits}f}{to}{high:.{digits}f})" * math.isfinite(low + high)


def brief(value: float, name: str = "", largest: float = 0) -> str:
    """About four digits. Numbers get the decimals of the `largest` in their column, so that they line up."""
    if math.isnan(value):
        return "-"
    if name in SHARES:
        decimals = 2 if name in ("support", "covered", "coverage") else 1
        return f"{value:.{decimals}%}" if value >= 10 ** -(decimals + 1) or not value else f"{100 * value:.2g}%"
    if isinstance(value, int):
        return f"{value:,}"
    if name.startswith("p_"):
        return f"<{LEAST_P:g}" if value <= LEAST_P else f"{value:.2g}" if value >= 0.001 else f"{value:.0e}"
    if name == "expected":
        return f"{value:,.1f}" if value >= 0.095 or not value else f"{value:.1g}"
    scale = largest or abs(value)
    if 1e-4 <= scale < 1e12 and (abs(value) >= scale / 100 or not value):
        return f"{value:,.{max(3 - math.floor(math.log10(scale)), 0)}f}"
    return f"{value:.3g}"


def exact(findings: Findings, value: float) -> str:
    """A number from the file in full, a computed one to six significant digits."""
    return f"{value + 0.0:.6g}" if findings.computed else repr(value).removesuffix(".0")


def marked_rank(pick: Pick) -> str:
    return f"{pick.rank}{mark(pick)}"


def mark(pick: Pick) -> str:
    return "<" if pick.is_rarer else "?" if pick.could_be_chance else ""


def further_items(pick: Pick) -> list[tuple[str, float]]:
    """Those of its theme that its pattern lacks, each with its share of the theme's transactions."""
    pairs = zip(pick.theme or (), pick.theme_shares or (), strict=True)
    return [(str(item), share) for item, share in pairs if item not in pick.items]


def details(pick: Pick) -> list[str]:
    """What its pattern does not say: the rest of its theme, or which step was tested."""
    further = ", ".join(f"{item} {share:.0%}" for item, share in further_items(pick))
    lines = [f"with {further}"] * bool(further)
    if pick.core and (len(pick.items) > 2 or pick.core_count != pick.count):
        counts = f"{pick.core_count:,} against {brief(pick.expected or 0, 'expected')}"
        lines.append(f"tested by {pick.core[0]} > {pick.core[1]}: {counts}")
    return lines + [f"goes back on pick {pick.goes_back_on}"] * bool(pick.goes_back_on)


def duration(seconds: float) -> str:
    units = (("days", 86400), ("h", 3600), ("min", 60))
    unit, size = next(((unit, size) for unit, size in units if seconds >= 2 * size), ("s", 1))
    return f"{seconds / size:,.0f} {unit}" if seconds >= 10 * size else f"{seconds / size:.2g} {unit}"


def verdict(pick: Pick) -> str:
    return {True: ": held", False: ": did not hold", None: ""}[pick.held]


def footer(findings: Findings) -> list[str]:
    patterns = plural(len(findings), noun(findings))
    if findings.patterns_name and not findings.allows_for_chance:
        patterns = f"{len(findings):,} of {plural(findings.n_candidates, findings.kind)}"
    summary = (
        f"{patterns} in {plural(findings.n_transactions, findings.provenance.unit)}, "
        f"by {findings.measure}{method(findings)}; objective {brief(findings.objective)}"
    )
    legend = {"?": f"could be chance: p_chance is above {CHANCE}", "<": "rarer than expected"}
    return [summary, *(f"{sign} {meaning}" for sign, meaning in legend.items() if sign in map(mark, findings))]


def noun(findings: Findings) -> str:
    first = findings[0]
    if first.events and findings.method == "conditional":
        return "journey"
    return "group" if first.direction else "theme" if first.theme and not first.rhs else findings.kind


def method(findings: Findings) -> str:
    phrases = {"conditional": " given those above", "per-item": " for each item"}
    return phrases.get(findings.method, f" and {findings.method.upper()}")


def comparison(findings: Findings) -> list[tuple[str, str, str]]:
    """(what, the selection's value, the plain top k's)."""
    assert findings.comparison
    ours, theirs = findings.comparison
    return [(n.replace("_", " "), brief(getattr(ours, n), n), brief(getattr(theirs, n), n)) for n in COMPARED]


def comparison_sentence(findings: Findings) -> str:
    values = "; ".join(f"{name} {ours} against {theirs}" for name, ours, theirs in comparison(findings))
    return f"compared with the plain top {len(findings)}: {values}"


def explanation(pick: Pick) -> list[str]:
    """A pick's funnel, and what it stands for, in a few lines."""
    lines = []
    if pick.funnel:
        times = ["", *(f" after {duration(seconds)}" for seconds in pick.step_seconds or ())]
        steps = (
            f"{', '.join(part)} {count:,}{time}"
            for part, count, time in zip_longest(pick.parts, pick.funnel, times, fillvalue="")
        )
        lines.append("funnel: " + " > ".join(steps))
    if not pick.stands_for:
        return [*lines, "stands for no other candidate"]
    best = [f"  {n.pattern} {n.significance:.6g}, similarity {n.similarity:.2f}" for n in pick.neighbours or ()]
    return [*lines, f"stands for {plural(pick.stands_for, 'other')}{', best first' * (len(best) > 1)}:", *best]


def tid_set(findings: Findings, pick: Pick) -> str:
    return in_braces(map(spell_id, findings.transaction_ids(pick)))


def spell_id(label: Any) -> str:
    return "/".join(map(str, label)) if isinstance(label, tuple) else str(label)
