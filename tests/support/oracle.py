"""The method in plain Python, with sets and no short cuts. It shares no code with the package."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations
from statistics import NormalDist

BASKETS = [list(basket) for basket in ["abc", "ade", "bcd", "abcd", "bc", "abd", "de", "abcd", "cde", "abc"]]
PATTERNS = [
    (list(items), score)
    for items, score in {
        "cb": 0.6, "dc": 0.4, "dbc": 0.3, "db": 0.4, "ab": 0.5, "adb": 0.3, "ad": 0.4, "acb": 0.4, "ac": 0.4, "ed": 0.3
    }.items()
]  # fmt: skip


def tidset(baskets, items):
    return {tid for tid, basket in enumerate(baskets) if set(items) <= set(basket)}


def contains(sequence, pattern, max_gap=None, limit=None):
    """Tries every placing of the first event, and so does not rely on the earliest being best."""
    window = None if max_gap is None else max_gap + 1
    return not pattern or any(
        set(pattern[0]) <= set(event) and contains(sequence[i + 1 :], pattern[1:], max_gap, window)
        for i, event in enumerate(sequence[:limit])
    )


def jaccard(a, b):
    return len(a & b) / len(a | b) if a | b else 0.0


def redundancy(scores, sets, p, q):
    return jaccard(sets[p], sets[q]) * max(0.0, min(scores[p], scores[q]))


def greedy(scores, sets, k, method, preference=lambda p: ()):
    """[(candidate, gain)]. Among equal scores the greatest `preference` wins, then the first."""
    left, chosen = list(range(len(scores))), []
    while left and len(chosen) < k:
        gains = {}
        for p in left:
            penalties = [redundancy(scores, sets, p, q) for q, _ in chosen] or [0]
            gains[p] = scores[p] - (sum(penalties) / len(penalties) if method == "mas" else max(penalties))
        top = max(left, key=lambda p: (gains[p], abs(scores[p])))
        tied = [p for p in left if gains[top] - gains[p] <= 1e-12 * max(abs(scores[p]), abs(scores[top]))]
        best = max(tied, key=lambda p: (scores[p], preference(p), -p))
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


# Surprise. A pattern is a tuple of parts: one for an itemset, or two for a rule.


def strata(sizes, groups=None):
    """Sets of tids: each group cut into half octaves of size."""
    found = {}
    for tid, size in enumerate(sizes):
        found.setdefault((groups and groups[tid], (size * size - 1).bit_length() if size else 0), set()).add(tid)
    return list(found.values())


class Surprise:
    def __init__(self, transactions, strata, kind="itemset"):
        self.transactions, self.strata, self.kind = transactions, strata, kind
        self.items = len({item for basket in transactions for item in basket})
        self.tids = cache(self.tids)

    def tids(self, parts):
        return tidset(self.transactions, sum(parts, ()))

    def splits(self, parts):
        """(expected count, count of the rarer side) of each."""
        sides = [(parts[:1], parts[1:])]
        if self.kind == "itemset":
            subsets = (c for size in range(1, len(parts[0])) for c in combinations(parts[0], size))
            sides = [((a,), (tuple(item for item in parts[0] if item not in a),)) for a in subsets]
        for a, b in (map(self.tids, split) for split in sides):
            yield float(sum(Fraction(len(a & s) * len(b & s), len(s)) for s in self.strata)), min(len(a), len(b))

    def expected(self, parts):
        return max(self.splits(parts))[0]

    def score(self, parts):
        """None for no candidate."""
        count, expected = len(self.tids(parts)), self.expected(parts)
        if count <= expected or (self.kind == "rule" and not self.is_productive(*parts)):
            return None
        return count * math.log(count / expected) - (count - expected)

    def is_productive(self, lhs, rhs):
        for condition in lhs if len(lhs) > 1 else ():
            excess = variance = 0
            for stratum in self.strata:
                rows = self.tids((tuple(item for item in lhs if item != condition),)) & stratum
                n, a, b = len(rows), rows & self.tids(((condition,),)), rows & self.tids((rhs,))
                if n > 1:
                    excess += len(a & b) - len(a) * len(b) / n
                    variance += len(a) * len(b) * (n - len(a)) * (n - len(b)) / (n * n * (n - 1))
            if excess - 0.5 < NormalDist().inv_cdf(1 - 0.05 / self.items) * math.sqrt(variance):
                return False
        return True

    def p_chance(self, parts, heads=None):
        count, size, m = len(self.tids(parts)), sum(map(len, parts)), self.items
        tails = []
        for expected, trials in self.splits(parts):
            o, e = count / trials, expected / trials
            divergence = o * math.log(o / e) + ((1 - o) * math.log((1 - o) / (1 - e)) if o < 1 else 0) if o > e else 0
            tails.append(math.exp(-trials * divergence))
        possible = {
            "itemset": math.comb(m, size),
            "rule": (heads or m) * math.comb(m - 1, size - 1),
        }[self.kind]
        return min(possible * 2 ** (size - 1) * max(tails), 1)


def assert_greedy(selection, scores, sets, k, method="mms"):
    """Each pick has the highest gain of all the patterns in `scores`, given the picks before it."""
    picks = [(pick.lhs, pick.rhs) if pick.rhs else (pick.items,) for pick in selection]
    assert len(picks) == len(set(picks)) == min(k, len(scores))
    for rank, (pick, parts) in enumerate(zip(selection, picks, strict=True)):
        gains = {}
        for p in scores.keys() - picks[:rank]:
            penalties = [redundancy(scores, sets, p, q) for q in picks[:rank]] or [0]
            gains[p] = scores[p] - (sum(penalties) / len(penalties) if method == "mas" else max(penalties))
        assert math.isclose(pick.significance, scores[parts], rel_tol=1e-7, abs_tol=1e-9)
        assert math.isclose(pick.gain, gains[parts], rel_tol=1e-7, abs_tol=1e-9)
        assert gains[parts] >= max(gains.values()) - 1e-9
    return picks


def themed_baskets(rng, number, items="abcdefg"):
    """Independent items in baskets of many sizes, with some themes that make rules of several conditions."""
    themes = [rng.sample(items, rng.choice([2, 3, 4])) for _ in range(2)]
    baskets = [{item for item in items if rng.random() < busy} for busy in rng.choices([0.1, 0.3, 0.5], k=number)]
    for basket in baskets:
        basket |= set(rng.choice(themes)) if rng.random() < 0.2 else set()
        basket |= {themes[0][0]} if set(themes[1][:2]) <= basket and rng.random() < 0.9 else set()
    return list(map(sorted, baskets))
