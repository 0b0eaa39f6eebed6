"""Weka's ARFF."""

import math
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...data.schema import Role, Type
from ...data.wording import quote
from ..columns.cells import convert
from ..columns.sample import Sample
from ..columns.table import Table, arrow_table
from .source import Source

# As in Weka, commas count as blanks, and a quote that is left open ends with its line.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[{}]|[^\0- ,{}'"%]+|%.*""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# Java's letters for the parts of a date, and strptime's.
_DATE = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "y": "%Y", "M": "%m", "d": "%d", "H": "%H", "h": "%I"}
_DATE |= {"m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a", "D": "%j", "Z": "%z", "X": "%z", "z": "%Z"}


class _Attribute(NamedTuple):
    name: str
    parse: Callable[[str], Any]
    omitted: str = "?"  # the value that a sparse row leaves out
    type: Type | None = None


def arff_table(source: Source) -> Table:
    origin = source.origin
    lines = _lines(source)
    attributes = list[_Attribute]()
    is_weighted = False
    for line, tokens in islice(lines, 1, None):  # after @relation
        if tokens[0].lower() == "@data":
            break
        attributes += convert([tokens], _attribute, np.array([line]), origin)
    width, omitted = len(attributes), [attribute.omitted for attribute in attributes]
    names = [attribute.name for attribute in attributes]
    if len({*names, "(weight)"}) <= width:
        raise origin.error(None, f"two attributes are named {quote(max(names, key=names.count))}")

    def row(tokens: list[str]) -> list[str]:
        nonlocal is_weighted
        weight = "1"
        if tokens[-1] == "}" and len(tokens) > 3 and tokens[-3] == "{":
            tokens, weight, is_weighted = tokens[:-3], tokens[-2], True
        if tokens[0] + tokens[-1] == "{}" and len(tokens) % 2 == 0:
            pairs, tokens = zip(tokens[1:-1:2], tokens[2::2], strict=True), omitted.copy()
            for index, token in pairs:
                if not index.isdecimal() or int(index) >= width:
                    raise ValueError(f"expected an attribute's index from 0 to {width - 1}, not {quote(index)}")
                tokens[int(index)] = token
        if len(tokens) != width:
            raise ValueError(f"expected {width} values, not {len(tokens)}; a value with a space or comma needs quotes")
        return [*tokens, weight]

    def column(attribute: _Attribute, cells: tuple[str, ...], numbers: np.ndarray) -> pa.Array:
        values: dict[str, Any] = dict.fromkeys(cells)
        for cell in values:
            try:
                values[cell] = None if cell == "?" else attribute.parse(_text(cell))
            except (ValueError, KeyError, re.error):
                cause = f"{quote(_text(cell))} does not fit the @attribute line of {quote(attribute.name)}"
                raise origin.error(int(numbers[cells.index(cell)]), cause) from None
        return pa.array(map(values.get, cells), pa.float64() if attribute.parse is _number else pa.string())

    def batches() -> Iterator[tuple[np.ndarray, pa.Table]]:
        while batch := list(islice(lines, max((1 << 18) // (width + 1), 200))):
            numbers = np.array([line for line, _ in batch])
            cells = zip(*convert((tokens for _, tokens in batch), row, numbers, origin), strict=True)
            pairs = zip([*attributes, _Attribute("(weight)", _number)], cells, strict=True)
            yield numbers, pa.table({attribute.name: column(attribute, part, numbers) for attribute, part in pairs})

    table = arrow_table(origin, "ARFF", batches())
    declared: dict[int, Type | Role] = {i: attribute.type for i, attribute in enumerate(attributes) if attribute.type}
    declared |= {width: Role.WEIGHT} if is_weighted else {}
    kept = slice(width + is_weighted)
    sample = Sample(origin, table.sample.names[kept], [cells[kept] for cells in table.sample.rows], is_attributes=True)
    return table._replace(sample=sample, declared=declared)


def _lines(source: Source) -> Iterator[tuple[int, list[str]]]:
    for block in source.blocks():
        for line, tokens in zip(block.numbers.tolist(), map(_TOKEN.findall, block.lines()), strict=True):
            if tokens and tokens[-1][0] == "%":
                tokens.pop()
            if tokens:
                yield line, tokens


def _text(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)|" + token[0], lambda match: _ESCAPES.get(match[1], match[1] or ""), token)


def _number(text: str) -> float | None:
    return None if math.isnan(value := float(text)) else value


def _attribute(tokens: list[str]) -> _Attribute:
    if tokens[0].lower() != "@attribute" or len(tokens) < 3:
        raise ValueError(f"expected @attribute with a name and a type, or @data, not {quote(' '.join(tokens))}")
    name, kind, rest = _text(tokens[1]), tokens[2].lower(), tokens[3:]
    if kind == "{" and "}" in rest:
        labels = {label: label for label in map(_text, rest[: rest.index("}")])}
        return _Attribute(name, labels.__getitem__, rest[0], Type.LABEL)
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, _number, "0")
    if kind == "string":
        return _Attribute(name, str)
    if kind == "date":
        java = _text(rest[0]) if rest and rest[0] != "{" else "yyyy-MM-dd'T'HH:mm:ss"
        format = re.sub(r"'(.*?)'|(\w)\2*", lambda m: m[1] or _DATE.get(m[0]) or _DATE.get(m[2], m[0]), java)
        return _Attribute(name, lambda text: str(datetime.strptime(text, format)), type=Type.DATE)
    raise ValueError(f"expected the type numeric, string, date or {{a,b}} for {quote(name)}, not {quote(tokens[2])}")
