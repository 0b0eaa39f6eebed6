"""Split text into items. Miners write names unquoted, so a separator may also be part of a name."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ...data.csr import CSR
from ...data.vocabulary import BLANK, UNSEEN, Vocabulary
from ...data.wording import quote
from ..files.tokens import Tokenizer, WordMap

_NAMES = ""  # in a node of the trie, the key of the ids that end there; no piece is empty


class Splitter:
    def __init__(self, vocabulary: Vocabulary, separator: str) -> None:
        self.vocabulary = vocabulary
        self.separator = separator
        self.is_plain = not vocabulary.uses(separator)  # then every separator separates

    def split(self, texts: Sequence[str]) -> CSR:
        """A row of ids for each text, with UNSEEN for what is not known. See `readings` for ambiguous text."""
        if self.is_plain:
            text = "\n".join(texts) + "\n"
            if text.count("\n") == len(texts) and "\0" not in text and "\x1f" not in text:
                tokenizer, ids = self._tokenizer
                words = tokenizer.split(text.replace(self.separator, "\x1f").encode(errors="surrogatepass"))
                found = words.with_values(ids(words.values))
                return found.keep(found.values != BLANK)
        if lost := next((name for name in self.vocabulary.names if not self._pieces(name)), None):
            for position, text in enumerate(texts):
                if lost in text and not all(map(str.strip, text.split(self.separator))):
                    cause = f"{quote(text)} may hold the item {quote(lost)}, which text cannot show"
                    raise AmbiguousTextError(position, f"{cause}; write the patterns as JSON")
        readings = {text: self.readings(text) for text in dict.fromkeys(texts)}
        for text, ways in readings.items():
            if len(ways) > 1:
                first, second = (" + ".join(quote(self.vocabulary.names[item]) for item in way) for way in ways)
                raise AmbiguousTextError(
                    texts.index(text),
                    f"{quote(text.strip())} splits into items in two ways: {first}, or {second}. Have the miner "
                    "write a separator that no name contains, such as a tab, or write JSON",
                )
        return CSR.from_lists([(readings[text] or [(UNSEEN,)])[0] for text in texts])

    def readings(self, text: str) -> list[tuple[int, ...]]:
        """The ways to read `text` as known items: none, one, or two of several."""
        readings = []
        for link in self._readings_from(self._pieces(text))[0]:
            items = []
            while link:
                item, link = link
                items.append(item)
            readings.append(tuple(items))
        return readings

    def count_names(self, text: str) -> int:
        """How many known names can be made out in `text`, even if not all of it can be read."""
        pieces = self._pieces(text)
        return sum(len(self._names_at(pieces, start)) for start in range(len(pieces)))

    def first_unseen(self, text: str) -> str:
        """The stretch of `text` that keeps it from being read."""
        pieces = self._pieces(text)
        rest = self._readings_from(pieces)
        reached = {0}
        for start in range(len(pieces)):
            if start in reached:
                reached.update(stop for stop, _ in self._names_at(pieces, start))
        start = min(max(reached), len(pieces) - 1)
        stop = start + 1 if self.is_plain else next(i for i in range(start + 1, len(pieces) + 1) if rest[i])
        written = [piece for piece in text.split(self.separator) if piece.strip()]
        return self.separator.join(written[start:stop]).strip()

    def _readings_from(self, pieces: list[str]) -> list[list[Any]]:
        """For each position, up to two readings of the pieces from there on, as linked (item, rest) pairs."""
        rest: list[list[Any]] = [[] for _ in pieces] + [[()]]
        for start in reversed(range(len(pieces))):
            ways = [(item, way) for stop, item in self._names_at(pieces, start) for way in rest[stop]]
            rest[start] = ways[:2]
        return rest

    def _names_at(self, pieces: list[str], start: int) -> list[tuple[int, int]]:
        """(stop, id) of each name that `pieces[start:stop]` spells."""
        if self.is_plain:
            item = self.vocabulary.find(pieces[start])
            return [(start + 1, item)] if item >= 0 else []
        found, node = [], self._trie
        for stop in range(start + 1, len(pieces) + 1):
            node = node.get(pieces[stop - 1])
            if node is None:
                break
            found += [(stop, item) for item in node.get(_NAMES, ())]
        return found

    def _pieces(self, text: str) -> list[str]:
        pieces = [piece for piece in map(str.strip, text.split(self.separator)) if piece]
        unchanged = text.isascii() and text.isprintable() and not self.vocabulary.ignore_case
        return pieces if unchanged or self.is_plain else list(map(self.vocabulary.spelling, pieces))

    @cached_property
    def _trie(self) -> Any:
        root: dict[str, Any] = {}
        names = [
            *zip(self.vocabulary.names, range(len(self.vocabulary)), strict=True),
            *self.vocabulary.aliases.items(),
        ]
        for name, item in names:
            node = root
            for piece in self._pieces(name):
                node = node.setdefault(piece, {})
            node.setdefault(_NAMES, []).append(item)
        return root

    @cached_property
    def _tokenizer(self) -> tuple[Tokenizer, WordMap]:
        tokenizer = Tokenizer("\x1f")
        return tokenizer, WordMap(tokenizer, lambda words: list(map(self.vocabulary.find, words)))


class AmbiguousTextError(Exception):
    def __init__(self, position: int, cause: str) -> None:
        self.position = position
        self.cause = cause


def find_splitter(vocabulary: Vocabulary, texts: Sequence[str]) -> tuple[Splitter, bool]:
    """The splitter that reads most of `texts`, and whether they showed any separator at work."""
    sample = [text.strip() for text in texts if text.strip()]
    sample = [text for text in sample if vocabulary.find(text) == UNSEEN][:30] or sample[:30]
    splitters = [Splitter(vocabulary, mark) for mark in "\t,;| " if any(mark in text for text in sample)]

    def merit(splitter: Splitter) -> tuple[int, int, int]:
        readings = [splitter.readings(text) for text in sample]
        known = sum(map(splitter.count_names, sample))
        return sum(map(bool, readings)), sum(len(way) > 1 for ways in readings for way in ways), known

    merits = list(map(merit, splitters))
    if not splitters:
        return Splitter(vocabulary, "\t"), False
    best = merits.index(max(merits))
    return splitters[best], merits[best][1] > 0
