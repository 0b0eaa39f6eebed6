"""Which of some new transactions each pick applies to."""

import warnings
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..counting import items_of
from ..counting.index import Index
from ..data.conditions import Condition
from ..data.errors import InputError, Origin, UsageError
from ..data.monitor import Monitor
from ..data.notes import worded
from ..data.schema import LINE, Notation, Reading, Role
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import fold
from ..data.wording import Message, plural, quote
from ..loading import like
from ..output.frame import flags_frame
from ..preparing.logs import events_before
from ..reading.columns.cells import whole
from ..reading.columns.sample import Sample
from ..reading.files.opening import as_frame, frame_library, is_arrow, library_of
from ..reading.inputs import Input, open_input, read_input, with_item_options
from ..reading.parameters import TransactionOptions
from ..reading.question import Question
from ..reading.recognition.follower import Follower
from ..reading.recognition.recogniser import Recognition
from ..results.predictor import Predictor, column_names
from ..results.result import Result
from ..results.row_test import RowTest

if TYPE_CHECKING:
    from .as_written import AsWritten
    from .new_rows import Seen

# The options that say what the rows mean. The others describe one file, or do not change a flag.
SAVED_OPTIONS = (
    *("transactions_format", "id_column", "item_column", "time_column", "ignore_column"),
    *("weighted", "count_empty", "count_returns", "ignore_case", "session_gap"),
)
_MANY = 100  # rows, among which it is no chance that a column lacks every value that the picks know


class Marked(NamedTuple):
    flags: dict[str, np.ndarray]  # by pattern
    rows: "AsWritten | None"  # of a file in which each is a transaction
    keys: Sequence[str]  # the columns that gather rows into a transaction
    labels: Sequence[Any] | None  # the transactions' own ids
    unit: str
    notes: list[Message]  # on these rows and all before them
    doubts: Sequence[str] = ()  # those of the notes that say that the flags may be wrong
    is_of_sheet: bool = False


