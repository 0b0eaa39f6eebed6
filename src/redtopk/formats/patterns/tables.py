"""Patterns in columns: arules, mlxtend, Spark, and redtopk's own CSV and JSON."""

from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from ...counting import count
from ...options import Options
from ...patterns import Kind, Patterns
from ..cells import convert, is_blank, is_number, number
from ..table import Table, as_list
from . import notations
from .builder import Builder
from .layout import LHS, RHS, WHOLE

_SUPPORT = ("support", "supp", "sup", "freq", "frequency")


def read(table: Table, builder: Builder, options: Options) -> tuple[list[Patterns], str]:
    """The patterns, and the name of the column that their scores come from."""
    if not table.sample:
        return [], ""
    columns = _pattern_columns(table)
    first = next((cell for cell in table.cells(columns[0]) if not is_blank(cell)), "")
    notation = notations.of_cell(first)
    if notation is notations.braces:
        builder.expect_separator(",")
    if options.patterns_format != "mlxtend" and table.keys[columns[0]] in ("itemsets", "antecedents"):
        _refuse_column_numbers(table, columns, notation, builder, options)
    is_rule = len(columns) == 2 or (isinstance(first, str) and (" <-" in first or "=>" in first))
    score = _score_column(table, is_rule, options)
    name = "" if score is None else str(table.header[score])
    return list(_batches(table, columns, score, notation, builder)), name


def _pattern_columns(table: Table) -> list[int]:
    lhs, rhs = table.find(LHS), table.find(RHS)
    # A list of items is never ambiguous, and their text can be.
    listed = [name for name in WHOLE if name in table.keys and table.holds_lists(table.keys.index(name))]
    whole = table.find(listed or WHOLE)
    if lhs is not None and rhs is not None:
        return [lhs, rhs]
    if whole is None:
        expected = "a column such as 'items', 'itemsets', 'rules' or 'sequence', or 'lhs' and 'rhs'"
        raise table.origin.error(None, f"expected {expected}. {table.list_columns()}")
    return [whole]


def _score_column(table: Table, is_rule: bool, options: Options) -> int | None:
    if options.score_column is not None:
        return table.column(options.score_column, "--score-column")
    if options.measure is not None:
        return None
    named = table.find(("significance", *(() if is_rule else _SUPPORT)))
    numeric = [
        column
        for column, name in enumerate(table.keys)
        if name not in ("", "unnamed0", "index", "id", "rank", *WHOLE, *LHS, *RHS)
        and not (table.has_index and column == 0)
        and 2 * sum(is_number(cell, table.decimal_comma) for cell in table.cells(column)) > len(table.sample)
    ]
    return named if named is not None else numeric[0] if len(numeric) == 1 else None


def _batches(
    table: Table, columns: list[int], score: int | None, notation: notations.Notation, builder: Builder
) -> Iterator[Patterns]:
    to_number = partial(number, decimal_comma=table.decimal_comma)
    for lines, cells in table.batches(columns if score is None else [*columns, score]):
        cells = list(map(as_list, cells))
        kept = [i for i, cell in enumerate(cells[0]) if not is_blank(cell) or not all(is_blank(c[i]) for c in cells)]
        if len(kept) < len(lines):
            lines, cells = lines[kept], [[column[i] for i in kept] for column in cells]
        parsed = _parse(cells[: len(columns)], notation, lines, table)
        scores = None if score is None else convert(cells[-1], to_number, lines.tolist(), table.origin)
        yield builder.from_parsed(parsed, lines, scores)


def _parse(
    columns: list[list[Any]], notation: notations.Notation, lines: np.ndarray, table: Table
) -> list[notations.Parsed]:
    """One column of patterns, or two of rules' sides."""
    if notation is not notations.native:
        columns = [["" if cell is None else str(cell) for cell in cells] for cells in columns]
    parsed = [convert(cells, notation, lines.tolist(), table.origin) for cells in columns]
    if len(parsed) == 1:
        return parsed[0]
    return convert(zip(*parsed, strict=True), _as_rule, lines.tolist(), table.origin)


def _as_rule(sides: tuple[notations.Parsed, notations.Parsed]) -> notations.Parsed:
    (left_kind, left), (right_kind, right) = sides
    if left_kind is not Kind.ITEMSET or right_kind is not Kind.ITEMSET:
        raise ValueError(notations.SEQUENTIAL_RULE)
    return Kind.RULE, left + right


def _refuse_column_numbers(
    table: Table, columns: list[int], notation: notations.Notation, builder: Builder, options: Options
) -> None:
    """mlxtend writes column positions unless told otherwise. Numbered items are told from them by their supports."""
    try:
        rows = [row for row in table.sample[:50] if not is_blank(row[columns[0]])]
        parsed = _parse([[row[column] for row in rows] for column in columns], notation, np.arange(len(rows)), table)
        support = table.find(["support"])
        claimed = [] if support is None else [number(row[support], table.decimal_comma) for row in rows]
    except (ValueError, IndexError):
        return  # reading the rows reports the line
    items = [item for _, parts in parsed for part in parts for item in part]
    if not items or not all(isinstance(item, Integral) for item in items):
        return
    known = [builder.vocabulary.find(str(item)) >= 0 for item in items]
    if any(known) and (options.skip_unseen or (all(known) and not claimed)):
        return
    if all(known):
        patterns = builder.from_parsed(parsed, np.arange(len(parsed)), claimed)
        counted = count(builder.database, patterns) / builder.database.total
        # Blank lines may or may not have been counted, so the two need only be in proportion, and near.
        with np.errstate(all="ignore"):
            ratios = counted / patterns.scores
        if np.allclose(ratios, ratios[0], rtol=0.01) and 0.5 < ratios[0] < 2:
            return
    raise table.origin.error(
        None,
        "the items look like mlxtend's column numbers, since they do not match the transactions. Mine with "
        "use_colnames=True. If the numbers are the items' names, give --patterns-format mlxtend",
    )
