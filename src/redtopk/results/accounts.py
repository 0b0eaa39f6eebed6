"""What a method has to say of its picks, in one form for all methods."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.scoring import Scoring
from ..counting import Database
from ..data.monitor import Monitor
from ..data.patterns import Kind
from ..data.wording import quote, setting
from ..paper.choice import Choice
from .explain import compare, explain
from .result import Comparison
from .statistics import Columns, statistics, validation


@dataclass(repr=False, eq=False, kw_only=True)
class Account:
    kind: Kind
    columns: Columns  # of the picks
    method: str
    measure: str  # or the name of the scores that came with the patterns
    objective: float
    n_patterns: int
    n_candidates: int
    validate: Callable[[Database], Columns]
    explain: Callable[[], tuple[Columns, Comparison | None]]
    picked: Candidates | None = None  # if the picks are patterns of the transactions' items
    notes: list[str] = field(default_factory=list)
    computed: bool = True
    allows_for_chance: bool = True
    patterns_name: str | None = None
    max_size: int | None = None
    min_count: int | None = None
    is_repetitive: bool = False


def account_of(choice: Choice, scoring: Scoring | None, n_patterns: int, notes: list[str], monitor: Monitor) -> Account:
    """For the paper's methods."""
    picked = choice.picked()
    if not picked.counts.all():
        absent = int(picked.counts.argmin())
        raise picked.error(
            absent,
            f"{quote(picked.patterns.spell(absent))} was picked, but no transaction contains it. Are these the "
            "transactions that were mined, and read as they were then? "
            f"For other data, give {setting(skip_unseen=True)}",
        )
    return Account(
        kind=picked.patterns.kind,
        picked=picked,
        columns=statistics(picked)
        | {"significance": choice.scored.scores[choice.picks].tolist(), "gain": choice.gains},
        method=choice.method,
        measure=scoring.measure.name if scoring else "score",
        objective=choice.objective(choice.picks),
        n_patterns=n_patterns,
        n_candidates=len(choice.candidates),
        validate=partial(validation, picked, scoring),
        explain=lambda: (explain(choice, picked, monitor), compare(choice, choice.objective)),
        notes=notes,
        computed=scoring is not None,
        allows_for_chance=bool(scoring and scoring.allows_for_chance),
        is_repetitive=scoring is None and _is_repetitive(choice, picked),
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
