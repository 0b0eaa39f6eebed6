"""Which rules are more than chance."""

import numpy as np

from .counts import RuleCounts


def p_values(counts: RuleCounts) -> np.ndarray:
    """Fisher's exact test, one-sided: the chance of n_ab or more if A and B were independent."""
    from scipy.stats import hypergeom

    tables, table_of = np.unique(np.stack([counts.a, counts.b, counts.ab], axis=1), axis=0, return_inverse=True)
    a, b, ab = tables.astype(np.int64).T
    return np.where(ab > 0, hypergeom.sf(ab - 1, int(counts.n), a, b), 1).clip(0, 1)[table_of.ravel()]


def adjusted(p: np.ndarray) -> np.ndarray:
    """The lowest false discovery rate at which each test passes, under any dependence (Benjamini-Yekutieli)."""
    from scipy.stats import false_discovery_control

    return np.atleast_1d(false_discovery_control(p, method="by"))
