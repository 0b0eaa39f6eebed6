"""An outcome. A finding is a group with a higher or lower rate or mean, and explains its share in a refitted model."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.problem import Problem
from ...candidates.ranking import CONDITIONAL
from ...candidates.scored import Scored
from ...candidates.shortfalls import filtered_out
from ...chance.regression import Fit, Mean, Rate, Terms
from ...chance.surprise import design_effect, p_chance
from ...counting import Database
from ...counting.groups import Group, Groups
from ...counting.index import Index, as_bits
from ...counting.similarity import TidsetSimilarity
from ...data.conditions import Condition, Operator
from ...data.csr import CSR
from ...data.errors import NoCandidatesError
from ...data.patterns import Kind, Patterns
from ...measures.counts import RuleCounts
from ...measures.formulas import MEASURES
from ...paper.choice import Choice
from ...results.accounts import Account
from ...results.explain import SIMILAR, compare, neighbourhoods
from ...results.result import Comparison, Split
from ...results.statistics import Columns
from .search import Limits, Shortlist, Subgroup, Subgroups

_Z_HELD = 1.6448536269514722  # one-sided, at 5%


class Target(NamedTuple):
    name: Any  # as an item
    if_higher: Any
    if_lower: str
    fit: Fit


class Finding(NamedTuple):
    target: int
    found: Subgroup


class _Study:
    """The outcomes in some transactions, and the groups that could explain them."""

    def __init__(self, database: Database, heads: list[str]) -> None:
        """Without an outcome, the targets are these items."""
        assert isinstance(database, Index)
        self.index, self.groups = database, Groups(database, database.conditions)
        weights = np.ones(len(database.transactions)) if database.weights is None else database.weights.astype(float)
        # The values of one column share their terms, since they exclude each other. Items do not.
        self.shares_terms = database.outcome is not None
        cut_alike = database.transactions.cut_alike
        self.searched = _Study(Index(cut_alike, database.by_size), heads) if cut_alike else self
        if not (outcome := database.outcome):
            self.targets = [self._of_item(name, weights) for name in heads]
        elif not outcome.cases:
            name = outcome.column
            higher, lower = Condition(name, Operator.HIGHER), Condition(name, Operator.LOWER)
            self.targets = [Target(name, str(higher), str(lower), Mean(outcome.values, weights))]
        else:
            fits = (Rate(outcome.values == place, weights) for place in range(len(outcome.cases)))
            self.targets = [
                Target(str(case), str(case), str(case.opposite()), fit)
                for case, fit in zip(outcome.cases, fits, strict=True)
            ]

    def _of_item(self, name: str, weights: np.ndarray) -> Target:
        vocabulary, y = self.index.vocabulary, np.zeros(len(weights), bool)
        y[self.index.postings[vocabulary.id_of(name)]] = True
        weights = weights.copy()
        weights[self.index.transactions.gaps.get(vocabulary.columns.get(name, ""), [])] = 0  # an empty cell is no "no"
        return Target(vocabulary.objects.get(name, name), vocabulary.objects.get(name, name), "", Rate(y, weights))

    def replay(self, picks: list[tuple[int, Group | None]]) -> Iterator[dict[str, Any]]:
        """Each pick's numbers, given those before it. None stands for a group that these transactions lack.

        Where a log's sequences were also cut alike, a pick is as surprising as it is both ways.
        """
        if self.searched is self:
            yield from self._replay(picks)
            return
        for row, other in zip(self._replay(picks), self.searched.replay(picks), strict=True):
            agrees = row["is_higher"] == other["is_higher"]
            yield row | {name: min(row[name], other[name]) * agrees for name in ("significance", "evidence")}

    def model_of(self, target: int) -> int:
        return 0 if self.shares_terms else target

    def _replay(self, picks: list[tuple[int, Group | None]]) -> Iterator[dict[str, Any]]:
        models, start = [Terms.of(self.index.stratum)] * len(self.targets), dict[int, float]()
        for target, group in picks:
            fit, effect, numbers = self.targets[target].fit, 1.0, dict[str, Any]()
            inside = np.zeros(len(fit.y), bool) if group is None else self.groups.flags(group)
            if target not in start:
                fit.refit(Terms.of(self.index.stratum))
                start[target] = fit.loss
            fit.refit(terms := models[self.model_of(target)])
            if self.index.has_customers:
                by_customer = self.groups.tidsets([group]).by_customer(np.arange(1)) if group else np.zeros((1, 3))
                effect, numbers["customers"] = float(design_effect(by_customer)[0]), int(by_customer[0, 2])
            surprise = float(fit.surprise(*(sums := fit.sums(inside))))
            numbers |= fit.describe(inside, effect) | {"significance": surprise / effect, "inside": inside}
            numbers |= {"evidence": fit.evidence(inside, surprise) / effect, "is_higher": bool(fit.excess(*sums) > 0)}
            models[self.model_of(target)] = terms.with_pick(inside)
            fit.refit(models[self.model_of(target)])
            yield numbers | {"explained": max(1 - fit.loss / start[target], 0) if start[target] > 0 else 0.0}


class Outcomes:
    def __init__(self, problem: Problem) -> None:
        self._problem, database = problem, problem.database
        heads = np.flatnonzero(problem.filters.marks("rhs", database.vocabulary)).tolist()
        self._heads = [database.vocabulary.names[item] for item in heads]
        self._study = _Study(database, self._heads)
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

    def best(self) -> Finding | None:
        """Of several targets, only the one that led is searched again, until one stays in the lead."""

        def merit(target: int) -> float:
            if target not in self._latest:
                return math.inf
            return found.merit if (found := self._latest[target]) else -math.inf

        while True:
            target = max(range(len(self._searches)), key=merit)
            search, model = self._searches[target], self._study.model_of(target)
            if search.fit.terms is self._terms[model]:
                return Finding(target, found) if (found := self._latest[target]) else None
            search.fit.refit(self._terms[model])
            self._latest[target] = search.best(self._taken[model])
            self._first.setdefault(target, search.shortlist)

    def explain(self, finding: Finding) -> None:
        groups, model = self._study.searched.groups, self._study.model_of(finding.target)
        self._terms[model] = self._terms[model].with_pick(groups.flags(finding.found.group))
        self._taken[model].add(groups.bitsets([finding.found.group]).tobytes())
        self._problem.monitor.progress("Selecting", sum(map(len, self._taken)), self._problem.ranking.k)

    def account(self, findings: list[Finding]) -> Account:
        picks = [(target, found.group) for target, found in findings]
        rows = list(self._rows(picks))
        conditions, least = len(self._vocabulary), min(row["gain"] for row in rows)
        return Account(
            kind=Kind.RULE,
            columns={
                name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)
            },
            method=CONDITIONAL,
            measure="surprise",
            objective=sum(row["gain"] for row in rows),
            n_patterns=conditions * (conditions + 1) // 2 * len(self._searches),
            n_candidates=max(sum(int((first.surprises >= least).sum()) for first in self._first.values()), len(rows)),
            validate=partial(self._validation, picks, [row["direction"] == "higher" for row in rows]),
            explain=partial(self._explanation, findings),
        )

    def _rows(self, picks: list[tuple[int, Group]]) -> Iterator[dict[str, Any]]:
        study, vocabulary = self._study, self._vocabulary
        covered, reached = np.zeros(len(study.index.transactions), bool), dict[int, np.ndarray]()
        for (place, group), row in zip(picks, study.replay(list(picks)), strict=True):
            (name, if_higher, if_lower, fit), is_higher, inside = (
                study.targets[place],
                row.pop("is_higher"),
                row.pop("inside"),
            )
            possible = math.comb(len(vocabulary), len(group)) * len(study.targets)
            # As a rule, it has its outcome for one more item.
            row["p_chance"] = float(p_chance(np.array(-row.pop("evidence")), math.log(possible), len(group) + 1))
            if isinstance(fit, Rate):
                inside = inside & fit.y
                reached[place] = reached.get(place, False) | (inside & is_higher)
                row["cases_covered"] = float(fit.weights @ reached[place] / (cases := fit.weights @ fit.y))
                counts = RuleCounts(int(fit.total), *np.array([[row["rows"]], [cases], [row["count"]]]))
                row |= {
                    name: float(MEASURES[name](counts)[0]) for name in ("confidence", "lift", "leverage") if is_higher
                }
            covered |= inside
            head, lhs = if_higher if is_higher else if_lower, vocabulary.items(group)
            parts = [vocabulary.spell(group), [str(head)]]
            if sales := study.index.sales if self._heads else None:
                [value] = sales.value(CSR.from_lists([[*group, vocabulary.find(self._heads[place])]])).tolist()
                row |= {"value": value, "excess_value": value * (1 - row["expected"] / row["count"])}
            yield row | {
                "pattern": " => ".join("{" + ",".join(part) + "}" for part in parts),
                "parts": parts,
                "items": tuple(sorted((*lhs, head), key=str)),
                "lhs": lhs,
                "rhs": (head,),
                "outcome": str(name),
                "conditions": tuple(map(vocabulary.condition, group)),
                "direction": "higher" if is_higher else "lower",
                "gain": row["significance"],
                "support": row["count"] / study.index.total,
                "covered": float(fit.weights @ covered) / study.index.total,
                "split": Split(parts[:1], [[str(name)]], row["rows"]),
                "find_tids": partial(as_bits, inside),
            }

    def _validation(self, picks: list[tuple[int, Group]], are_higher: list[bool], other: Database) -> Columns:
        """A group has held if it goes the same way there, given those before it, by a single one-sided test."""
        study, translated = _Study(other, self._heads), list[tuple[int, Group | None]]()
        for target, group in picks:
            there = tuple(study.groups.vocabulary.find(self._vocabulary.names[condition]) for condition in group)
            translated.append((target, there if min(there) >= 0 else None))
        names = (
            "significance",
            "rows",
            "count",
            "customers",
            "expected",
            "rate",
            "expected_rate",
            "mean",
            "expected_mean",
        )
        recounts, held = [], []
        for row, is_higher in zip(study.replay(translated), are_higher, strict=True):
            recounts.append({name: row[name] for name in names if name in row})
            held.append(row["is_higher"] == is_higher and 2 * row["evidence"] >= _Z_HELD**2)
        return {"validation": recounts, "held": held}

    def _explanation(self, findings: list[Finding]) -> tuple[Columns, Comparison]:
        """A pick stands for the groups of the first round that have much the same rows."""
        scores: dict[tuple[int, Group], float] = {(target, found.group): 0 for target, found in findings}
        least = min(found.surprise for _, found in findings)
        for target, first in self._first.items():
            groups = list(dict.fromkeys(map(first.group, np.flatnonzero(first.surprises >= least).tolist())))
            alone = dict(zip(map(first.group, range(len(first.groups))), first.surprises.tolist(), strict=True))
            effects = self._searches[target].effects(groups).tolist()
            scores |= {(target, group): alone[group] / effect for group, effect in zip(groups, effects, strict=True)}
        rivals, significance, picks = list(scores), np.array(list(scores.values())), np.arange(len(findings))
        groups = [group for _, group in rivals]
        patterns = Patterns(Kind.ITEMSET, self._vocabulary, CSR.from_lists(groups), np.arange(len(groups)))
        similarity = TidsetSimilarity(tidsets := self._study.groups.tidsets(groups), len(groups), None)
        scored = Scored(Candidates(patterns, self._study.index, self._problem.origin), significance, significance)
        choice = Choice(scored, CONDITIONAL, tidsets, similarity, picks, [found.surprise for _, found in findings])
        similarities = similarity(np.arange(len(groups)), picks)
        owners = np.where(similarities.max(axis=1) >= SIMILAR, similarities.argmax(axis=1), -1)

        def objective(these: np.ndarray) -> float:
            return float(sum(row["significance"] for row in self._study.replay([rivals[place] for place in these])))

        return neighbourhoods(choice, self._problem.monitor, owners), compare(choice, objective)

    def nothing_found(self) -> NoCandidatesError:
        cause = "no group of two to half of the transactions differs from what is expected"
        return filtered_out(self._problem.filters, self._problem.scoring) or NoCandidatesError(cause)
