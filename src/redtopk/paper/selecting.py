"""`redtopk -i patterns -t transactions`: count a miner's patterns, filter them, and pick by MAS or MMS."""

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.filters import narrow
from ..candidates.problem import Dataset
from ..candidates.scoring import scoring_for
from ..candidates.sizes import unless_size_explains_all
from ..data.errors import UsageError
from ..data.patterns import Kind, PatternFile
from ..data.wording import option, plural, setting
from ..options import Stages
from ..results.result import Result
from .audit import contradiction, reconcile
from .choice import choose
from .result import explanation, result_of
from .saved import as_matched, is_other_data, scored_anew


def select_from(read: PatternFile, data: Dataset, stages: Stages) -> tuple[Result, np.ndarray | None]:
    """The result, and the lines on which its picks were read, unless they are rules derived from those."""
    filters, ranking, run, notes = stages.filters, stages.ranking, stages.run, list(read.notes)
    if stages.has_same_data:
        data = data._replace(database=reconcile(read, data.database, data.provenance, notes))
    kind = filters.kind_of_picks(read.patterns.kind, data.database.vocabulary)
    is_derived = kind is not read.patterns.kind
    if is_derived:
        stages.patterns.refuse(["score_column"], f"scores the itemsets, not their rules; use {option('measure')}")
    if kind is not Kind.RULE:
        ranking.refuse(["productive"], f"applies to rules, not to {kind}s")
    has_own_scores = ranking.measure is None and read.patterns.scores is not None and not is_derived
    usual = "surprise" if kind is Kind.RULE else "support"
    scoring = None if has_own_scores else scoring_for(kind, ranking.measure or usual)
    patterns, score_name = read.patterns.without_repeats(by_score=not scoring), read.score_name
    if run.max_gap is None:
        data = data._replace(database=as_matched(read, data.database))
    is_recounted = is_other_data(read, data.database)
    if is_recounted:
        if not stages.picks_anew and any("outcome" in pick.cells for pick in read.saved):
            raise UsageError("saved groups are recounted in their order, which needs them as a file and not a pipe")
        notes.append(read.other_data_note(data.provenance.unit))
        patterns, score_name = patterns if scoring else scored_anew(read, patterns, data.database), "surprise"

    def pick(data: Dataset, said: list[str]) -> tuple[Result, np.ndarray | None]:
        candidates, said = Candidates(patterns, data.database, read.origin), [*said, *notes]
        if not scoring and read.scores_are_supports and not filters.min_size and filters.max_size != 1:
            candidates = _without_single_items(candidates, said)
        candidates = narrow(candidates, filters, said, from_other_data=stages.patterns.skip_unseen or is_recounted)
        choice = choose(candidates, scoring, ranking, run.monitor, said)
        result, picked = result_of(choice, data, scoring, ranking, len(read.patterns)), choice.rivals.picked()
        if stages.has_same_data:
            said += contradiction(picked, data.provenance)
        result.notes, result.patterns_name = said, read.origin.name
        if not scoring:
            result.measure, result.computed = score_name, is_recounted
        if run.explain:
            explanation(choice, run.monitor).add_to(result)
        return result, None if is_derived else picked.patterns.lines

    return unless_size_explains_all(pick, data, scoring, stages.question.adjust)


def _without_single_items(candidates: Candidates, notes: list[str]) -> Candidates:
    """Miners list single items too, and by support those lead."""
    is_larger = candidates.patterns.codes.sizes > 1
    if is_larger.all() or not is_larger.any():
        return candidates
    notes.append(f"left out {plural(int((~is_larger).sum()), 'single item')}; {setting(min_size=1)} keeps them")
    return candidates.keep(is_larger)
