"""Themes and chance with sets and no short cuts. It shares no code with the package.

A pattern is a tuple of parts: one for an itemset, and two for a rule.
"""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from statistics import NormalDist, median
from typing import NamedTuple

NONE = -math.inf


def deviance(count, expected):
    return count * math.log(count / expected) - (count - expected) if count > expected + 1e-9 else NONE


def first_best(scores):
    """Of the keys that tie for the highest score, the least."""
    top = max(scores.values())
    return min(key for key, score in scores.items() if score >= top - 1e-12 * abs(top))


class Theme(NamedTuple):
    items: tuple  # the core first
    baskets: set  # with two or more of them
    explained: set  # the pairs that were still left


class Factors:
    """From the time of each basket, and a list of labels for each place. All are large enough to be crossed."""

    def __init__(self, baskets, times, places):
        self.sizes, weeks = list(map(len, baskets)), [time.isocalendar()[:2] for time in times]
        self.days, self.hours = [time.date() for time in times], [time.hour for time in times]
        self.places = [*places, list(zip(*places, strict=True))]
        self.promotions = [list(zip(weeks, place, strict=True)) for place in places]

    def meetings(self, labels, a, b):
        """X and s squared, over the pairs of different baskets with one label."""
        lines, left, right, both = Counter(), *(Counter(labels[row] for row in rows) for rows in (a, b, a & b))
        for label, size in zip(labels, self.sizes, strict=True):
            lines[label] += size
        return [sum((left[v] * right[v] - both[v]) / lines[v] ** power for v in left) for power in (1, 2)]

    def within(self, labels, a, b, rows):
        """The factor among these rows, if a side is in a label's baskets in proportion to their items."""
        lines, own, left, right = Counter(), Counter(), *(Counter(labels[row] for row in side) for side in (a, b))
        for row, label in enumerate(labels):
            lines[label] += self.sizes[row]
            own[label] += self.sizes[row] * (row in rows)
        sides = math.prod(sum(side[v] / lines[v] * own[v] for v in own) for side in (left, right))
        return own.total() * sum(left[v] * right[v] / lines[v] ** 2 * own[v] for v in own) / sides if sides else 0

    def share_within_sizes(self, labels, a, b):
        classes = defaultdict(set)
        for row, size in enumerate(self.sizes):
            classes[size_class(range(size))].add(row)
        expected = {
            c: len(a & rows) * len(b & rows) * 2 ** (c / 2) / sum(self.sizes[row] for row in rows)
            for c, rows in classes.items()
        }
        mean = sum(e * self.within(labels, a, b, classes[c]) for c, e in expected.items()) / sum(expected.values())
        return mean / self.within(labels, a, b, range(len(labels)))

    def __call__(self, a, b):
        anywhere = self.meetings([0] * len(self.sizes), a, b)[0]

        def factor(labels):
            x, variance = self.meetings(labels, a, b)
            whole = max(1, (x - 2 * math.sqrt(variance)) / anywhere) if anywhere else 1
            return max(1, whole * min(self.share_within_sizes(labels, a, b), 1)) if whole > 1 else 1

        apart = factor(self.days) * max(map(factor, self.places))
        return factor(self.hours) * max(apart, *map(factor, self.promotions))


