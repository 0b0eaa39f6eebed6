"""Patterns in columns: arules, mlxtend, Spark, and redtopk's own CSV, workbooks and JSON."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ...data.patterns import Kind, Patterns, Saved
from ...data.wording import option, quote, quote_all, setting
from ..columns.cells import as_number, convert, has_decimal_comma, is_blank, is_list, number
from ..columns.names import words
from ..columns.sample import Sample
from ..columns.table import Table, to_list
from ..parameters import PatternOptions
from . import syntax
from .builder import Builder
from .grammars import LHS, RHS, WHOLE

_SUPPORT = ("support", "supp", "sup", "freq", "frequency")
_SCORES = (*_SUPPORT, "count", "score", "confidence", "lift", "leverage", "conviction", "utility", "surprise")
_SAVED: tuple[str, ...] = (
    "count",
    "support",
    "gain",
    "pchance",
    "rows",
    "direction",
    "mean",
    "maxgap",
    "outcome",
    "given",
)
_SAVED += ("change", "contribution")
_COLUMN_NUMBERS = (
    "the items look like mlxtend's column numbers, since they do not match the transactions. Mine with "
    f"use_colnames=True. If the numbers are the items' names, give {setting(patterns_format='mlxtend')}"
)


def read(
    table: Table, builder: Builder, options: PatternOptions, wants_scores: bool, left_sides: bool
) -> tuple[list[Patterns], str]:
    """The patterns, and the name of the column that their scores come from."""
    sample = table.sample
    if not sample.rows:
        return [], ""
    columns = _pattern_columns(sample)[: 1 if left_sides else 2]
    first = next(iter(sample.columns[columns[0]].filled), "")
    parse = syntax.of_cell(first)
    if parse is syntax.braces:
        builder.expect_separator(",")
    is_numbered = re.fullmatch(r"(frozenset|np\.int\d+|[\d\s,(){}\[\]])+", str(first)) and parse is not syntax.braces
    if is_numbered and options.patterns_format != "mlxtend" and sample.keys[columns[0]] in ("itemsets", "antecedents"):
        builder.misfit = _COLUMN_NUMBERS
    is_rule = len(columns) == 2 or (isinstance(first, str) and (" <-" in first or "=>" in first))
    score = _score_column(sample, is_rule, options, builder.notes) if wants_scores else None
    is_ours = bool(sample.find(["gain"]))  # its supports were counted here, perhaps on other transactions
    claim = None if is_ours else next(iter(sample.find(_SUPPORT)), None)
    counted = {name: found[0] for name in _SAVED if is_ours and (found := sample.find([name]))}
    name = "" if score is None else str(sample.names[score])
    return list(_batches(table, columns, score, claim, counted, parse, builder)), name


def saved_rows(sample: Sample) -> list[dict[str, str]]:
    """The filled cells of the first rows by their columns' keys, if the table is one of ours."""
    if not sample.find(["gain"]):
        return []
    return [_texts(dict(zip(sample.keys, row, strict=False))) for row in sample.rows]


def _texts(row: dict[str, Any]) -> dict[str, str]:
    return {name: _unbraced(cell) for name, cell in row.items() if not is_blank(cell)}


def _unbraced(cell: Any) -> str:
    """The text of a cell, which CSV and workbooks put in braces and JSON may list."""
    return ",".join(map(str, cell)) if is_list(cell) else re.sub(r"^\{(.*)\}$", r"\1", str(cell))


def _pattern_columns(sample: Sample) -> list[int]:
    if sample.find(LHS) and sample.find(RHS):
        return [sample.find(LHS)[0], sample.find(RHS)[0]]
    whole = sample.find(WHOLE)
    if not whole:
        expected = "a column such as 'items', 'itemsets', 'rules' or 'sequence', or 'lhs' and 'rhs'"
        raise sample.origin.error(None, f"expected {expected}. The columns are {quote_all(sample.names)}")
    # A list of items is never ambiguous, and their text can be.
    return [max(whole, key=lambda column: sample.columns[column].are_lists)]


