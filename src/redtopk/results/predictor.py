"""The model behind some groups, which turns a row's flags into its rate or mean."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

# From the sum of a row's terms to its level.
LINKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "logit": lambda score: 1 / (1 + np.exp(-score)),
    "log": np.exp,
    "identity": np.asarray,
}


class Predictor(NamedTuple):
    outcome: str
    link: str
    intercept: float
    weights: dict[str, float]  # by pattern

    def predicted(self, flags: Mapping[str, np.ndarray]) -> np.ndarray:
        score = np.full(len(next(iter(flags.values()))), self.intercept)
        for pattern, weight in self.weights.items():
            score += weight * flags[pattern]
        return LINKS[self.link](score)

    @property
    def raising(self) -> list[str]:
        """The patterns that raise the prediction, the strongest first."""
        return sorted(
            (pattern for pattern, weight in self.weights.items() if weight > 0), key=lambda p: -self.weights[p]
        )

    def reasons(self, flags: Mapping[str, np.ndarray]) -> np.ndarray:
        """Each row's first among `raising`, or their number if it has none."""
        everyone = np.ones(len(next(iter(flags.values()))), bool)
        return np.argmax([*(flags[pattern] for pattern in self.raising), everyone], axis=0)


def column_names(predictors: Sequence[Predictor], taken: Collection[str]) -> list[tuple[str, str]]:
    """Of each one's prediction and reason. Where the rows have such a column, ours ends in `_2`."""
    used = {name.lower() for name in taken}

    def free(name: str) -> str:
        return next(own for own in (name, *(f"{name}_{n}" for n in range(2, len(used) + 3))) if own.lower() not in used)

    ends = [f" {predictor.outcome}" if len(predictors) > 1 else "" for predictor in predictors]
    return [(free(f"predicted{end}"), free(f"reason{end}")) for end in ends]
