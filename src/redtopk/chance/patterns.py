"""Chance for counted patterns. An itemset or a rule is tested by a split, and a sequential pattern by a step."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ..counting import Database, count_sides
from ..data.patterns import Kind, Patterns
from .copies import copy_effect
from .inference import binomial_tail, p_values
from .splits import Splits, worst_splits
from .steps import Steps, weakest_steps
from .surprise import CHANCE, design_effect, deviance, expected_count, log_comb, p_chance


class Chance(ABC):
    """Arrays in line with the patterns. Nothing is counted until someone asks, and then only once."""

    def __init__(self, database: Database, patterns: Patterns, heads: int) -> None:
        """`heads` is how many items a pattern may end in, or 0 for any."""
        self.database, self.patterns = database, patterns
        self._heads = heads or len(database.vocabulary)

    @property
    @abstractmethod
    def expected(self) -> np.ndarray:
        """The count that chance would give. NaN for a pattern with no split or step."""

    @property
    @abstractmethod
    def surprise(self) -> np.ndarray:
        """How far the count exceeds the expected one, or −inf if it does not."""

    @property
    @abstractmethod
    def p_chance(self) -> np.ndarray:
        """A bound on the probability that chance makes any possible pattern this surprising."""

    @property
    @abstractmethod
    def p_single(self) -> np.ndarray:
        """The p-value of a one-sided test of each pattern on its own."""

    @property
    def beats_chance(self) -> np.ndarray:
        return self.p_chance <= CHANCE

    @cached_property
    def _by_customer(self) -> np.ndarray:
        return self.database.tidsets(self.patterns).by_customer(np.arange(len(self.patterns)))

    @property
    def customers(self) -> np.ndarray:
        """How many known customers have each pattern."""
        return self._by_customer[:, 3].astype(int)

    @property
    def anonymous(self) -> np.ndarray:
        """How many of each pattern's transactions are anonymous."""
        return self._by_customer[:, 4].astype(int)

    @property
    def is_shared(self) -> np.ndarray:
        """Whether each pattern is more than one customer's."""
        return self._by_customer[:, 2] > 1 if self.database.has_customers else np.ones(len(self.patterns), bool)

    @property
    def design_effect(self) -> np.ndarray:
        effects = design_effect(self._by_customer) if self.database.has_customers else np.ones(len(self.patterns))
        return effects.clip(min=copy_effect(self.database))


class SplitChance(Chance):
    """Chance is that a pattern's two sides are unrelated within each stratum."""

    possible = 0  # how many rules each is the best of, or 0 for all of its size and form

    def __init__(self, database: Database, patterns: Patterns, heads: int, counts: np.ndarray) -> None:
        super().__init__(database, patterns, heads)
        self.counts = counts

    @cached_property
    def splits(self) -> Splits:
        """The least surprising split of each pattern, and the largest tail of any."""
        return worst_splits(self.database, self.patterns, self.counts)

    def split_counts(self) -> np.ndarray:
        """A column of counts for each side of that split."""
        counts = np.empty((len(self.patterns), 2), np.int64)
        for span, left, right, _ in count_sides(self.database, self.patterns.whole, self.splits.is_left):
            counts[span] = np.column_stack([left.sum(axis=1), right.sum(axis=1)])
        return counts

    @property
    def expected(self) -> np.ndarray:
        return self.splits.expected

    @property
    def surprise(self) -> np.ndarray:
        return deviance(self.counts, self.expected) / self.design_effect

    @property
    def p_chance(self) -> np.ndarray:
        return p_chance(self.splits.log_tail / self.design_effect, self.log_possible(), self.patterns.codes.sizes)

    @property
    def p_single(self) -> np.ndarray:
        p = np.empty(len(self.patterns))
        for span, left, right, totals in count_sides(self.database, self.patterns.whole, self.splits.is_left):
            p[span] = p_values(totals, left, right, self.counts[span])
            if self.database.contexts:
                counts, expected, trials = self.counts[span], self.expected[span], np.minimum(left, right).sum(axis=1)
                has_factor = expected > expected_count(left, right, totals) * (1 + 1e-9)
                p[span] = np.where(has_factor, binomial_tail(counts, expected, trials), p[span])
        return p ** (1 / self.design_effect)

    def log_possible(self) -> np.ndarray:
        """The logarithm of the number of itemsets or rules of each one's size and form."""
        if self.possible:
            return np.full(len(self.patterns), math.log(self.possible))
        items, sizes = len(self.database.vocabulary), self.patterns.codes.sizes
        if self.patterns.kind is Kind.ITEMSET:
            return log_comb(items, sizes)
        right = self.patterns.side(1).sizes
        sides = [math.comb(items, size) - math.comb(items - self._heads, size) for size in range(right.max() + 1)]
        with_a_head = np.array([math.log(max(number, 1)) for number in sides]).take(right)
        return with_a_head + log_comb(items - right, sizes - right)


class StepChance(Chance):
    """Chance is the same events in another order. A step must also have a direction, and stand out from its peers."""

    @cached_property
    def steps(self) -> Steps:
        """The least surprising step of each pattern."""
        return weakest_steps(self.database, self.patterns)

    @property
    def expected(self) -> np.ndarray:
        return self.steps.expected

    @property
    def surprise(self) -> np.ndarray:
        return self.steps.surprise

    @property
    def p_chance(self) -> np.ndarray:
        tail = np.where(np.isnan(self.expected), np.nan, -self.surprise)
        return p_chance(tail, math.log(self._heads * max(len(self.database.vocabulary) - 1, 1)), 2)

    @property
    def p_single(self) -> np.ndarray:
        return self.steps.p_single
