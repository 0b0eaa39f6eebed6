"""Picks that were saved as JSON, made ready for new rows."""

import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import fields
from typing import Any

from ..counting.sequences import Matching
from ..data.conditions import Condition, Operator
from ..data.errors import Origin, RedtopkError, UsageError
from ..data.monitor import Monitor
from ..data.schema import Field, Layout, Notation, Reading, Role, Schema, Type
from ..data.wording import Message, option, quote_all
from ..reading.columns.cells import MISSING, as_number, is_date, truth
from ..reading.files.source import Source, file_name, is_file, parts_of
from ..reading.parameters import TransactionOptions
from ..results.predictor import LINKS, Predictor
from ..results.row_test import RowTest
from .marking import SAVED_OPTIONS, Marker

Record = dict[str, Any]


def read_picks(file: Any, options: Mapping[str, Any]) -> Marker:
    """`options` replace those that were saved."""
    if not is_file(file):
        raise UsageError(f"the picks must be a path or an open file, not {type(file).__name__}")
    if others := sorted(options.keys() - {field.name for field in fields(TransactionOptions)}):
        raise UsageError(f"{option(others[0])} is no option of reading, so it does not apply to saved picks")
    origin = Origin(file_name(file))
    document = _document(file, origin)
    try:
        record = document.get("reading") or _reading_of_older(document)
        if record["needs_catalog"] and options.get("catalog") is None:
            raise origin.error(None, f"a catalogue gave these picks' items their names; give it as {option('catalog')}")
        marker = _marker(document, record, options)
        marker.notes = [] if "reading" in document else _doubts(marker)
        predictors = [_predictor(own) for own in document.get("models", ())]
        if all(predictor.weights.keys() <= marker.marks.keys() for predictor in predictors):
            marker.predictors = predictors
            marker.notes = [*marker.notes, *(_only_higher_than_expected(document["picks"]) if predictors else ())]
        else:
            marker.notes = [Message("some picks were deleted, so their model predicts nothing; only flags are given")]
        return marker
    except RedtopkError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise origin.error(None, f"the picks are damaged, or from a later release ({error!r})") from None


def _document(file: Any, origin: Origin) -> Record:
    with closing(Source(parts_of(file), origin, "utf-8", Monitor(), "encoding")) as source:
        advice = "save them with -o picks.json. `redtopk -i PICKS -t DATA -o picks.json` converts other formats"
        try:
            text = b"".join(block.data for block in source.blocks())
            document = json.loads(text)
        except json.JSONDecodeError as error:
            raise origin.error(error.lineno, f"expected redtopk's picks as JSON ({error.msg}); {advice}") from None
    if not isinstance(document, dict) or "picks" not in document:
        raise origin.error(None, f"this JSON holds no picks of redtopk; {advice}")
    if not document["picks"]:
        raise origin.error(None, "it has no picks to apply")
    return document


def _marker(document: Record, record: Record, options: Mapping[str, Any]) -> Marker:
    marks = {pick["pattern"]: RowTest.of_pick(pick) for pick in document["picks"]}
    for pattern in marks.keys() & record["tests"].keys():
        test = record["tests"][pattern]
        matching = Matching(*test["matching"]) if test.get("matching") else None
        marks[pattern] = RowTest(test["parts"], test.get("needed", 0), matching)
    names = {name for mark in marks.values() for name in mark.names}  # some picks may have been deleted
    conditions = [condition for condition in map(_condition, record["conditions"]) if str(condition) in names]
    schema = _schema(document) or _schema_shown_by(conditions)
    notations = {name: Notation(**own | {"type": Type(own["type"])}) for name, own in record["columns"].items()}
    for name, kind, _ in schema:
        values = [condition.text for condition in conditions if condition.column == name]
        if values and name not in notations:
            notations[name] = _notation_shown_by(values, kind)
    layout = {name: value for name, value in record["layout"].items() if name not in options or "catalog" in options}
    header = [name if name != f"column {number}" else "" for number, (name, _, _) in enumerate(schema, 1)]
    reading = Reading(_layout(layout, schema), header if any(header) else None, schema, notations)
    saved = {name: record["options"][name] for name in SAVED_OPTIONS if name in record["options"]}
    given = TransactionOptions(**saved | dict(options))
    filters = list(map(_condition, record.get("where", ())))
    return Marker(marks, conditions, reading, given, record["unit"], record["before_event"], None, filters)


def _layout(options: Record, schema: Schema) -> Layout:
    """From the options that choose it."""
    names = [column.name for column in schema]

    def cols(*given: str | int | None) -> tuple[int, ...]:
        return tuple(name - 1 if isinstance(name, int) else names.index(name) for name in given if name is not None)

    ids, items = cols(*options.get("id_column", ())), cols(options.get("item_column"))
    time = next(iter(cols(options.get("time_column"))), None)
    return Layout(options.get("transactions_format", ""), ids, items, time=time)


