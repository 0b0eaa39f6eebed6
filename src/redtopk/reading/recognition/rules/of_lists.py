"""Recognise a basket in one cell."""

from collections import Counter
from dataclasses import replace

from ....data.wording import quote
from ...columns.names import Hint
from ...columns.sample import FEW_ROWS, RECURRING
from ...files.quoting import MARKS
from ...question import PatternText
from ..guess import Guess, Strength
from ..roles import ITEM_HINTS, SampledTable, holds_lists, item_column, label_columns, order_ids
from ..separators import words_are_items
from .of_orders import long

_MARKED = 0.1  # of the cells: a mark that is in fewer is a part of some names
_SEVERAL = 0.25  # of the baskets, more have several items
_MEAN_SIZE = 1.5  # under a name such as `items`, larger baskets need no item twice


def lists(table: SampledTable) -> Guess | None:
    """A column of lists, as Parquet has them or Python prints them."""
    sample, roles = table.sample, table.roles
    free = table.others(roles.ids) if roles.item is None else (roles.item,)
    named = [column for column in sample.proposed(Hint.LIST, *ITEM_HINTS) if column in free]
    listed = [column for column in (*named, *free) if holds_lists(sample.columns[column])]
    if roles.time is not None or not free or not sample.is_even:
        return None
    if not listed:
        return _packed(table, free)
    layout = Guess("lists", label_columns(sample, roles), (listed[0],), strength=Strength.EVIDENT)
    orders = None if listed[0] in named else long(table)
    if not orders or orders.columns == layout.columns:
        return layout
    if sample.combinations(*orders.ids) < len(sample.rows):  # the lists describe an order's lines, as tags do
        return replace(layout, strength=Strength.ASKED)
    doubt = f"the items may be in {quote(sample.name(listed[0]))} or in {quote(sample.name(orders.columns[0]))}"
    return replace(layout, strength=Strength.SUSPECT, doubt=doubt)


def _packed(table: SampledTable, free: tuple[int, ...]) -> Guess:
    """A column of text with a mark between the items: by its name, or the only text beside an id or a count."""
    sample, roles = table.sample, table.roles
    named = [column for column in sample.proposed(Hint.LIST) if column in free]
    column = named[0] if named else item_column(sample, roles, (), PatternText())
    needs_id = column is None and len(sample.names) == 3  # or else the other two are attributes
    if column is None:
        worded = [c for c in free if sample.columns[c].numbers is None and not sample.columns[c].are_serial]
        if len(worded) != 1 or len(sample.names) > 3:
            return Guess("lists", (), (free[-1],), ",", strength=Strength.ASKED)
        column = worded[0]
    ids = order_ids(sample, roles) or label_columns(sample, roles)
    if not ids and not (needs_id and sample.header):
        ids = (0,)
    ids = tuple(c for c in ids if c != column)
    mark, is_packed = packing(sample.columns[column].texts, bool(named))
    is_packed &= sample.combinations(*ids) == len(sample.rows) if ids else not needs_id
    if not sample.header and len(sample.names) > 1:  # the other cells may be items
        is_packed &= mark in sample.separators and all(sample.columns[c].are_serial for c in ids)
    return Guess("lists", ids, (column,), mark, strength=Strength.EVIDENT if is_packed else Strength.ASKED)


def packing(cells: set[str], named_so: bool = False) -> tuple[str, bool]:
    """What stands between the items if these cells are baskets, and whether they are: their pieces recur."""
    marked = {mark: sum(mark in cell for cell in cells) for mark in MARKS}
    mark = max(MARKS, key=marked.__getitem__)
    if cells and marked[mark] / len(cells) < _MARKED:
        mark = " "
    baskets = [set(filter(None, map(str.strip, cell.strip("{}[]").split(mark)))) for cell in cells]
    pieces = Counter(piece for basket in baskets for piece in basket)
    recur = len(pieces) < RECURRING * pieces.total()
    if mark == " ":
        is_named_and_short = named_so and len(cells) <= FEW_ROWS
        return mark, recur and (words_are_items(list(cells)) or all(map(str.isdigit, pieces)) or is_named_and_short)
    are_named_and_large = named_so and pieces.total() > _MEAN_SIZE * len(cells)
    have_several = sum(len(basket) > 1 for basket in baskets) > _SEVERAL * len(cells)
    return mark, (recur or are_named_and_large) and have_several
