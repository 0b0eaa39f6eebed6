"""Derive association rules from itemsets."""

from itertools import combinations
from math import comb

import numpy as np

from ..data.csr import CSR, stable_order
from ..data.errors import NoCandidatesError
from ..data.patterns import Kind, Patterns
from ..data.wording import option
from .counted import Candidates

MAX_RULES = 20_000_000


def rules_per_itemset(size: int, max_rhs_size: int) -> int:
    """How many rules an itemset of this size gives. The count stops once it passes MAX_RULES."""
    rules = 0
    for rhs_size in range(1, min(max_rhs_size, size - 1) + 1):
        rules += comb(size, rhs_size)
        if rules > MAX_RULES:
            break
    return rules


def derive_rules(itemsets: Candidates, max_rhs_size: int) -> Candidates:
    """Every split of each itemset into two sides. They follow their itemsets, then go by size and name."""
    patterns = itemsets.patterns
    sizes = np.bincount(patterns.codes.sizes).tolist()
    total = sum(number * rules_per_itemset(size, max_rhs_size) for size, number in enumerate(sizes) if number)
    if total > MAX_RULES:
        advice = f"lower {option('max_size')} or {option('max_rhs_size')}"
        raise itemsets.origin.error(None, f"the itemsets make more rules than the limit of {MAX_RULES:,}; {advice}")
    if not total:
        raise NoCandidatesError("no candidates are left: a rule needs an itemset of two or more items")

    dtype = np.min_scalar_type(2 * patterns.stride)
    rows, sources = [], []
    for positions, items in patterns.codes.by_size(np.arange(len(patterns))):
        size = items.shape[1]
        by_name = np.take_along_axis(items, patterns.vocabulary.ranks[items].argsort(axis=1), axis=1).astype(dtype)
        for rhs_size in range(1, min(max_rhs_size, size - 1) + 1):
            heads = np.array(list(combinations(range(size), rhs_size))[::-1])
            moves = np.zeros((len(heads), size), dtype)
            np.put_along_axis(moves, heads, patterns.stride, axis=1)
            rows.append(CSR.from_matrix((by_name[:, None] + moves).reshape(-1, size)))
            sources.append(np.repeat(positions, len(heads)))
    source = np.concatenate(sources)
    order = stable_order(source)
    source = source[order]
    lines = None if patterns.lines is None else patterns.lines[source]
    derived = Patterns(Kind.RULE, patterns.vocabulary, CSR.concatenate(rows).take(order), lines)
    rules = Candidates(derived, itemsets.database, itemsets.origin, itemsets.counts[source])
    rules.counted = itemsets
    rules.bounds = None if itemsets.bounds is None else itemsets.bounds[source]
    return rules
