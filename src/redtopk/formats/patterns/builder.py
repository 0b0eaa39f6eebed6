"""Turn parsed patterns into arrays of item ids. Every reader of patterns ends here."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...counting import Database
from ...errors import Origin, quote
from ...options import Options
from ...patterns import Kind, Patterns
from ...ragged import Ragged, ranges
from ...vocabulary import BLANK, UNSEEN, name_of
from ..cells import Numbering
from .notations import Parsed
from .splitter import AmbiguousTextError, Splitter, find_splitter


class Builder:
    def __init__(self, origin: Origin, database: Database, options: Options) -> None:
        self.origin = origin
        self.database = database
        self.vocabulary = database.vocabulary
        self.splitter = Splitter(self.vocabulary, options.item_separator) if options.item_separator else None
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

    def from_parsed(self, parsed: Sequence[Parsed], lines: np.ndarray, scores: Sequence[float] | None) -> Patterns:
        for kind in dict.fromkeys(kind for kind, _ in parsed):
            self.check_kind(kind, int(lines[[each for each, _ in parsed].index(kind)]))
        kind = self._kind or Kind.ITEMSET
        lengths = np.array([len(parts) for _, parts in parsed], int)
        parts = [part for _, parts in parsed for part in parts]
        owners = np.repeat(np.arange(len(parsed)), lengths)
        ids = (self._split if parts and isinstance(parts[0], str) else self._look_up)(parts, lines[owners])

        # An empty event means nothing. An empty itemset or side leaves no candidate.
        filled = ids.sizes > 0
        kept = np.bincount(owners[filled], minlength=len(parsed))
        places = np.repeat(ranges(np.zeros_like(kept), kept), ids.sizes[filled])
        codes = places * (len(self.vocabulary) + 1) + np.where(ids.values == UNSEEN, len(self.vocabulary), ids.values)
        rows = Ragged(codes, ids.offsets[np.append(0, np.cumsum(lengths))])
        patterns = self.from_codes(kind, rows, lines, None if scores is None else np.array(scores, float))
        return patterns.take(np.flatnonzero(kept >= (2 if kind is Kind.RULE else 1)))

    def from_codes(self, kind: Kind, codes: Ragged, lines: np.ndarray, scores: np.ndarray | None) -> Patterns:
        return Patterns(kind, self.vocabulary, codes.compact().as_sets(), lines, scores)

    def check_kind(self, kind: Kind, line: int) -> None:
        if kind is Kind.SEQUENCE and not self.database.sequential:
            cause = "sequential patterns need sequences, but the transactions are plain baskets"
            raise self.origin.error(line, f"{cause}. A table of orders needs --time-column")
        if kind is not Kind.SEQUENCE and self.database.sequential:
            cause = f"{kind}s need plain baskets, but the transactions are sequences"
            raise self.origin.error(line, cause + ". Sequential rules are not supported" * (kind is Kind.RULE))
        if self._kind not in (None, kind):
            raise self.origin.error(line, f"{kind}s and {self._kind}s cannot be in one file")
        self._kind = kind

    def _split(self, texts: list[str], lines: np.ndarray) -> Ragged:
        splitter = self.find_separator(texts)
        try:
            ids = splitter.split(texts)
        except AmbiguousTextError as error:
            raise self.origin.error(int(lines[error.position]), error.cause) from None
        if not self._skip_unseen and (unseen := ids.values == UNSEEN).any():
            part = ids.owners()[unseen][0]
            raise self._unseen(splitter.first_unseen(texts[part]), int(lines[part]))
        return ids

    def _look_up(self, parts: list[list[Any]], lines: np.ndarray) -> Ragged:
        sizes, cells = list(map(len, parts)), Numbering(self.origin)
        codes = cells.codes(list(chain.from_iterable(parts)), np.repeat(lines, sizes))
        names = list(map(name_of, cells))
        found = list(map(self.vocabulary.find, names))
        if not self._skip_unseen and UNSEEN in found:
            raise self._unseen(names[found.index(UNSEEN)], cells.lines[found.index(UNSEEN)])
        ids = Ragged.from_sizes(np.array(found, np.int32)[codes], sizes)
        return ids.keep(ids.values != BLANK)

    def _unseen(self, name: str, line: int) -> Exception:
        why = self.vocabulary.why_unseen(name) or (
            "are these the transactions that were mined? For patterns from other data, give --skip-unseen"
        )
        return self.origin.error(line, f"no transaction has the item {quote(name)}: {why}")
