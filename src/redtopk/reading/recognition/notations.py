"""How each column's cells are written. A notation that is known already is only checked."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import InputError
from ...data.notes import Note
from ...data.schema import Field, Notation, Reading, Role, Type
from ...data.vocabulary import name_of
from ..columns.cells import FEW_VALUES, MISSING, has_decimal_comma, is_ambiguous, truth, why_ambiguous
from ..columns.column import is_text
from ..columns.profile import MARKS_BETWEEN_ANSWERS, mark_between_answers, unix_unit
from ..columns.rows import Rows
from ..columns.table import from_numpy, to_list
from ..columns.times import times_of_values
from ..columns.values import (
    MOST_SPELLINGS,
    as_flag_or_number,
    has_plain_numbers,
    labels_of_values,
    numbers_of_values,
    spellings_of_missing,
)
from .proposal import Proposal
from .roles import Roles

_SHAPED = 1000  # dates, which show how a column is written


def first_reading(cells: Rows, proposal: Proposal, notes: list[Note]) -> Reading:
    """What `read` needs: the layout, the proposed roles, and which spellings of a missing value are values here."""
    sample, asked, layout = cells.sample, proposal.asked, proposal.layout
    notations = {sample.titles[col]: _first_notation(cells, col, proposal, notes) for col in cells.columns}
    if layout.mark:
        name = sample.titles[layout.columns[0]]
        notations = {name: replace(notations.pop(name, Notation(Type.LABEL)), mark=layout.mark)} | notations
    return Reading(
        layout,
        sample.header,
        tuple(Field(name, Type.LABEL, proposal.roles.get(c, Role.LEFT_OUT)) for c, name in enumerate(sample.titles)),
        notations,
        given_roles=frozenset(proposal.fixed),
        given_types=frozenset(asked.said_types),
        constant=asked.reserved,
        contexts=proposal.contexts,
    )


def _first_notation(cells: Rows, col: int, proposal: Proposal, notes: list[Note]) -> Notation:
    column, role, asked = cells.columns[col], proposal.roles[col], proposal.asked
    notation = asked.notations.get(cells.sample.titles[col])
    if notation and role is Role.ATTRIBUTE:
        return notation
    if notation is None:
        notation = Notation(
            Type.LABEL, unit="seconds" if column.holds_durations else None, is_exact=col in asked.declared
        )
    notation = replace(notation, date_order=asked.date_orders.get(col, notation.date_order))
    if notation.is_exact:
        return notation
    spellings = list(spellings_of_missing(column.values).values())
    others = (
        [text for text in to_list(column.values[:100]) if text and text.lower() not in MISSING] if spellings else []
    )
    kept = [text for text in spellings if text in notation.not_missing or _is_value(text, others, role is Role.ITEM)]
    if asked.said_types.get(col) is Type.LABEL and not others:
        kept += [text for text in spellings if text.lower() == "none"]
    if col in proposal.layout.ids and others and all(re.fullmatch("[A-Z]{1,4}", text) for text in others):
        kept += [text for text in spellings if text in ("NA", "NAN")]  # as among A to Z, AA, AB and so on
    if "NA" in kept and role is Role.ATTRIBUTE:
        notes.append(f"took 'NA' in {cells.title(col)} for a value, since the others are codes like it")
    if column.holds_durations and role is Role.ATTRIBUTE:
        notes.append(f"the durations in {cells.title(col)} are shown in seconds")
    return replace(notation, not_missing=kept)


def _is_value(spelling: str, others: list[str], are_items: bool) -> bool:
    """`NA` beside `EU` and `APAC` is a region, and `none` beside `mild` an answer."""
    if are_items:
        return spelling.lower() in ("na", "none", "?")
    if not others or all(truth(text) is not None for text in others):
        return False
    if spelling == "NA":
        return all(re.fullmatch("[A-Z]{2,5}", text) for text in others) and min(map(len, others)) == 2
    return spelling.lower() == "none" and not any(re.search(r"\d", text) for text in others)


def _with(rows: Rows, notations: Mapping[int, Notation]) -> Rows:
    by_name = {rows.sample.titles[col]: notation for col, notation in notations.items()}
    return replace(rows, reading=replace(rows.reading, notations={**rows.reading.notations, **by_name}))


def with_number_notations(rows: Rows, cols: list[int], asked: Roles) -> Rows:
    """The rows with the decimal marks of these columns, and with what SQL needs to read their numbers."""
    marks = {col: _decimal_comma(rows, col, rows.sample.titles[col] in asked.notations) for col in cols}
    rows = _with(rows, {col: replace(rows.notation(col), decimal_comma=mark) for col, mark in marks.items()})
    notations = {}
    for col in cols:
        with suppress(InputError):  # an ambiguous number stops only a run that uses it
            found, column = numbers_of_values(rows, col), rows.columns[col]
            if has_plain_numbers(rows, col):
                notations[col] = replace(rows.notation(col), has_text=bool(np.isinf(found).any()))
            else:
                shapes = _shapes(column.values.take(from_numpy(np.flatnonzero(np.isfinite(found)))))
                has_text = bool((~np.isfinite(found) & ~column.blank_values()).any())
                notations[col] = replace(rows.notation(col), shapes=shapes, has_text=has_text)
    return _with(rows, notations)


def _decimal_comma(rows: Rows, col: int, is_known: bool) -> bool | None:
    """The column's decimal mark, if its values or its file show it."""
    values, before = rows.columns[col].values, rows.notation(col).decimal_comma
    if not is_text(values.type):
        return before
    floats = rows.profiles[col].plain_numbers
    if floats is not None and has_plain_numbers(rows, col):
        return False if (floats != floats.round())[~np.isnan(floats)].any() else before
    texts = [text for text in to_list(values) if text]
    shown = has_decimal_comma(texts)
    if shown is not None and not is_known:
        return shown
    doubtful = [text for text in texts if is_ambiguous(text)]
    has_point = any("." in text for text in doubtful)
    has_semicolons = rows.sample.separators == ";"
    if is_known:  # then other cells may stop the run, but never change a number
        if before is None and has_point and not has_semicolons:
            before = False  # as a lone 1.250 is read
        if doubtful and before is not None and shown not in (None, before):
            raise _other_mark(rows, col, doubtful[0], before)
        return shown if before is None else before
    if not doubtful or has_point:
        return None
    # Semicolons are the separator where the comma is taken. Elsewhere, many values with three digits are thousands.
    return True if has_semicolons else False if len(doubtful) > FEW_VALUES else None