@dataclass(repr=False, eq=False)
class Marker:
    """Picks that `transform` new rows. It holds no transaction, so a fitted model that is stored gives none away."""

    marks: dict[str, RowTest]
    conditions: Collection[Condition]  # among the marks' names
    reading: Reading
    options: TransactionOptions
    unit: str
    before_event: str | None  # to take a sequence as the basket of its events before this one, or with "" of all
    library: str | None
    filters: Sequence[Condition] = ()  # that chose the rows in which the picks were found
    predictors: Sequence[Predictor] = ()
    notes: Sequence[Message] = ()  # what saved picks leave in doubt

    @classmethod
    def of(cls, result: Result, options: TransactionOptions, question: Question, library: str | None) -> "Marker":
        data, provenance = result.data, result.provenance
        marks = {finding.pattern: finding.row_test() for finding in result.findings}
        conditions = like(data, (name for mark in marks.values() for name in mark.names)).conditions
        # New rows are matched by id, as their labels may have changed. So a catalogue is needed only to rename.
        vocabulary = items_of(data.database)
        names = vocabulary.names
        ids = {names[item]: alias for alias, item in vocabulary.aliases.items() if names[item].endswith(f" ({alias})")}
        marks = {pattern: mark.renamed(ids) for pattern, mark in marks.items()}
        catalog = None if options.item_column is None else options.catalog
        options = replace(options, column=(), value_column=None, across=None, label_column=None, catalog=catalog)
        event = (data.database.outcome.event or "") if data.database.outcome else None
        items = [event or "", *(name for mark in marks.values() for name in mark.names)]
        filters = question.filters(Sample(Origin(provenance.name), [column.name for column in provenance.schema], []))
        reading = _needed(provenance, [*conditions, *filters], items)
        predictors = result.finding_type.predictors(result.findings)
        return cls(marks, conditions, reading, options, provenance.unit, event, library, filters, predictors)

    def record(self, picks: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """What the JSON output needs, beside these picks and the schema, for `read_picks` to make it again."""
        options = {name: getattr(self.options, name) for name in SAVED_OPTIONS if self.options.given(name)}
        if hasattr(options.get("session_gap"), "total_seconds"):
            options["session_gap"] = f"{options['session_gap'].total_seconds():f}s"
        own = [column.name for column in self.reading.schema]
        evident = {pick["pattern"]: RowTest.of_pick(pick) for pick in picks}
        return {
            "unit": self.unit,
            "layout": self.reading.as_options(),
            "options": options,
            "needs_catalog": self.options.catalog is not None and self.options.item_column not in own,
            "columns": {name: _unusual(notation) for name, notation in self.reading.notations.items()},
            "conditions": [condition._asdict() for condition in self.conditions],
            "where": [condition._asdict() for condition in self.filters],
            "before_event": self.before_event,
            "tests": {pattern: mark._asdict() for pattern, mark in self.marks.items() if mark != evident[pattern]},
        }

    @property
    def patterns(self) -> list[str]:
        return list(self.marks)

    def __repr__(self) -> str:
        return "\n".join([f"{plural(len(self.marks), 'pick')} for new {self.unit}s:", *self.marks])

    def transform(self, data: Any, predict: bool = False) -> Any:
        """A data frame with a row per transaction of `data`, and a True/False column per pick.

        With `predict`, groups also give `predicted` and `reason`.
        """
        if library_of(data) == "pyspark":
            raise UsageError("transform runs on this machine; give it a pandas or Polars frame, as mapInPandas does")
        if predict and not self.predictors:
            warnings.warn("these picks have no model, so they give only their flags", stacklevel=2)
        frame = as_frame(data) if frame_library(data) or is_arrow(data) else None
        marked = Marked(dict.fromkeys(self.marks, np.zeros(0, bool)), None, (), None, self.unit, [])
        if frame is None or len(frame):
            [marked] = self.mark(data if frame is None else self._tested(frame), Monitor())
        length = len(next(iter(marked.flags.values()), ()))
        for doubt in marked.doubts if length >= _MANY else ():
            warnings.warn(doubt, stacklevel=2)
        if is_arrow(data):
            from ..output import flagged

            added = marked.flags | (self.predictions(marked.flags, marked.keys, flagged.coded) if predict else {})
            return flagged.as_table(marked.keys, marked.labels, added)
        columns = marked.flags | (self.predictions(marked.flags, marked.keys, _objects) if predict else {})
        library = frame_library(data) or self.library
        return flags_frame(columns, library, None if marked.keys else frame, marked.keys, marked.labels)

    __call__ = transform

    def predictions(
        self, flags: Mapping[str, np.ndarray], taken: Sequence[str], as_column: Callable[[list[str], np.ndarray], Any]
    ) -> dict[str, Any]:
        """The columns that follow the flags. `as_column` takes texts and codes, of which the last stands for none."""
        columns, names = {}, column_names(self.predictors, taken)
        for predictor, (predicted, reason) in zip(self.predictors, names, strict=True):
            columns[predicted] = predictor.predicted(flags)
            columns[reason] = as_column(predictor.raising, predictor.reasons(flags))
        return columns

    def mark(self, data: Any, monitor: Monitor, streams: bool = False) -> Generator[Marked, None, None]:
        """All the rows at once, or if it `streams` those of a table in parts."""
        from .as_written import AsWritten, in_parts
        from .new_rows import Seen

        provenance, options, seen = Provenance("data"), self.options, Seen(self.conditions, self.filters)
        is_frame = frame_library(data) or is_arrow(data)
        if is_frame:
            options = replace(options, count_empty=True, sheet=None)
        follower = Follower(self.reading, self.conditions, self.filters)
        with open_input(data, options, follower, provenance, monitor) as source:

            def mark_part(part: Recognition | None, written: AsWritten | None) -> Marked:
                own = replace(provenance, notes=list(provenance.notes))
                return self._marked(source._replace(recognition=part), written, own, seen)

            if source.recognition and source.recognition.has_a_row_each and not is_frame:
                yield from in_parts(source.recognition, mark_part, seen, streams)
            else:
                yield mark_part(source.recognition, None)

    def _marked(self, source: Input, written: "AsWritten | None", provenance: Provenance, seen: "Seen") -> Marked:
        found, met = self._read(source, provenance, seen)
        notes = [*worded(provenance.notes), *self._check(found, met, provenance), *seen.outside(), *seen.doubts()]
        index = Index(found, by_size=False) if len(found) else None
        flags = {name: mark.flags(index, met) if index else np.zeros(0, bool) for name, mark in self.marks.items()}
        if written:
            flags = {name: own[written.repeated :] for name, own in flags.items()}
        layout = provenance.reading.as_options()
        keys: Sequence[str] = layout.get("id_column", ())
        if self.options.session_gap is not None and layout.get("time_column"):
            keys = [*keys, layout["time_column"]]
        messages = [*self.notes, *map(Message, notes)]
        return Marked(
            flags, written, keys, found.labels, provenance.unit, messages, seen.doubts(), source.given.is_sheet
        )

    def _read(self, source: Input, provenance: Provenance, seen: "Seen") -> tuple[Transactions, dict[str, np.ndarray]]:
        """The transactions with their items, and by condition those that meet it."""
        found = read_input(source, provenance)
        met: dict[str, np.ndarray] = {}
        if not isinstance(found, Transactions):
            found, met = seen.read(found, provenance)
        if found.events is not None:
            provenance.unit = "sequence"
        known = {self.before_event, *(name for mark in self.marks.values() for name in mark.names)}
        # pandas writes the id 9 as 9.0 if its column has a gap.
        if ids := {name: whole(name) for name in found.vocabulary.names if name not in known and whole(name) in known}:
            found = found.renamed(ids)
        if source.catalog and not source.catalog.knows_any(found):  # a few new rows may have only new items
            source = source._replace(catalog=None)
        found = with_item_options(found, source, provenance)
        if found.events is not None and self.before_event is not None:
            found = events_before(found, self.before_event)
        return found, met

    def _tested(self, frame: Any) -> Any:
        """Without the other columns and the index, which could be taken for something or be unreadable."""
        names = {condition.column for condition in self.conditions}
        columns = [
            column for column in (frame.column_names if is_arrow(frame) else frame.columns) if str(column) in names
        ]
        if self.unit != "row" or not names or len(columns) != len(names) or self.options.id_column:
            return frame
        if is_arrow(frame):
            return frame.select(columns)
        return frame[columns].reset_index(drop=True) if frame_library(frame) == "pandas" else frame[columns]

    def _check(self, found: Transactions, met: Collection[str], provenance: Provenance) -> list[str]:
        """An error or a note, where every flag would be False and look like an answer."""
        before, now = (reading.as_options().get("item_column") for reading in (self.reading, provenance.reading))
        names = (name for mark in self.marks.values() for name in mark.names)
        has_none = all(name not in met and found.vocabulary.find(name) < 0 for name in names)
        if before and now and before != now and has_none:
            raise InputError(f"{provenance.name} lacks the column of the picks' items: {quote(before)}")
        if (len(found.vocabulary) or provenance.unit == "row") and provenance.unit != self.unit:
            raise InputError(f"the picks are about {self.unit}s, and {provenance.name} is: {provenance.layout}")
        return [f"{provenance.name} has none of the picks' items. It is: {provenance.layout}"] if has_none else []


def _objects(texts: list[str], codes: np.ndarray) -> np.ndarray:
    return np.array([*texts, None], object)[codes]


def _unusual(notation: Notation) -> dict[str, Any]:
    usual = asdict(Notation(notation.type))
    return {name: value for name, value in asdict(notation).items() if name == "type" or value != usual[name]}


def _needed(provenance: Provenance, conditions: Collection[Condition], items: Collection[str]) -> Reading:
    """The reading with only the notations that new rows need, and no cell's text that the picks have no use for."""
    reading, notations = provenance.reading, {}
    used = {LINE, *(condition.column for condition in conditions)}
    used |= {name for name, _, role in reading.schema if role not in (Role.ATTRIBUTE, Role.LEFT_OUT)}
    for name, notation in reading.notations.items():
        if name in used:
            labels = {condition.text for condition in conditions if condition.column == name}
            aliases = {alias: label for alias, label in notation.aliases.items() if label in labels}
            notations[name] = replace(notation, aliases=aliases, shapes=[])  # only SQL needs shapes
    if (product := reading.having(Role.ITEM_ID)) is not None:
        name = reading.schema[product].name
        notations[name] = replace(notations[name], aliases=_usual_names(provenance, items))
    return Reading(reading.layout, reading.header, reading.schema, notations)


def _usual_names(provenance: Provenance, items: Collection[str]) -> dict[str, str]:
    """By product id, for those with several names of which a pick has one. A catalogue hides which those are."""
    picked, usual = set(map(fold, items)), {}
    for product, other, name in provenance.renamings:
        if provenance.is_renamed or fold(name) in picked:
            usual[product] = name
        elif fold(other) in picked:
            usual[product] = f"product {product}"  # any name will do that is not the picked one
    return usual
