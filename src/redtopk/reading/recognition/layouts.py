"""Settle the layout of an opened input, once, for one machine and for Spark alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ...data.errors import InputError, UsageError
from ...data.notes import Note
from ...data.schema import Layout, Notation, Role, Schema
from ...data.wording import option, quote, quote_all, setting
from ..columns.names import Hint
from ..columns.sample import Sample
from ..files.opening import Opened
from ..parameters import TransactionOptions
from .asked import NeededColumns, roles_asked
from .events import end_column, log_time, time_columns
from .guess import WORDS, Guess, Strength
from .roles import ITEM_HINTS, Evidence, Roles, SampledTable
from .rules import RULES
from .separators import describe


@dataclass(repr=False, eq=False)
class Recognition:
    """An input that has rows of cells, with their layout. That is found when it is first needed."""

    given: Opened
    sample: Sample
    options: TransactionOptions
    needed: NeededColumns
    evidence: Evidence = str
    known: Schema = ()  # of a table to follow
    notations: Mapping[str, Notation] | None = None  # of that table, if its cells are to be followed too

    @cached_property
    def roles(self) -> Roles:
        declared = self.given.table.declared if self.given.table else None
        return roles_asked(self.sample, self.options, self.needed, declared)

    @cached_property
    def layout(self) -> Layout:
        sample, options, wanted = self.sample, self.options, self.options.transactions_format
        if self.given.is_sheet and (not sample.header or wanted == "cspade"):
            sample.separators = ","  # as in `as_lines`
        if not self.given.text and (wanted == "spmf" or (wanted == "cspade" and not self.given.is_sheet)):
            raise UsageError(f"{setting(transactions_format=wanted)} is for text files")
        if not sample.rows:
            only_header = ", only a header with no rows below it" if sample.header else ""
            raise self.given.origin.error(None, f"there are no transactions in it{only_header}")
        layout = self._known_table() or self._log_with_target() or recognise(sample, options, self.roles, self.evidence)
        if layout.format == "onehot" and options.gives(Role.ATTRIBUTE):
            layout = recognise(sample, replace(options, transactions_format="table"), self.roles, self.evidence)
        if layout.time is None:
            options.refuse(["session_gap"], f"needs {option('time_column')}")
        elif self.notations is not None:
            layout = replace(layout, lifecycle=self._known_lifecycle(layout))
        return layout

    def _known_lifecycle(self, layout: Layout) -> int | None:
        """That of the log to follow, or a new column that is named so. A few rows may not show the stages."""
        roles, named = {column.name: column.role for column in self.known}, self.sample.proposed(Hint.LIFECYCLE)
        for column, title in enumerate(self.sample.titles):
            is_lifecycle = roles[title] is Role.ITEM if title in roles else column in named
            if is_lifecycle and column not in (*layout.columns, *self.roles.reserved):
                return column
        return None

    def _known_table(self) -> Layout | None:
        """The attributes of the table to follow. In a few rows, one of them may look like the rows' ids."""
        roles, names = self.roles, {column.name for column in self.known if column.role is Role.ATTRIBUTE}
        columns = tuple(c for c, title in enumerate(self.sample.titles) if title in names and c not in roles.reserved)
        is_known = self.options.transactions_format == "table" and columns and self.sample.is_even
        return Guess("table", roles.ids, columns, strength=Strength.EVIDENT) if is_known else None

    def _log_with_target(self) -> Layout | None:
        """A log, if the target is one of its events. In any other layout, a target's column holds no items."""
        if "target" not in self.needed.options:
            return None
        target = self.needed.target(self.sample)
        roles = self.roles._replace(reserved=self.roles.reserved - {target}, wants_table=False)
        if log_time(self.sample, roles) is None:
            return None
        try:
            layout = recognise(self.sample, self.options, roles, self.evidence)
        except InputError:
            return None
        if layout.time is None or target not in (None, *layout.columns):
            return None
        if target is not None:
            return layout
        end = end_column(self.sample, roles, layout.ids, layout.time)
        return replace(layout, end=layout.time if end is None and layout.lifecycle is not None else end)

    @property
    def has_a_row_each(self) -> bool:
        """Whether each transaction is one row of even columns."""
        return self.layout.format in ("table", "onehot", "lists")

    @property
    def description(self) -> str:
        given, layout = self.given, self.layout
        separated = describe(self.sample.separators) if self.sample.separators else ""
        if given.text and layout.format == "cspade":
            return f"cSPADE events, {separated}"
        if given.text and layout.format == "baskets":
            lines = "one basket a line below a header" if layout.columns else "one basket a line"
            return f"{lines}, {separated}"
        container = given.table.description if given.table else given.container or f"table {separated}"
        is_log = layout.format == "long" and layout.time is not None
        parts = [container, "a row per event" if is_log else WORDS[layout.format]]
        if layout.ids:
            parts.append(f"ids in {self._cite(layout.ids)}")
        if layout.format in ("long", "lists"):
            parts.append(f"{'events' if is_log else 'items'} in {self._cite(layout.columns)}")
        return ", ".join(parts)

    def guesses(self) -> list[Note]:
        """A note for each choice that could have gone another way."""
        sample, layout, notes = self.sample, self.layout, list[Note]()
        if sample.separators and layout.format == "baskets":
            if layout.columns:
                notes.append(f"took line {sample.skip} for a header")
            elif layout.ids and not self.options.id_column:
                notes.append("took the first cell of each line for its id")
        if layout.padding:
            notes.append(f"took {quote_all(sorted(layout.padding))} at the end of rows for padding")
        if layout.format != "long":
            return notes
        if self._has_rival_columns():
            notes.append(
                f"took the ids from {self._cite(layout.ids)} and the items from {self._cite(layout.columns)}; "
                f"{option('id_column')} and {option('item_column')} choose others"
            )
        times = time_columns(sample)
        if layout.time is None and times and layout.columns[0] in sample.proposed(Hint.EVENT):
            notes.append(f"took the events as baskets; {setting(time_column=sample.titles[times[0]])} finds journeys")
        return notes

    def _has_rival_columns(self) -> bool:
        """Whether, by their names, other columns could hold the items or the ids, and no option has chosen."""
        other_items = {*self.sample.proposed(*ITEM_HINTS)} - {*self.layout.columns}
        if other_items and self.options.item_column is None:
            return True
        owners = () if self.layout.time is None else (Hint.CASE, Hint.CUSTOMER)
        return len(self.sample.proposed(Hint.ORDER, Hint.SESSION, *owners)) > 1 and not self.options.id_column

    def _cite(self, columns: tuple[int, ...]) -> str:
        names = " and ".join(quote(self.sample.names[c] or c + 1) for c in columns)
        return f"columns {names}" if len(columns) > 1 else f"column {names}"


