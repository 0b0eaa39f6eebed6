"""Turn the chosen candidates into findings."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..candidates.audit import contradiction
from ..candidates.choice import Choice, Ranking, other_views
from ..candidates.counted import Candidates
from ..counting import Database
from ..data.monitor import Monitor
from ..data.patterns import Kind, Patterns
from ..data.transactions import Provenance
from ..data.wording import Message, plural, quote, quote_all, setting
from ..measures.formulas import Measure
from ..measures.surprise import CHANCE
from .explain import compare, explain
from .result import Findings, Pick
from .statistics import rows, statistics, validation


class Data(NamedTuple):
    database: Database
    provenance: Provenance
    adjusted_for: tuple[str, ...]


@dataclass(repr=False, eq=False)
class Account:
    """What the earlier stages have to say."""

    measure: Measure | str  # or the name of the scores that came with the patterns
    n_patterns: int
    patterns_name: str | None = None
    notes: list[str] = field(default_factory=list)
    checks_supports: bool = False
    max_size: int | None = None
    min_count: int | None = None


def summarise(
    choice: Choice,
    account: Account,
    data: Data,
    other: Data | None,
    ranking: Ranking,
    explained: bool,
    monitor: Monitor,
) -> Findings:
    measure = None if isinstance(account.measure, str) else account.measure
    database, picked = data.database, choice.picked()
    if not picked.counts.all():
        absent = int(picked.counts.argmin())
        raise picked.error(
            absent,
            f"{quote(picked.patterns.spell(absent))} was picked, but no transaction contains it. Are these the "
            "transactions that were mined, and read as they were then? "
            f"For other data, give {setting(skip_unseen=True)}",
        )
    columns = statistics(picked) | {
        "significance": choice.scored.scores[choice.picks].tolist(),
        "gain": choice.gains,
        "covered": (choice.tidsets.covered(choice.picks) / database.total).tolist(),
    }
    columns |= validation(picked, measure, other.database) if other else {}
    columns |= explain(choice, picked, data.provenance.unit == "basket", monitor) if explained else {}
    picks = tuple(
        Pick(rank=i + 1, find_tids=partial(_tids, database, picked.patterns, i), **_names(picked.patterns, i), **row)
        for i, row in enumerate(rows(columns))
    )

    notes = [*data.provenance.notes, *_case_note(database), *account.notes]
    notes += contradiction(picked, data.provenance) if account.checks_supports else []
    if len(picks) < ranking.k:
        notes.append(f"asked for {ranking.k:,} picks, but found only {plural(len(picks), 'candidate')}")
    if measure and measure.of_excess:
        notes += _chance_note(picks, database)
    return Findings(
        picks=picks,
        kind=picked.patterns.kind,
        method=choice.method,
        measure=measure.name if measure else str(account.measure),
        computed=measure is not None,
        redundancy=ranking.redundancy,
        objective=choice.objective(choice.picks),
        n_transactions=database.total,
        n_items=len(database.vocabulary),
        n_patterns=account.n_patterns,
        n_candidates=len(choice.candidates),
        n_tests=picked.tests,
        n_validation=other.database.total if other else None,
        max_size=account.max_size,
        min_count=account.min_count,
        comparison=compare(choice) if explained else None,
        notes=tuple(map(Message, notes)),
        provenance=data.provenance,
        patterns_name=account.patterns_name,
        validation_name=other.provenance.name if other else None,
        adjusted_for=data.adjusted_for,
        is_repetitive=measure is None and _is_repetitive(choice, picked),
        labels=database.labels,
    )


def _tids(database: Database, patterns: Patterns, pattern: int) -> Any:
    return database.tids(patterns.take(np.array([pattern])))


def _names(patterns: Patterns, pattern: int) -> dict[str, Any]:
    names = {"pattern": patterns.spell(pattern), "items": patterns.vocabulary.items(patterns.items[pattern].tolist())}
    names["parts"], parts = patterns.spell_parts(patterns.codes[pattern]), patterns.named_parts(pattern)  # type: ignore[assignment]
    if patterns.kind is Kind.RULE:
        return names | {"lhs": parts[0], "rhs": parts[1]}
    return {**names, "events": tuple(parts)} if patterns.kind is Kind.SEQUENCE else names


def _case_note(database: Database) -> list[str]:
    if not (groups := database.vocabulary.case_variants()):
        return []
    more = f" and {plural(len(groups) - 1, 'more such group')}" if len(groups) > 1 else ""
    advice = f"{setting(ignore_case=True)} merges them"
    return [f"these items differ only in letter case, or invisibly: {quote_all(groups[0])}{more}; {advice}"]


def _chance_note(picks: tuple[Pick, ...], database: Database) -> list[str]:
    doubtful = sum(pick.could_be_chance for pick in picks)
    if doubtful == len(picks):
        return [f"nothing here beats chance: every pick has a p_chance above {CHANCE}. {other_views(database)}"]
    return [f"{doubtful:,} of the {len(picks):,} picks could be chance, with a p_chance above {CHANCE}"] * bool(
        doubtful
    )


def _is_repetitive(choice: Choice, picked: Candidates) -> bool:
    scores, k = choice.scored.significance, len(picked)
    if k < 2 or k == len(scores):
        return False
    if set(choice.picks.tolist()) >= set(np.flatnonzero(scores > scores[choice.picks].min())[: k + 1].tolist()):
        return True
    counts = picked.counts[:100]
    alike = np.flatnonzero((counts[:, None] == counts).sum(axis=1) > 1)
    if not len(alike):
        return False
    same = choice.tidsets.overlaps(choice.picks[alike], choice.picks[alike]) == counts[alike]
    return bool((same & same.T).sum() > len(alike))