def _other_mark(rows: Rows, col: int, text: str, had_comma: bool) -> InputError:
    theirs, own = ("comma", "point") if had_comma else ("point", "comma")
    codes, values = rows.columns[col]
    cause = f"in {rows.title(col)}, the picks read a decimal {theirs}, and other cells have a {own}"
    return rows.error(codes == to_list(values).index(text), f"{cause}. So {why_ambiguous(text)}")


def with_other_notations(rows: Rows, proposal: Proposal) -> Rows:
    """The rows with each column's type in its notation, and with how its dates and labels are written."""
    rows = _with(rows, {col: replace(rows.notation(col), type=rows.schema[col].type) for col in rows.columns})
    notations = {}
    for col in rows.columns:
        name, kind, role = rows.schema[col]
        notation = rows.notation(col)
        if kind is Type.LABELS and not notation.mark:
            texts = list(filter(None, map(name_of, rows.columns[col].cells())))
            mark = mark_between_answers(texts) or max(MARKS_BETWEEN_ANSWERS, key="".join(texts).count)
            notation = replace(notation, mark=mark if role is Role.ATTRIBUTE else None)
        if role is Role.TIME and kind is Type.NUMBER and proposal.options.session_gap is not None:
            notation = replace(notation, unit=notation.unit or _unit_of_times(rows, col))
        if name not in proposal.asked.notations:
            if kind is Type.DATE and role in (Role.ATTRIBUTE, Role.TIME):
                notation = _of_dates(rows, col)
            if role is Role.ATTRIBUTE and _may_be_labels(rows, col):
                notation = _with_labels(notation, rows, col)
        notations[col] = notation
    return _with(rows, notations)


def _unit_of_times(rows: Rows, col: int) -> str | None:
    """Seconds that are no Unix time start near 0."""
    if unix_unit(max(rows.sample.columns[col].numbers or [0])):
        return None
    found = rows.profiles[col].plain_numbers
    return "seconds" if ((numbers_of_values(rows, col) if found is None else found) <= 1e4).any() else None


def _of_dates(rows: Rows, col: int) -> Notation:
    notation, column = rows.notation(col), rows.columns[col]
    filled = np.flatnonzero(~column.blank_values())
    shapes = _shapes(column.values.take(from_numpy(filled[:: len(filled) // _SHAPED + 1].copy())))
    if zone := getattr(column.values.type, "tz", None):  # as text would show it
        shapes = ["0000-00-00 00:00:00" + ("Z" if zone in ("UTC", "Etc/UTC", "+00:00") else "+00:00")]
    order = notation.date_order
    if not all(shape.startswith("0000") for shape in shapes):
        with suppress(InputError):  # a fault stops only a run that uses its row
            _, order = times_of_values(rows, col, as_written=rows.schema[col].role is not Role.TIME)
    return replace(notation, shapes=shapes, date_order=order)


def _may_be_labels(rows: Rows, col: int) -> bool:
    kind = rows.schema[col].type
    return kind is Type.LABEL or (kind in (Type.NUMBER, Type.DATE) and len(rows.columns[col].values) <= MOST_SPELLINGS)


def _with_labels(notation: Notation, rows: Rows, col: int) -> Notation:
    with suppress(InputError):
        _, names, aliases = labels_of_values(rows, col)
        flags = [as_flag_or_number(name) for name in names[:3]]
        return replace(
            notation, aliases=aliases, is_yes_no=not notation.is_exact and len({0, 1} & {*flags}) == len(flags)
        )
    return notation


def _shapes(values: pa.Array) -> list[str]:
    """How the values are written, with 0 for each digit. Only text has a shape."""
    if not is_text(values.type):
        return []
    return sorted(to_list(pc.unique(pc.replace_substring_regex(values, "[1-9]", "0"))))
