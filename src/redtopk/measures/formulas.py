"""The one table of measures. It feeds `--measure`, its errors, `redtopk measures` and the docs.

The twenty rule measures are those of Lenca, Meyer, Vaillant and Lallich, EJOR 184(2), 2008. 0/0 is undefined and
k/0 is infinite: there are no epsilons. A dagger marks what could not be checked against the paper.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..data.errors import UsageError
from ..data.wording import near, quote
from .counts import Excess, ItemsetCounts, RuleCounts


class Measure(NamedTuple):
    name: str
    formula: str
    meaning: str
    of_rules: Callable[[RuleCounts], np.ndarray] | None = None
    of_itemsets: Callable[[ItemsetCounts], np.ndarray] | None = None
    of_excess: Callable[[Excess], np.ndarray] | None = None  # for any kind of pattern; −inf for no candidate
    # The most that a pattern in at most `count` of `n` transactions can score. Mining needs a bound to stop.
    ceiling: Callable[[np.ndarray, int], np.ndarray] | None = None
    relative: bool = False  # whether a score depends on the other candidates

    def __call__(self, counts: RuleCounts | ItemsetCounts) -> np.ndarray:
        with np.errstate(all="ignore"):
            if isinstance(counts, RuleCounts):
                assert self.of_rules
                return self.of_rules(counts)
            assert self.of_itemsets
            return self.of_itemsets(counts)


def _phi(z: np.ndarray) -> np.ndarray:
    """The normal distribution function."""
    return np.fromiter(map(math.erfc, (-z / math.sqrt(2)).tolist()), float, len(z)) / 2


def _lift(c: RuleCounts) -> np.ndarray:
    return c.n * c.ab / (c.a * c.b)


def _itemset_lift(c: ItemsetCounts) -> np.ndarray:
    # Scaling by a power of two keeps long products in range and small ones exact, so that equal lifts tie.
    scale = 2.0 ** round(math.log2(c.n))
    return c.count / scale * (c.n / scale) ** (c.items.sizes - 1) / c.over_items(np.multiply, scale)


def _information_gain(c: RuleCounts) -> np.ndarray:
    lift = _lift(c)
    return np.where(abs(lift - 1) < 0.5, np.log1p(c.d / (c.a * c.b)), np.log(lift))


def _pdi(c: RuleCounts) -> np.ndarray:
    finite = c.z[np.isfinite(c.z)]
    if not len(finite) or finite.min() == finite.max():
        return np.full(len(c.z), np.nan)
    return _phi((c.z - finite.mean()) / finite.std())


def _entropy(p: np.ndarray) -> np.ndarray:
    return np.where(p > 0, -p * np.log2(p) - (1 - p) * np.log2(1 - p), 0)


def _teii(c: RuleCounts) -> np.ndarray:
    inclusion = ((1 - _entropy(c.x / c.a) ** 2) * (1 - _entropy(c.x / (c.n - c.b)) ** 2)).clip(min=0) ** 0.25
    return np.sqrt(_phi(c.z) * np.where((2 * c.x < c.a) & (2 * c.x < c.n - c.b) & (c.d > 0), inclusion, 0))


def excess_value(c: Excess) -> np.ndarray:
    return c.value * (c.counts - c.chance.expected) / c.counts.clip(min=1)


def _all_confidence(c: ItemsetCounts) -> np.ndarray:
    """A single item has its support, as in arules."""
    return c.count / np.where(c.items.sizes > 1, c.over_items(np.maximum), c.n)


def _leverage_ceiling(count: np.ndarray, n: int) -> np.ndarray:
    """n_a and n_b are at least n_ab, so leverage is at most s(1 − s), which peaks at a support of a half."""
    support = np.minimum(count / n, 0.5)
    return support * (1 - support)


# fmt: off
MEASURES = {measure.name: measure for measure in (
    Measure("surprise", "(O·ln(O/E) − (O − E))/K",
            "How far the count exceeds what chance would give, by the least surprising split or step.",
            of_excess=lambda c: c.chance.surprise),
    Measure("value", "value·(O − E)/O",
            "The sales of the pattern's items in the baskets beyond those expected, unless it could be chance.",
            of_excess=lambda c: np.where(c.chance.beats_chance, excess_value(c), -np.inf)),
    Measure("support", "n_ab/n", "The share of transactions that contain the pattern.",
            lambda c: c.ab / c.n, lambda c: c.count / c.n, ceiling=lambda count, n: count / n),
    Measure("confidence", "n_ab/n_a", "The share of transactions with A that also have B.",
            lambda c: c.ab / c.a),
    Measure("lift", "n·n_ab/(n_a·n_b)", "How many times more often the items meet than chance would have it.",
            _lift, _itemset_lift),
    Measure("leverage", "D/n²", "The share of transactions with A and B beyond what chance would give.",
            lambda c: c.d / c.n**2, ceiling=_leverage_ceiling),
    Measure("centered-confidence", "D/(n·n_a)", "Confidence, less the share of all transactions that have B.",
            lambda c: c.d / (c.n * c.a)),
    Measure("piatetsky-shapiro", "D/n", "The number of transactions with A and B beyond what chance would give.",
            lambda c: c.d / c.n, ceiling=lambda count, n: n * _leverage_ceiling(count, n)),
    Measure("zhang", "D/max(n_ab·(n−n_b), n_b·x)", "Association on a scale from −1 (A excludes B) to 1 (A implies B).",
            lambda c: c.d / np.maximum(c.ab * (c.n - c.b), c.b * c.x)),
    Measure("loevinger", "D/(n_a·(n−n_b))", "The share of the counter-examples expected by chance that do not occur.",
            lambda c: c.d / (c.a * (c.n - c.b))),
    Measure("correlation", "D/√(n_a·n_b·(n−n_a)·(n−n_b))", "Pearson's correlation of having A with having B.",
            lambda c: c.d / np.sqrt((c.a * (c.n - c.a)) * (c.b * (c.n - c.b)))),
    Measure("kappa", "2D/(n·n_a + n·n_b − 2·n_a·n_b)", "Cohen's agreement of A with B beyond chance.",
            lambda c: 2 * c.d / (c.a * (c.n - c.b) + c.b * (c.n - c.a))),
    Measure("implication-index", "z = D/√(n·n_a·(n−n_b))",
            "How many standard deviations fewer counter-examples there are than chance would give.",
            lambda c: c.z),
    Measure("least-contradiction", "(n_ab − x)/n_b", "Examples less counter-examples, per transaction with B.",
            lambda c: (c.ab - c.x) / c.b),
    Measure("sebag-schoenauer", "n_ab/x", "Examples per counter-example.",
            lambda c: c.ab / c.x),
    Measure("ecr", "(n_ab − x)/n_ab", "The examples and counter-examples rate: their difference, per example.",
            lambda c: (c.ab - c.x) / c.ab),
    Measure("information-gain", "ln(lift)", "Lift on a logarithmic scale, zero at independence.",
            _information_gain),
    Measure("laplace", "(n_ab+1)/(n_a+2)", "Confidence, drawn towards a half when A is rare.",
            lambda c: (c.ab + 1) / (c.a + 2)),
    Measure("bayes-factor", "n_ab·(n−n_b)/(n_b·x)", "How many times A multiplies the odds of B.",
            lambda c: c.ab * (c.n - c.b) / (c.b * c.x)),
    Measure("conviction", "n_a·(n−n_b)/(n·x)", "Counter-examples expected by chance, per counter-example seen.",
            lambda c: c.a * (c.n - c.b) / (c.n * c.x)),
    Measure("implication-intensity", "Φ(z)", "The probability that chance would give more counter-examples.",
            lambda c: _phi(c.z)),
    Measure("pdi", "Φ((z − mean z)/sd z) †",
            "The probabilistic discriminant index: implication intensity relative to the other candidates.",
            _pdi, relative=True),
    Measure("teii", "√(Φ(z)·i) †",
            "The truncated entropic intensity: implication intensity, weighted by how nearly A lies within B.",
            _teii),
    Measure("all-confidence", "count/(largest count of one item)",
            "The lowest confidence of any rule made from the itemset.",
            of_itemsets=_all_confidence),
)}
# fmt: on

NOTATION = (
    "O is a pattern's count, and E = Σ n_a·n_b/n over the strata. K is Kish's design effect, 1 without repeats. "
    "For A => B over n transactions, n_a have A, n_b have B and n_ab have both. x = n_a − n_ab is the number of "
    "counter-examples, D = n·n_ab − n_a·n_b, and Φ is the normal distribution function. "
    "i = [(1 − H(x/n_a)²)(1 − H(x/(n−n_b))²)]^¼, with H the binary entropy; it is 0 unless D > 0 and x is below "
    "half of both n_a and n − n_b. † marks what could not be checked against the paper."
)


def measure_named(name: str) -> Measure:
    key = "-".join(str(name).lower().replace("_", " ").split())
    if key in MEASURES:
        return MEASURES[key]
    suggestion = "".join(f" Did you mean {close}?" for close in near(key, MEASURES))
    raise UsageError(f"there is no measure {quote(name)}.{suggestion} The measures are: {', '.join(MEASURES)}")
