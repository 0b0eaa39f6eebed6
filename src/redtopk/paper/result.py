"""Turn the selector's choice into a result."""

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.problem import Dataset
from ..candidates.ranking import Ranking
from ..candidates.scoring import Scoring
from ..data.monitor import Monitor
from ..data.patterns import Kind
from ..data.wording import quote, setting
from ..results.explain import Explanation, Rivals, compare, neighbourhoods
from ..results.funnels import funnel_columns
from ..results.patterns import Itemset, Pattern, Rule
from ..results.result import Result
from .choice import Choice


def result_of(choice: Choice, data: Dataset, scoring: Scoring | None, ranking: Ranking, n_patterns: int) -> Result:
    rivals, picked = choice.rivals, choice.rivals.picked()
    if not picked.counts.all():
        absent = int(picked.counts.argmin())
        raise picked.error(
            absent,
            f"{quote(picked.patterns.spell(absent))} was picked, but no transaction contains it. Are these the "
            "transactions that were mined, and read as they were then? "
            f"For other data, give {setting(skip_unseen=True)}",
        )
    finding_type = _finding_type(picked)
    scores = {"significance": rivals.scored.scores[rivals.picks].tolist(), "gain": choice.gains}
    return Result(
        findings=finding_type.of(picked, scores),
        finding_type=finding_type,
        data=data,
        kind=picked.patterns.kind,
        method=choice.method,
        how=f"and {choice.method.upper()}",
        scoring=scoring,
        measure=scoring.measure.name if scoring else "score",
        objective=choice.objective(rivals.picks),
        n_patterns=n_patterns,
        n_candidates=len(rivals.candidates),
        asked=ranking.k,
        redundancy=ranking.redundancy,
        has_gains=True,
        computed=scoring is not None,
        n_tests=picked.tests,
        is_repetitive=(scoring is None and _is_repetitive(rivals, picked)) or _are_staples(rivals, picked),
    )


def _finding_type(picked: Candidates) -> type[Pattern]:
    if picked.database.vocabulary.targets:
        from .target_rule import TargetRule

        return TargetRule
    if picked.patterns.kind is Kind.SEQUENCE:
        from ..results.sequences import SequentialPattern

        return SequentialPattern
    return Rule if picked.patterns.kind is Kind.RULE else Itemset


def explanation(choice: Choice, monitor: Monitor) -> Explanation:
    columns = neighbourhoods(choice.rivals, monitor)
    if choice.rivals.candidates.database.sequential:
        columns |= funnel_columns(choice.rivals.picked())
    return Explanation(columns, compare(choice.rivals, choice.objective))


def _is_repetitive(rivals: Rivals, picked: Candidates) -> bool:
    """Whether the picks are the plain top k, or two of them have the same transactions."""
    scores, k = rivals.scored.significance, len(picked)
    if k < 2 or k == len(scores):
        return False
    if set(rivals.picks.tolist()) >= set(np.flatnonzero(scores > scores[rivals.picks].min())[: k + 1].tolist()):
        return True
    counts = picked.counts[:100]
    alike = np.flatnonzero((counts[:, None] == counts).sum(axis=1) > 1)
    if not len(alike):
        return False
    same = rivals.tidsets.overlaps(rivals.picks[alike], rivals.picks[alike]) == counts[alike]
    return bool((same & same.T).sum() > len(alike))


def _are_staples(rivals: Rivals, picked: Candidates) -> bool:
    """Whether a miner's itemsets were picked by support, and most of their items are the k commonest."""
    patterns, per_count = picked.patterns, rivals.scored.scores[rivals.picks] / picked.counts
    if patterns.kind is not Kind.ITEMSET or patterns.lines is None or not np.allclose(per_count, per_count[0], 0.05, 0):
        return False
    by_count = np.argsort(-picked.database.item_totals)
    staples = by_count[: min(len(picked), len(by_count) // 4)]
    return len(picked) > 2 and bool(np.isin(patterns.items.values, staples).mean() > 1 / 2)
