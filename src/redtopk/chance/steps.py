"""Chance for sequences: the same events in another order. A pattern is as surprising as its least surprising step.

A fixed first page leaves the other pages fewer places, so that any two of them seem adjacent. A step must therefore
also have a direction: more sequences take it this way first than its items' numbers and seasons would have it.
Every page still seems to lead to a fixed block of pages, so a step must also stand out from its peers.
"""

import math
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ..counting import Database
from ..counting.directions import count_periods
from ..counting.steps import StepSums, expect_peers, expect_steps
from ..counting.sums import Keyed, Ranker, by_first_sum
from ..data.csr import CSR, distinct, median, run_starts
from ..data.patterns import Kind, Patterns
from .copies import copy_effect
from .inference import binomial_tail
from .surprise import CHANCE, design_effect, log_tail

_NEARLY_ALWAYS = 0.9
_PEERS = 16  # the commonest items, each of which is put in the place of a, and of b
_FEWEST_PEERS = 6  # with fewer, as in a process of a few activities, each step is news
_LEAST_EXPECTED = 5  # of a peer, or its lift is noise
_MOST_LIFT = 3  # fixed places seldom give more, and peers are dear to count


class Steps(NamedTuple):
    """Steps `a > b`, as arrays with a row for each. `expected` is NaN where there is no step."""

    items: np.ndarray
    counts: np.ndarray
    expected: np.ndarray
    trials: np.ndarray  # the sequences with both items
    design_effect: np.ndarray
    customers: np.ndarray  # without a customer column, the count
    ways: np.ndarray  # columns: the sequences that go this way first, how many would, and all that go either way
    has_direction: np.ndarray  # whether that beats chance, or the step is the way back of one that does
    among_peers: np.ndarray  # the count that its peers lead one to expect, where it does not stand out; else 0

    @classmethod
    def unscored(cls, items: np.ndarray, counts: np.ndarray) -> "Steps":
        size = len(counts)
        untested = np.zeros((size, 3)), np.zeros(size, bool), np.zeros(size)
        return cls(items, counts, np.full(size, np.nan), np.zeros(size), np.ones(size), counts.copy(), *untested)

    def take(self, which: np.ndarray) -> "Steps":
        return Steps(*(values[which] for values in self))

    def put(self, places: np.ndarray, steps: "Steps") -> None:
        for own, new in zip(self, steps, strict=True):
            own[places] = new

    def _surprise(self, counts: np.ndarray, expected: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """t · KL(O/t ‖ E/t) over D, or −inf where the count does not exceed the expected one."""
        divergence = -log_tail(counts, expected, trials) / self.design_effect
        return np.where(counts > expected + 1e-9 * trials, divergence, -np.inf)

    @property
    def direction(self) -> np.ndarray:
        """The surprise at how many go this way first."""
        return self._surprise(*self.ways.T)

    @property
    def surprise(self) -> np.ndarray:
        """That of the count, but no more than that of the direction while this could be chance."""
        of_count = self._surprise(self.counts, np.maximum(self.expected, self.among_peers), self.trials)
        return np.where(self.has_direction, of_count, np.minimum(of_count, self.direction))

    @property
    def p_single(self) -> np.ndarray:
        of_direction = np.where(self.has_direction, 0, binomial_tail(*self.ways.T))
        of_count = binomial_tail(self.counts, np.maximum(self.expected, self.among_peers), self.trials)
        return np.maximum(of_count, of_direction) ** (1 / self.design_effect)


def as_patterns(database: Database, journeys: list[list[int]] | np.ndarray) -> Patterns:
    stride = len(database.vocabulary) + 1
    codes = [[place * stride + item for place, item in enumerate(journey)] for journey in journeys]
    return Patterns(Kind.SEQUENCE, database.vocabulary, CSR.from_lists(codes))


def score_steps(database: Database, items: np.ndarray) -> Steps:
    size = len(database.vocabulary)
    bar = math.log(2 * max(size * (size - 1), 1) / CHANCE)  # the surprise at which p_chance is CHANCE
    calendar = _calendar(database, items) if database.has_times else None
    steps = _score_one_way(database, items, calendar, bar)
    # A loop is mostly entered one way, so the way back of a step that beats chance needs no direction of its own.
    forth, _, either = steps.ways.T
    may_go_back = np.flatnonzero(
        (steps.counts > steps.expected) & (-log_tail(either - forth, either / 2, either) >= bar)
    )
    if len(may_go_back):
        reverse = _score_one_way(database, items[may_go_back, ::-1], calendar, bar)
        steps.has_direction[may_go_back] = reverse.surprise >= bar
    is_slight = steps.counts < _MOST_LIFT * steps.expected
    doubtful = np.flatnonzero(is_slight & (steps.surprise >= bar))
    if len(doubtful) and size >= _FEWEST_PEERS + 2:
        steps.among_peers[doubtful] = steps.expected[doubtful] * _lift_of_peers(database, items[doubtful])
        steps.among_peers[steps.surprise >= bar] = 0
    return steps


def _lift_of_peers(database: Database, items: np.ndarray) -> np.ndarray:
    """For each step, the median O/E of the steps to b from other items, or of those from a to others if greater."""
    totals = database.item_counts.totals[: len(database.vocabulary)]
    common = np.lexsort((database.vocabulary.ranks[: len(totals)], -totals))[:_PEERS]
    peers = np.tile(items[:, None, None], (1, 2, len(common), 1))  # by step, end, peer and place
    peers[:, 0, :, 0] = peers[:, 1, :, 1] = common
    is_other = (items[:, :, None] != common).all(axis=1, keepdims=True)
    peers = np.where(is_other[..., None], peers, items[:, None, None])  # no item follows itself
    pairs, places = np.unique(peers.reshape(-1, 2), axis=0, return_inverse=True)
    [by_pair] = database.add_up(partial(expect_peers, matching=database.matching, steps=pairs))
    sums = StepSums(*by_pair[:, places.reshape(peers.shape[:3])])
    counts, expected = sums.counts, _expected(sums)
    is_known = is_other & (counts > 0) & (expected >= _LEAST_EXPECTED)
    lifts = np.ones((len(items), 2))
    for end in zip(*np.nonzero(is_known.sum(axis=2) >= _FEWEST_PEERS), strict=True):
        lifts[end] = median(counts[end][is_known[end]] / expected[end][is_known[end]])
    return lifts.max(axis=1)


def _calendar(database: Database, items: np.ndarray) -> Keyed:
    keys, sums, *_ = database.leaders(partial(count_periods, items=distinct(items)), Ranker(by_first_sum, 2**31 - 1))
    order = np.argsort(keys)
    return Keyed(keys[order], sums[order])


def _expected(sums: StepSums) -> np.ndarray:
    """The expected count, under the orders that chance may give.

    With a fixed, b has nowhere else to go in `a b`. Where that is the rule, it must not hide that b follows. An event
    that is nearly always first or last stays there, unless most sequences then have no other order.
    """
    expected = np.where(sums.forced > sums.trials / 2, sums.expected_if_both_move, sums.expected)
    ends_stay = (sums.at_end >= _NEARLY_ALWAYS * sums.trials) & (sums.open_at_end > sums.trials / 2)
    return np.where(ends_stay, np.maximum(sums.expected_if_ends_stay, expected), expected)


def _score_one_way(database: Database, items: np.ndarray, calendar: Keyed | None, bar: float) -> Steps:
    plain, ways = database.add_up(partial(expect_steps, matching=database.matching, steps=items, calendar=calendar))
    sums = StepSums(*plain)
    steps = Steps.unscored(items, sums.counts.round().astype(np.int64))
    steps = steps._replace(expected=_expected(sums), trials=sums.trials, ways=ways.T)
    if database.has_customers:
        by_customer = database.tidsets(as_patterns(database, items)).by_customer(np.arange(len(items)))
        steps = steps._replace(design_effect=design_effect(by_customer), customers=by_customer[:, 2].astype(np.int64))
    steps = steps._replace(design_effect=steps.design_effect.clip(min=copy_effect(database)))
    return steps._replace(has_direction=steps.direction >= bar)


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
