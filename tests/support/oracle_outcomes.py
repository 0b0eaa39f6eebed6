"""The outcome model with a full design matrix, trying every group. It shares no code with the package.

There are no weights here: a weighted basket is repeated. A condition is (column, operator, value).
"""

import math
from collections import Counter
from itertools import combinations

import numpy as np
from scipy import stats
from scipy.special import expit, rel_entr, xlogy
from statsmodels.stats.proportion import proportion_confint


def conditions_of(columns):
    """Of words and of small whole numbers, which are cut at every value."""
    found = {}
    for name, cells in columns.items():
        for value in np.unique(cells).tolist():
            if value == "":
                found[name, "is missing", None] = cells == value
            elif isinstance(value, str):
                found[name, "=", value] = cells == value
            elif value < cells.max():
                found |= {(name, "<=", value): cells <= value, (name, ">", value): cells > value}
    return found


def items_of(baskets):
    items = sorted({item for basket in baskets for item in basket})
    return {(None, "has", item): np.array([item in basket for basket in baskets]) for item in items}


class Model:
    def __init__(self, y, strata, picks):
        self.y, self.is_rate = y.astype(float), y.dtype == bool
        of_strata = [strata == name for name in np.unique(strata)]
        x = np.array(of_strata + picks, float).T
        if self.is_rate:
            self.fitted = logistic(x, self.y, len(picks))
            self.loss = -np.sum(xlogy(self.y, self.fitted) + xlogy(1 - self.y, 1 - self.fitted))
        else:
            self.fitted = x @ np.linalg.lstsq(x, y)[0]
            self.loss = np.sum((y - self.fitted) ** 2)
            clipped = self.y.clip(*np.percentile(y, [1, 99]))
            residuals = clipped - x @ np.linalg.lstsq(x, clipped)[0]
            self.z = residuals / residuals.std()

    def surprise(self, inside):
        """Of a group, or of each row of groups."""
        if not self.is_rate:
            rows = inside.sum(-1)
            return (inside @ self.z) ** 2 / np.maximum(2 * rows * (1 - rows / len(self.y)), 1e-9)
        outcomes = (self.y, self.fitted), (1 - self.y, 1 - self.fitted)
        return sum(rel_entr(side @ seen, side @ due) for side in (inside, ~inside) for seen, due in outcomes)

    def is_higher(self, inside):
        return inside @ (self.y - self.fitted if self.is_rate else self.z) > 0

    def residuals(self):
        return self.y - self.fitted if self.is_rate else self.z

    def within(self, inside, outer):
        """The surprise against the rest of a larger group, whose own excess is spread evenly over its rows."""
        share = inside.sum() / outer.sum()
        if not self.is_rate:
            return ((inside - share * outer) @ self.z) ** 2 / (2 * inside.sum() * (1 - share)) if share < 1 else 0
        rest, cases = outer & ~inside, outer @ self.y
        due = np.clip(inside @ self.fitted + share * (outer @ self.residuals()), cases - rest.sum(), cases)
        due = np.clip(due, 0, inside.sum())
        seen = np.array([inside @ self.y, rest @ self.y])
        due, rows = np.array([due, cases - due]), np.array([inside.sum(), rest.sum()])
        return (rel_entr(seen, due.clip(1e-9)) + rel_entr(rows - seen, (rows - due).clip(1e-9))).sum()

    def shown(self, inside, outer, surprise):
        """The direction of the rate or the unclipped mean, and the evidence for it."""
        contrast = inside - outer * inside.sum() / outer.sum()
        parts = contrast * (self.y - self.fitted)
        if self.is_rate:
            return parts.sum() > 0, surprise
        variance = max(parts @ parts, contrast @ contrast * np.var(self.y - self.fitted))
        agrees = parts.sum() * (contrast @ self.z) > 0
        return parts.sum() > 0, min(surprise, parts.sum() ** 2 / (2 * variance)) * agrees


def moulton(inside, residuals, clusters):
    """The design effect, by an analysis of variance of what is left once the group is fitted."""
    x = inside - inside.mean()
    left = residuals - np.polyval(np.polyfit(x, residuals, 1), x)
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    means = np.bincount(cluster, left) / sizes
    within = np.sum((left - means[cluster]) ** 2) / (len(x) - len(sizes))
    rho = np.clip(1 - within / left.var(ddof=1), 0, 1)
    return max(1 + rho * (np.sum(np.bincount(cluster, x) ** 2) / (x @ x) - 1), 1)


def logistic(x, y, picks):
    """Newton's method, with a ridge of 1 on the last columns. A stratum with one outcome predicts itself."""
    strata = x[:, : x.shape[1] - picks].T > 0
    is_mixed = np.array([np.ptp(y[stratum]) > 0 for stratum in strata])
    rows, fitted = strata[is_mixed].any(axis=0), y.copy()
    x, ridge = x[rows][:, [*is_mixed, *[True] * picks]], np.diag([0.0] * is_mixed.sum() + [1.0] * picks)
    terms = np.zeros(x.shape[1])
    for _ in range(20):
        p = expit(x @ terms)
        terms += np.linalg.solve(x.T * (p * (1 - p)) @ x + ridge, x.T @ (y[rows] - p) - ridge @ terms)
    fitted[rows] = expit(x @ terms)
    return fitted


