"""Which of some new transactions each pick applies to."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..counting import items_of
from ..counting.index import Index
from ..data.errors import InputError, UsageError
from ..data.monitor import Monitor
from ..data.notes import worded
from ..data.schema import LINE, Notation, Role
from ..data.transactions import Provenance, Transactions
from ..data.wording import Message, plural, quote
from ..loading import like
from ..output.frame import flags_frame
from ..preparing import open_input, read_input
from ..reading.files.opening import as_frame, frame_library, library_of
from ..reading.parameters import TransactionOptions
from ..reading.question import Needs, Question
from ..results.result import Result
from ..results.row_test import RowTest

if TYPE_CHECKING:
    from .as_written import AsWritten

# The options that say what the rows mean. The others describe one file, or do not change a flag.
SAVED_OPTIONS = (
    *("transactions_format", "id_column", "item_column", "time_column", "ignore_column"),
    *("weighted", "count_empty", "count_returns", "ignore_case", "session_gap"),
)
_QUESTION = Question(adjust=("none",))  # flags need no days or places


class Marked(NamedTuple):
    flags: dict[str, np.ndarray]  # by pattern
    rows: "AsWritten | None"  # of a file in which each is a transaction
    keys: Sequence[str]  # the columns that gather rows into a transaction
    labels: Sequence[Any] | None  # the transactions' own ids
    unit: str
    notes: list[Message]


@dataclass(repr=False, eq=False)
class Marker:
    """Picks that `transform` new rows. It holds no transaction, so a fitted model that is stored gives none away."""

    marks: dict[str, RowTest]
    reading: TransactionOptions
    needs: Needs
    unit: str
    library: str | None
    notes: Sequence[Message] = ()  # what saved picks leave in doubt

    @classmethod
    def of(cls, result: Result, reading: TransactionOptions, library: str | None) -> "Marker":
        marks, data = {finding.pattern: finding.row_test() for finding in result.findings}, result.data
        conditions = like(data, (name for mark in marks.values() for name in mark.names)).conditions
        tested = {condition.column for condition in conditions}
        used = {LINE, *tested} | {
            name for name, _, role in result.schema if role not in (Role.ATTRIBUTE, Role.LEFT_OUT)
        }
        notations = {name: notation for name, notation in result.notations.items() if name in used}
        needs = Needs(schema=result.schema, conditions=conditions, recipe=data.provenance.recipe, notations=notations)
        # New rows are matched by id, as their labels may have changed. So a catalogue is needed only to rename.
        vocabulary = items_of(data.database)
        names = vocabulary.names
        ids = {names[item]: alias for alias, item in vocabulary.aliases.items() if names[item].endswith(f" ({alias})")}
        marks = {pattern: mark.renamed(ids) for pattern, mark in marks.items()}
        catalog = None if reading.item_column is None else reading.catalog
        reading = replace(reading, column=(), value_column=None, across=None, label_column=None, catalog=catalog)
        if outcome := data.database.outcome:
            needs = needs._replace(end=outcome.event or "")
        return cls(marks, reading, needs, data.provenance.unit, library)

    def record(self, picks: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """What the JSON output needs, beside these picks and the schema, for `saved_picks` to make it again."""
        options = {name: getattr(self.reading, name) for name in SAVED_OPTIONS if self.reading.given(name)}
        if hasattr(options.get("session_gap"), "total_seconds"):
            options["session_gap"] = f"{options['session_gap'].total_seconds():f}s"
        own = [column.name for column in self.needs.schema]
        evident = {pick["pattern"]: RowTest.of_pick(pick) for pick in picks}
        return {
            "unit": self.unit,
            "layout": self.needs.recipe,
            "options": options,
            "needs_catalog": self.reading.catalog is not None and self.reading.item_column not in own,
            "columns": {name: _unusual(notation) for name, notation in (self.needs.notations or {}).items()},
            "conditions": [condition._asdict() for condition in self.needs.conditions],
            "before_event": self.needs.end,
            "tests": {pattern: mark._asdict() for pattern, mark in self.marks.items() if mark != evident[pattern]},
        }

    @property
    def patterns(self) -> list[str]:
        return list(self.marks)

    def __repr__(self) -> str:
        return "\n".join([f"{plural(len(self.marks), 'pick')} for new {self.unit}s:", *self.marks])

    def transform(self, data: Any) -> Any:
        """A data frame with a row per transaction of `data`, and a True/False column per pick."""
        if library_of(data) == "pyspark":
            raise UsageError("transform runs on this machine; give it a pandas or Polars frame, as mapInPandas does")
        frame = as_frame(data) if frame_library(data) else None
        library = frame_library(data) or self.library
        if frame is not None and not len(frame):
            return flags_frame(dict.fromkeys(self.marks, np.zeros(0, bool)), library, frame, (), None)
        marked = self.mark(data if frame is None else self._tested(frame), Monitor())
        return flags_frame(marked.flags, library, None if marked.keys else frame, marked.keys, marked.labels)

    __call__ = transform

    def mark(self, data: Any, monitor: Monitor) -> Marked:
        provenance, rows, reading = Provenance("data"), None, self.reading
        if frame_library(data):
            reading = replace(reading, count_empty=True, sheet=None)
        needs = self.needs._replace(items={name for mark in self.marks.values() for name in mark.names})
        with open_input(data, reading, _QUESTION, provenance, monitor, needs) as source:
            if source.recognition and not frame_library(data) and source.recognition.has_a_row_each:
                from .as_written import read_as_written

                rows = read_as_written(source.recognition)
            found = read_input(source, reading, _QUESTION, provenance, monitor, needs)
        notes = [*self.notes, *map(Message, worded(provenance.notes) + self._check(found, provenance))]
        index = Index(found, by_size=False) if len(found) else None
        flags = {name: mark.flags(index) if index else np.zeros(0, bool) for name, mark in self.marks.items()}
        keys: Sequence[str] = provenance.recipe.get("id_column", ())
        if reading.session_gap is not None and provenance.recipe.get("time_column"):
            keys = [*keys, provenance.recipe["time_column"]]
        return Marked(flags, rows, keys, found.labels, provenance.unit, notes)

    def _tested(self, frame: Any) -> Any:
        """Without the other columns and the index, which could be taken for something or be unreadable."""
        names = {condition.column for condition in self.needs.conditions}
        columns = [column for column in frame.columns if str(column) in names]
        if self.unit != "row" or not names or len(columns) != len(names) or self.reading.id_column:
            return frame
        return frame[columns].reset_index(drop=True) if frame_library(frame) == "pandas" else frame[columns]

    def _check(self, found: Transactions, provenance: Provenance) -> list[str]:
        """An error or a note, where every flag would be False and look like an answer."""
        before, now = ((recipe or {}).get("item_column") for recipe in (self.needs.recipe, provenance.recipe))
        names = (name for mark in self.marks.values() for name in mark.names)
        has_none = all(found.vocabulary.find(name) < 0 for name in names)
        if before and now and before != now and has_none:
            raise InputError(f"{provenance.name} lacks the column of the picks' items: {quote(before)}")
        if len(found.vocabulary) and provenance.unit != self.unit:
            raise InputError(f"the picks are about {self.unit}s, and {provenance.name} is: {provenance.layout}")
        return [f"{provenance.name} has none of the picks' items. It is: {provenance.layout}"] if has_none else []


def _unusual(notation: Notation) -> dict[str, Any]:
    usual = asdict(Notation(notation.type))
    return {name: value for name, value in asdict(notation).items() if name == "type" or value != usual[name]}
