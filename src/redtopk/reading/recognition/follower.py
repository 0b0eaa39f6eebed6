"""New rows for saved picks. A few rows may show neither header nor layout, so the picks' reading decides."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ...data.conditions import Condition
from ...data.errors import InputError
from ...data.schema import LINE, Layout, Notation, Reading, Role, Type
from ...data.wording import quote_all
from ..columns.names import Hint
from ..columns.sample import Sample, key
from ..files.opening import Opened
from ..files.quoting import MARKS
from ..parameters import TransactionOptions
from ..question import Needs, PatternText, Question
from .headers import HeaderSearch
from .recogniser import Recogniser
from .roles import Roles

_UNNAMED: dict[str, Any] = {"id_column": (), "ignore_column": ()}
_UNNAMED |= dict.fromkeys(["transactions_format", "item_column", "time_column", "label_column", "session_gap"])


class Follower(Recogniser):
    """Finds the columns of a reading in another input. One that has none of them is recognised afresh."""

    def __init__(self, reading: Reading, conditions: Collection[Condition], filters: Collection[Condition]) -> None:
        """`conditions` are those that the picks test. The columns of the `filters` are read too, if they are there."""
        super().__init__(Question(adjust=("none",)), Needs(schema=reading.schema, conditions=conditions))
        self._reading = reading
        self._names = [column.name for column in reading.schema]
        self._tested = list(dict.fromkeys(str(condition.column) for condition in conditions))
        self._filtered = {condition.column for condition in filters}

    def header_search(self, options: TransactionOptions) -> HeaderSearch:
        search = super().header_search(options)
        is_table = bool(self._tested and self._reading.header)

        def has_known_names(sample: Sample) -> bool:
            if is_table and set(map(key, self._tested)) <= {*sample.keys}:
                return True
            is_alike = len({*self._names}.intersection(sample.names)) > len(sample.names) / 2
            if self._reading.layout.format == "onehot":  # a basket may list those names, too
                is_alike = is_alike and any(cells.are_flags or not cells.filled for cells in sample.columns)
            return is_alike or search.has_known_names(sample)

        return search._replace(has_known_names=has_known_names, is_needed=search.is_needed or is_table)

    def sample(self, given: Opened, options: TransactionOptions, search: HeaderSearch) -> Sample | None:
        """If the picks' data had a basket on each line, so has new text, unless it has a header or is SPMF's."""
        line = self._reading.notations.get(LINE)
        if not line or not given.text:
            return super().sample(given, options, search)
        mark, start = line.mark or " ", given.text.start.data
        has_others = any(other.encode() in start for other in MARKS) or re.fullmatch(rb"[-\d\s]*", start)
        if not options.transactions_separator and mark != " " and (mark.encode() in start or not has_others):
            options = replace(options, transactions_separator=mark)
        sample = super().sample(given, options, search)
        if sample and not (sample.header and sample.is_header_sure):
            return super().sample(given, options, HeaderSearch(lambda _: False, only_by_names=True))
        return sample

    def fitted(self, options: TransactionOptions, given: Opened, sample: Sample | None) -> TransactionOptions:
        if sample and sample.header:
            self._retitle(sample)
        if lacking := [name for name in self._tested if not sample or name not in sample.titles]:
            raise InputError(f"{given.origin.name} lacks what the picks test: {quote_all(lacking)}")
        if not self._names:
            is_bare = LINE in self._reading.notations and given.text and sample and not sample.header
            return (
                replace(options, transactions_format=options.transactions_format or "baskets") if is_bare else options
            )
        here = [column for column in self._reading.schema if sample and sample.lookup(column.name) is not None]
        layout = {name: value for name, value in self._reading.as_options().items() if value}
        needed = Role.ATTRIBUTE if self._tested and "item_column" not in layout else Role.ITEM
        if not sample or not any(column.role is needed for column in here):
            return replace(options, **_UNNAMED)
        keys = [*layout.get("id_column", ()), layout.get("time_column")]
        if lacking := [name for name in keys if name is not None and sample.lookup(name) is None]:
            raise sample.origin.error(None, f"it lacks what gathered the rows of the picks' data: {quote_all(lacking)}")
        spare = [column.name for column in here if column.role in (Role.LEFT_OUT, Role.ATTRIBUTE, Role.WEIGHT)]
        ignored = tuple(name for name in spare if name not in self._tested)
        return replace(options, **{"id_column": (), "ignore_column": ignored, **layout})

    def _retitle(self, sample: Sample) -> None:
        """As in options, a column's name may differ in letter case, spaces and punctuation."""
        for name in self._names:
            cols = [col for col, own in enumerate(sample.keys) if own and own == key(name)]
            if name not in sample.titles and len(cols) == 1 and sample.titles[cols[0]] not in self._names:
                sample.titles[cols[0]] = name

    def roles(self, sample: Sample, options: TransactionOptions, declared: Mapping[int, Type | Role]) -> Roles:
        """Every new row gets its flags, whatever its weight. A product keeps the name that the picks know it by."""
        declared = {col: word for col, word in declared.items() if word is not Role.WEIGHT}
        notations = {name: Notation(Type.LABEL) for name in self._tested} | dict(self._reading.notations)
        for col in sample.proposed(Hint.ITEM_ID):
            name = sample.titles[col]
            if name not in self._tested:
                notations[name] = replace(notations.get(name, Notation(Type.LABEL)), is_exact=True)
        filtered = frozenset(col for col, name in enumerate(sample.titles) if name in self._filtered)
        return super().roles(sample, options, declared)._replace(notations=notations, tested=filtered)

    def layout(self, sample: Sample, options: TransactionOptions, asked: Roles, patterns: PatternText) -> Layout:
        roles = {column.name: column.role for column in self._reading.schema}
        free = [col for col in range(len(sample.titles)) if col not in asked.reserved]
        attributes = tuple(col for col in free if roles.get(sample.titles[col]) is Role.ATTRIBUTE)
        if options.transactions_format == "table" and attributes and sample.is_even:
            return Layout("table", asked.ids, attributes)
        layout = super().layout(sample, options, asked, patterns)
        if layout.mark and (notation := asked.notations.get(sample.titles[layout.columns[0]])):
            return replace(layout, mark=notation.mark or layout.mark)
        if layout.time is None:
            return layout
        # A few rows may not show the stages, so a new column counts by its name.
        named = {sample.titles[col]: Role.ITEM for col in sample.proposed(Hint.LIFECYCLE)} | roles
        stages = (col for col in free if named.get(sample.titles[col]) is Role.ITEM and col not in layout.columns)
        return replace(layout, lifecycle=next(stages, None))
