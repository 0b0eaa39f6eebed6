"""The files of SPMF, which hold baskets or sequences, and of cSPADE."""

import re
from collections.abc import Iterator

import numpy as np

from ...errors import quote
from ...options import Options
from ...ragged import Ragged, run_starts
from ...transactions import Transactions
from ...vocabulary import BLANK
from .. import delimited
from ..source import Source
from ..table import Batch
from ..tokens import Meanings, Tokenizer
from .baskets import Collector
from .layout import Layout
from .tables import group_rows

_END_OF_EVENT, _END_OF_SEQUENCE = -2, -3
_MARKERS = {"-1": _END_OF_EVENT, "-2": _END_OF_SEQUENCE}


def from_spmf(source: Source, layout: Layout, options: Options) -> Transactions:
    collector = Collector(source.origin, options.count_empty)
    vocabulary, tokenizer = collector.vocabulary, Tokenizer(layout.separators)
    ids = Meanings(tokenizer, lambda words: [_MARKERS.get(word) or vocabulary.add([word])[0] for word in words])
    names: dict[str, str] = {}
    events: list[Ragged] = []
    event_counts = [np.zeros(1, int)]
    sequential = None
    for block in source.blocks():
        if re.search("^[@%#]", block.text, re.MULTILINE):
            names |= re.findall(r"^@ITEM=\s*([^=\n]*?)\s*=(.*\S)", block.text, re.MULTILINE)
            block = block.keep([not line.startswith(("@", "%", "#")) for line in block.lines()])
        words = tokenizer.split(block.text)
        words = words.with_values(ids(words.values))
        words = words.keep(words.values != BLANK)
        if sequential is None and len(words.values):
            sequential = bool(words.values.min() < 0)
        misplaced = words.values < 0 if not sequential else words.values == _END_OF_SEQUENCE
        misplaced[words.offsets[1:][words.sizes > 0] - 1] &= not sequential
        if misplaced.any():
            line = int(block.numbers[words.owners()[misplaced][0]])
            raise source.origin.error(line, "-2 before the end of a line" if sequential else "a sequence among baskets")
        if not sequential:
            collector.add_ids(words)
            continue
        is_item = words.values >= 0
        owners = words.owners()[is_item]
        starts = np.flatnonzero(run_starts(np.cumsum(~is_item)[is_item]) | run_starts(owners))
        events.append(Ragged(words.values[is_item], np.append(starts, len(owners))).compact())
        event_counts.append(np.bincount(owners[starts], minlength=len(words))[(words.sizes > 0) | options.count_empty])

    transactions = collector.finish()
    if sequential:
        transactions = Transactions(
            vocabulary, Ragged.concatenate(events), events=np.concatenate(event_counts).cumsum()
        )
    if names:
        # Patterns may use the names or the numbers, unless a name is itself one of the numbers.
        if not {name.strip() for name in names.values()} & {*vocabulary.names}:
            vocabulary.aliases = {number: i for i, number in enumerate(vocabulary.names)}
        transactions.rename(names)
    return transactions


def from_cspade(source: Source, layout: Layout, options: Options) -> Transactions:
    return group_rows(_cspade_rows(source, layout), source.origin, timed=True, keep_empty=False)


def _cspade_rows(source: Source, layout: Layout) -> Iterator[Batch]:
    """`sequence event [size] items...`, as a row per item."""
    sized = None
    for lines, rows in delimited.rows(source.blocks(layout.skip), layout.separators, source.origin):
        filled = ([cell.strip() for cell in row if cell.strip()] for row in rows)
        numbered = [(line, row) for line, row in zip(lines.tolist(), filled, strict=True) if row]
        if sized is None and numbered:
            sized = 2 * sum(row[2:3] == [str(len(row) - 3)] for _, row in numbered) > len(numbered)
        for line, row in numbered:
            if len(row) < 3 or (sized and row[2] != str(len(row) - 3)):
                expected = f"a sequence id, an event id{', the number of items' * bool(sized)} and the items"
                raise source.origin.error(line, f"expected {expected}, not {quote(' '.join(row))}")
        flat = [(line, row[0], item, row[1]) for line, row in numbered for item in row[3 if sized else 2 :]]
        if flat:
            numbers, *columns = map(list, zip(*flat, strict=True))
            yield np.array(numbers), columns
