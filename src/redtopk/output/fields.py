"""The columns and phrases that all the outputs share."""

import math
from typing import Any

from ..data.patterns import Kind
from ..data.wording import plural
from ..measures.surprise import CHANCE, LEAST_P
from ..results.result import Findings, Pick

NUMBERS = (
    *("significance", "gain", "count", "customers", "support", "covered", "confidence", "lift", "leverage"),
    *("p_value", "p_adjusted"),
    *("expected", "p_chance", "rate", "overall_rate", "risk_ratio", "risk_ratio_low", "risk_ratio_high"),
    *("cases_covered", "value", "excess_value"),
)
SHARES = ("support", "covered", "confidence", "coverage", "rate", "overall_rate", "cases_covered")
COMPARED = ("objective", "coverage", "largest_overlap")
# For people, the most telling first: a narrow table drops columns from the end.
_SHOWN = (
    *(
        "significance",
        "count",
        "customers",
        "rate",
        "overall_rate",
        "risk_ratio",
        "cases_covered",
        "excess_value",
        "expected",
    ),
    *("p_adjusted", "confidence", "p_chance", "value", "gain", "support", "lift", "covered", "leverage", "p_value"),
)
_HEADINGS = {"overall_rate": "overall", "cases_covered": "cases", "risk_ratio": "risk ratio", "p_chance": "p_chance"}


def numbers(pick: Pick) -> dict[str, Any]:
    return {name: value for name in NUMBERS if (value := getattr(pick, name)) is not None}


def in_braces(names: Any) -> str:
    """So that a spreadsheet takes no name for a formula or a number."""
    return "{" + ",".join(map(str, names)) + "}"


def flat(findings: Findings, explain: bool) -> list[dict[str, Any]]:
    """The picks as rows of plain values, all with the same columns."""
    used, rows = {name for pick in findings for name in numbers(pick)}, []
    for pick in findings:
        row = {"rank": pick.rank, "pattern": pick.pattern} | {n: getattr(pick, n) for n in NUMBERS if n in used}
        if findings.kind is Kind.RULE:
            row |= {"lhs": in_braces(pick.parts[0]), "rhs": in_braces(pick.parts[1])}
        if pick.theme and pick.theme_shares:
            shares = in_braces(f"{share:.4g}" for share in pick.theme_shares)
            row |= {"theme": in_braces(pick.theme), "theme_count": pick.theme_count, "theme_shares": shares}
        if pick.validation:
            row |= {f"validation_{name}": value for name, value in pick.validation.items()} | {"held": pick.held}
        if explain and findings.comparison:
            row |= {"stands_for": pick.stands_for, "neighbours": "; ".join(n.pattern for n in pick.neighbours or ())}
            row |= {} if pick.funnel is None else {"funnel": in_braces(pick.funnel)}
        rows.append(row)
    return rows


def shown(findings: Findings) -> list[tuple[Pick, dict[str, str], dict[str, str]]]:
    """Each pick with its numbers and its recounted numbers, for people, by column heading."""
    rows = [(pick, numbers(pick), pick.validation or {}) for pick in findings]
    names = [name for name in _SHOWN if any(name in row for _, row, _ in rows)]
    # The significance appears once, under its own name.
    own = {"value": "excess_value"}.get(findings.measure, findings.measure) if findings.computed else "significance"
    names = [own, *(name for name in names[1:] if name != own)] if own in names else names
    headings = {name: _HEADINGS.get(name, name.replace("_", " ")) for name in names}
    if findings.measure not in headings.values():
        headings["significance"] = findings.measure
    if "rate" in names:  # it is the confidence, and says more than the score
        leading = [name for name in names[1:] if name in _SHOWN[:7]]
        names = leading + [name for name in names if name not in (*leading, "confidence")]
    largest = {name: max(abs(v) if math.isfinite(v := row.get(name, 0)) else 0 for _, row, _ in rows) for name in names}

    def cells(row: dict[str, Any]) -> dict[str, str]:
        texts = {name: brief(row[name], name, largest[name]) for name in names if name in row}
        if "risk_ratio" in row:
            texts["risk_ratio"] = risk_ratio(row["risk_ratio"], row["risk_ratio_low"], row["risk_ratio_high"])
        return {headings[name]: text for name, text in texts.items()}

    blank = dict.fromkeys((headings[name] for name in names), "-")
    return [
        (pick, blank | cells(row), cells({"rate": there.get("confidence", math.nan)} | there) if there else {})
        for pick, row, there in rows
    ]


def risk_ratio(ratio: float, low: float, high: float) -> str:
    if not math.isfinite(ratio):
        return "-" if math.isnan(ratio) else "inf"
    digits = 2 if ratio < 2 else 1 if ratio < 20 else 0
    return f"{ratio:.{digits}f} ({low:.{digits}f}-{high:.{digits}f})"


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


def theme(pick: Pick) -> list[str]:
    further = ", ".join(f"{item} {share:.0%}" for item, share in further_items(pick))
    return [f"with {further}"] * bool(further)


def verdict(pick: Pick) -> str:
    return {True: ": held", False: ": did not hold", None: ""}[pick.held]


def footer(findings: Findings) -> list[str]:
    patterns = plural(len(findings), findings.kind)
    if findings.patterns_name and not findings.allows_for_chance:
        patterns = f"{len(findings):,} of {plural(findings.n_candidates, findings.kind)}"
    summary = (
        f"{patterns} in {plural(findings.n_transactions, findings.provenance.unit)}, "
        f"by {findings.measure}{method(findings)}; objective {brief(findings.objective)}"
    )
    legend = {"?": f"could be chance: p_chance is above {CHANCE}", "<": "rarer than expected"}
    return [summary, *(f"{sign} {meaning}" for sign, meaning in legend.items() if sign in map(mark, findings))]


def method(findings: Findings) -> str:
    return " given those above" if findings.method == "conditional" else f" and {findings.method.upper()}"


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
        steps = (f"{', '.join(part)} {count:,}" for part, count in zip(pick.parts, pick.funnel, strict=True))
        lines.append("funnel: " + " > ".join(steps))
    if not pick.stands_for:
        return [*lines, "stands for no other candidate"]
    best = [f"  {n.pattern} {n.significance:.6g}, similarity {n.similarity:.2f}" for n in pick.neighbours or ()]
    return [*lines, f"stands for {plural(pick.stands_for, 'other')}{', best first' * (len(best) > 1)}:", *best]


def tid_set(findings: Findings, pick: Pick) -> str:
    return in_braces(map(spell_id, findings.transaction_ids(pick)))


def spell_id(label: Any) -> str:
    return "/".join(map(str, label)) if isinstance(label, tuple) else str(label)