def recognise(sample: Sample, options: TransactionOptions, roles: Roles, evidence: Evidence) -> Layout:
    """The first layout that is evident, or the one that the options ask for. A doubt is an error."""
    table = SampledTable(sample, roles, evidence)
    wanted = "baskets" if options.weighted and not sample.header else options.transactions_format
    found = [layout for rule in RULES if (layout := rule(table)) and wanted in (None, layout.format)]
    if not wanted and (roles.item is not None or roles.time is not None):
        found = [layout for layout in found if layout.format in ("lists", "long")]
    elif not wanted and roles.wants_table:
        found = [replace(layout, strength=Strength.EVIDENT) if layout.format == "table" else layout for layout in found]
        found = [layout for layout in found if layout.strength is Strength.EVIDENT]
    strong = next((layout for layout in found if layout.strength >= Strength.SUSPECT), None)
    if strong and strong.strength is Strength.EVIDENT:
        return strong
    if wanted and found:
        return strong or found[0]
    raise _question(sample, [layout for layout in found if layout.strength], strong, wanted)


def _question(sample: Sample, layouts: list[Guess], suspect: Guess | None, wanted: str | None) -> InputError:
    offers = [f"{WORDS[layout.format]} ({_offer(sample, layout)})" for layout in layouts]
    times = time_columns(sample)
    if times and sample.proposed(Hint.CUSTOMER) and sample.proposed(*ITEM_HINTS):
        offers.insert(0, f"a log of events ({setting(time_column=sample.name(times[0]))})")
    offers = list(dict.fromkeys(offers)) or [f"{WORDS['long']} ({option('id_column')}, {option('item_column')})"]
    cause = f"cannot read it as {wanted}" if wanted else "cannot tell how it is laid out"
    cause = (suspect and suspect.doubt) or cause
    columns = f" The columns are {quote_all(sample.names)}." if sample.header else ""
    line = (sample.skip if sample.header else next(iter(sample.lines), 0)) or None
    return sample.origin.error(line, f"{cause}.{columns} It can be read as {', or as '.join(offers)}")


def _offer(sample: Sample, layout: Layout) -> str:
    if layout.format == "weighted":
        return setting(weighted=True)
    if layout.format == "long":
        ids = list(map(sample.name, layout.ids))
        return setting(id_column=ids if len(ids) > 1 else ids[0], item_column=sample.name(layout.columns[0]))
    return setting(transactions_format=layout.format)
