"""The files of SPMF, which hold baskets or sequences, and of cSPADE."""

import re

import numpy as np

from ...data.csr import CSR, run_starts, stable_order
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, Vocabulary
from ...data.wording import quote
from ..columns.cells import as_number
from ..columns.sample import Sample
from ..files.quoting import BLANKS, Dialect
from ..files.source import Source
from ..files.tokens import Tokenizer, WordMap, filled_words

_END_OF_EVENT, _END_OF_SEQUENCE = -2, -3
_MARKERS = {"-1": _END_OF_EVENT, "-2": _END_OF_SEQUENCE}


def from_spmf(source: Source, count_empty: bool, provenance: Provenance) -> Transactions:
    vocabulary, tokenizer = Vocabulary(), Tokenizer(BLANKS)
    ids = WordMap(tokenizer, lambda words: [_MARKERS.get(word) or vocabulary.add([word])[0] for word in words])
    names: dict[str, str] = {}
    baskets, event_counts, sequential = [], [np.zeros(1, int)], None
    for block in source.blocks():
        if block.has(rb"[@%#]"):
            names |= re.findall(r"^@ITEM=\s*([^=\n]*?)\s*=(.*\S)", block.data.decode(), re.MULTILINE)
            block = block.without(rb"[@%#]")
        if not block.data or (block.data.isspace() and not count_empty):
            continue
        data, utilities = (
            re.subn(rb":-?[\d.]+:[-\d. ]+(?=\n)", b"", block.data) if b":" in block.data else (block.data, 0)
        )
        if utilities and not provenance.notes:
            provenance.notes.append("the utilities after each basket were not used")
        words = tokenizer.split(re.sub(rb"(?m)^ *<\d{1,30}> .*", _in_order_of_time, data) if b"<" in data else data)
        words = words.with_values(ids(words.values))
        words = words.keep(words.values != BLANK)
        if sequential is None and len(words.values):
            sequential = bool(words.values.min() < 0)
        misplaced = words.values < 0 if not sequential else words.values == _END_OF_SEQUENCE
        misplaced[words.offsets[1:][words.sizes > 0] - 1] &= not sequential
        if misplaced.any():
            line = int(block.numbers[words.owners()[misplaced][0]])
            raise source.origin.error(line, "-2 before the end of a line" if sequential else "a sequence among baskets")
        counted = (words.sizes > 0) | count_empty
        if sequential:
            is_item = words.values >= 0
            owners = words.owners()[is_item]
            starts = np.flatnonzero(run_starts(np.cumsum(~is_item)[is_item]) | run_starts(owners))
            event_counts.append(np.bincount(owners[starts], minlength=len(words))[counted])
            baskets.append(CSR(words.values[is_item], np.append(starts, len(owners))).compact())
        else:
            baskets.append(CSR(words.values, words.offsets[np.append(True, counted)]).compact())

    transactions = Transactions(
        vocabulary, CSR.concatenate(baskets), np.concatenate(event_counts).cumsum() if sequential else None
    )
    # Patterns may use the names or the numbers, unless a name is itself one of the numbers.
    if names and not {name.strip() for name in names.values()} & {*vocabulary.names}:
        vocabulary.aliases = {number: i for i, number in enumerate(vocabulary.names)}
    return transactions.renamed(names) if names else transactions


def _in_order_of_time(line: re.Match[bytes]) -> bytes:
    """`<0> 7 -1 <1> 8 -1 -2` without its times. Equal times make one event."""
    events = dict[int, list[bytes]]()
    pieces = re.split(rb"<(\d{1,30})>", line[0].rstrip().removesuffix(b"-2"))
    for time, items in zip(pieces[1::2], pieces[2::2], strict=True):
        events.setdefault(int(time), []).append(items.rstrip().removesuffix(b" -1"))
    return b"".join(b" ".join(events[time]) + b" -1 " for time in sorted(events)) + b"-2"


