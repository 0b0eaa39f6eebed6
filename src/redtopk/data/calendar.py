"""Days and weeks. A day is its number from 1970-01-01."""

import numpy as np

_MONDAY = 4  # the first one


def week_of(days: np.ndarray) -> np.ndarray:
    """The number of each day's week, which starts on Monday."""
    return (days - _MONDAY) // 7
