"""The columns and phrases that all the outputs share."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..chance.surprise import CHANCE
from ..data.notes import Wait
from ..data.patterns import Kind
from ..data.wording import plural
from ..results import outcomes
from ..results.digits import ENDLESS, brief, duration, percent, ratio
from ..results.finding import NUMBERS, Finding, in_braces
from ..results.result import Result
from .meanings import MEANINGS

COMPARED = ("objective", "coverage", "largest_overlap")
# What a narrow table gives up, in this order. It keeps a rate, the customers and p_chance.
SPARE = (
    *("p value", "leverage", "covered", "lift", "support", "gain", "cases", "surprise", "overall", "risk ratio"),
    *("value", "explained", "expected"),
)
_HEADINGS = {"overall_rate": "overall", "overall_mean": "overall", "cases_covered": "cases", "p_chance": "p_chance"}
_HEADINGS |= {"expected_rate": "expected", "expected_mean": "expected", "direction": ""}


def flat(result: Result, explain: bool) -> list[dict[str, Any]]:
    """The findings as rows of plain values, all with the same columns."""
    numbers, rows = [finding.numbers() for finding in result.findings], []
    used = [name for name in NUMBERS if any(name in own for own in numbers)]
    for finding, own in zip(result.findings, numbers, strict=True):
        row = {"rank": finding.rank, "pattern": finding.pattern} | {name: own.get(name) for name in used}
        row |= finding.cells()
        if finding.validation:
            row |= {f"validation_{name}": value for name, value in finding.validation.items()} | {"held": finding.held}
        if explain and result.comparison:
            neighbours = "; ".join(neighbour.pattern for neighbour in finding.neighbours or ())
            row |= {"stands_for": finding.stands_for, "neighbours": neighbours}
        rows.append(row)
    blank = {name: None for row in rows for name in row}
    return [blank | row for row in rows]


def headings(rows: list[dict[str, Any]]) -> list[str]:
    """The columns of flat rows. With no row, they are those that every finding has."""
    return list(rows[0]) if rows else ["rank", "pattern", "significance", "gain", "count", "support"]


def _titles(result: Result, rows: list[dict[str, Any]]) -> dict[str, str]:
    """The headings of the figures that a table for people has."""
    names = [name for name in result.finding_type.table_columns(result) if any(name in row for row in rows)]
    titles = {name: _HEADINGS.get(name, name.replace("_", " ")) for name in names if name != "gain" or result.has_gains}
    return titles | {"significance": result.measure} if "significance" in titles else titles


def meanings(result: Result) -> dict[str, str]:
    """What each column of `shown` means, by a heading that is never blank."""
    titles = _titles(result, [finding.figures() for finding in result.findings])
    tested = " for its tested step" if result.kind is Kind.SEQUENCE else ""
    return {
        title or name: (MEANINGS | result.finding_type.meanings)[name].format(unit=result.unit, tested=tested)
        for name, title in titles.items()
    }


def shown(result: Result) -> list[tuple[Finding, dict[str, str], dict[str, str]]]:
    """Each finding with its figures and its recounted figures, for people, by column heading."""
    rows = [finding.figures() for finding in result.findings]
    titles = _titles(result, rows)

    def writer(name: str) -> Callable[[float], str]:
        values = [row[name] for row in rows if isinstance(row.get(name), int | float)]
        if values and name in outcomes.LEVELS:
            return outcomes.table_digits(rows, name.rpartition("_")[2]).level
        return partial(brief, name=name, largest=max(map(abs, filter(math.isfinite, values)), default=0))

    writers = {name: writer(name) for name in titles}

    def cell(row: dict[str, Any], name: str) -> str:
        if name == "risk_ratio":
            return ratio(row["risk_ratio"], row["risk_ratio_low"], row["risk_ratio_high"])
        if isinstance(row[name], str):
            return row[name]
        return writers[name](row[name]).replace("inf", ENDLESS)

    def cells(row: dict[str, Any]) -> dict[str, str]:
        return {titles[name]: cell(row, name) for name in titles if name in row}

    blank = dict.fromkeys(titles.values(), "-")
    return [
        (finding, blank | cells(row), cells(finding.recounted_figures() if finding.validation else {}))
        for finding, row in zip(result.findings, rows, strict=True)
    ]


def exact(result: Result, value: float) -> str:
    """A number from the file in full, a computed one to six significant digits."""
    return f"{value + 0.0:.6g}" if result.computed else repr(value).removesuffix(".0")


def marked_rank(finding: Finding) -> str:
    return f"{finding.rank}{mark(finding)}"


def mark(finding: Finding) -> str:
    return "<" if finding.is_rarer else "?" if finding.is_doubtful else ""


def verdict(finding: Finding) -> str:
    return {True: ": held", False: ": did not hold", None: ""}[finding.held]


def headlines(result: Result) -> list[str]:
    """What stands above a table: the summary, or the outcome that all the findings share."""
    headline = result.summary.headline if result.summary else result.findings[0].headline(result)
    return [headline] if headline else []


def set_aside(result: Result, with_flags: bool = False) -> list[str]:
    """The rule of each column that was kept out of the search. It stands above the picks."""
    return [text.with_flags if with_flags else str(text) for text in outcomes.set_aside_sentences(result.provenance)]


def waits(result: Result) -> list[str]:
    lines = [
        f"{percent(wait.share):>5}  {wait.first} > {wait.then}: {spell_wait(result, wait)}" for wait in result.waits
    ]
    return ["Where the time goes, as shares of all waiting:", *lines] if lines else []


def spell_wait(result: Result, wait: Wait) -> str:
    return f"{plural(wait.cases, result.unit)}, median {duration(wait.median_seconds)}"


def opening(result: Result, with_flags: bool = False) -> list[str]:
    """The lines that stand above the picks, and are no part of them."""
    return waits(result) + set_aside(result, with_flags)


def folded(result: Result, folds: bool) -> list[Finding]:
    """The picks that were ranked against chance and could not be likelier by it. Parts of a whole are all shown."""
    is_ranked = folds and result.allows_for_chance and not result.summary
    return [pick for pick in result.findings if is_ranked and pick.p_chance == 1 and pick.is_doubtful]


def fold_line(result: Result, picks: list[Finding]) -> str:
    more = "" if len(picks) == len(result.findings) else "more "
    return f"{plural(len(picks), more + result.finding_type.noun)} that chance could easily give, with a p_chance of 1"


def tally(result: Result) -> str:
    """How many findings there are, in what, and by which method."""
    patterns = plural(len(result.findings), result.finding_type.noun)
    if result.patterns_name and not result.allows_for_chance:
        patterns = f"{len(result.findings):,} of {plural(result.n_candidates, result.finding_type.noun)}"
    return (
        f"{patterns} in {plural(result.n_transactions, result.provenance.unit)}, "
        f"by {result.measure} {result.how}; objective {brief(result.objective)}"
    )


def footer(result: Result, folded: Sequence[Finding] = ()) -> list[str]:
    unsettled = ", and it did not hold" if result.validation_name else ""
    legend = {"?": f"could be chance: p_chance is above {CHANCE}{unsettled}", "<": "rarer than expected"}
    signs = {mark(pick) for pick in result.findings if pick not in folded}
    closing = result.summary.closing if result.summary else []
    return [*closing, tally(result), *(f"{sign} {meaning}" for sign, meaning in legend.items() if sign in signs)]


def comparison(result: Result) -> list[tuple[str, str, str]]:
    """Rows of what is compared, the selection's value, and that of the plain top k."""
    assert result.comparison
    ours, theirs = result.comparison
    return [(n.replace("_", " "), brief(getattr(ours, n), n), brief(getattr(theirs, n), n)) for n in COMPARED]


def comparison_sentence(result: Result) -> str:
    values = "; ".join(f"{name} {ours} against {theirs}" for name, ours, theirs in comparison(result))
    return f"compared with the plain top {len(result.findings)}: {values}"


def explanation(finding: Finding) -> list[str]:
    """A finding's workings, and what it stands for, in a few lines."""
    if not finding.stands_for:
        return [*finding.workings(), "stands for no other candidate"]
    best = [f"  {n.pattern} {n.significance:.6g}, similarity {n.similarity:.2f}" for n in finding.neighbours or ()]
    order = ", best first" if len(best) > 1 else ""
    return [*finding.workings(), f"stands for {plural(finding.stands_for, 'other')}{order}:", *best]


def tid_set(result: Result, finding: Finding) -> str:
    return in_braces(map(spell_id, result.transaction_ids(finding)))


def spell_id(label: Any) -> str:
    return "/".join(map(str, label)) if isinstance(label, tuple) else str(label)
