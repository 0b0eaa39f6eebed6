"""How far a count exceeds what transactions of the same sizes would give, and how likely chance is to do that."""

import math
from collections.abc import Iterable

import numpy as np

CHANCE = 0.05  # a pattern with a higher p_chance could be chance
LEAST_P = 1e-300  # smaller probabilities are reported as this, so that none is 0


def expected_count(a: np.ndarray, b: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """E = Σ n_A · n_B / n, from a row of counts by stratum for each side."""
    return (np.multiply(a, b, dtype=float) / strata).sum(axis=-1)


def deviance(count: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """O · ln(O/E) − (O − E), or −inf where the count does not exceed the expected one."""
    with np.errstate(all="ignore"):
        excess = count - expected
        return np.where(excess > 1e-12 * count, count * np.log1p(excess / expected) - excess, -np.inf)


def design_effect(by_customer: np.ndarray) -> np.ndarray:
    """Kish's D = Σ o² / Σ o, where o is a customer's count. It is 1 without repeats, and never less."""
    return (by_customer[:, 1] / by_customer[:, 0].clip(min=1)).clip(min=1)


def most_per_transaction(shares: np.ndarray) -> np.ndarray:
    """g(p) = ln(1/p) − 1 + p: the most that a transaction adds to the surprise of a split with a side of share p."""
    return np.where(shares > 0, shares - 1 - np.log(shares.clip(min=1e-300)), 0)


def upper_bound(counts: np.ndarray, most: Iterable[np.ndarray]) -> np.ndarray:
    """The least Σ O · g(p) over the items of each pattern. `counts` holds O, and `most` the g of each item in turn."""
    return np.min([np.einsum("ij,ij->i", counts, of_item) for of_item in most], axis=0)


def log_tail(count: np.ndarray, expected: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """−t · KL(O/t ‖ E/t), the logarithm of Hoeffding's bound on the chance of this count or more."""
    with np.errstate(all="ignore"):
        misses = trials - count
        divergence = count * np.log(count / expected) + np.where(
            misses, misses * np.log(misses / (trials - expected)), 0
        )
    return np.where(count > expected, -divergence, 0)


def log_factorial(n: np.ndarray | int) -> np.ndarray:
    values, places = np.unique(np.maximum(n, 0), return_inverse=True)
    return np.array([math.lgamma(value + 1) for value in values.tolist()]).take(places)


def log_comb(n: np.ndarray | int, k: np.ndarray) -> np.ndarray:
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k)


def p_chance(tail: np.ndarray, log_possible: np.ndarray | float, sizes: np.ndarray | int) -> np.ndarray:
    """The tail, times the possible patterns of the size, times 2^(size − 1) so that all sizes add up to one."""
    return np.exp(np.minimum(tail + log_possible + (sizes - 1) * math.log(2), 0)).clip(min=LEAST_P)


def p_of_group(surprise: float, log_possible: float, size: int) -> float:
    """`p_chance` of a group with so many conditions. As a rule, it has its outcome for one more item."""
    return float(p_chance(np.array(-surprise), log_possible, size + 1))
