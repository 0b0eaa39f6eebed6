"""Choose among the layouts that the rules propose."""

import re
from dataclasses import replace

from ...data.errors import InputError
from ...data.schema import Layout
from ...data.transactions import Transactions
from ...data.wording import option, quote, quote_all, setting
from ..columns.names import Hint
from ..columns.sample import Sample
from ..files.source import Source
from ..parameters import TransactionOptions
from ..question import PatternText
from .events import end_column, log_time, time_columns
from .guess import WORDS, Guess, Strength
from .roles import ITEM_HINTS, Roles, SampledTable
from .rules import RULES
from .rules.of_lists import packing

_UTILITIES = r"[\d ]+:-?[\d.]+:[-\d. ]+"  # items, their total utility, and that of each


def choose_layout(sample: Sample, options: TransactionOptions, roles: Roles, patterns: PatternText) -> Layout:
    """The first layout that is evident, or the one that the options ask for. A doubt is an error."""
    table = SampledTable(sample, roles, patterns)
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


def log_with_target(
    sample: Sample, options: TransactionOptions, roles: Roles, target: int | None, patterns: PatternText
) -> Layout | None:
    """A log, if the target is one of its events. In any other layout, a target's column holds no items."""
    roles = roles._replace(reserved=roles.reserved - {target}, wants_table=False)
    if log_time(sample, roles) is None:
        return None
    try:
        layout = choose_layout(sample, options, roles, patterns)
    except InputError:
        return None
    if layout.time is None or target not in (None, *layout.columns):
        return None
    if target is not None:
        return layout
    end = end_column(sample, roles, layout.ids, layout.time)
    return replace(layout, end=layout.time if end is None and layout.lifecycle is not None else end)


def is_spmf(source: Source, wanted: str | None) -> bool:
    if wanted:
        return wanted == "spmf"
    lines = [line.strip() for _, line in source.head]
    data = [line for line in lines if line[0] not in "@%#"]
    is_marked = any(line.startswith(("@CONVERTED_FROM", "@ITEM=", "% ")) or line == "%" for line in lines)
    is_numbered = all(re.fullmatch(r"[-<>\d \t]+", line) for line in data)
    ended = sum(line.endswith((" -1", " -2", "\t-1", "\t-2")) and "-1" in line.split() for line in data)
    return (
        (is_marked and (is_numbered or lines[0][0] == "@"))
        or ended > len(data) / 2
        or (bool(data) and all(re.fullmatch(_UTILITIES, line) for line in data) and " " in "".join(data))
    )


def unless_unsplit(found: Transactions, sample: Sample, layout: Layout, options: TransactionOptions) -> Transactions:
    """Refuse a guess by which each transaction is one item that looks like a whole basket."""
    is_guessed = not options.transactions_format and layout.format in ("baskets", "long") and found.events is None
    names = found.vocabulary.names[:1000]
    if is_guessed and found.baskets.sizes.max(initial=0) == 1 and packing(set(names), named_so=True)[1]:
        raise sample.origin.error(
            None,
            f"every transaction is a single item, such as {quote(max(names[:20], key=len))}. "
            f"If each is a whole basket, give {setting(transactions_format='lists')}; "
            f"if not, {setting(transactions_format=layout.format)}",
        )
    return found
