"""Split lines into words and number the words, with no Python object per word.

Arrow's `split_pattern` and `dictionary_encode` take about twice as long on the short words of most large files.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...data.csr import CSR, GOLDEN
from .quoting import outside_quotes, unquote

_NEWLINE = ord("\n")
_LONGEST = 64  # bytes; longer words are looked up one by one
_KEEP = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MASKS = _KEEP[(np.arange(_LONGEST + 1)[:, None] - np.arange(0, _LONGEST, 8)).clip(0, 8)]  # a row per size
# A key is eight bytes of text, or a number under this tag: a byte that UTF-8 never uses.
_TAG = np.uint64(0xFF << 56)
_MULTIPLIERS = np.cumprod(np.full(_LONGEST // 8, GOLDEN))
_VACANT = np.uint64(2**64 - 1)


class KeyTable:
    """Numbers 64-bit keys from 0 up: a hash table with linear probing, worked on whole arrays."""

    def __init__(self) -> None:
        self.size = 0
        self._allocate(10)

    def number(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code of each key, and for each new code in turn a position in `keys` that has it."""
        slots = self._home(keys)
        codes = self._codes.take(slots)
        pending = np.flatnonzero(self._keys.take(slots) != keys)
        slots, new = slots[pending], [pending[:0]]
        while len(pending):
            winners = self._claim(slots)
            if 2 * (self.size + len(winners)) > len(self._keys):
                self._grow(self.size + len(winners))
                codes, later = self.number(keys)
                return codes, np.concatenate([*new, later])
            self._keys[slots[winners]] = keys[pending[winners]]
            self._codes[slots[winners]] = np.arange(self.size, self.size + len(winners))
            self.size += len(winners)
            new.append(pending[winners])
            codes[pending] = self._codes.take(slots)
            elsewhere = self._keys.take(slots) != keys.take(pending)
            pending = pending[elsewhere]
            slots = (slots[elsewhere] + 1) & (len(self._keys) - 1)
        return codes, np.concatenate(new)

    def _claim(self, slots: np.ndarray) -> np.ndarray:
        """One position in `slots` for each of them that is vacant."""
        vacant = np.flatnonzero(self._keys.take(slots) == _VACANT)
        self._codes[slots[vacant]] = vacant
        return vacant[self._codes.take(slots[vacant]) == vacant]

    def _grow(self, size: int) -> None:
        filled = self._keys != _VACANT
        keys, codes = self._keys[filled], self._codes[filled]
        self._allocate(size.bit_length() + 2)
        slots = self._home(keys)
        while len(keys):
            winners = self._claim(slots)
            self._keys[slots[winners]], self._codes[slots[winners]] = keys[winners], codes[winners]
            keys, codes = np.delete(keys, winners), np.delete(codes, winners)
            slots = (np.delete(slots, winners) + 1) & (len(self._keys) - 1)

    def _allocate(self, bits: int) -> None:
        self._shift = np.uint64(64 - bits)
        self._keys = np.full(1 << bits, _VACANT)
        self._codes = np.zeros(1 << bits, np.intp)

    def _home(self, keys: np.ndarray) -> np.ndarray:
        slots = keys * GOLDEN
        slots >>= self._shift
        return slots.view(np.int64)


