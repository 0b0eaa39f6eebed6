"""Baskets with an outcome, and the comparison of groups with the oracle."""

import math
from collections import defaultdict

import numpy as np
import pytest


def check(picks, k, truth, higher_only=False, firsts=slice(None), **rules):
    """Each pick is the best, and has the oracle's numbers. `firsts` has a row of each weighted basket."""
    latest, reached = dict.fromkeys(truth.targets, math.inf), defaultdict(bool)
    for pick in [*picks, None][:k]:
        merits = {}
        while (target := max(latest, key=latest.get)) not in merits:
            merits[target] = truth.merits(target, higher_only, **rules)
            latest[target] = max(merits[target].values(), default=-math.inf)
        if pick is None:
            assert not merits[target]
            return
        tied = [group for group, merit in merits[target].items() if merit > latest[target] - 1e-7]
        assert pick.outcome == target
        assert frozenset(pick.conditions) in tied
        assert len(pick.conditions) == min(map(len, tied))
        fields = truth.take(target, pick.conditions, rules.get("marks", ()))
        inside, y = truth.rows(pick.conditions), truth.targets[target]
        if y.dtype == bool:
            reached[target] |= inside & y & (pick.direction == "higher")
            fields["cases_covered"], inside = reached[target].sum() / y.sum(), inside & y
        assert (pick.direction, pick.customers) == (fields.pop("direction"), fields.pop("customers"))
        assert {name: getattr(pick, name) for name in fields} == pytest.approx(fields, rel=1e-6, abs=1e-9)
        assert pick.tids.tolist() == inside[firsts].tolist()


def baskets_of(rng, n=220):
    has = rng.random((n, 11)) < np.linspace(0.45, 0.03, 11) * rng.uniform(0.5, 1.6, (n, 1))
    has[:, 0] |= has[:, 2] & has[:, 3] & (rng.random(n) < 0.9)
    has[:, 1] |= has[:, 5] & (rng.random(n) < 0.7)
    return [np.array(list("abcdefghijk"))[row].tolist() for row in has if row.any()]
