"""An outcome. A finding is a group with a higher or lower rate or mean, and explains its share in a refitted model."""

import math
from dataclasses import replace

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.filters import Filters
from ...candidates.problem import Problem
from ...candidates.ranking import Ranking
from ...candidates.scored import Scored
from ...candidates.shortfalls import filtered_out
from ...chance.ratios import Counts, Ratio
from ...chance.regression import Mean
from ...counting.bitsets import BitsetCache, Intersections
from ...counting.similarity import TidsetSimilarity
from ...data.csr import CSR
from ...data.errors import NoCandidatesError
from ...data.patterns import Kind, Patterns
from ...data.vocabulary import Vocabulary
from ...data.wording import setting
from ...results.explain import SIMILAR, Explanation, Rivals, compare, neighbourhoods
from ...results.result import Result
from .. import Conditional
from ..subgroups.limits import MOST_CONDITIONS, Limits
from ..subgroups.periods import MOST_PERIODS, Contender
from ..subgroups.search import Shortlist, Subgroup, Subgroups
from ..subgroups.study import Definition, Study
from .describing import describe
from .periods import OutcomePeriods


class Outcomes(Conditional[Contender]):
    @classmethod
    def unfit(cls, filters: Filters, ranking: Ranking) -> list[str]:
        """With `--rhs`, whose findings are rules, the filters on rules go on to choose the paper's methods."""
        honoured = filters if filters.rhs else replace(filters, min_confidence=None, min_size=None)
        unfit = super().unfit(honoured, ranking)
        if (filters.min_size or 0) > MOST_CONDITIONS + 1:
            unfit.append(setting(min_size=filters.min_size))
        return unfit

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        database = problem.database
        heads = np.flatnonzero(problem.filters.marks("rhs", database.vocabulary)).tolist()
        self._heads = [database.vocabulary.names[item] for item in heads]
        self._study = Study(database, self._heads)
        study = self._study.searched
        if isinstance(study.targets[0].fit, Mean | Counts):
            problem.filters.refuse(["min_confidence"], "needs a target that is yes or no, and this one is a number")
        self._vocabulary, self._terms = study.groups.vocabulary, list(study.first_terms)
        # With several values, one being lower is another being higher.
        is_higher_only = bool(heads) or len(study.targets) > 1
        self._searches, self._periods = [], []
        dates = study.groups.dates
        for place, target in enumerate(study.targets):
            head = heads[place] if heads else None
            total = round(target.fit.total) if isinstance(target.fit, Ratio) else database.total
            limits = Limits.of(problem.filters, self._vocabulary, head, total, is_higher_only)
            self._searches.append(Subgroups(study, target.fit, limits))
            self._periods.append([OutcomePeriods(study, limits, c, target.fit) for c in dates if not limits.marks])
        self._periods_left = math.ceil(MOST_PERIODS * problem.ranking.k)
        self._taken: list[set[bytes]] = [set() for _ in study.targets]  # by model, as are the terms
        self._latest: dict[int, Subgroup | Contender | None] = {}  # by target: its best group when it was last searched
        self._first: dict[int, Shortlist] = {}

    def best(self) -> Contender | None:
        """Of several targets, only the one that led is searched again, until one stays in the lead."""

        def merit(target: int) -> float:
            if target not in self._latest:
                return math.inf
            return found.merit if (found := self._latest[target]) else -math.inf

        while True:
            target = max(range(len(self._searches)), key=merit)
            search, model = self._searches[target], self._study.model_of(target)
            if search.fit.terms is self._terms[model]:
                found = self._latest[target]
                if isinstance(found, Subgroup):
                    return Contender(search.define(target, found), found.surprise, found.merit)
                return found and found._replace(group=found.group._replace(target=target))
            search.fit.refit(self._terms[model])
            plain = search.best(self._taken[model], is_spent=merit(target) < 0)
            self._latest[target] = self._or_period(target, plain)
            self._first.setdefault(target, search.shortlist)

    def _or_period(self, target: int, plain: Subgroup | None) -> Subgroup | Contender | None:
        searches = self._periods[target] if self._periods_left else []
        found: list[Subgroup | Contender | None] = [search.leader(plain) for search in searches]
        return max(filter(None, [plain, *found]), key=lambda one: one.merit, default=None)

    def explain(self, lead: Contender) -> None:
        study, model = self._study.searched, self._study.model_of(lead.group.target)
        self._terms[model] = study.with_terms_of(self._terms[model], lead.group)
        self._taken[model].add(_bitset(study, lead.group).tobytes())
        self._periods_left -= study.names_period(lead.group)
        self.problem.monitor.progress("Selecting", sum(map(len, self._taken)), self.problem.ranking.k)

    def result(self, leads: list[Contender]) -> Result:
        findings = describe(self._study, [lead.group for lead in leads])
        conditions, least = len(self._vocabulary), min(finding.gain for finding in findings)
        n_candidates = sum(int((first.surprises >= least).sum()) for first in self._first.values())
        n_patterns = conditions * (conditions + 1) // 2 * len(self._searches)
        return self._result_of(findings, n_patterns, max(n_candidates, len(findings)))

    def explanation(self, leads: list[Contender], result: Result) -> Explanation:
        """A pick stands for the groups of the first round that have much the same rows."""
        rivals, least = [lead.group for lead in leads], min(lead.surprise for lead in leads)
        picked = {(group.target, group.conditions): place for place, group in enumerate(rivals)}
        scores = [lead.surprise if self._study.has_own_days(lead.group) else 0.0 for lead in leads]
        for target, first in self._first.items():
            search = self._searches[target]
            search.fit.refit(self._study.searched.first_terms[target])
            places = np.flatnonzero(first.surprises >= least).tolist()
            alone = {first.group(place): first.surprises[place] for place in places}
            for (group, surprise), kept in zip(alone.items(), search.discounts(list(alone)), strict=True):
                if (target, group) in picked:
                    scores[picked[target, group]] = float(surprise * kept)
                else:
                    rivals.append(Definition(target, group))
                    scores.append(float(surprise * kept))
        patterns, tidsets = self._as_patterns(rivals)
        picks, significance = np.arange(len(leads)), np.array(scores)
        similarity = TidsetSimilarity(tidsets, len(rivals), None)
        scored = Scored(Candidates(patterns, self._study.index, self.problem.origin), significance, significance)
        choice = Rivals(scored, tidsets, similarity, picks)
        similarities = similarity(np.arange(len(rivals)), picks)
        owners = np.where(similarities.max(axis=1) >= SIMILAR, similarities.argmax(axis=1), -1)

        def objective(these: np.ndarray) -> float:
            return sum(effect.surprise for effect in self._study.replay([rivals[place] for place in these]))

        return Explanation(neighbourhoods(choice, self.problem.monitor, owners), compare(choice, objective))

    def _as_patterns(self, groups: list[Definition]) -> tuple[Patterns, Intersections]:
        """As the search found them. A period is no item, so they get a vocabulary of their own."""
        study, places = self._study, np.arange(len(groups))
        groups = [group if study.has_own_days(group) else group._replace(cuts={}) for group in groups]
        conditions = list(map(study.conditions_of, groups))
        own = Vocabulary()
        own.conditions = {str(c): c for some in conditions for c in some if c.column is not None}
        codes = CSR.from_lists([sorted(own.add(list(map(str, some)))) for some in conditions])

        def bitsets(some: np.ndarray) -> np.ndarray:
            return np.array([_bitset(study, groups[place]) for place in some])

        cache = BitsetCache(study.index.universe, len(groups), bitsets)
        tidsets = Intersections(study.index.universe, CSR.from_matrix(places[:, None]), cache)
        return Patterns(Kind.ITEMSET, own, codes, places), tidsets

    def nothing_found(self) -> NoCandidatesError:
        cause = "no group of two to half of the transactions differs from what is expected"
        return filtered_out(self.problem.filters, self.problem.scoring) or NoCandidatesError(cause)


def _bitset(study: Study, group: Definition) -> np.ndarray:
    """Of its rows as the search found them."""
    if not study.has_own_days(group):
        return study.groups.bitsets([group.conditions])[0]
    return study.index.universe.bitset(study.index.positions[study.flags(group.conditions, group.cuts)])
