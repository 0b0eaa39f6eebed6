"""The comparison of picks by surprise with the oracle."""

import pytest

import oracle


def check(selection, truth, patterns, k, method="mms", heads=None):
    scores = {parts: score for parts in patterns if (score := truth.score(parts)) is not None}
    picks = oracle.assert_greedy(selection, scores, {parts: truth.tids(parts) for parts in scores}, k, method)
    for pick, parts in zip(selection, picks, strict=True):
        assert (pick.count, pick.expected) == (len(truth.tids(parts)), pytest.approx(truth.expected(parts)))
        assert len(pick.rhs or "x") > 1 or pick.p_chance == pytest.approx(truth.p_chance(parts, heads), rel=1e-6)
