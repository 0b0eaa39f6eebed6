"""Derive association rules from itemsets."""

from itertools import combinations
from math import comb

import numpy as np

from ..errors import NoCandidatesError
from ..patterns import Kind, Patterns
from ..ragged import Ragged, stable_order
from . import Candidates

MAX_RULES = 20_000_000


def rules_per_itemset(size: int, max_rhs_size: int) -> int:
    """Exact up to MAX_RULES."""
    rules = 0
    for rhs_size in range(1, min(max_rhs_size, size - 1) + 1):
        if (rules := rules + comb(size, rhs_size)) > MAX_RULES:
            break
    return rules


def derive_rules(itemsets: Candidates, max_rhs_size: int) -> Candidates:
    """Every split of each itemset into two sides. They follow their itemsets, then go by size and name."""
    patterns = itemsets.patterns
    sizes = np.bincount(patterns.codes.sizes).tolist()
    total = sum(number * rules_per_itemset(size, max_rhs_size) for size, number in enumerate(sizes) if number)
    if total > MAX_RULES:
        raise itemsets.origin.error(
            None, f"the itemsets make more rules than the limit of {MAX_RULES:,}; lower --max-size or --max-rhs-size"
        )
    if not total:
        raise NoCandidatesError("--rules left no candidates: a rule needs an itemset of two or more items")

    dtype = np.min_scalar_type(2 * patterns.stride)
    rules, sources = [], []
    for positions, items in patterns.codes.by_size(np.arange(len(patterns))):
        size = items.shape[1]
        by_name = np.take_along_axis(items, patterns.vocabulary.ranks[items].argsort(axis=1), axis=1).astype(dtype)
        for rhs_size in range(1, min(max_rhs_size, size - 1) + 1):
            heads = np.array(list(combinations(range(size), rhs_size))[::-1])
            moves = np.zeros((len(heads), size), dtype)
            np.put_along_axis(moves, heads, patterns.stride, axis=1)
            rules.append(Ragged.from_matrix((by_name[:, None] + moves).reshape(-1, size)))
            sources.append(np.repeat(positions, len(heads)))
    source = np.concatenate(sources)
    order = stable_order(source)
    source = source[order]
    lines = None if patterns.lines is None else patterns.lines[source]
    derived = Patterns(Kind.RULE, patterns.vocabulary, Ragged.concatenate(rules).take(order), lines)
    return Candidates(derived, itemsets.database, itemsets.origin, itemsets.counts[source])
