"""The method in plain Python, with sets and no short cuts. It shares no code with the package."""

import math
from fractions import Fraction
from itertools import combinations

BASKETS = [list(basket) for basket in ["abc", "ade", "bcd", "abcd", "bc", "abd", "de", "abcd", "cde", "abc"]]
PATTERNS = [
    (list(items), score)
    for items, score in {
        "cb": 0.6, "dc": 0.4, "dbc": 0.3, "db": 0.4, "ab": 0.5, "adb": 0.3, "ad": 0.4, "acb": 0.4, "ac": 0.4, "ed": 0.3
    }.items()
]  # fmt: skip


def tidset(baskets, items):
    return {tid for tid, basket in enumerate(baskets) if set(items) <= set(basket)}


def contains(sequence, pattern):
    """Tries every placing of the first event, and so does not rely on the earliest being best."""
    return not pattern or any(
        set(pattern[0]) <= set(event) and contains(sequence[i + 1 :], pattern[1:]) for i, event in enumerate(sequence)
    )


def jaccard(a, b):
    return len(a & b) / len(a | b) if a | b else 0.0


def redundancy(scores, sets, p, q):
    return jaccard(sets[p], sets[q]) * max(0.0, min(scores[p], scores[q]))


def greedy(scores, sets, k, method, preference=lambda p: ()):
    """[(candidate, gain)]. Among equal scores the greatest `preference` wins, then the first."""
    tolerance = 1e-12 * max(map(abs, scores))
    left, chosen = list(range(len(scores))), []
    while left and len(chosen) < k:
        gains = {}
        for p in left:
            penalties = [redundancy(scores, sets, p, q) for q, _ in chosen] or [0]
            gains[p] = scores[p] - (sum(penalties) / len(penalties) if method == "mas" else max(penalties))
        least = max(gains.values()) - tolerance
        best = max((p for p in left if gains[p] >= least), key=lambda p: (scores[p], preference(p), -p))
        chosen.append((best, gains[best]))
        left.remove(best)
    return chosen


def objective(scores, sets, picks, method):
    edges = sorted(((redundancy(scores, sets, p, q), p, q) for p, q in combinations(picks, 2)), reverse=True)
    total = sum(scores[p] for p in picks)
    if method == "mas":
        return total - sum(weight for weight, _, _ in edges) / max(len(picks) - 1, 1)
    tree = {p: p for p in picks}  # Kruskal's algorithm
    for weight, p, q in edges:
        if tree[p] != tree[q]:
            total -= weight
            tree = {node: tree[p] if root == tree[q] else root for node, root in tree.items()}
    return total


def all_itemsets(baskets):
    """Every itemset of two or more items that occurs, by size and then by name."""
    found = {
        c for basket in baskets for size in range(2, len(basket) + 1) for c in combinations(sorted({*basket}), size)
    }
    return sorted(found, key=lambda itemset: (len(itemset), itemset))


def rules_of(itemsets, max_rhs_size=1):
    return [
        (lhs, tuple(item for item in sorted(itemset) if item not in lhs))
        for itemset in itemsets
        for rhs_size in range(1, min(max_rhs_size, len(itemset) - 1) + 1)
        for lhs in combinations(sorted(itemset), len(itemset) - rhs_size)
    ]


def rule_counts(baskets, rule):
    lhs, rhs = rule
    return len(baskets), *(len(tidset(baskets, items)) for items in (lhs, rhs, lhs + rhs))


RULE_MEASURES = {
    "leverage": lambda n, a, b, ab: float(Fraction(ab, n) - Fraction(a * b, n * n)),
    "support": lambda n, a, b, ab: ab / n,
    "confidence": lambda n, a, b, ab: ab / a,
    "sebag-schoenauer": lambda n, a, b, ab: ab / (a - ab) if a > ab else math.inf,
}


def select_rules(baskets, rules, k, method="mms", measure="leverage"):
    counts = [rule_counts(baskets, rule) for rule in rules]
    raw = [RULE_MEASURES[measure](*table) for table in counts]
    cap = max((score for score in raw if score < math.inf), default=1)

    def preference(p):
        _, a, _, ab = counts[p]
        return raw[p] == math.inf, Fraction(ab, a), ab, -sum(map(len, rules[p]))

    sets = [tidset(baskets, lhs + rhs) for lhs, rhs in rules]
    return [rules[p] for p, _ in greedy([min(score, cap) for score in raw], sets, k, method, preference)]


def random_baskets(rng, number, items="abcdefg", most=5):
    return [rng.sample(items, rng.randint(1, most)) for _ in range(number)]