class Truth:
    """In a table, the items are `column=value`. Elsewhere a basket may map its items to what was paid."""

    def __init__(self, baskets, strata, customers=None, groups=None, is_table=False, factor=lambda a, b: 1):
        self.factor = factor
        self.baskets, self.customers, self.is_table = baskets, customers, is_table
        self.items = sorted({item for basket in baskets for item in basket})
        self.group = {item: item.split("=")[0] if is_table else (groups or {}).get(item, item) for item in self.items}
        self.strata = [{row for row, own in enumerate(strata) if own == name} for name in set(strata)]
        self._having, self._filled = defaultdict(set), defaultdict(set)
        for row, basket in enumerate(baskets):
            for item in basket:
                self._having[item].add(row)
                self._filled[self.group[item]].add(row)
        self.splits = cache(self.splits)
        self.copy_effect = self._copy_effect()

    def _copy_effect(self):
        total, counts = len(self.baskets), Counter(map(frozenset, self.baskets))
        expected = {b: total * math.prod(len(self._having[item]) / total for item in b) for b in counts}
        sample = sorted(counts, key=lambda b: (-len(b), expected[b]))[:200]
        unlikely = sorted((b for b in sample if expected[b] < 0.05), key=counts.get)
        repeated = [b for b in unlikely if counts[b] > 1]
        if len(repeated) < max(40, len(unlikely) / 5):
            return 1
        sales = [counts[b] for b in repeated]
        is_uneven = max(Counter(sales).values()) < len(sales) / 2
        if median(sales) > 10 and is_uneven and len(sales) < 0.8 * len(unlikely):
            return 1
        near = [a for a in repeated if any(max(len(a - b), len(b - a)) == 1 for b in sample)]
        cut = [min(counts[b], counts[unlikely[-1 - len(unlikely) // 20]]) for b in unlikely]
        return 1 if len(near) > len(repeated) / 2 else sum(m * m for m in cut) / sum(cut)

    def rows(self, items):
        return set.intersection(*(self._having[item] for item in items))

    def compared(self, items):
        """The strata, less the rows with an empty cell in one of these items' columns."""
        filled = [self._filled[self.group[item]] for item in items] if self.is_table else []
        return [rows for stratum in self.strata if (rows := stratum.intersection(*filled))]

    def visits(self, rows):
        return Counter(self.customers[row] if self.customers else row for row in rows).values()

    def design_effect(self, rows):
        return max(sum(n * n for n in self.visits(rows)) / len(rows) if rows else 1, self.copy_effect)

    def splits(self, parts):
        """(expected count, count of the rarer side) of each."""
        items, found = sum(parts, ()), []
        strata = self.compared(items)
        lefts = [c for size in range(1, len(items)) for c in combinations(items, size) if items[0] in c]
        for left in lefts if len(parts) == 1 else parts[:1]:
            a, b = self.rows(left), self.rows(set(items) - set(left))
            counts = [(len(a & s), len(b & s), len(s)) for s in strata]
            rarer = min(sum(c[0] for c in counts), sum(c[1] for c in counts))
            found.append((sum(x * y / n for x, y, n in counts), rarer, a, b, len(left) in (1, len(items) - 1)))
        worst = max(split[0] for split in found)
        return [
            (min(expected * self.factor(a, b), rarer) if is_single or expected == worst else expected, rarer)
            for expected, rarer, a, b, is_single in found
        ]

    def expected(self, parts):
        return max(self.splits(parts))[0]

    def surprise(self, parts):
        rows = self.rows(sum(parts, ()))
        return max(deviance(len(rows), self.expected(parts)) / self.design_effect(rows), self.light_surprise(parts))

    def light_surprise(self, parts):
        rows, expected = self.rows(sum(parts, ())), self.expected(parts)
        if not self.customers or self.design_effect(rows) == self.copy_effect:
            return NONE
        visits = Counter(self.customers[row] for row in rows)
        mean_square = sum(n * n for n in visits.values()) / len(visits)
        light = {row for row in rows if visits[self.customers[row]] ** 2 <= mean_square}
        drop = sum(
            len(rows & s) ** 2 / len(s) - len(light & s) ** 2 / max(len(s - (rows - light)), 1) for s in self.strata
        )
        surprise = deviance(len(light), max(expected - drop, 1 / len(self.baskets))) / self.design_effect(light)
        return min(surprise, deviance(len(rows), expected) / self.copy_effect)

    def p_chance(self, parts, possible=None):
        rows, size, m = self.rows(sum(parts, ())), sum(map(len, parts)), len(self.items)
        exponents = []
        for expected, trials in self.splits(parts):
            o, e = len(rows) / trials, expected / trials
            rest = (1 - o) * math.log((1 - o) / (1 - e)) if e < o < 1 else 0
            exponents.append(trials * (o * math.log(o / e) + rest) if o > e else 0)
        possible = possible or math.comb(m, size) * (1 if len(parts) == 1 else size)
        evidence = max(min(exponents) / self.design_effect(rows), self.light_surprise(parts))
        return min(possible * 2 ** (size - 1) * math.exp(-evidence), 1)

    def value(self, parts):
        items = sum(parts, ())
        if not (rows := self.rows(items)) or self.p_chance(parts) > 0.05:
            return NONE
        return sum(self.baskets[row][item] for row in rows for item in items) * (1 - self.expected(parts) / len(rows))

    def is_productive(self, lhs, rhs):
        needed = NormalDist().inv_cdf(1 - 0.05 / len(self.items)) * math.sqrt(self.design_effect(self.rows(lhs + rhs)))
        for condition in lhs if len(lhs) > 1 else ():
            excess = variance = 0
            factor = self.factor(self.rows([condition]), self.rows(rhs))
            for stratum in self.compared(lhs + rhs):
                rows = self.rows(set(lhs) - {condition}) & stratum
                n, a, b = len(rows), rows & self.rows([condition]), rows & self.rows(rhs)
                excess += len(a & b) - factor * len(a) * len(b) / max(n, 1)
                if n > 1:
                    variance += len(a) * len(b) * (n - len(a)) * (n - len(b)) / (n * n * (n - 1))
            if excess - 0.5 < needed * math.sqrt(variance):
                return False
        return True

    def itemsets(self, largest):
        """Those that occur, with one item of a group at most."""
        every = (c for size in range(2, largest + 1) for c in combinations(self.items, size))
        return [c for c in every if len({self.group[item] for item in c}) == len(c) and self.rows(c)]


class Method:
    """The conditional method. `score` is a method of `truth`."""

    def __init__(self, truth, score, rules=False, include=(), exclude=(), lhs=(), min_count=2):
        self.truth, self.score, self.rules = truth, score, rules
        self.include, self.exclude, self.lhs, self.min_count = set(include), set(exclude), set(lhs), min_count
        pairs = {pair: score((pair[:1], pair[1:]) if rules else (pair,)) for pair in truth.itemsets(2)}
        self.pairs = {pair: score for pair, score in pairs.items() if score > NONE and self.passes(pair)}

    def passes(self, items):
        rows = self.truth.rows(items)
        is_named = all(named & set(items) for named in (self.include, self.lhs) if named)
        is_common = len(rows) >= self.min_count and len(self.truth.visits(rows)) > 1
        return is_named and is_common and not self.exclude & set(items)

    def may_join(self, item, items):
        return self.truth.group[item] not in map(self.truth.group.get, items)

    def themes(self, k):
        left, cores, found = dict(self.pairs), Counter(), []
        unit = self.truth.group.get if self.truth.is_table else str
        while left and len(found) < k:
            cores.update(core := first_best(left))
            items, baskets, beyond = self.grow(core)
            within = set(map(unit, items + beyond))
            spent = {item for item in core if cores[item] == 2} - self.include - self.lhs
            explained = {pair for pair in left if set(map(unit, pair)) <= within or spent & set(pair)}
            left = {pair: score for pair, score in left.items() if pair not in explained}
            found.append(Theme(tuple(items), baskets, explained))
        return found

    def grow(self, core):
        truth, items, surprise = self.truth, list(core), self.truth.surprise((core,))
        bar = max(surprise / 5, min(math.log(len(truth.items) / 0.05), surprise * (1 - 1e-9)))
        options = set(truth.items) - self.exclude
        while True:
            inside = set().union(*map(truth.rows, combinations(items, 2)))
            options = {item for item in options if self.may_join(item, items)}
            passing, scores = {}, {}
            for item in options:
                having = truth.rows([item])
                expected = sum(len(having & s) * len(inside & s) / len(s) for s in truth.compared([item]))
                rows = having & inside
                if len(rows) >= max(2, len(inside) / 10) and deviance(len(rows), expected) > bar:
                    passing[item] = rows
                    score = deviance(len(rows), expected * truth.factor(inside, having))
                    if len(truth.visits(rows)) > 1 and score / truth.design_effect(rows) > bar:
                        scores[item] = score / truth.design_effect(rows)
            if truth.is_table and len(items) == 2:
                options = set(passing)
            counts = {item: len(truth.rows([item]) & inside) for item in items[2:]}
            if (len(items) == 12 or not scores) and counts and min(counts.values()) < len(inside) / 10:
                items.remove(min(counts, key=counts.get))
                continue
            if len(items) == 12:
                return items, inside, [item for item, rows in passing.items() if 2 * len(rows) > len(inside)]
            if not scores:
                return items, inside, []
            items.append(first_best(scores))

    def best_rules(self, theme, earlier, largest):
        """All that tie."""
        truth, merits = self.truth, {}
        for items in (c for size in range(2, largest + 1) for c in combinations(sorted(theme.items), size)):
            if self.passes(items) and not any(set(items) <= set(other.items) for other in earlier):
                for rule in rules_of(items):
                    if (not self.lhs or self.lhs & set(rule[0])) and truth.is_productive(*rule):
                        merits[rule] = (truth.p_chance(rule) <= 0.05, self.score(rule))
        beats_chance, top = max(merits.values())
        return [rule for rule, merit in merits.items() if merit >= (beats_chance, top - 1e-9)]


def rules_of(items):
    return [(tuple(other for other in items if other != item), (item,)) for item in items]


def size_class(basket):
    return math.ceil(2 * math.log2(len(basket)))


def partners(truth, include=(), exclude=(), lhs=(), rhs=(), min_count=2, min_confidence=0):
    """{item: {partner: (excess, p_chance)}}"""
    found, items = {}, len(truth.items)
    for pair in truth.itemsets(2):
        rows = truth.rows(pair)
        if len(rows) < min_count or len(truth.visits(rows)) < 2 or set(exclude) & set(pair):
            continue
        for a, b in pair, pair[::-1]:
            p = truth.p_chance(((a,), (b,)), possible=len(rhs) or items - 1)
            is_named = a in (lhs or [a]) and b in (rhs or [b]) and set(include or pair) & set(pair)
            excess = len(rows) - truth.expected(((a,), (b,)))
            if excess > 1e-6 and is_named and len(rows) / len(truth.rows([a])) >= min_confidence:
                found.setdefault(a, {})[b] = excess, p
    return found
