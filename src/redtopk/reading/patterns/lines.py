"""Files with one pattern a line: fpgrowth, SPMF, arules' `inspect`, and redtopk's own text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...data.csr import CSR
from ...data.patterns import Kind, Patterns
from ...data.wording import quote
from ..columns.cells import convert, number
from ..files.source import Block, Source
from ..files.tokens import Tokenizer, WordMap
from .builder import Builder
from .syntax import Syntax


class Grammar(NamedTuple):
    name: str
    line: str  # a regular expression: group 1 is the pattern, and the groups `score` and `support` may be there
    parse: Syntax
    example: str
    score_name: str = "score"
    skip: int = 0  # the lines up to here are a header
    # For itemsets with a one-character separator before the score: that character, and the score's brackets.
    quick: tuple[str, bool] | None = None


def read(source: Source, grammar: Grammar, builder: Builder) -> Iterator[Patterns]:
    quick = _QuickReader.for_grammar(grammar, builder)
    for block in source.blocks(grammar.skip):
        block = block.without_comments()
        if block.data.strip():
            yield (quick and quick.read(block)) or _read_lines(block, grammar, builder)


def _read_lines(block: Block, grammar: Grammar, builder: Builder) -> Patterns:
    texts = list(map(str.rstrip, block.lines()))
    # A spreadsheet pads short rows, and writes an empty one as bare separators.
    filled = [i for i, text in enumerate(texts) if text.strip(" \t,;")]
    lines = block.numbers[filled]
    expression = re.compile(grammar.line)
    matches = [expression.fullmatch(texts[i]) or expression.fullmatch(texts[i].rstrip(" \t,;")) for i in filled]
    found = [match for match in matches if match]
    if len(found) < len(matches):
        bad = matches.index(None)
        cause = f"expected a line like {grammar.example!r}, not {quote(texts[filled[bad]])}"
        raise builder.origin.error(int(lines[bad]), cause)
    parsed = convert((match[1] for match in found), grammar.parse, lines, builder.origin)
    scores, claims = (
        convert((match[name] for match in found), number, lines, builder.origin)
        if name in expression.groupindex
        else None
        for name in ("score", "support")
    )
    return builder.from_parsed(parsed, lines, scores, claims)


class _QuickReader:
    """Reads a whole block of fpgrowth's itemsets with array operations.

    It gives up on a block with anything unusual in it. `_read_lines` then reads that block, or says what is wrong.
    """

    def __init__(self, builder: Builder, separators: str, before_score: str, bracketed: bool) -> None:
        self._builder = builder
        self._before_score = ord(before_score)
        self._is_also_between_items = len(set(separators)) == 1
        self._bracketed = bracketed
        self._tokenizer = Tokenizer(separators)
        self._ids = WordMap(self._tokenizer, lambda words: list(map(builder.vocabulary.find, words)))
        self._scores = WordMap(self._tokenizer, lambda words: list(map(self._score, words)), float)

    @classmethod
    def for_grammar(cls, grammar: Grammar, builder: Builder) -> "_QuickReader | None":
        splitter = builder.splitter
        if not grammar.quick or not splitter or builder.sequential:
            return None
        separators = splitter.separator + grammar.quick[0]
        if not re.fullmatch(r"[ \t,;|:]{2}", separators) or any(map(builder.vocabulary.uses, separators)):
            return None
        return cls(builder, separators, *grammar.quick)

    def read(self, block: Block) -> Patterns | None:
        words = self._tokenizer.split(block.data)
        if (self._tokenizer.last_separators != self._before_score).any():
            return None
        if not self._is_also_between_items and block.data.count(self._before_score) > len(words):
            return None
        last = words.offsets[1:] - 1
        is_item = np.ones(len(words.values), bool)
        is_item[last] = False
        scores, ids = self._scores(words.values[last]), self._ids(words.values[is_item])
        if np.isnan(scores).any() or ids.min() < 0:
            return None
        self._builder.check_kind(Kind.ITEMSET, int(block.numbers[0]))
        itemsets = CSR(ids, words.offsets - np.arange(len(words) + 1))
        return self._builder.from_codes(
            Kind.ITEMSET, itemsets, block.numbers, scores, scores if self._bracketed else None
        )

    def _score(self, word: str) -> float:
        if self._bracketed != (word[:1] + word[-1:] == "()"):
            return np.nan
        try:
            return float(word[1:-1] if self._bracketed else word)
        except ValueError:
            return np.nan
