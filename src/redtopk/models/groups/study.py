"""The outcomes in some transactions, and the numbers of given groups there, each given those before it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...chance.regression import Fit, Mean, Rate, Terms
from ...chance.surprise import design_effect
from ...counting import Database
from ...counting.groups import Conjunction, Groups
from ...counting.index import Index
from ...data.conditions import Condition, Operator


class Target(NamedTuple):
    name: Any  # as an item
    if_higher: Any  # the right side of a higher group's rule
    if_lower: str
    fit: Fit


class Effect(NamedTuple):
    """How a group differs from what those before it give."""

    inside: np.ndarray  # by transaction
    is_higher: bool
    surprise: float  # by which it is ranked
    evidence: float  # the surprise that its p-value rests on
    numbers: dict[str, Any]


class Study:
    def __init__(self, database: Database, heads: list[str]) -> None:
        """Without an outcome, the targets are the items named in `heads`."""
        assert isinstance(database, Index)
        self.index, self.groups = database, Groups(database, database.conditions)
        weights = np.ones(len(database.transactions)) if database.weights is None else database.weights.astype(float)
        cut_alike, outcome = database.transactions.cut_alike, database.outcome
        self.searched = Study(Index(cut_alike, database.by_size), heads) if cut_alike else self
        if not outcome:
            self.targets = [self._of_item(name, weights) for name in heads]
        elif not outcome.cases:
            name = outcome.column
            higher, lower = Condition(name, Operator.HIGHER), Condition(name, Operator.LOWER)
            self.targets = [Target(name, str(higher), str(lower), Mean(outcome.values, weights))]
        else:
            self.targets = [
                Target(str(case), str(case), str(case.opposite()), Rate(outcome.values == place, weights))
                for place, case in enumerate(outcome.cases)
            ]

    def _of_item(self, name: str, weights: np.ndarray) -> Target:
        vocabulary, y = self.index.vocabulary, np.zeros(len(weights), bool)
        y[self.index.postings[vocabulary.id_of(name)]] = True
        weights = weights.copy()
        weights[self.index.transactions.gaps.get(vocabulary.columns.get(name, ""), [])] = 0  # an empty cell is no "no"
        return Target(vocabulary.objects.get(name, name), vocabulary.objects.get(name, name), "", Rate(y, weights))

    def place_of(self, outcome: str) -> int:
        """Which target has this name. Another file may spell a lone one differently."""
        names = [str(target.name) for target in self.targets]
        return names.index(outcome) if len(names) > 1 else 0

    def model_of(self, target: int) -> int:
        """The values of one column share their terms, since they exclude each other. Items do not."""
        return 0 if self.index.outcome else target

    def replay(self, picks: list[tuple[int, Conjunction | None]]) -> Iterator[Effect]:
        """The effect of each target's group in turn. None stands for a group that these transactions lack.

        Where a log's sequences were also cut alike, a pick is as surprising as it is both ways.
        """
        if self.searched is self:
            yield from self._replay(picks)
            return
        for own, other in zip(self._replay(picks), self.searched.replay(picks), strict=True):
            if own.is_higher == other.is_higher:
                surprise, evidence = min(own.surprise, other.surprise), min(own.evidence, other.evidence)
                yield own._replace(surprise=surprise, evidence=evidence)
            else:
                yield own._replace(surprise=0.0, evidence=0.0)

    def _replay(self, picks: list[tuple[int, Conjunction | None]]) -> Iterator[Effect]:
        models, start = [Terms.of(self.index.stratum)] * len(self.targets), dict[int, float]()
        for target, group in picks:
            fit, effect, numbers = self.targets[target].fit, 1.0, dict[str, Any]()
            inside = np.zeros(len(fit.y), bool) if group is None else self.groups.flags(group)
            if target not in start:
                fit.refit(Terms.of(self.index.stratum))
                start[target] = fit.loss
            terms = models[self.model_of(target)]
            fit.refit(terms)
            if self.index.has_customers:
                by_customer = self.groups.tidsets([group]).by_customer(np.arange(1)) if group else np.zeros((1, 3))
                effect, numbers["customers"] = float(design_effect(by_customer)[0]), int(by_customer[0, 2])
            sums = fit.sums(inside)
            surprise, is_higher = float(fit.surprise(*sums)), bool(fit.excess(*sums) > 0)
            evidence = fit.evidence(inside, surprise)
            numbers |= fit.describe(inside, effect)
            models[self.model_of(target)] = terms.with_pick(inside)
            fit.refit(models[self.model_of(target)])
            numbers["explained"] = max(1 - fit.loss / start[target], 0) if start[target] > 0 else 0.0
            yield Effect(inside, is_higher, surprise / effect, evidence / effect, numbers)
