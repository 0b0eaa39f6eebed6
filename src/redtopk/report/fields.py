"""The columns and sentences that all the outputs share."""

import math
from typing import TYPE_CHECKING, Any

from ..errors import plural
from ..patterns import Kind

if TYPE_CHECKING:
    from ..result import Pick, Selection

NUMBERS = (
    "significance",
    "gain",
    "count",
    "support",
    "covered",
    "confidence",
    "lift",
    "leverage",
    "p_value",
    "p_adjusted",
)
_SHARES = ("support", "covered", "confidence", "coverage")
COMPARED = ("objective", "coverage", "largest_overlap")


def numbers(pick: "Pick") -> dict[str, Any]:
    return {name: value for name in NUMBERS if (value := getattr(pick, name)) is not None}


def flat(selection: "Selection", pick: "Pick", explain: bool) -> dict[str, Any]:
    """A pick as one row of plain values."""
    row = {"rank": pick.rank, "pattern": pick.pattern} | numbers(pick)
    row |= {f"validation_{name}": value for name, value in (pick.validation or {}).items()}
    if explain and selection.comparison:
        row |= {"stands_for": pick.stands_for, "neighbours": "; ".join(n.pattern for n in pick.neighbours or ())}
    return row


def shown(selection: "Selection") -> list[tuple["Pick", dict[str, str], dict[str, str]]]:
    """Each pick with its numbers and its recounted numbers, for people, by column heading."""
    rows = [(pick, numbers(pick), pick.validation or {}) for pick in selection]
    names = list(rows[0][1])
    if selection.computed and selection.measure in names:  # it is the significance: show it once, under its name
        names = [selection.measure, *(name for name in names[1:] if name != selection.measure)]
    largest = {name: max(abs(row[name]) if math.isfinite(row[name]) else 0 for _, row, _ in rows) for name in names}

    def cells(row: dict[str, Any]) -> dict[str, str]:
        return {name.replace("_", "-"): brief(row[name], name, largest[name]) for name in names if name in row}

    return [(pick, cells(row), cells(recount)) for pick, row, recount in rows]


def brief(value: float, name: str = "", largest: float = 0) -> str:
    """About four digits. Numbers get the decimals of the `largest` in their column, so that they line up."""
    if math.isnan(value):
        return "-"
    if name in _SHARES:
        return f"{value:.2%}" if value >= 0.001 or not value else f"{100 * value:.2g}%"
    if isinstance(value, int):
        return f"{value:,}"
    if name.startswith("p_"):
        return f"{value:.2g}"
    scale = largest or abs(value)
    if 1e-4 <= scale < 1e12 and (abs(value) >= scale / 100 or not value):
        return f"{value:,.{max(3 - math.floor(math.log10(scale)), 0)}f}"
    return f"{value:.3g}"


def exact(selection: "Selection", value: float) -> str:
    """A number from the file in full, a computed one to six significant digits."""
    return f"{value + 0.0:.6g}" if selection.computed else repr(value).removesuffix(".0")


def units(selection: "Selection") -> str:
    return "sequence" if selection.kind is Kind.SEQUENCE else "basket"


def summary(selection: "Selection") -> str:
    transactions = plural(selection.n_transactions, units(selection))
    return (
        f"{len(selection):,} of {plural(selection.n_candidates, selection.kind)} in {transactions}, "
        f"by {selection.measure} and {selection.method.upper()}; objective {brief(selection.objective)}"
    )


def comparison(selection: "Selection") -> list[tuple[str, str, str]]:
    """(what, the selection's value, the plain top k's)."""
    assert selection.comparison
    ours, theirs = selection.comparison
    return [(n.replace("_", " "), brief(getattr(ours, n), n), brief(getattr(theirs, n), n)) for n in COMPARED]


def comparison_sentence(selection: "Selection") -> str:
    values = "; ".join(f"{name} {ours} against {theirs}" for name, ours, theirs in comparison(selection))
    return f"compared with the plain top {len(selection)}: {values}"


def neighbourhood(pick: "Pick") -> list[str]:
    """What a pick stands for, in a few lines."""
    if not pick.stands_for:
        return ["stands for no other candidate"]
    best = [f"  {n.pattern} {n.significance:.6g}, similarity {n.similarity:.2f}" for n in pick.neighbours or ()]
    return [f"stands for {plural(pick.stands_for, 'other')}{', best first' * (len(best) > 1)}:", *best]


def tid_set(selection: "Selection", pick: "Pick") -> str:
    """In braces, so that a spreadsheet takes no id for a formula or a number."""
    return "{" + ",".join(map(str, selection.transaction_ids(pick))) + "}"
