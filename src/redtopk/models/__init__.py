"""The models of the conditional method, one for each kind of data and question. Each says what a pick explains."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import islice
from typing import ClassVar, Generic, TypeVar

from ..candidates.filters import Filters
from ..candidates.problem import Problem
from ..candidates.ranking import CONDITIONAL, Ranking
from ..candidates.scoring import scoring_of
from ..candidates.shortfalls import BY_SUPPORT
from ..data.errors import NoCandidatesError
from ..data.wording import option, setting
from ..results.explain import Explanation
from ..results.finding import Finding
from ..results.result import Result
from ..selection.conditional import conditional

SHARE_OF_CORE = 0.2  # of the surprise of a finding's core, which a further item or step needs

Lead = TypeVar("Lead")  # a pick as the search holds it, in item ids


class Model(ABC, Generic[Lead]):
    method: ClassVar[str] = CONDITIONAL
    how: ClassVar[str] = "given those above"
    largest_min_size: ClassVar[float] = 2  # that it can honour
    for_commonest = BY_SUPPORT

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.asked: int | None = problem.ranking.k
        self.notes: list[str] = []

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
