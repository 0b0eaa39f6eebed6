"""One basket a line, or a Python list."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, compress
from typing import Any

import numpy as np

from ...data.csr import CSR
from ...data.errors import Origin
from ...data.schema import LINE, Layout, Notation, Reading, Type
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, Vocabulary
from ...data.wording import option, quote, setting
from ..columns.cells import Numbering, convert, is_list, numbered_batches
from ..columns.sample import SAMPLE_ROWS, Sample
from ..files.quoting import MARKS, NAMES, Dialect
from ..files.source import Block, Source
from ..files.tokens import Tokenizer, WordMap, filled_words
from ..parameters import TransactionOptions

MAX_WEIGHT = 10**15  # of all transactions together: counts must be exact as floats


def from_text(
    source: Source, sample: Sample, layout: Layout, options: TransactionOptions, provenance: Provenance
) -> Transactions:
    if not layout.columns:
        provenance.reading = Reading(layout, notations={LINE: Notation(Type.LABELS, mark=sample.separators[0])})
    vocabulary, tokenizer = Vocabulary(), Tokenizer(sample.separators, quoted=True)
    ids = WordMap(tokenizer, lambda words: vocabulary.add(_without(words, layout.padding)))
    is_filled = filled_words(tokenizer)
    weight_of = WordMap(tokenizer, lambda words: list(map(_weight, words)), np.int64)
    batches, weights, labels = [], [np.zeros(0, np.int64)], list[Any]()
    blocks = source.blocks(sample.skip if layout.columns else sample.top)
    if not options.transactions_separator:
        blocks = _with_one_separator(blocks, source, sample.separators)
    for block in Dialect(sample.separators, are_items=True).rows(blocks, source.origin):
        if not block.data or (block.data.isspace() and not options.count_empty):
            provenance.blank += len(block.numbers)
            continue
        words = tokenizer.split(block.data)
        if layout.ids or options.weighted:
            if options.weighted or sample.separators[0] == " ":
                words = words.keep(is_filled(words.values))
            is_item, filled = np.ones(len(words.values), bool), words.sizes > 0
            if options.weighted:
                last = words.offsets[1:][filled] - 1
                weights.append(np.ones(len(words), np.int64))
                weights[-1][filled], is_item[last] = weight_of(words.values[last]), False
                if weights[-1].min() < 0:
                    line = int(weights[-1].argmin())
                    cause = f"a line ends in a whole number, not {quote(tokenizer.words[words[line][-1]].strip())}"
                    raise source.origin.error(int(block.numbers[line]), f"with {option('weighted')}, {cause}")
            for column in layout.ids[:1]:
                positions = words.offsets[:-1] + column
                is_item[positions[column < words.sizes]] = False
                names = (tokenizer.words[code].strip() for code in words.values.take(positions, mode="clip").tolist())
                labels += [name if has else None for name, has in zip(names, column < words.sizes, strict=True)]
            words = words.keep(is_item)
        baskets = words.with_values(ids(words.values))
        baskets = baskets.keep(baskets.values != BLANK).compact()
        filled = baskets.sizes > 0
        if not options.count_empty and not filled.all():
            provenance.blank += int((~filled).sum())
            baskets = CSR(baskets.values, baskets.offsets[np.append(True, filled)])
            weights[-1] = weights[-1][filled] if options.weighted else weights[-1]
            labels[-len(filled) :] = compress(labels[-len(filled) :], filled)
        batches.append(baskets)
    transactions = Transactions(
        vocabulary,
        CSR.concatenate(batches),
        weights=checked_weights(np.concatenate(weights), source.origin) if options.weighted else None,
        labels=labels or None,
    )
    if options.count_empty:
        return transactions.with_empty(source.blank_on_top)
    provenance.blank += source.blank_on_top
    return transactions.without_unused() if layout.ids or options.weighted else transactions


def _without(words: list[str], padding: frozenset[str]) -> list[str]:
    return ["" if word.strip() in padding else word for word in words] if padding else words


def _weight(word: str) -> int:
    weight = re.fullmatch(r"[(\[{]?([0-9]{1,16})(\.0*)?[)\]}]?", word.strip())
    return int(weight[1]) if weight else -1


def checked_weights(weights: np.ndarray, origin: Origin) -> np.ndarray:
    if weights.sum(dtype=float) > MAX_WEIGHT:
        raise origin.error(None, f"the weights add up to more than the limit of {MAX_WEIGHT:,}")
    return weights.astype(np.int64)


def _with_one_separator(blocks: Iterable[Block], source: Source, separators: str) -> Iterator[Block]:
    """The separator was found at the start. A later stretch whose lines have another one contradicts it."""
    start = source.start
    foreign = [mark.encode() for mark in MARKS if mark not in separators and mark.encode() not in start.data]
    own = separators.encode()
    is_usual = len(own) == 1 and _is_in_most_lines(own, start)
    for block in blocks:
        has_lost_own = is_usual and own not in block.data and len(block.numbers) > SAMPLE_ROWS
        for mark in [*foreign, b" "] if has_lost_own else foreign:
            if _is_in_most_lines(mark, block):
                line = int(block.numbers[block.data.count(b"\n", 0, block.data.index(mark))])
                keep = setting(transactions_separator=separators[0].replace("\t", "\\t"))
                cause = (
                    f"from here on, {NAMES[mark.decode()]} seem to separate the items, unlike at the start of the file"
                )
                raise source.origin.error(line, f"{cause}. Use one separator; if they are part of names, give {keep}")
        yield block


def _is_in_most_lines(mark: bytes, block: Block) -> bool:
    return mark in block.data and block.data.count(mark) > len(block.numbers) / 2  # `in` is far quicker than a count


def from_objects(given: Iterable[Any], origin: Origin) -> Transactions:
    """Baskets, or sequences of them: the first with anything in it decides. An empty list is a transaction."""
    labels = list(given) if isinstance(given, Mapping) else None
    cells, batches, lengths, is_nested = Numbering(), [], [0], None
    for lines, batch in numbered_batches(given.values() if isinstance(given, Mapping) else given):
        rows = convert(batch, _as_list, lines, origin)
        if is_nested is None:
            is_nested = next((is_list(row[0]) for row in rows if row), None)
        lengths += map(len, rows)
        if is_nested:
            lines = lines.repeat(lengths[-len(rows) :])
            rows = convert(chain.from_iterable(rows), _as_list, lines, origin)
        sizes = list(map(len, rows))
        batches.append(CSR.from_sizes(cells.codes(list(chain.from_iterable(rows)), lines.repeat(sizes), origin), sizes))
    vocabulary = Vocabulary()
    baskets = CSR.concatenate(batches).mapped(np.array(vocabulary.add_items(cells), np.int64))
    if is_nested:
        # Batches of only empty rows, read before the first event, were taken for empty baskets.
        events = np.cumsum(lengths)
        return Transactions(
            vocabulary, CSR(baskets.values, baskets.offsets[len(baskets) - events[-1] :]), events, labels=labels
        )
    if {*vocabulary.names} == {"0", "1"} and len(baskets) > 1 and baskets.sizes.min() == baskets.sizes.max() > 2:
        raise origin.error(
            None, "this is a matrix of 0 and 1; give a one-hot table as a data frame, with the items as its columns"
        )
    return Transactions(vocabulary, baskets, labels=labels)


def _as_list(row: Any) -> list[Any]:
    if isinstance(row, str | bytes) or not hasattr(row, "__iter__"):
        raise ValueError(f"expected a list of items, not {quote(row)}")
    return row.tolist() if hasattr(row, "tolist") else row if isinstance(row, list) else list(row)
