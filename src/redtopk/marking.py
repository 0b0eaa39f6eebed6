"""Which of some new transactions each pick applies to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .counting import items_of
from .counting.index import Index
from .data.errors import InputError, UsageError
from .data.monitor import Monitor
from .data.transactions import Provenance, Transactions
from .data.wording import quote
from .loading import like
from .output.frame import flags_frame
from .preparing import prepare
from .preparing.question import Needs, Question
from .reading.opening import as_frame, frame_library, library_of
from .reading.parameters import TransactionOptions
from .results.result import Result
from .results.row_test import RowTest


@dataclass(repr=False, eq=False)
class Marker:
    """It holds no transaction, so a fitted model that is stored gives none away."""

    marks: dict[str, RowTest]
    reading: TransactionOptions
    needs: Needs
    unit: str
    library: str | None

    @classmethod
    def of(cls, result: Result, reading: TransactionOptions, library: str | None) -> "Marker":
        marks, data = {finding.pattern: finding.row_test() for finding in result.findings}, result.data
        needs = like(data, (name for mark in marks.values() for name in mark.names))
        needs = Needs(schema=needs.schema, conditions=needs.conditions, recipe=data.provenance.recipe)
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

    def __call__(self, data: Any) -> Any:
        if library_of(data) == "pyspark":
            raise UsageError("transform runs on this machine; give it a pandas or Polars frame, as mapInPandas does")
        frame, provenance = as_frame(data) if frame_library(data) else None, Provenance("data")
        library = frame_library(data) or self.library
        if frame is not None and not len(frame):
            return flags_frame(dict.fromkeys(self.marks, np.zeros(0, bool)), library, frame, (), None)
        reading = self.reading if frame is None else replace(self.reading, count_empty=True, sheet=None)
        given = data if frame is None else self._tested(frame)
        found = prepare(given, reading, Question(), provenance, Monitor(), self.needs)
        self._check(found, provenance)
        index = Index(found, by_size=False) if len(found) else None
        flags = {name: mark.flags(index) if index else np.zeros(0, bool) for name, mark in self.marks.items()}
        keys: Sequence[str] = provenance.recipe.get("id_column", ())
        if reading.session_gap is not None and provenance.recipe.get("time_column"):
            keys = [*keys, provenance.recipe["time_column"]]
        return flags_frame(flags, library, None if keys else frame, keys, found.labels)

    def _tested(self, frame: Any) -> Any:
        """Without the other columns and the index, which could be taken for something or be unreadable."""
        names = {condition.column for condition in self.needs.conditions}
        columns = [column for column in frame.columns if str(column) in names]
        if self.unit != "row" or not names or len(columns) != len(names) or self.reading.id_column:
            return frame
        return frame[columns].reset_index(drop=True) if frame_library(frame) == "pandas" else frame[columns]

    def _check(self, found: Transactions, provenance: Provenance) -> None:
        """Otherwise every flag would be False, and look like an answer."""
        before, now = ((recipe or {}).get("item_column") for recipe in (self.needs.recipe, provenance.recipe))
        names = (name for mark in self.marks.values() for name in mark.names)
        if before and now and before != now and all(found.vocabulary.find(name) < 0 for name in names):
            raise InputError(f"{provenance.name} lacks the column of the picks' items: {quote(before)}")
        if len(found.vocabulary) and provenance.unit != self.unit:
            raise InputError(f"the picks are about {self.unit}s, and {provenance.name} is: {provenance.layout}")