class Truth:
    """`targets` maps a name to flags or numbers. `apart` maps an item to a group of which a rule has one at most."""

    def __init__(self, conditions, targets, strata, customers=None, apart=None):
        self.conditions, self.targets, self.strata, self.customers = conditions, targets, strata, customers
        self.apart, shared = apart or {}, []
        # The values of one column share their picks. An item has its own.
        self.picks = {target: [] if (None, "has", target) in conditions else shared for target in targets}

    def rows(self, group):
        return np.logical_and.reduce([self.conditions[condition] for condition in group])

    def model(self, target, picks=None):
        return Model(self.targets[target], self.strata, self.picks[target] if picks is None else picks)

    def visits(self, inside):
        return (
            np.ones(inside.sum())
            if self.customers is None
            else np.array([*Counter(self.customers[inside].tolist()).values()])
        )

    def effect(self, inside, model):
        return 1 if self.customers is None else moulton(inside, model.residuals(), self.customers)

    def is_lone(self, group):
        """Whether it is one label or item whose opposite is no condition."""
        (column, operator, _), *others = group
        labels = [c for c in self.conditions if c[0] == column and c[1] not in ("<=", ">")]
        return not others and operator not in ("<=", ">") and (column is None or len(labels) != 2)

    def _may_meet(self, a, b):
        if a[0] is None:
            return self.apart.get(a[2], a) != self.apart.get(b[2], b)
        return a[0] != b[0] or {a[1], b[1]} == {"<=", ">"}

    def merits(self, target, higher_only, marks=(), exclude=(), most=3, least=2, fewest=1, confidence=0):
        """Of every group that may be picked. The data must have no more pairs than the beam holds."""
        model, head = self.model(target), (None, "has", target)
        taken = {inside.tobytes() for inside in self.picks[target]}
        options = [c for c in self.conditions if c not in exclude and (c[0] or self._may_meet(c, head))]
        groups = [
            group
            for size in range(1, most + 1)
            for group in combinations(options, size)
            if all(self._may_meet(*pair) for pair in combinations(group, 2)) and all(m & {*group} for m in marks)
        ]
        insides = np.array([self.rows(group) for group in groups])
        surprises, are_higher, merits = model.surprise(insides), model.is_higher(insides), {}
        beam = {g for g, higher in zip(groups, are_higher, strict=True) if len(g) == 2 and (higher or not higher_only)}
        agreeing = (insides & (model.y == are_higher[:, None]) if model.is_rate else insides).sum(axis=1)
        is_small = (insides.mean(axis=1) <= 0.5) | np.array([self.is_lone(group) for group in groups])
        is_borne_out = agreeing >= np.maximum(least, confidence * insides.sum(axis=1))
        is_fit = is_borne_out & is_small & (are_higher | (not higher_only))
        for place in np.flatnonzero(is_fit & (surprises > 1e-6)):
            group, inside = groups[place], insides[place]
            is_reached = len(group) < 3 or beam & {*combinations(group, 2)}
            if is_reached and len(group) >= fewest and inside.tobytes() not in taken and len(self.visits(inside)) > 1:
                possible = math.comb(len(self.conditions), len(group))
                surprise, given = surprises[place], self.given(group, marks)
                surprise = min(surprise, model.within(inside, self.rows(given))) if given else surprise
                merit = surprise / self.effect(inside, model) * 0.9 ** (len(group) - 1) - math.log(possible)
                merits[frozenset(group)] = merit
        return merits

    def given(self, group, marks):
        return [condition for condition in group if marks and not any(condition in mark for mark in marks)]

    def take(self, target, group, marks=()):
        """The pick's fields, and from then on it is a term of the model."""
        inside, given = self.rows(group), self.given(group, marks)
        outer = self.rows(given) if given else np.ones(len(inside), bool)
        self.picks[target] += [outer] if given else []
        model = self.model(target)
        surprise = model.within(inside, outer) if given else model.surprise(inside)
        is_higher, evidence = model.shown(inside, outer, surprise)
        effect, y, rest = self.effect(inside, model), model.y[inside], model.y[~inside]
        self.picks[target].append(inside)
        possible = math.comb(len(self.conditions), len(group)) * 2 ** len(group) * len(self.targets)
        fields = {
            "rows": len(y),
            "direction": "higher" if is_higher else "lower",
            "significance": surprise / effect,
            "p_chance": min(possible * math.exp(-evidence / effect), 1),
            "explained": 1 - self.model(target).loss / self.model(target, []).loss,
            "customers": None if self.customers is None else len(self.visits(inside)),
        }
        if not model.is_rate:
            margin = stats.t.ppf(0.975, max(len(y) / effect - 1, 1)) * stats.sem(y) * math.sqrt(effect)
            fields |= {"count": len(y), "mean": y.mean(), "mean_low": y.mean() - margin, "mean_high": y.mean() + margin}
            return fields | {"expected_mean": model.fitted[inside].mean(), "overall_mean": model.y.mean()}
        low, high = proportion_confint(y.sum() / effect, len(y) / effect, method="wilson")
        fields |= {"count": y.sum(), "rate": y.mean(), "rate_low": low, "rate_high": high}
        fields |= {"expected_rate": model.fitted[inside].mean(), "overall_rate": model.y.mean()}
        if y.any() and rest.any():
            ratio = stats.contingency.relative_risk(int(y.sum()), len(y), int(rest.sum()), len(rest))
            spread = (ratio.confidence_interval().high / (ratio := ratio.relative_risk)) ** math.sqrt(effect)
            fields |= {"risk_ratio": ratio, "risk_ratio_low": ratio / spread, "risk_ratio_high": ratio * spread}
        return fields
