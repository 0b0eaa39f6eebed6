"""A second split of a total's difference, by what happened to each item."""

import numpy as np


def price_and_volume(
    items: np.ndarray, quantities: np.ndarray, values: np.ndarray, each: np.ndarray
) -> dict[str, float]:
    """`each` weighs the lines of each side. The parts add up to the difference."""
    is_sale = quantities > 0
    sold_before, sold_after = (np.bincount(items, own * is_sale * quantities) for own in each)
    before, after = (np.bincount(items, own * is_sale * values) for own in each)
    stayed = (sold_before > 0) & (sold_after > 0)
    at_old_prices = float(sold_after[stayed] @ (before[stayed] / sold_before[stayed]))
    return {
        "volume": at_old_prices - float(before[stayed].sum()),
        "price": float(after[stayed].sum()) - at_old_prices,
        "new_items": float(after[~stayed].sum()),
        "items_gone": -float(before[~stayed].sum()),
        "returns": float((each[1] - each[0]) @ (values * ~is_sale)),
    }
