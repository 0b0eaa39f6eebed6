"""The spare columns that may say when or where a basket was bought. The first rows propose, and all rows decide."""

from collections.abc import Iterable

from ...data.schema import Layout
from ..columns.names import Hint
from ..columns.profile import Profile
from ..columns.sample import Sample

MOST_MIXED = 0.1  # of the baskets may have several values, as those do that are rung up over midnight
_OF_THE_SALE = (Hint.QUANTITY, Hint.UNIT_PRICE, Hint.AMOUNT, Hint.WEIGHT, Hint.ITEM_NAME, Hint.ITEM_ID)


def context_columns(sample: Sample, layout: Layout, spare: Iterable[int]) -> list[int]:
    if layout.format == "table" or layout.time is not None or not sample.header:
        return []
    spare = [col for col in spare if col not in sample.proposed(*_OF_THE_SALE) and col not in sample.index]
    return [col for col in spare if _may_be_labels(sample.columns[col])]


def _may_be_labels(cells: Profile) -> bool:
    """Whole numbers may be, since shops are numbered."""
    if not cells.filled or cells.are_lists or isinstance(cells.filled[0], dict | bytes):
        return False
    return cells.numbers is None or cells.are_whole
