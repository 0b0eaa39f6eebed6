"""An outcome. A finding is a group with a higher or lower rate or mean, and explains its share in a refitted model."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.problem import Problem
from ...candidates.scored import Scored
from ...candidates.shortfalls import filtered_out
from ...chance.regression import Rate, Terms
from ...chance.surprise import p_chance
from ...counting.groups import Conjunction
from ...counting.index import as_bits
from ...counting.similarity import TidsetSimilarity
from ...data.csr import CSR
from ...data.errors import NoCandidatesError
from ...data.patterns import Kind, Patterns
from ...measures.counts import RuleCounts
from ...results.explain import SIMILAR, Explanation, Rivals, compare, neighbourhoods
from ...results.finding import in_braces, rows_of
from ...results.patterns import rule_measures
from ...results.result import Result
from .. import Model
from .findings import MeanGroup, RateGroup
from .search import Limits, Shortlist, Subgroup, Subgroups
from .study import Study


class Lead(NamedTuple):
    target: int  # its place in the study
    found: Subgroup


class Outcomes(Model[Lead]):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        database = problem.database
        heads = np.flatnonzero(problem.filters.marks("rhs", database.vocabulary)).tolist()
        self._heads = [database.vocabulary.names[item] for item in heads]
        self._study = Study(database, self._heads)
        study = self._study.searched
        self._vocabulary, self._terms = study.groups.vocabulary, [Terms.of(study.index.stratum)] * len(study.targets)
        # With several values, one being lower is another being higher.
        is_higher_only = bool(heads) or len(study.targets) > 1
        self._searches = []
        for place, target in enumerate(study.targets):
            head = heads[place] if heads else None
            limits = Limits.of(
                problem.filters, study.groups, head, database.total, is_higher_only, database.has_customers
            )
            self._searches.append(Subgroups(study.groups, target.fit, limits))
        self._taken: list[set[bytes]] = [set() for _ in study.targets]  # by model, as are the terms
        self._latest: dict[int, Subgroup | None] = {}  # by target: its best group when it was last searched
        self._first: dict[int, Shortlist] = {}

    def best(self) -> Lead | None:
        """Of several targets, only the one that led is searched again, until one stays in the lead."""

        def merit(target: int) -> float:
            if target not in self._latest:
                return math.inf
            return found.merit if (found := self._latest[target]) else -math.inf

        while True:
            target = max(range(len(self._searches)), key=merit)
            search, model = self._searches[target], self._study.model_of(target)
            if search.fit.terms is self._terms[model]:
                return Lead(target, found) if (found := self._latest[target]) else None
            search.fit.refit(self._terms[model])
            self._latest[target] = search.best(self._taken[model])
            self._first.setdefault(target, search.shortlist)

    def explain(self, lead: Lead) -> None:
        groups, model = self._study.searched.groups, self._study.model_of(lead.target)
        self._terms[model] = self._terms[model].with_pick(groups.flags(lead.found.group))
        self._taken[model].add(groups.bitsets([lead.found.group]).tobytes())
        self.problem.monitor.progress("Selecting", sum(map(len, self._taken)), self.problem.ranking.k)

    def result(self, leads: list[Lead]) -> Result:
        is_rate = isinstance(self._study.targets[0].fit, Rate)
        findings = (RateGroup if is_rate else MeanGroup).ranked(self._rows(leads))
        conditions, least = len(self._vocabulary), min(finding.gain for finding in findings)
        n_candidates = sum(int((first.surprises >= least).sum()) for first in self._first.values())
        n_patterns = conditions * (conditions + 1) // 2 * len(self._searches)
        return self._result_of(findings, n_patterns, max(n_candidates, len(findings)))

    def _rows(self, leads: list[Lead]) -> Iterator[dict[str, Any]]:
        study, vocabulary = self._study, self._vocabulary
        covered, reached = np.zeros(len(study.index.transactions), bool), dict[int, np.ndarray]()
        effects = study.replay([(lead.target, lead.found.group) for lead in leads])
        for lead, effect in zip(leads, effects, strict=True):
            target, group, row, inside = study.targets[lead.target], lead.found.group, effect.numbers, effect.inside
            fit, possible = target.fit, math.comb(len(vocabulary), len(group)) * len(study.targets)
            # As a rule, it has its outcome for one more item.
            row["p_chance"] = float(p_chance(np.array(-effect.evidence), math.log(possible), len(group) + 1))
            if isinstance(fit, Rate):
                inside, cases = inside & fit.y, fit.weights @ fit.y
                reached[lead.target] = reached.get(lead.target, False) | (inside & effect.is_higher)
                row["cases_covered"] = float(fit.weights @ reached[lead.target] / cases)
                if effect.is_higher:
                    counts = RuleCounts(int(fit.total), *np.array([[row["rows"]], [cases], [row["count"]]]))
                    row |= rows_of(rule_measures(counts))[0]
            covered |= inside
            if self._heads and study.index.sales:
                items = CSR.from_lists([[*group, vocabulary.find(self._heads[lead.target])]])
                [value] = study.index.sales.value(items).tolist()
                row |= {"value": value, "excess_value": value * (1 - row["expected"] / row["count"])}
            head, lhs = target.if_higher if effect.is_higher else target.if_lower, vocabulary.items(group)
            parts = [vocabulary.spell(group), [str(head)]]
            yield row | {
                "pattern": " => ".join(map(in_braces, parts)),
                "parts": parts,
                "items": tuple(sorted((*lhs, head), key=str)),
                "lhs": lhs,
                "rhs": (head,),
                "outcome": str(target.name),
                "conditions": tuple(map(vocabulary.condition, group)),
                "direction": "higher" if effect.is_higher else "lower",
                "significance": effect.surprise,
                "gain": effect.surprise,
                "support": row["count"] / study.index.total,
                "covered": float(fit.weights @ covered) / study.index.total,
                "find_tids": partial(as_bits, inside),
            }

    def explanation(self, leads: list[Lead], result: Result) -> Explanation:
        """A pick stands for the groups of the first round that have much the same rows."""
        scores: dict[tuple[int, Conjunction], float] = {(target, found.group): 0 for target, found in leads}
        least = min(found.surprise for _, found in leads)
        for target, first in self._first.items():
            groups = list(dict.fromkeys(map(first.group, np.flatnonzero(first.surprises >= least).tolist())))
            alone = dict(zip(map(first.group, range(len(first.groups))), first.surprises.tolist(), strict=True))
            effects = self._searches[target].effects(groups).tolist()
            scores |= {(target, group): alone[group] / effect for group, effect in zip(groups, effects, strict=True)}
        rivals, significance, picks = list(scores), np.array(list(scores.values())), np.arange(len(leads))
        groups = [group for _, group in rivals]
        patterns = Patterns(Kind.ITEMSET, self._vocabulary, CSR.from_lists(groups), np.arange(len(groups)))
        tidsets = self._study.groups.tidsets(groups)
        similarity = TidsetSimilarity(tidsets, len(groups), None)
        scored = Scored(Candidates(patterns, self._study.index, self.problem.origin), significance, significance)
        choice = Rivals(scored, tidsets, similarity, picks)
        similarities = similarity(np.arange(len(groups)), picks)
        owners = np.where(similarities.max(axis=1) >= SIMILAR, similarities.argmax(axis=1), -1)

        def objective(these: np.ndarray) -> float:
            return float(sum(effect.surprise for effect in self._study.replay([rivals[place] for place in these])))

        return Explanation(neighbourhoods(choice, self.problem.monitor, owners), compare(choice, objective))

    def nothing_found(self) -> NoCandidatesError:
        cause = "no group of two to half of the transactions differs from what is expected"
        return filtered_out(self.problem.filters, self.problem.scoring) or NoCandidatesError(cause)
