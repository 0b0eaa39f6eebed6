"""The spare columns that may say when or where a basket was bought. The first rows propose, and all rows decide."""

import re
from collections.abc import Iterable

from ...data.schema import Layout
from ..columns.cells import is_date
from ..columns.names import Hint
from ..columns.sample import Cells, Sample

CLOCK = re.compile(r"\d\d?:\d\d.*")
MOST_MIXED = 0.1  # of the baskets may have several values, as those do that are rung up over midnight
_DATED = 0.9  # of a column's values; the rest may be odd
_OF_THE_SALE = (Hint.QUANTITY, Hint.UNIT_PRICE, Hint.AMOUNT, Hint.WEIGHT, Hint.ITEM_NAME, Hint.ITEM_ID)


def context_columns(sample: Sample, layout: Layout, spare: Iterable[int]) -> list[int]:
    if layout.format == "table" or layout.time is not None or not sample.header:
        return []
    spare = [col for col in spare if col not in sample.proposed(*_OF_THE_SALE) and col not in sample.index]
    return [col for col in spare if _may_be_labels(sample.columns[col])]


def is_time(sample: Sample, col: int) -> bool:
    """Whether a column has dates, times of day, or both, as text or in Unix time."""
    if ticks_per_second(sample, col):
        return True
    texts = sorted(sample.columns[col].texts)[:20]
    return sum(is_date(text) or bool(CLOCK.fullmatch(text)) for text in texts) > _DATED * len(texts)


def ticks_per_second(sample: Sample, col: int) -> int | None:
    """The unit of a column of Unix times, which are known by their name and size."""
    numbers = sample.columns[col].numbers
    if not numbers or col not in sample.proposed(Hint.TIME):
        return None
    return next((unit for unit in (1, 10**3, 10**6, 10**9) if 1e8 < max(numbers) / unit < 7e9), None)


def _may_be_labels(cells: Cells) -> bool:
    """Whole numbers may be, since shops are numbered."""
    if not cells.filled or cells.are_lists or isinstance(cells.filled[0], dict | bytes):
        return False
    return cells.numbers is None or cells.are_whole
