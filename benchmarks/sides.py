"""Two sides made from real rows: how often a planted change is recovered, and how often a false one is named."""

import logging
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import Generator

import redtopk

CHANGE = 0.2  # of the planted group's rate
ALIKE = 0.8  # Jaccard's index of a segment's rows with the planted group's, for it to be recovered
MOVED = {"Telco": ("Contract", "Month-to-month"), "Adult": ("marital-status", "Married-civ-spouse")}
Table = tuple[pd.DataFrame, np.ndarray]
Tool = Callable[[pd.DataFrame, np.ndarray, np.ndarray], list[np.ndarray]]  # gives the rows of each segment named


def _split(name: str, rows: pd.DataFrame, rng: Generator, with_mix: bool) -> np.ndarray:
    column, value = MOVED[name]
    return rng.random(len(rows)) < (np.where(rows[column] == value, 0.65, 0.35) if with_mix else 0.5)


def _group(rows: pd.DataFrame, rng: Generator) -> np.ndarray:
    """Two labels that 8% to 25% of the rows share, and neither of which comes near that alone."""
    labels = [(rows[c] == value).to_numpy() for c in rows.select_dtypes(exclude="number") for value in rows[c].unique()]
    pairs = list(combinations([flags for flags in labels if flags.mean() > 0.1], 2))
    fitting = [a & b for a, b in pairs if 0.08 <= (a & b).mean() <= min(0.25, 0.7 * a.mean(), 0.7 * b.mean())]
    return fitting[rng.integers(len(fitting))]


def _raised(y: np.ndarray, among: np.ndarray, by: float, rng: Generator) -> np.ndarray:
    return y | (among & (rng.random(len(y)) < by / (1 - y[among].mean())))


def _changes(rows: pd.DataFrame, y: np.ndarray, is_after: np.ndarray) -> list[np.ndarray]:
    picks = redtopk.mine(rows.assign(y=y, after=is_after), target="y=True", versus="after=True")
    return [np.array(pick.tids.tolist(), bool) for pick in picks if pick.change != "mix"]


def _wise_pizza(rows: pd.DataFrame, y: np.ndarray, is_after: np.ndarray, is_split: bool) -> list[np.ndarray]:
    from wise_pizza import explain_changes_in_average

    logging.disable(logging.WARNING)  # it warns of `min_segments`, the only limit that its split fits take
    labels = rows.select_dtypes(exclude="number").fillna("missing").astype(object)
    dims, counted = list(labels), labels.assign(total=y.astype(float), size=1.0)
    before, after = (counted[side].groupby(dims, as_index=False).sum() for side in (~is_after, is_after))
    explain = partial(explain_changes_in_average, before, after, dims, "total", "size")
    found = explain(min_segments=5, how="split_fits").s2 if is_split else explain(max_segments=5)  # s2 has the rates
    segments = (segment["segment"] for segment in found.segments)
    return [np.logical_and.reduce([labels[name] == value for name, value in s.items()]) for s in segments]


def _forest(rows: pd.DataFrame, y: np.ndarray, is_after: np.ndarray) -> list[np.ndarray]:
    """Every node below the root of a tree of depth 2 on the forest's effects."""
    from econml.dml import CausalForestDML
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from sklearn.tree import DecisionTreeRegressor

    x = pd.get_dummies(rows).astype(float).fillna(0).to_numpy()
    models = {"model_y": HistGradientBoostingRegressor(), "model_t": HistGradientBoostingClassifier()}
    forest = CausalForestDML(**models, discrete_treatment=True, min_samples_leaf=20, random_state=0)
    effects = forest.fit(y.astype(float), is_after, X=x).effect(x)
    return list(DecisionTreeRegressor(max_depth=2).fit(x, effects).decision_path(x).toarray().T[1:] > 0)


TOOLS: dict[str, Tool] = {
    "redtopk": _changes,
    "wise-pizza": partial(_wise_pizza, is_split=False),
    "wise-pizza, split fits": partial(_wise_pizza, is_split=True),
    "Causal forest, then a tree": _forest,
}


def recovery(name: str, table: Table, tool: Tool, runs: range) -> list[str]:
    """The runs that recover the change alone, and beside a change of mix; the segments named; the time of a run."""
    (rows, y), recovered, named, seconds = table, [0, 0], [], []
    for with_mix in (False, True):
        for rng in map(np.random.default_rng, runs):
            group, is_after = _group(rows, rng), _split(name, rows, rng, with_mix)
            changed, start = _raised(y, group & is_after, CHANGE, rng), time.process_time()
            with warnings.catch_warnings(action="ignore"):
                segments = tool(rows, changed, is_after)
            seconds.append(time.process_time() - start)
            named.append(len(segments))
            recovered[with_mix] += any((found & group).sum() >= ALIKE * (found | group).sum() for found in segments)
    return [*map(str, recovered), f"{np.mean(named):.1f}", f"{np.median(seconds):.2g} s"]
