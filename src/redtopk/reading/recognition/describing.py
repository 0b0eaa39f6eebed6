"""How an input was recognised, in words."""

from ...data.notes import Note, Routine
from ...data.schema import Layout
from ...data.transactions import Provenance
from ...data.wording import option, quote, quote_all, setting
from ...data.words import are_names, words_of
from ..columns.names import Hint
from ..columns.sample import Sample
from ..files.opening import Opened
from ..files.quoting import describe
from ..parameters import TransactionOptions
from .events import time_columns
from .guess import WORDS
from .roles import ITEM_HINTS

_RENAMED = 1.1  # names for each id, at most, in a column that names them


def description(given: Opened, sample: Sample, layout: Layout) -> str:
    separated = describe(sample.separators) if sample.separators else ""
    if given.text and layout.format == "cspade":
        return f"cSPADE events, {separated}"
    if given.text and layout.format == "baskets":
        lines = "one basket a line below a header" if layout.columns else "one basket a line"
        return f"{lines}, {separated}"
    container = given.table.description if given.table else given.container or f"table {separated}"
    is_log = layout.format == "long" and layout.time is not None
    parts = [container, "a row per event" if is_log else WORDS[layout.format]]
    if layout.ids:
        parts.append(f"ids in {_cite(sample, layout.ids)}")
    if layout.format in ("long", "lists"):
        parts.append(f"{'events' if is_log else 'items'} in {_cite(sample, layout.columns)}")
    return ", ".join(parts)


def guesses(sample: Sample, layout: Layout, options: TransactionOptions) -> list[Note]:
    """A note for each choice that could have gone another way."""
    notes: list[Note] = []
    if sample.separators and layout.format == "baskets":
        if layout.columns:
            notes.append(f"took line {sample.skip} for a header")
        elif layout.ids and not options.id_column:
            notes.append("took the first cell of each line for its id")
    if layout.padding:
        notes.append(f"took {quote_all(sorted(layout.padding))} at the end of rows for padding")
    if layout.format != "long":
        return notes
    if _has_rival_columns(sample, layout, options):
        taken = f"took the ids from {_cite(sample, layout.ids)} and the items from {_cite(sample, layout.columns)}"
        notes.append(Routine(f"{taken}; {option('id_column')} and {option('item_column')} choose others"))
    times = time_columns(sample)
    if layout.time is None and times and layout.columns[0] in sample.proposed(Hint.EVENT):
        notes.append(f"took the events as baskets; {setting(time_column=sample.titles[times[0]])} finds journeys")
    return notes


def _has_rival_columns(sample: Sample, layout: Layout, options: TransactionOptions) -> bool:
    """Whether, by their names, other columns could hold the items or the ids, and no option has chosen."""
    other_items = {*sample.proposed(*ITEM_HINTS)} - {*layout.columns}
    if other_items and options.item_column is None:
        return True
    owners = () if layout.time is None else (Hint.CASE, Hint.CUSTOMER)
    return len(sample.proposed(Hint.ORDER, Hint.SESSION, *owners)) > 1 and not options.id_column


def _cite(sample: Sample, columns: tuple[int, ...]) -> str:
    names = " and ".join(quote(sample.names[c] or c + 1) for c in columns)
    return f"columns {names}" if len(columns) > 1 else f"column {names}"


def offer_names(sample: Sample, layout: Layout, provenance: Provenance) -> None:
    """If the first rows' items are bare ids, the finest column of words that goes by the item, and not by the order."""
    item = layout.columns[0]

    def has_names(col: int) -> bool:
        return are_names(list(map(words_of, sample.columns[col].texts)))

    def goes_by_item(col: int) -> bool:
        is_steady = sample.combinations(item, col) <= _RENAMED * sample.combinations(item)
        return is_steady and sample.combinations(*layout.ids, col) > sample.combinations(*layout.ids)

    if has_names(item):
        return
    fitting = [col for col in range(len(sample.names)) if goes_by_item(col) and has_names(col)]
    named = [col for col in sample.proposed(Hint.ITEM_NAME) if col in fitting]
    if fitting:
        finest = max(named or fitting, key=sample.combinations)
        provenance.naming_column = sample.titles[finest]
        provenance.names_are_kinds = sample.combinations(item) > _RENAMED * sample.combinations(finest)
