"""The spare columns that may say when or where a basket was bought. The first rows propose, and all rows decide."""

import re
from collections.abc import Iterable

from ..cells import is_date
from ..names import Hint
from ..sample import Cells, Sample
from .layout import Layout

CLOCK = re.compile(r"\d\d?:\d\d.*")
MOST_MIXED = 0.1  # of the baskets may have several values, as those do that are rung up over midnight
_DATED = 0.9  # of a column's values; the rest may be odd
_OF_THE_SALE = (Hint.QUANTITY, Hint.UNIT_PRICE, Hint.AMOUNT, Hint.WEIGHT, Hint.ITEM_NAME, Hint.ITEM_ID)


def context_columns(sample: Sample, layout: Layout, spare: Iterable[int]) -> list[int]:
    if layout.format == "table" or layout.time is not None or not sample.header:
        return []
    spare = [place for place in spare if place not in sample.proposed(*_OF_THE_SALE) and place not in sample.index]
    return [place for place in spare if _may_be_labels(sample.columns[place])]


def is_time(sample: Sample, place: int) -> bool:
    """Whether a column has dates, times of day, or both, as text or in Unix time."""
    if ticks_per_second(sample, place):
        return True
    texts = sorted(sample.columns[place].texts)[:20]
    return sum(is_date(text) or bool(CLOCK.fullmatch(text)) for text in texts) > _DATED * len(texts)


def ticks_per_second(sample: Sample, place: int) -> int | None:
    """The unit of a column of Unix times, which are known by their name and size."""
    numbers = sample.columns[place].numbers
    if not numbers or place not in sample.proposed(Hint.TIME):
        return None
    return next((unit for unit in (1, 10**3, 10**6, 10**9) if 1e8 < max(numbers) / unit < 7e9), None)


def _may_be_labels(cells: Cells) -> bool:
    """Whole numbers may be, since shops are numbered."""
    if not cells.filled or cells.are_lists or isinstance(cells.filled[0], dict | bytes):
        return False
    return cells.numbers is None or cells.are_whole
