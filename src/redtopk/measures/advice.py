"""Rank the twenty measures for a user's preferences, by PROMETHEE II."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..data.errors import UsageError
from ..data.wording import quote
from .criteria import CRITERIA, PROFILES


@dataclass(frozen=True, eq=False)
class Outranking:
    """`ranking` holds (measure, net flow), best first. A flow lies between −1 and 1."""

    ranking: list[tuple[str, float]]
    weights: dict[str, float]  # they add up to 1
    preferred: dict[str, str]
    flows: np.ndarray  # a row per measure of PROFILES, a column per criterion

    def reason(self) -> str:
        """Why the first measure leads."""
        (first, flow), (second, next_flow) = self.ranking[:2]
        shares = self._shares(first)
        strengths = sorted((name for name in CRITERIA if shares[name] > 0), key=lambda name: -shares[name])
        if not strengths:
            return "These preferences do not tell the measures apart."
        text = f"{first} leads because it {_describe(first, strengths[:3])}."
        if flow == next_flow:
            text += f" It ties with {second}."
        else:
            theirs = self._shares(second)
            text += f" Against {second}, it {_describe(first, [c for c in CRITERIA if shares[c] > theirs[c]])}."
        if weaknesses := [name for name in CRITERIA if shares[name] < 0]:
            text += f" The price: it {_describe(first, weaknesses)}."
        return text

    def plane(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The GAIA map: the flows on their first two principal components, the components, their share of variance."""
        _, spread, components = np.linalg.svd(self.flows, full_matrices=False)  # net flows are centred already
        axes = components[:2].T
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # the SVD leaves the signs open
        return self.flows @ axes, axes, float((spread[:2] ** 2).sum() / (spread**2).sum())

    def _shares(self, measure: str) -> dict[str, float]:
        flows = self.flows[list(PROFILES).index(measure)]
        return {name: flow * self.weights[name] for name, flow in zip(CRITERIA, flows.tolist(), strict=True)}


def outrank(tolerant: bool, weights: Mapping[str, float], prefer: Mapping[str, str]) -> Outranking:
    for name in {*weights, *prefer} - CRITERIA.keys():
        raise UsageError(f"there is no criterion {quote(name)}. The criteria are: {', '.join(CRITERIA)}")
    for name, side in prefer.items():
        if side not in CRITERIA[name].sides:
            raise UsageError(f"the sides of {name} are {', '.join(CRITERIA[name].sides)}, not {quote(side)}")
    raw = np.array([weights.get(name, 1) for name in CRITERIA], float)
    if not (raw.min() >= 0 and 0 < sum(raw.tolist()) < math.inf):
        raise UsageError("weights must be finite and not negative, and one must be above zero")

    defaults = {name: next(iter(criterion.sides)) for name, criterion in CRITERIA.items()}
    preferred = defaults | {"shape": "concave" if tolerant else "convex"} | dict(prefer)
    flows = np.stack([_net_flows(name, side) for name, side in preferred.items()], axis=1)
    shares = raw / raw.sum()
    totals = (flows @ shares).round(12) + 0.0  # so that equal flows tie, whatever the order of the sum
    ranking = sorted(zip(PROFILES, totals.tolist(), strict=True), key=lambda entry: -entry[1])
    return Outranking(ranking, dict(zip(CRITERIA, shares.tolist(), strict=True)), preferred, flows)


def _net_flows(criterion: str, preferred: str) -> np.ndarray:
    """For each measure, the share of the others that it beats on this criterion, less the share that beat it."""
    scale = list(CRITERIA[criterion].sides)
    merit = np.array([-abs(scale.index(sides[criterion]) - scale.index(preferred)) for sides in PROFILES.values()])
    return np.sign(merit[:, None] - merit).sum(axis=1) / (len(merit) - 1)


def _describe(measure: str, criteria: list[str]) -> str:
    *others, last = (CRITERIA[name].sides[PROFILES[measure][name]] for name in criteria)
    return f"{', '.join(others)} and {last}" if others else last
