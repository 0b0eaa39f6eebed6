"""Turn the chosen candidates into the result: their items, their counts, and their counts on other transactions."""

from contextlib import nullcontext
from functools import partial
from typing import Any

from .candidates import Candidates
from .candidates.choice import Choice
from .counting import Database
from .errors import InputError, plural, quote
from .explain import compare, neighbourhoods
from .loading import case_note, open_database
from .measures.formulas import MEASURES, Measure
from .options import Options
from .patterns import Kind, Patterns
from .result import Pick, Selection


def summarise(
    choice: Choice,
    source: Measure | str,
    options: Options,
    notes: list[str],
    n_patterns: int,
    frame_library: str | None,
    picked_rows: Any = None,
    min_count: int | None = None,
) -> Selection:
    """`source` is the measure that gave the significance, or the name of the scores that did."""
    measure = None if isinstance(source, str) else source
    candidates, database = choice.candidates, choice.candidates.database
    with nullcontext() if options.validate is None else open_database(options.validate, options, "validate") as other:
        picks = _describe(choice, measure, other, options)
    if len(picks) < options.k:
        notes.append(f"asked for {options.k:,} picks, but found only {plural(len(picks), 'candidate')}")
    return Selection(
        picks=picks,
        kind=candidates.patterns.kind,
        method=choice.method,
        measure=source if isinstance(source, str) else source.name,
        computed=measure is not None,
        redundancy=options.redundancy,
        objective=choice.objective(choice.picks),
        n_transactions=database.total,
        n_items=len(database.vocabulary),
        n_candidates=len(candidates),
        n_tests=candidates.tests,
        n_validation=other.total if other else None,
        comparison=compare(choice) if options.explain else None,
        notes=(*case_note(database), *notes),
        labels=database.labels,
        n_patterns=n_patterns,
        min_count=min_count,
        picked_rows=picked_rows,
        frame_library=frame_library,
    )


def _describe(
    choice: Choice, measure: Measure | None, validation: Database | None, options: Options
) -> tuple[Pick, ...]:
    picked = choice.candidates.take(choice.picks)
    if not picked.counts.all():
        absent = int(picked.counts.argmin())
        raise picked.error(
            absent,
            f"{quote(picked.patterns.spell(absent))} was picked, but no transaction contains it. Are these the "
            "transactions that were mined, and read as they were then (-v)? For other data, give --skip-unseen",
        )
    columns = _statistics(picked) | {
        "significance": choice.scored.scores[choice.picks].tolist(),
        "gain": choice.gains,
        "covered": (choice.tidsets.covered(choice.picks) / picked.database.total).tolist(),
    }
    if picked.p_values is not None:
        columns["p_value"], columns["p_adjusted"] = picked.p_values.T.tolist()
    if validation:
        columns["validation"] = _rows(_recount(picked, measure, validation))
    rows = _rows(columns)
    if options.explain:
        rows = [row | more for row, more in zip(rows, neighbourhoods(choice, options.monitor), strict=True)]
    return tuple(
        Pick(rank=i + 1, find_tids=partial(choice.tidsets.tids, pick), **_names(picked.patterns, i), **rows[i])
        for i, pick in enumerate(choice.picks.tolist())
    )


def _names(patterns: Patterns, pattern: int) -> dict[str, Any]:
    names = {"pattern": patterns.spell(pattern), "items": patterns.vocabulary.items(patterns.items[pattern].tolist())}
    parts = patterns.named_parts(pattern)
    if patterns.kind is Kind.RULE:
        return names | {"lhs": parts[0], "rhs": parts[1]}
    return {**names, "events": tuple(parts)} if patterns.kind is Kind.SEQUENCE else names


def _statistics(picked: Candidates) -> dict[str, list[Any]]:
    names = ("support", "confidence", "lift", "leverage") if picked.patterns.kind is Kind.RULE else ("support",)
    return {"count": picked.counts.tolist()} | {name: MEASURES[name](picked.table).tolist() for name in names}


def _recount(picked: Candidates, measure: Measure | None, other: Database) -> dict[str, list[Any]]:
    if other.sequential != picked.database.sequential:
        raise InputError(
            "--validate needs transactions of the same kind: one input has sequences and the other baskets"
        )
    there = Candidates(picked.patterns.translate(other.vocabulary), other, picked.origin)
    columns = _statistics(there)
    # A score from a file cannot be recounted, nor can one that depends on the other candidates.
    return {"significance": measure(there.table).tolist()} | columns if measure and not measure.relative else columns


def _rows(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
