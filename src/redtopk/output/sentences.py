"""Sentences about the data, which any result may show."""

from ..data.schema import Role
from ..data.wording import plural, quote
from ..results.digits import amount, percent
from ..results.result import Result


def sales(value: float, excess: float | None) -> str:
    if excess is None or excess <= 0:
        return amount(value)
    return f"{amount(value)}, of which {amount(excess)} is beyond chance"


def scope(result: Result) -> str:
    """How many transactions there are, what one is, and how much was left out."""
    provenance, one = result.provenance, result.unit
    text = f"From {plural(result.n_transactions, one)}."
    if provenance.keys:
        rows = "events" if provenance.unit == "sequence" else "rows"
        pause = f", until a pause of over {provenance.session_gap}" if provenance.session_gap else ""
        text += f" A {one} is the {rows} with the same {' and '.join(provenance.keys)}{pause}."
    elif ids := [quote(column.name) for column in result.schema if column.role is Role.ID]:
        text += f" A {one} is one {' and '.join(ids)}."
    else:
        text += f" A {one} is one record of the data."
    if provenance.n_left_out:
        share = percent(provenance.n_left_out / provenance.n_rows)
        text += f" Left out: {provenance.n_left_out:,} of the {plural(provenance.n_rows, 'row')} read ({share})."
    elif provenance.n_rows:
        text += " No row was left out."
    return f"{text} Kept: {provenance.kept}." if provenance.kept else text


def source(result: Result) -> str:
    provenance = result.provenance
    sizes = plural(result.n_transactions, result.unit)
    if provenance.unit != "row":  # a table's items are only the values and ranges that we made of its columns
        sizes += " and " + plural(result.n_items, "distinct event" if provenance.unit == "sequence" else "item")
    kept = f" Kept: {provenance.kept}." if provenance.kept else ""
    return f"{provenance.name} has {sizes}. Read as: {provenance.layout}.{kept}"
