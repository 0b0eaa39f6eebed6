"""Turn parsed patterns into arrays of item ids. Every reader of patterns ends here."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...data.csr import CSR, places_within
from ...data.errors import Origin
from ...data.patterns import Kind, Patterns, Saved
from ...data.vocabulary import BLANK, UNSEEN, Vocabulary, name_of
from ...data.wording import option, quote, setting
from ..columns.cells import Numbering
from ..parameters import PatternOptions
from .splitter import AmbiguousTextError, Splitter, find_splitter
from .syntax import Parsed

Numbers = Sequence[float | None] | np.ndarray | None


class Builder:
    def __init__(self, origin: Origin, vocabulary: Vocabulary, sequential: bool, options: PatternOptions) -> None:
        self.origin = origin
        self.vocabulary = vocabulary
        self.sequential = sequential
        self.notes: list[str] = []
        self.misfit: str | None = None  # the likely cause, if the patterns turn out not to fit the transactions
        self.splitter = Splitter(self.vocabulary, options.item_separator) if options.item_separator else None
        self.saved: list[Saved] = []  # for our own results, which may come from other data
        self.first_unseen: Exception | None = None
        self._skip_unseen = options.skip_unseen
        self._kind: Kind | None = None

    def expect_separator(self, separator: str) -> None:
        self.splitter = self.splitter or Splitter(self.vocabulary, separator)

    def find_separator(self, texts: Sequence[str]) -> Splitter:
        """The separator is settled by the first texts that have several items."""
        if self.splitter:
            return self.splitter
        splitter, settled = find_splitter(self.vocabulary, texts)
        self.splitter = splitter if settled else None
        return splitter

    def from_parsed(
        self, parsed: Sequence[Parsed], lines: np.ndarray, scores: Numbers, claims: Numbers = None
    ) -> Patterns:
        kinds = [kind if parts != [""] else None for kind, parts in parsed]  # the empty pattern is of any kind
        for kind in filter(None, dict.fromkeys(kinds)):
            self.check_kind(kind, int(lines[kinds.index(kind)]))
        kind = self._kind or Kind.ITEMSET
        lengths = np.array([len(parts) for _, parts in parsed], int)
        parts = [part for _, parts in parsed for part in parts]
        owners = np.repeat(np.arange(len(parsed)), lengths)
        ids = (self._split if parts and isinstance(parts[0], str) else self._look_up)(parts, lines[owners])

        # An empty event means nothing. An empty itemset or side leaves no candidate.
        filled = ids.sizes > 0
        kept = np.bincount(owners[filled], minlength=len(parsed))
        places = np.repeat(places_within(kept), ids.sizes[filled])
        codes = places * (len(self.vocabulary) + 1) + np.where(ids.values == UNSEEN, len(self.vocabulary), ids.values)
        rows = CSR(codes, ids.offsets[np.append(0, np.cumsum(lengths))])
        patterns = self.from_codes(kind, rows, lines, scores, claims)
        return patterns.take(np.flatnonzero(kept >= (2 if kind is Kind.RULE else 1)))

    def from_codes(self, kind: Kind, codes: CSR, lines: np.ndarray, scores: Numbers, claims: Numbers) -> Patterns:
        numbers = (None if column is None else np.asarray(column, float) for column in (scores, claims))
        return Patterns(kind, self.vocabulary, codes.compact().as_sets(), lines, *numbers)

    def check_kind(self, kind: Kind, line: int) -> None:
        if kind is Kind.SEQUENCE and not self.sequential:
            cause = "sequential patterns need sequences, but the transactions are plain baskets"
            raise self.origin.error(line, f"{cause}. A table of orders needs {option('time_column')}")
        if kind is not Kind.SEQUENCE and self.sequential:
            cause = f"{kind}s need plain baskets, but the transactions are sequences"
            if kind is Kind.RULE:
                cause += ". Sequential rules are not supported"
            raise self.origin.error(line, cause)
        if self._kind not in (None, kind):
            raise self.origin.error(line, f"{kind}s and {self._kind}s cannot be in one file")
        self._kind = kind

    def _split(self, texts: list[str], lines: np.ndarray) -> CSR:
        if spans := self.vocabulary.ranges:  # `14<age<=38` is two items
            mark = self.splitter.separator if self.splitter else ","
            expression = re.compile("(?<![^,; ])(?:{})(?![^,; ])".format("|".join(map(re.escape, spans))))
            texts = [expression.sub(lambda match: mark.join(spans[match[0]]), text) for text in texts]
        splitter = self.find_separator(texts)
        try:
            ids = splitter.split(texts)
        except AmbiguousTextError as error:
            raise self.origin.error(int(lines[error.position]), error.cause) from None
        if not self._skip_unseen and (unseen := ids.values == UNSEEN).any():
            part = ids.owners()[unseen][0]
            self._unseen(splitter.first_unseen(texts[part]), int(lines[part]))
        return ids

    def _look_up(self, parts: list[list[Any]], lines: np.ndarray) -> CSR:
        sizes, cells = list(map(len, parts)), Numbering()
        lines = np.repeat(lines, sizes)
        codes = cells.codes(list(chain.from_iterable(parts)), lines, self.origin)
        names = list(map(name_of, cells))
        found = list(map(self.vocabulary.find, names))
        if not self._skip_unseen and UNSEEN in found:
            self._unseen(names[found.index(UNSEEN)], int(lines[(codes == found.index(UNSEEN)).argmax()]))
        ids = CSR.from_sizes(np.array(found, np.int32)[codes], sizes)
        return ids.keep(ids.values != BLANK)

    def _unseen(self, name: str, line: int) -> None:
        other_data = f"For patterns from other data, give {setting(skip_unseen=True)}"
        why = self.misfit or self.vocabulary.why_unseen(name)
        why = why or f"are these the transactions that were mined? {other_data}"
        error = self.origin.error(line, f"no transaction has the item {quote(name)}: {why}")
        if not self.saved:
            raise error
        self.first_unseen = self.first_unseen or error
