"""Tests of rules: whether they are more than chance, and whether each condition matters."""

import math

import numpy as np

from ..counting import count_parts
from ..data.csr import CSR, places_within
from .factors import factors_of_splits
from .inference import false_discovery_rates, mantel_haenszel
from .patterns import SplitChance
from .surprise import CHANCE


def adjusted_p_values(rules: SplitChance, raw: np.ndarray, from_other_data: bool, max_rules: int) -> np.ndarray:
    """The lowest false discovery rate at which each rule passes, given its `raw` p-value.

    Rules that were found in these transactions stand for all that could have been. Those with one condition share
    half of the rate, those with two a quarter, and so on; likewise for the right side, if any has several items.
    """
    if from_other_data:
        return false_discovery_rates(raw, np.full(len(raw), -math.log(len(raw))), len(raw))
    left, right = (rules.patterns.side(side).sizes for side in (0, 1))
    halvings = left + right if right.max() > 1 else left
    items = len(rules.database.vocabulary)
    most = min(3 ** min(items, 20), max_rules)  # an item is on the left, on the right, or absent
    return false_discovery_rates(raw, -rules.log_possible() - halvings * math.log(2), most)


def are_productive(rules: SplitChance) -> np.ndarray:
    """Whether each condition raises the rate of the right side among the transactions that meet the others."""
    from statistics import NormalDist

    patterns = rules.patterns
    left, right = patterns.side(0), patterns.side(1)
    tests = np.where(left.sizes > 1, left.sizes, 0)
    owners = np.repeat(np.arange(len(patterns)), tests)
    conditions = left.take(owners)
    is_other = np.ones(len(conditions.values), bool)
    is_other[conditions.offsets[:-1] + places_within(tests)] = False
    others, outcome = conditions.keep(is_other), right.take(owners)
    against_outcome = conditions.keep(~is_other).beside(outcome)
    is_first = np.zeros(len(against_outcome.values), bool)
    is_first[against_outcome.offsets[:-1]] = True
    factors = factors_of_splits(rules.database, against_outcome, is_first)
    n, a, b, ab = _tables(rules, others, conditions, outcome)
    z = mantel_haenszel(n, a, b, ab, factors) / np.sqrt(rules.design_effect[owners])
    failed = z < -NormalDist().inv_cdf(CHANCE / len(rules.database.vocabulary))
    return np.bincount(owners[failed], minlength=len(patterns)) == 0


def _tables(rules: SplitChance, others: CSR, conditions: CSR, outcome: CSR) -> list[np.ndarray]:
    """By stratum, among the transactions with the other conditions: all, and those with this one, the outcome, both."""
    parts = [others, conditions, others.beside(outcome), conditions.beside(outcome)]
    blanks = rules.database.blanks
    if not blanks:
        return np.split(count_parts(rules.database, CSR.concatenate(parts).as_sets()), 4)
    return [blanks.count(part, filled=parts[-1]) for part in parts]
