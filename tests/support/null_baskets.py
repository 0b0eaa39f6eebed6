"""Baskets with nothing to find."""

import numpy as np

from helpers import as_text


def drawn(rng, sizes, weights):
    """Baskets of these sizes, drawn without replacement."""
    order = (rng.exponential(size=(len(sizes), len(weights))) / weights).argsort(axis=1)
    return as_text(([f"i{item}" for item in row[:size]] for row, size in zip(order.tolist(), sizes, strict=True)), " ")


def large_baskets(rng):
    return drawn(rng, [*rng.integers(1, 6, 1000), *[70] * 40], np.ones(100))


def lognormal_sizes(rng):
    return drawn(rng, np.ceil(rng.lognormal(1.2, 1, 350)).astype(int), np.ones(100))


def two_sizes_by_zipf(rng):
    return drawn(rng, [20] * 1500 + [60] * 95, 1 / np.arange(1, 101))


def orders(baskets, households):
    lines = ([order, households[order], item] for order, basket in enumerate(baskets) for item in basket)
    return as_text([["order_id", "household_id", "item"], *lines])


def private_habits(rng):
    habits, households = rng.integers(150, size=(40, 3)).tolist(), rng.integers(40, size=600).tolist()
    baskets = [{*rng.integers(150, size=3).tolist(), *habits[h] * (rng.random() < 0.7)} for h in households]
    return orders([[f"i{item}" for item in basket] for basket in baskets], households)
