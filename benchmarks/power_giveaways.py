"""Whether a column that truly decides the outcome is reported, as a sure pick or as set aside."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import redtopk

ROWS = 3000
Trial = Callable[[np.random.Generator], bool]


def sweeps() -> Iterator[tuple[str, dict[str, Trial]]]:
    strengths = {f"{rate:.0%}": partial(_trial, rate=rate) for rate in (0.5, 0.9, 0.99, 1)}
    yield "A deciding column: the rate where it is not 0", strengths
    sizes = {f"{share:.0%}": partial(_trial, share=share) for share in (0.01, 0.05, 0.2, 0.6)}
    yield "A deciding column: its share of the rows", sizes
    places = ("low values", "high values", "first rows", "last rows")
    yield "A deciding column: its position", {place: partial(_trial, place=place, rest=0) for place in places}


def _trial(rng: np.random.Generator, rate: float = 1, share: float = 0.1, rest: float = 0.05, place: str = "") -> bool:
    """A `share` of the rows fail at `rate`, and the others at `rest`. With no place, the column is 0 in the others."""
    x = rng.uniform(1, 100, ROWS).round(2)
    if place.endswith("rows"):
        x = np.sort(x)[::-1] if place == "first rows" else np.sort(x)
    inside = x <= np.quantile(x, share) if place == "low values" else x > np.quantile(x, 1 - share)
    table = pd.DataFrame({"line": rng.choice(list("abcd"), ROWS), "load": rng.integers(0, 50, ROWS)})
    table["heat"] = x if place else x * inside
    table["failed"] = np.where(rng.random(ROWS) < np.where(inside, rate, rest), "yes", "no")
    found = redtopk.mine(table, 3, target="failed=yes")
    is_picked = any("heat" in pick.pattern and pick.p_chance <= 0.05 for pick in found)
    return is_picked or any(rule.column == "heat" for rule in found.set_aside)
