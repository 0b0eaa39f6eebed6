"""JSON lines as Spark writes them, a JSON array, and redtopk's own JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from ...data.errors import Origin
from ..columns.table import Table, arrow_table, from_objects
from .source import Source

Batches = Iterator[tuple[np.ndarray, pa.Table]]


def json_table(source: Source) -> Table:
    first = source.head[0][1].strip()
    is_record = first[0] + first[-1] == "{}" and not re.search(r'"picks"\s*:', first)
    if is_record or (first[0] + first[-1] == "[]" and (len(source.head) > 1 or first[1:].lstrip()[0] == '"')):
        return arrow_table(source.origin, "JSON lines", _lines(source))
    document = _parse(source.origin, b"".join(block.data for block in source.blocks()), int(source.start.numbers[0]))
    values = document.get("picks") if isinstance(document, dict) else document
    if not isinstance(values, list):
        raise source.origin.error(None, 'expected one JSON object a line, an array of them, or redtopk\'s "picks"')
    source.origin.unit, lines = "record", np.arange(len(values)) + 1
    return arrow_table(source.origin, "JSON", [(lines, _columns(source.origin, lines, values))])


def _lines(source: Source) -> Batches:
    """Python reads a block with a new key or an error. That settles the types, so no item is taken for a date."""
    types: dict[str, pa.DataType] = {}
    for block in source.blocks(larger=32):
        if block.data.isspace():
            continue
        block, table = block.without_comments().without(rb"[ \t]*\n"), None
        if types:
            options = pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="error")
            with suppress(pa.ArrowException):
                table = pyarrow.json.read_json(pa.BufferReader(block.data), parse_options=options)
        if table is None or len(table) != len(block.numbers):
            numbered = zip(block.data.splitlines(), block.numbers.tolist(), strict=True)
            table = _columns(source.origin, block.numbers, [_parse(source.origin, *line) for line in numbered])
            types |= {f.name: f.type for f in table.schema if types.get(f.name, pa.null()) == pa.null()}
        yield block.numbers, table


def _parse(origin: Origin, text: bytes, line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise origin.error(line + error.lineno - 1, f"not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise origin.error(line, "the JSON is nested too deeply, or a number in it is too long") from None


def _columns(origin: Origin, lines: np.ndarray, values: list[Any]) -> pa.Table:
    records = [{"items": value} if isinstance(value, list) else value for value in values]
    for line, record in zip(lines.tolist(), records, strict=True):
        if not isinstance(record, dict):
            raise origin.error(line, 'expected a JSON object, such as {"items": ["a", "b"], "freq": 5}')
    # Spark leaves out null fields, so no one record need have every key.
    names = dict.fromkeys(name for record in records for name in record)
    return pa.table({name: from_objects([record.get(name) for record in records]) for name in names})