def from_cspade(source: Source, sample: Sample) -> Transactions:
    """`sequence event [size] items...`."""
    vocabulary = Vocabulary()
    sequences = Vocabulary()
    tokenizer = Tokenizer(sample.separators, quoted=True)
    numbers = WordMap(tokenizer, lambda words: [np.nan if (n := as_number(w)) is None else n for w in words], float)
    is_filled = filled_words(tokenizer)
    rows = sample.filled_rows
    has_sizes = sum(row[2:3] == [str(len(row) - 3)] for row in rows) > len(rows) / 2
    first_item = 3 if has_sizes else 2
    heads, items = [], []
    for block in Dialect(sample.separators).rows(source.blocks(sample.skip), source.origin):
        words = tokenizer.split(block.data or b"\n")
        words = words.keep(is_filled(words.values))
        filled = np.flatnonzero(words.sizes)
        head = (
            words.values.take(words.offsets[filled, None] + np.arange(3), mode="clip")
            if len(filled)
            else np.zeros((0, 3), int)
        )
        is_bad = (words.sizes[filled] < 3) | np.isnan(numbers(head[:, 1]))
        is_bad |= (numbers(head[:, 2]) != words.sizes[filled] - 3) & has_sizes
        if is_bad.any():
            line = filled[is_bad.argmax()]
            expected = "a sequence id, an event id, the number of items" if has_sizes else "a sequence id, an event id"
            found = quote(" ".join(tokenizer.words[code] for code in words[line].tolist()))
            raise source.origin.error(int(block.numbers[line]), f"expected {expected} and the items, not {found}")
        heads.append(head)
        items.append(
            words.keep(np.arange(len(words.values)) >= words.offsets[:-1].repeat(words.sizes) + first_item).take(filled)
        )

    def ids_in(known: Vocabulary, codes: np.ndarray) -> np.ndarray:
        used = codes[np.sort(np.unique(codes, return_index=True)[1])]
        ids = np.zeros(len(tokenizer.words), np.int32)
        ids[used] = known.add(tokenizer.words[code] for code in used.tolist())
        return ids.take(codes)

    head, events = np.concatenate(heads), CSR.concatenate(items)
    owners, times = (values.repeat(events.sizes) for values in (ids_in(sequences, head[:, 0]), numbers(head[:, 1])))
    return as_sequences(vocabulary, ids_in(vocabulary, events.values), owners, times, labels=sequences.names)[0]


def as_sequences(
    vocabulary: Vocabulary,
    items: np.ndarray,
    owners: np.ndarray,
    times: np.ndarray,
    gap: float = np.inf,
    labels: list[str] | None = None,
    per_second: int | None = None,
    is_ordered: bool = False,
) -> tuple[Transactions, np.ndarray, np.ndarray]:
    """A sequence for each owner, cut wherever more than `gap` passes.

    Equal times make one event, unless the rows are known to be in order.
    Also returns the first row of each sequence, and the sequence of each row.
    """
    order = stable_order(owners)
    if not ((np.diff(times[order]) >= 0) | run_starts(owners[order])[1:]).all():  # most logs are in order already
        order = times.argsort(kind="stable" if is_ordered else None)
        order = order[stable_order(owners[order])]
    times, starts_sequence = times[order], run_starts(owners[order])
    starts_sequence[1:] |= np.diff(times) > gap
    starts = np.arange(len(order)) if is_ordered else np.flatnonzero(starts_sequence | run_starts(times))
    events = np.append(np.flatnonzero(starts_sequence[starts]), len(starts))
    baskets = CSR(items[order], np.append(starts, len(order))).compact()
    sequences = np.empty(len(order), np.int32)
    sequences[order] = np.cumsum(starts_sequence, dtype=np.int32) - 1
    log = Transactions(vocabulary, baskets, events, labels=labels)
    if per_second:
        log.times = (times[starts] - times.min()) / per_second
        log.start = float(times.min() / per_second)
    return log, order[starts_sequence], sequences
