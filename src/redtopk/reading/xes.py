"""An event log in XES, as a row per event."""

from collections import Counter
from collections.abc import Iterator
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from ..data.schema import Role
from .source import Source
from .table import Table, arrow_table, from_numpy

_CASE, _TIME = "case:concept:name", "time:timestamp"
_ROLES = {_CASE: Role.ID, "concept:name": Role.ITEM, _TIME: Role.TIME}
Event = tuple[int, dict[str, str | None]]  # its line and its attributes


def xes_table(source: Source) -> Table:
    batches, done = [], 0
    for events in filter(None, _events(source)):
        lines, rows = zip(*events, strict=True)
        names = dict.fromkeys([*_ROLES, *(name for row in rows for name in row)])
        columns = {name: pa.array([row.get(name) for row in rows], pa.string()).dictionary_encode() for name in names}
        batches.append((np.array(lines), pa.table(columns)))
    if all(batch[_TIME].null_count == len(batch) for _, batch in batches):
        for i, (numbers, batch) in enumerate(batches):
            batches[i] = numbers, batch.set_column(2, _TIME, from_numpy(done + np.arange(len(batch))))
            done += len(batch)
    return arrow_table(source.origin, "XES", batches)._replace(declared=dict(enumerate(_ROLES.values())))


def _events(source: Source) -> Iterator[list[Event]]:
    """The events of the traces that end in each block. A trace's own attributes may follow its events."""
    parser, above = expat.ParserCreate("utf-8", " "), int(source.start.numbers[0]) - 1
    path, trace, cases = list[str](), dict[str, str | None](), Counter[str]()
    events, ended = list[Event](), list[Event]()

    def refuse(cause: str) -> None:
        raise source.origin.error(above + parser.CurrentLineNumber, f"cannot read it as XES: {cause}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag.rpartition(" ")[2])
        if path[0] != "log" or path == ["log", "event"]:
            refuse(f"expected <log>, <trace> and <event> within each other, not <{path[-1]}> here")
        if path == ["log", "trace", "event"]:
            events.append((above + parser.CurrentLineNumber, {}))
        elif "key" in attributes and len(path) == 4 and path[1:3] == ["trace", "event"]:
            events[-1][1][attributes["key"]] = attributes.get("value")
        elif "key" in attributes and len(path) == 3 and path[1] == "trace":
            trace["case:" + attributes["key"]] = attributes.get("value")

    def end(_: str) -> None:
        if path.pop() == "trace" and len(path) == 1:
            name = trace.get(_CASE) or "trace"
            cases[name] += 1  # each trace is a case, even if its name is taken
            trace[_CASE] = name if cases[name] == 1 else f"{name} ({cases[name]})"
            ended.extend((line, event | trace) for line, event in events)
            events.clear()
            trace.clear()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = lambda *_: refuse("a DOCTYPE is not allowed; remove it")
    try:
        for block in source.blocks(larger=16):
            parser.Parse(block.data)
            yield ended
            ended = []
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        refuse(expat.ErrorString(error.code))
    yield ended
