"""Tests of rules: whether they are more than chance, and whether each condition matters."""

import math

import numpy as np

from ..counting import count_parts
from ..data.csr import CSR, ranges
from ..measures.inference import false_discovery_rates, mantel_haenszel
from ..measures.surprise import CHANCE
from .counted import Candidates
from .rules import MAX_RULES


def test_rules(rules: Candidates, from_other_data: bool) -> np.ndarray:
    """A row for each: its p-value, and the lowest false discovery rate at which it passes.

    Rules that were found in these transactions stand for all that could have been. Those with one condition share
    half of the rate, those with two a quarter, and so on; likewise for the right side, if any has several items.
    """
    raw = np.concatenate([some.p_single for some in rules.slices()])
    if from_other_data:
        return np.column_stack([raw, false_discovery_rates(raw, np.full(len(raw), -math.log(len(raw))), len(raw))])
    left, right = (rules.patterns.side(side).sizes for side in (0, 1))
    halvings = left + right * (right.max() > 1)
    items = len(rules.database.vocabulary)
    most = min(3 ** min(items, 20), MAX_RULES)  # an item is on the left, on the right, or absent
    return np.column_stack([raw, false_discovery_rates(raw, -rules.log_possible() - halvings * math.log(2), most)])


def are_productive(rules: Candidates) -> np.ndarray:
    """Whether each condition raises the rate of the right side among the transactions that meet the others."""
    from statistics import NormalDist

    patterns = rules.patterns
    left, right = patterns.side(0), patterns.side(1)
    tests = np.where(left.sizes > 1, left.sizes, 0)
    owners = np.repeat(np.arange(len(rules)), tests)
    conditions = left.take(owners)
    is_other = np.ones(len(conditions.values), bool)
    is_other[conditions.offsets[:-1] + ranges(np.zeros_like(tests), tests)] = False
    others, outcome = conditions.keep(is_other), right.take(owners)
    z = mantel_haenszel(*_tables(rules, others, conditions, outcome)) / np.sqrt(rules.design_effect[owners])
    failed = z < -NormalDist().inv_cdf(CHANCE / len(rules.database.vocabulary))
    return np.bincount(owners[failed], minlength=len(rules)) == 0


def _tables(rules: Candidates, others: CSR, conditions: CSR, outcome: CSR) -> list[np.ndarray]:
    """By stratum, among the transactions with the other conditions: all, and those with this one, the outcome, both."""
    parts = [others, conditions, others.beside(outcome), conditions.beside(outcome)]
    if not (gaps := rules.database.gaps):
        return np.split(count_parts(rules.database, CSR.concatenate(parts).as_sets()), 4)
    return [gaps.count(part, filled=parts[-1]) for part in parts]
