"""An event log in XES, as a row per event."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import Origin
from ...data.schema import Role
from ..columns.column import Column
from ..columns.names import TRANSITIONS
from ..columns.table import Table, arrow_table, from_numpy, from_texts, to_list
from .markup import Tags, pieces, refusal
from .source import Source

_CASE, _NAME, _TIME, _LIFECYCLE = "case:concept:name", "concept:name", "time:timestamp", "lifecycle:transition"
Batch = tuple[np.ndarray, dict[str, pa.Array]]  # the lines of some events, and their attributes


def xes_table(source: Source) -> Table:
    batches, classifiers, cases = list[Batch](), list[str](), Counter[str]()
    for tags in map(Tags, pieces(source)):
        _check_nesting(tags, source.origin)
        declared = (tags.tag(place).attributes for place in np.flatnonzero(tags.named("classifier")).tolist())
        classifiers += [one.get("keys", "") for one in declared if one.get("scope", "event") == "event"]
        batches.append(_events(tags, cases))
    keys = _activity_keys(classifiers, batches)
    activity = "+".join(keys)
    has_times = any(_TIME in columns for _, columns in batches)
    done = 0
    tables = []
    for lines, columns in batches:
        nothing = pa.nulls(len(lines), pa.string())
        times = columns.get(_TIME, nothing) if has_times else from_numpy(done + np.arange(len(lines)))
        parts = [columns.get(key, nothing) for key in keys]
        names = parts[0] if len(parts) == 1 else _joined(parts)
        tables.append((lines, pa.table({_CASE: columns[_CASE], activity: names, _TIME: times} | columns)))
        done += len(lines)
    table = arrow_table(source.origin, "XES", tables)
    table.sample.is_ordered = True
    return table._replace(declared={0: Role.ID, 1: Role.ITEM, 2: Role.TIME})


def _joined(parts: list[pa.Array]) -> pa.Array:
    return pc.binary_join_element_wise(*parts, from_texts(["+"])[0], null_handling="replace")


def _activity_keys(classifiers: list[str], batches: list[Batch]) -> list[str]:
    """The attributes that name an activity, by the first classifier. A start or a completion is no part of a name."""
    known = {name for _, columns in batches for name in columns}
    declared = next(iter(classifiers), _NAME)
    # A key with a space often lacks its quotes. As in OpenXES, words are rejoined where they name an attribute.
    unquoted = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    keys = [key.strip("'") for key in re.findall(rf"'[^']*'|(?:{unquoted})(?!\S)|\S+", declared)]
    stages = {
        stage for _, columns in batches if _LIFECYCLE in columns for stage in to_list(columns[_LIFECYCLE].unique())
    }
    if {stage.lower() for stage in stages if stage} <= TRANSITIONS:
        known.discard(_LIFECYCLE)
    return [key for key in keys if key in known] or [_NAME]


def _check_nesting(tags: Tags, origin: Origin) -> None:
    is_stray = ((tags.depths == 0) & ~tags.named("log")) | ((tags.depths == 1) & tags.named("event"))
    if is_stray.any():
        first = np.flatnonzero(is_stray)[:1]
        cause = f"expected <log>, <trace> and <event> within each other, not <{tags.tag(first[0]).name}> here"
        raise refusal(origin, int(tags.lines(first)[0]), cause)


def _events(tags: Tags, cases: Counter[str]) -> Batch:
    """Each event with its own attributes and those of its trace. `cases` counts the traces' names so far."""
    traces = _Elements(tags, tags.named("trace"), depth=1)
    events = _Elements(tags, tags.named("event") & (traces.around >= 0), depth=2)
    of_traces = {f"case:{key}": values for key, values in traces.attributes().items()}
    names = []
    for name in to_list(of_traces.get(_CASE, pa.nulls(len(traces.starts)))):
        name = name or "trace"
        cases[name] += 1  # each trace is a case, even if its name is taken
        names.append(name if cases[name] == 1 else f"{name} ({cases[name]})")
    of_traces[_CASE] = from_texts(names)
    owners = from_numpy(traces.around[events.starts])
    return tags.lines(events.starts), events.attributes() | {key: of_traces[key].take(owners) for key in of_traces}


class _Elements:
    """The traces, or the events: the elements at one depth whose start tags are wanted."""

    def __init__(self, tags: Tags, is_wanted: np.ndarray, depth: int) -> None:
        self._tags, self._depth = tags, depth
        is_outer = tags.depths <= depth
        self.starts = np.flatnonzero(is_wanted & (tags.depths == depth))
        numbers = np.full(len(is_outer), -1)
        numbers[self.starts] = np.arange(len(self.starts))
        self.around = np.append(-1, numbers[is_outer])[np.cumsum(is_outer)]  # of each tag; -1 if it is in none

    def attributes(self) -> dict[str, pa.Array]:
        """For each key, the value of each element, or null."""
        tags = self._tags
        children = np.flatnonzero((tags.depths == self._depth + 1) & (self.around >= 0))
        codes = tags.codes[children]
        owners = self.around[children]
        keys = Column.encode(tags.keys)
        key_codes = keys.codes[codes]
        values = pa.concat_arrays([tags.values, pa.nulls(1, pa.string())])
        columns = {}
        for number, key in enumerate(to_list(keys.values)):
            has_key = key_codes == number
            if key and has_key.any():
                chosen = np.full(len(self.starts), len(tags.values))
                chosen[owners[has_key]] = codes[has_key]
                columns[key] = values.take(from_numpy(chosen))
        return columns