def _score_column(sample: Sample, is_rule: bool, options: PatternOptions, notes: list[str]) -> int | None:
    if options.score_column is not None:
        return sample.column(options.score_column, "score_column")
    if named := sample.find(("significance", *(() if is_rule else _SUPPORT))):
        return named[0]
    numeric = []
    for column, (name, cells) in enumerate(zip(sample.keys, sample.columns, strict=True)):
        values = [as_number(cell) for cell in cells.all]
        counts_rows = len(values) > 1 and values in (list(range(len(values))), list(range(1, len(values) + 1)))
        is_label = counts_rows or name in ("", "unnamed0", "index", "rank", *WHOLE, *LHS, *RHS)
        is_label |= column in sample.index or bool(re.search(r"\b(id|no|nr|number)$", words(str(sample.names[column]))))
        if values.count(None) < len(values) / 2 and (name in _SCORES or not is_label):
            numeric.append(column)
    if len(numeric) == 1 and sample.keys[numeric[0]] not in _SCORES:
        notes.append(
            f"took the column {quote(sample.names[numeric[0]])} for the score; {option('measure')} computes one instead"
        )
    return numeric[0] if len(numeric) == 1 else None


def _batches(
    table: Table,
    columns: list[int],
    score: int | None,
    claim: int | None,
    counted: dict[str, int],
    parse: syntax.Syntax,
    builder: Builder,
) -> Iterator[Patterns]:
    origin, to_score, to_claim = table.sample.origin, *(_parser(table.sample, column) for column in (score, claim))
    wanted = list(dict.fromkeys(column for column in (*columns, score, claim, *counted.values()) if column is not None))
    for lines, arrays in table.batches(wanted):
        lists = list(map(to_list, arrays))
        kept = [i for i, cell in enumerate(lists[0]) if not is_blank(cell) or not all(is_blank(c[i]) for c in lists)]
        cells = {
            c: cells if len(kept) == len(lines) else [cells[i] for i in kept]
            for c, cells in zip(wanted, lists, strict=True)
        }
        lines, sides = lines[kept], [cells[column] for column in columns]
        if parse is not syntax.native:
            sides = [["" if cell is None else str(cell) for cell in side] for side in sides]
        parsed = [convert(side, parse, lines, origin) for side in sides]
        patterns = parsed[0] if len(parsed) == 1 else convert(zip(*parsed, strict=True), _as_rule, lines, origin)
        scores = None if score is None else convert(cells[score], to_score, lines, origin)
        claims = scores if claim == score else None
        if claim is not None and claim != score:
            claims = [None if as_number(cell) is None else to_claim(cell) for cell in cells[claim]]
        if {"count", "support"} <= counted.keys():
            builder.saved += _saved(table.sample, lines, counted, cells)
        yield builder.from_parsed(patterns, lines, scores, claims)


def _saved(sample: Sample, lines: Any, counted: dict[str, int], cells: dict[int, list[Any]]) -> Iterator[Saved]:
    to_share = _parser(sample, counted["support"])
    for place, line in enumerate(lines.tolist()):
        row = {name: cell for name, column in counted.items() if not is_blank(cell := cells[column][place])}
        count, rows, gap = (as_number(row.get(name, "")) for name in ("count", "rows", "maxgap"))
        if count is not None and as_number(row.get("support", "")) is not None:
            max_gap = None if "maxgap" not in row else "any" if gap is None else str(int(gap))
            size = None if rows is None else int(rows)
            is_lower = row.get("direction") == "lower"
            gain, p_chance = (
                to_share(row[name]) if as_number(row.get(name, "")) else 0 for name in ("gain", "pchance")
            )
            support = to_share(row["support"])
            yield Saved(line, int(count), support, size, is_lower, "mean" in row, max_gap, gain, p_chance, _texts(row))


def _parser(sample: Sample, column: int | None) -> Callable[[Any], float]:
    """Where the column does not show its decimal mark, semicolons leave the comma free to be one."""
    texts = () if column is None else sample.columns[column].texts
    comma = has_decimal_comma(texts)
    if comma is None:
        comma = sample.separators == ";" and not any("." in text for text in texts)
    return partial(number, decimal_comma=comma)


def _as_rule(sides: tuple[syntax.Parsed, syntax.Parsed]) -> syntax.Parsed:
    (left_kind, left), (right_kind, right) = sides
    if left_kind is not Kind.ITEMSET or right_kind is not Kind.ITEMSET:
        raise ValueError(syntax.SEQUENTIAL_RULE)
    return Kind.RULE, left + right