def _only_higher_than_expected(picks: list[Record]) -> list[Message]:
    """A flag's name cannot say that its group lies below the overall level."""
    below = [
        pick["pattern"]
        for pick in picks
        for name in ("rate", "mean")
        if pick["direction"] == "higher" and pick.get(name, 0) < pick.get(f"overall_{name}", 0)
    ]
    advice = "rank the rows by their prediction"
    return (
        [Message(f"higher than expected, yet below the overall level: {quote_all(below)}; {advice}")] if below else []
    )


def _predictor(record: Record) -> Predictor:
    weights = {pattern: float(weight) for pattern, weight in record["weights"].items()}
    if record["link"] not in LINKS:
        raise ValueError(f"no link {record['link']!r}")
    return Predictor(record["outcome"], record["link"], float(record["intercept"]), weights)


def _condition(record: Record) -> Condition:
    return Condition(record["column"], Operator(record["operator"]), record["value"])


def _schema(document: Record) -> Schema:
    return tuple(Field(own["name"], Type(own["type"]), Role(own["role"])) for own in document.get("schema", ()))


# Releases up to 0.3.0 did not save how their data was read, and those before it no schema. The picks show most of it.


def _reading_of_older(document: Record) -> Record:
    picks, schema = document["picks"], _schema(document)
    roles = {role: [column.name for column in schema if column.role is role] for role in Role}
    names = list(dict.fromkeys(str(item) for pick in picks for item in pick["items"]))
    named = {name: _named_condition(name, schema) for name in names}
    is_table = not roles[Role.ITEM] if schema else all(named.values()) and "sequence" not in picks[0]
    conditions = {name: condition for name, condition in named.items() if condition and is_table}
    for pick in picks:
        conditions |= {str(own): own for own in map(_condition, pick.get("conditions", ())) if own.column}

    # Rules that all end in one column had it as their target, which new rows lack.
    heads = [named[str(item)] for pick in picks for item in pick.get("rhs", ())]
    has_target = bool(schema or is_table) and all(heads) and len({head.column for head in heads if head}) == 1
    outcome, event = Condition.parse(picks[0].get("outcome", "")), ""
    if outcome and outcome.column in ("event", *roles[Role.ITEM]) and roles[Role.TIME]:
        event = outcome.text
    is_log = bool(roles[Role.TIME]) and not is_table
    return {
        "unit": "row" if is_table else "sequence" if is_log or "sequence" in picks[0] else "basket",
        "layout": {"transactions_format": "table"} if is_table else _long_layout(roles),
        "options": {},
        "needs_catalog": False,
        "columns": {},
        "conditions": [condition._asdict() for condition in conditions.values()],
        "before_event": event if "outcome" in picks[0] else None,
        "tests": {pick["pattern"]: RowTest.of_items(pick["lhs"])._asdict() for pick in picks if has_target},
    }


def _doubts(marker: Marker) -> list[Message]:
    notes = []
    if marker.unit == "sequence" and marker.options.session_gap is None:
        notes.append(
            f"these older picks do not say whether they were found with {option('session_gap')}; if so, give it"
        )
    if any(column.role is Role.ITEM_ID for column in marker.reading.schema):
        notes.append(
            "these older picks know only one name for each product, and miss its others; mining again saves all"
        )
    return list(map(Message, notes))


def _named_condition(name: str, schema: Schema) -> Condition | None:
    """The test of a column that an item spells."""
    columns = {column.name for column in schema}
    condition = Condition.parse(name, columns.__contains__)
    for word in (Operator.MISSING, Operator.HIGHER, Operator.LOWER):
        if condition is None and name.endswith(f" {word}"):
            condition = Condition(name.removesuffix(f" {word}"), word)
    return condition if condition and str(condition) == name and (not schema or condition.column in columns) else None


def _long_layout(roles: Mapping[Role, list[str]]) -> Record:
    """Nothing, unless the roles leave no doubt. The new rows are then recognised afresh."""
    ids, customers, times = roles[Role.ID], roles[Role.CUSTOMER], roles[Role.TIME]
    if len(roles[Role.ITEM]) != 1 or not times or bool(ids) == bool(customers):
        return {}
    keys = {"id_column": ids or customers, "time_column": times[0]}
    return {"transactions_format": "long", "item_column": roles[Role.ITEM][0], **keys}


def _schema_shown_by(conditions: list[Condition]) -> Schema:
    types = {str(condition.column): Type.LABEL for condition in conditions}
    for condition in conditions:
        if condition.operator.is_order:
            types[str(condition.column)] = Type.DATE if is_date(condition.text) else Type.NUMBER
    return tuple(Field(name, kind, Role.ATTRIBUTE) for name, kind in types.items())


def _notation_shown_by(values: list[str], kind: Type) -> Notation:
    """From the values that conditions name."""
    is_yes_no = all(truth(value) is not None or as_number(value) in (0, 1) for value in values)
    not_missing = [value for value in values if value and value.lower() in MISSING]
    return Notation(kind, not_missing=not_missing, is_yes_no=is_yes_no)
