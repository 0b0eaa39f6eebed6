"""Chance for counted patterns. An itemset or a rule is tested by a split, and a sequential pattern by a step."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ..counting import Database, count_sides
from ..counting.by_stratum import CELLS
from ..data.csr import batches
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
        return self.surprise_against(self.expected)

    def surprise_against(self, expected: np.ndarray) -> np.ndarray:
        """That of all the buyers, or of the light ones if it is greater. It falls as the expected count rises."""
        return np.maximum(deviance(self.counts, expected) / self.design_effect, self._light_surprise(expected))

    def _light_surprise(self, expected: np.ndarray) -> np.ndarray:
        """The surprise without the purchases of heavy buyers, or −inf if there are none. The search's bounds cap it."""
        counts, drop, effects = self._light_buyers
        surprise = deviance(counts, (expected - drop).clip(min=1 / self.database.total)) / effects
        return np.minimum(surprise, deviance(self.counts, expected) / copy_effect(self.database))

    @cached_property
    def _light_buyers(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their count, how much lower their expected count is, and their design effect.

        A buyer is heavy whose o² is above the mean. Without those purchases, the E of any split falls by at least what
        it would if the two sides were only ever sold together.
        """
        counts, drop, squares = np.zeros((3, len(self.patterns)))
        strata, least = self.database.strata, copy_effect(self.database)
        for some in batches(np.flatnonzero(self.design_effect > least), CELLS // len(strata) or 1):
            tidsets = self.database.tidsets(self.patterns)
            most = np.sqrt(self._by_customer[some, 1] / self._by_customer[some, 2])
            whole, sums = tidsets.by_stratum(some), tidsets.of_light_buyers(some, most)
            light, squares[some] = sums[:, :-1], sums[:, -1]
            counts[some], left = light.sum(axis=1), (strata - whole + light).clip(min=1)
            drop[some] = expected_count(whole, whole, strata) - expected_count(light, light, left)
        return counts, drop, (squares / counts.clip(min=1)).clip(min=least)

    @property
    def p_chance(self) -> np.ndarray:
        tail = np.minimum(self.splits.log_tail / self.design_effect, -self._light_surprise(self.expected))
        return p_chance(tail, self.log_possible(), self.patterns.codes.sizes)

    @property
    def p_single(self) -> np.ndarray:
        p = np.empty(len(self.patterns))
        for span, left, right, totals in count_sides(self.database, self.patterns.whole, self.splits.is_left):
            p[span] = p_values(totals, left, right, self.counts[span])
            if self.database.contexts:
                counts, expected, trials = self.counts[span], self.expected[span], np.minimum(left, right).sum(axis=1)
                has_factor = expected > expected_count(left, right, totals) * (1 + 1e-9)
                p[span] = np.where(has_factor, binomial_tail(counts, expected, trials), p[span])
        return np.minimum(p ** (1 / self.design_effect), np.exp(-self._light_surprise(self.expected)))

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
