"""From an opened input and the options to its layout, by its first rows. One machine and Spark both start here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ...data.errors import UsageError
from ...data.notes import Note
from ...data.schema import Layout, Role, Type
from ...data.wording import option, setting
from ..columns.names import Hint
from ..columns.sample import Sample
from ..files.opening import Opened
from ..parameters import TransactionOptions
from ..question import Needs, PatternText, Question
from .asked import header_search, roles_asked, with_earlier_schema
from .describing import description, guesses
from .headers import HeaderSearch, sample_text
from .layouts import choose_layout, is_spmf, log_with_target
from .roles import Roles


class Recognition(NamedTuple):
    """An input that has rows of cells, and what its first rows show."""

    given: Opened
    sample: Sample
    options: TransactionOptions
    layout: Layout
    asked: Roles
    description: str

    @property
    def has_a_row_each(self) -> bool:
        """Whether each transaction is one row of even columns."""
        return self.layout.format in ("table", "onehot", "lists")

    @property
    def guesses(self) -> list[Note]:
        return guesses(self.sample, self.layout, self.options)


class Recogniser:
    def __init__(self, question: Question, needs: Needs) -> None:
        self.question = question
        self.needs = needs

    def header_search(self, options: TransactionOptions) -> HeaderSearch:
        return header_search(options, self.question)

    def sample(self, given: Opened, options: TransactionOptions, search: HeaderSearch) -> Sample | None:
        """The input's first rows. None for SPMF's files and Python's lists, which have no columns."""
        if given.text and not is_spmf(given.text, options.transactions_format):
            return sample_text(given.text, options.transactions_separator, search)
        return given.table.sample if given.table else None

    def fitted(self, options: TransactionOptions, given: Opened, sample: Sample | None) -> TransactionOptions:
        """The options by which this input is read."""
        return options

    def recognise(
        self, given: Opened, sample: Sample, options: TransactionOptions, patterns: PatternText
    ) -> Recognition:
        wanted = options.transactions_format
        if given.is_sheet and (not sample.header or wanted == "cspade"):
            sample.separators = ","  # as in `as_lines`
        if not given.text and (wanted == "spmf" or (wanted == "cspade" and not given.is_sheet)):
            raise UsageError(f"{setting(transactions_format=wanted)} is for text files")
        if not sample.rows:
            only_header = ", only a header with no rows below it" if sample.header else ""
            raise given.origin.error(None, f"there are no transactions in it{only_header}")
        asked = self.roles(sample, options, given.table.declared if given.table else {})
        layout = self.layout(sample, options, asked, patterns)
        if layout.time is None:
            options.refuse(["session_gap"], f"needs a log with times; name them with {option('time_column')}")
        elif len(layout.ids) == 2 and layout.ids[1] in sample.proposed(Hint.SESSION):
            layout = replace(layout, is_by_session=True)
        asked = with_earlier_schema(asked, self.needs.schema, sample, layout)
        return Recognition(given, sample, options, layout, asked, description(given, sample, layout))

    def roles(self, sample: Sample, options: TransactionOptions, declared: Mapping[int, Type | Role]) -> Roles:
        return roles_asked(sample, options, self.question, self.needs, declared)

    def layout(self, sample: Sample, options: TransactionOptions, asked: Roles, patterns: PatternText) -> Layout:
        if self.question.target:
            target = next(iter(self.question.target_columns(sample)), None)
            if log := log_with_target(sample, options, asked, target, patterns):
                return log
        layout = choose_layout(sample, options, asked, patterns)
        if layout.format == "onehot" and options.gives(Role.ATTRIBUTE):
            return choose_layout(sample, replace(options, transactions_format="table"), asked, patterns)
        return layout
