"""The outcomes in some transactions, and the numbers of given groups there, each given those before it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...chance.clusters import Clusters
from ...chance.copies import copy_effect
from ...chance.ratios import Ratio
from ...chance.regression import Fit, LevelFit, Mean, Rate, Terms, with_seasons
from ...counting import Database
from ...counting.groups import Conjunction, Groups
from ...counting.index import Index
from ...data.calendar import Period
from ...data.conditions import Condition, Operator
from ...data.csr import CSR, scramble, spans
from .cuts import Cut

MEMBERS_AT_ONCE = 1 << 20  # transactions of groups whose clusters are counted together


class Target(NamedTuple):
    name: Any  # as an item
    if_higher: Any  # the right side of a higher group's rule
    if_lower: str
    fit: LevelFit


class Definition(NamedTuple):
    """A group, in the ids of a study's targets and conditions."""

    target: int
    conditions: Conjunction  # as the search found them; an id below 0 is one that these transactions lack
    given: Conjunction = ()  # those of them within which the others are tested
    cuts: Mapping[int, Cut] = {}  # what some of them became
    is_higher: bool | None = None  # if that was claimed before these transactions were seen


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
        weights = database.transactions.float_weights()
        truncated, outcome = database.transactions.truncated, database.outcome
        self.searched = Study(Index(truncated, database.by_size), heads) if truncated else self
        if not outcome:
            self.targets = [self._of_item(name, weights) for name in heads]
        elif not outcome.cases:
            name = outcome.column
            higher, lower = Condition(name, Operator.HIGHER), Condition(name, Operator.LOWER)
            values, below = outcome.values, outcome.denominators
            fit = Mean(values, weights) if below is None else Ratio.of(values, below, weights)
            self.targets = [Target(name, str(higher), str(lower), fit)]
            weights = fit.weights
        else:
            self.targets = [
                Target(str(case), str(case), str(case.opposite()), Rate(outcome.values == place, weights))
                for place, case in enumerate(outcome.cases)
            ]
        self.clusters = Clusters(database.transactions.all_clusterings(), weights, copy_effect(database))

    def _of_item(self, name: str, weights: np.ndarray) -> Target:
        vocabulary, y = self.index.vocabulary, np.zeros(len(weights), bool)
        y[self.index.postings[vocabulary.id_of(name)]] = True
        weights = weights.copy()
        weights[self.index.transactions.blanks.get(vocabulary.columns.get(name, ""), [])] = (
            0  # an empty cell is no "no"
        )
        return Target(vocabulary.objects.get(name, name), vocabulary.objects.get(name, name), "", Rate(y, weights))

    def define(self, outcome: str, conditions: Iterable[Any], given: Iterable[Any] = ()) -> Definition:
        """A group that was found elsewhere, from its names. Another file may spell a lone target differently."""
        names, find = [str(target.name) for target in self.targets], self.groups.vocabulary.find
        own, outer = (tuple(find(str(item)) for item in items) for items in (conditions, given))
        return Definition(names.index(outcome) if len(names) > 1 else 0, own, outer)

    @cached_property
    def first_terms(self) -> list[Terms]:
        """By target, the model before any pick."""
        stratum, contexts = self.index.stratum, self.index.transactions.context_values
        if contexts is None:
            return [Terms.of(stratum)] * len(self.targets)
        return [Terms.of(with_seasons(stratum, t.fit.y, t.fit.weights, contexts)) for t in self.targets]

    def model_of(self, target: int) -> int:
        """The values of one column share their terms, since they exclude each other. Items do not."""
        return 0 if self.index.outcome else target

    def flags(self, conditions: Conjunction, cuts: Mapping[int, Cut]) -> np.ndarray:
        """The transactions that meet all the conditions, of which some are replaced by `cuts`."""
        if min(conditions, default=0) < 0:
            return np.zeros(len(self.index.transactions), bool)
        inside = self.groups.flags(tuple(condition for condition in conditions if condition not in cuts))
        for cut in (cuts[condition] for condition in conditions if condition in cuts):
            inside = inside & cut.flags(self.groups.scales[str(cut.condition.column)])
        return inside

    def with_terms_of(self, terms: Terms, group: Definition) -> Terms:
        """The model once this group is one of its terms."""
        return self._with_given(terms, group).with_pick(self.flags(group.conditions, group.cuts))

    def _with_given(self, terms: Terms, group: Definition) -> Terms:
        return terms.with_pick(self.flags(group.given, group.cuts)) if group.given else terms

    def conditions_of(self, group: Definition) -> tuple[Condition, ...]:
        """Without those that these transactions lack."""
        cuts, vocabulary = group.cuts, self.groups.vocabulary
        return tuple(cuts[c].condition if c in cuts else vocabulary.condition(c) for c in group.conditions if c >= 0)

    def period(self, condition: Condition) -> Period | None:
        names_days = condition.column in self.groups.dates and condition.operator is Operator.EQUAL
        return condition.period if names_days else None

    def names_period(self, group: Definition) -> bool:
        return any(map(self.period, self.conditions_of(group)))

    def has_own_days(self, group: Definition) -> bool:
        """Whether one of its conditions came from the search of periods, and is no item."""
        return len(self.groups.vocabulary) in group.cuts

    def named(self, group: Definition) -> set[str]:
        """The columns of which it names a value or a period. A weekday is neither: it claims something that lasts."""
        equal = (condition for condition in self.conditions_of(group) if condition.operator is Operator.EQUAL)
        return {str(c.column) for c in equal if not (c.column in self.groups.dates and c.weekdays)}

    def log_possible(self, group: Definition) -> float:
        """ln of how many groups there are like it. A period of n days has 1 / (n · (n + 1)) of its start's share."""
        conditions = self.conditions_of(group)
        dated = conditions[-1:] if self.has_own_days(group) else list(filter(self.period, conditions))
        found = math.log(max(math.comb(len(self.groups.vocabulary), len(group.conditions) - len(dated)), 1))
        for condition in dated:
            days, period = self.groups.scales[str(condition.column)].days, self.period(condition)
            lengths = period.length * (period.length + 1) if period else 2
            found += math.log((np.nanmax(days) - np.nanmin(days) + 1) * lengths)
        return found

    def design_effects(self, groups: Sequence[Definition], fit: Fit, members: CSR | None = None) -> np.ndarray:
        """D of each group. `members` are their transactions, if not those of their conditions as they stand."""
        if not self.clusters:
            return np.full(len(groups), self.clusters.least * fit.dispersion)
        members = self.groups.members([group.conditions for group in groups]) if members is None else members
        named = list(map(self.named, groups))
        return self.clusters.design_effects(members, fit.residuals, named, fit.hidden_squares) * fit.dispersion

    def design_effect(self, group: Definition, inside: np.ndarray, fit: Fit) -> float:
        """The same for one group, which may have cuts of its own, and has these transactions."""
        return float(self.design_effects([group], fit, CSR.from_matrix(np.flatnonzero(inside)[None]))[0])

    @cached_property
    def whole_clusters(self) -> Clusters | None:
        """The copies or the customers, if no condition divides any of them."""
        for clustering in self.index.transactions.all_clusterings():
            if clustering.column is None and self.index.outcome:
                hashes = self.index.baskets.reduce(np.add, scramble(np.arange(len(self.index.vocabulary)), 0))
                of_cluster = np.zeros(int(clustering.codes.max()) + 1, hashes.dtype)
                of_cluster[clustering.codes] = hashes
                if (of_cluster[clustering.codes] == hashes).all():
                    return Clusters([clustering], self.targets[0].fit.weights)
        return None

    @cached_property
    def most_of_one(self) -> float:
        """The most transactions of any customer. A larger group has several customers."""
        transactions = self.index.transactions
        assert transactions.customers is not None
        return float(np.bincount(transactions.customers, transactions.weights).max())

    @cached_property
    def crowding(self) -> np.ndarray:
        """How much of each condition lies in the same clusters, for each way to cluster."""
        sizes = self.groups.singles(np.ones((1, len(self.index.transactions))))[0]
        batches = (list(zip(range(span.start, span.stop))) for span in spans(sizes + 1, MEMBERS_AT_ONCE))
        return np.hstack([self.clusters.crowding(self.groups.members(batch)) for batch in batches])

    def replay(self, groups: Sequence[Definition]) -> Iterator[Effect]:
        """The effect of each group in turn. Where a log's sequences were also cut alike, the lesser of the two."""
        if self.searched is self:
            yield from self._replay(groups)
            return
        for own, other in zip(self._replay(groups), self.searched.replay(groups), strict=True):
            if own.is_higher == other.is_higher:
                surprise, evidence = min(own.surprise, other.surprise), min(own.evidence, other.evidence)
                yield own._replace(surprise=surprise, evidence=evidence)
            else:
                yield own._replace(surprise=0.0, evidence=0.0)

    def _replay(self, groups: Sequence[Definition]) -> Iterator[Effect]:
        models, start = list(self.first_terms), dict[int, float]()
        for group in groups:
            fit, model = self.targets[group.target].fit, self.model_of(group.target)
            if group.target not in start:
                fit.refit(self.first_terms[model])
                start[group.target] = fit.loss
            fit.refit(self._with_given(models[model], group))
            effect = self._effect(group, fit)
            if group.cuts and not self.has_own_days(group):  # the search did not try every cut, so its p-value stays
                searched = self._effect(group._replace(cuts={}), fit)
                effect = effect._replace(evidence=searched.evidence if searched.is_higher == effect.is_higher else 0.0)
            models[model] = self.with_terms_of(models[model], group)
            fit.refit(models[model])
            effect.numbers["explained"] = max(1 - fit.loss / start[group.target], 0) if start[group.target] else 0.0
            yield effect

    def _effect(self, group: Definition, fit: LevelFit) -> Effect:
        inside, outer = self.flags(group.conditions, group.cuts), self.flags(group.given, group.cuts)
        effect = self.design_effect(group, inside, fit) if inside.any() else 1.0
        sums = fit.sums(inside)
        surprise = float(fit.surprise_within(sums, fit.sums(outer)) if group.given else fit.surprise(*sums))
        is_higher, evidence = fit.test(inside, outer, surprise)
        if group.is_higher is not None and is_higher != group.is_higher:
            is_higher, surprise, evidence = group.is_higher, 0.0, 0.0
        effect, evidence = fit.allow(inside, effect, evidence)
        numbers = fit.describe(inside, effect)
        if self.index.has_customers:
            members = CSR.from_matrix(self.index.positions[inside][None])
            *_, known, anonymous = self.index.universe.count_by_customer(members)[0]
            numbers |= {"customers": int(known), "anonymous": int(anonymous) or None}
        return Effect(inside, is_higher, surprise / effect, evidence, numbers)
