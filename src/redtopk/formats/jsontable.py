"""JSON lines as Spark writes them, a JSON array of records, and redtopk's own JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from .source import Source
from .table import RecordTable, Table

Records = Iterator[tuple[np.ndarray, list[dict[str, Any]]]]


def json_table(source: Source) -> Table:
    first = source.head[0][1].strip()
    if first.startswith("{") and first.endswith("}") and not re.search(r'"picks"\s*:', first):
        return RecordTable(source.origin, _lines(source), "JSON lines")
    return RecordTable(source.origin, _document(source), "JSON")


def _parse(source: Source, text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise source.origin.error(line + error.lineno - 1, f"not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise source.origin.error(line, "the JSON is nested too deeply, or a number in it is too long") from None


def _records(source: Source, lines: np.ndarray, values: list[Any]) -> Records:
    for line, value in zip(lines.tolist(), values, strict=True):
        if not isinstance(value, dict):
            raise source.origin.error(line, 'expected a JSON object, such as {"items": ["a", "b"], "freq": 5}')
    yield lines, values


def _lines(source: Source) -> Records:
    for block in source.blocks():
        block = block.keep([bool(line.strip()) for line in block.lines()])
        values = [_parse(source, text, line) for text, line in zip(block.lines(), block.numbers.tolist(), strict=True)]
        yield from _records(source, block.numbers, values)


def _document(source: Source) -> Records:
    document = _parse(source, "".join(block.text for block in source.blocks()), 1)
    values = document.get("picks") if isinstance(document, dict) else document
    if not isinstance(values, list):
        raise source.origin.error(None, 'expected one JSON object a line, an array of them, or redtopk\'s "picks"')
    source.origin.unit = "record"
    yield from _records(source, np.arange(len(values)) + 1, values)
