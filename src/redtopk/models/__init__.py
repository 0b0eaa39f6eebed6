"""A model for each kind of data and question."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import islice
from typing import ClassVar, Generic, TypeVar

from ..candidates.filters import Filters
from ..candidates.problem import Problem
from ..candidates.ranking import CONDITIONAL, Ranking
from ..candidates.scoring import Scoring, scoring_for, scoring_of
from ..candidates.shortfalls import BY_SUPPORT
from ..counting import Database, kind_counted
from ..data.errors import NoCandidatesError
from ..data.patterns import Kind
from ..data.wording import option, setting
from ..options import Stages
from ..results.explain import Explanation
from ..results.finding import Finding
from ..results.result import Result
from ..selection.conditional import conditional

SHARE_OF_CORE = 0.2  # of the surprise of a finding's core, which a further item or step needs

Lead = TypeVar("Lead")  # a pick as the search holds it, in item ids


class Model(ABC):
    """Answers one kind of question."""

    method: ClassVar[str] = CONDITIONAL
    how: ClassVar[str] = "given those above"
    for_commonest = BY_SUPPORT

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.asked: int | None = problem.ranking.k
        self.notes: list[str] = []

    @classmethod  # noqa: B027
    def check(cls, stages: Stages, on_spark: bool) -> None:
        """Refuse the options that do not go with it, before any data is read."""

    @classmethod
    def kind_and_scoring(cls, stages: Stages, database: Database) -> tuple[Kind, Scoring]:
        kind = stages.filters.kind_of_picks(kind_counted(database), database.vocabulary, bool(database.outcome))
        scoring = scoring_for(kind, stages.ranking.measure or "surprise")
        if kind is not Kind.RULE:
            stages.ranking.refuse(["productive"], f"applies to rules, not to {kind}s")
        return kind, scoring

    @abstractmethod
    def find(self) -> Result: ...

    def _result_of(self, findings: Sequence[Finding], n_patterns: int, n_candidates: int) -> Result:
        problem = self.problem
        return Result(
            findings=findings,
            finding_type=type(findings[0]),
            data=problem.data,
            kind=problem.kind,
            method=self.method,
            how=self.how,
            scoring=problem.scoring,
            measure=problem.scoring.measure.name,
            objective=sum(finding.gain for finding in findings),
            n_patterns=n_patterns,
            n_candidates=n_candidates,
            asked=self.asked,
            notes=self.notes,
            for_commonest=self.for_commonest,
        )


class Conditional(Model, Generic[Lead]):
    """The conditional method: each pick is the best, given what those before it explain."""

    largest_min_size: ClassVar[float] = 2  # that it can honour

    def find(self) -> Result:
        leads = list(islice(conditional(self), self.asked and min(self.asked, sys.maxsize)))
        if not leads:
            raise self.nothing_found()
        result = self.result(leads)
        explanation = self.explanation(leads, result) if self.problem.explains else None
        if explanation:
            explanation.add_to(result)
        return result

    @abstractmethod
    def best(self) -> Lead | None:
        """The lead with the highest score, given all that was explained so far."""

    @abstractmethod
    def explain(self, lead: Lead) -> None:
        """Take what it explains out of the search."""

    @abstractmethod
    def result(self, leads: list[Lead]) -> Result: ...

    @abstractmethod
    def nothing_found(self) -> NoCandidatesError: ...

    def explanation(self, leads: list[Lead], result: Result) -> Explanation | None:
        """What each finding stands for, if it stands for others."""
        return None

    @classmethod
    def unfit(cls, filters: Filters, ranking: Ranking) -> list[str]:
        """The options given that it cannot honour, as messages spell them."""
        unfit = [option(name) for name in ("min_confidence", "fdr", "max_rhs_size") if filters.given(name)]
        if (filters.min_size or 0) > cls.largest_min_size:
            unfit.append(setting(min_size=filters.min_size))
        if ranking.given("redundancy"):
            unfit.append(option("redundancy"))
        if not scoring_of(ranking.measure or "surprise").has_themes:
            unfit.append(setting(measure=ranking.measure))
        return unfit