class Tokenizer:
    """Equal words get equal codes, across all the texts that one tokenizer splits. A word may be empty.

    Separators are single ASCII characters. The text must have no NUL. With `quoted`, it is in standard CSV quoting.
    """

    def __init__(self, separators: str, quoted: bool = False) -> None:
        self._quoted = quoted
        self._separators = separators.encode()
        self._table = KeyTable()
        self._stored = np.zeros((0, 0), np.uint64)  # the long words by code, as wide as the longest so far
        self._listed: dict[bytes, int] = {}  # huge words, and the rare ones whose hash was taken
        self.words: list[str] = []  # by code
        self.last_separators = np.empty(0, np.uint8)  # of the latest text: what stood before each line's last word

    def split(self, text: bytes) -> CSR:
        """A row of codes for each line of `text`, which ends in a newline."""
        data = b"".join([b"\n", text, bytes(_LONGEST + 1)])
        octets = np.frombuffer(data, np.uint8)
        is_cut = octets == _NEWLINE
        for separator in self._separators:
            if separator in data:
                is_cut |= octets == separator
        cuts = np.flatnonzero(is_cut)
        if self._quoted and b'"' in data:
            cuts = cuts[outside_quotes(octets, cuts)]
        marks = octets.take(cuts)
        offsets = np.flatnonzero(marks == _NEWLINE)
        self.last_separators = marks.take(offsets[1:] - 1)

        cuts, sizes = cuts[:-1], cuts[1:] - cuts[:-1]
        sizes -= 1
        if sizes.max(initial=0) > 8:
            return CSR(self._number_any(data, cuts, sizes), offsets)
        keys = _short_keys(data, cuts, sizes)
        codes, new = self._table.number(keys)
        self._learn(keys[new].astype("<u8").view("S8").tolist())
        return CSR(codes, offsets)

    def _number_any(self, data: bytes, cuts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """A long word's key is a hash. It only proposes a code, and the word stored under that code confirms."""

        def texts(words: np.ndarray) -> list[bytes]:
            starts = cuts[words] + 1
            return [data[a:b] for a, b in zip(starts.tolist(), (starts + sizes[words]).tolist(), strict=True)]

        keys = np.empty(len(cuts), np.uint64)
        long, short = np.flatnonzero(sizes > 8), np.flatnonzero(sizes <= 8)
        keys[short] = _short_keys(data, cuts.take(short), sizes.take(short))
        rows = _rows(data, cuts.take(long), sizes.take(long), self._stored.shape[1])
        keys[long] = _hashes(rows)
        huge = np.flatnonzero(sizes > _LONGEST)
        if len(huge):
            keys[huge] = self._listed_keys(texts(huge))
        codes, new = self._table.number(keys)
        self._learn(texts(new))

        new = new[sizes[new] > 8]
        self._store(codes[new], rows[long.searchsorted(new)])
        differs = self._stored.take(codes.take(long), axis=0) != rows
        if differs.any():
            clashing = long[differs.any(axis=1)]
            codes[clashing], new = self._table.number(self._listed_keys(texts(clashing)))
            self._learn(texts(clashing[new]))
        return codes

    def _listed_keys(self, words: list[bytes]) -> np.ndarray:
        return np.array([2 * self._listed.setdefault(word, len(self._listed)) + 1 for word in words], np.uint64) | _TAG

    def _learn(self, words: list[bytes]) -> None:
        if words:
            text = b"\0".join(words).decode(errors="surrogatepass")
            self.words += map(unquote, text.split("\0")) if self._quoted and '"' in text else text.split("\0")

    def _store(self, codes: np.ndarray, rows: np.ndarray) -> None:
        old = self._stored
        if self._table.size > len(old) or rows.shape[1] > old.shape[1]:
            self._stored = np.zeros((2 * self._table.size, rows.shape[1]), np.uint64)
            self._stored[: min(len(old), self._table.size), : old.shape[1]] = old[: self._table.size]
        self._stored[codes] = rows


def _short_keys(data: bytes, cuts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The words after these cuts, each read as one number."""
    eight = np.ndarray(len(data) - 8, "<u8", data, offset=1, strides=1)
    keys = eight.take(cuts) if 6 * len(cuts) > len(data) else eight[cuts]  # `take` first copies all of `eight`
    keys &= _KEEP.take(sizes)
    return keys


def _rows(data: bytes, cuts: np.ndarray, sizes: np.ndarray, least_width: int) -> np.ndarray:
    """The words after these cuts, each read as a row of numbers, padded with zeros and cut off at `_LONGEST`."""
    width = max((min(int(sizes.max()), _LONGEST) + 7) // 8, least_width)
    windows = np.ndarray(len(data) - 8 * width, f"V{8 * width}", data, offset=1, strides=1)
    rows = windows[cuts].view("<u8").reshape(-1, width)
    rows &= _MASKS[:, :width].take(sizes, axis=0, mode="clip")
    return rows


def _hashes(rows: np.ndarray) -> np.ndarray:
    """Even keys, whatever the padding. The odd ones are for listed words."""
    return (rows ^ rows >> np.uint64(32)) @ _MULTIPLIERS[: rows.shape[1]] >> np.uint64(9) << np.uint64(1) | _TAG


class WordMap:
    """Maps codes to a number for their words, and asks `interpret` only once about each word."""

    def __init__(
        self, tokenizer: Tokenizer, interpret: Callable[[list[str]], Sequence[float]], dtype: type = np.int32
    ) -> None:
        self._words = tokenizer.words
        self._interpret = interpret
        self._values: np.ndarray = np.zeros(0, dtype)
        self._known = 0

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        if self._known < len(self._words):
            if len(self._values) < len(self._words):
                self._values = np.resize(self._values, 2 * len(self._words))
            self._values[self._known : len(self._words)] = self._interpret(self._words[self._known :])
            self._known = len(self._words)
        return self._values.take(codes)


def filled_words(tokenizer: Tokenizer) -> WordMap:
    """Maps codes to whether their words are more than space."""
    return WordMap(tokenizer, lambda words: [bool(word.strip()) for word in words], bool)
