"""From transactions to an account of the picks: by the conditional method, or by the paper's."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any

from .candidates.counted import Candidates
from .candidates.filters import Filters, narrow, without_single_items
from .candidates.problem import Problem
from .candidates.ranking import CONDITIONAL
from .candidates.scored import scoring_for
from .candidates.scoring import Scoring, scoring_of
from .counting import kind_counted
from .data.errors import NoCandidatesError, Origin, UsageError
from .data.patterns import Kind, PatternFile
from .data.wording import option, setting
from .models import Explainer
from .options import Stages
from .paper.audit import contradiction
from .paper.choice import choose
from .paper.saved import as_matched, is_other_data, other_data_note, scored_anew
from .results.accounts import Account, account_of
from .results.explain import SIMILAR
from .results.summary import Data
from .selection.conditional import conditional


def from_patterns(read: PatternFile, data: Data, stages: Stages, notes: list[str]) -> tuple[Account, Data]:
    _, _, parsing, filters, ranking, run = stages
    kind = filters.kind_of_picks(read.patterns.kind, data.database.vocabulary)
    if is_derived := kind is not read.patterns.kind:
        parsing.refuse(["score_column"], f"scores the itemsets, not their rules; use {option('measure')}")
    is_scored = read.patterns.scores is not None and not is_derived
    scoring = scoring_for(kind, ranking.measure, mined=False, scored=is_scored)
    patterns, score_name = read.patterns.without_repeats(by_score=not scoring), read.score_name
    if run.max_gap is None:
        data = data._replace(database=as_matched(read, data.database))
    if is_recounted := is_other_data(read, data.database):
        notes.append(other_data_note(read, data.provenance.unit))
        patterns, score_name = patterns if scoring else scored_anew(read, patterns, data.database), "surprise"

    def find(data: Data) -> Account:
        candidates, said = Candidates(patterns, data.database, read.origin), notes.copy()
        if not scoring and read.scores_are_supports and not filters.min_size and filters.max_size != 1:
            candidates = without_single_items(candidates, said)
        candidates = narrow(candidates, filters, said, from_other_data=parsing.skip_unseen or is_recounted)
        choice = choose(candidates, scoring, ranking, run.monitor, said)
        account = account_of(choice, scoring, len(read.patterns), said, run.monitor)
        account.notes += contradiction(choice.picked(), data.provenance) if stages.has_same_data else []
        account.patterns_name, account.computed = read.origin.name, account.computed or is_recounted
        return account if scoring else replace(account, measure=score_name)

    return _unless_size_explains_all(find, data, scoring, stages)


def from_transactions(data: Data, stages: Stages) -> tuple[Account, Data]:
    database = data.database
    if stages.ranking.per_item:
        return _per_item(data, stages), data
    kind = stages.filters.kind_of_picks(kind_counted(database), database.vocabulary, bool(database.outcome))
    scoring = scoring_for(kind, stages.ranking.measure, mined=True, scored=False)
    assert scoring
    method = (
        _by_model if is_conditional(stages, database.sequential) and not database.vocabulary.targets else _by_search
    )
    return _unless_size_explains_all(
        lambda data: method(_problem(data, kind, scoring, stages), stages), data, scoring, stages
    )


def _per_item(data: Data, stages: Stages) -> Account:
    from .models.themes.partners import Partners

    why = f"does not go with {option('per_item')}, which lists pairs by surprise"
    stages.ranking.refuse(["k", "method", "redundancy", *["measure"] * (stages.ranking.measure != "surprise")], why)
    stages.filters.refuse(["min_size", "max_size", "max_rhs_size", "fdr"], why)
    stages.question.refuse(["target"], why)
    if data.database.sequential:
        raise UsageError(f"{option('per_item')} needs baskets, and these transactions are: {data.provenance.layout}")
    return Partners(_problem(data, Kind.RULE, scoring_of("surprise"), stages), stages.ranking.per_item or 1).account()


def is_conditional(stages: Stages, sequential: bool = False) -> bool:
    """It is, unless another method is named, or an option that only the paper's methods can honour."""
    filters, ranking = stages.filters, stages.ranking
    unfit = [option(name) for name in ("min_confidence", "fdr", "max_rhs_size") if filters.given(name)]
    unfit += [setting(min_size=filters.min_size)] * ((filters.min_size or 0) > 2 and not sequential)
    unfit += [option("redundancy")] * ranking.given("redundancy")
    unfit += [setting(measure=ranking.measure)] * (not scoring_of(ranking.measure or "surprise").has_themes)
    if ranking.method == CONDITIONAL and unfit:
        raise UsageError(f"{unfit[0]} does not go with {setting(method=CONDITIONAL)}; it needs mms or mas")
    return ranking.method in (None, CONDITIONAL) and not unfit


def has_outcome_model(stages: Stages) -> bool:
    """For the target. The value of its rules is for the paper's methods."""
    is_unfit = bool(stages.question.target and stages.ranking.measure not in (None, "surprise"))
    if is_unfit and stages.ranking.method == CONDITIONAL and is_conditional(stages):
        raise UsageError(f"{option('target')} is ranked by surprise under {setting(method=CONDITIONAL)}")
    return bool(stages.question.target) and is_conditional(stages) and not is_unfit


def _problem(data: Data, kind: Kind, scoring: Scoring, stages: Stages) -> Problem:
    origin, run = Origin(data.provenance.name), stages.run
    return Problem(
        data.database, origin, kind, scoring, stages.filters, stages.ranking, run.max_candidates, run.monitor
    )


def _by_model(problem: Problem, stages: Stages) -> Account:
    if problem.kind is not Kind.RULE:
        problem.ranking.refuse(["productive"], f"applies to rules, not to {problem.kind}s")
    model = _model(problem, stages)
    if not (findings := list(islice(conditional(model), problem.ranking.k))):
        raise model.nothing_found()
    return model.account(findings)


def _model(problem: Problem, stages: Stages) -> Explainer[Any]:
    if problem.database.sequential:
        from .models.journeys.model import Journeys

        return Journeys(problem, stages.run.gap(default=0))
    if problem.database.outcome or (problem.filters.rhs and problem.scoring.measure.name == "surprise"):
        from .models.groups.model import Outcomes

        return Outcomes(problem)
    from .models.themes.model import Themes

    return Themes(problem)


def _by_search(problem: Problem, stages: Stages) -> Account:
    from .paper.mining.descent import descend
    from .paper.mining.task import Task

    mined = descend(Task(problem, SIMILAR if stages.run.explain else None))
    account = account_of(mined.choice, problem.scoring, mined.visited, mined.notes, problem.monitor)
    return replace(account, max_size=mined.max_size, min_count=mined.min_count)


def _unless_size_explains_all(
    find: Callable[[Data], Account], data: Data, scoring: Scoring | None, stages: Stages
) -> tuple[Account, Data]:
    """As it does in a toy file, where each kind of basket has a size of its own."""
    if scoring:
        scoring.check(data.database)
    try:
        return find(data), data
    except NoCandidatesError:
        from .models.themes.model import Themes

        database = data.database
        is_default = database.by_size and "size" not in stages.question.adjust and not database.outcome
        if not (scoring and scoring.allows_for_chance and is_default and len(database.strata) > 1):
            raise
        problem = _problem(data, Kind.ITEMSET, scoring_of("surprise"), stages)._replace(filters=Filters())
        if (cores := Themes(problem).cores).best() or len(cores.pairs):
            raise
    data = data.without_size()
    account = find(data)
    account.notes.insert(
        0, f"the {data.provenance.unit}s' sizes alone explain every pair, so the picks do not allow for size"
    )
    return account, data
