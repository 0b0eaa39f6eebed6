"""Chance for sequences: the same events in another order. A pattern is as surprising as its least surprising step."""

from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ..counting import Database, count
from ..counting.steps import expect_steps
from ..data.csr import CSR, run_starts
from ..data.patterns import Kind, Patterns
from .inference import binomial_tail
from .surprise import design_effect, log_tail


class Steps(NamedTuple):
    """Steps `a > b`, as arrays with a row for each. `expected` is NaN where there is no step."""

    items: np.ndarray
    counts: np.ndarray
    expected: np.ndarray
    trials: np.ndarray  # the sequences with both items
    design_effect: np.ndarray
    customers: np.ndarray  # without a customer column, the count

    @classmethod
    def unscored(cls, items: np.ndarray, counts: np.ndarray) -> "Steps":
        size = len(counts)
        return cls(items, counts, np.full(size, np.nan), np.zeros(size), np.ones(size), counts.copy())

    def take(self, which: np.ndarray) -> "Steps":
        return Steps(*(values[which] for values in self))

    def put(self, places: np.ndarray, steps: "Steps") -> None:
        for own, new in zip(self, steps, strict=True):
            own[places] = new

    @property
    def surprise(self) -> np.ndarray:
        """t · KL(O/t ‖ E/t) over D, or −inf where the count does not exceed the expected one."""
        divergence = -log_tail(self.counts, self.expected, self.trials) / self.design_effect
        return np.where(self.counts > self.expected + 1e-9 * self.trials, divergence, -np.inf)

    @property
    def p_single(self) -> np.ndarray:
        return binomial_tail(self.counts, self.expected, self.trials) ** (1 / self.design_effect)


def as_patterns(database: Database, journeys: list[list[int]] | np.ndarray) -> Patterns:
    stride = len(database.vocabulary) + 1
    codes = [[place * stride + item for place, item in enumerate(journey)] for journey in journeys]
    return Patterns(Kind.SEQUENCE, database.vocabulary, CSR.from_lists(codes))


def score_steps(database: Database, items: np.ndarray, counts: np.ndarray | None = None) -> Steps:
    patterns = as_patterns(database, items)
    trials, expected = database.add_up(partial(expect_steps, matching=database.matching, steps=items))
    counts = count(database, patterns) if counts is None else counts
    if not database.has_customers:
        return Steps(items, counts, expected, trials, np.ones(len(items)), counts)
    by_customer = database.tidsets(patterns).by_customer(np.arange(len(items)))
    return Steps(items, counts, expected, trials, design_effect(by_customer), by_customer[:, 2].astype(np.int64))


def weakest_steps(database: Database, patterns: Patterns) -> Steps:
    """The least surprising step of each pattern. A step is an item of one event, and another of the next."""
    found = [
        (pattern, *step)
        for pattern in range(len(patterns))
        for events in pairwise(patterns.parts(pattern))
        for step in product(*events)
        if step[0] != step[1]
    ]
    weakest = Steps.unscored(np.zeros((len(patterns), 2), int), np.zeros(len(patterns), int))
    if found:
        owners, steps = np.array(found)[:, 0], np.array(found)[:, 1:]
        keys, places = np.unique(steps @ [patterns.stride, 1], return_inverse=True)
        scored = score_steps(database, np.column_stack(np.divmod(keys, patterns.stride))).take(places)
        order = np.lexsort((scored.counts - scored.expected, scored.surprise, owners))
        first = order[run_starts(owners[order])]
        weakest.put(owners[first], scored.take(first))
    return weakest
