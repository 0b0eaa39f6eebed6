"""Tests and intervals for 2×2 tables. Counts come as a row per table and a column per stratum."""

import math
from typing import Any, NamedTuple

import numpy as np

from .surprise import LEAST_P, expected_count

_EXACT_UP_TO = 10**9  # transactions; beyond it, logarithms of factorials lose their digits
_Z_90 = 1.6448536269514722
Z_95 = 1.959963984540054


def p_values(strata: np.ndarray, a: np.ndarray, b: np.ndarray, ab: np.ndarray) -> np.ndarray:
    """The chance of `ab` or more in all if A and B were independent in each stratum, or 1 if that is expected.

    With one stratum it is Fisher's exact test. With several, a binomial tail bounds it from above.
    """
    expected, p = expected_count(a, b, strata), np.ones(len(ab))
    if a.shape[1] > 1 or strata.max(initial=0) > _EXACT_UP_TO:
        return binomial_tail(ab, expected, np.minimum(a, b).sum(axis=1))
    above, n = ab > expected, np.broadcast_to(strata, a.shape)
    p[above] = _hypergeometric_tail(*(c[above].astype(float) for c in (n[:, 0], a[:, 0], b[:, 0], ab)))
    return p.clip(LEAST_P, 1)


def binomial_tail(count: np.ndarray, expected: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """A bound on the chance of this count or more, however the trials' chances differ (Hoeffding, 1956)."""
    from scipy.special import betainc

    above, p = count >= expected + 1, np.ones(len(count))
    p[above] = betainc(count[above], trials[above] - count[above] + 1, expected[above] / trials[above])
    return p.clip(LEAST_P, 1)


def _hypergeometric_tail(n: np.ndarray, a: np.ndarray, b: np.ndarray, ab: np.ndarray) -> np.ndarray:
    """The first term, then each from the one before until they vanish. SciPy's `sf` is a hundred times slower."""
    from scipy.special import gammaln

    margins = gammaln(a + 1) + gammaln(n - a + 1) + gammaln(b + 1) + gammaln(n - b + 1) - gammaln(n + 1)
    term = np.exp(margins - sum(gammaln(cell + 1) for cell in (ab, a - ab, b - ab, n - a - b + ab)))
    total, active = term.copy(), np.arange(len(term))
    while len(active):
        term, ab = term * (a - ab) * (b - ab) / ((ab + 1) * (n - a - b + ab + 1)), ab + 1
        total[active] += term
        going = term > 1e-17 * total[active]
        active, term, n, a, b, ab = (values[going] for values in (active, term, n, a, b, ab))
    return total


def false_discovery_rates(p: np.ndarray, log_weights: np.ndarray, most: int) -> np.ndarray:
    """The lowest rate at which each test passes, under any dependence: Benjamini-Yekutieli, with weights.

    The weights of all possible tests add up to at most 1, and at most `most` of them are counted as discoveries.
    """
    from scipy.special import digamma

    weighted = np.exp(np.minimum(np.log(p) - log_weights, 700))
    order = np.argsort(weighted)
    ranks = np.arange(1, len(p) + 1).clip(max=most)
    rates = np.empty(len(p))
    rates[order] = np.minimum.accumulate((weighted[order] / ranks)[::-1])[::-1]
    return (rates * (digamma(most + 1) + np.euler_gamma)).clip(max=1)


def mantel_haenszel(n: np.ndarray, a: np.ndarray, b: np.ndarray, ab: np.ndarray, factors: Any = 1) -> np.ndarray:
    """The Cochran-Mantel-Haenszel z for more of A with B than expected, with continuity correction."""
    n, a, b = n.clip(min=1).astype(float), a.astype(float), b.astype(float)
    excess = ab.sum(axis=1) - factors * (a * b / n).sum(axis=1)
    variance = (a * b * (n - a) * (n - b) / (n * n * (n - 1).clip(min=1))).sum(axis=1)
    with np.errstate(divide="ignore"):
        return (excess - 0.5) / np.sqrt(variance)


def risk_ratio(n: float, a: Any, b: Any, ab: Any, design_effect: Any = 1) -> dict[str, np.ndarray]:
    """The rate of B with A over its rate without, and Katz's 95% interval. Counts are totals."""
    with np.errstate(all="ignore"):
        ratio = (ab / a) / ((b - ab) / (n - a))
        spread = np.exp(Z_95 * np.sqrt(design_effect * (1 / ab - 1 / a + 1 / (b - ab) - 1 / (n - a))))
        return {"risk_ratio": ratio, "risk_ratio_low": ratio / spread, "risk_ratio_high": ratio * spread}


def wilson(rate: float, n: float) -> tuple[float, float]:
    """The 95% interval of a rate."""
    centre, spread = rate + Z_95**2 / (2 * n), Z_95 * (rate * (1 - rate) / n + Z_95**2 / (4 * n * n)) ** 0.5
    return max((centre - spread) / (1 + Z_95**2 / n), 0), min((centre + spread) / (1 + Z_95**2 / n), 1)


def holds_alone(surprise: float) -> bool:
    """Whether a surprise of z² / 2 passes a single one-sided test at 5%."""
    return 2 * surprise >= _Z_90**2


class Noise(NamedTuple):
    """How many times its model's a variance is, and the degrees of freedom with which that is known."""

    effect: float = 1
    freedom: float = math.inf

    def discounted(self, surprise: float) -> float:
        """The surprise that is left: from Student's t to z, by Wallace's approximation."""
        surprise /= self.effect
        freedom = min(max(self.freedom, 1), 1e9)
        return (freedom - 0.5) / 2 * math.log1p(2 * surprise / freedom)

    def margin(self, variance: float) -> float:
        """Half of a 95% interval."""
        freedom = min(max(self.freedom, 1.5), 1e9)
        return math.sqrt(variance * self.effect * freedom * math.expm1(Z_95**2 / (freedom - 0.5)))
