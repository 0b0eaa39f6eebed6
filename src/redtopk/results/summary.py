"""Turn the chosen candidates into findings."""

from typing import NamedTuple

from ..candidates.ranking import Ranking
from ..candidates.shortfalls import other_views
from ..chance.surprise import CHANCE
from ..counting import Database, items_of
from ..data.notes import worded
from ..data.transactions import Provenance
from ..data.wording import Message, plural, quote_all, setting
from .accounts import Account
from .result import Findings, Pick
from .statistics import rows


class Data(NamedTuple):
    database: Database
    provenance: Provenance
    adjusted_for: tuple[str, ...]

    def without_size(self) -> "Data":
        return Data(self.database.without_size(), self.provenance, self.adjusted_for[1:])


def summarise(account: Account, data: Data, other: Data | None, ranking: Ranking, explained: bool) -> Findings:
    database = data.database
    explanation, comparison = account.explain() if explained else ({}, None)
    columns = account.columns | explanation | (account.validate(other.database) if other else {})
    picks = tuple(Pick(rank=rank, **row) for rank, row in enumerate(rows(columns), 1))

    notes = [*worded(data.provenance.notes), *_case_note(database), *account.notes]
    if len(picks) < ranking.k and not ranking.per_item:
        notes.append(f"asked for {ranking.k:,} picks, but found only {plural(len(picks), 'candidate')}")
    if account.allows_for_chance:
        notes += _chance_note(picks, database)
    return Findings(
        picks=picks,
        kind=account.kind,
        method=account.method,
        measure=account.measure,
        computed=account.computed,
        allows_for_chance=account.allows_for_chance,
        redundancy=ranking.redundancy,
        objective=account.objective,
        n_transactions=database.total,
        n_items=len(items_of(database)),
        n_patterns=account.n_patterns,
        n_candidates=account.n_candidates,
        n_tests=account.picked.tests if account.picked else None,
        n_validation=other.database.total if other else None,
        max_size=account.max_size,
        min_count=account.min_count,
        comparison=comparison,
        notes=tuple(map(Message, notes)),
        provenance=data.provenance,
        patterns_name=account.patterns_name,
        validation_name=other.provenance.name if other else None,
        adjusted_for=data.adjusted_for,
        is_repetitive=account.is_repetitive,
        labels=database.labels,
        matching=account.picked.database.matching if account.picked and database.sequential else None,
    )


def _case_note(database: Database) -> list[str]:
    if not (groups := database.vocabulary.case_variants()):
        return []
    more = f" and {plural(len(groups) - 1, 'more such group')}" if len(groups) > 1 else ""
    advice = f"{setting(ignore_case=True)} merges them"
    return [f"these items differ only in letter case, or invisibly: {quote_all(groups[0])}{more}; {advice}"]


def _chance_note(picks: tuple[Pick, ...], database: Database) -> list[str]:
    doubtful = sum(pick.is_doubtful for pick in picks)
    if doubtful == len(picks):
        return [f"nothing here beats chance: every pick has a p_chance above {CHANCE}. {other_views(database)}"]
    return [f"{doubtful:,} of the {len(picks):,} picks could be chance, with a p_chance above {CHANCE}"] * bool(
        doubtful
    )
