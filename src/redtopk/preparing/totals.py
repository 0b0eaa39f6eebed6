"""A total. Each line of an export is a row, so that its item, its customer and its other labels are conditions."""

from dataclasses import replace

import numpy as np

from ..data.schema import Layout, Role, Type
from ..data.transactions import Outcome, Provenance, Side, Transactions
from ..reading.columns.conditions import evaluate
from ..reading.columns.names import Hint
from ..reading.columns.rows import Rows
from ..reading.columns.values import numbers
from ..reading.layouts.long import line_values
from ..reading.question import Needs, Question
from .attributes import from_attributes
from .clusters import clusterings
from .giveaways import without_other_sums
from .own_columns import with_ids_as_labels
from .sides import both_sides, on_either_side


def as_total(rows: Rows, question: Question, needs: Needs, provenance: Provenance) -> tuple[Transactions, Rows]:
    """Returns count, since the total is what was booked."""
    provenance.unit = "row"
    rows = on_either_side(question, replace(rows, owners=None), provenance)
    value, amounts = rows.having(Role.AMOUNT, Role.UNIT_PRICE), line_values(rows, provenance)
    assert value is not None and amounts is not None
    outcome = Outcome(rows.schema[value].name, amounts, is_total=True)
    side = _with_sales(
        Side(*both_sides(question, rows), evaluate(question.sides(rows.sample)[0], rows, "versus").holds), rows
    )
    cols = _conditions(rows)
    rows = with_ids_as_labels(rows)
    cols = without_other_sums(rows, cols, outcome, provenance)
    names = [rows.schema[col].name for col in cols]
    reading = replace(provenance.reading, layout=Layout("table", (), tuple(cols))).with_role(names, Role.ATTRIBUTE)
    orders = [rows.schema[col].name for col in rows.reading.layout.ids]
    provenance.reading = reading.with_role(orders, Role.LEFT_OUT)  # they name no single row
    rows = replace(rows, reading=replace(rows.reading, layout=reading.layout).with_role(names, Role.ATTRIBUTE))
    transactions = from_attributes(rows, cols, needs, provenance, sizes=np.full(len(rows), 2))  # one line can matter
    transactions.clusterings = clusterings(rows, transactions, [value])
    return replace(transactions, outcome=outcome, side=side), rows


def _conditions(rows: Rows) -> list[int]:
    """An export's numbers, such as a discount, are parts of its sums. A date would only tell the side."""
    is_table, found = rows.reading.layout.format == "table", []
    for col in sorted(rows.columns):
        _, kind, role = rows.schema[col]
        is_label = kind in (Type.LABEL, Type.LABELS) or rows.profiles[col].is_named_as_id
        is_attribute = role is Role.ATTRIBUTE and (is_label or (is_table and kind is Type.NUMBER))
        if is_attribute or role in (Role.ITEM, Role.CUSTOMER):
            found.append(col)
    return found


def _with_sales(side: Side, rows: Rows) -> Side:
    """With what tells a change of volume from one of price."""
    quantity = rows.having(Role.QUANTITY)
    if quantity is None:
        return side
    side = side._replace(factor=rows.schema[quantity].name if rows.having(Role.UNIT_PRICE) is not None else "")
    named = rows.sample.proposed(Hint.ITEM_ID, Hint.ITEM_NAME)
    items = [col for col in (rows.having(Role.ITEM_ID), rows.having(Role.ITEM), *named) if col is not None]
    items = [col for col in items if col in rows.columns]
    if not items:
        return side
    return side._replace(items=rows.columns[items[0]].codes, quantities=np.nan_to_num(numbers(rows, quantity, False)))
